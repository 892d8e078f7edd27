"""Whether a claim's figure is the value that the evidence gives."""

from typing import Literal

from copydesk.rules.agreement import correctly_rounded, rounds, same, significant_digits, step
from copydesk.rules.binding.answers import Answer, is_signed
from copydesk.rules.binding.assertions import Assertion, dimension_of

Closeness = Literal["agrees", "rough", "unscaled", "finer", "reversed", "differs"]
"""`rough` is near enough to be a rounding that no rule may pass. `finer` has digits that the source lacks."""


def closeness(said: Assertion, answer: Answer) -> Closeness:
    figure, facts = said.figure, answer.facts
    ours = {each.unit.dimension for each in figure.readings}
    money = dimension_of(figure) == "money"
    if money and any(each.kind == "money" and not ours & each.currencies for each in facts):
        return "differs"
    size = _size(said, answer)
    if dimension_of(figure) in ("money", "") and any(not each.said for each in facts):
        unknown = any(each.scale is None for each in facts)
        unstated = all(each.scale == 1 and "#pershare" not in each.label for each in facts)
        if unknown or (unstated and size == "differs" and figure.readings[0].scale > 1):
            scaled = (answer._replace(value=answer.value * each) for each in (1, 1e3, 1e6, 1e9))
            return "unscaled" if any(_size(said, each) == "agrees" for each in scaled) else "differs"
        printed = answer._replace(value=answer.value / (facts[0].scale or 1))
        if size == "differs" and figure.bare and figure.readings[0].scale == 1 and facts[0].kind == "money":
            # With no currency either, it is a cell whose table may say the rest.
            return "unscaled" if _size(said, printed) == "agrees" else size
    if size == "differs" or _same_sign(said, answer):
        return size
    return "reversed"


def _size(said: Assertion, answer: Answer) -> Closeness:
    figure, reading = said.figure, said.figure.readings[0]
    unit = reading.scale * reading.unit.factor
    exact = abs(answer.value) / unit
    gap = abs(exact - figure.number.value)
    if same(round(exact, 9), figure.number.value):
        return "agrees"
    if figure.hedge and rounds(figure, exact):
        # Last year's value is often within a twentieth of this year's.
        return "agrees" if gap <= step(figure) or figure.hedge in ("over", "under") else "rough"
    if not figure.hedge and correctly_rounded(figure, exact):
        may_round = reading.scale > 1 or bool(answer.arithmetic)
        return "agrees" if may_round and significant_digits(figure) > 1 else "rough"
    if answer.arithmetic:
        return "rough" if gap <= answer.slack / unit + 0.5 * 10.0**-figure.number.decimals else "differs"
    return "finer" if gap <= answer.slack / unit and not figure.hedge else "differs"


def _same_sign(said: Assertion, answer: Answer) -> bool:
    if not answer.value:
        return True
    if said.change:
        return (said.direction > 0 and not said.figure.negative) == (answer.value > 0)
    if said.figure.negative or said.sign < 0:
        # A row of losses prints them with no sign.
        return answer.value < 0 or ("loss" in answer.facts[0].label and not said.figure.negative)
    either_way = dimension_of(said.figure) == "money" and not is_signed(said.words)
    flow = bool(said.words & {"#investingcash", "#financingcash"})
    return answer.value > 0 or (either_way and not (flow and said.sign > 0))
