"""Recomputes the arithmetic behind a computed figure."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from copydesk.quantities.agreement import correctly_rounded, rounds, same, shows, significant_digits
from copydesk.quantities.figures import Figure, Reading
from copydesk.quantities.spelling import tidy
from copydesk.quantities.units import PERCENT, is_money
from copydesk.rules.results import Violation
from copydesk.text import clip

MAX_CALCULATIONS = 20
MAX_CHARACTERS = 200
CONSTANTS = frozenset(
    [1, 7, 8, 12, 24, 30, 52, 60, 100, 365, 730, 1000, 1024, 3600, 86_400, 1024**2, 1024**3, 1e6, 1e9]
)
"""Factors that convert a unit or a period, and so need no source."""

_PERIOD_FACTORS = frozenset([7, 12, 24, 30, 52, 60, 365, 730, 3600, 86_400])
_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
_SYMBOLS = str.maketrans({"×": "*", "x": "*", "÷": "/", "–": "-", "^": "**", **dict.fromkeys("$€£¥")})
_FIX = "Write one expression with + - * / and brackets over figures that the cited passages state."


class Result(NamedTuple):
    value: float
    operands: tuple[Reading, ...] = ()
    """The units of the stated figures that went into it. None if it is made of constants."""
    constants: tuple[float, ...] = ()
    ratio: bool = False
    periods: frozenset[str] = frozenset()
    """The periods of the stated rates that went into it."""
    factors: tuple[float, ...] = ()
    """The constants that no source states."""
    cancelled: bool = False
    """Whether its units cancel, as in a price divided by a price."""
    difference: bool = False

    def gives(self, figure: Figure) -> bool:
        """Whether the figure is this result, in its unit and for its period."""
        if figure.per and self.periods and not self._fits_period(figure.per):
            return False
        value = abs(self.value)
        for reading in figure.readings:
            dimension = reading.unit.dimension
            if dimension in ("", "time") and figure.number.value * reading.scale in self.constants:
                return True  # The "12 months" of 49 * 12.
            if dimension in ("percent", "points", "times"):
                if not self.ratio:
                    continue
                values = [value] if dimension == "times" else self._percentages()
            else:
                stated = [reading for reading in self.operands if reading.unit.dimension == dimension]
                if dimension and (self.cancelled or not stated):
                    continue
                scales = {reading.scale for reading in stated or self.operands if reading.scale > 1} or {1.0}
                values = [value * scale / reading.scale for scale in scales]
                if not is_money(dimension) and not self.constants and dimension:
                    values = [
                        each * one.unit.factor / reading.unit.factor for each in values for one in stated
                    ]
            if any(_gives(figure, each) for each in values):
                return True
        return False

    def _fits_period(self, per: str) -> bool:
        """Whether the arithmetic changes the period just when the claim does."""
        converts = bool(_PERIOD_FACTORS.intersection(self.factors))
        if self.periods == {per}:
            return not converts
        timed = any(reading.unit.dimension == "time" for reading in self.operands)
        return per in self.periods or timed or bool(_PERIOD_FACTORS.intersection(self.constants))

    def _percentages(self) -> list[float]:
        value = abs(self.value)
        if not self.cancelled:
            return [value, value * 100]
        share = value if 100 in self.constants else value * 100
        # Twice the price is 200% of it, and 100% more. Which the sentence says is for the judge.
        return [share] if self.difference else [share, abs(share - 100)]


def _gives(figure: Figure, value: float) -> bool:
    rounded = significant_digits(figure) > 1 and not figure.hedge and correctly_rounded(figure, value)
    return rounded or shows(figure, value) or rounds(figure, value)


class _Refused(Exception):
    pass


def recompute(expressions: Sequence[str], stated: Sequence[Figure]) -> tuple[list[Result], list[Violation]]:
    """The result of each sound expression, and a breach for each other one."""
    if len(expressions) > MAX_CALCULATIONS:
        message = f"The claim has {len(expressions)} calculations; the limit is {MAX_CALCULATIONS}."
        return [], [Violation("calculation", message, "Split the claim.")]
    results: list[Result] = []
    refused = []
    for expression in expressions:
        try:
            results.append(_Calculator(stated, results).run(expression))
        except _Refused as cause:
            refused.append(
                Violation("calculation", f"The calculation “{clip(expression, 80)}” {cause}.", _FIX)
            )
    return results, refused


class _Calculator:
    def __init__(self, stated: Sequence[Figure], earlier: Sequence[Result]) -> None:
        self.stated = stated
        self.earlier = earlier
        self.units = list(dict.fromkeys(reading.unit for figure in stated for reading in figure.readings))

    def run(self, expression: str) -> Result:
        if len(expression) > MAX_CHARACTERS:
            raise _Refused(f"is longer than {MAX_CHARACTERS} characters")
        source = re.sub(r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))", "", tidy(expression).partition("=")[0])
        source = re.sub(r"([0-9.]+) ?%", r"(\1/100)", source.replace(",", ".")).translate(_SYMBOLS).strip()
        if not re.fullmatch(r"[0-9.e+\-*/() ]+", source):
            raise _Refused("is not plain arithmetic")
        try:
            result = self._value(ast.parse(source, mode="eval").body)
        except SyntaxError:
            raise _Refused("is not plain arithmetic") from None
        except (ArithmeticError, ValueError):
            raise _Refused("has no finite result") from None
        if not math.isfinite(result.value):
            raise _Refused("has no finite result")
        if not result.operands:
            raise _Refused("uses no figure from the source")
        return result

    def _value(self, node: ast.expr) -> Result:
        match node:
            case ast.Constant(value=int(number) | float(number)):
                return self._operand(float(number))
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                inner = self._value(operand)
                return inner._replace(value=-inner.value) if isinstance(sign, ast.USub) else inner
            case ast.BinOp(left=left, op=ast.Div(), right=ast.Constant(value=int(count))) if (
                count == _terms(left) > 1
            ):
                total = self._value(left)
                return total._replace(value=total.value / count)  # A mean.
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return _combine(self._value(left), op, self._value(right))
        raise _Refused("is not plain arithmetic")

    def _operand(self, number: float) -> Result:
        found = [(figure, reading) for figure in self.stated for reading in self._as_read(number, figure)]
        readings = [reading for _, reading in found]
        constants = (number,) if number in CONSTANTS else ()
        if readings:
            share = any(reading.unit.dimension in ("percent", "points", "times") for reading in readings)
            periods = frozenset(figure.per for figure, _ in found if figure.per)
            return Result(number, tuple(readings), constants, share, periods)
        if earlier := next(
            (result for result in self.earlier if math.isclose(result.value, number, rel_tol=1e-3)), None
        ):
            return earlier
        if constants:
            return Result(number, constants=constants, factors=constants)
        distinct = {figure.text: figure for figure in self.stated if not figure.number.implied}
        nearest = min(distinct.values(), key=lambda figure: abs(figure.number.value - number), default=None)
        beside = f"the source's nearest figure is {nearest.text}" if nearest else "the source has no figure"
        raise _Refused(f"uses {number:.12g}, but {beside}")

    def _as_read(self, number: float, figure: Figure) -> Iterator[Reading]:
        """Each unit and magnitude in which the number would be the stated figure."""
        value = figure.number.value
        for reading in figure.readings if not figure.number.implied else ():
            unit = reading.unit
            if same(number, value):
                yield reading
            elif unit == PERCENT:
                if any(same(number, each) for each in (value / 100, 1 + value / 100, 1 - value / 100)):
                    yield reading
            else:
                alike = [each for each in self.units if each.dimension == unit.dimension]
                for each in (unit, *alike, unit._replace(factor=1.0)):
                    if same(number * each.factor, figure.amount(reading)):
                        yield Reading(each)
                        break


def _combine(left: Result, op: ast.operator, right: Result) -> Result:
    if isinstance(op, ast.Add | ast.Sub):
        # Otherwise 49 + 12 - 1 would turn any stated figure into any other.
        for constant, other in ((left, right), (right, left)):
            if not constant.operands and not (constant.value in (1, 100) and other.ratio):
                raise _Refused(f"adds or subtracts {constant.value:.12g}, which the source does not state")
    divided = isinstance(op, ast.Div) and bool(right.operands)
    dimensions = [{reading.unit.dimension for reading in side.operands} for side in (left, right)]
    if divided and not left.cancelled and not right.cancelled:
        cancelled = dimensions[0] == dimensions[1]
    else:
        cancelled = all(side.cancelled or not side.operands for side in (left, right))
    return Result(
        value=_OPERATORS[type(op)](left.value, right.value),
        operands=left.operands + right.operands,
        constants=left.constants + right.constants,
        ratio=left.ratio or right.ratio or divided,
        periods=left.periods | right.periods,
        factors=left.factors + right.factors,
        cancelled=cancelled,
        difference=left.difference or right.difference or isinstance(op, ast.Sub),
    )


def _terms(node: ast.expr) -> int:
    return (
        _terms(node.left) + _terms(node.right)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add)
        else 1
    )
