"""Which sources are marked after which claims, so that facts can be traced and the text stays readable."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from copydesk.contracts.draft import worksheet_lines
from copydesk.contracts.report import Citation, Report, ReportBlock, ReportClaim
from copydesk.contracts.sources import Place
from copydesk.report.worksheet import PrintedLine, repeats_result

_MOST_MARKS, _MOST_FOR_A_CONCLUSION = 3, 2
_LONG_COLUMN, _MOST_MARKED_RESULTS = 3, 4

Cited = tuple[str, str]
"""A source's id, and its page if it has pages. Or `WORKSHEET`, and the number of a line of it."""
WORKSHEET = ""
Marks = dict[str, list[Cited]]


def cited_in(report: Report, citations: Iterable[Citation]) -> list[Cited]:
    known = (citation for citation in citations if citation.source in report.source)
    pages = ((citation.source, Place.of(citation.locator).pages) for citation in known)
    return [*dict.fromkeys((source, str(found[0]) if found else "") for source, found in pages)]


def marks_by_claim(report: Report, worksheet: Sequence[PrintedLine]) -> Marks:
    found: Marks = {}
    rates: dict[str, list[Citation]] = {}
    results: dict[str, list[Cited]] = {}
    for number, each in enumerate(worksheet, 1):
        for claim in each.claims:
            rates.setdefault(claim.id, []).extend(each.rates)
            results.setdefault(claim.id, []).append((WORKSHEET, str(number)))
    opening = next((block for block in report.blocks if block.kind == "paragraph"), None)
    for before, block in zip([None, *report.blocks], report.blocks, strict=False):
        groups = [*reading_groups(report, block)] if block.kind != "heading" else []
        claims = [claim for group in groups for claim in group]
        marks = {claim.id: _own_marks(report, claim, rates, results) for claim in claims}
        printed = [key for key, own in marks.items() if WORKSHEET in dict(own)]
        if block.kind == "worksheet" and len(printed) > _MOST_MARKED_RESULTS:
            # A table full of arithmetic is marked once, in its corner.
            worked = [claim.id for claim in claims if claim.calculations or claim.id in printed]
            found[block.claims[0]] = [*dict.fromkeys(cited for key in worked for cited in marks[key])]
            marks |= {key: [] for key in worked}
        # No source says what an unmarked claim does, so only an otherwise uncited verdict shows its own.
        if block is not opening or any(marks[claim.id] and not claim.unmarked for claim in claims):
            marks |= {claim.id: [] for claim in claims if claim.unmarked and not claim.reviewers_word}
        alike = {frozenset(each) for each in marks.values() if each}
        all_facts = all(claim.kind in ("fact", "prose") and not claim.reviewers_word for claim in claims)
        captioned = before and before.kind == "caption" and not report.claim[before.claims[0]].reviewers_word
        if before and captioned and block.columns and len(alike) == 1 and all_facts:
            # A whole table from one place is marked on its caption.
            caption = [*next(filter(None, marks.values())), *found.get(before.claims[0], ())]
            found[before.claims[0]] = list(dict.fromkeys(caption))[:_MOST_MARKS]
            continue
        for header, cells in _columns(report, block):
            # A long column from one place is marked on its header.
            theirs = marks[cells[0].id]
            is_plain = not any(claim.reviewers_word for claim in (header, *cells))
            if theirs and is_plain and all(set(marks[cell.id]) == set(theirs) for cell in cells):
                found[header.id] = theirs
                marks |= {cell.id: [] for cell in cells}
        for group in groups:
            found |= _without_repeats(group, marks, is_row=bool(block.columns), is_opening=block is opening)
        for header in (report.claim[key] for key in block.claims[: block.columns]):
            own = [] if _is_label(header) else _own_marks(report, header, rates, results)
            found[header.id] = [*dict.fromkeys([*own, *found.get(header.id, ())])]
    return found


def _own_marks(
    report: Report, claim: ReportClaim, rates: Mapping[str, list[Citation]], results: Marks
) -> list[Cited]:
    """A worked figure cites the worksheet. Beside a vendor's page, it would read as their quote.

    For each claim whose lines are printed, `rates` has the passages cited there, and `results` the lines.
    """
    if claim.kind not in ("fact", "analysis"):
        return []
    direct = [each for each in claim.direct_citations if each not in rates.get(claim.id, ())]
    beneath = [report.claim[key] for key in claim.basis if key in report.claim]
    repeated = (
        each for each in beneath if each.id in results and repeats_result(claim, each, report.language)
    )
    givers = [claim] if claim.calculations else repeated
    if worked := [line for each in givers for line in results.get(each.id, ())]:
        return [*_source_marks(report, claim, direct), *worked]
    is_worked = any(worksheet_lines(each.calculations) for each in beneath)
    return _source_marks(report, claim, direct if direct or is_worked else claim.citations)


def _source_marks(report: Report, claim: ReportClaim, citations: Sequence[Citation]) -> list[Cited]:
    cited = cited_in(report, citations)
    if claim.kind == "fact":
        return cited[:_MOST_MARKS]
    # A conclusion shows few of its sources, but one for each of the subjects that it weighs.
    firsts = {report.source[each[0]].owner: each for each in reversed(cited)}.values()
    fewest = _MOST_FOR_A_CONCLUSION if claim.direct_citations and not claim.calculations else 1
    return sorted(cited, key=lambda each: each not in firsts)[: min(max(len(firsts), fewest), _MOST_MARKS)]


def _without_repeats(group: Sequence[ReportClaim], marks: Marks, *, is_row: bool, is_opening: bool) -> Marks:
    """The marks of claims that are read together. A run of them with the same marks has those once."""
    found: Marks = {}
    shared = False
    of_facts = {cited for claim in group if claim.kind == "fact" for cited in marks[claim.id]}
    for claim, following in zip(group, [*group[1:], None], strict=True):
        own = marks[claim.id]
        # Reasoning needs no marks that the facts beside it show.
        if _is_reasoning(claim) and of_facts >= set(own) and not (is_opening or shared):
            own = []
        vouched = claim.reviewers_word or (following and following.reviewers_word)
        goes_on = following and not vouched and set(marks[following.id]) == set(own)
        # A worked cell is read by itself, so it does not leave its marks to the next.
        shared = bool(goes_on and own) and not (is_row and claim.kind == "analysis")
        found[claim.id] = [] if shared else own
    return found


def _columns(report: Report, block: ReportBlock) -> Iterator[tuple[ReportClaim, list[ReportClaim]]]:
    """Each column after the labels', as its header and its cells, if the table has three rows or more."""
    for column in range(1, 0 if block.kind == "chart" else block.columns):
        header, *cells = (report.claim[key] for key in block.claims[column :: block.columns])
        if len(cells) >= _LONG_COLUMN:
            yield header, cells


def _is_reasoning(claim: ReportClaim) -> bool:
    return claim.kind == "analysis" and not (claim.reviewers_word or any(map(str.isdigit, claim.text)))


def _is_label(cell: ReportClaim) -> bool:
    """Whether a header only names its row or column. One that states something needs its marks."""
    return cell.kind == "prose" or cell.quoted


def reading_groups(report: Report, block: ReportBlock) -> Iterator[list[ReportClaim]]:
    """A block's claims in the groups that are read together: a paragraph, a list item, or a row's cells."""
    claims = [report.claim[each] for each in block.claims]
    if block.columns:
        rows = range(block.columns, len(claims), block.columns)
        yield from (
            claims[at + (block.columns > 1 and _is_label(claims[at])) : at + block.columns] for at in rows
        )
    elif block.kind == "paragraph":
        yield claims
    else:
        starts = [at for at, claim in enumerate(claims) if not (at and claim.continues)]
        yield from (claims[start:end] for start, end in pairwise([*starts, len(claims)]))
