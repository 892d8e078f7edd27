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
from copydesk.readers.tables.setting import Setting

_OPENING = re.compile(
    r"^beginning\b|\bbeginning (?:of|balances?)\b|\b(?:opening balance|start of (?:the )?(?:year|period))|"
    r"\b(?:January 1|1 January)\b(?!,? \d)|, beginning$",
    re.I,
)
_DUE = re.compile(r"\b(?:matur|due\b|expir)", re.I)
_CHANGE = re.compile(r"\b(?:change|increase|decrease|variance|growth|vs|versus)\b", re.I)


def dated_columns(paths: Sequence[tuple[str, ...]], setting: Setting) -> list[Period | None]:
    plain = [tuple(map(without_note, path)) for path in paths]
    if setting.columns_fall_due:
        plain = [tuple(part for part in path if not _is_due_date(part)) for path in plain]
    found = [column_period(path, setting.stem) for path in plain]
    periods = [_completed(period, setting) if period else None for period in found]
    if sum(map(bool, periods)) == 2:
        _fill_between_balances(periods, [at for at, period in enumerate(periods) if period])
    return periods


def _is_due_date(label: str) -> bool:
    period = period_of(label)
    return period is not None and period.end is None


def _fill_between_balances(periods: list[Period | None], balances: list[int]) -> None:
    """What stands between an opening and a closing balance happened between their dates."""
    days = [
        (at, period.end) for at in balances if (period := periods[at]) and period.end and not period.months
    ]
    for (first, start), (last, end) in pairwise(days):
        if 0 < (months := months_between(start, end)) <= 12:
            for at in range(first + 1, last):
                periods[at] = periods[at] or ending(end, months)


def _completed(period: Period, setting: Setting) -> Period:
    """`2024`, with the day and the length that the text above gives for that year, if it gives just one."""
    same = [each for each in setting.periods if each.year == period.year and period.end in (None, each.end)]
    if len(same) != 1 or period.months is not None or not is_period(period.text):
        return period
    return same[0] if same[0].months or not period.end else period


def dated_rows(
    paths: Sequence[tuple[str, ...]], setting: Setting, *, has_dated_columns: bool
) -> list[Period | None]:
    """The period that each row has from its label, its section, the balances around it or the text above."""
    periods = [_own(path, setting) for path in paths]
    if has_dated_columns:
        return [period if period and (period.end or is_period(period.text)) else None for period in periods]
    _fill_between_balances(periods, [at for at, path in enumerate(paths) if years_in(path[-1])])
    whole = setting.periods[0] if len(setting.periods) == 1 else None
    return [period or whole for period in periods]


def _own(path: tuple[str, ...], setting: Setting) -> Period | None:
    """The nearest date, though a section's period outweighs a year that a label only mentions."""
    names_due = _DUE.search(setting.corner) is not None
    labels = [
        each
        for each in map(without_note, reversed(path))
        if not (is_period(each) if names_due else setting.rows_fall_due and _is_due_date(each))
    ]
    found = [(period, label) for label in labels if (period := row_period(label, setting.stem))]
    firm = [period for period, label in found if period.end or is_period(label)]
    return _completed(firm[0] if firm else found[0][0], setting) if found else None


def cell_period(
    label: str, of_row: Period | None, of_column: Period | None, path: tuple[str, ...]
) -> Period | None:
    """The row's own date outweighs the column's period. A column that compares periods has none."""
    period: Period | None
    if of_row and of_column and is_period(label) and of_column.end:
        period = of_column  # The row's date names it, as a bond's due date does.
    elif of_row and of_column and not (of_row.end and years_in(label)):
        period = of_column if of_row.year == of_column.year else None
    elif of_row and not of_column and len(years_in(" ".join(filter(_CHANGE.search, path)))) > 1:
        period = None
    else:
        period = of_row or of_column
    if period and _OPENING.search(label) and not years_in(label):
        return period.model_copy(update={"opening": True})
    return period
