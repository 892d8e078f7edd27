"""Deciding which subject of a report wrote a source, from its domain or else its folder, name or title."""

import re
from collections.abc import Sequence

from copydesk.contracts.sources import Source
from copydesk.contracts.web import OfficialSites, host_of, is_within
from copydesk.text import fold, mentions


class Owners:
    """Remembers the result of `owners` for a list of sources that only grows."""

    def __init__(self) -> None:
        self._known: dict[str, list[str]] = {}

    def of(self, sources: Sequence[Source], subjects: Sequence[str], official: OfficialSites) -> list[str]:
        names = sorted(set(filter(None, subjects)))
        key = repr((names, official))
        if len(self._known.get(key, ())) != len(sources):
            self._known[key] = owners(sources, names, official)
        return self._known.get(key, [])


def site_owner(url: str, subjects: Sequence[str], official: OfficialSites) -> str:
    """The subject whose own site an address is on. What the page is about plays no part.

    The longest official domain decides. A subject that has none owns a host that bears its name.
    """
    matches = [
        (len(site), name) for name, sites in official.items() for site in sites if is_within(url, [site])
    ]
    longest = max((length for length, _ in matches), default=0)
    found = list(dict.fromkeys(name for length, name in matches if length == longest))
    labels = set(host_of(url).replace("-", "").split(".")[:-1])
    if not found:
        words = {name: re.findall(r"[^\W_]+", fold(name)) for name in subjects if not official.get(name)}
        found = [name for name, own in words.items() if own and ("".join(own) in labels or {*own} <= labels)]
    if len(found) > 1:
        # Two products of one maker share its domain. If the host names just one, the page is that one's.
        in_host = [name for name in found if labels.intersection(fold(name).split())]
        found = in_host if len(in_host) == 1 else named_in(url, found)
    return found[0] if len(found) == 1 else ""


def _named_owner(source: Source, subjects: Sequence[str]) -> str:
    """The subject that the source's address names first or, failing that, its title. Empty if none does."""
    *folders, name = source.uri.split("/")
    found = [
        *(named_in(folder, subjects) for folder in folders),
        *(_short_for(folder, subjects) for folder in folders),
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


def owners(
    sources: Sequence[Source], subjects: Sequence[str], official: OfficialSites | None = None
) -> list[str]:
    """The owner of each source, or an empty string for a source that has none.

    If there is a folder `kafka/`, then `blog/kafka.md` beside it is about Kafka but not by it.
    """
    found = [_named_owner(source, subjects) for source in sources]
    folders = [source.uri.split("/")[:-1] for source in sources]
    homes = {
        (owner, *path[:depth])
        for owner, path in zip(found, folders, strict=True)
        for depth, folder in enumerate(path)
        if owner and _is_home(folder, owner)
    }

    def is_elsewhere(owner: str, path: list[str]) -> bool:
        is_beside = any((owner, *path[:depth]) in homes for depth in range(len(path)))
        return is_beside and not any(_is_home(folder, owner) for folder in path)

    return [
        site_owner(source.uri, subjects, official or {})
        if host_of(source.uri)
        else ""
        if is_elsewhere(owner, path)
        else owner
        for source, owner, path in zip(sources, found, folders, strict=True)
    ]
