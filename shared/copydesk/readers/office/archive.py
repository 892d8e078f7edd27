"""What Office, OpenDocument and EPUB files share: they are ZIP archives of XML."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.parsers.expat import ExpatError

from lxml import etree  # type: ignore[import-untyped]

from copydesk.readers.files import Unreadable
from copydesk.readers.html.styles import Element
from copydesk.readers.passages import one_line

MAX_UNPACKED_BYTES = 1024 * 1024 * 1024
MAX_PARTS = 50_000
MAX_XML_BYTES = {
    "Word": 50 << 20,
    "PowerPoint": 200 << 20,
    "Excel": 400 << 20,
    "OpenDocument": 200 << 20,
    "EPUB": 200 << 20,
}
"""Pictures cost nothing to read, while Word's XML takes some fifty times its size in memory."""

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_PLACEHOLDER_TITLES = frozenset({"powerpoint presentation", "word document", "presentation", "untitled"})
# The libraries have no error of their own: a damaged part surfaces as whichever of these it trips.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    ExpatError,
    SyntaxError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    OSError,
    EOFError,
    RuntimeError,
)


@contextmanager
def opened(data: bytes, kind: str) -> Iterator[zipfile.ZipFile]:
    """The archive, once it is known to be within the limits. Damage found inside becomes `Unreadable`."""
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise Unreadable("The file is encrypted. Save a copy without its password.")
        raise Unreadable(
            f"Unsupported file type: it is in the old {kind} format. Save it in the current one."
        )
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if limit := _limit_passed(archive.infolist(), kind):
                raise Unreadable(f"The archive unpacks too large: the limit is {limit}. Split the file.")
            yield archive
    except _DAMAGE as error:
        raise Unreadable(f"The file is corrupt, or not made by {kind}. Open it and save it again.") from error


def _limit_passed(parts: list[zipfile.ZipInfo], kind: str) -> str:
    # The declared sizes can be trusted, since zipfile never unpacks more than they say.
    if len(parts) > MAX_PARTS:
        return f"{MAX_PARTS:,} parts"
    if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
        return f"{MAX_UNPACKED_BYTES >> 20:,} MB"
    xml = sum(
        part.file_size for part in parts if part.filename.lower().endswith((".xml", ".rels", "html", ".htm"))
    )
    return f"{MAX_XML_BYTES[kind] >> 20} MB of {kind} XML" if xml > MAX_XML_BYTES[kind] else ""


def xml_part(archive: zipfile.ZipFile, name: str) -> Element:
    return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False, remove_comments=True))


def declared_title(title: str | None) -> str:
    text = one_line(title or "")
    return "" if text.lower() in _PLACEHOLDER_TITLES else text
