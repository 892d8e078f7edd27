"""Searching one run's sources, for single passages or for whole tables and sections."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

import numpy as np

from copydesk.contracts.library import Excerpts, Search
from copydesk.contracts.search import SearchRequest, SearchResult
from copydesk.contracts.sources import Excerpt, Passage
from copydesk.sources.owners import Owners, named_in
from copydesk_librarian.index.source_index import RECORD
from copydesk_librarian.search.browsing import SourceReader
from copydesk_librarian.search.embeddings import RunVectors
from copydesk_librarian.search.ranking import Ranking, Scope, subject_of
from copydesk_librarian.search.results import PassageGroup, ResultPage, runs_of
from copydesk_librarian.search.run_index import Array, IndexedSource, RunIndex, best
from copydesk_librarian.search.semantic import is_sentence

_USUAL_UNIT_CHARS = 600
_SMALL_SOURCE_SHARE = 3
_MOST_RECORDS = 25
_HITS_ASKED = 10
_LEAST_SHARE = 0.5


class Searcher:
    def __init__(self, held: Sequence[IndexedSource], earlier: "Searcher | None" = None) -> None:
        self.index: RunIndex = RunIndex(held, earlier.index if earlier else None)
        self.meaning: RunVectors | None = None
        self._held = held
        self._owners = Owners()
        self._sizes = [int(np.asarray(source.contents.chars).sum()) + len(source.contents) for source in held]

    def search(self, request: Search) -> Excerpts:
        """The best single passages."""
        if not self.index.offsets[-1]:
            return Excerpts()
        level, limit = self.index.passages, request.limit
        scope = self._scope(request, request.query, request.subject, without=request.without)
        ranking = Ranking(self.index, level, request.query, scope)
        exact = ranking.exact()
        # The second list makes up for hits that turn out to be copies.
        ranked = [*exact, *ranking.ordered(ranking.words, limit), *ranking.ordered(ranking.words, 2 * limit)]
        found = self._distinct(ranked, ranking.words)[:limit]
        if self.meaning:
            # A row is found by its words alone, so the best half of those hits always stands.
            sure = best(ranking.words, np.isin(np.arange(len(level.starts)), found), (limit + 1) // 2)
            near = self._near(ranking, ranking.own) * self.meaning.firsts(ranking.words)
            more = [*exact, *sure, *ranking.ordered(near, limit), *found]
            chosen = self._distinct(more, ranking.words)[:limit]
            order = {each: at for at, each in enumerate(dict.fromkeys([*found, *chosen]))}
            found = sorted(chosen, key=lambda each: (each not in exact, not ranking.own[each], order[each]))
        return Excerpts(excerpts=tuple(self._excerpt(each, ranking.words) for each in found))

    def look(self, request: SearchRequest) -> SearchResult:
        """Whole tables and stretches of prose, found by query or read by name, within a size."""
        wanted = request.wanted
        page = ResultPage(self._held, wanted.chars)
        reader = SourceReader(self._held, page)
        asked = len(wanted.read) + len(wanted.queries)
        for done, target in enumerate(wanted.read):
            reader.read(target, page.room // (asked - done))
        if wanted.queries and self.index.offsets[-1]:
            self._fill(page, request, reader.notes)
        extracts = page.extracts(self._scope(request, "", wanted.subject, about=request.about).owners)
        return SearchResult(extracts=(*reader.outlines, *extracts), notes=tuple(reader.notes))

    def _fill(self, page: ResultPage, request: SearchRequest, notes: list[str]) -> None:
        """Fill the page with hits. The queries take turns, so each one's best comes before any second."""
        wanted = request.wanted
        share = page.room // len(wanted.queries)
        scopes = [
            self._scope(request, query, wanted.subject, about=request.about) for query in wanted.queries
        ]
        found = [
            [*self._pieces(query, scope, share)] for query, scope in zip(wanted.queries, scopes, strict=True)
        ]
        small: list[PassageGroup] = []
        promised = 0
        lists: dict[tuple[int, int], PassageGroup] = {}
        for turn, pieces in enumerate(zip_longest(*found)):
            for at, piece in enumerate(pieces):
                if piece is None:
                    continue
                table = piece.source, self._held[piece.source].contents.tables[piece.positions[0]]
                owed = 0 if turn else int((len(found) - 1 - at) * share * _LEAST_SHARE)
                if (
                    self._held[piece.source].contents.kind_at(piece.positions[0]) == RECORD
                    and not piece.is_exact
                ):
                    is_full = table in lists and len(lists[table].positions) >= _MOST_RECORDS * len(found)
                    if (
                        not is_full
                        and page.new(piece.source, piece.positions)
                        and page.put(piece, onto=lists.get(table))
                    ):
                        lists.setdefault(table, piece)
                elif not page.put(piece, page.room - owed) and (table[1] >= 0 or not turn):
                    page.put_best(piece, min(page.room - owed, share) // (2 if turn else 1))
            if not turn:
                # A small source with a best hit is shown whole, after the hits, so room is kept for it.
                small = [
                    each
                    for each in pieces
                    if each and self._sizes[each.source] * _SMALL_SOURCE_SHARE <= share
                ]
                promised = min(
                    page.room, sum(self._sizes[each] for each in {group.source for group in small})
                )
                page.room -= promised
        page.room += promised
        for piece in small:
            self._put_whole(page, piece.source, piece.subject)
        self._put_all_if_they_fit(page, scopes[0], wanted.chars)
        if not page.pieces and any(found):
            notes.append(f"There are hits, but none fits in {wanted.chars:,} characters.")
        if len({scope.subject for scope in scopes}) == 1 and (subject := scopes[0].subject):
            page.pieces.sort(
                key=lambda group: not group.is_exact and scopes[0].owners[group.source] != subject
            )

    def _put_all_if_they_fit(self, page: ResultPage, scope: Scope, chars: int) -> None:
        """Show the sources whole, if together they fit on the page."""
        hit = {group.source for group in page.pieces}
        sources = [
            at
            for at in np.flatnonzero(scope.allowed).tolist()
            if not scope.subject or at in hit or scope.owners[at] == scope.subject
        ]
        if sum(self._sizes[at] for at in sources) <= chars:
            for at in sorted(sources, key=lambda at: scope.owners[at] != scope.subject):
                self._put_whole(page, at, scope.subject)

    def _put_whole(self, page: ResultPage, source: int, subject: str) -> None:
        contents = self._held[source].contents
        for run in runs_of(contents, page.new(source, range(len(contents)))):
            page.put(PassageGroup(source, run, subject))

    def _pieces(self, query: str, scope: Scope, chars: int) -> Iterator[PassageGroup]:
        """The query's hits, best first."""
        index, meaning = self.index, self.meaning
        units = Ranking(index, index.units, query, scope, in_phrases=True)
        passages = Ranking(index, index.passages, query, scope)
        scores, own_scores = units.words, passages.words
        if meaning and is_sentence(query) and self._is_for_prose(units, meaning):
            near = self._near(passages, passages.own)
            if (near * passages.allowed).any():
                scores = np.maximum.reduceat(near, index.units.starts)
                own_scores = np.where(own_scores > 0, own_scores, near)
        exact, likely = units.exact(), max(3, chars // _USUAL_UNIT_CHARS)
        for number in dict.fromkeys(
            [*exact, *units.ordered(scores, likely), *units.ordered(scores, 3 * likely)]
        ):
            source, positions = index.units.place(number)
            offset = index.offsets[source]
            matches = {at: score for at in positions if (score := float(own_scores[offset + at]))}
            yield PassageGroup(source, list(positions), scope.subject, matches, is_exact=number in exact)

    def _is_for_prose(self, units: Ranking, meaning: RunVectors) -> bool:
        """Whether to rank by meaning: only if no good hit is a table of figures.

        A small model matches the labels of such rows poorly.
        """
        hits = units.ordered(units.words, _HITS_ASKED)
        places = [self.index.units.place(each) for each in hits]
        tables = [
            self._held[source].contents[positions.start : positions.stop] for source, positions in places
        ]
        return not any(map(_is_mostly_figures, tables)) and all(meaning.covered[hits[:1]])

    def _near(self, ranking: Ranking, own: Array) -> Array:
        """How near each passage is in meaning. In the subject's own documents its name is ignored."""
        assert self.meaning
        near = self.meaning.of_passages(ranking.nameless)
        if ranking.nameless == ranking.query or not (ranking.allowed & ~own).any():
            return near
        return np.where(own, near, self.meaning.of_passages(ranking.query))

    def _scope(
        self,
        request: Search | SearchRequest,
        query: str,
        subject: str,
        *,
        about: str = "",
        without: Sequence[str] = (),
    ) -> Scope:
        named, barred = set(request.only), {each[:16] for each in without}
        allowed = [
            (not named or not named.isdisjoint((source.sha256, source.key, source.uri)))
            and (not request.kinds or source.kind in request.kinds)
            and source.key not in barred
            for source, _ in self._held
        ]
        chosen = subject or subject_of(query, request.subjects, about)
        sources = [source for source, _ in self._held]
        found = self._owners.of(sources, [*request.subjects, chosen], request.official_sites)
        # The user may have spelt a subject of the report in another way.
        same = {
            each for each in set(found) if chosen and named_in(each, [chosen]) and named_in(chosen, [each])
        }
        return Scope(
            np.array(allowed), [chosen if each in same else each for each in found], chosen, bool(subject)
        )

    def _excerpt(self, number: int, scores: Array) -> Excerpt:
        at, [position] = self.index.passages.place(number)
        source, contents = self._held[at]
        return Excerpt(
            id=source.passage_id(position),
            passage=contents[position],
            source=source,
            score=float(scores[number]),
        )

    def _distinct(self, numbers: Sequence[int], scores: Array) -> list[int]:
        """Drop repeats. A passage that a syndicated copy also has is given once, from the original."""
        found = {number: self._excerpt(number, scores) for number in dict.fromkeys(numbers)}
        originals = {each.passage.text for each in found.values() if not each.source.copy_of}
        distinct: dict[tuple[str, str, str], int] = {}
        for number, excerpt in found.items():
            if not (excerpt.source.copy_of and excerpt.passage.text in originals):
                origin = excerpt.source.copy_of or excerpt.source.sha256
                distinct.setdefault((origin, excerpt.passage.text, excerpt.passage.locator), number)
        return list(distinct.values())


def _is_mostly_figures(passages: Sequence[Passage]) -> bool:
    cells = [cell for passage in passages if (row := passage.row) for cell in row.cells]
    return 2 * sum(cell.value is not None for cell in cells) > len(cells)
