"""Files that are not read: those that go unmentioned, and a line for each cause of the others."""

from collections.abc import Iterable

from copydesk.contracts.sources import SourceProblem

_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}
_NAMED = 3


def is_clutter(name: str) -> bool:
    """Whether it names a hidden file or folder, a lock or a backup."""
    return name.startswith((".", "~$")) or name.endswith(("~", ".lock")) or name.lower() in _SYSTEM_FILES


def summed_up(problems: Iterable[SourceProblem]) -> list[SourceProblem]:
    """One for each cause, whose `uri` counts its sources and names the first few."""
    alike: dict[tuple[str, bool], list[SourceProblem]] = {}
    for problem in problems:
        alike.setdefault((problem.cause, problem.partial), []).append(problem)
    return [
        group[0].model_copy(update={"uri": _names([each.uri for each in group])}) for group in alike.values()
    ]


def _names(uris: list[str]) -> str:
    named = ", ".join(uris[:_NAMED])
    return named if len(uris) <= _NAMED else f"{named} and {len(uris) - _NAMED:,} more"
