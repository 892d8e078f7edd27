"""Automatic list and heading numbers, which a word processor shows but does not store."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_ROMAN = {
    **{"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90},
    **{"l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1},
}


class Level(NamedTuple):
    pattern: str
    """Such as `%1.%2` or `(%3)`."""
    kind: str = "decimal"
    """One of Word's number formats."""
    start: int = 1
    is_legal: bool = False
    """Whether the levels above it are shown in digits too, as in `Section 2.1` under `Article II`."""
    restarts: bool = True


class Counters:
    """The current number of one list, at each level."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}

    def next(self, levels: Mapping[int, Level], depth: int, start: int | None = None) -> str:
        """The label of the next paragraph at this depth, which counts from zero. A bullet has none."""
        if (level := levels.get(depth)) is None:
            return ""
        counts = {
            at: count
            for at, count in self._counts.items()
            if at <= depth or not levels.get(at, level).restarts
        }
        counts = {at: level.start for at, level in levels.items() if at < depth} | counts
        counts[depth] = counts.get(depth, level.start - 1) + 1 if start is None else start
        self._counts = counts

        def number(found: re.Match[str]) -> str:
            at = int(found[1]) - 1
            kind = levels[at].kind if at in levels else "none"
            return _spelled(
                counts.get(at, 1), "decimal" if level.is_legal and kind != "decimalZero" else kind
            )

        return "" if level.kind == "bullet" else re.sub(r"%(\d)", number, level.pattern).strip()


def _spelled(count: int, kind: str) -> str:
    if kind in ("none", "bullet"):
        return ""
    if not kind.endswith(("Letter", "Roman")) or not 0 < count < 4_000:
        return f"{count:02}" if kind == "decimalZero" else str(count)
    text = ""
    if kind.endswith("Letter"):
        text = chr(ord("a") + (count - 1) % 26) * ((count + 25) // 26)
    for letters, value in _ROMAN.items() if not text else ():
        times, count = divmod(count, value)
        text += letters * times
    return text.upper() if kind.startswith("upper") else text
