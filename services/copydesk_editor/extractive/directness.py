"""How directly a quotation answers a typed question. Most do not, and then nothing is quoted."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from copydesk.contracts.sources import Excerpt
from copydesk.text import count_words, mentions, terms
from copydesk_editor.extractive.quotable import answering
from copydesk_editor.extractive.ranking import Candidate
from copydesk_editor.extractive.values import AMOUNT, HOW_MANY, OCCASION, PERSON
from copydesk_editor.extractive.wanted import Thing, Wanted, stemmed

_ENOUGH = 0.72
"""Of the question's words, by weight."""
_IN_A_HEADING, _NEARBY, _SLIGHT = 0.8, 0.55, 0.2
_A_NAME = 0.4
"""It has to be there, but says little of whether the rest is answered."""
_A_PHRASE = 6
_OF_A_LABEL = 0.2
_DIVISION = r"(Article|Section|Clause|Rule|Paragraph|Chapter|Annex|Note|Item|Table|Figure)"
_REFERENCE = re.compile(rf"{_DIVISION}s? (\d+)(?:\(\w+\))*(?: (to|and|or) (\d+))?", re.IGNORECASE)
_NAMED_DIVISION = re.compile(rf"{_DIVISION} (\d+)\.? (.+)", re.IGNORECASE)
_DUTY = re.compile(r"\b(must|shall|required|obliged|mandatory)\b", re.IGNORECASE)
_AN_EXAMPLE = re.compile(r"\b(for example|for instance|e\.g\.|suppose|imagine|let's)", re.IGNORECASE)
_SUPPOSING = re.compile(r"^If [^,]*,")
_A_COUNT_OF = re.compile(
    r"(?:((?:\w+ ){1,4}?)(?:is|are|was|were|of|to|at) |(\w+ed ))(?:about |approximately |some |over )?"
    r"\d(?![\d.,]* ?(?:%|percent))"
)
_A_DATE = re.compile(r"\b(?:[A-Z][a-z]+(?: \d\d?,)?|(?i:in|since|during|fiscal|year)) (?:19|20)\d\d\b")
_A_COLUMN = re.compile(r"(?:^|\| )[^|:]+: ")
_OF_THE_WHOLE = frozenset(terms("total net consolidated"))


class Directness:
    def __init__(
        self, wanted: Wanted, hits: Sequence[Excerpt], about: Callable[[str, Excerpt], float]
    ) -> None:
        self._wanted, self._hits, self._about = wanted, hits, about
        said = [stemmed(f"{each.context} {each.passage.text}") for each in hits]
        # A word that most hits have tells little, and one that none has is what the sources lack.
        self._weights = {
            thing: (_SLIGHT if thing.slight else _A_NAME if thing.is_name else 1)
            * (1 + 0.35 * math.log((len(said) + 1) / (sum(thing.within(each) > 0 for each in said) + 1)))
            for thing in wanted.things
        }
        self._divisions = {
            (each.source.key, named[1].lower(), int(named[2])): named[3]
            for each in hits
            for heading in each.passage.locator.split(" > ")
            if (named := _NAMED_DIVISION.fullmatch(heading))
        }

    def candidates(self) -> list[Candidate]:
        """Best first."""
        found = [each for hit in self._hits for each in self._of(hit)] if self._weights else []
        largest = max((_size(each.excerpt) for each in found), default=0)
        if self._wanted.value is AMOUNT and largest:
            # Of rows that are labelled alike, the largest is the whole and the others are its segments.
            found = [replace(c, score=c.score * (1 + 0.3 * _size(c.excerpt) / largest)) for c in found]
        return sorted(found, key=lambda each: -each.score)

    def _of(self, hit: Excerpt) -> Iterator[Candidate]:
        passage, wanted = hit.passage, self._wanted
        title = passage.table.title if passage.table else ""
        for text in answering(passage):
            if not all(mentions(f"{text} {title} {hit.context}", each) for each in wanted.exact):
                continue
            if not self._has_the_value(text, hit):
                continue
            headings = f"{hit.source.uri} {hit.context} {title} {self._referred_to(text, hit)}"
            own, above, near = stemmed(text), stemmed(headings), stemmed(passage.text)
            if not all(
                each.within(own + above + near + stemmed(hit.source.lead))
                for each in wanted.things
                if each.is_name
            ):
                continue
            covered = self._share(
                {
                    each: max(
                        each.within(own), _IN_A_HEADING * each.within(above), _NEARBY * each.within(near)
                    )
                    for each in wanted.things
                }
            )
            itself = self._share({each: each.within(own) for each in wanted.things})
            if self._is_its_section(hit):
                covered = max(covered, _ENOUGH)
            elif covered < _ENOUGH or not (itself or wanted.value):
                continue
            if not (about := self._about(text, hit)):
                continue
            if not self._keeps_a_phrase(text, hit):
                continue
            section = stemmed(" ".join([*passage.locator.split(" > ")[-2:], title]))
            score = covered**2 * min(about, 1) * (1 + 0.3 * itself + 0.3 * self._in_order(text))
            score *= 1 + 0.5 * self._share({each: each.within(section) for each in wanted.things})
            score *= self._as_a_row(hit) if passage.kind == "row" else self._as_a_sentence(text)
            if score:
                yield Candidate(text, hit, score, frozenset(terms(text)))

    def _is_its_section(self, hit: Excerpt) -> bool:
        """What stands under "Backups" answers "How do backups work?" without saying the word."""
        topic = {each.stem for each in self._wanted.things if not (each.slight or each.is_name)}
        heading = set(terms(hit.passage.locator.rpartition(" > ")[2]))
        return self._wanted.is_open and bool(topic) and heading == topic

    def _has_the_value(self, text: str, hit: Excerpt) -> bool:
        wanted = self._wanted
        if wanted.value is None or (wanted.value is AMOUNT and _size(hit)):
            return True
        # A figure in "If the port is 80, ..." is only supposed, and one in "Article 12" is no value.
        stated = _REFERENCE.sub("", text if wanted.value is OCCASION else _SUPPOSING.sub("", text))
        if wanted.value is PERSON:
            return self._names_its_holder(_A_COLUMN.sub("", text) if hit.passage.row else text)
        if wanted.value is HOW_MANY and (row := hit.passage.row):
            return any(c.amount is not None and c.amount % 1 == 0 and c.unit != "%" for c in row.cells)
        if wanted.value is not HOW_MANY or hit.passage.kind == "row":
            return wanted.value.search(stated) is not None
        stated = _A_DATE.sub("", stated)
        # "80 employees", "a staff of 80" and "employed 80" count them. "Employees bought 80 shares" does not.
        after = (" ".join(stated[each.start() :].split()[:4]) for each in HOW_MANY.finditer(stated))
        before = (each[1] or each[2] for each in _A_COUNT_OF.finditer(stated))
        return any(wanted.things[0].within(stemmed(each)) for each in (*after, *before))

    def _names_its_holder(self, text: str) -> bool:
        """A name counts only beside the role or the deed that was asked about."""
        beside = (
            " ".join([*text[: each.start()].split()[-_A_PHRASE:], *text[each.end() :].split()[:_A_PHRASE]])
            for each in PERSON.finditer(text)
        )
        things = [each for each in self._wanted.things if not each.is_name] or self._wanted.things
        return any(thing.within(stemmed(each)) for each in beside for thing in things)

    def _keeps_a_phrase(self, text: str, hit: Excerpt) -> bool:
        """A long sentence can have "log" at one end and "retention" at the other, and not be on either."""
        things = [each for each in self._wanted.things if not (each.slight or each.is_name)]
        if len(things) < 3 or hit.passage.kind == "row":
            return True
        words = re.findall(r"[^\W_]+", text)
        spans = [" ".join(words[at : at + _A_PHRASE]) for at in range(len(words))]
        places = [stemmed(each) for each in (*spans, hit.context)]
        return any(
            one.within(each) and next_.within(each) for one, next_ in pairwise(things) for each in places
        )

    def _share(self, found: dict[Thing, float]) -> float:
        return sum(self._weights[each] * how for each, how in found.items()) / sum(self._weights.values())

    def _in_order(self, text: str) -> float:
        """The share of the question's pairs of words that stand together here too."""
        pairs = set(pairwise(each.stem for each in self._wanted.things))
        return len(pairs & set(pairwise(terms(text)))) / len(pairs) if pairs else 0

    def _as_a_sentence(self, text: str) -> float:
        binds = _DUTY.search(self._wanted.text) and _DUTY.search(text)
        length = min(1, 35 / count_words(text)) ** 0.3
        return float(length * (1.2 if binds else 1) * (0.7 if _AN_EXAMPLE.search(text) else 1))

    def _as_a_row(self, hit: Excerpt) -> float:
        """A label that says more than was asked is another line: "Deferred revenue" is not the revenue."""
        row = hit.passage.row
        label = [each for each in terms(" ".join(row.path) if row else "") if each not in _OF_THE_WHOLE]
        names = {each.stem for each in self._wanted.things if each.is_name}
        label = [each for each in label if each not in names]
        asked = {word for each in self._wanted.things for word in terms(" ".join([each.word, *each.others]))}
        if not (self._wanted.value or self._wanted.exact):
            return 0.7
        if not asked.intersection(label):
            return 0.8
        share = sum(each in asked for each in label) / len(label)
        return 0.6 + 0.8 * share if share >= _OF_A_LABEL or self._wanted.exact else 0

    def _referred_to(self, text: str, hit: Excerpt) -> str:
        """A sentence on "a request under Articles 4 to 6" is also on what those Articles are headed."""
        headings = []
        for kind, first, joint, last in _REFERENCE.findall(text):
            ends = [int(first), int(last or first)]
            headings += [
                heading
                for (key, division, number), heading in self._divisions.items()
                if (key, division) == (hit.source.key, kind.lower())
                and (ends[0] <= number <= ends[1] if joint == "to" else number in ends)
            ]
        return " ".join(headings)


def _size(hit: Excerpt) -> float:
    """The largest sum of money in a row."""
    cells = hit.passage.row.cells if hit.passage.row else ()
    sums = (each for each in cells if each.unit and "%" not in each.unit and "share" not in each.unit)
    return max((abs(float(each.amount or 0)) for each in sums), default=0)
