"""What the words around a figure say of it."""

import re

from copydesk.quantities.figures import Figure
from copydesk.quantities.reading import Values
from copydesk.text import terms

_DIRECTION = re.compile(
    r"\b(?:(?P<fall>f[ae]ll|drop|declin|decreas|down|los[st]|lose|shr[aiu]nk|contract|cut|reduc|lower|less|fewer"
    r"|below|deficit|slip|slid|dip|plung|negative|sank|sink|fiel|rückgang|verlust|baiss|recul|perte|cay[óe]"
    r"|caída|pérdida)|r[io]se\b|gr[eo]w(?!th)|increas|gain|climb|jump|higher|stieg|hausse)",
    re.I,
)
_COMPARATIVE = re.compile(r" (?:more|less|above|below|increase|rise|drop|[a-z]{2,}er)\b")
_CLAUSE_END = re.compile(r"[;|]|[.,] | (?:and|but|while|whereas|after|as|because|when) ")
_HEDGE_WORDS = frozenset(terms("just over under less least nearly almost around roughly within"))


def falls(values: Values, figure: Figure) -> bool:
    """Whether words give an unsigned figure a minus sign, as in "fell 4%" or "a 4% loss"."""
    if values.text.endswith("+", 0, figure.start):
        return False
    before = values.text[max(0, figure.start - 50) : figure.start]
    after = _CLAUSE_END.split(values.text[figure.end : figure.end + 25])[0]
    own = _CLAUSE_END.split(before)[-1]
    # "Sales fell 3% and 4%": only a figure with no words of its own leans on the clause before.
    earlier = [*_DIRECTION.finditer(own if terms(own) else before)]
    return any(word["fall"] for word in [*earlier[-1:], *_DIRECTION.finditer(after)][:2])


def last_fell(values: Values, figure: Figure) -> bool:
    """Whether the last direction that is named anywhere before the figure is down."""
    return any(word["fall"] for word in [*_DIRECTION.finditer(values.text, 0, figure.start)][-1:])


def compares(values: Values, figure: Figure) -> bool:
    """Whether the figure is a difference, as in "20% more" or "rose by 20%"."""
    before = values.text[max(0, figure.start - 25) : figure.start]
    changed = _DIRECTION.search(before) and not re.search(r"\b(?:to|from) (?:\w+ )?$", before)
    return bool(changed or _COMPARATIVE.match(values.text, figure.end))


def word_before(values: Values, figure: Figure) -> list[str]:
    """The stem of the last telling word before the figure, if there is one."""
    words = terms(_CLAUSE_END.split(values.text[max(0, figure.start - 30) : figure.start])[-1])
    return [word for word in words if word not in _HEDGE_WORDS][-1:]


def word_after(values: Values, figure: Figure) -> list[str]:
    return _words_after(values, figure)[:1]


def counts_another_thing(claim: Values, figure: Figure, source: Values, stated: Figure) -> bool:
    """Whether "48 nodes" took its number from "48 cores", where the source counts nodes too."""
    if not (_counts(figure) and _counts(stated)) or figure.noun == stated.noun:
        return False
    ours = terms(figure.noun)
    if set(ours) & set(_words_after(source, stated)) or terms(stated.noun)[0] in _words_after(claim, figure):
        return False
    return any(
        _counts(other) and other.noun == figure.noun and abs(other.start - stated.start) < 300
        for other in source.figures
    )


def _counts(figure: Figure) -> bool:
    plural = figure.noun.islower() and figure.noun.endswith("s")
    return plural and figure.bare and not figure.years and not figure.number.implied


def _words_after(values: Values, figure: Figure) -> list[str]:
    return terms(_CLAUSE_END.split(values.text[figure.end : figure.end + 40])[0])
