"""Looks for a date, a version or a numbered name in sources. These match exactly or not at all."""

import re
from collections.abc import Iterator, Sequence

from copydesk.quantities.dates import Date
from copydesk.quantities.reading import Code, Values


def has_year(years: range, sources: Sequence[Values]) -> bool:
    return any(year in years for source in sources for year in source.years)


def has_date(date: Date, sources: Sequence[Values]) -> bool:
    """Whether a source has the date, or a more precise one within it."""
    stated = [span for source in sources for other in source.dates for span in other.readings]
    return any(
        ours.year in (0, theirs.year)
        or (not theirs.year and has_year(range(ours.year, ours.year + 1), sources))
        for ours in date.readings
        for theirs in stated
        if ours.holds(theirs)
    )


def _versions(sources: Sequence[Values], *, certain: bool) -> Iterator[tuple[str, tuple[str, ...]]]:
    for source in sources:
        yield from ((version.text, version.parts) for version in source.versions)
        yield from ((code.text, tuple(code.digits.split("."))) for code in source.codes if "." in code.digits)
        for figure in source.figures:
            possible = figure.bare and figure.text.endswith(figure.digits) and not figure.negative
            counts = figure.noun.endswith("s") and "." not in figure.digits
            if source.names_version(figure) or (not certain and possible and not counts):
                yield figure.text, tuple(figure.digits.replace(",", ".").split("."))


def has_version(parts: tuple[str, ...], sources: Sequence[Values]) -> bool:
    """Whether a source has the version, or a release within it: 2.10.3 is in 2.10, but not in 2.1."""
    return any((*theirs, "0", "0")[: len(parts)] == parts for _, theirs in _versions(sources, certain=False))


def versions_in(sources: Sequence[Values]) -> list[str]:
    return [text for text, _ in _versions(sources, certain=True)]


def renumbered(code: Code, sources: Sequence[Values]) -> str:
    """The source's spelling of a name that it has only with another number, as p99 for p95."""
    found = {
        each.digits: each.text for source in sources for each in source.codes if each.letters == code.letters
    }
    if len(code.letters) > 1:
        spaced = re.compile(rf"(?<![a-z]){code.letters} v?([0-9]+(?:\.[0-9]+)*)", re.I)
        for match in (match for source in sources for match in spaced.finditer(source.text)):
            if abs(len(match[1]) - len(code.digits)) < 2 or match[1].startswith(f"{code.digits}."):
                found[match[1]] = match[0]
    if any(f"{digits}.".startswith(f"{code.digits}.") for digits in found):
        return ""
    return next(iter(found.values()), "")
