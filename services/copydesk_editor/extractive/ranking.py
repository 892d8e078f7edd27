"""Choosing the sentences and table rows that are closest to a question. Only words are compared."""

import math
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from copydesk.contracts.plan import Question
from copydesk.contracts.sources import AS_PRINTED, Excerpt, Passage
from copydesk.pipelines.questions import subjects_of
from copydesk.text import count_words, german, mentions, sentences, terms

_MIN_WORDS, _MAX_WORDS = 3, 120
_MARKUP = re.compile(r"[{}<>`|\\\ufffd]|\*\*|:::")
_FULL_STOP = re.compile(r"[.!:;。！：।][\"”’)]?(?:\[\w+\])*$")

_CONTEXT_WEIGHT = 0.5
"""How much a word counts if it is only in the passage, headings or title around a sentence."""
_SEARCH_WEIGHT = 0.3
"""How much the librarian's score counts, beside the share of the question's words."""
_SHARE_OF_BEST = 0.6
_NEAR_COPY = 0.6
_ALWAYS_ENOUGH = 3


class Quotation(NamedTuple):
    text: str
    excerpt: Excerpt
    score: float


def quotable(passage: Passage) -> list[str]:
    """The parts of a passage to quote: a whole row or printed table, or each sentence that has no markup."""
    if passage.kind != "prose":
        return [passage.text] if len(passage.fields) > 1 or AS_PRINTED in passage.locator else []
    found = (sentence for line in passage.text.splitlines() for sentence in sentences(line))
    return [text for text in found if _MIN_WORDS <= count_words(text) <= _MAX_WORDS and is_clean(text)]


def is_clean(text: str) -> bool:
    return _MARKUP.search(text) is None


class Ranker:
    """Scores a sentence by the share of the question's words that it has. Rare words count for more."""

    def __init__(self, question: Question, subjects: Sequence[str]) -> None:
        self._subject = question.subject
        self._rivals = [name for name in subjects if question.subject and name != question.subject]
        # A pipeline's own question comes with keywords, which say more about the answer than it does.
        self._by_keywords = not question.typed and bool(question.dimension or question.terms)
        wording = question.dimension if self._by_keywords else question.text
        ignored = set(terms(question.subject))
        if german.is_german(wording):
            ignored |= set(terms(" ".join(german.FUNCTION_WORDS)))
        words = [term for term in terms(wording) if term not in ignored]
        phrases = question.terms if self._by_keywords else ()
        keywords = [" ".join(terms(phrase)) or phrase for phrase in phrases]
        # A keyword such as "is a" has only stop words, so it is matched as it is written.
        self._literal = {phrase for phrase in phrases if not terms(phrase)}
        self.words = [*dict.fromkeys(filter(None, [*words, *keywords]))] or terms(question.subject)
        self._names = set(terms(" ".join(subjects_of(wording)))) - ignored if question.typed else set()
        self.queries = [", ".join(filter(None, [wording, *question.terms]))]
        if self._literal and question.subject:
            # The index has no stop words, so such sentences are found by the subject's name.
            self.queries.append(question.subject)

    def best(self, hits: Sequence[Excerpt], count: int, taken: Collection[str] = ()) -> list[Quotation]:
        """Up to `count` quotations, best first. Those in `taken` are used only if there is no other."""
        pool = self._scored([hit for hit in hits if hit.owner not in self._rivals])
        pool = [quotation for quotation in pool if quotation.text not in taken] or pool
        chosen: list[Quotation] = []
        for quotation in sorted(pool, key=lambda quotation: -quotation.score):
            if len(chosen) == count or (chosen and quotation.score < chosen[0].score * _SHARE_OF_BEST):
                break
            if not any(_is_near_copy(quotation.text, other.text) for other in chosen):
                chosen.append(quotation)
        return chosen

    def words_in(self, text: str) -> set[str]:
        """Those of the question's words and keywords that the text has."""
        stems = f" {' '.join(terms(text))} "
        literal = {phrase for phrase in self._literal if mentions(text, phrase)}
        return literal | {word for word in self.words if f" {word} " in stems}

    def _scored(self, hits: Sequence[Excerpt]) -> list[Quotation]:
        nearby = [self.words_in(f"{_surroundings(hit)} {hit.passage.text}") for hit in hits]
        weights = {
            word: math.log(2 + len(hits) / (1 + sum(word in words for words in nearby)))
            for word in set().union(*nearby)
        }
        top = max((hit.score for hit in hits), default=0) or 1
        found = []
        for hit, around in zip(hits, nearby, strict=True):
            for text in quotable(hit.passage):
                own = self.words_in(text)
                if not (self._is_on_topic(own, around, hit) and self._is_about_subject(text, hit)):
                    continue
                weight = sum(weights[word] * (1 if word in own else _CONTEXT_WEIGHT) for word in around)
                score = weight / sum(weights.values()) + _SEARCH_WEIGHT * hit.score / top
                # A line with no full stop is often a link, a caption or a question.
                is_statement = hit.passage.kind != "prose" or _FULL_STOP.search(text)
                found.append(Quotation(text, hit, score if is_statement else score * _CONTEXT_WEIGHT))
        return found

    def _is_on_topic(self, own: set[str], around: set[str], hit: Excerpt) -> bool:
        """Whether it has a keyword, all of a question's names, or with its context half of the words."""
        table = hit.passage.table
        heading = " ".join([*hit.passage.place.headings[-1:], table.title if table else ""])
        if self._by_keywords:
            return bool(own or self.words_in(heading))
        is_enough = len(around) >= min(len(self.words) / 2, _ALWAYS_ENOUGH)
        has_names = bool(self._names) and self._names <= own
        return has_names or (is_enough and bool(own or self.words_in(heading)))

    def _is_about_subject(self, text: str, hit: Excerpt) -> bool:
        """Whether it can be quoted under the subject's name with no risk that it describes a rival."""
        if any(mentions(text, rival) for rival in self._rivals):
            return False
        if not self._subject or hit.owner == self._subject or mentions(text, self._subject):
            return True
        for scope in (hit.passage.text, *reversed(hit.passage.place.headings), hit.context, hit.source.lead):
            if named := [name for name in (self._subject, *self._rivals) if mentions(scope, name)]:
                return named == [self._subject]
        return False


def _surroundings(hit: Excerpt) -> str:
    table = hit.passage.table
    return f"{hit.source.uri} {hit.context} {table.title if table else ''}"


def _is_near_copy(one: str, other: str) -> bool:
    """Whether two texts share most of their words. Texts that differ in a figure are never copies."""
    ours, theirs = set(terms(one)), set(terms(other))
    if any(map(str.isdigit, "".join(ours ^ theirs))):
        return False
    return len(ours & theirs) >= _NEAR_COPY * len(ours | theirs)
