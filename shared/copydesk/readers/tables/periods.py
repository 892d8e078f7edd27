"""The period of each column and each row."""

import re
from collections.abc import Sequence
from itertools import pairwise

from copydesk.contracts.tables import Period
from copydesk.quantities.periods import (
    column_period,
    ending,
    is_period,
    months_between,
    period_of,
    row_period,
    years_in,
)
from copydesk.quantities.scales import without_note
from copydesk.readers.tables.context import TableContext

_OPENING = re.compile(
    r"^beginning\b|\bbeginning (?:of|balances?)\b|\b(?:opening balance|start of (?:the )?(?:year|period))|"
    r"\b(?:January 1|1 January)\b(?!,? \d)|, beginning$",
    re.I,
)
_DUE = re.compile(r"\b(?:matur|due\b|expir)", re.I)
CHANGE = re.compile(r"\b(?:change|increase|decrease|variance|growth|vs|versus)\b", re.I)
_ANOTHER_PERIOD = re.compile(
    r"\b(?:(?:prior|previous|preceding|last|next) (?:year|period|quarter|month|week)"
    r"|(?:year|month|week) ago)\b",
    re.I,
)


def dated_columns(paths: Sequence[tuple[str, ...]], context: TableContext) -> list[Period | None]:
    plain = [tuple(map(without_note, path)) for path in paths]
    if context.columns_fall_due:
        plain = [tuple(part for part in path if not _is_due_date(part)) for path in plain]
    found = [column_period(path, context.stem) for path in plain]
    periods = [_completed(period, context) if period else None for period in found]
    if sum(map(bool, periods)) == 2:
        _fill_between_balances(periods, [at for at, period in enumerate(periods) if period])
    return periods


def _is_due_date(label: str) -> bool:
    period = period_of(label)
    return period is not None and period.end is None


def _fill_between_balances(periods: list[Period | None], balances: list[int]) -> None:
    """Date the rows or columns between an opening and a closing balance by the time between the two."""
    days = [
        (at, period.end) for at in balances if (period := periods[at]) and period.end and not period.months
    ]
    for (first, start), (last, end) in pairwise(days):
        if 0 < (months := months_between(start, end)) <= 12:
            for at in range(first + 1, last):
                periods[at] = periods[at] or ending(end, months)


def _completed(period: Period, context: TableContext) -> Period:
    """`2024`, with the day and the length that the text above gives for that year, if it gives just one."""
    same = [each for each in context.periods if each.year == period.year and period.end in (None, each.end)]
    if len(same) != 1 or period.months is not None or not is_period(period.text):
        return period
    return same[0] if same[0].months or not period.end else period


def dated_rows(
    paths: Sequence[tuple[str, ...]], context: TableContext, *, has_dated_columns: bool
) -> list[Period | None]:
    """The period that each row has from its label, its section, the balances around it or the text above."""
    periods = [_own(path, context) for path in paths]
    if has_dated_columns:
        return [period if period and (period.end or is_period(period.text)) else None for period in periods]
    _fill_between_balances(periods, [at for at, path in enumerate(paths) if years_in(path[-1])])
    # Where rows are for several years, the one that the text above names is not that of their total.
    years = {period.year for period in periods if period}
    whole = context.periods[0] if len(context.periods) == 1 and len(years) < 2 else None
    return [period or whole for period in periods]


def _own(path: tuple[str, ...], context: TableContext) -> Period | None:
    """A row's period, from its label or its sections. A full date beats a year that is only mentioned."""
    names_due = _DUE.search(context.corner) is not None
    labels = [
        each
        for each in map(without_note, reversed(path))
        if not (is_period(each) if names_due else context.rows_fall_due and _is_due_date(each))
    ]
    found = [(period, label) for label in labels if (period := row_period(label, context.stem))]
    firm = [period for period, label in found if period.end or is_period(label)]
    return _completed(firm[0] if firm else found[0][0], context) if found else None


def _is_of_other_periods(path: tuple[str, ...]) -> bool:
    """Whether a column compares two years, or is for one such as `Prior year`."""
    if comparing := [*filter(CHANGE.search, path)]:
        return len(years_in(" ".join(comparing))) > 1
    return _ANOTHER_PERIOD.search(" ".join(path)) is not None


def cell_period(
    label: str, of_row: Period | None, of_column: Period | None, path: tuple[str, ...]
) -> Period | None:
    """A cell's period: its row's full date, or else its column's. A column that compares periods has none."""
    period: Period | None
    if of_row and of_column and is_period(label) and of_column.end:
        period = of_column  # The row's date names it, as a bond's due date does.
    elif of_row and of_column and not (of_row.end and years_in(label)):
        period = of_column if of_row.year == of_column.year else None
    elif of_row and not of_column and _is_of_other_periods(path):
        period = None
    else:
        period = of_row or of_column
    if period and _OPENING.search(label) and not years_in(label):
        return period.model_copy(update={"opening": True})
    return period
