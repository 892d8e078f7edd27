"""The part of the fold that carries verdicts over a change: to a refresh, or to a new draft."""

from collections.abc import Iterator
from contextlib import contextmanager

from copydesk.contracts.events import Inheritance, ReviewDecided, RunRefreshed
from copydesk.contracts.pipeline import FACTS
from copydesk.contracts.plan import Answer
from copydesk.contracts.refresh import Trace
from copydesk.runs.refresh import traced, unchanged
from copydesk.runs.state import PartState, Raised, RunState


def inherit(state: RunState, earlier: Inheritance) -> None:
    """The parts must already be there, from the inherited plan."""
    state.inheritance, state.outline = earlier, earlier.outline
    state.ingested, state.approved = len(state.intake), True
    state.passed = {(domain, ruling.fingerprint): ruling for domain, ruling in earlier.passed}
    state.accepted, state.dismissed = set(earlier.accepted), set(earlier.dismissed)
    state.offered, state.decisions = set(earlier.offered), list(earlier.decisions)
    for old in earlier.parts:
        part = state.parts[old.id]
        part.round, part.draft, part.outcome, part.checked = (
            old.round,
            old.draft,
            old.outcome,
            dict(old.checked),
        )
        part.answers = {answer.question: answer for answer in old.answers}
        part.raised = [Raised(*each) for each in old.raised]


def carry_over(state: RunState, event: RunRefreshed) -> None:
    """A verdict moves to its claim's new fingerprint, unless the claim is affected."""
    traces = event.comparison.traces
    before = state.fingerprints()
    for draft in event.drafts:
        state.parts[draft.part].draft = draft
    after = state.fingerprints()
    moved = {before[key]: after[key] for key in after}
    kept = {before[key]: after[key] for key in after if key not in event.affected}
    # Only the fact check depends on the evidence.
    state.passed = {
        (domain, moved[mark]): ruling.model_copy(update={"fingerprint": moved[mark]})
        for (domain, mark), ruling in state.passed.items()
        if mark in (kept if domain == FACTS else moved)
    }
    gone = {before[str(flag.claim_id)] for flag in event.flags if flag.rule == "vanished"}
    state.accepted = {kept[mark] for mark in state.accepted - gone if mark in kept}
    state.decisions = [_decision(each, traces) for each in state.decisions]
    for part in state.parts.values():
        _carry_part(part, kept, traces)
        flags = [flag for flag in event.flags if flag.claim_id in part.claims]
        part.raised += [Raised(flag, after[str(flag.claim_id)]) for flag in flags]
        part.new_sources = event.comparison.fresh
        part.due |= any(key in event.affected for key in part.claims)
        part.requested = event.guidance.get(part.id, ())
    state.refreshed, state.composed = event, True


@contextmanager
def wording_stands(state: RunState) -> Iterator[None]:
    """The panel reads only words, so its clean passes outlive a change to what a claim cites or rests on."""
    claims, before = state.claims, state.fingerprints()
    remarked = {(issue.domain, mark) for part in state.parts.values() for issue, mark in part.raised}
    yield
    after = state.fingerprints()
    for key, claim in state.claims.items():
        if key not in claims or claims[key].text != claim.text or before[key] == after[key]:
            continue
        for domain in state.domains.keys() - {FACTS}:
            if (ruling := state.passed.get((domain, before[key]))) and (domain, before[key]) not in remarked:
                state.passed[domain, after[key]] = ruling.model_copy(update={"fingerprint": after[key]})


def _carry_part(part: PartState, kept: dict[str, str], traces: dict[str, Trace]) -> None:
    part.checked = {key: kept[mark] for key, mark in part.checked.items() if mark in kept}
    part.answers = {key: _answer(answer, traces) for key, answer in part.answers.items()}
    raised, part.raised = part.raised, []
    for issue, mark in raised:
        sides = (issue.conflict.cited.id, issue.conflict.other.id) if issue.conflict else ()
        if any(traced(each, traces) != each or not unchanged(each, traces) for each in sides):
            part.due = True
        elif mark is None or mark in kept:
            moved = issue.model_copy(update={"source": issue.source and traced(issue.source, traces)})
            part.raised.append(Raised(moved, mark and kept[mark]))


def _answer(answer: Answer, traces: dict[str, Trace]) -> Answer:
    findings = [
        finding.model_copy(update={"citations": tuple(traced(each, traces) for each in finding.citations)})
        for finding in answer.findings
        if all(unchanged(each, traces) for each in finding.citations)
    ]
    return answer.model_copy(update={"findings": tuple(findings)})


def _decision(decision: ReviewDecided, traces: dict[str, Trace]) -> ReviewDecided:
    """A choice between two passages binds only for as long as both read the same."""
    if decision.ruling is None:
        return decision
    stands = all(unchanged(each, traces) for each in decision.ruling)
    ruling = tuple(traced(each, traces) for each in decision.ruling) if stands else None
    return decision.model_copy(update={"ruling": ruling})
