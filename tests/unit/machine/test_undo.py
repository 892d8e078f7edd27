"""Taking decisions back, at any moment of the work that they set off."""

import itertools
import random

import pytest
from pydantic import TypeAdapter

from copydesk.contracts.commands import AddSources, Cancel, Decide, Pause, Undo
from copydesk.contracts.events import TaggedEvent
from copydesk.contracts.tasks import Failure
from copydesk.runs.claim_status import ClaimStatuses
from copydesk.runs.log import replay
from copydesk.runs.review_items import open_items
from copydesk_orchestrator.core.commands import UNDO_DEPTH
from tests.unit.machine.world import World

_numbers = itertools.count()


def doubted(parts=2):
    """Each part has one item, which a new round settles."""
    world = World(parts, verdict=lambda task: "pass" if task.part == "summary" else "major").finish()
    world.verdict = lambda task: "pass"
    return world


def standing(world):
    state, statuses = world.state, ClaimStatuses(world.state)
    claims = {key: (each, statuses.status(key), statuses.ruling(key)) for key, each in state.claims.items()}
    return state.status, claims, open_items(state), [*state.review.decisions]


def decide(world, **fields):
    order = Decide(id=f"d{next(_numbers)}", **fields)
    world.command(order)
    return order.id


def change(world, claim, action, **fields):
    draft = world.state.part_of(claim).draft.version
    return decide(world, claim=claim, draft=draft, action=action, text=f"Edit {next(_numbers)}.", **fields)


def refusal(world):
    return world.of("command.refused")[-1].reason


@pytest.mark.parametrize("action", ["accept", "drop", "edit", "send_back"])
@pytest.mark.parametrize("tasks", [0, 1, 3, 99])
def test_undo_restores_the_text_its_rulings_and_its_items_and_asks_no_worker(action, tasks):
    world = doubted(parts=1)
    before = standing(world)
    made = decide(world, item="r1", action=action, text="Other words.")
    for _ in range(tasks + (action == "edit")):
        if world.out:
            world.deliver(world.out[0])
    late = world.out

    world.command(Undo(decision=made))

    assert not world.out
    for task in late:
        world.deliver(task)
    assert standing(world) == before and replay(world.events) == world.state
    decide(world, item="r1", action=action, text="Other words.")
    assert world.finish().state.status == "verified"


def test_undo_leaves_an_earlier_decisions_round_to_finish():
    world = doubted()
    decide(world, item="r1", action="send_back", text="Again.")
    made = decide(world, item="r2", action="accept")
    world.deliver(world.out[0])

    world.command(Undo(decision=made))

    assert [each.id for each in open_items(world.finish().state)] == ["r2"]
    assert world.state.status == "needs_review"


def test_a_summary_that_only_the_decision_made_possible_goes_and_can_be_written_again():
    world = World(verdict=lambda task: "synthetic").finish()
    world.verdict = lambda task: "pass"
    before = standing(world)
    made = decide(world, item="r1", action="accept")
    assert world.finish().state.summary.draft

    world.command(Undo(decision=made))

    assert standing(world) == before and world.state.summary.draft is None
    decide(world, item="r1", action="accept")
    assert world.finish().state.status == "verified" and world.state.summary.draft


def test_no_undo_goes_back_past_a_new_source_or_over_an_edit_that_is_being_checked():
    world = doubted()
    made = decide(world, item="r1", action="accept")
    world.finish()
    change(world, "p2.c3", "edit", by="Ben")
    world.command(Undo(decision=made))
    assert "An edit by Ben" in refusal(world)

    last = world.finish().state.review.decisions[-1].decision.id
    world.command(AddSources(sources=[{"text": "More."}]))
    world.finish().command(Undo(decision=last))
    assert "can no longer be undone" in refusal(world) and len(world.state.review.decisions) == 2


def test_undo_ends_the_pause_that_the_decision_caused_and_no_other():
    world = doubted()
    before = standing(world)
    first = decide(world, item="r1", action="send_back", text="Again.")
    world.deliver(world.out[0], Failure(kind="setup", message="No key."))
    second = decide(world, item="r2", action="accept")

    world.command(Undo(decision=second))
    assert world.state.status == "paused"
    world.command(Undo(decision=first))
    assert standing(world) == before


def test_a_cancel_does_not_bring_back_what_was_undone():
    world = doubted()
    before = standing(world)
    decide(world, item="r1", action="send_back", text="Again.")
    world.command(Undo(decision=change(world, "p2.c3", "drop")))
    world.command(Pause())

    world.command(Cancel())

    assert standing(world) == before


@pytest.mark.parametrize("seed", range(20))
def test_any_mix_of_decisions_work_and_undos_comes_to_a_true_rest_and_can_be_unwound(seed):
    world, chance = doubted(parts=3), random.Random(seed)
    before = standing(world)
    world.verdict = lambda task: chance.choice(["pass", "pass", "major", "minor", "synthetic"])

    for _ in range(2 * UNDO_DEPTH):
        state, move = world.state, chance.choice(["work", "work", "item", "claim", "undo"])
        items = [each.id for each in open_items(state) if each.id]
        if move == "item" and items:
            action = chance.choice(["accept", "drop", "edit", "send_back"])
            decide(world, item=chance.choice(items), action=action, text="Other words.")
        elif move == "claim":
            change(world, chance.choice([*state.claims]), chance.choice(["edit", "drop"]))
        elif move == "undo" and state.review.decisions:
            world.command(Undo(decision=state.review.decisions[-1].decision.id))
        elif world.out:
            world.deliver(chance.choice(world.out))
        assert world.state.status == "needs_review" or world.out or not ClaimStatuses(world.state).unsound()

    assert world.finish().state.status in ("verified", "needs_review")
    for each in reversed([*world.state.review.decisions]):
        world.command(Undo(decision=each.decision.id))
    assert standing(world) == before


@pytest.mark.parametrize("depth", [2, UNDO_DEPTH + 3])
def test_a_log_replays_with_the_undo_depth_that_it_was_written_with(depth):
    world = World(undo_depth=depth).finish()
    edits = []
    for _ in range(depth + 1):
        edits.append(change(world, "p1.c2", "edit"))
        world.finish()

    for edit in reversed(edits):
        world.command(Undo(decision=edit))

    assert len(world.of("review.undone")) == depth and f"{depth} others were undone" in refusal(world)
    read = TypeAdapter(TaggedEvent).validate_json
    assert replay(read(event.model_dump_json()) for event in world.events) == world.state
