"""When a claim's figure says what a source's figure says."""

import math
from collections.abc import Iterator

from copydesk.quantities.figures import Figure, Reading
from copydesk.quantities.units import DAY

# How far a hedged figure may lie from the source's, as a share of the hedged one.
CLOSE = 0.05
ROUNDED = 0.15
BOUNDED = 0.5


def same(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-12)


def step(figure: Figure) -> float:
    """The grid to which its number looks rounded: 100 for 1,200, 50 for 250, 0.1 for 18.4."""
    number = figure.number
    digits = f"{number.value:.{number.decimals}f}".replace(".", "")
    zeros = 0 if number.decimals else len(digits) - len(digits.rstrip("0"))
    significant = digits.strip("0")
    halves = 5 if significant.endswith("5") and len(significant) > 1 else 1
    return halves * 10.0 ** (zeros - number.decimals)


def significant_digits(figure: Figure) -> int:
    """Zeros that only fill a whole number do not count. One after the point is written to be counted."""
    number = figure.number
    digits = f"{number.value:.{number.decimals}f}".replace(".", "").lstrip("0")
    return len(digits if number.decimals else digits.rstrip("0"))


def correctly_rounded(figure: Figure, exact: float) -> bool:
    """Whether the exact value, in the figure's own unit, rounds to it at its last significant digit."""
    number = figure.number
    whole = f"{number.value:.0f}"
    zeros = 0 if number.decimals else len(whole) - len(whole.rstrip("0"))
    half = 0.5 * 10.0 ** (zeros - number.decimals) * (1 + 1e-9)
    return abs(exact - number.value) <= min(half, ROUNDED * 2 * number.value)


def rounds(figure: Figure, exact: float) -> bool:
    """Whether the figure's hedge honestly covers an exact value that is given in the figure's own unit."""
    said, grid = figure.number.value, step(figure)
    gap = abs(exact - said) * (1 - 1e-9)
    near = gap <= CLOSE * said or gap <= min(grid / 2, ROUNDED * said)
    within_step = gap <= 2 * CLOSE * said or gap <= min(grid, BOUNDED * min(said, exact))
    if _is_fraction(figure):  # 62% is "more than half".
        within_step = gap <= BOUNDED * said
    match figure.hedge:
        case "about":
            return near
        case "nearly":
            return near and exact <= said
        case "over":
            return within_step and exact >= said
        case "under":
            return within_step and exact <= said
    return False


def shows(figure: Figure, exact: float) -> bool:
    """Whether the figure is a computed or converted value, cut to the digits that it shows."""
    gap = abs(exact - figure.number.value)
    return gap <= min(0.5 * 10.0**-figure.number.decimals * (1 + 1e-9), CLOSE * abs(exact))


def conversions(source: Figure, theirs: Reading, ours: Reading) -> Iterator[float]:
    """The source's value in the unit and magnitude of another reading, by each accepted convention."""
    mine, other = ours.unit, theirs.unit
    if mine.dimension == other.dimension:
        value = source.amount(theirs) / (ours.scale * mine.factor)
        yield value
        if mine.dimension == "data" and not mine.system and not other.system:
            thousands = math.log(other.factor / mine.factor, 1000)
            if same(thousands, round(thousands)):  # Software writes 1 MB for 1,024 KB.
                yield value * 1.024 ** round(thousands)
    elif {mine.dimension, other.dimension} == {"celsius", "fahrenheit"} and not source.negative:
        degrees = source.number.value
        yield degrees * 1.8 + 32 if other.dimension == "celsius" else (degrees - 32) / 1.8
    elif (mine.dimension, other.dimension) == ("times", "percent") and source.number.spelled:
        yield source.number.value / 100
    elif (mine.dimension, other.dimension) == ("percent", "times") and source.number.value < 1:
        yield source.number.value * 100


def agrees(claimed: Figure, source: Figure, readings: tuple[Reading, ...] = ()) -> bool:
    """Whether the values agree, signs and periods aside. `readings` replace the source's own."""
    for ours in claimed.readings:
        for theirs in readings or source.readings:
            for value in conversions(source, theirs, ours):
                if same(claimed.number.value, value) or _approximates(claimed, ours, source, theirs, value):
                    return True
    return False


def _approximates(claimed: Figure, ours: Reading, source: Figure, theirs: Reading, value: float) -> bool:
    if claimed.years or source.years or ours.unit.dimension in ("clock", "rank"):
        return False
    systems = {ours.unit.system, theirs.unit.system}
    converted = systems == {"imperial", ""} or ours.unit.dimension != theirs.unit.dimension
    if converted and shows(claimed, value):
        return True
    if systems == {"calendar", ""} and min(ours.unit.factor, theirs.unit.factor) >= DAY:
        return abs(value - claimed.number.value) < 0.015 * value or rounds(claimed, value)
    if ours.unit.dimension == "percent" and any(map(_is_fraction, (claimed, source))):
        # A third has no exact percentage.
        repeating = any(_is_fraction(figure) and figure.number.value % 0.5 for figure in (claimed, source))
        if repeating and abs(value - claimed.number.value) < 0.7:
            return True
        return rounds(claimed, value)
    if not (claimed.hedge or source.hedge) and ours.scale > 1 and ours.unit == theirs.unit:
        return significant_digits(claimed) > 1 and correctly_rounded(claimed, value)
    if not claimed.hedge or {claimed.hedge, source.hedge} in ({"over", "under"}, {"over", "limit"}):
        return False
    # Rounding drops digits, so "about 47" is no rounding of 49.
    coarser = step(claimed) * ours.scale * ours.unit.factor > step(source) * theirs.scale * theirs.unit.factor
    return rounds(claimed, value) and (
        coarser or ours.unit != theirs.unit or claimed.hedge in ("over", "under")
    )


def _is_fraction(figure: Figure) -> bool:
    return bool(figure.number.parts) or (figure.number.spelled and figure.number.unit is not None)
