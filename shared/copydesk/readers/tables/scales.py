"""The scale and the unit of each figure."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from copydesk.quantities.scales import CURRENCY, Measure, Note, measure_of, note_in, without_note
from copydesk.readers.tables.context import TableContext
from copydesk.readers.tables.grid import Row, is_number

_DECIMALS = re.compile(r"\.(\d+)")
_MAY_BE_A_RATE = re.compile(r"\b(?:margins?|rates?|return on|growth|yield)\b", re.I)
_IN_CENTS = re.compile(r"(?:\(|\bin )(?:[^()\d]*? )?(?<!per )(?:cents|pence)\b|\(¢", re.I)
_SCALED_MONEY = re.compile(rf"(?:{CURRENCY.pattern}) (?!per\b)[a-z]")
_PERCENT = re.compile(r"%|per ?cent", re.I)
_SAMPLE_ROWS = 200


class Size(NamedTuple):
    scale: int | None
    unit: str


class Scaler:
    """Gives each cell its scale and unit. Call it from the top down, since `$` is printed only once."""

    def __init__(self, paths: Sequence[tuple[str, ...]], rows: Sequence[Row], context: TableContext) -> None:
        self._context = context
        self._notes = [next(filter(None, map(note_in, reversed(path))), None) for path in paths]
        self._in_cents = [any(_IN_CENTS.search(without_note(each)) for each in path[-2:]) for path in paths]
        self._measures = [_column_measure(path) for path in paths]
        cells = [
            (at, cell) for row in rows[:_SAMPLE_ROWS] for at, cell in enumerate(row.cells) if at and cell
        ]
        self._currencies = {
            at: sign[0] for at, cell in cells if len(cell) < 25 and (sign := CURRENCY.search(cell))
        }
        for at in self._currencies:
            # `Common Shares` heads their par value, where the column is in money.
            if self._measures[at] not in ("per share", "price"):
                self._measures[at] = ""
        decimals = Counter(_decimals(cell) for _, cell in cells if is_number(cell) and "%" not in cell)
        self._usual_decimals = min(
            (count for count, seen in decimals.items() if seen * 4 >= decimals.total()), default=0
        )
        # A "Rate" may be per 100,000 people. Outside accounts, it is a percentage only if one is printed.
        said = [context.title, context.corner, *(cell for _, cell in cells)]
        anywhere = context.note is not None or any(map(_PERCENT.search, said))
        self._may_be_percent = [anywhere or any(map(_PERCENT.search, path)) for path in paths]
        self._last_percent: dict[int, tuple[tuple[str, ...], int]] = {}
        self._starts_in_percent: dict[int, bool] = {}

    def of_column(self, at: int) -> Size:
        return self._size(at, self._measures[at], self._notes[at], self._currencies.get(at, ""))

    def of_cell(self, at: int, text: str, path: tuple[str, ...]) -> Size:
        sign = CURRENCY.search(text)
        if self._is_percent(at, text, path, has_currency=bool(sign)):
            return Size(1, "%")
        if not sign and (self._in_cents[at] or _IN_CENTS.search(without_note(path[-1]))):
            # A scale is a whole number, so it cannot say that this is a hundredth of the table's currency.
            return Size(
                None, "per share" if "per share" in (self._measures[at], measure_of(path[-1])) else ""
            )
        notes = [note_in(path[-1]), self._notes[at], *map(note_in, reversed(path[:-1]))]
        note = next(filter(None, notes), None)
        measure = self._measure(at, text, path, has_currency=bool(sign))
        currency = sign[0] if sign else self._currencies.get(at, "")
        if note and notes[0] and measure not in ("per share", "percent"):
            return Size(
                note.scale, "shares" if measure == "shares" else note.currency or (sign[0] if sign else "")
            )
        if measure == "percent" and any(map(_PERCENT.search, path)):
            return Size(1, "%")
        size = self._size(at, measure, note, currency)
        if not measure and size.scale != 1 and _decimals(text) > self._usual_decimals:
            covering = note or self._context.note
            if sign and _decimals(text) > 1 and covering and covering.has_exceptions:
                return Size(1, currency)
            if _decimals(text) > 1 or (not sign and _MAY_BE_A_RATE.search(" ".join(path))):
                return Size(None, sign[0] if sign else "")
        return size

    def _is_percent(self, at: int, text: str, path: tuple[str, ...], *, has_currency: bool) -> bool:
        self._starts_in_percent.setdefault(at, "%" in text)
        if "%" in text:
            self._last_percent[at] = path[:-1], _decimals(text)
            return True
        if has_currency:
            self._last_percent.pop(at, None)
            self._starts_in_percent[at] = False
            return False
        if self._starts_in_percent[at] and at not in self._currencies and not measure_of(path[-1]):
            return self._last_percent[at][1] == _decimals(text) or self._measures[at] == "percent"
        return (
            _decimals(text) > self._usual_decimals
            and self._last_percent.get(at) == (path[:-1], _decimals(text))
            and not measure_of(path[-1])
        )

    def _measure(self, at: int, text: str, path: tuple[str, ...], *, has_currency: bool) -> Measure:
        is_finer = _decimals(text) > self._usual_decimals or _decimals(text) > 1
        candidates = [self._measures[at], *map(measure_of, reversed(path))]
        for depth, measure in enumerate(candidates):
            if has_currency and measure not in ("per share", "price"):
                continue
            # A section on earnings per share also lists the earnings, and so may a label that mentions it.
            if measure in ("per share", "price", "percent", "ratio") and depth and not is_finer:
                is_small = len(re.sub(r"\D", "", text)) < 3 or (
                    measure != "percent" and not (self._context.note or self._context.borrowed)
                )
                if depth > 1 and not (measure == "percent" and is_small):
                    continue
                if (
                    depth == 1
                    and measure != "ratio"
                    and not is_small
                    and not re.search(r"(?i)(?:share|%\)?)$", path[-1])
                ):
                    continue
            if measure:
                return measure
        return ""

    def _size(self, at: int, measure: Measure, own: Note | None, currency: str) -> Size:
        context = self._context
        note = own or context.note or (context.borrowed if currency or measure == "shares" else None)
        currency = currency or (note.currency if note else "")
        if measure == "percent":
            return Size(1, "%" * self._may_be_percent[at])
        if measure == "per share":
            return Size(1, f"{currency} per share".strip())
        if measure in ("price", "ratio"):
            is_scaled = measure == "price" and own and own is self._notes[at] and not own.has_exceptions
            return Size(own.scale if own and is_scaled else 1, currency * (measure == "price"))
        if not note:
            has_other_scale = _SCALED_MONEY.search(f"{context.unread_note} {context.corner}")
            is_in_doubt = (has_other_scale or (context.borrowed and context.borrowed_nearby)) and not measure
            return Size(None if is_in_doubt else 1, "shares" if measure == "shares" else currency)
        is_own = own is not None and not own.has_exceptions and not own.currency
        if measure == "shares":
            return Size(note.shares, "shares")
        if measure:
            return Size(note.scale if is_own or (measure == "quantity" and not note.currency) else None, "")
        return Size(note.scale, currency)


def _column_measure(path: tuple[str, ...]) -> Measure:
    """What a column measures, by its nearest header. One named `Amount` ignores its group's name."""
    if not path or re.search(r"(?i)^(?:amount|\$|value|cost|dollars)$", path[-1]):
        return ""
    return measure_of(path[-1]) or measure_of(" ".join(path[-3:])) or measure_of(path[0])


def _decimals(text: str) -> int:
    found = _DECIMALS.search(text)
    return len(found[1]) if found else 0
