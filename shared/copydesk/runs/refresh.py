"""Planning a refresh: what it takes from the earlier run, and which claims the changed sources affect."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from copydesk.contracts.draft import Claim, Draft
from copydesk.contracts.events import InheritedPart, RefreshBaseline, is_finished
from copydesk.contracts.refresh import PassageTrace, Reread, SourceComparison
from copydesk.contracts.verdict import CheckerIssue
from copydesk.quantities.reading import read_values
from copydesk.quantities.units import is_money
from copydesk.runs.claim_status import ClaimStatuses
from copydesk.runs.state import RunState
from copydesk.text import terms

_AS_OF_NOW = re.compile(r"\b(currently|latest|today|as of)\b", re.IGNORECASE)


class Effect(NamedTuple):
    drafts: tuple[Draft, ...]
    """With every citation moved to where its passage now is."""
    affected: dict[str, str]
    """By claim: why its verdict no longer holds."""
    flags: tuple[CheckerIssue, ...]


def baseline_of(state: RunState) -> RefreshBaseline:
    """All that a refresh needs from this run. Raises `ValueError` if the run cannot be refreshed."""
    if state.request.is_check:
        raise ValueError(f"Run {state.run_id} is an audit. Run `copydesk check` again instead.")
    if not is_finished(state.status) or state.plan is None:
        raise ValueError(f"Run {state.run_id} is {state.status}. Only a finished report can be refreshed.")
    current = {value for hashes in state.hashes().values() for value in hashes}
    parts = [
        InheritedPart(
            id=part.id,
            round=part.current.number,
            draft=part.draft,
            outcome=part.current.outcome,
            answers=tuple(part.answers.values()),
            raised=tuple(
                (issue, fingerprint) for issue, fingerprint in part.open_issues if not issue.source_is_stale
            ),
            checked=part.checked,
        )
        for part in state.parts.values()
    ]
    return RefreshBaseline(
        run_id=state.run_id,
        as_of=state.started_at.date(),
        plan=state.plan,
        outline=state.outline,
        parts=tuple(parts),
        passed=tuple(
            (domain, ruling) for (domain, key), ruling in state.review.passed.items() if key in current
        ),
        accepted=tuple(sorted(state.review.accepted & current)),
        dismissed=tuple(sorted(state.review.dismissed)),
        offered=tuple(sorted(state.review.summary_inputs)),
        decisions=tuple(
            decided.model_copy(update={"drafts": (), "guidance": {}}) for decided in state.review.decisions
        ),
        given=tuple(state.user_wording),
        vouched=dict(state.review.accepted_by),
        own_words=tuple(sorted(state.review.human_written)),
        judge_test=state.judge_test,
    )


def reread(state: RunState, since_run: str, *, known_sources: bool) -> Reread:
    """The librarian's task: which sources to read again, passages to look for and searches to repeat."""
    answers = [answer for part in state.body for answer in part.answers.values()]
    passages = [
        *(citation for claim in state.claims.values() for citation in claim.citations),
        *(citation for answer in answers for finding in answer.findings for citation in finding.citations),
        *(side for decision in state.review.decisions for side in decision.sides),
        *(
            issue.issue.source
            for part in state.parts.values()
            for issue in part.open_issues
            if issue.issue.source
        ),
    ]
    searches = dict.fromkeys(search for answer in answers for search in answer.searches)
    return Reread(
        since_run=since_run,
        sources=state.request.sources,
        passages=tuple(dict.fromkeys(passages)),
        searches=() if known_sources else tuple(searches),
        questions=() if known_sources else tuple(q for part in state.body for q in part.part.questions),
    )


def effect(state: RunState, comparison: SourceComparison, today: date) -> Effect:
    """Work out which claims must be checked again, and which have a source that is gone or too old."""
    traces = comparison.traces
    drafts = [part.draft for part in state.parts.values() if part.draft]
    claims = state.claims
    statuses = ClaimStatuses(state)
    # A reviewer's own statement cites nothing, so no change to a source bears on it.
    own = {key for key in state.review.human_written if key in claims and not statuses.citations(key)}
    affected = {
        key: cause
        for key, claim in claims.items()
        if key not in own and (cause := _cause(state, claim, traces))
    }
    while resting := {
        key: f"It rests on {each}."
        for key, claim in claims.items()
        for each in claim.basis
        if each in affected and key not in affected
    }:
        affected |= resting
    flags = (
        flag for draft in drafts for flag in _flags(state, draft, traces, today) if flag.claim_id not in own
    )
    return Effect(tuple(_moved(draft, traces) for draft in drafts), affected, tuple(flags))


def traced(passage: str, traces: dict[str, PassageTrace]) -> str:
    """The id that a passage has now."""
    return traces[passage].id if passage in traces else passage


def unchanged(passage: str, traces: dict[str, PassageTrace]) -> bool:
    return passage not in traces or traces[passage].fate in ("same", "vanished")


def _cause(state: RunState, claim: Claim, traces: dict[str, PassageTrace]) -> str:
    """Why the claim must be checked again, or an empty string if it need not be."""
    for trace in (traces[citation] for citation in claim.citations if citation in traces):
        if trace.fate in ("changed", "removed"):
            return (
                f"Its passage in {trace.uri} has {'changed' if trace.fate == 'changed' else 'been removed'}."
            )
        if set(trace.lost_words).intersection(terms(claim.text)):
            return f"Its passage in {trace.uri} now stands under another heading."
    for winner, loser in (
        (decided.sides[0], lost) for decided in state.review.decisions for lost in decided.sides[1:]
    ):
        if winner in claim.citations and loser in traces and traces[loser].fate == "changed":
            return f"The other side of its conflict, in {traces[loser].uri}, has changed."
    return ""


def _moved(draft: Draft, traces: dict[str, PassageTrace]) -> Draft:
    """The draft with today's passage ids."""

    def moved(claim: Claim) -> Claim:
        return claim.model_copy(
            update={"citations": tuple(dict.fromkeys(traced(c, traces) for c in claim.citations))}
        )

    blocks = (block.model_copy(update={"claims": tuple(map(moved, block.claims))}) for block in draft.blocks)
    return Draft(part=draft.part, blocks=tuple(blocks), issued=draft.issued)


def _flags(
    state: RunState, draft: Draft, traces: dict[str, PassageTrace], today: date
) -> Iterator[CheckerIssue]:
    """An issue for each claim whose source is gone, or is too old for a claim that can go out of date."""
    limit_days = state.pipeline.stale_after_days
    for placed in draft.placed():
        claim = placed.claim
        cited = [traces[citation] for citation in claim.citations if citation in traces]
        old = [trace for trace in cited if trace.published and (today - trace.published).days > limit_days]
        if gone := [trace for trace in cited if trace.fate == "vanished"]:
            rule, shown = "vanished", gone[0]
            problem = f"Its source, {shown.uri}, can no longer be read."
        elif cited and old == cited and _goes_out_of_date(claim.text, state.request.language):
            rule, shown = "stale", old[0]
            problem = f"Its source, {shown.uri}, dates from {shown.published}, over {limit_days} days ago."
        else:
            continue
        yield CheckerIssue(
            severity="major",
            section=placed.section,
            current_text=claim.text,
            problem=problem,
            suggested_fix="Accept it if it still holds. Otherwise edit it, drop it or add a newer source.",
            source=shown.id,
            claim_id=claim.id,
            rule=rule,
        )


def _goes_out_of_date(text: str, language: str) -> bool:
    """Whether a claim has a sum of money, or speaks of the present."""
    readings = (reading for figure in read_values(text, language).figures for reading in figure.readings)
    return any(is_money(reading.unit.dimension) for reading in readings) or bool(_AS_OF_NOW.search(text))
