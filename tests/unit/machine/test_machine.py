from datetime import timedelta
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from copydesk.contracts.commands import Cancel, Decide, Pause, Resume
from copydesk.contracts.events import TaggedEvent
from copydesk.contracts.tasks import Failure
from copydesk.runs.claim_status import ClaimStatuses
from copydesk.runs.log import replay
from copydesk.runs.review_items import open_items
from copydesk_orchestrator.core import machine
from tests.unit.machine.world import NOW, World

EVENT = TypeAdapter(TaggedEvent)


def failing(domain, part="p1"):
    return lambda task: "major" if (task.work.domain.name, task.part) == (domain, part) else "pass"


def until_out(world, stage):
    while not (due := [task for task in world.out if task.stage == stage]):
        world.deliver(world.out[0])
    return due[0]


def test_third_failure_goes_to_a_person():
    world = World(verdict=failing("facts")).finish()

    assert [each.verdict.attempt for each in world.of("verdict.reached", "p1")] == [1, 2, 3]
    assert [each.outcome for each in world.of("part.closed", "p1")] == ["escalated"]
    assert (world.state.status, [each.claims for each in world.of("review.opened")]) == (
        "needs_review",
        [("p1.c2",)],
    )


def test_review_items_open_in_one_pass_and_a_crash_among_them_changes_no_id():
    world = World(parts=3, verdict=lambda task: "pass" if task.part == "summary" else "major").finish()
    opened = world.of("review.opened")
    first = world.events.index(opened[0])

    assert len(opened) >= 3
    for done in range(len(opened)):
        assert machine.next_events(replay(world.events[: first + done]), NOW) == opened[done:]


def test_transient_retries_span_over_a_minute_and_then_block_only_their_barrier():
    world = World(parts=2)
    until_out(world, "research")

    for _ in range(4):
        [task] = [each for each in world.out if each.part == "p1"]
        world.deliver(task, Failure(kind="transient", message="529"))

    waits = [each.retry_at - NOW for each in world.of("task.failed") if each.retry_at]
    assert len(waits) == 3 and sum(waits, timedelta()) >= timedelta(minutes=1) and waits == sorted(set(waits))
    assert world.state.status == "running"
    assert (world.finish().state.cause, len(world.of("research.finished"))) == ("escalation", 1)


def test_a_tool_failure_gets_one_retry_that_is_told_what_failed():
    world = World()
    failure = Failure(kind="tool", message="The server is down.")

    world.deliver(until_out(world, "research"), failure)
    [retry] = world.out
    world.deliver(retry, failure)

    assert retry.failed_before == "The server is down." and world.state.status == "paused"


def test_a_result_that_arrives_during_a_pause_is_kept_and_starts_nothing():
    world = World()
    task = until_out(world, "write")

    world.command(Pause(id="1"))
    world.deliver(task)

    assert world.events[-1].type == "draft.written" and not world.out
    world.command(Resume(id="2"))
    assert world.finish().state.status == "verified" and len(world.of("draft.written", "p1")) == 1


def test_a_cancelled_run_takes_no_result_and_no_resume():
    world = World()
    task = until_out(world, "write")

    world.command(Cancel(id="1"))
    world.deliver(task)
    world.command(Resume(id="2"))

    assert [each.type for each in world.events[-2:]] == ["run.stopped", "command.refused"]


@pytest.mark.parametrize("domain", ["grammar", "style"])
def test_other_domains_use_the_attempts_but_never_block(domain):
    world = World(verdict=failing(domain)).finish()

    assert (len(world.of("draft.revised")), world.state.status) == (2, "verified")


@settings(max_examples=30)
@given(
    st.integers(1, 5),
    st.lists(st.sampled_from(["pass", "minor", "major", "synthetic"]), min_size=1),
    st.integers().map(Random),
)
def test_duplicated_reordered_and_stale_results_change_nothing(parts, outcomes, random):
    def verdict(task):
        return outcomes[sum(task.step.encode()) % len(outcomes)]

    orderly, world = World(parts, verdict).finish(), World(parts, verdict)
    for number in range(5_000):
        if world.state.status in ("verified", "needs_review"):
            break
        move = random.random() if number < 150 else 1
        if world.state.status == "paused" and (move > 0.5 or not world.out):
            world.command(Resume(id=f"resume{number}"))
        elif move < 0.05:
            world.command(Pause(id=f"pause{number}"))
        elif move < 0.15:
            kind = random.choice(["transient", "tool", "logic", "setup", "budget", "dead"])
            world.deliver(random.choice(world.out), Failure(kind=kind, message="No."))
        elif move < 0.4 and (done := sorted({*world.tasks} - {task.id for task in world.out})):
            before = len(world.events)
            world.deliver(world.tasks[random.choice(done)])
            assert len(world.events) == before
        else:
            world.deliver(random.choice(world.out))
        assert len({task.part for task in world.out if task.part}) <= 3

    assert (world.state.status, world.state.claims) == (orderly.state.status, orderly.state.claims)
    for part in world.state.parts:
        attempts = [each.verdict.attempt for each in world.of("verdict.reached", part)]
        assert attempts in ([], [1], [1, 2], [1, 2, 3])
    for task in (each for each in world.tasks.values() if each.stage == "revise"):
        assert {issue.problem for issue in task.work.issues} == {f"attempt {task.attempt - 1}"}
        assert task.attempt < 3 or all(issue.serious for issue in task.work.issues)
    assert {key for each in world.of("draft.revised") for key in each.changed} <= {
        f"{p}.c2" for p in world.state.parts
    }
    assert replay(EVENT.validate_json(each.model_dump_json()) for each in world.events) == world.state


@settings(max_examples=30)
@given(st.integers(1, 3), st.integers().map(Random))
def test_whatever_people_decide_a_run_is_verified_only_when_every_claim_is_sound(parts, random):
    world = World(parts, lambda task: random.choice(["pass", "pass", "major", "major", "synthetic"]))

    for number in range(200):
        state = world.finish().state
        sound = all(ClaimStatuses(state).status(each) in ("supported", "accepted") for each in state.claims)
        items = [each for each in open_items(state) if each.blocking]
        assert state.status == ("needs_review" if items else "verified") and (sound or items)
        if not items:
            break
        item = random.choice(items)
        action = random.choice(["accept", "drop", "edit", "send_back"]) if number < 12 else "accept"
        claim = item.claims[-1] if item.claims and action != "accept" else None
        world.command(
            Decide(id=str(number), item=item.id, claim=claim, action=action, text="New.", reason="R")
        )

    assert world.state.status == "verified"
    assert max(each.verdict.attempt for each in world.of("verdict.reached")) <= 3
