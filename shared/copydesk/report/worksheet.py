"""The worksheet at the end of a report: the arithmetic behind each figure that its author worked out."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from copydesk.contracts.draft import worksheet_lines
from copydesk.contracts.report import Citation, Report, ReportClaim
from copydesk.quantities.figures import Figure
from copydesk.quantities.reading import read_values
from copydesk.report.publishing import is_public
from copydesk.rules.values import same_figure
from copydesk.rules.worksheet import (
    amount_of,
    amounts_of,
    check_lines,
    operands_of,
    restates,
    split_name,
    value_of,
)


class Entry(NamedTuple):
    place: str
    """A cell's row and column. A sentence has none."""
    claim: ReportClaim
    lines: tuple[str, ...]


class PrintedLine(NamedTuple):
    name: str
    arithmetic: str
    claims: list[ReportClaim]
    """Those that have this line."""
    rates: list[Citation]
    """The first one's passages that have an operand. Its others are for the rest of its sentence."""


def worksheet(report: Report, *, publish: bool) -> list[Entry]:
    """The published one leaves out a line with a figure that only a private source has."""
    entries = _in_working_order(report)
    private = {source.id for source in report.sources if not is_public(source)}
    if not (publish and private and entries):
        return entries
    quotes = (one.quote for entry in entries for one in entry.claim.citations if one.source not in private)
    texts = [report.question, *(claim.text for claim in report.claims), *quotes]
    seen = [figure for text in texts for figure in read_values(text, report.language).figures]
    published = []
    for entry in entries:
        if private.isdisjoint(citation.source for citation in entry.claim.citations):
            published.append(entry)
        elif not any(check_lines(entry.lines, seen, report.language)):
            # A name could give away what the text does not.
            published.append(entry._replace(lines=tuple(split_name(line)[1] for line in entry.lines)))
    return published


def printed_lines(report: Report, *, publish: bool) -> list[PrintedLine]:
    """The appendix. A line that several claims have is there once."""
    printed: dict[str, PrintedLine] = {}
    for place, claim, lines in _printed_entries(report, publish):
        for worked in lines:
            name, arithmetic = split_name(worked)
            operands = {*map(value_of, operands_of(worked, report.language))}
            rates = [
                citation
                for citation in claim.direct_citations
                if operands.intersection(map(value_of, read_values(citation.quote, report.language).figures))
            ]
            new = PrintedLine(name or place, arithmetic, [], rates)
            printed.setdefault(worked, new).claims.append(claim)
    return [*printed.values()]


def _printed_entries(report: Report, publish: bool) -> list[Entry]:
    """Those that are named, give a sum of money or are in a table, and all that they build on.

    So is one that mixes a cited rate with the author's figures: beside the rate's page it would mislead.
    """

    def is_mixed(claim: ReportClaim) -> bool:
        beneath = (report.claim[key] for key in claim.basis if key in report.claim)
        return bool(claim.direct_citations) and any(each.kind == "assumption" for each in beneath)

    def is_wanted(line: str) -> bool:
        amount = amount_of(line, report.language)
        return bool(split_name(line)[0] or (amount and amount.is_price))

    printed: list[Entry] = []
    operands: dict[str, set[Fraction]] = {}
    for entry in reversed(worksheet(report, publish=publish)):
        results = {*map(value_of, _results(entry.claim, report.language))}
        used = operands.get(entry.claim.id, set())
        if entry.place or any(map(is_wanted, entry.lines)) or used & results or is_mixed(entry.claim):
            printed.append(entry)
            own = {value_of(each) for line in entry.lines for each in operands_of(line, report.language)}
            for key in entry.claim.basis:
                operands.setdefault(key, set()).update(own)
    return printed[::-1]


def repeats_result(claim: ReportClaim, worked: ReportClaim, language: str) -> bool:
    """Whether a claim uses a result of one that it rests on, and does not merely have the same digits."""
    figures = read_values(claim.text, language).asserted
    quoted = [each for one in claim.direct_citations for each in read_values(one.quote, language).figures]
    own = [
        figure
        for figure in figures
        if figure.is_price or not any(same_figure(figure, each, set()) for each in quoted)
    ]
    return any(
        figure.is_price == result.is_price and restates(figure, result)
        for result in _results(worked, language)
        for figure in own
    )


def _results(claim: ReportClaim, language: str) -> list[Figure]:
    """What its lines come to, and its text's figures that round those."""
    amounts = amounts_of(worksheet_lines(claim.calculations), language)
    said = read_values(claim.text, language).asserted
    return amounts + [figure for figure in said if any(restates(figure, amount) for amount in amounts)]


def _in_working_order(report: Report) -> list[Entry]:
    """Each entry after those whose results it uses, and otherwise as the report has them."""
    waiting = {entry.claim.id: entry for entry in _entries(report)}

    def with_inputs(claim_id: str) -> Iterator[Entry]:
        if entry := waiting.pop(claim_id, None):
            for used in [key for key in waiting if key in entry.claim.basis]:
                yield from with_inputs(used)
            yield entry

    return [entry for claim_id in [*waiting] for entry in with_inputs(claim_id)]


def _entries(report: Report) -> Iterator[Entry]:
    for block in report.blocks:
        claims = [report.claim[claim_id] for claim_id in block.claims]
        for at, claim in enumerate(claims):
            if lines := worksheet_lines(claim.calculations):
                column = at % block.columns if block.columns else 0
                headers = [claims[at - column], *[claims[column]] * (block.columns > 2)] if column else []
                yield Entry(" / ".join(header.text for header in headers), claim, lines)
