"""Deciding which of a report's subjects wrote a source, from its folder, site, file name or title."""

from collections.abc import Sequence

from copydesk.contracts.sources import Source
from copydesk.text import fold, mentions


class Owners:
    """Remembers the result of `owners` for a list of sources that only grows."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, ...], list[str]] = {}

    def of(self, sources: Sequence[Source], subjects: Sequence[str]) -> list[str]:
        names = tuple(sorted(set(filter(None, subjects))))
        if len(self._known.get(names, ())) != len(sources):
            self._known[names] = owners(sources, names)
        return self._known.get(names, [])


def _named_owner(source: Source, subjects: Sequence[str]) -> str:
    """The subject that the source's address names first or, failing that, its title. Empty if none does."""
    *folders, name = source.uri.split("/")
    found = [
        *(named_in(each, subjects) for each in folders),
        *(_short_for(each, subjects) for each in folders),
        *(named_in(each, subjects) for each in (name, source.title)),
    ]
    named = next(filter(None, found), [])
    return named[0] if len(named) == 1 else ""


def _short_for(folder: str, subjects: Sequence[str]) -> list[str]:
    """The subject that a folder abbreviates: `kafka` for `Apache Kafka`, if no other has that word."""
    named = [each for each in dict.fromkeys(subjects) if fold(folder) in fold(each).split()]
    return named if len(named) == 1 else []


def _is_home(folder: str, owner: str) -> bool:
    return mentions(folder, owner) or bool(_short_for(folder, [owner]))


def named_in(text: str, subjects: Sequence[str]) -> list[str]:
    """The subjects that a text names. `Kafka Streams` does not count as `Kafka` too, if both are subjects."""
    named = [each for each in dict.fromkeys(subjects) if each.strip() and mentions(text, each)]
    return [
        each
        for at, each in enumerate(named)
        if not any(
            mentions(other, each) and (place < at or not mentions(each, other))
            for place, other in enumerate(named)
            if place != at
        )
    ]


def owners(sources: Sequence[Source], subjects: Sequence[str]) -> list[str]:
    """The owner of each source, or an empty string for a source that has none.

    If there is a folder `kafka/`, then `blog/kafka.md` beside it is about Kafka but not by it.
    """
    found = [_named_owner(each, subjects) for each in sources]
    folders = [each.uri.split("/")[:-1] for each in sources]
    homes = {
        (owner, *path[:depth])
        for owner, path in zip(found, folders, strict=True)
        for depth, folder in enumerate(path)
        if owner and _is_home(folder, owner)
    }

    def is_elsewhere(owner: str, path: list[str]) -> bool:
        is_beside = any((owner, *path[:depth]) in homes for depth in range(len(path)))
        return is_beside and not any(_is_home(folder, owner) for folder in path)

    return ["" if is_elsewhere(owner, path) else owner for owner, path in zip(found, folders, strict=True)]
