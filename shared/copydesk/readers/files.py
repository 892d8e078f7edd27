"""The file that a reader is given, the limits on what it may unpack to, and the error that readers raise."""

import codecs
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from email.message import Message
from typing import NamedTuple

from copydesk.contracts.sources import MAX_FILES, Document, Passage, SourceProblem
from copydesk.readers.passages import locate
from copydesk.sources.skipped import summed_up


class Unreadable(Exception):
    """A file that cannot be read. The message is its cause, on one line, for a person."""

    def __init__(self, cause: str) -> None:
        self.cause = " ".join(cause.split())
        super().__init__(self.cause)


MAX_UNPACKED_BYTES = 500 << 20
MAX_NESTING = 3


class Member(NamedTuple):
    """A file inside an archive or a message."""

    name: str
    load: Callable[[], bytes]
    """Raises `Unreadable`."""
    media_type: str | None = None


class OverLimit(Unreadable):
    """An unpacking limit was passed. This refuses the outermost file, however deep inside it happened."""


@dataclass
class UnpackLimits:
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
            passage.model_copy(update={"locator": locate(prefix + member.name, passage.locator)})
            for passage in inner.passages
        ]
        problems += [
            SourceProblem(uri=member.name, cause=warning, partial=True) for warning in inner.warnings
        ]
    warnings = [f"{problem.uri}: {problem.cause}" for problem in summed_up(problems)]
    if warnings and not passages:
        raise Unreadable(f"Nothing in it can be read. {warnings[0]}")
    return own.model_copy(update={"passages": tuple(passages), "warnings": (*own.warnings, *warnings)})


_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# chardet takes a leading "BM" or "MZ" for a file signature, and colour codes or page breaks for binary data.
_MISLEADING = re.compile(rb"\A[!-~]|\x1b(?=\[)|[\x0c\x1a]")
_LINE_END = re.compile("\r{1,2}\n|\r")


_SUPERSETS = {
    "iso8859-1": "cp1252",
    "ascii": "cp1252",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "gb2312": "gb18030",
    "gbk": "gb18030",
}


def charset_of(header: Message) -> str | None:
    """A header's character set, as browsers read it."""
    return as_browsers_read(charset) if (charset := header.get_content_charset()) else None


def as_browsers_read(charset: str) -> str:
    """The superset that a browser takes a character set's name for: Windows-1252 for Latin-1, and so on."""
    try:
        return _SUPERSETS.get(codecs.lookup(charset).name, charset)
    except (LookupError, ValueError):
        return charset


@dataclass(frozen=True)
class InputFile:
    """A file's bytes, with what is known of it. Readers add to its `warnings`."""

    data: bytes
    suffix: str = ""
    charset: str | None = None
    base_url: str | None = None
    warnings: list[str] = field(default_factory=list)
    limits: UnpackLimits = field(default_factory=UnpackLimits)

    def text(self) -> str:
        """The bytes as text with `\\n` line ends. As in a browser, a byte order mark outranks the header."""
        import chardet

        encoding = None if self.data.startswith(_MARKS) else self.charset
        encoding = (
            encoding
            or chardet.detect(
                _MISLEADING.sub(b" ", self.data),
                encoding_era=chardet.EncodingEra.MODERN_WEB,
                max_bytes=len(self.data) + 1,
                prefer_superset=True,
            )["encoding"]
        )
        if encoding is None:
            raise Unreadable("The file holds binary data, not text. Check that its extension is right.")
        if encoding != self.charset and not encoding.lower().startswith(("utf", "ascii", "windows-1252")):
            self.warnings.append(
                f"The text was read as {encoding}, a guess. If it looks wrong, save it as UTF-8."
            )
        try:
            text = self.data.decode(encoding, errors="replace")
        except (LookupError, UnicodeError):
            raise Unreadable(f"The character set {encoding!r} is unknown. Save the file as UTF-8.") from None
        return _LINE_END.sub("\n", text).lstrip("\ufeff")
