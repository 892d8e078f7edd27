"""Which citation marks stand in the running text."""

from collections.abc import Callable, Iterator, Sequence

from copydesk.contracts.report import Citation, Report, ReportBlock, ReportClaim

MOST_MARKS = 3
Place = tuple[str, str]
"""A source's id, and where in it."""


def marked(report: Report, places: Callable[[Sequence[Citation]], list[Place]]) -> dict[str, list[Place]]:
    """By claim. Only a fact has marks, and a run of facts from the same places has them once, at its end."""

    def own(claim: ReportClaim) -> list[Place]:
        return places(claim.citations)[:MOST_MARKS] if claim.kind == "fact" else []

    found: dict[str, list[Place]] = {}
    for before, block in zip([None, *report.blocks], report.blocks, strict=False):
        runs = [[report.claim[each] for each in run] for run in _runs(block)]
        marks = {claim.id: own(claim) for run in runs for claim in run}
        alike = {frozenset(each) for each in marks.values() if each}
        all_facts = all(report.claim[key].kind in ("fact", "prose") for key in marks)
        if before and before.kind == "caption" and block.columns and len(alike) == 1 and all_facts:
            # A whole table from one place is marked on its caption.
            caption = [*next(filter(None, marks.values())), *found.get(before.claims[0], ())]
            found[before.claims[0]] = list(dict.fromkeys(caption))[:MOST_MARKS]
            continue
        for run in runs:
            for claim, following in zip(run, [*run[1:], None], strict=True):
                goes_on = following and set(marks[following.id]) == set(marks[claim.id])
                found[claim.id] = [] if goes_on else marks[claim.id]
    return found


def _runs(block: ReportBlock) -> Iterator[Sequence[str]]:
    """The claims that are read one after another. A table's labels take their cells' evidence."""
    if block.columns:
        rows = range(block.columns, len(block.claims), block.columns)
        yield from (block.claims[at + 1 : at + block.columns] for at in rows)
    elif block.kind == "paragraph":
        yield block.claims
    else:
        yield from ([each] for each in block.claims)
