"""What a typed question wants: the things that it names, and the kind of value that would answer it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib.resources import files

import yaml

from copydesk.text import STOP_WORDS, fold, german, terms
from copydesk_editor.extractive.values import AMOUNT, FOR_A_DATE, PRICE, pattern, value_for

_FRAME = pattern(
    r"""\bhow\ (soon|long|quickly|often|many|high|big|large|old|far|fast|tall|wide|heavy)\b|\bnumber\ of\b
    |\bwie\ (hoch|viele?|gro(ß|ss)|lange)\b|\b(what|which)\ (date|year|day|kinds?|types?|sorts?)\b
    |\b(the|these)\ (sources|documents)\b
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
_NEXT_QUESTION = pattern(r"(?:[,;]\ (?:and\ )?|\ and\ )(?=(?:what|which|who|when|where|why|how)\b)")
# "How long does it take, roughly?" lists nothing.
_AN_ASIDE = re.compile(r"^((?i:what (?:does|do|did)|how|when|who|where|why)\b[^,]*), [a-z][\w-]*\?$")
_NEXT_ITEM = re.compile(r",\s+(?:and\s+)?|\s+and\s+")
_CAPITALISED = re.compile(r"(?<=[\w,] )[A-Z]\w+")
_REFERS_BACK = pattern(r"\b(it|its|they|their|them|the\ (company|firm|vendor|product))\b")
_HOW = pattern(r"\bhow\ (\w+)\ ")
# What "How fast is Ash?" asks for, since it names nothing but Ash.
_MEASURES = {
    "much": "price",
    "expensive": "price",
    "fast": "speed",
    "big": "size",
    "large": "size",
    "old": "age",
}
_YES_OR_NO = pattern(r"(is|are|was|were|does|do|did|can|may|must|has|have|will)\b")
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


def wanted(text: str, subjects: Sequence[str], scene: str = "") -> Wanted:
    """`scene` is what the text is a piece of, or refers back to. It lends its first name and its year."""
    text, scene = (_FISCAL_YEAR.sub("", each) for each in (text, scene or text))
    known = {term for each in subjects for term in terms(each)}
    names = [each for each in _names(scene) if not known.issuperset(terms(each))]
    things = _things(text, known, names, german.is_german(scene))
    if not any(each.is_name for each in things) and known.isdisjoint(terms(text)):
        things += _things(" ".join(names[:1]), known, names, is_german=False)
    if all(each.is_name for each in things) and (how := _HOW.search(text)) and how[1].lower() in _MEASURES:
        asked = f"what {text[how.end() :].rstrip('?')} {_MEASURES[how[1].lower()]}"
        return replace(wanted(asked, subjects, scene), text=text)
    years = [each for each in _EXACT.findall(scene) if each.isdigit()]
    own = [each for each in _EXACT.findall(text) if not known.issuperset(terms(each))]
    return Wanted(text, tuple(things), tuple(own or (years if len(years) == 1 else ())), value_for(text))


def clauses(question: str) -> list[str]:
    """Those of "What does it cost, and who sells it?". Of "Assess it: debt, staff", only the list."""
    question = _AN_ASIDE.sub(r"\1?", question)
    lead_in, colon, rest = question.partition(": ")
    return _NEXT_QUESTION.split(rest if colon and "?" not in lead_in else question)


def items(clause: str, subjects: Sequence[str], scene: str) -> list[Wanted]:
    """Those of "What are its revenue and debt?", or of "What do Ash and Elm cost?"."""
    whole = wanted(clause, subjects, scene)
    shared = tuple(each for each in whole.things if not each.is_name)
    pieces = [wanted(each.strip(" ?."), subjects, scene) for each in _NEXT_ITEM.split(clause)]
    pieces = [
        each for each in pieces if any(stem in terms(each.text) for stem in (t.stem for t in each.things))
    ]
    of_names = all(any(t.is_name and t.stem in terms(each.text) for t in each.things) for each in pieces)
    return [
        replace(
            each,
            things=each.things + (shared if all(t.is_name for t in each.things) else ()),
            value=each.value or (whole.value if of_names or whole.value not in (AMOUNT, PRICE) else None),
        )
        for each in pieces
    ]


def refers_back(question: str) -> bool:
    return _REFERS_BACK.search(question) is not None and not _names(question)


def _names(text: str) -> list[str]:
    """Capitals tell nothing in German, or in a text that is all in them."""
    return [] if german.is_german(text) or text.istitle() or text.isupper() else _CAPITALISED.findall(text)


def _things(text: str, known: set[str], names: list[str], is_german: bool) -> list[Thing]:
    # When a date is wanted, the verb says of which event.
    dated = FOR_A_DATE.search(text) is not None
    found: dict[str, Thing] = {}
    for word in re.findall(r"[^\W_]+", _FRAME.sub(" ", text)):
        for stem in () if is_german and word.lower() in german.FUNCTION_WORDS else terms(word):
            if stem not in {*known, *found, *_SAYS_NOTHING}:
                found[stem] = Thing(
                    word=word if terms(word) == [stem] else stem,
                    stem=stem,
                    others=_others(stem, stemmed(text)),
                    slight=stem in _SAYS_LITTLE and not dated,
                    is_name=word in names,
                    ends_compounds=is_german and len(stem) >= _SHORTEST_HEAD,
                )
    return [*found.values()]


def _others(stem: str, said: str) -> tuple[str, ...]:
    """Each word of "chief executive" has that phrase's synonyms."""
    lines = (
        line for line in _synonyms() if any(stem in terms(each) and stemmed(each) in said for each in line)
    )
    return tuple(each for line in lines for each in line)


@lru_cache(maxsize=20_000)
def stemmed(text: str) -> str:
    """Every word's stem between spaces. Stop words stay, since "up to" is made of them."""
    words = re.findall(r"[^\W_]+", fold(text))
    return f" {' '.join(each if each in STOP_WORDS else ' '.join(terms(each)) for each in words)} "


@cache
def _synonyms() -> list[list[str]]:
    return list(yaml.safe_load((files(__package__) / "synonyms.yaml").read_bytes()))
