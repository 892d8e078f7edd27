"""Noting where a finished report stands, and going back there."""

from dataclasses import replace

from copydesk.contracts.events import ReviewDecided
from copydesk.runs.part import Agenda, Need
from copydesk.runs.state import Rest, RunState


def rest_of(state: RunState) -> Rest:
    return Rest(
        parts={key: part.copy() for key, part in state.parts.items()},
        passed=dict(state.passed),
        accepted=set(state.accepted),
        vouched=dict(state.vouched),
        own_words=set(state.own_words),
        item_ids=dict(state.item_ids),
        dismissed=set(state.dismissed),
        offered=set(state.offered),
        decisions=[*state.decisions],
    )


def keep_part(state: RunState, part_id: str) -> None:
    """A person has worked on the part as it now is, so no cancel goes back before this."""
    if rest := state.rest:
        rest.parts[part_id] = state.parts[part_id].copy()
        for part in rest.parts.values():
            part.need, part.waiting = Need.NONE, Agenda()


def keep_decision(state: RunState, event: ReviewDecided) -> None:
    """A cancel undoes what people asked of the editor, and never what they did themselves."""
    if (rest := state.rest) is None or event.guidance or event.ruling:
        return
    rest.decisions.append(event)
    if event.item:
        rest.item_ids.pop(event.item.cause, None)
        rest.dismissed |= {event.item.cause} & state.dismissed
    parts = {*(each.part for each in event.drafts), *(each.partition(".")[0] for each in event.accepted)}
    for part_id in parts:
        keep_part(state, part_id)


def go_back(state: RunState, rest: Rest) -> None:
    state.arrange([part for part in state.body if part.id in rest.parts])
    for key, part in state.parts.items():
        state.parts[key] = replace(
            rest.parts[key].copy(), proposal=part.proposal, rounds=part.rounds, edits=part.edits
        )
    voided = {model for model, test in state.judge_tests.items() if test.failed}
    state.passed |= {key: each for key, each in rest.passed.items() if each.judge not in voided}
    state.accepted |= rest.accepted
    state.vouched, state.own_words = rest.vouched | state.vouched, rest.own_words | state.own_words
    state.item_ids, state.dismissed = state.item_ids | rest.item_ids, set(rest.dismissed)
    state.offered, state.decisions = set(rest.offered), [*rest.decisions]
    state.withdrawn |= set(rest.added)
    state.ingested = len(state.intake)
    for name, step in state.steps.items():
        # An edit that is being checked is still owed its answer, and a first stitch has to be written.
        if not name.startswith(("edit.", "write.")):
            step.status = "done"
        elif step.status == "blocked":
            step.status = "waiting"
