"""What a typed question wants: the things that it names, and the kind of value that would answer it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib.resources import files

import yaml

from copydesk import german
from copydesk.text import STOP_WORDS, fold, terms


def _pattern(text: str) -> re.Pattern[str]:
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

AMOUNT, PRICE = _pattern(_AMOUNT), _pattern(f"{_AMOUNT}|{_FREE}")
HOW_MANY = _pattern(rf"(?:{_COUNT})(?![\d.,]*\ ?(?:%|percent))")
OCCASION = _pattern(f"{_CONDITION}|{_SPAN}|{_DATE}")
_FOR_A_DATE = _pattern(
    r"\b(what|which)\ (date|year|day)\b|^when\ (was|were|did)\b|^(since|from)\ when|^wann\b"
)
# By how a question is put: what its answer must hold. The first that fits counts.
_VALUES = [
    (
        _pattern(r"\bhow\ (soon|long|quickly|often)\b|\b(deadline|period|timeout)" + _HEAD),
        _pattern(f"{_SPAN}|{_DATE}"),
    ),
    (_pattern(r"\bhow\ many\b"), HOW_MANY),
    (_pattern(r"\b(what|which)\ ports?\b"), _pattern(r"\bports?\b[^.,]{0,30}\b\d{2,5}\b")),
    (_pattern(rf"{_NOT_FOR_A_VALUE}.*\b(costs?|prices?|pricing|fees?|charge){_HEAD}"), PRICE),
    (_pattern(rf"{_NOT_FOR_A_VALUE}(?!what\ (?!is|are|was|were|{_SUM}))(.*\b)?({_SUM}){_HEAD}"), AMOUNT),
    (
        _pattern(
            r"""\bhow\ (much|high|big|large|old|far|fast|tall|wide|heavy)\b
            |\bwie\ (hoch|viele?|gro(ß|ss)|lange)\b
            |\b(what|which)\ (age|percentage|share|version)\b|\b(maximum|minimum|number\ of)\b"""
        ),
        _pattern(_COUNT),
    ),
    (
        _FOR_A_DATE,
        _pattern(_DATE),
    ),
    (_pattern(r"^(by\ )?when\b"), OCCASION),
    (
        _pattern(r"^who\ (is|was|founded|leads|runs)\b(?!\ \w+(ed|ible|able)\b)"),
        re.compile(r"[A-Z][a-z]+ (?:[A-Z]\. )?[A-Z][a-z]+"),
    ),
]
_FRAME = _pattern(
    r"""\bhow\ (soon|long|quickly|often|many|high|big|large|old|far|fast|tall|wide|heavy)\b|\bnumber\ of\b
    |\bwie\ (hoch|viele?|gro(ß|ss)|lange)\b|\b(what|which)\ (date|year|day|kinds?|types?|sorts?)\b
    |\bdue\ diligence\b|\b(i|we)\ (want|need|would\ like)\ to\ know\b
    |^\W*(please\ )?(list|name|state|show|find|cover)\b"""
)
_SAYS_NOTHING = frozenset(
    terms(
        """tell explain describe say really exactly please give assess evaluate summarise summarize identify
        compare shall according currently actually versus vs"""
    )
)
_SAYS_LITTLE = frozenset(
    terms(
        """use get make take need require happen work run go offer provide support include mean apply under
        amount total value level main key current latest company fiscal year time suit best spend spent"""
    )
)
_EXACT = re.compile(r"(?<![\w.$€£-])(?:[A-Za-z]+[-_]?\d[\w-]*|(?:19|20)\d\d)(?![\w-])")
_FISCAL_YEAR = re.compile(r"\bFY ?(?=\d{4})")
_NEXT_QUESTION = _pattern(r"(?:[,;]\ (?:and\ )?|\ and\ )(?=(?:what|which|who|when|where|why|how)\b)")
_NEXT_ITEM = re.compile(r",\s+(?:and\s+)?|\s+and\s+")
_CAPITALISED = re.compile(r"(?<=\w )[A-Z]\w+")
_YES_OR_NO = _pattern(r"(is|are|was|were|does|do|did|can|may|must|has|have|will)\b")
_SHORTEST_HEAD = 5


@dataclass(frozen=True)
class Thing:
    word: str
    stem: str
    others: tuple[str, ...]
    """Its synonyms, as they are written."""
    slight: bool
    is_name: bool
    """What is said of anything else is no answer."""
    ends_compounds: bool
    """A German compound is a kind of its last part."""

    def within(self, said: str) -> float:
        """`said` comes from `stemmed`."""
        if f" {self.stem} " in said or (self.ends_compounds and f"{self.stem} " in said):
            return 1
        return 0.9 * any(stemmed(each) in said for each in self.others)


@dataclass(frozen=True)
class Wanted:
    text: str
    things: tuple[Thing, ...]
    exact: tuple[str, ...]
    """Ids and years, for which nothing near will do."""
    value: re.Pattern[str] | None

    @property
    def is_open(self) -> bool:
        """Whether it takes several sentences to answer, and not one value or a yes or no."""
        return self.value is None and _YES_OR_NO.match(self.text) is None


def wanted(text: str, subjects: Sequence[str], whole: str = "") -> Wanted:
    """`whole` is the question of which this is one item. It lends its years and how it is put."""
    text, whole = (_FISCAL_YEAR.sub("", each) for each in (text, whole))
    names = {term for each in subjects for term in terms(each)}
    is_german = german.is_german(whole or text)
    capitals = () if is_german or text.istitle() or text.isupper() else _CAPITALISED.findall(text)
    # When a date is wanted, the verb says of which event.
    dated = _FOR_A_DATE.search(text) is not None
    things: dict[str, Thing] = {}
    for word in re.findall(r"[^\W_]+", _FRAME.sub(" ", text)):
        for stem in () if is_german and word.lower() in german.FUNCTION_WORDS else terms(word):
            if stem not in names and stem not in _SAYS_NOTHING:
                others = tuple(
                    each for line in _synonyms() if stemmed(word) in map(stemmed, line) for each in line
                )
                long = is_german and len(stem) >= _SHORTEST_HEAD
                shown = word if terms(word) == [stem] else stem
                things.setdefault(
                    stem,
                    Thing(shown, stem, others, stem in _SAYS_LITTLE and not dated, word in capitals, long),
                )
    for line in _synonyms():
        # "chief executive" is one thing, which "CEO" says all of.
        for phrase in (each for each in line if len(terms(each)) > 1 and stemmed(each) in stemmed(text)):
            for stem in things.keys() & terms(phrase):
                things[stem] = replace(things[stem], others=(*things[stem].others, *line))
    years = [each for each in _EXACT.findall(whole) if each.isdigit()]
    own = [each for each in _EXACT.findall(text) if not set(terms(each)) <= names]
    exact = own or (years if len(years) == 1 else [])
    value = next(
        (
            holds
            for each in (text, whole)
            for asks, holds in _VALUES[: None if each == text else 2]
            if asks.search(each)
        ),
        None,
    )
    return Wanted(text, tuple(things.values()), tuple(exact), value)


def clauses(question: str) -> list[str]:
    """Those of "What does it cost, and who sells it?"."""
    return _NEXT_QUESTION.split(question)


def items(clause: str) -> list[str]:
    """Those of "What are its revenue, profit and debt?"."""
    return [each.strip(" ?.") for each in _NEXT_ITEM.split(clause) if terms(each)]


@lru_cache(maxsize=20_000)
def stemmed(text: str) -> str:
    """Every word's stem between spaces. Stop words stay, since "up to" is made of them."""
    words = re.findall(r"[^\W_]+", fold(text))
    return f" {' '.join(each if each in STOP_WORDS else ' '.join(terms(each)) for each in words)} "


@cache
def _synonyms() -> list[list[str]]:
    return list(yaml.safe_load((files(__package__) / "synonyms.yaml").read_bytes()))
