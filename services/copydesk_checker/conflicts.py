"""Sources that contradict a claim's own, as one issue with every side."""

from collections.abc import Iterator, Sequence

from copydesk.contracts.draft import Claim
from copydesk.contracts.sources import Excerpt
from copydesk.contracts.verdict import CheckerIssue, Conflict
from copydesk.rules.conflicts.rivals import Disagreement, disagreements, told
from copydesk.text import terms
from copydesk_checker.case import Case


def by_figures(case: Case, claim: Claim, rivals: Sequence[Excerpt]) -> list[CheckerIssue]:
    """An issue for each of the claim's values that another source disputes."""
    by_value: dict[str, dict[str, Disagreement]] = {}
    for each in _disagreements(case, claim, rivals):
        by_value.setdefault(each.ours, {}).setdefault(each.other.id, each)
    issues = (
        dispute(case, claim, [each.other for each in found.values()], told([*found.values()]), "conflict")
        for found in by_value.values()
    )
    return [each for each in issues if each]


def _disagreements(case: Case, claim: Claim, rivals: Sequence[Excerpt]) -> Iterator[Disagreement]:
    cited, subjects = case.cited(claim), case.brief.subjects
    # To cite both sides and give one side's value settles nothing.
    for other in (*rivals, *cited) if cited else ():
        if own := [each for each in cited if each is not other]:
            yield from disagreements(claim.text, own, other, subjects=subjects)
    # A person's wording can contradict a choice whatever it cites.
    for won, lost in case.work.decided if claim.id in case.work.vouched else ():
        if won in case.excerpts and lost in case.excerpts:
            yield from disagreements(claim.text, [case.excerpts[lost]], case.excerpts[won], subjects=subjects)


def dispute(
    case: Case, claim: Claim, others: Sequence[Excerpt], problem: str, rule: str | None = None
) -> CheckerIssue | None:
    """A person's choice holds for every claim. Text that was written against it opens the conflict again."""
    work, against = case.work, {each.id: each for each in others}
    met = {*claim.citations, *against}
    choices = [(won, lost) for won, lost in work.decided if won in met or lost in claim.citations]
    chosen, outvoted = {won for won, _ in choices}, {lost for _, lost in choices}
    live = [each for each in others if each.id not in outvoted]
    vouched = claim.id in work.vouched
    if vouched:
        live = [e for e in live if e.id in chosen or {e.id, e.source.sha256}.intersection(work.against)]
    if not live:
        return None
    if claim.id in work.passed and not vouched and all(each.id in chosen for each in live):
        fix = "Say what the chosen passage says, and cite it in place of the other."
        problem = f"{problem} A person chose {live[0].source.uri}."
        return case.on_claim(claim, "major", problem, fix, source=live[0].id, rule=rule)
    earlier = [case.excerpts[each] for each in sorted(outvoted) if each in case.excerpts]
    own = [each for each in case.cited(claim) if each.id not in against] or earlier
    if not own:
        return None
    words = set(terms(claim.text))
    cited = max(own, key=lambda each: len(words & set(terms(each.passage.text))))
    sides = {each.id: each for each in (*live, *others, *(() if rule else earlier)) if each.id != cited.id}
    other, *more = sides.values()
    if reopened := [each for each in live if each.id in chosen]:
        problem = f"{problem} A person chose {reopened[0].source.uri} before this was written."
    fix = "A person chooses a source, or words the claim to attribute each."
    conflict = Conflict(cited=cited, other=other, more=tuple(more), reopens=vouched)
    return case.on_claim(claim, "major", problem, fix, source=other.id, rule=rule, conflict=conflict)


def joined(by_figures: list[CheckerIssue], judged: list[CheckerIssue]) -> list[CheckerIssue]:
    """Code's conflicts, with any further side that the judge saw."""
    seen = [each.conflict for each in judged if each.conflict]
    if not (by_figures and seen and by_figures[0].conflict):
        return by_figures or judged
    first, *rest = by_figures
    elsewhere = {side.id for each in rest if each.conflict for side in each.conflict.sides}
    more = (side for each in seen for side in each.sides[1:] if side.id not in elsewhere)
    return [first.model_copy(update={"conflict": by_figures[0].conflict.with_sides(more)}), *rest]
