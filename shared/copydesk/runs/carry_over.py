"""Carrying an earlier run's drafts, rulings and decisions over to its refresh. Part of the fold."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from copydesk.contracts.context import ClaimHashes
from copydesk.contracts.events import RefreshBaseline, ReviewDecided, RunRefreshed
from copydesk.contracts.pipeline import FACTS
from copydesk.contracts.plan import Answer
from copydesk.contracts.refresh import PassageTrace
from copydesk.runs.part import Agenda, Need, OpenIssue, Round, RunPart
from copydesk.runs.refresh import traced, unchanged
from copydesk.runs.state import ReviewState, RunState


def inherit(state: RunState, earlier: RefreshBaseline) -> None:
    """Fill a new state from the earlier run. Its parts must already exist, from the inherited plan."""
    state.baseline, state.outline = earlier, earlier.outline
    state.ingested, state.approved = len(state.source_batches), True
    state.review = ReviewState(
        passed={(domain, ruling.fingerprint): ruling for domain, ruling in earlier.passed},
        accepted=frozenset(earlier.accepted),
        accepted_by=earlier.vouched,
        human_written=frozenset(earlier.own_words),
        dismissed=frozenset(earlier.dismissed),
        summary_inputs=frozenset(earlier.offered),
        decisions=earlier.decisions,
    )
    state.user_wording = [*earlier.given]
    for old in earlier.parts:
        part = state.parts[old.id]
        part.draft, part.checked, part.rounds = old.draft, dict(old.checked), old.round
        part.current = Round(number=old.round, outcome=old.outcome)
        part.answers = {answer.question: answer for answer in old.answers}
        part.open_issues = [OpenIssue(*each) for each in old.raised]


def carry_over(state: RunState, event: RunRefreshed) -> None:
    """Apply what reading the sources again found. Unaffected claims keep their results."""
    traces = event.comparison.traces
    before = state.hashes()
    vanished = {before[str(flag.claim_id)].fingerprint for flag in event.flags if flag.rule == "vanished"}
    state.review = replace(
        state.review,
        accepted=state.review.accepted - vanished,
        decisions=tuple(_decision(decided, traces) for decided in state.review.decisions),
    )
    for draft in event.drafts:
        state.parts[draft.part].draft = draft
    for part in state.parts.values():
        _trace(part, traces)
    move_results(state, before, recheck=event.affected)
    after = state.hashes()
    for part in state.parts.values():
        flags = [flag for flag in event.flags if flag.claim_id in part.claims]
        part.open_issues += [OpenIssue(flag, flag.hash_among(after[str(flag.claim_id)])) for flag in flags]
        agenda = Agenda(guidance=event.guidance.get(part.id, ()), sources=event.comparison.fresh)
        if agenda != Agenda() or any(key in event.affected for key in part.claims):
            part.needs(Need.NOW, agenda)
    state.refreshed, state.has_full_draft = event, True


def move_results(state: RunState, before: Mapping[str, ClaimHashes], recheck: Collection[str] = ()) -> None:
    """Move stored check results and acceptances from each claim's old hashes to its new ones.

    Claims in `recheck` lose their fact check, because their evidence changed. They keep their style results.
    """
    after = state.hashes()
    fingerprints = {before[key].fingerprint: after[key].fingerprint for key in after if key not in recheck}
    text_hashes = {before[key].text_hash: after[key].text_hash for key in after}
    passed = {
        (domain, new): ruling.model_copy(update={"fingerprint": new})
        for (domain, old), ruling in state.review.passed.items()
        if (new := (fingerprints if domain == FACTS else text_hashes).get(old))
    }
    accepted = frozenset(fingerprints[old] for old in state.review.accepted if old in fingerprints)
    state.review = replace(state.review, passed=passed, accepted=accepted)
    for part in state.parts.values():
        part.checked = {key: fingerprints[old] for key, old in part.checked.items() if old in fingerprints}
        part.open_issues = [
            OpenIssue(issue, old and issue.hash_among(after[key]))
            for issue, old in part.open_issues
            if (key := issue.claim_id or "") not in recheck and (old is None or old in before.get(key, ()))
        ]


def _trace(part: RunPart, traces: dict[str, PassageTrace]) -> None:
    """Point a part's findings and issues at today's passages. A conflict whose passages changed is checked
    anew.
    """
    part.answers = {key: _answer(answer, traces) for key, answer in part.answers.items()}
    raised, part.open_issues = part.open_issues, []
    for issue, mark in raised:
        sides = [excerpt.id for excerpt in issue.conflict.sides] if issue.conflict else []
        if any(traced(side, traces) != side or not unchanged(side, traces) for side in sides):
            part.needs(Need.NOW)
        else:
            moved = issue.model_copy(update={"source": issue.source and traced(issue.source, traces)})
            part.open_issues.append(OpenIssue(moved, mark))


def _answer(answer: Answer, traces: dict[str, PassageTrace]) -> Answer:
    """The answer with today's passage ids, less the findings whose passages have changed."""
    findings = [
        finding.model_copy(
            update={"citations": tuple(traced(citation, traces) for citation in finding.citations)}
        )
        for finding in answer.findings
        if all(unchanged(citation, traces) for citation in finding.citations)
    ]
    return answer.model_copy(update={"findings": tuple(findings)})


def _decision(decision: ReviewDecided, traces: dict[str, PassageTrace]) -> ReviewDecided:
    """The decision with today's passage ids. A choice between passages lapses if any of them has changed."""
    if decision.ruling is None:
        return decision
    if not all(unchanged(side, traces) for side in decision.sides):
        return decision.model_copy(update={"ruling": None, "also_lost": ()})
    sides = tuple(traced(side, traces) for side in decision.sides)
    return decision.model_copy(update={"ruling": sides[:2], "also_lost": sides[2:]})
