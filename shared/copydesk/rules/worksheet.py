"""The rule that a worksheet's line, such as `Storage: 57.2 GiB × $0.33 = $18.88`, recomputes exactly.

Each operand is a figure of the claim's passages or of the request, an assumption, another line's amount, a
small count or a factor that converts a unit. The judge rules on its name and its formula.
"""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from copydesk.quantities.agreement import correctly_rounded, rounds, significant_digits
from copydesk.quantities.figures import Figure
from copydesk.quantities.reading import read_values
from copydesk.quantities.units import PERCENT, is_money
from copydesk.rules.calculations import CONSTANTS, MAX_CHARACTERS
from copydesk.rules.results import Violation
from copydesk.rules.values import same_figure

_FACTORS = {Fraction(factor) for factor in (*range(11), *CONSTANTS, 1024**4, 1e12)}
# Between GB and GiB, and their like, as people round it.
_FACTORS |= {round(Fraction(1024, 1000) ** power, places) for power in (1, 2, 3) for places in (3, 4, 9)}
_SIGNS = str.maketrans({"×": "*", "÷": "/", "–": "-", ";": ","})
_UNIT_WORDS = re.compile(r"[$€£¥%]|/?\b(?!(?:max|min|ceil)\()[^\W\d_]+(?:-[^\W\d_]+)*\b")
_MINUS = re.compile(r"[-−–](?=\s*[\d$€£¥])")
_TIMES_A_HUNDRED = re.compile(r"[×*x] ?100 *$|^ *100 ?[×*x]")
_OPERATORS: dict[type[ast.operator], Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_FIX = "Write arithmetic, then `=` and its result. Cite the passage of each rate, and state any assumption."


def split_name(line: str) -> tuple[str, str]:
    """A line's name, which may be empty, and its arithmetic."""
    *name, arithmetic = re.split(r"(?<=\S): |\uff1a", line)
    return ": ".join(name), arithmetic


def amount_of(line: str, language: str) -> Figure | None:
    """What a line comes to: the figure after its `=`."""
    return next(iter(_figures(line.rpartition("=")[2], language)), None)


def amounts_of(lines: Iterable[str], language: str) -> list[Figure]:
    """What these lines come to, for those that have a result."""
    return [*filter(None, (amount_of(line, language) for line in lines))]


def operands_of(line: str, language: str) -> list[Figure]:
    return _operands(_working(line), language)


def _operands(working: str, language: str) -> list[Figure]:
    """In prose, "1 - 10%" would be a range from 1%. In arithmetic each figure stands alone."""
    return _figures(_MINUS.sub("+", working), language)


def _working(line: str) -> str:
    return split_name(line)[1].rpartition("=")[0]


def _figures(text: str, language: str) -> list[Figure]:
    return [figure for figure in read_values(text, language).asserted if not figure.number.spelled]


def _scale(figure: Figure) -> Fraction:
    reading = figure.readings[0]
    return Fraction(1, 100) if reading.unit == PERCENT else Fraction(reading.scale)


def value_of(figure: Figure) -> Fraction:
    """Its exact value without its sign, which an expression has as an operator."""
    return Fraction(repr(figure.number.value)) * _scale(figure)


def restates(figure: Figure, result: Figure) -> bool:
    """Whether a figure is this result, perhaps rounded. An estimate's rounding needs no "about"."""
    if same_figure(figure, result, set()):
        return True
    exact = value_of(result)
    is_rounded = _shows(figure, -exact if figure.negative else exact) or (
        significant_digits(figure) > 1 and correctly_rounded(figure, float(exact / _scale(figure)))
    )
    unrounded = replace(figure, number=replace(figure.number, value=float(exact / _scale(figure))))
    return is_rounded and not figure.hedge and same_figure(unrounded, result, set())


def is_share(figure: Figure, stated: Figure) -> bool:
    """Whether it rounds the stated one, where one is a fraction such as 0.73 and the other may be 73%."""
    are_shares = all(one.bare or one.readings[0].unit == PERCENT for one in (figure, stated))
    has_fraction = any(one.bare and 0 < value_of(one) < 1 for one in (figure, stated))
    return are_shares and has_fraction and _shows(figure, value_of(stated))


def check_lines(lines: Sequence[str], stated: Sequence[Figure], language: str) -> Iterator[Violation]:
    """Recompute one claim's lines in order. `stated` are the figures that the claim may draw on."""
    known = [*stated]
    for line in lines:
        yield from _check_line(line, known, language)
        known += filter(None, [amount_of(line, language)])


def _check_line(line: str, stated: Sequence[Figure], language: str) -> Iterator[Violation]:
    working = read_values(_working(line), language).text
    operands, result = _operands(working, language), amount_of(line, language)
    known = {value for figure in stated for value in (value_of(figure), Fraction(repr(figure.number.value)))}
    for operand in operands:
        if value_of(operand) not in known and not needs_no_source(operand):
            message = f"It uses “{operand.text}”, which is in no cited passage, assumption or other result."
            yield Violation("calculation", message, _FIX)
    try:
        exact = _evaluate(_expression(working, operands))
    except (SyntaxError, ValueError, ZeroDivisionError):
        yield Violation("calculation", f"“{working.strip()}” is not arithmetic with a result.", _FIX)
        return
    # A share is often multiplied by 100 on its way to a percentage.
    if result and result.readings[0].unit == PERCENT and _TIMES_A_HUNDRED.search(working):
        exact /= 100
    if result is None or not _shows(result, exact):
        yield Violation("calculation", f"“{working.strip()}” comes to {float(exact):,.6g}.", _FIX)


def needs_no_source(operand: Figure) -> bool:
    """Whether it is a small count or a factor that converts a unit. A price or a share never is."""
    unit = operand.readings[0].unit
    return value_of(operand) in _FACTORS and unit != PERCENT and not is_money(unit.dimension)


def _expression(working: str, operands: Sequence[Figure]) -> ast.expr:
    """The arithmetic alone, with each figure as an exact fraction."""
    if len(working) > MAX_CHARACTERS:
        raise ValueError(working)
    for operand in reversed(operands):
        working = f"{working[: operand.number.start]}({value_of(operand)}){working[operand.number.end :]}"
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
        case ast.Call(func=ast.Name(id="ceil"), args=[argument]):
            return Fraction(math.ceil(_evaluate(argument)))
    raise ValueError(ast.unparse(node))


def _shows(result: Figure, exact: Fraction) -> bool:
    """Whether the amount is the exact result, rounded at its last digit or as its "about" allows."""
    size = -exact if result.negative else exact
    half_a_digit = _scale(result) / 10**result.number.decimals / 2
    is_exact = abs(size - value_of(result)) <= half_a_digit and bool(value_of(result)) == bool(size)
    return is_exact or rounds(result, float(size / _scale(result)))
