"""The rule that each figure, date and version of a claim is in its evidence, or is calculated from it.

It asks only whether a value is there. What the value is of, and its sign, are the judge's to read.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from copydesk.quantities.agreement import agrees
from copydesk.quantities.cells import cell_figure
from copydesk.quantities.dates import PART_OF_YEAR
from copydesk.quantities.figures import APIECE, Figure, Reading
from copydesk.quantities.labels import has_date, has_version, has_year, renumbered, versions_in
from copydesk.quantities.reading import Values, read_values
from copydesk.rules.calculations import Result
from copydesk.rules.links import without_addresses
from copydesk.rules.results import Evidence, Violation
from copydesk.text import terms

_POSITION = re.compile(r"\b(?:page|row|slide|line|paragraph|table)s? [0-9]+(?:[-–][0-9]+)?")
_MOST_SHOWN = 4
_FIXES = {
    "figure": "Use the source's figure with its unit, or cite a passage that states yours. "
    "Say “about” if you round, and give the calculation if you computed it.",
    "date": "Use the source's date, no more precisely than it does, or cite a passage that states yours.",
    "version": "Use the source's version, or cite a passage that states yours.",
}


class StatedValues:
    """The values of some evidence. `given` is the user's own text, whose values a claim may repeat."""

    def __init__(self, evidence: Sequence[Evidence], given: str = "") -> None:
        self._evidence = evidence
        around = [_POSITION.sub("", passage.context) for passage in evidence]
        titles = [passage.table.title for passage in evidence if passage.table]
        stated = [*(passage.text for passage in evidence), *around, *titles, given]
        self.texts = [*dict.fromkeys(filter(None, stated))]

    @cached_property
    def values(self) -> list[Values]:
        return [read_values(without_addresses(text)) for text in self.texts]

    @cached_property
    def cells(self) -> list[Figure]:
        return [
            figure
            for passage in self._evidence
            if passage.table and passage.row
            for cell in passage.row.cells
            if (figure := cell_figure(passage.table, passage.row, cell))
        ]

    @cached_property
    def figures(self) -> list[Figure]:
        """Those of cells come first, with their scale. A row's text then has only the others."""
        in_cells = {figure.number.value for figure in self.cells}
        rows = {without_addresses(passage.text) for passage in self._evidence if passage.row}
        written = (
            figure
            for text, values in zip(self.texts, self.values, strict=True)
            for figure in values.figures
            if without_addresses(text) not in rows or figure.number.value not in in_cells
        )
        return [*self.cells, *written]

    @cached_property
    def scales(self) -> set[float]:
        """Those that a caption announces, any of which a figure without one may have."""
        return {scale for values in self.values for scale in values.scales}

    def states(self, figure: Figure) -> bool:
        if figure.years and has_year(figure.years, self.values):
            return True
        return any(same_figure(figure, stated, self.scales) for stated in self.figures)


def same_figure(claimed: Figure, stated: Figure, scales: set[float]) -> bool:
    """Whether two figures agree, signs aside. A unit that only one of them writes is no difference."""
    if claimed.per and stated.per and claimed.per != stated.per:
        return False
    bases = {claimed.basis, stated.basis} - {None, APIECE}
    if len(bases) > 1:
        return False
    if agrees(claimed, stated) or claimed.number.value == stated.number.value == 0:
        return True
    # A number that counts something, as in "49 seats", has that for its unit.
    bare, other = (stated, claimed) if stated.bare else (claimed, stated)
    if bare.years or (not other.bare and bare.noun and bare.noun.lower() not in other.text.lower()):
        return False
    own = stated.readings[0].scale
    units = [reading.unit for reading in claimed.readings] if bare.bare else []
    units += [reading.unit for reading in stated.readings]
    readings = tuple(
        Reading(unit, scale) for unit in units for scale in ({1, *scales} if own == 1 else {own})
    )
    return agrees(claimed, stated, readings)


def missing_values(
    claim: Values, stated: StatedValues, results: Sequence[Result] = ()
) -> Iterator[tuple[Violation, bool]]:
    """Each value that the evidence lacks, and whether that breaks the rule or is only a doubt."""
    sources = stated.values
    for date in claim.dates:
        if not has_date(date, sources):
            # Which months make up a quarter depends on the firm, so only its year must be stated.
            year = date.readings[0].year
            inferred = PART_OF_YEAR.search(date.text) and (
                not year or has_year(range(year, year + 1), sources)
            )
            others = [other.text for source in sources for other in source.dates]
            yield _missing("date", date.text, others), not inferred and not date.text.isalpha()
    for version in claim.versions:
        if not has_version(version.parts, sources):
            yield _missing("version", version.text, versions_in(sources)), True
    for code in claim.codes:
        if other := renumbered(code, sources):
            yield _missing("version" if "." in code.digits else "figure", code.text, [other]), True
    for figure in claim.asserted:
        if any(result.gives(figure) for result in results) or _is_there(claim, figure, stated):
            continue
        if claim.names_version(figure) and (versions := versions_in(sources)):
            yield _missing("version", figure.text, versions), True
        elif figure.years:
            years = sorted({str(year) for source in sources for year in source.years})
            yield _missing("date", figure.text, years), True
        else:
            alike = [other for other in stated.figures if _alike(figure, other)]
            counted = [
                other for other in alike if figure.bare and terms(other.noun) == terms(figure.noun) != []
            ]
            shown = [*map(with_noun, counted or alike)]
            is_breach = (not figure.number.spelled or len(counted) == 1) and not _is_printed(figure, stated)
            yield _missing("figure", with_noun(figure), shown, in_words=figure.number.spelled), is_breach


def _is_printed(figure: Figure, stated: StatedValues) -> bool:
    """Whether the evidence has a fraction's characters, as `24/7/365` has `24/7`. It may be no number."""
    printed = re.compile(rf"(?<![\w.,/]){re.escape(figure.text)}(?![\w]|[.,]\d)")
    return "/" in figure.digits and any(map(printed.search, stated.texts))


def _is_there(claim: Values, figure: Figure, stated: StatedValues) -> bool:
    parts = tuple(figure.digits.split("."))
    if claim.names_version(figure):
        return has_version(parts, stated.values)
    # Each part of "1 hour 30 minutes" or "9 in 10" is there if the whole is.
    wholes = [one for one in claim.figures if one.number.parts and one.start <= figure.start < one.end]
    if any(map(stated.states, [figure, *wholes])):
        return True
    if figure.bare and figure.text == figure.digits:
        numbered = (code.digits for source in stated.values for code in source.codes)
        versions = (version.parts[: len(parts)] for source in stated.values for version in source.versions)
        if (figure.digits in numbered and not figure.noun) or (
            (len(parts) > 1 or not figure.noun) and parts in versions
        ):
            return True
    # The "1M" of "per 1M tokens".
    bases = {(reading.unit.dimension, figure.amount(reading)) for reading in figure.readings}
    return claim.text.endswith(("per ", "/"), 0, figure.start) and any(
        other.basis in bases for other in stated.figures
    )


def _alike(figure: Figure, other: Figure) -> bool:
    """Whether the other is worth showing beside it: it has the same digits, or the same kind of unit."""
    if other.number.implied or other.years:
        return False
    dimensions = [{reading.unit.dimension for reading in one.readings} for one in (figure, other)]
    return figure.number.value == other.number.value or not dimensions[0].isdisjoint(dimensions[1])


def with_noun(figure: Figure) -> str:
    return f"{figure.text} {figure.noun}" if figure.noun and figure.bare and not figure.per else figure.text


def _missing(rule: str, claimed: str, others: Sequence[str], *, in_words: bool = False) -> Violation:
    shown = ", ".join(f"“{other}”" for other in [*dict.fromkeys(others)][:_MOST_SHOWN])
    message = f"The claim says “{claimed}”, which the evidence lacks." + (
        f" It has {shown}." if shown else ""
    )
    return Violation(rule, message, _FIXES[rule], missing=claimed, in_words=in_words)
