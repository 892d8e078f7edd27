"""Finds, among all the rows of a document, those that a sentence's figures must be held against."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from copydesk.contracts.sources import Passage
from copydesk.rules.binding.assertions import REVENUE, Assertion, Sentence
from copydesk.rules.binding.facts import bracketed_gain, concept_words, label_words
from copydesk.rules.binding.lexicon import Words, measures
from copydesk.rules.binding.naming import named_in
from copydesk.rules.binding.periods import names_years_by_start
from copydesk.rules.breach import OPENING_PASSAGES

_MOST_ROWS = 400


class RowIndex:
    """By the words that could name a row. Figures choose nothing, or a wrong one would fetch its own."""

    def __init__(self, passages: Sequence[Passage], about: str) -> None:
        self._about = about
        self._opening = [each.text if each.kind == "prose" else "" for each in passages[:OPENING_PASSAGES]]
        self._calendar = [at for at, each in enumerate(passages) if names_years_by_start(each.text)][:1]
        self._rows: dict[str, set[int]] = defaultdict(set)
        self._labels: dict[int, Words] = {}
        table, shared = None, frozenset[str]()
        for at, passage in enumerate(passages):
            if not (passage.table and (row := passage.row)):
                continue
            if passage.table is not table:
                table = passage.table
                headers = [part for each in table.columns for part in (each.name, *each.path)]
                titles = [table.title, passage.locator.rpartition(" > ")[2]]
                shared = frozenset[str]().union(*map(label_words, [*titles, *headers]))
            cells = (
                concept_words(each.concept) if each.value is not None else label_words(each.text[:80])
                for each in row.cells
            )
            per_share = {"#pershare"} if any(each.unit.endswith("per share") for each in row.cells) else set()
            self._labels[at] = label_words(row.path[-1]) if row.path else frozenset()
            labels = (label_words(each) | bracketed_gain(each) for each in row.path)
            for word in shared.union(per_share, *labels, *cells):
                self._rows[word].add(at)

    def candidates(self, sentence: Sentence) -> list[int]:
        """Positions among the passages, with those that introduce its subject and name its fiscal years."""
        unknown = sentence.subject - named_in(self._about, sentence.subject)
        introducing = [
            at for at, text in enumerate(self._opening) if unknown and named_in(text, unknown) == unknown
        ]
        found = {*introducing[:1], *self._calendar}
        for words in {each for said in sentence.assertions for each in _wordings(said)}:
            wanted = (
                words - named_in(self._about, words & sentence.names) - (unknown if introducing else set())
            )
            rows = set.intersection(*(self._rows.get(each, set()) for each in wanted)) if wanted else set()
            found.update(sorted(rows, key=lambda at: (len(self._labels[at] - words), at))[:_MOST_ROWS])
        return sorted(found)


def _wordings(said: Assertion) -> Iterator[Words]:
    segment = said.words - measures(said.words)
    yield from said.parts or [said.words]
    if measures(said.words):
        yield measures(said.words)
    if said.margin:
        yield segment | REVENUE
    yield from filter(None, [said.base, said.versus])
