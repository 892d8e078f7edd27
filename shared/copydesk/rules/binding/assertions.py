"""What a sentence says of each of its figures: the measure, the period, and any arithmetic behind it."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from copydesk.quantities.figures import Figure
from copydesk.quantities.reading import Values, read_values
from copydesk.quantities.units import is_money
from copydesk.rules.binding.lexicon import FLOWS, MARK, PADDING, Words, marked, measures, words_of_marked
from copydesk.rules.binding.periods import Mention, When, mentions
from copydesk.text import terms

MAX_ASSERTIONS = 12
REVENUE = frozenset(["#revenue"])

_UP = (
    r"r[io]s(?:e[sn]?|ing)|gr[eo]w(?:s|n|ing|th)?|increas\w+|climb\w*|jump\w*|surg\w+|soar\w*|expan[ds]\w*"
    r"|improv\w+|advanc(?:ed|ing)|gained|widen\w*|lea[p]\w*|swell\w*|rebounded|boosted|lifted"
    r"|rais(?:e[sd]|ing)"
    r"|(?<!made )(?<!make )(?<!makes )(?<!making )(?<!took )up(?! to)"
)
_DOWN = (
    r"f[ae]ll(?:s|en|ing)?|declin\w+|decreas\w+|drop\w*|slip\w*|slid\w*|shr[aiu]nk\w*|contract(?:ed|ion|ing)"
    r"|dip(?:s|ped)?|tumbl\w+|plung\w+|plummet\w*|s[au]nk|slump\w*|eased|narrow(?:ed|ing)|retreated"
    r"|compress\w+"
    r"|weakened|reduc\w+|cuts?|trimmed|lowered|down"
)
# A word with a capital before another, as in "Growth Markets", is part of a name.
DIRECTION = re.compile(
    rf"\b(?!(?-i:[A-Z][a-z]+ [A-Z]))(?:(?:edg|tick|inch|went|mov|cre|shot)\w* )?(?:(?P<up>{_UP})|{_DOWN})\b",
    re.I,
)
_HEDGE = re.compile(
    r"\b(?:(?:more|less|greater|fewer|higher|lower) than|above|below|in excess of|close to|north of) $", re.I
)
_FOLLOWS = re.compile(
    r"[ \x02]*(?:(?P<up>increase|rise|growth|gain|jump|improvement|expansion|higher|more|above|greater"
    r"|larger)|decrease|decline|drop|fall|reduction|contraction|lower|less|below|smaller|fewer)\b(?! by)",
    re.I,
)
_SOFT = r"(?:(?:about|around|roughly|approximately|nearly|almost|just|over|under|some|an?|record) )*"
_ARRIVES = re.compile(rf"\b(?:to|at|reach\w*|hit|total\w*) {_SOFT}$", re.I)
_AGAINST = r"(?:from|than|versus|vs\.?|against|compare[sd] (?:with|to)|over|since|between|relative to)"
_LEAVES = re.compile(rf"\b(?!over|between){_AGAINST} {_SOFT}(?:\x02+(?:'s)? )?$", re.I)
_COMPARED = re.compile(rf"\b{_AGAINST} (?:(?:in|at|the|end|of|that|its) )*$", re.I)
_BOUNDARY = re.compile(
    rf"[,;(—]| - | (?:and|but|while|whereas|or|to|{_AGAINST.replace('over|', '')}|up|down|as(?! of| at| an? )"
    r"|driven|due|thanks|because|helped|led|reflecting|despite|after|amid|which)\b",
    re.I,
)
_WEAK_BOUNDARY = re.compile(r" (?:on|with)\b", re.I)
_ASIDE = re.compile(
    r"(?:despite|although|though|after|while|because|thanks|driven|helped|amid|even|following|with"
    r"|as(?! of| at| a))"
    r"\b[^,]*,",
    re.I,
)
_SHARE_OF = re.compile(r"\b(?:as an? )?(?:percent(?:age)?|share|proportion) of\b", re.I)
_TOGETHER = re.compile(r"\b(?:together|combined|in aggregate|sum of|jointly)\b", re.I)
_LOSS = re.compile(r"\b(?:loss(?:es)?|lost|deficit|negative|outflows?|used (?:in|by|for))\b", re.I)
_LOST = re.compile(r"\b(?:lost|a loss(?=(?: of)?\W*$))\b", re.I)
# Whatever the verb of "sales peaked at" is, the figure is their level.
_STANDS = re.compile(
    r"\b(?!(?:expect|project|estimat|target|guid|forecast|plann|capp|budget))[a-z]+ed (?:in |out )?at\b"
)
_GAIN = re.compile(r"\b(?:provided|generated|inflows?)\b", re.I)
_SUBJECT = re.compile(
    r"((?:[A-Z0-9][\w&.-]*,? ){0,4}[A-Z0-9][\w&.-]*)(?:'s?(?= )| (?=had\b|has\b|reported|posted|recorded))"
)
_REFERENCE = re.compile(
    r"(?:\b(?:[A-Z]{2,6}|(?i:articles?|sections?|clause|rule|note|item|part|chapter|table|page)) |[0-9]\()$"
)
_NAME = re.compile(r"\b[0-9]*[A-Z][\w&]*")


@dataclass(frozen=True)
class Assertion:
    figure: Figure
    words: Words
    when: When = field(default_factory=When)
    change: bool = False
    """The figure is by how much the measure changed, or differs from `versus`."""
    direction: int = 0
    """Up is 1 and down is -1. A level has one too, as in `fell to 4`."""
    since: When | None = None
    base: Words = frozenset()
    """What it is a share or a multiple of."""
    margin: bool = False
    versus: Words = frozenset()
    parts: tuple[Words, ...] = ()
    """The terms of a sum."""
    sign: int = 0
    """What its words say: -1 for a loss or an outflow, 1 for an inflow."""
    earlier: bool = False
    """It is what the sentence compares with, as in `up from 4`."""
    total: bool = False
    """It says that the figure is for the whole."""
    borrowed: bool = False
    """Its clause names no measure, and has taken that of the one before."""


class Sentence(NamedTuple):
    assertions: tuple[Assertion, ...]
    rest: Words
    """What it says besides."""
    names: Words
    subject: Words
    periods: tuple[Mention, ...]


class _Clause(NamedTuple):
    figure: Figure
    start: int
    end: int


def dimension_of(figure: Figure) -> str:
    dimension = figure.readings[0].unit.dimension
    return "money" if is_money(dimension) else dimension


@lru_cache(maxsize=4_096)
def read_sentence(text: str) -> Sentence:
    return sentence_of(read_values(text, "en"))


def sentence_of(values: Values) -> Sentence:
    periods = mentions(values)
    figures = [
        each
        for each in values.figures
        if not (each.years or each.number.implied or values.is_name(each) or is_reference(values, each))
        and not any(period.start <= each.number.start < period.end for period in periods)
    ]
    names = frozenset(terms(" ".join(_NAME.findall(values.text))))
    subject = frozenset(terms(" ".join(_SUBJECT.findall(values.text)[:1])))
    if not 0 < len(figures) <= MAX_ASSERTIONS:
        return Sentence((), frozenset(), names, subject, tuple(periods))
    text = marked(values.text)
    for start, end, _ in periods:
        text = text[:start] + "\x02" * (end - start) + text[end:]
    aside = _ASIDE.match(text, 0, figures[0].start)
    clauses = _clauses(text, figures, aside.end() if aside else 0)
    trailing = text[clauses[-1].end :]
    read: list[Assertion] = []
    for clause in clauses:
        read.append(_read(clause, text, values.text, read[-1] if read else None))
    if (turn := DIRECTION.search(trailing)) and not words_of_marked(DIRECTION.sub("", trailing)):
        # "… was $4, up from a year earlier."
        level = read[-1]
        read[-1] = level if level.direction else replace(level, direction=_sense(turn))
        trailing = ""
    rest = words_of_marked(f"{text[: clauses[0].start]} {trailing}")
    bounds = [0, *(each.start for each in clauses[1:]), len(text)]
    dated = _dated(
        _shared(read), [[p for p in periods if a <= p.start < b] for a, b in pairwise(bounds)], text
    )
    ranges = {
        at
        for each in dated
        if (low := each.figure.range_from) and dimension_of(low) == dimension_of(each.figure)
        if not (each.direction and each.since)
        for at in (low.start, each.figure.start)
    }
    usable = (each for each in dated if each.words and _is_plain(each) and each.figure.start not in ranges)
    return Sentence(tuple(usable), rest, names, subject, tuple(periods))


def is_reference(values: Values, figure: Figure) -> bool:
    before = values.text[max(0, figure.start - 16) : figure.start]
    return figure.bare and (values.names_version(figure) or bool(_REFERENCE.search(before)))


def _is_plain(said: Assertion) -> bool:
    """Rates, limits and physical units are left to the rules on values."""
    figure = said.figure
    if (figure.per and not (figure.per == "year" and said.when.dated)) or figure.hedge == "limit":
        return False
    if figure.basis and figure.basis != ("", 1.0):
        return False
    return dimension_of(figure) in ("money", "", "percent", "points", "times")


def _clauses(text: str, figures: list[Figure], start: int) -> list[_Clause]:
    clauses = []
    for figure, following in zip(figures, [*figures[1:], None], strict=True):
        limit = max(figure.end, following.start) if following else len(text)
        own = _FOLLOWS.match(text, figure.end, limit)
        after = own.end() if own else figure.end
        if own and (than := re.compile(" than\\b").match(text, after, limit)):
            after = than.end()
        boundary = _BOUNDARY.search(text, after, limit)
        if following and not boundary:
            boundary = _WEAK_BOUNDARY.search(text, after, limit)
        end = boundary.start() if boundary else limit
        if following and not boundary and (verb := DIRECTION.search(text, after, limit)):
            end = verb.start()
        clauses.append(_Clause(figure, start, end))
        start = end
    return clauses


def _sense(word: re.Match[str]) -> int:
    return 1 if word["up"] else -1


def _read(clause: _Clause, text: str, original: str, previous: Assertion | None) -> Assertion:
    figure = clause.figure
    head, tail = _HEDGE.sub("", text[clause.start : figure.start]), text[figure.end : clause.end]
    said = original[clause.start : clause.end]
    kind = dimension_of(figure)
    verbs, follows = list(DIRECTION.finditer(head)), _FOLLOWS.match(tail)
    word = follows or (verbs[-1] if verbs else None)
    earlier = bool(_LEAVES.search(head))
    arrives = bool(_ARRIVES.search(head)) and not follows
    change = bool(word) and not (earlier or arrives)
    if previous and previous.change and not word and re.fullmatch(r",? ?(?:or|\() ?" + _SOFT, head):
        return replace(previous, figure=figure)  # "rose 2%, or $8 billion"
    head, tail = DIRECTION.sub(" ", head), tail[follows.end() :] if follows else tail
    base = versus = frozenset[str]()
    if kind in ("percent", "points") and (share := _SHARE_OF.search(head)):
        head, base = _split_share(head[: share.start()], head[share.end() :])
    elif (kind == "percent" and not change and tail.startswith(" of ")) or kind == "times":
        base, tail = words_of_marked(tail), ""
    elif follows and (tail.startswith(" than") or follows[0].endswith(("above", "below"))):
        versus, tail = words_of_marked(tail), ""
    lost = kind == "money" and bool(_LOST.search(head))
    whole = _STANDS.sub(" ", f"{_LOST.sub(' ', head) if lost else head} {tail}")
    parts: tuple[Words, ...] = ()
    if _TOGETHER.search(whole):
        whole = _TOGETHER.sub(" ", whole)
        parts = _with_one_measure([words_of_marked(each) for each in re.split(r",| and | plus ", whole)])
    sign = -1 if _LOSS.search(said) else 1 if _GAIN.search(said) else 0
    words = words_of_marked(_LOSS.sub(" ", whole) if re.search(MARK, whole) else whole)
    if lost and not (measures(words) or previous):
        words |= {"#netincome"}
    margin = kind in ("percent", "points") and "margin" in said.lower()
    own = Assertion(
        figure,
        words,
        change=change,
        direction=_sense(word) if word else 0,
        base=base,
        margin=margin,
        versus=versus,
        parts=parts,
        sign=sign,
        earlier=earlier,
        total=bool(re.search(r"(?i)\b(?:total|consolidated)\b", head)),
    )
    return _continued(own, previous) if previous else own


def _split_share(before: str, after: str) -> tuple[str, Words]:
    """Of `R&D as a share of sales was`, or `As a share of sales, R&D was`."""
    base, *rest = re.split(r",| (?:was|were|is|stood|came)\b", after, maxsplit=1)
    return " ".join([before, *rest]), words_of_marked(base)


def _with_one_measure(parts: list[Words]) -> tuple[Words, ...]:
    """In `Mac and iPad sales`, both are sales."""
    shared = frozenset[str]().union(*map(measures, parts))
    named = [each if measures(each) or len(shared) > 1 else each | shared for each in parts if each]
    return tuple(named) if len(named) > 1 else ()


def _continued(own: Assertion, previous: Assertion) -> Assertion:
    """A clause that names no measure goes on with the one before."""
    if own.words == {"#pershare"} or own.words in ({"#pershare", "dilut"}, {"#pershare", "basic"}):
        return replace(own, words=own.words | previous.words, sign=own.sign or previous.sign)
    if own.words:
        unnamed = not measures(own.words) and not own.base and len(own.words) < 4
        shared = measures(previous.words) & FLOWS if unnamed else frozenset()
        return replace(
            own, words=own.words | shared, earlier=False, margin=own.margin or (previous.margin and unnamed)
        )
    relative = dimension_of(own.figure) in ("percent", "points")
    return replace(
        own,
        words=previous.words,
        borrowed=True,
        parts=previous.parts,
        base=own.base or (previous.base if relative else frozenset()),
        margin=own.margin or (previous.margin and relative),
        sign=own.sign or previous.sign,
    )


def _shared(read: list[Assertion]) -> list[Assertion]:
    """The direction of `up from 4` is said of the figure that it is compared with."""
    for at, each in enumerate(read):
        if each.earlier and each.direction:
            leads = not at or read[at - 1].words != each.words
            other = at + 1 if leads else at - 1
            if other < len(read):
                read[other] = replace(read[other], direction=read[other].direction or each.direction)
            read[at] = replace(each, direction=0)
    return read


def _dated(read: list[Assertion], periods: list[list[Mention]], text: str) -> list[Assertion]:
    """Each with its period. One whose period cannot be told is left out."""
    named = [each for own in periods for each in own if each.when]
    if "respectively" in text:
        one_measure = len({each.words for each in read}) == 1 and len(named) == len(read)
        return (
            [replace(a, when=p.when or When()) for a, p in zip(read, named, strict=True)]
            if one_measure
            else []
        )
    own: list[When | None] = []
    for at, (assertion, mentioned) in enumerate(zip(read, periods, strict=True)):
        main: When | None = None
        for start, _, when in (each for each in mentioned if each.when):
            assert when is not None
            compared = _COMPARED.search(text[max(0, start - 40) : start].replace(PADDING, ""))
            if (compared or (when.back and assertion.change)) and not assertion.earlier:
                read[at] = replace(read[at], since=when)
            elif not (main := main.joined(when) if main else when):
                return []
        own.append(main)
    anchors = [at for at, when in enumerate(own) if when and not when.back and not read[at].earlier]
    for at, assertion in enumerate(read):
        nearest = max((each for each in anchors if each <= at), default=anchors[0] if anchors else None)
        anchor = (None if nearest is None else own[nearest]) or When()
        when = own[at]
        if (when is None and assertion.earlier) or (when and when.back and at):
            when = anchor.earlier()
        elif when is None or when.back:
            when = anchor
        elif assertion.earlier and not when.dated and anchor.year:
            return []
        read[at] = replace(assertion if read[at] is assertion else read[at], when=when)
    starts = {each.words: each.when for each in read if each.earlier}
    return [
        each if each.earlier or each.since else replace(each, since=starts.get(each.words)) for each in read
    ]
