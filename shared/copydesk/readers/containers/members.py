"""The files inside an archive or a message, and the limits that all of them share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from copydesk.contracts.sources import MAX_FILES, Document, Passage, SourceProblem
from copydesk.readers.passages import locate
from copydesk.readers.unreadable import Unreadable
from copydesk.sources.skipped import summed_up

MAX_UNPACKED_BYTES = 500 << 20
MAX_NESTING = 3


class Member(NamedTuple):
    name: str
    load: Callable[[], bytes]
    """Raises `Unreadable`."""
    media_type: str | None = None


class OverLimit(Unreadable):
    """It refuses the outermost file, however deep inside the limit was passed."""


@dataclass
class Allowance:
    """What one file may still unpack to, with everything that is nested in it."""

    size: int = MAX_UNPACKED_BYTES
    files: int = MAX_FILES
    depth: int = 0

    def take(self, size: int, files: int) -> None:
        self.size -= size
        self.files -= files
        if self.size < 0 or self.files < 0:
            limit = f"{MAX_UNPACKED_BYTES >> 20} MB" if self.size < 0 else f"{MAX_FILES:,} files"
            raise OverLimit(f"The archive unpacks too large: the limit is {limit}. Split it.")

    def enter(self) -> None:
        if self.depth >= MAX_NESTING:
            raise Unreadable(f"It is nested too deeply: the limit is {MAX_NESTING} levels. Unpack it first.")
        self.depth += 1

    def leave(self) -> None:
        self.depth -= 1


def with_members(
    own: Document, members: Iterable[Member], read: Callable[[Member], Document], prefix: str = ""
) -> Document:
    """The document, followed by the passages of each member, located by its name."""
    passages: list[Passage] = [*own.passages]
    problems: list[SourceProblem] = []
    for member in members:
        try:
            inner = read(member)
        except OverLimit:
            raise
        except Unreadable as error:
            problems.append(SourceProblem(uri=member.name, cause=error.cause))
            continue
        passages += [
            each.model_copy(update={"locator": locate(prefix + member.name, each.locator)})
            for each in inner.passages
        ]
        problems += [SourceProblem(uri=member.name, cause=each, partial=True) for each in inner.warnings]
    warnings = [f"{each.uri}: {each.cause}" for each in summed_up(problems)]
    if warnings and not passages:
        raise Unreadable(f"Nothing in it can be read. {warnings[0]}")
    return own.model_copy(update={"passages": tuple(passages), "warnings": (*own.warnings, *warnings)})
