"""Keeping the meaning of prices, superscripts and Symbol-font characters in plain text."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from copydesk.quantities import scales

CURRENCY = rf"(?:{scales.CURRENCY.pattern}|\b(?:kr|zł)\b|[円元])"
_MONEY = re.compile(rf"{CURRENCY} ?\d|\d ?{CURRENCY}")
_PERCENT = re.compile(r"\d ?%")
_ENDS_IN_MONEY = re.compile(rf"{CURRENCY} ?\d[\d,.]*$")
_ENDS_IN_WHOLE_MONEY = re.compile(rf"{CURRENCY} ?\d+(?:,\d\d\d)*$")
_CENTS = re.compile(r"00|[2-9][059]")
_MARK = re.compile(r"[\[(]?[-−–+]?\d{1,3}(?:[,.–-] ?\d{1,3})*[\])]?")
_TAKES_EXPONENT = re.compile(r"(?:\d|\)|(?<![^\W\d_])(?:[^\W\d_]|[kcm]m|ft))$")
_FORMULA = re.compile(r"[=×] ?\d*[^\W\d_]{2}$")
_LONG_NUMBER = re.compile(r"\d[\d,.]+\d$")
_RAISED_DIGITS = re.compile(r"(?<=\d)[⁻⁺]?[⁰¹²³⁴-⁹]+")
_WORD = re.compile(r"[^\W\d_]+")
_TERMS = frozenset(
    """a an per each from starting starts at only now just month months mo monthly year yr yearly annual
    annually billed paid user users seat seats hour hr day week gb tb usd eur gbp chf us ca kr zł plus vat
    excl incl""".split()  # noqa: SIM905
)
_REMARK = re.compile(r"(?:[^\W\d_]{3}|%|\d{4})[^()]*\)$")

KEEPS_CITATIONS = ContextVar("keeps_citations", default=False)


@contextmanager
def keeping_citations() -> Iterator[None]:
    """Have every reader keep citation marks, as `[3]`, `[^note]` or `[@key]`.

    A source's marks are dropped, since they would pass for figures. A checked document's are followed.
    """
    token = KEEPS_CITATIONS.set(True)
    try:
        yield
    finally:
        KEEPS_CITATIONS.reset(token)


def is_price(text: str) -> bool:
    """Whether the text is a price and little else, as on a pricing card."""
    return len(text) <= 80 and _MONEY.search(text) is not None and len(own_words(text)) <= 1


def own_words(text: str) -> list[str]:
    """The words that are not billing terms."""
    return [word for word in _WORD.findall(text.lower()) if word not in _TERMS]


def states_amount(text: str) -> bool:
    return bool(_MONEY.search(text) or _PERCENT.search(text))


def spell_exponents(text: str) -> str:
    """`10⁶` as `10^6`, since Unicode folding would make it 106."""
    return _RAISED_DIGITS.sub(lambda found: "^" + unicodedata.normalize("NFKC", found[0]), text)


def superscript(before: str, raised: str) -> str:
    """Write raised characters as plain text: an exponent, cents or an ordinal. A footnote mark may vanish."""
    before, mark = before[-30:], raised.strip()
    if KEEPS_CITATIONS.get() and mark.startswith("["):
        return raised
    if not _MARK.fullmatch(mark):
        ordinal = mark.lower() in ("st", "nd", "rd", "th", "e", "er", "re", "ème", "o", "tm")
        is_power = mark[:1].isalnum() and not ordinal and _TAKES_EXPONENT.search(before)
        return f"^{raised}" if is_power else raised
    space = " " if raised[-1].isspace() else ""
    if _CENTS.fullmatch(mark) and _ENDS_IN_WHOLE_MONEY.search(before):
        return f".{mark}{space}"
    cited = f"[^{mark.strip('[]()')}]{space}" if KEEPS_CITATIONS.get() else space
    if mark[0] in "[(" or _ENDS_IN_MONEY.search(before):
        return cited
    if KEEPS_CITATIONS.get() and mark[0].isdigit() and ("," in mark or _REMARK.search(before)):
        return cited
    if (base := _LONG_NUMBER.search(before)) and base[0] not in ("256", "1000", "1024"):
        return cited if KEEPS_CITATIONS.get() else f" [{mark}]{space}"
    if _TAKES_EXPONENT.search(before) or _FORMULA.search(before):
        return f"^{mark}{space}"
    # At a line's start it numbers a footnote, and after a space it may be a numerator or an isotope.
    if before and not before[-1].isspace():
        return cited
    return f"{cited.strip()} " if KEEPS_CITATIONS.get() else f"[{mark}] "


def subscript(before: str, lowered: str) -> str:
    return f"_{lowered}" if before[-1:].isdigit() and lowered[:1].isdigit() else lowered


def grouped(term: str) -> str:
    """Bracket a part of a formula, unless it is one number or name: `(a+b)/2`, `10^-3`."""
    term = term.strip()
    return term if re.fullmatch(r"[-−+]?(?:[\d.,]*|[^\W\d]+)|\([^()]*\)|.", term) else f"({term})"


# Adobe's Symbol encoding from 0x20, which office programs move to U+F020.
_SYMBOL = {
    **dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0x20)),
    **dict(enumerate("αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~", 0x61)),
    **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", 0xA0)),
    **{0xD2: "®", 0xD3: "©", 0xD4: "™", 0xD6: "√", 0xD7: "·", 0xE2: "®", 0xE3: "©", 0xE4: "™", 0xE5: "∑"},
}


def symbol(character: str) -> str:
    """The sign or Greek letter that the Symbol font draws for a character."""
    return _SYMBOL.get(ord(character), _SYMBOL.get(ord(character) - 0xF000, character))
