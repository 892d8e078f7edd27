"""Turns a source's plain statement, or a table's row, into one that it certainly does not support."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, permutations

from copydesk.contracts.tables import Cell, Table, TableRow
from copydesk.quantities.periods import years_in
from copydesk.quantities.spelling import SCALES, guess_language

_WORDS = range(3, 41)
_LONGEST_SUBJECT = 7
_LONGEST_DUTY = 70
_DUTY = re.compile(r" shall (?!not\b|also\b|neither\b|only\b)")
_MAGNITUDES = {1: ""} | {scale: f" {word}" for word, scale in SCALES.items() if scale >= 1000}
_COLUMNS_TRIED = 8
_PLAINLY_APART = Decimal("0.03")


def _any_of(words: str) -> str:
    return rf"(?<![\w-])(?:{'|'.join(words.split())})(?![\w-])"


_HEDGED = re.compile(
    _any_of(
        r"""may might can cannot can't could would should if when whenever unless until while
        although though but however except either or whether some sometimes many most few several often
        usually typically generally normally mostly likely unlikely probably possibly perhaps approximately
        about around roughly nearly almost up\sto at\sleast at\smost seems? appears? expects? believes?
        estimated? says? said claims? depends? depending e\.g i\.e example such any yet ever neither following
        only always necessarily
        kann können könnte wenn falls oder aber etwa rund circa meist oft manche einige bis nur soll
        peut peuvent pourrait si ou mais environ souvent parfois certains jusqu seulement
        puede pueden podría pero cerca aproximadamente veces algunos hasta solo o"""
    )
    + r'|[?"“”„«:;|(){}<>=`]',
    re.IGNORECASE,
)
_SCOPE = re.compile(_any_of("if when or any such") + r"|[()]", re.IGNORECASE)
"""What sets out when a duty holds, and does not soften it."""
_UNCLEAR_OPENING = re.compile(
    _any_of(
        """a an it its they their this these that those he she we you i there here one other each all every
        both another then also so thus indeed to for in on with by as es er sie dies il elle ce este esta"""
    ),
    re.IGNORECASE,
)
_NEGATIVE = re.compile(
    _any_of(r"not no never none nor without \w+n['’]t nicht kein\w* nie ne pas nunca"), re.I
)
_CLAUSE = re.compile(
    _any_of("that which who whose what where how because since and") + r"|,|ly$", re.IGNORECASE
)
_OBJECT = r"(?= (?:(?:a|an|the|its|their|all|every|each|one|two|three|by)\b|[$€£]?\d))"
_VERBS = """accepts adds allows answers charges contains costs covers creates defines delivers employs
    enables encrypts ensures gives guarantees holds includes keeps maintains makes needs offers provides
    reads receives requires retains returns runs sends stores supports takes uses writes"""
_NEGATIONS: dict[str, list[tuple[str, str]]] = {
    "en": [
        (r" (is|are|was|were) (?!also\b|still\b|now\b)", r" \1 not "),
        (r" (shall|must|will) (?!also\b)", r" \1 not "),
        (r" (has|have) (been)\b", r" \1 not \2"),
        (rf" has{_OBJECT}", " does not have"),
        (rf" ({'|'.join(each[:-1] for each in _VERBS.split())})s{_OBJECT}", r" does not \1"),
        (r" (includ|requir|provid|contain)(e?)s (?=\w)", r" does not \1\2 "),
    ],
    "de": [(r" (ist|hat) (eine?n?) ", r" \1 k\2 "), (r" (kostet|beträgt|betrug|umfasst) ", r" \1 nicht ")],
    "fr": [(r" est ", " n’est pas "), (r" (coûte|comprend|sont) ", r" ne \1 pas ")],
    "es": [(r" (es|son|cuesta|incluye|tiene) ", r" no \1 ")],
}
_AFFIRMATIONS = [
    (r" (is|are|was|were|shall|will) not ", r" \1 "),
    (r" do not ", " "),
    (r" does not have ", " has "),
    (r" does not (support|include|offer|provide|require|allow|use|store) ", r" \1s "),
]
_OVERSTATED = {
    "may": (r" may (?=be |have )", " will "),
    "might": (r" might ", " will "),
    "up to": (r" up to (?=[$€£]?\d)", " at least "),
    "at least": (r" at least (?=[$€£]?\d)", " at most "),
    "at most": (r" at most (?=[$€£]?\d)", " at least "),
}
_PAIRS = """increased/decreased rose/fell grew/shrank higher/lower faster/slower
    larger/smaller longer/shorter enabled/disabled"""
_OPPOSITE = {a: b for pair in _PAIRS.split() for a, b in (pair.split("/"), pair.split("/")[::-1])}
_DIRECTION = re.compile(
    r"\b(?:increased|decreased|rose|fell|grew|shrank)(?= (?:by|to|from|[$€£]?\d))"
    r"|\b(?:higher|lower|faster|slower|larger|smaller|longer|shorter)(?= than\b)"
    r"|\b(?:enabled|disabled)(?= by default)"
)
_FIGURE = re.compile(r"(?<![\w.,/-])\d+(?:[.,]\d+)*(?![\w/-]|[.,]\d)")
_NUMBERED = re.compile(r"(?:\w [A-Z]\w+|paragraphs?|points?|versions?) $")


def falsehoods(sentence: str) -> Iterator[str]:
    """False versions of a sentence. A lone hedge is overstated, and an unclear subject gives none."""
    length = len(sentence.split())
    if not (sentence[:1].isupper() and sentence.endswith(".")) or _UNCLEAR_OPENING.match(sentence):
        return
    hedges = _HEDGED.findall(sentence)
    if length in _WORDS and len(hedges) == 1 and hedges[0] in _OVERSTATED and not is_negated(sentence):
        yield from _at_the_main_verb(sentence, [_OVERSTATED[hedges[0]]])
    if length not in _WORDS or _HEDGED.search(sentence):
        firm = length <= _LONGEST_DUTY and not _HEDGED.search(_SCOPE.sub("", sentence))
        if firm and (duty := _DUTY.search(sentence)):
            yield f"{sentence[: duty.end()]}not {sentence[duty.end() :]}"
        return
    negatives = len(_NEGATIVE.findall(sentence))
    if negatives == 1:
        yield from _at_the_main_verb(sentence, _AFFIRMATIONS)
    if negatives:
        return
    yield from _at_the_main_verb(sentence, _NEGATIONS.get(guess_language(sentence), []))
    if len(found := _DIRECTION.findall(sentence)) == 1:
        yield _DIRECTION.sub(_OPPOSITE[found[0]], sentence)
    yield from _swapped(sentence)


def is_negated(sentence: str) -> bool:
    return bool(_NEGATIVE.search(sentence))


def misplaced(table: Table, row: TableRow) -> Iterator[str]:
    """False sentences that give one column's figure as another's. Columns that share a name give none."""
    cells = [(cell, table.columns[cell.column].name) for cell in row.cells if cell.value is not None]
    if not (row.path and row.path[-1]) or len({name for _, name in cells} - {""}) < len(cells):
        return
    for (true, name), (other, _) in permutations(cells[:_COLUMNS_TRIED], 2):
        alike = (true.unit, true.scale) == (other.unit, other.scale)
        ours, theirs = abs(Decimal(true.value or 0)), abs(Decimal(other.value or 0))
        if alike and abs(ours - theirs) > _PLAINLY_APART * ours and (figure := _in_words(other)):
            when = name if name.lower().startswith(("as of", "at ", "for ")) else f"for {name}"
            yield f"{', '.join(row.path)} was {figure} {when}."


def _in_words(cell: Cell) -> str:
    if cell.scale is None or cell.scale not in _MAGNITUDES or cell.value is None or cell.value <= 0:
        return ""
    amount = f"{cell.value:,}{_MAGNITUDES[cell.scale]}"
    sign, _, rest = cell.unit.partition(" ")
    if sign == "%":
        return f"{amount}%"
    return f"{amount} {cell.unit}" if sign.isalpha() else f"{sign}{amount} {rest}".rstrip()


def _at_the_main_verb(sentence: str, changes: list[tuple[str, str]]) -> Iterator[str]:
    """Makes a change at the first verb, if only a short subject with no clause in it comes before."""
    verbs = [(found, new) for old, new in changes if (found := re.search(old, sentence))]
    if verbs:
        verb, new = min(verbs, key=lambda each: each[0].start())
        subject = sentence[: verb.start()]
        if len(subject.split()) <= _LONGEST_SUBJECT and not _CLAUSE.search(subject):
            yield subject + verb.expand(new) + sentence[verb.end() :]


def _swapped(sentence: str) -> Iterator[str]:
    """Swaps two figures of different things. Those of a list or a sum could change places and stay true."""
    figures = [match for match in _FIGURE.finditer(sentence) if not years_in(match[0])]
    # "June 25" and "Article 6" label things, and a swap with one would be nonsense that gives itself away.
    figures = [match for match in figures if not _NUMBERED.search(sentence, 0, match.start())]
    for first, second in combinations(figures, 2):
        between, rest = sentence[first.end() : second.start()], sentence[second.end() :]
        counted = [re.findall(r"[^\W\d]+|%", each)[:1] for each in (between, rest)]
        unequal = len({re.sub(r"\D", "", match[0]).strip("0") for match in (first, second)}) > 1
        if unequal and len(between.split()) > 2 and all(counted) and counted[0] != counted[1]:
            yield sentence[: first.start()] + second[0] + between + first[0] + rest
            return
