"""How a text spells its numbers: typography, language, decimal mark and number words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

_LOOKALIKES = {
    **dict.fromkeys("‐‑−", "-"),
    **dict.fromkeys("‒―", "–"),
    **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", ""),
    **{"’": "'", "⁄": "/", "٫": ".", "٬": ",", "٪": "%"},
}
_SUPERSCRIPT = re.compile("[⁻⁰¹²³⁴-⁹][⁰¹²³⁴-⁹]*")
_WIDE = re.compile(r"[^\x00-\x7f]")
_CJK = re.compile("[一-힯]")
_LETTER = r"[^\W\d_]"
_FRACTION = re.compile("[¼-¾⅐-⅞](?<=[0-9].)")


def tidy(text: str) -> str:
    """The text with ASCII digits, spaces and signs."""
    if text.isascii():
        return text
    # Plain NFKC would turn 10² into 102 and 1½ into 11/2.
    text = _FRACTION.sub(r" \g<0>", _SUPERSCRIPT.sub(r"^\g<0>", text)).replace("º", "°")
    return _WIDE.sub(_plain, unicodedata.normalize("NFKC", text))


def _plain(match: re.Match[str]) -> str:
    character = match[0]
    return str(int(character)) if character.isdecimal() else _LOOKALIKES.get(character, character)


def any_of(words: Iterable[str]) -> re.Pattern[str]:
    """A pattern for `words_among`. Grouping by first letter makes it several times faster on a page."""
    groups = groupby(sorted(words, reverse=True), key=lambda word: word[0])
    branches = (
        f"{first}(?<!{_LETTER}.)(?:{'|'.join(re.escape(word[1:]) for word in group)})"
        for first, group in groups
    )
    return re.compile(f"(?:{'|'.join(branches)})(?!{_LETTER})")


def words_among(text: str, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    """Where the pattern's words stand, in any case."""
    return pattern.finditer(
        text.replace("İ", "I").lower()
    )  # Only İ changes length, which would shift offsets.


_COMMON_WORDS = {
    "en": "the of and to is in for with that was are it a on by at per has as an from",
    "de": "der die das und ist mit von für den im ein eine nicht auf pro bei hat wurde kostet beträgt preis",
    "fr": "le la les des et est une du pour dans par sur au de en un coûte prix",
    "es": "el la los las del y es una por para con al de en un tiene cuesta precio",
    "pt": "o os da do dos em é uma por para com de um não tem e na foi são mais custa preço",
    "it": "il la di della e è una per con che gli al un ha costa prezzo",
    "nl": "het een van en de is voor met niet op per heeft kost prijs",
    "sv": "och är att det som för på av med har kostar",
    "pl": "się jest na w z nie oraz że wynosi kosztuje",
}
_SPEAKERS = {
    word: [language for language, words in _COMMON_WORDS.items() if word in words.split()]
    for word in " ".join(_COMMON_WORDS.values()).split()
}
_SCRIPTS = {"ja": "[぀-ヿ]", "zh": "[一-鿿]", "ko": "[가-힯]", "ru": "[а-я]"}


def guess_language(text: str, *, lead: int = 1) -> str:
    """The likeliest language of a text: English, unless another has `lead` more of its common words."""
    sample = text[:1500].lower()
    if not sample.isascii():
        for language, script in _SCRIPTS.items():
            if len(re.findall(script, sample)) > len(sample) / 10:
                return language
    votes = Counter(language for word in sample.split() for language in _SPEAKERS.get(word.strip(":"), ()))
    best = max(_COMMON_WORDS, key=lambda language: votes[language])
    return best if votes[best] - votes["en"] >= lead else "en"


NUMERAL = (
    r"[0-9]{1,3}(?:[ '][0-9]{3}(?![0-9])){1,6}(?:[.,][0-9]{1,20})?"
    r"|[0-9]{1,30}(?:[.,][0-9]{1,20}){0,8}|(?<![\w.)])\.[0-9]{1,20}"
)
_POINT_STYLE = re.compile(r"[0-9]{1,3}(?:,[0-9]{2})*(?:,[0-9]{3})+(?:\.[0-9]+)?|[0-9]*\.[0-9]+")
_COMMA_STYLE = re.compile(r"[0-9]{1,3}(?:\.[0-9]{3})+(?:,[0-9]+)?|[0-9]+,[0-9]+")


def read_numeral(numeral: str, *, decimal_comma: bool) -> tuple[float, int] | None:
    """Its value and decimal places. Only `1,500` and `1.500` depend on `decimal_comma`."""
    digits = numeral.replace(" ", "").replace("'", "")
    if digits.isdigit():
        return float(digits), 0
    point, comma = _POINT_STYLE.fullmatch(digits), _COMMA_STYLE.fullmatch(digits)
    if point and comma and digits.startswith("0"):
        decimal_comma = "," in digits
    if comma and (decimal_comma or not point):
        digits = digits.replace(".", "").replace(",", ".")
    elif point:
        digits = digits.replace(",", "")
    else:
        return None
    return float(digits), len(digits.partition(".")[2])


_ONLY_COMMA = re.compile(
    r"[0-9](?<![0-9.,]{2})[0-9]{0,2}(?:(?:\.[0-9]{3})+,[0-9]+|,[0-9]{1,2})(?![.,]?[0-9])"
)
_ONLY_POINT = re.compile(r"[0-9](?:,[0-9]{3}[.,][0-9]|\.[0-9]{1,2}(?![.,]?[0-9]))")


def shows_decimal_comma(text: str) -> bool | None:
    """What the text's unambiguous numerals say of its decimal mark, if they agree."""
    comma, point = bool(_ONLY_COMMA.search(text)), bool(_ONLY_POINT.search(text))
    return None if comma == point else comma


def _numbered(words: str, start: int, step: int = 1) -> dict[str, int]:
    return {word: start + at * step for at, word in enumerate(words.split())}


_ONES = _numbered("one two three four five six seven eight nine", 1)
_TEENS = _numbered("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 10)
_TENS = _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
CARDINALS = {"zero": 0, **_ONES, **_TEENS, **_TENS}
ORDINALS = {
    **_numbered("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth", 1),
    **{f"{word}th": value for word, value in _TEENS.items() if value > 12},
    **{f"{word[:-1]}ieth": value for word, value in _TENS.items()},
}
SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_ONES)}))?|{'|'.join([*_TEENS, *_ONES])})\b"
_BELOW_1000 = rf"(?:(?:{_BELOW_100}|a)[- ]hundred\b(?: (?:and )?{_BELOW_100})?|{_BELOW_100})"
SPELLED = (
    rf"(?:(?:{_BELOW_1000}|a) (?:billion|million|thousand) "
    rf"(?:and (?!\w+ [mb]illion))?(?={_BELOW_100})){{0,3}}"
    rf"(?:{_BELOW_1000}(?: thousand\b)?|zero\b)(?: point(?: (?:zero|{'|'.join(_ONES)})\b){{1,4}})?"
)
"""An English cardinal, less a closing `million` or `billion`, which is read as a magnitude."""


def read_spelled(words: str) -> float:
    whole, _, decimals = words.lower().partition(" point ")
    total = group = 0
    for word in re.findall("[a-z]+", whole):
        if word == "hundred":
            group = (group or 1) * 100
        elif word in SCALES:
            total, group = total + (group or 1) * SCALES[word], 0
        else:
            group += CARDINALS.get(word, 0)
    return float(f"{total + group}.{''.join(str(CARDINALS[word]) for word in decimals.split())}")


_CJK_DIGITS = {**_numbered("〇 一 二 三 四 五 六 七 八 九", 0), "零": 0, "两": 2}
_CJK_SMALL = {"十": 10, "百": 100, "千": 1000, "천": 1000, "백": 100}
_CJK_LARGE = {
    **dict.fromkeys("万萬만", 10**4),
    **dict.fromkeys("億亿억", 10**8),
    **dict.fromkeys("兆조", 10**12),
}
_CJK_SCALE = f"[{''.join([*_CJK_SMALL, *_CJK_LARGE])}]"
_CJK_PART = r"[0-9][0-9,]{0,12}(?:\.[0-9]{1,6})?"
_CJK_PERCENT = re.compile("百分之(?:([0-9]+(?:[.][0-9]+)?)|([零一二三四五六七八九十百]{1,5})(?!点))")
_CJK_NUMBER = re.compile(
    rf"(?:{_CJK_PART} ?{_CJK_SCALE}{{1,2}}(?![米克瓦字])){{1,5}}(?:[0-9]{{1,4}}(?![0-9]))?"
    r"|(?!一[^十百千万億亿])[一二两三四五六七八九十][〇零一二三四五六七八九十百千万億亿]{0,14}"
    r"(?=[人名个個件台社家年月日天倍円元秒])"
)


def cjk_to_digits(text: str) -> str:
    """The text with `1億2000万` and `七人` in digits."""
    if text.isascii() or not _CJK.search(text):
        return text
    text = _CJK_PERCENT.sub(lambda match: f"{match[1] or _cjk_value(match[2])}%", text)
    return _CJK_NUMBER.sub(lambda match: _cjk_value(match[0]), text)


def _cjk_value(number: str) -> str:
    total = group = digit = 0.0
    for part in re.findall(r"[0-9.]+|\S", number.replace(",", "")):
        if part in _CJK_SMALL:
            group, digit = group + (digit or 1) * _CJK_SMALL[part], 0
        elif part in _CJK_LARGE:
            scale = _CJK_LARGE[part]
            total = total + (group + digit) * scale if group + digit else total * scale
            group = digit = 0
        else:
            digit = digit * 10 + float(_CJK_DIGITS.get(part, part))
    return f"{total + group + digit:.0f}"
