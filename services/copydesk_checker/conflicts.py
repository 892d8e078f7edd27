"""Turns sources that contradict a claim's own into one issue that has every side."""

import asyncio
from collections.abc import Iterator, Sequence

from copydesk.contracts.draft import Claim
from copydesk.contracts.sources import Excerpt
from copydesk.contracts.verdict import CheckerIssue, Conflict
from copydesk.contracts.versions import names_version
from copydesk.rules.conflicts import Disagreement, describe, disagreements
from copydesk.service.library import Library
from copydesk.text import terms
from copydesk_checker import other_sources
from copydesk_checker.challenge import is_old
from copydesk_checker.context import CheckContext
from copydesk_checker.other_sources import OtherPassages


async def find(
    check: CheckContext, claims: list[Claim], others: dict[str, OtherPassages], library: Library
) -> dict[str, list[CheckerIssue]]:
    """The conflicts that code can see. Once one source differs, the search widens to offer every value."""
    nearest = {claim.id: [*others[claim.id].news, *others[claim.id].others] for claim in claims}
    disputed = await asyncio.to_thread(lambda: [c for c in claims if _by_figures(check, c, nearest[c.id])])
    found = {}
    for claim in disputed:
        wider = await other_sources.search(check, claim, library, other_sources.EVERY_SIDE)
        found[claim.id] = await asyncio.to_thread(_by_figures, check, claim, nearest[claim.id] + wider)
    return found


def _by_figures(check: CheckContext, claim: Claim, others: Sequence[Excerpt]) -> list[CheckerIssue]:
    """An issue for each of the claim's values that another source disputes."""
    by_value: dict[str, dict[str, Disagreement]] = {}
    for disagreement in _disagreements(check, claim, others):
        by_value.setdefault(disagreement.ours, {}).setdefault(disagreement.other.id, disagreement)
    issues = (
        dispute(
            check, claim, [each.other for each in found.values()], describe([*found.values()]), "conflict"
        )
        for found in by_value.values()
    )
    return [each for each in issues if each]


def _disagreements(check: CheckContext, claim: Claim, others: Sequence[Excerpt]) -> Iterator[Disagreement]:
    cited, subjects = check.cited(claim), check.brief.subjects
    # To cite both sides and give one side's value settles nothing.
    for other in (*others, *cited) if cited else ():
        own = [excerpt for excerpt in cited if excerpt is not other]
        if own and not _is_settled_by_age(check, claim, own, other):
            yield from disagreements(claim.text, own, other, subjects=subjects)
    # A person's wording can contradict a choice whatever it cites.
    for won, lost in check.work.decided if claim.id in check.work.vouched else ():
        if won in check.excerpts and lost in check.excerpts:
            yield from disagreements(
                claim.text, [check.excerpts[lost]], check.excerpts[won], subjects=subjects
            )


def _is_settled_by_age(check: CheckContext, claim: Claim, own: Sequence[Excerpt], other: Excerpt) -> bool:
    """Whether only the other passage is out of date, or the claim says which old release it is about."""
    if any(excerpt.source.superseded_by and names_version(claim.text, excerpt.source) for excerpt in own):
        return True
    if other.source.superseded_by:
        return not all(excerpt.source.superseded_by for excerpt in own)
    # An undated page counts as current only where its owner keeps it up.
    return is_old(check, other) and any(
        (excerpt.owner or excerpt.source.dated) and not is_old(check, excerpt) for excerpt in own
    )


def dispute(
    check: CheckContext, claim: Claim, others: Sequence[Excerpt], problem: str, rule: str | None = None
) -> CheckerIssue | None:
    """The issue for passages that contradict the claim, unless a person has already ruled them out.

    A person's choice of source holds for every claim. Text that goes against it opens the conflict again.
    """
    work, against = check.work, {excerpt.id: excerpt for excerpt in others}
    met = {*claim.citations, *against}
    choices = [(won, lost) for won, lost in work.decided if won in met or lost in claim.citations]
    chosen, outvoted = {won for won, _ in choices}, {lost for _, lost in choices}
    live = [excerpt for excerpt in others if excerpt.id not in outvoted]
    vouched = claim.id in work.vouched
    if vouched:
        live = [e for e in live if e.id in chosen or {e.id, e.source.sha256}.intersection(work.against)]
    if not live:
        return None
    if claim.id in work.passed and not vouched and all(excerpt.id in chosen for excerpt in live):
        fix = "Say what the chosen passage says, and cite it in place of the other."
        problem = f"{problem} A person chose {live[0].source.uri}."
        return check.on_claim(claim, "major", problem, fix, source=live[0].id, rule=rule)
    earlier = [check.excerpts[each] for each in sorted(outvoted) if each in check.excerpts]
    own = [excerpt for excerpt in check.cited(claim) if excerpt.id not in against] or earlier
    if not own:
        return None
    words = set(terms(claim.text))
    cited = max(own, key=lambda excerpt: len(words & set(terms(excerpt.passage.text))))
    sides = {each.id: each for each in (*live, *others, *(() if rule else earlier)) if each.id != cited.id}
    other, *more = sides.values()
    if reopened := [excerpt for excerpt in live if excerpt.id in chosen]:
        problem = f"{problem} A person chose {reopened[0].source.uri} before this was written."
    fix = "A person chooses a source, or words the claim to attribute each."
    conflict = Conflict(cited=cited, other=other, more=tuple(more), reopens=vouched)
    return check.on_claim(claim, "major", problem, fix, source=other.id, rule=rule, conflict=conflict)


def joined(by_figures: list[CheckerIssue], judged: list[CheckerIssue]) -> list[CheckerIssue]:
    """Code's conflicts, with any further side that the judge saw."""
    seen = [issue.conflict for issue in judged if issue.conflict]
    if not (by_figures and seen and by_figures[0].conflict):
        return by_figures or judged
    first, *rest = by_figures
    elsewhere = {side.id for issue in rest if issue.conflict for side in issue.conflict.sides}
    more = (side for conflict in seen for side in conflict.sides[1:] if side.id not in elsewhere)
    return [first.model_copy(update={"conflict": by_figures[0].conflict.with_sides(more)}), *rest]
