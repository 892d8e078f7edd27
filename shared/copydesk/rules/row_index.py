"""Matches a sentence against all the rows of one source, with what only the whole source tells."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date

from copydesk.contracts.sources import Excerpt, Passage, Source
from copydesk.contracts.tables import Period
from copydesk.quantities.periods import is_whole_year, names_years_by_start
from copydesk.rules.cell_match import cell_matches, names_of, words_of
from copydesk.rules.cell_statement import read_statements
from copydesk.rules.results import Evidence

_DAYS_ADRIFT = 8
"""A year of 52 or 53 weeks ends on another date each time."""


class RowIndex:
    """A source's rows by the words of their labels, and when its years end."""

    def __init__(self, passages: Sequence[Passage], positions: Iterable[int]) -> None:
        self._passages = passages
        self._rows: dict[frozenset[str], list[int]] = defaultdict(list)
        self._year_ends: set[date] = set()
        self._interim_ends: set[date] = set()
        self._names_years_by_start = False
        for at in positions:
            passage = passages[at]
            self._names_years_by_start |= names_years_by_start(passage.text)
            if (row := passage.row) and row.path:
                for name in names_of(row):
                    self._rows[frozenset(name) - {"total"}].append(at)
                for period in (cell.period for cell in row.cells):
                    if period and period.end and period.months:
                        (self._year_ends if period.months == 12 else self._interim_ends).add(period.end)

    def match(self, sentence: str, source: Source) -> tuple[bool, list[Excerpt]] | None:
        """Whether the source agrees with the sentence, and the rows that show it. None if it is unclear."""
        statements = read_statements(sentence)
        said = {word for one in statements for word in words_of(f"{one.who} {one.what}")}
        positions = sorted({at for label, rows in self._rows.items() if label <= said for at in rows})
        rows = [
            Excerpt(id=source.passage_id(at), passage=self._passages[at], source=source) for at in positions
        ]
        by_year_alone = any(
            one.period and not one.period.end and is_whole_year(one.period) for one in statements
        )
        for match, periods in cell_matches(sentence, [*map(Evidence.of, rows)]):
            if not by_year_alone or all(map(self._is_its_year, periods)):
                return not match.difference, [row for row in rows if row.id in match.passages]
        return None

    def _is_its_year(self, period: Period) -> bool:
        """Whether a period that is given by its last day is surely the year of that day's name."""
        if (end := period.end) is None:
            return True
        if end.month <= 2 and (self._names_years_by_start or (end.month, end.day) <= (1, _DAYS_ADRIFT)):
            return False
        if not self._year_ends:
            return (end.month, end.day) == (12, 31) and end not in self._interim_ends
        gaps = ((end - other).days % 365.25 for other in self._year_ends)
        return any(min(gap, 365.25 - gap) <= _DAYS_ADRIFT for gap in gaps)
