"""Comparing two versions of a run's sources, passage by passage."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from copydesk.contracts.refresh import PassageTrace, SourceChange, SourceComparison
from copydesk.contracts.sources import Passage, Source, split_passage_id
from copydesk.text import terms

_ALIKE = 0.4
_MOST_COMPARED = 300


class SourceVersion(NamedTuple):
    source: Source
    passages: Sequence[Passage]


def by_name(versions: Iterable[SourceVersion]) -> dict[str, SourceVersion]:
    """Index versions by URI. Where several share one, the later ones get an apostrophe."""
    named: dict[str, SourceVersion] = {}
    for edition in versions:
        name = edition.source.uri
        while name in named:
            name += "'"
        named[name] = edition
    return named


def compare(
    before: Mapping[str, SourceVersion], now: Mapping[str, SourceVersion], passages: Iterable[str]
) -> SourceComparison:
    """Find which sources changed, and where each of the cited `passages` went.

    Both versions are by URI. A source that was only renamed is the same source.
    """
    by_key = {each.source.key: each for each in now.values()}
    old_keys = {each.source.key for each in before.values()}
    successors = {uri: by_key.get(old.source.key) or now.get(uri) for uri, old in before.items()}
    changes = [
        SourceChange(uri=uri, change="changed" if new else "vanished")
        for uri, new in successors.items()
        if new is None or _differs(before[uri].source, new.source)
    ]
    added = [
        each.source for uri, each in now.items() if uri not in before and each.source.key not in old_keys
    ]
    fresh = [source.sha256 for source in added]
    for uri, new in successors.items():
        if new and new.source.key != before[uri].source.key:
            known = {passage.text for passage in before[uri].passages}
            fresh += (
                new.source.passage_id(at) for at, one in enumerate(new.passages) if one.text not in known
            )
    tracers = {old.source.key: _Tracer(old, successors[uri]) for uri, old in before.items()}
    traces = {}
    for passage_id in passages:
        key, position = split_passage_id(passage_id)
        if key in tracers and position is not None:
            traces[passage_id] = tracers[key].trace(position)
    changes += [SourceChange(uri=source.uri, change="new") for source in added]
    return SourceComparison(sources=tuple(changes), traces=traces, fresh=tuple(fresh))


def _differs(old: Source, new: Source) -> bool:
    """Whether the content changed. A snapshot's key also changes with the title or date that a user gives."""
    return old.key != new.key and not (old.original and old.original == new.original)


class _Candidate(NamedTuple):
    text: str
    words: set[str]
    locator: str
    was_there: bool


def _positions(keys_of_each: Iterable[Iterable[str]]) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for at, keys in enumerate(keys_of_each):
        for key in keys:
            positions.setdefault(key, []).append(at)
    return positions


class _Tracer:
    """Finds where the passages of one source went in its next version."""

    def __init__(self, old: SourceVersion, new: SourceVersion | None) -> None:
        self._old, self._new = old, new

    @cached_property
    def _passages(self) -> list[_Candidate]:
        known = {passage.text for passage in self._old.passages}
        return [
            _Candidate(passage.text, set(terms(passage.text)), passage.locator, passage.text in known)
            for passage in (self._new.passages if self._new else ())
        ]

    @cached_property
    def _with_text(self) -> dict[str, list[int]]:
        return _positions([each.text] for each in self._passages)

    @cached_property
    def _with_term(self) -> dict[str, list[int]]:
        return _positions(each.words for each in self._passages)

    def _candidates(self, text: str, words: set[str]) -> Sequence[int]:
        """The new passages worth comparing: copies of the text, or else those with its rarest terms."""
        if text in self._with_text or not words:
            return self._with_text.get(text) or range(len(self._passages))
        found: set[int] = set()
        for positions in sorted((self._with_term.get(word, []) for word in sorted(words)), key=len):
            if found and len(found) + len(positions) > _MOST_COMPARED:
                break
            found.update(positions)
        return sorted(found)

    def trace(self, position: int) -> PassageTrace:
        old, new = self._old, self._new
        uri, was, old_id = old.source.uri, old.passages[position], old.source.passage_id(position)
        if new is None or new.source.key == old.source.key:
            return PassageTrace(
                uri=uri, fate="same" if new else "vanished", id=old_id, published=old.source.published
            )
        words, headings = set(terms(was.text)), set(terms(f"{old.source.title} {was.locator}"))

        def likeness(at: int) -> tuple[float, int]:
            text, theirs, locator, was_there = self._passages[at]
            # One that was there before is no rewrite of another.
            theirs, under = set() if was_there else theirs, set(terms(locator))
            if was.text in text:
                return 2 + (was.text == text), len(headings & under)
            return len(words & theirs) / max(len(words | theirs), 1), len(headings & under)

        best = max(self._candidates(was.text, words), key=likeness, default=None)
        if best is None or likeness(best)[0] < _ALIKE:
            return PassageTrace(uri=uri, fate="removed", id=old_id)
        passage = new.passages[best]
        lost = headings - set(terms(f"{new.source.title} {passage.locator} {passage.text}"))
        return PassageTrace(
            uri=uri,
            fate="same" if passage.text == was.text else "changed",
            id=new.source.passage_id(best),
            lost_words=tuple(sorted(word for word in lost if not word.isdigit())),
            published=new.source.published,
        )
