"""Notes such as `(In millions, except per share amounts)`, and the figures that they leave out."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

Measure = Literal["", "per share", "price", "shares", "percent", "quantity", "count", "ratio"]

_SCALE_NAMES = {10**3: "thousands", 10**6: "millions", 10**9: "billions", 10**12: "trillions"}
SIGNS = "$€£¥₹₩₽₺₪"
CURRENCY = re.compile(
    rf"[A-Z]{{0,3}}[{SIGNS}]|\b(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|CNY|RMB|INR|SEK|NOK|DKK|PLN)(?![A-Za-z])"
)

_SIZES = {"th": 10**3, "ts": 10**3, "k": 10**3, "mi": 10**6, "m": 10**6, "mm": 10**6, "mn": 10**6}
_SIZES |= {"bi": 10**9, "b": 10**9, "bn": 10**9, "mr": 10**9, "tr": 10**12}
_WORD = r"(?:thousand|million|billion|trillion)"
_MONEY = rf"(?:(?-i:{CURRENCY.pattern})|dollars|euros|pounds)"
_SCALE = re.compile(
    rf"\bin (?:{_MONEY} ?)?(?P<a>{_WORD}s?\b|mio\b|mrd\b|tsd\b)"
    rf"(?! of (?!(?:[\w.]+ ){{0,2}}(?:{_MONEY}|shares|units|yen|francs|tons|tonnes|barrels)))"
    rf"|(?:^|[(\[]|, )(?P<b>{_WORD}s?|mio\.?|mrd\.?|tsd\.?)(?= ?(?:$|[)\],;]|of {_MONEY}"
    rf"|of [\w.]+ {_MONEY}|of units\b|except|unless|{_MONEY}))"
    rf"|{_MONEY} ?(?P<c>{_WORD}s?|mm|mn|bn|[kmb])(?![\w'’])"
    rf"|(?:{_MONEY} ?|[(\[]|\bin |^(?=['’]|000['’]?s))(?P<zeros>['’]?000)(?:['’]?s)?(?![\d,.]\d|\w)"
    r"|(?-i:\b(?P<d>[TkM])(?P<code>EUR|USD|CHF|SEK|NOK|DKK|€))",
    re.I,
)
_UNSPACED = re.compile(rf"in{_WORD}s", re.I)
_NOTE_WORD = re.compile(rf"in(?={_WORD})|{_WORD}s|dollars|except|per|shares?", re.I)
_NAMED_CURRENCY = {"dollar": "$", "euro": "€", "pound": "£", "sterling": "£", "yen": "¥"}
_SHARES_EXCEPTED = re.compile(
    r"(?<!per )(?<!per-)(?<!per common )(?<!per ordinary )(?<!per diluted )\b(?:shares?|units?)\b(?! price)",
    re.I,
)
_NOTE_WORDS = re.compile(
    r"\b(?:all|amounts?|figures|in|of|and|are|u\.?s\.?|dollars?|euros?|shares?|unaudited|audited|stated|tabular"
    r"|expressed)\b|\b(?:except|unless|excluding)\b[^)]*|[\W\d_]",
    re.I,
)

_LONGEST_LABEL = 1_000
_ASIDE = re.compile(r"\([^()]*\d[^()]*\)|(?:[$€£] ?)?\d[\d.,]*(?: cents)? per (?:\w+ )?share|\d[\d.]* ?%")
_EXCHANGE_RATE = re.compile(
    r"\b(?:exchange|fx|currency|spot|translation|(?-i:[A-Z]{3}[:/][A-Z]{3}))\b[^%]{0,20}\brates?$", re.I
)
_SHARE_CAPITAL = re.compile(r"par value|authori[sz]ed|at cost|\d shares", re.I)
_MEASURES: dict[Measure, re.Pattern[str]] = {
    "percent": re.compile(r"%|(?<!\d )\bper ?cent(?:age)?\b|\b(?:rates?|yield)$", re.I),
    "shares": re.compile(
        r"(?:number of|average|basic|diluted|dilutive|total|outstanding)\b[^$]{0,40}?\b(?<!per )shares\b"
        r"|^(?:common |ordinary )?shares\b(?! (?:re)?purchased| withheld| issued (?:for|under|in))|\bshares$"
        r"|\bshares (?:outstanding|used)|\bin shares\b|share effect|dilutive (?:securities|effect"
        r"|stock|share|potential)"
        r"|anti-?dilutive|^denominator|number of (?:\w+ )?(?:rsus|psus|options|units|awards)",
        re.I,
    ),
    "per share": re.compile(r"\bper[ -](?:[\w-]+ ){0,4}?(?:share|ads)\b|\bEPS\b", re.I),
    "price": re.compile(
        r"\b(?:exercise|average|closing|share|stock|strike) price|average.{0,16}grant.{0,8} fair value"
        r"|\bper (?!cent|annum|the )\w+",
        re.I,
    ),
    "ratio": re.compile(
        r"\bratio\b|\bin (?:years|days|months)\b|\((?:years|days|x)\)|\b(?:term|life)$|^notes?$", re.I
    ),
    "quantity": re.compile(
        r"\b(?:memberships?(?: additions)?|subscribers|users|units sold|shipments)\b(?! fees)", re.I
    ),
    "count": re.compile(
        r"^(?:total |average )?(?:number|no\.) of\b|\bheadcount\b|^employees$|\bcount$", re.I
    ),
}


class Note(NamedTuple):
    scale: int
    currency: str = ""
    shares: int | None = None
    """The scale of share counts, unless the note leaves it open."""
    has_exceptions: bool = False


@lru_cache(maxsize=4096)
def note_in(text: str) -> Note | None:
    """The scale that the text announces. An amount such as `$5 million` announces none."""
    text = _respaced(text)
    found = [
        each
        for each in _SCALE.finditer(text)
        if not text[: each.start()].rstrip()[-1:].isdigit() or each[0][0] in "([iI$€£"
    ]
    if not found:
        return None
    opened = text.rfind("(", 0, found[0].start() + 1)
    start = opened if opened > text.rfind(")", 0, found[0].start()) else max(0, found[0].start() - 25)
    main, *rest = re.split(r"(?i)\b(?:except|excluding|other than)\b", text[start:], maxsplit=1)
    exceptions = rest[0].partition(")")[0] if rest else ""
    scale = shares = None
    at = start
    for match in found:
        subject = text[at : match.start()] + "".join(
            re.findall(r"^ (?:of )?(?:shares|units)", text[match.end() :])
        )
        is_of_shares = _SHARES_EXCEPTED.search(subject)
        if is_of_shares and shares is None:
            shares = _size(match)
        if scale is None and (not is_of_shares or re.search(_MONEY, subject, re.I) or len(found) == 1):
            scale = _size(match)
        at = match.end()
    scale = scale or _size(found[0])
    named = next((sign for name, sign in _NAMED_CURRENCY.items() if name in main[:60].lower()), "")
    sign = CURRENCY.search(main[:60])
    currency = found[0]["code"] or (sign[0] if sign else named)
    if shares is None:
        if _SHARES_EXCEPTED.search(exceptions):
            shares = None if "preferred" in exceptions.lower() else 1
        elif not currency:
            shares = scale
    return Note(scale, currency, shares, bool(exceptions))


def _respaced(text: str) -> str:
    """A PDF may give a line in italics without its spaces: `(Dollarsinmillions,exceptsharedata)`."""
    return " ".join(_NOTE_WORD.sub(r" \g<0> ", text).split()) if _UNSPACED.search(text) else text


def _size(found: re.Match[str]) -> int:
    if found["zeros"] or found["d"] == "T":
        return 10**3
    return _SIZES[(found["a"] or found["b"] or found["c"] or found["d"]).lower()[:2]]


def size_note(scale: int | None, unit: str) -> str:
    """Such as `$ in millions`, or nothing for a figure that is not scaled."""
    return f"{unit} in {_SCALE_NAMES[scale]}".strip() if scale in _SCALE_NAMES else ""


def without_note(text: str) -> str:
    """What the text says besides its scale."""
    if not note_in(text):
        return text
    rest = re.sub(r"\([^()]*\)", lambda found: "" if note_in(found[0]) else found[0], text)
    is_all_note = not _NOTE_WORDS.sub("", CURRENCY.sub("", _SCALE.sub(" ", rest))) and note_in(rest)
    return "" if is_all_note else " ".join(rest.split()).strip(" :")


@lru_cache(maxsize=4096)
def measure_of(label: str) -> Measure:
    """What a row's or a column's figures measure, where the label shows that it is not an amount of money."""
    if _SHARE_CAPITAL.search(label):
        return ""
    plain = _ASIDE.sub("", without_note(label[:_LONGEST_LABEL])).strip(" :")
    plain = _EXCHANGE_RATE.sub("", plain)
    return next((measure for measure, sign in _MEASURES.items() if sign.search(plain)), "")
