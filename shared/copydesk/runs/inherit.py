"""The part of the fold that carries verdicts over to a refresh."""

from copydesk.contracts.events import Inheritance, ReviewDecided, RunRefreshed
from copydesk.contracts.plan import Answer
from copydesk.contracts.refresh import Trace
from copydesk.runs.part import Agenda, Need, Raised, Round, RunPart
from copydesk.runs.refresh import traced, unchanged
from copydesk.runs.rekeying import rekey
from copydesk.runs.state import RunState


def inherit(state: RunState, earlier: Inheritance) -> None:
    """The parts must already be there, from the inherited plan."""
    state.inheritance, state.outline = earlier, earlier.outline
    state.ingested, state.approved = len(state.intake), True
    state.passed = {(domain, ruling.fingerprint): ruling for domain, ruling in earlier.passed}
    state.accepted, state.dismissed = set(earlier.accepted), set(earlier.dismissed)
    state.offered, state.decisions = set(earlier.offered), list(earlier.decisions)
    state.vouched, state.own_words = dict(earlier.vouched), set(earlier.own_words)
    state.given = [*earlier.given]
    for old in earlier.parts:
        part = state.parts[old.id]
        part.draft, part.checked, part.rounds = old.draft, dict(old.checked), old.round
        part.current = Round(number=old.round, outcome=old.outcome)
        part.answers = {answer.question: answer for answer in old.answers}
        part.raised = [Raised(*each) for each in old.raised]


def carry_over(state: RunState, event: RunRefreshed) -> None:
    """A verdict moves to its claim's new fingerprint, unless the claim is affected."""
    traces = event.comparison.traces
    before = state.marks()
    state.accepted -= {
        before[str(flag.claim_id)].fingerprint for flag in event.flags if flag.rule == "vanished"
    }
    for draft in event.drafts:
        state.parts[draft.part].draft = draft
    for part in state.parts.values():
        _trace(part, traces)
    rekey(state, before, but=event.affected)
    after = state.marks()
    state.decisions = [_decision(each, traces) for each in state.decisions]
    for part in state.parts.values():
        flags = [flag for flag in event.flags if flag.claim_id in part.claims]
        part.raised += [Raised(flag, flag.mark_among(after[str(flag.claim_id)])) for flag in flags]
        agenda = Agenda(guidance=event.guidance.get(part.id, ()), sources=event.comparison.fresh)
        if agenda != Agenda() or any(key in event.affected for key in part.claims):
            part.needs(Need.NOW, agenda)
    state.refreshed, state.composed = event, True


def _trace(part: RunPart, traces: dict[str, Trace]) -> None:
    part.answers = {key: _answer(answer, traces) for key, answer in part.answers.items()}
    raised, part.raised = part.raised, []
    for issue, mark in raised:
        sides = [each.id for each in issue.conflict.sides] if issue.conflict else []
        if any(traced(each, traces) != each or not unchanged(each, traces) for each in sides):
            part.needs(Need.NOW)
        else:
            moved = issue.model_copy(update={"source": issue.source and traced(issue.source, traces)})
            part.raised.append(Raised(moved, mark))


def _answer(answer: Answer, traces: dict[str, Trace]) -> Answer:
    findings = [
        finding.model_copy(update={"citations": tuple(traced(each, traces) for each in finding.citations)})
        for finding in answer.findings
        if all(unchanged(each, traces) for each in finding.citations)
    ]
    return answer.model_copy(update={"findings": tuple(findings)})


def _decision(decision: ReviewDecided, traces: dict[str, Trace]) -> ReviewDecided:
    """A choice among passages binds only for as long as they all read the same."""
    if decision.ruling is None:
        return decision
    if not all(unchanged(each, traces) for each in decision.sides):
        return decision.model_copy(update={"ruling": None, "also_lost": ()})
    sides = tuple(traced(each, traces) for each in decision.sides)
    return decision.model_copy(update={"ruling": sides[:2], "also_lost": sides[2:]})
