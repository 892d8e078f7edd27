"""Choosing the sentences that best answer a question."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from copydesk.contracts.plan import Question
from copydesk.contracts.sources import Excerpt, Source
from copydesk.text import count_words, mentions, terms
from copydesk_editor.extractive.planning import related
from copydesk_editor.extractive.quotable import quotable

_ASKING = frozenset(terms("compare versus vs best better suit choose tell explain describe say really many"))
_CONDITIONAL = re.compile(
    r"(if|when|once|to|for|in order|since|because|while|after|before|with|as|use)\b", re.I
)
_SETTING = re.compile(r"\w[._]\w+[._]\w|[a-z]_[a-z]|\b[a-z]+[A-Z]\w+")
_ADDRESSES_READER = re.compile(r"\b(you|your|should|must|recommend\w*|need to)\b", re.I)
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
        hints = question.terms or related(wording)
        self._hints = {phrase: stems for phrase in hints if (stems := terms(phrase))}
        self.query = " ".join([wording, *hints, question.subject if self._defines else ""])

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
            pool = [each for each in pool if not _alike(each, pick)]
        return chosen

    def _candidates(self, hit: Excerpt, rank: float) -> Iterator[Candidate]:
        headings = self._relevance(hit.passage.locator.rpartition(" > ")[2] or hit.source.title)
        for position, text in enumerate(quotable(hit.passage)):
            about = self._about(text, hit)
            relevance = self._relevance(text) + 4 * self._is_definition(text)
            row = hit.passage.kind == "row"
            if not about or not relevance or (len(self._topic) > 3 and relevance + headings < 1.6):
                continue
            score = (relevance + 0.7 * min(headings, 2) + 0.6 * (1 - rank) + 0.2 * (position == 0)) * about
            score *= 0.75 ** (bool(_CONDITIONAL.match(text)) + bool(_ADDRESSES_READER.search(text)) + row)
            score *= 0.7 ** min(len(_SETTING.findall(text)), 3) * min(1, 32 / count_words(text)) ** 0.7
            yield Candidate(text, hit, score, frozenset(terms(text)))

    def _relevance(self, text: str) -> float:
        stems = terms(text)
        spaced = f" {' '.join(stems)} "
        hinted = sum(f" {' '.join(phrase)} " in spaced for phrase in self._hints.values())
        return float((1.2 * len(self._topic & set(stems)) + 0.8 * hinted) ** 0.8)

    def _is_definition(self, text: str) -> bool:
        pattern = rf"(\w+ )?{re.escape(self._subject)}\W?( \w+)? (is|are) (an?|the) "
        return self._defines and re.match(pattern, text, re.IGNORECASE) is not None

    def _about(self, text: str, hit: Excerpt) -> float:
        """How surely the sentence is about the subject: 0 if it may be about another."""
        if not self._subject:
            return 1
        if any(mentions(text, rival) for rival in self._rivals):
            return 0
        owner = self._owner(hit.source)
        if mentions(text, self._subject):
            return 1.35 if owner == self._subject else 0.7 if owner else 1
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


def _alike(one: Candidate, other: Candidate) -> bool:
    """Sentences that differ in a figure are both worth having, even if that is all they differ in."""
    if any(map(str.isdigit, "".join(one.words ^ other.words))):
        return False
    return len(one.words & other.words) >= _ALIKE * len(one.words | other.words)
