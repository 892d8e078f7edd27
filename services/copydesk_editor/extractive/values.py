"""The kinds of value that a question can ask for, and how each looks in a sentence."""

import re


def pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE | re.VERBOSE)


_COUNT = r"(?:\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|thirty|hundred)\b)"
_CURRENCY = r"(?:[$€£¥₹₩円元]|\b(?:USD|EUR|GBP|CHF|JPY|dollars?|euros?|pounds?|cents?)\b)"
_AMOUNT = rf"{_CURRENCY}\ ?\(?\d|\d[^\d|]{{0,12}}{_CURRENCY}|{_CURRENCY}[^|]*\|.*\d"
_SPAN = rf"""{_COUNT}[\ -]?(?:\w+\ )?(?:ms|s|(?:milli)?seconds?|minutes?|hours?|days?|weeks?|months?|years?)\b
    |\b(?:immediately|without\ (?:undue\ )?delay|hourly|daily|weekly|monthly|quarterly|annually)\b"""
_MONTH = r"(?-i:(?:Jan|Feb|M[aä]r|Apr|Ma[iy]|Ju[nl]|Aug|Sep|O[ck]t|Nov|De[cz])[a-z]*)"
_DATE = rf"""\b(?:in|since|from|until|by|of|im\ Jahr|seit|{_MONTH})\ (?:1[6-9]|2[01])\d\d\b
    |\b\d{{4}}-\d\d-\d\d|\b\d\d?\.?\ {_MONTH}\b|\b{_MONTH}\ \d\d?\b|:\ (?:1[6-9]|2[01])\d\d\b"""
_FREE = r"""\b(?:is|are|remains?)\ (?:\w+\ )?free\b(?!\ (?:to|from))
    |\bfree\ (?:of\ charge|plan|tier|for\ any)|\bno\ (?:cost|charge)"""
_CONDITION = r"\b(?:where|when|whenever|if|unless|once|after|before|in\ the\ (?:case|event))\b"
_SUM = """revenues?|sales|turnover|profits?|income|earnings|debts?|borrowings|cash|assets|liabilities|equity
    |expenses?|expenditures?|fines?|penalty|salary|budget|dividends?"""
_HEAD = r"(?=\W*$|\ (?:of|for|in|at|on|per|as|does|do|did)\b)"
_NOT_FOR_A_VALUE = (
    r"^(?!(?:why|who|which|when|where|is|are|does|do|did|can|how(?!\ (?:much|high|large|big)))\b)"
)
_NO_NAME = (
    "Chief|Executive|Financial|Operating|Officer|President|Vice|Senior|Principal|General|Counsel|Managing"
    "|Director|Chair|Chairman|Head|Board|Committee|Company|The|Our|Its"
)
_NAME = rf"\b(?!(?:{_NO_NAME})s?\b)[A-Z][a-z]+"

AMOUNT, PRICE = pattern(_AMOUNT), pattern(f"{_AMOUNT}|{_FREE}")
PERSON = re.compile(rf"(?<!Chief ){_NAME} (?:[A-Z]\. )?{_NAME}")
HOW_MANY = pattern(rf"(?:{_COUNT})(?![\d.,]*\ ?(?:%|percent))")
OCCASION = pattern(f"{_CONDITION}|{_SPAN}|{_DATE}")
FOR_A_DATE = pattern(r"\b(what|which)\ (date|year|day)\b|^when\ (was|were|did)\b|^(since|from)\ when|^wann\b")
# By how a question is put: what its answer must hold. The first that fits counts.
_VALUES = [
    (
        pattern(r"\bhow\ (soon|long|quickly|often)\b|\b(deadline|period|timeout)" + _HEAD),
        pattern(f"{_SPAN}|{_DATE}"),
    ),
    (pattern(r"\bhow\ many\b"), HOW_MANY),
    (pattern(r"\b(what|which)\ ports?\b"), pattern(r"\bports?\b[^.,]{0,30}\b\d{2,5}\b")),
    (pattern(rf"{_NOT_FOR_A_VALUE}.*\b(costs?|prices?|pricing|fees?|charge){_HEAD}"), PRICE),
    (pattern(rf"{_NOT_FOR_A_VALUE}(?!what\ (?!is|are|was|were|{_SUM}))(.*\b)?({_SUM}){_HEAD}"), AMOUNT),
    (pattern(r"\bhow\ much\ (did|does|do|was|is|has)\b.*\b(spen[dt]|earn|invest|owe|borrow)"), AMOUNT),
    (
        pattern(
            r"""\bhow\ (much|high|big|large|old|far|fast|tall|wide|heavy)\b
            |\bwie\ (hoch|viele?|gro(ß|ss)|lange)\b
            |\b(what|which)\ (age|percentage|share|version)\b|\b(maximum|minimum|number\ of)\b"""
        ),
        pattern(_COUNT),
    ),
    (
        FOR_A_DATE,
        pattern(_DATE),
    ),
    (pattern(r"^(by\ )?when\b"), OCCASION),
    (
        pattern(r"^who\ (is|was|founded|leads|runs)\b(?!\ \w+(ed|ible|able)\b)"),
        PERSON,
    ),
]


def value_for(question: str) -> re.Pattern[str] | None:
    return next((holds for asks, holds in _VALUES if asks.search(question)), None)
