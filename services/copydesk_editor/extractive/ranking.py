"""Choosing the sentences that best answer a question."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from copydesk.contracts.plan import Question
from copydesk.contracts.sources import Excerpt, Source
from copydesk.text import count_words, german, mentions, terms
from copydesk_editor.extractive.planning import related
from copydesk_editor.extractive.quotable import quotable
from copydesk_editor.extractive.values import PRICE

_ASKING = frozenset(terms("compare versus vs best better suit choose tell explain describe say really many"))
_CONDITIONAL = re.compile(
    r"(if|when|once|to|for|in order|since|because|while|after|before|prior|with|as)\b", re.I
)
_SETTING = re.compile(r"\w[._]\w+[._]\w|[a-z]_[a-z]|\b[a-z]+[A-Z]\w+")
_ADDRESSES_READER = re.compile(r"\b(you|your|should|must|recommend\w*|need to)\b", re.I)
_GENERAL = re.compile(r"overview|introduction|what is|nutshell|concepts|basics|key |summary|features", re.I)
_NOT_OF_CHARGE = re.compile(
    r"(?<=\w[-–])free\b|\bfree(?= (?:to|from|of (?!charge)|up|space|disk|memory)\b|-)", re.I
)
_PRICING = frozenset(terms("price pricing cost plan"))
_OF_PAYING = re.compile(r"\b(price[sd]?|pricing|billed|billing|fees?)\b", re.I)
_A_TIER = re.compile(
    r"\b(paid|free) (\w+ )?(plan|tier|edition|subscription)s?\b|[$€£] ?\d[\d.,]* ?(per|an?|/) ?\w", re.I
)
_INTRODUCES = re.compile(r"([A-Z]\w+) is an? ")
_SHORTEST_HEAD = 5
_SHARE_OF_BEST = 0.45
_ALIKE = 0.55


@dataclass(frozen=True)
class Candidate:
    text: str
    excerpt: Excerpt
    score: float
    words: frozenset[str]


class Ranking:
    def __init__(self, question: Question, subjects: Sequence[str]) -> None:
        self._subject = question.subject
        self._rivals = [each for each in subjects if question.subject and each != question.subject]
        names = {term for each in subjects for term in terms(each)}
        self._defines = "is a" in question.terms
        # A template's own wording says less about the answer than the terms that come with it.
        wording = question.dimension or ("" if question.terms else question.text)
        self._topic = set(terms(wording)) - names - _ASKING
        self._is_a_cell = bool(question.dimension)
        self._prices = bool(self._topic) and self._topic <= _PRICING
        self._heads: set[str] = set()
        if german.is_german(wording):
            self._topic -= set(terms(" ".join(german.FUNCTION_WORDS)))
            self._heads = {term for term in self._topic if len(term) >= _SHORTEST_HEAD}
        hints = question.terms or related(wording)
        self._hints = {
            " ".join(stems) for phrase in hints if not self._topic.issuperset(stems := terms(phrase))
        }
        self.queries = [", ".join(filter(None, [wording, *hints]))]
        if self._defines:
            # A definition is short and uses one of the words, so a search for all of them would miss it.
            self.queries += [f"{question.subject} {hint}" for hint in hints]

    def best(self, hits: Sequence[Excerpt], count: int, taken: Collection[str] = ()) -> list[Candidate]:
        """Each pick makes those like it, and its neighbours, less worth having."""
        pool = [each for rank, hit in enumerate(hits) for each in self._candidates(hit, rank / len(hits))]
        pool = [each for each in pool if each.text not in taken] or pool
        floor = max((each.score for each in pool), default=0) * _SHARE_OF_BEST
        pool = [each for each in pool if each.score >= floor]
        chosen: list[Candidate] = []
        places: Counter[str] = Counter()
        while pool and len(chosen) < count:
            pick = max(pool, key=lambda each: each.score * 0.85 ** places[_place(each)])
            chosen.append(pick)
            places[_place(pick)] += 1
            pool = [each for each in pool if not alike(each, pick)]
        return chosen

    def definitions(self, hits: Sequence[Excerpt], count: int) -> list[Candidate]:
        """For a question that names the subject and nothing else."""
        found = {
            text: Candidate(text, hit, 1, frozenset(terms(text)))
            for hit in hits
            for text in quotable(hit.passage)
            if self._subject and self._is_definition(text) and self.about(text, hit)
        }
        return [*found.values()][:count]

    def _candidates(self, hit: Excerpt, rank: float) -> Iterator[Candidate]:
        *above, heading = [hit.source.title, *hit.passage.locator.split(" > ")]
        # A section that is about the topic beats a mention in passing, and a general one beats a deep one.
        section = min(self._relevance(heading), 1.5) + 0.7 * min(self._relevance(" ".join(above)), 1.2)
        section += 0.6 * bool(_GENERAL.search(heading))
        depth = 0.92 ** max(hit.passage.locator.count(" > ") - 1, 0)
        for position, text in enumerate(quotable(hit.passage)):
            about, relevance = self.about(text, hit), self._relevance(text)
            if self._defines:
                relevance = (
                    3 + relevance if self._is_definition(text) else 0.5 * relevance * self._leads(text)
                )
            if not (self._defines or self._is_on_the_point(text, hit)):
                continue
            if not about or not relevance or (len(self._topic) > 3 and relevance + section < 1.5):
                continue
            score = (relevance + 0.7 * section + 0.6 * (1 - rank) + 0.2 * (position == 0)) * about * depth
            score *= 0.8 ** (bool(_CONDITIONAL.match(text)) + bool(_ADDRESSES_READER.search(text)))
            score *= 0.7 ** min(len(_SETTING.findall(text)), 3) * min(1, 32 / count_words(text)) ** 0.7
            score *= (1.15 if self._leads(text) else 1) * (0.5 if hit.passage.kind == "row" else 1)
            yield Candidate(text, hit, score, frozenset(terms(text)))

    def _is_on_the_point(self, text: str, hit: Excerpt) -> bool:
        """One of the search words alone may be there in another sense: "if you plan to" names no plan."""
        headings = " ".join(hit.passage.locator.split(" > ")[-1 if self._is_a_cell else -2 :])
        if not self._prices:
            # A cell stands alone, where a paragraph under a heading on its topic can be read with others.
            on_topic = not self._is_a_cell and self._relevance(headings) > 0
            return on_topic or self._relevance(f"{text} {headings}") >= 1
        placed = mentions(text, self._subject) or _OF_PAYING.search(f"{hit.source.uri} {hit.context}")
        tier = _A_TIER.search(text)
        return bool(tier or (placed and (PRICE.search(text) or _OF_PAYING.search(text))))

    def _leads(self, text: str) -> bool:
        """Whether the sentence opens with the subject, and so is a statement about it."""
        return bool(self._subject) and mentions(" ".join(text.split()[:3]), self._subject)

    def _relevance(self, text: str) -> float:
        stems = terms(_NOT_OF_CHARGE.sub("", text))
        # A German compound is a kind of its last part: `Jahresumsatz` answers a question on `Umsatz`.
        stems = [next((head for head in self._heads if stem.endswith(head)), stem) for stem in stems]
        spaced = f" {' '.join(stems)} "
        hinted = sum(1.3 if " " in phrase else 0.9 for phrase in self._hints if f" {phrase} " in spaced)
        return float((len(self._topic & set(stems)) + hinted) ** 0.8)

    def _is_definition(self, text: str) -> bool:
        pattern = rf"(\w+ )?{re.escape(self._subject)}\W? (is|are) (an?|the) "
        return re.match(pattern, text, re.IGNORECASE) is not None

    def about(self, text: str, hit: Excerpt) -> float:
        """How surely the sentence is about the subject: 0 if it may be about another."""
        if not self._subject:
            return 1
        if any(mentions(text, rival) for rival in self._rivals):
            return 0
        owner = self._owner(hit.source)
        compares = any(mentions(hit.source.title, rival) for rival in self._rivals)
        if mentions(text, self._subject):
            # A rival's words count only where they are plainly about the subject.
            if owner not in (None, self._subject):
                return 0.6 * self._leads(text)
            return 0.8 if compares else 1.2
        # It introduces something else, which the source only mentions in passing.
        if (other := _INTRODUCES.match(text)) and not set(terms(other[1])) <= set(terms(hit.context)):
            return 0
        heading = hit.passage.locator.rpartition(" > ")[2]
        around = f"{hit.context} {hit.passage.text}"
        if any(mentions(around, rival) for rival in self._rivals):
            alone = not any(mentions(f"{heading} {hit.passage.text}", rival) for rival in self._rivals)
            return 0.8 if alone and mentions(heading, self._subject) else 0
        return float(owner == self._subject or mentions(around, self._subject))

    def _owner(self, source: Source) -> str | None:
        """The subject that the source's address names first or, failing that, its title or its opening."""
        names = [self._subject, *self._rivals]
        for label in (*source.uri.split("/"), source.title, source.lead):
            if named := [name for name in names if mentions(label, name)]:
                return named[0] if len(named) == 1 else None
        return None


def _place(candidate: Candidate) -> str:
    return f"{candidate.excerpt.source.key} {candidate.excerpt.passage.locator}"


def alike(one: Candidate, other: Candidate) -> bool:
    """Sentences that differ in a figure are both worth having, even if that is all they differ in."""
    if any(map(str.isdigit, "".join(one.words ^ other.words))):
        return False
    return len(one.words & other.words) >= _ALIKE * len(one.words | other.words)
