"""Which files are skipped silently, and how the problems of the others are summed up."""

from collections.abc import Iterable, Sequence

from copydesk.contracts.sources import SourceProblem

_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}
_NAMED = 3


def is_clutter(name: str) -> bool:
    """Whether it names a hidden file or folder, a lock or a backup."""
    return name.startswith((".", "~$")) or name.endswith(("~", ".lock")) or name.lower() in _SYSTEM_FILES


def summed_up(problems: Iterable[SourceProblem]) -> list[SourceProblem]:
    """Merge problems that have the same cause into one, whose `uri` names the first few sources."""
    alike: dict[tuple[str, bool], list[SourceProblem]] = {}
    for problem in problems:
        alike.setdefault((problem.cause, problem.partial), []).append(problem)
    return [
        group[0].model_copy(update={"uri": _names([problem.uri for problem in group])})
        for group in alike.values()
    ]


def lines_for(problems: Sequence[SourceProblem]) -> list[SourceProblem]:
    """The problems as a report lists them: files with one cause share a line, and each page has its own."""
    return [
        *summed_up(problem for problem in problems if problem.summed),
        *(problem for problem in problems if not (problem.summed or problem.dead_end)),
    ]


def _names(uris: list[str]) -> str:
    named = ", ".join(uris[:_NAMED])
    return named if len(uris) <= _NAMED else f"{named} and {len(uris) - _NAMED:,} more"
