"""A file as it arrived."""

import codecs
import re
from dataclasses import dataclass, field
from email.message import Message

from copydesk.readers.containers.members import Allowance
from copydesk.readers.unreadable import Unreadable

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# chardet takes a leading "BM" or "MZ" for a file signature, and colour codes or page breaks for binary data.
_MISLEADING = re.compile(rb"\A[!-~]|\x1b(?=\[)|[\x0c\x1a]")
_LINE_END = re.compile("\r{1,2}\n|\r")


def charset_of(header: Message) -> str | None:
    """Senders that say Latin-1 or ASCII send Windows-1252, and browsers read it so."""
    charset = header.get_content_charset() or None
    return "cp1252" if charset in ("iso-8859-1", "latin1", "latin-1", "us-ascii", "ascii") else charset


@dataclass(frozen=True)
class Original:
    data: bytes
    suffix: str = ""
    charset: str | None = None
    base_url: str | None = None
    warnings: list[str] = field(default_factory=list)
    allowance: Allowance = field(default_factory=Allowance)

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
