"""Comparing two readings of a run's sources, passage by passage. Pure."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from copydesk.contracts.refresh import Comparison, SourceChange, Trace
from copydesk.contracts.sources import Passage, Source
from copydesk.text import terms
from copydesk_librarian.editions import says_the_same

_ALIKE = 0.4


class Edition(NamedTuple):
    source: Source
    passages: Sequence[Passage]


def by_name(editions: Iterable[Edition]) -> dict[str, Edition]:
    """By URI, with a mark added where several share one."""
    named: dict[str, Edition] = {}
    for edition in editions:
        name = edition.source.uri
        while name in named:
            name += "'"
        named[name] = edition
    return named


def compare(before: Mapping[str, Edition], now: Mapping[str, Edition], passages: Iterable[str]) -> Comparison:
    """Both readings are by URI. A source that has only been renamed is the same source."""
    by_key = {each.source.key: each for each in now.values()}
    old_keys = {each.source.key for each in before.values()}
    successors = {uri: by_key.get(old.source.key) or now.get(uri) for uri, old in before.items()}
    changes = [
        SourceChange(uri=uri, change="changed" if new else "vanished")
        for uri, new in successors.items()
        if new is None or _differs(before[uri], new)
    ]
    arrivals = [
        each.source for uri, each in now.items() if uri not in before and each.source.key not in old_keys
    ]
    fresh = [source.sha256 for source in arrivals]
    for uri, new in successors.items():
        known = {each.text for each in before[uri].passages}
        fresh += (
            [new.source.passage_id(at) for at, each in enumerate(new.passages) if each.text not in known]
            if new
            else []
        )
    uris = {each.source.key: uri for uri, each in before.items()}
    traces = {}
    for passage in passages:
        key, _, position = passage.partition(":")
        if key in uris:
            traces[passage] = _trace(before[uris[key]], int(position), successors[uris[key]])
    changes += [SourceChange(uri=source.uri, change="new") for source in arrivals]
    return Comparison(sources=tuple(changes), traces=traces, fresh=tuple(fresh))


def _differs(old: Edition, new: Edition) -> bool:
    """A snapshot's name also changes with the way in which it is stored, and with what a user says of it."""
    if old.source.key == new.source.key or (
        old.source.original and old.source.original == new.source.original
    ):
        return False
    return not (
        old.source.via
        and old.source.edition != new.source.edition
        and says_the_same(old.passages, new.passages)
    )


def _trace(old: Edition, position: int, new: Edition | None) -> Trace:
    uri, was = old.source.uri, old.passages[position]
    if new is None or new.source.key == old.source.key:
        same = old.source.passage_id(position)
        return Trace(uri=uri, fate="same" if new else "vanished", id=same, published=old.source.published)
    known, words = {each.text for each in old.passages}, set(terms(was.text))
    headings = set(terms(f"{old.source.title} {was.locator}"))

    def likeness(at: int) -> tuple[float, int]:
        passage = new.passages[at]
        under = len(headings.intersection(terms(passage.locator)))
        if was.text in passage.text:
            return 2 + (was.text == passage.text), under
        theirs = set(terms(passage.text))
        return 0 if passage.text in known else len(words & theirs) / max(len(words | theirs), 1), under

    best = max(range(len(new.passages)), key=likeness, default=None)
    if best is None or likeness(best)[0] < _ALIKE:
        return Trace(uri=uri, fate="removed", id=old.source.passage_id(position))
    passage = new.passages[best]
    lost = headings - set(terms(f"{new.source.title} {passage.locator} {passage.text}"))
    return Trace(
        uri=uri,
        fate="same" if passage.text == was.text else "changed",
        id=new.source.passage_id(best),
        lost_words=tuple(sorted(each for each in lost if not each.isdigit())),
        published=new.source.published,
    )
