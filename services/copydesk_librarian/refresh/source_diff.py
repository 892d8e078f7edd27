"""Comparing two versions of a run's sources, passage by passage."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from copydesk.contracts.refresh import PassageTrace, SourceChange, SourceComparison
from copydesk.contracts.sources import Passage, Source, split_passage_id
from copydesk.text import terms

_ALIKE = 0.4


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


class _Tracer:
    """Finds where the passages of one source went in its next version."""

    def __init__(self, old: SourceVersion, new: SourceVersion | None) -> None:
        self._old, self._new = old, new

    @cached_property
    def _candidates(self) -> list[tuple[str, set[str], set[str]]]:
        """Each new passage's text, terms and headings. One that was there before is no rewrite of another."""
        known = {passage.text for passage in self._old.passages}
        return [
            (
                passage.text,
                set(() if passage.text in known else terms(passage.text)),
                set(terms(passage.locator)),
            )
            for passage in (self._new.passages if self._new else ())
        ]

    def trace(self, position: int) -> PassageTrace:
        old, new = self._old, self._new
        uri, was, old_id = old.source.uri, old.passages[position], old.source.passage_id(position)
        if new is None or new.source.key == old.source.key:
            return PassageTrace(
                uri=uri, fate="same" if new else "vanished", id=old_id, published=old.source.published
            )
        words, headings = set(terms(was.text)), set(terms(f"{old.source.title} {was.locator}"))

        def likeness(at: int) -> tuple[float, int]:
            text, theirs, under = self._candidates[at]
            if was.text in text:
                return 2 + (was.text == text), len(headings & under)
            return len(words & theirs) / max(len(words | theirs), 1), len(headings & under)

        best = max(range(len(new.passages)), key=likeness, default=None)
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
