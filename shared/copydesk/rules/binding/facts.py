"""A passage's figures, each with the words that say what it measures."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from copydesk.contracts.tables import Cell, Table, TableRow
from copydesk.quantities.spelling import tidy
from copydesk.quantities.units import vocabulary
from copydesk.rules.binding.assertions import Assertion, dimension_of, read_sentence
from copydesk.rules.binding.lexicon import BALANCES, FLOWS, MARK, Words, marked, measures, words_of
from copydesk.rules.binding.periods import When, of_cell
from copydesk.rules.breach import Evidence
from copydesk.text import clip, sentences, terms

ELSEWHERE = 2

_EXHIBIT = re.compile(r"(?i)\bexhibit [0-9]")
_MAX_SENTENCE_CHARS = 1_000
_ASIDES = re.compile(
    r"/? ?\((?i:loss(?:es)?|used(?: (?:in|for|by))?|provided(?: by)?|expenses?|benefits?|deficit"
    r"|income|gains?|earnings"
    r"|provision|benefit from|notes? [^)]*|[^)]*\b(?:thousands|millions|billions)\b[^)]*|\w{1,2}|[$%])\)/?"
    r"|\([A-Z&\"]{2,8}\)|\[\w{1,3}\]|(?<=[a-z]{3})[0-9](?:,[0-9])*$"
)
_DATES = re.compile(
    r"(?i)\b(?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? ?[0-9]{1,2}\b,?"
    r"|(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|(?:sept?|nov|dec)(?:t?ember)?|oct(?:ober)?)\.?(?= (?:19|20)[0-9]{2})"
    r"|[0-9]{1,2} (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*|(?:FY ?)?(?:19"
    r"|20)[0-9]{2}|FY ?[0-9]{2}"
    r"|(?:three|six|nine|twelve|fifty-\w+|[0-9]+)[- ](?:months?|weeks?)|(?:first|second|third|fourth) quarter"
    r"|quarters?|Q[1-4]|as adjusted|as revised)\b"
)
# With no spaces, which the headings of some PDFs have in the wrong places.
_STATEMENT = re.compile(
    r"(?P<before>[\w.,&'-]{0,60}?)(?:statements?of(?:consolidated)?(?:comprehensive)?"
    r"(?:income|operations|earnings|cashflows?|loss|profit|financial(?:position|condition))"
    r"|balancesheets?|(?:income|cashflows?)statements?)(?:andcomprehensive(?:income|loss))?(?:[(/-].*)?"
)
_SEGMENT = re.compile(r"((?:[A-Z&][\w&,-]* ){1,4})(?<!Reportable )(?<!Business )Segment")
_MENTIONS_ONE = re.compile(r"(?i)\b(?:in|on|from|the|our|within|segments?)\b")
_ANOTHER_ENTITY = re.compile(
    r"(?i)\b(?:consolidating|parent|guarantors?|obligor|equity[- ]method|investees?|variable interest"
    r"|held for sale|discontinued|purchase price|pro forma|derivatives?|pension|fair value)\b"
)
"""Tables that use the statements' own labels for something other than the company as a whole."""
_CHANGE = frozenset(terms("change changes growth increase decrease variance"))
_ONLY_LOSS = re.compile(r"(?i)\b(?:loss|deficit|used (?:in|for|by))\b")
_GAIN_IN_BRACKETS = re.compile(r"(?i)\((gains?)\)")
_ONLY_GAIN = re.compile(r"(?i)(?!.*\bloss)[^(]*\bgains?\b.*")
_DEDUCTIONS = re.compile(r"(?i)^(?!.*\bincome\b).*\b(?:expenses|costs)\b|\badjustments\b")
"""Sections in which a gain is printed in brackets."""
_PROFIT = re.compile(
    r"(?i)\b(?:income|earnings|profit|gain|provided|equity|from (?:operat|invest|financ)ing)\b"
)
_LEAD_IN = frozenset(
    terms("shows summarizes presents sets forth provides following table disaggregates reflects")
)
_STRUCTURE = frozenset(
    terms(
        """current non noncurrent long term operating operations investing financing activities cash
        flows income adjustments reconcile reconciliation provided used items other data selected
        financial statement statements position results summary highlights equity shareholders
        stockholders shareowners commitments contingencies note numerator denominator continuing except
        information key metrics measures noncash supplemental weighted average earnings"""
    )
)
"""Words of a section's heading that narrow none of its rows."""


@dataclass(frozen=True, eq=False)
class Fact:
    evidence: Evidence
    value: float
    """With its sign and its scale."""
    step: float
    """What its last digit is worth."""
    kind: str
    """`money`, `percent`, `points`, `times`, or empty for a count or a cell with no unit."""
    label: Words
    """The words that a claim must have."""
    when: When
    shown: str
    scale: float | None = 1
    currencies: frozenset[str] = frozenset()
    beside: Words = frozenset()
    """Those of its sections and its row, which a claim may have."""
    around: Words = frozenset()
    """Those of its title and heading."""
    narrowing: Words = frozenset()
    """Those that make it a part of what its label names."""
    alias: Words = frozenset()
    """What its XBRL tag calls it."""
    standing: int = ELSEWHERE
    """The least for a consolidated statement, and the most in an exhibit, which may be another company's."""
    change: bool = False
    printed_negative: bool = False
    said: Assertion | None = None
    """How its sentence reads. A cell has none."""
    sentence: str = ""


def facts_of(evidence: Evidence) -> list[Fact]:
    if evidence.table and evidence.row:
        return list(_cells(evidence, evidence.table, evidence.row))
    return list(_prose(evidence))


@lru_cache(maxsize=20_000)
def label_words(label: str) -> Words:
    return words_of(" ".join(_DATES.sub(" ", _ASIDES.sub(" ", tidy(label))).split()))


def bracketed_gain(label: str) -> Words:
    """What a row of "Disposal (gain) loss" is where its figure is in brackets."""
    return frozenset(terms(" ".join(_GAIN_IN_BRACKETS.findall(label))))


@lru_cache(maxsize=5_000)
def concept_words(concept: str) -> Words:
    name = concept.partition(":")[2].replace("IncomeLoss", "Income")
    return words_of(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))


def _cells(evidence: Evidence, table: Table, row: TableRow) -> Iterator[Fact]:
    *sections, name = row.path or ("",)
    titles = [table.title, evidence.heading]
    statement = next((each for each in titles if _is_statement(each)), "")
    if table.title and statement != table.title and len(table.title) > 60:
        statement = ""
    label, above = label_words(name), [label_words(each) for each in sections]
    corner = label_words(table.columns[0].name) if table.columns else frozenset()
    if above and (not label - {"dilut", "basic"} or not measures(label)):
        is_total = not label and (not name or "total" in name.lower())
        label |= above[-1] if is_total else above[-1] & FLOWS
    texts = (label_words(each.text) for each in row.cells if each.value is None and len(each.text) < 80)
    beside = corner.union(*above, *texts)
    around = frozenset() if statement else label_words(table.title) | label_words(evidence.heading)
    narrowing = frozenset[str]().union(*above) - _STRUCTURE
    narrowing = frozenset() if statement and measures(label) else narrowing - measures(narrowing)
    narrowing |= (
        label_words(" ".join(each[1] for each in map(_SEGMENT.fullmatch, titles) if each)) - _STRUCTURE
    )
    narrowing |= label_words(" ".join(_ANOTHER_ENTITY.findall(" ".join(titles))))
    if not statement:
        narrowing |= _kind_of_measure(table.title) if not measures(label) else frozenset()
    elif "cash" in statement.lower() and label & (BALANCES | {"#tax"}):
        narrowing |= {"chang"}
    elif "balance" in statement.lower() and "#tax" in label:
        narrowing |= {"owed"}
    plain = _ASIDES.sub(" ", name)
    loss = bool(_ONLY_LOSS.search(plain)) and plain == name and not _PROFIT.search(plain) and measures(label)
    offsets = bool(_ONLY_GAIN.fullmatch(name)) and any(map(_DEDUCTIONS.search, sections))
    periods = [each.period for each in table.columns if each.period]
    dated = [of_cell(each.period, periods) if each.period else When() for each in row.cells]
    if "quarterly" in table.title.lower():
        dated = [each._replace(months=3) if each.month and each.months is None else each for each in dated]
    for at, cell in enumerate(row.cells):
        if cell.value is None or (cell.period and cell.period.opening):
            continue
        column = table.columns[cell.column]
        own = label.union(*map(label_words, column.path))
        if re.fullmatch("[0-9]{4}", name) and cell.period and name != str(cell.period.year):
            own |= {name}  # The year in which it falls due.
        own |= {"#pershare"} if cell.unit.endswith("per share") else set()
        change = cell.unit == "%" and bool(own & _CHANGE)
        scale = cell.scale or 1
        value = float(cell.value) * scale
        if value < 0 and "loss" in own and (gain := bracketed_gain(name)):
            own, value = own - {"loss"} | gain, -value
        alias = concept_words(cell.concept) if not column.path or own == label else frozenset()
        yield Fact(
            evidence,
            value=-abs(value) if loss else -value if offsets and value < 0 else value,
            step=10.0 ** int(cell.value.as_tuple().exponent) * scale,
            kind="percent" if cell.unit == "%" else "money" if _currencies(cell.unit) else "",
            label=own - _CHANGE if change else own,
            when=_changed_in(dated, at) if change and not cell.period else dated[at],
            shown=_shown(row, column.name, cell),
            scale=cell.scale,
            currencies=_currencies(cell.unit),
            beside=beside | ({"#shares", "share"} if cell.unit == "shares" else set()),
            around=around,
            narrowing=narrowing,
            alias=alias
            if measures(alias) and _plain_stems(name) & _plain_stems(cell.concept)
            else frozenset(),
            standing=_standing(statement, evidence.context),
            change=change,
            printed_negative=cell.value < 0,
        )


def _plain_stems(text: str) -> set[str]:
    return set(terms(re.sub("(?<=[a-z])(?=[A-Z])", " ", text))) - {"net", "total", "revenu", "sale", "expens"}


@lru_cache(maxsize=2_000)
def _is_statement(title: str) -> bool:
    plain = re.sub(r"(?i)^the ", "", tidy(title).strip(" :"))
    whole = _STATEMENT.fullmatch(plain.replace(" ", "").lower())
    return bool(whole) and not _MENTIONS_ONE.search(plain.partition("(")[0])


def _standing(statement: str, context: str) -> int:
    rank = ELSEWHERE if not statement else "consolidated" not in statement.replace(" ", "").lower()
    return rank + (ELSEWHERE + 1 if _EXHIBIT.search(context) else 0)


@lru_cache(maxsize=2_000)
def _kind_of_measure(title: str) -> Words:
    """The `subscription` of a table titled `Subscription revenue by segment`."""
    first = re.search(rf"([^\W\d]+) {MARK}", marked(tidy(title)))
    return words_of(first[1]) - _LEAD_IN - _STRUCTURE if first else frozenset()


def _changed_in(dated: list[When], at: int) -> When:
    """A column of changes stands after the two periods that it compares, or between them."""
    before = [each for each in dated[:at] if each.dated]
    if not before:
        return When()
    first_change = all(each.dated for each in dated[:at])
    return max(before[-2:], key=lambda each: each.year or 0) if first_change else When(back=-1)


@lru_cache(maxsize=200)
def _currencies(unit: str) -> frozenset[str]:
    if unit in ("", "%", "shares"):
        return frozenset()
    return frozenset(each.dimension for each in vocabulary("en").unit(unit.removesuffix(" per share")))


def _shown(row: TableRow, column: str, cell: Cell) -> str:
    scale = {1_000: " thousand", 10**6: " million", 10**9: " billion"}.get(cell.scale or 1, "")
    sign = cell.unit.removesuffix(" per share") if _currencies(cell.unit) else ""
    printed = cell.text if sign in cell.text else sign + cell.text
    printed += "%" if cell.unit == "%" and "%" not in printed else ""
    place = ", ".join(filter(None, [clip(" > ".join(filter(None, row.path[-2:])), 120), column]))
    return f"“{printed}{scale}” ({place})"


def _prose(evidence: Evidence) -> Iterator[Fact]:
    around = words_of(evidence.heading)
    lines = (line for line in evidence.text.split("\n") if re.search("[0-9]", line) and " | " not in line)
    for sentence in (each for line in lines for each in sentences(line)):
        if len(sentence) > _MAX_SENTENCE_CHARS or not re.search("[0-9]", sentence):
            continue
        for said in read_sentence(sentence).assertions:
            figure, reading = said.figure, said.figure.readings[0]
            negative = figure.negative or (said.direction < 0 if said.change else said.sign < 0)
            yield Fact(
                evidence,
                value=figure.amount(reading) * (-1 if negative else 1),
                step=10.0**-figure.number.decimals * reading.scale * reading.unit.factor,
                kind=dimension_of(figure),
                label=said.words,
                when=said.when,
                shown=f"“{figure.text}” (“{clip(sentence, 160)}”)",
                scale=reading.scale,
                currencies=frozenset(each.unit.dimension for each in figure.readings),
                around=around,
                change=said.change,
                said=said,
                sentence=sentence,
            )
