"""The rule that a worksheet's line, such as `57.2 GiB × $0.33 = $18.88`, recomputes exactly.

Each operand is an earlier line's amount, a figure of the line's passages or of the request, or a factor
that converts a unit. Whether the formula is the vendor's own is for the judge.
"""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from copydesk.contracts.draft import Claim
from copydesk.quantities.agreement import rounds
from copydesk.quantities.figures import Figure
from copydesk.quantities.reading import read_values
from copydesk.quantities.units import PERCENT
from copydesk.rules.calculations import CONSTANTS, MAX_CHARACTERS
from copydesk.rules.results import Violation

_FACTORS = {Fraction(factor) for factor in (0, *CONSTANTS, 1024**4, 1e12)}
_SIGNS = str.maketrans({"×": "*", "÷": "/", "–": "-", ";": ","})
_UNIT_WORDS = re.compile(r"[$€£¥%]|/?\b(?!max\(|min\()[^\W\d_]+(?:-[^\W\d_]+)*\b")
_OPERATORS: dict[type[ast.operator], Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_FIX = "Write the line as arithmetic on earlier lines, then `=` and its amount. Give any new input a line."


def amount_of(line: str, language: str) -> Figure | None:
    """What a line comes to: the figure after its `=`, or else its first."""
    return next(iter(_figures(line.rpartition("=")[2], language)), None)


def _figures(text: str, language: str) -> list[Figure]:
    return [figure for figure in read_values(text, language).asserted if not figure.number.spelled]


def _scale(figure: Figure) -> Fraction:
    reading = figure.readings[0]
    return Fraction(1, 100) if reading.unit == PERCENT else Fraction(reading.scale)


def _value(figure: Figure) -> Fraction:
    """Without its sign, which an expression has as an operator."""
    return Fraction(repr(figure.number.value)) * _scale(figure)


def uses(line: str, earlier: Sequence[Claim], language: str) -> list[str]:
    """The ids of the earlier lines whose amounts are operands of this one. Of equal ones, the nearest."""
    by_value = {_value(amount): other.id for other in earlier if (amount := amount_of(other.text, language))}
    operands = map(_value, _figures(line.rpartition("=")[0] or line, language))
    return [by_value[operand] for operand in operands if operand in by_value]


def check_line(
    line: str, inputs: Sequence[str], stated: Sequence[Figure], language: str
) -> Iterator[Violation]:
    """`inputs` are the lines that it rests on, and `stated` the figures of its passages and the request."""
    working = read_values(line.rpartition("=")[0], language).text
    operands, result = _figures(working, language), amount_of(line, language)
    known = {
        _value(figure) for figure in [*stated, *filter(None, (amount_of(one, language) for one in inputs))]
    }
    for operand in operands:
        if _value(operand) not in known | _FACTORS:
            message = f"It uses “{operand.text}”, which no earlier line, cited passage or request has."
            yield Violation("calculation", message, _FIX)
    try:
        exact = _evaluate(_expression(working, operands))
    except (SyntaxError, ValueError, ZeroDivisionError):
        yield Violation("calculation", f"“{working.strip()}” is not arithmetic with a result.", _FIX)
        return
    if result is None or not _shows(result, exact):
        yield Violation("calculation", f"“{working.strip()}” comes to {float(exact):,.6g}.", _FIX)


def _expression(working: str, operands: Sequence[Figure]) -> ast.expr:
    """The arithmetic alone, with each figure as an exact fraction."""
    if len(working) > MAX_CHARACTERS:
        raise ValueError(working)
    for operand in reversed(operands):
        working = f"{working[: operand.number.start]}({_value(operand)}){working[operand.number.end :]}"
    return ast.parse(
        _UNIT_WORDS.sub("", re.sub(r" x ", " * ", working.translate(_SIGNS))).strip(), mode="eval"
    ).body


def _evaluate(node: ast.expr) -> Fraction:
    match node:
        case ast.Constant(value=int(number)):
            return Fraction(number)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_evaluate(operand)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_evaluate(left), _evaluate(right))
        case ast.Call(func=ast.Name(id="max" | "min" as name), args=arguments):
            return (max if name == "max" else min)(map(_evaluate, arguments))
    raise ValueError(ast.unparse(node))


def _shows(result: Figure, exact: Fraction) -> bool:
    """Whether the amount is the exact result, rounded at its last digit or as its "about" allows."""
    size = -exact if result.negative else exact
    half_a_digit = _scale(result) / 10**result.number.decimals / 2
    is_exact = abs(size - _value(result)) <= half_a_digit and bool(_value(result)) == bool(size)
    return is_exact or rounds(result, float(size / _scale(result)))
