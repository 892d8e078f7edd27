"""Answering a question that a person typed: with what plainly answers it, or not at all."""

from collections.abc import Sequence
from decimal import Decimal

from copydesk.contracts.plan import Answer, Finding, Groundwork, Question
from copydesk.contracts.sources import Excerpt
from copydesk.service.library import Library
from copydesk.text import clip, mentions
from copydesk_editor.extractive.directness import Directness
from copydesk_editor.extractive.quotable import list_items
from copydesk_editor.extractive.ranking import Candidate, Ranking, alike
from copydesk_editor.extractive.values import AMOUNT
from copydesk_editor.extractive.wanted import Wanted, clauses, items, refers_back, stemmed, wanted

_HITS, _FEW_HITS = 200, 40
_MOST_FOR_A_VALUE = 3
_SHARE_OF_BEST, _SHARE_IF_OPEN = 0.9, 0.7
_SHARE_ELSEWHERE = 0.6
_MOST_ITEMS = 15


class TypedQuestion:
    def __init__(
        self,
        library: Library,
        question: Question,
        subjects: Sequence[str],
        report: Groundwork | None,
        request: str = "",
    ) -> None:
        self._library, self._question, self._subjects = library, question, subjects
        self._scene = request if request and refers_back(question.text) else question.text
        self._report = report or Groundwork()
        self._searches: list[str] = []

    async def answer(self, count: int) -> Answer:
        """Each thing that it asks is answered or left open by itself."""
        question = self._question
        named = [each for each in self._subjects if mentions(question.text, each)]
        subjects = [question.subject] if question.subject or len(named) < 2 else named
        found: dict[str, list[Candidate]] = {}
        for subject in subjects:
            for clause in clauses(question.text):
                for piece, picks in (await self._clause(clause, subject, count)).items():
                    found[f"{subject}: {piece}" if len(subjects) > 1 else piece] = picks
        findings = [each for picks in found.values() for pick in picks for each in await self._quoted(pick)]
        unanswered = "; ".join(piece.rstrip("?") for piece, picks in found.items() if not picks)
        return Answer(
            question=question.id,
            findings=tuple(dict.fromkeys(findings)),
            confidence="medium" if findings else "low",
            searches=tuple(dict.fromkeys(self._searches)),
            unknown=(f"{question.text} ({unanswered})",) if findings and unanswered else (),
        )

    async def _clause(self, clause: str, subject: str, count: int) -> dict[str, list[Candidate]]:
        whole = wanted(clause, self._subjects, self._scene)
        picks = await self._best(whole, subject, count)
        listed = {each.text: each for each in items(clause, self._subjects, self._scene)}
        # "Research and development" is one thing, as a source that says it just so shows.
        if len(listed) < 2 or any(_joins(clause, each.text) for each in picks):
            return {clause: picks}
        apart = {
            each: await self._best(asked, subject, max(2, count // len(listed)))
            for each, asked in listed.items()
        }
        joined = [pick for each in apart.values() for pick in each if _joins(clause, pick.text)]
        return {clause: joined or picks} if joined or (picks and not whole.value) else apart

    async def _best(self, asked: Wanted, subject: str, count: int) -> list[Candidate]:
        ranking = Ranking(self._question.model_copy(update={"subject": subject}), self._subjects)
        hits = await self._hits(asked, subject)
        if not asked.things:
            return ranking.definitions(hits, count)
        found = []
        for each in Directness(asked, hits, ranking.about).candidates():
            if not each.text.endswith(":") or await self._items(each):
                found.append(each)
            if len(found) == _FEW_HITS:
                break
        floor = found[0].score * (_SHARE_IF_OPEN if asked.is_open else _SHARE_OF_BEST) if found else 0
        picks: list[Candidate] = []
        for each in found:
            # Another source that says every word of it may give another value, which the reader must see.
            seconds = (
                not asked.is_open
                and all(thing.within(stemmed(each.text)) for thing in asked.things)
                and all(each.excerpt.source != pick.excerpt.source for pick in picks)
            )
            good = each.score >= floor or (seconds and each.score >= found[0].score * _SHARE_ELSEWHERE)
            if good and not any(_repeats(each, pick) for pick in picks):
                picks.append(each)
        return picks[: count if asked.is_open else min(count, _MOST_FOR_A_VALUE)]

    async def _hits(self, asked: Wanted, subject: str) -> list[Excerpt]:
        words = (
            " ".join(dict.fromkeys([*asked.exact, *(each.word for each in asked.things)]))
            or f"{subject} is a"
        )
        self._searches.append(clip(f"{subject} {words}" if asked.things else words, 300))
        others = [other for each in asked.things for other in each.others]
        queries = {f"{words} {' '.join(others)}": _HITS} if others else {}
        queries |= {f"total {words}": _FEW_HITS} if asked.value is AMOUNT else {}
        found = {
            hit.id: hit
            for query, limit in {words: _HITS, **queries}.items()
            for hit in await self._library.search(
                query, limit=limit, subject=subject, kinds=self._question.kinds
            )
        }
        near = (
            each for each in self._report.claims if any(mentions(each.text, t.word) for t in asked.things)
        )
        found |= await self._library.read(passage for each in near for passage in each.citations)
        rejected = {loser for _, loser in self._report.decided}
        return [each for each in found.values() if each.id not in rejected]

    async def _quoted(self, pick: Candidate) -> list[Finding]:
        listed = await self._items(pick) if pick.text.endswith(":") else []
        return [Finding(text=pick.text, citations=(pick.excerpt.id,)), *listed]

    async def _items(self, lead_in: Candidate) -> list[Finding]:
        """None of a list that is too long to give whole, since half a list reads as all of it."""
        source, at = lead_in.excerpt.source, int(lead_in.excerpt.id.partition(":")[2])
        ids = [source.passage_id(at + step) for step in range(_MOST_ITEMS + 2)]
        read = await self._library.read(ids)
        listed = list_items(lead_in.text, [read[each] for each in ids if each in read])
        return listed if len(listed) <= _MOST_ITEMS else []


def _repeats(one: Candidate, other: Candidate) -> bool:
    """A filing prints the same row in several tables, each with its own headers."""
    ours, theirs = (_figures(each.excerpt) for each in (one, other))
    same_row = len(ours & theirs) > 1 and one.excerpt.passage.table != other.excerpt.passage.table
    return same_row or alike(one, other) or one.text in other.text or other.text in one.text


def _figures(hit: Excerpt) -> set[Decimal]:
    cells = hit.passage.row.cells if hit.passage.row else ()
    return {abs(each.amount) for each in cells if each.amount and each.unit != "%"}


def _joins(clause: str, text: str) -> bool:
    words = clause.rstrip("?.").split()
    joints = [" ".join(words[at - 1 : at + 2]) for at, word in enumerate(words) if at and word == "and"]
    return bool(joints) and all(mentions(text, each) for each in joints)
