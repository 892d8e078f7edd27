"""Whose words a source holds."""

from collections.abc import Sequence

from copydesk.contracts.sources import Source
from copydesk.text import fold, mentions


def owner_of(source: Source, subjects: Sequence[str]) -> str:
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
    """A folder `kafka` is for `Apache Kafka`, if no other subject has the word."""
    named = [each for each in dict.fromkeys(subjects) if fold(folder) in fold(each).split()]
    return named if len(named) == 1 else []


def _is_home(folder: str, owner: str) -> bool:
    return mentions(folder, owner) or bool(_short_for(folder, [owner]))


def named_in(text: str, subjects: Sequence[str]) -> list[str]:
    """`Kafka Streams` in a text does not name the subject `Kafka` as well."""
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
    """Where a subject has a folder or a site, a page about it in one beside that is someone else's."""
    found = [owner_of(each, subjects) for each in sources]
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
