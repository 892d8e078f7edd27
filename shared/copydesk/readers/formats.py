"""Which reader gets a file."""

import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from email.message import Message
from functools import cache
from importlib import import_module
from pathlib import PurePosixPath
from urllib.parse import unquote

from copydesk.contracts.sources import MAX_FILE_BYTES, Document, Passage
from copydesk.readers.files import InputFile, Member, UnpackLimits, Unreadable, charset_of
from copydesk.readers.tables.blocks import table_warnings

PICTURES = frozenset({".png", ".jpg", ".jpeg"})
"""Far more of these are illustrations than scans, so one is read only when it is asked for by name."""

_READERS = {
    **dict.fromkeys([".txt", ".text", ".log"], "text.plain"),
    **dict.fromkeys([".md", ".markdown", ".mdx"], "text.markdown"),
    **dict.fromkeys([".vtt", ".srt"], "text.transcripts"),
    **dict.fromkeys([".rst", ".rest"], "text.rst"),
    **dict.fromkeys([".adoc", ".asciidoc"], "text.asciidoc"),
    **dict.fromkeys([".tex", ".latex", ".ltx"], "text.latex.document"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html.page"),
    **dict.fromkeys([".csv", ".tsv"], "text.delimited"),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], "text.records"),
    **dict.fromkeys([".yaml", ".yml"], "text.records"),
    **dict.fromkeys([".xlsx", ".xlsm"], "office.workbook"),
    **dict.fromkeys([".odt", ".ods", ".odp"], "office.opendocument"),
    **dict.fromkeys([".tif", ".tiff", *PICTURES], "pdf.images"),
    ".xml": "text.xml_documents",
    ".ipynb": "text.notebook",
    ".pdf": "pdf.document",
    ".docx": "office.word",
    ".pptx": "office.slides",
    ".xls": "office.xls",
    ".epub": "containers.epub",
    ".eml": "containers.mail",
    ".zip": "containers.zip_archive",
}
SUFFIXES = frozenset(_READERS)

_OFFICE = "application/vnd.openxmlformats-officedocument"
_OPEN = "application/vnd.oasis.opendocument"
_MEDIA_TYPES = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/markdown": ".md",
    "text/x-markdown": ".md",
    "text/x-rst": ".rst",
    "text/asciidoc": ".adoc",
    "text/x-tex": ".tex",
    "application/x-tex": ".tex",
    "text/vtt": ".vtt",
    "application/x-subrip": ".srt",
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "application/json": ".json",
    "application/x-ndjson": ".jsonl",
    "application/x-ipynb+json": ".ipynb",
    "application/yaml": ".yaml",
    "text/yaml": ".yaml",
    "application/pdf": ".pdf",
    "application/epub+zip": ".epub",
    "message/rfc822": ".eml",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
    f"{_OPEN}.text": ".odt",
    f"{_OPEN}.spreadsheet": ".ods",
    f"{_OPEN}.presentation": ".odp",
}
# Servers give these to more specific formats too, so the extension comes first.
_LOOSE_MEDIA_TYPES = {
    "text/plain": ".txt",
    "text/xml": ".xml",
    "application/xml": ".xml",
    "application/rss+xml": ".xml",
    "application/atom+xml": ".xml",
    "application/zip": ".zip",
    "application/vnd.ms-excel": ".xls",
}
_SAVE_AS = {
    **dict.fromkeys([".doc", ".rtf", ".pages"], ".docx"),
    **dict.fromkeys([".xlsb", ".numbers"], ".xlsx"),
    **dict.fromkeys([".ppt", ".key"], ".pptx"),
    **dict.fromkeys([".tar", ".gz", ".tgz", ".7z", ".rar"], ".zip"),
    **dict.fromkeys([".msg", ".mbox"], ".eml"),
}
_ANY_FORMAT = "PDF, DOCX, PPTX, XLSX, CSV, JSON, HTML, Markdown or text"
_URL = re.compile(r"https?://[^/?#]*([^?#]*)", re.IGNORECASE)
_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|table)", re.IGNORECASE)


def read_document(
    name: str, data: bytes, *, media_type: str | None = None, base_url: str | None = None
) -> Document:
    """Read a file or a page, or raise `Unreadable` with the cause.

    `name` is a file name, a path or a URL, and only its suffix is used. `media_type` is a Content-Type
    header. With a `base_url`, relative links are kept too. The title is empty unless the content states one.
    """
    return _joined(read_in_parts(name, data, media_type=media_type, base_url=base_url))


def read_in_parts(
    name: str, data: bytes, *, media_type: str | None = None, base_url: str | None = None
) -> Iterator[Document]:
    """Like `read_document`, but a long table comes in several parts. The last has all the warnings."""
    doubtful: dict[int, Passage] = {}
    for part in _parts(name, data, media_type, base_url, UnpackLimits()):
        for passage in part.passages:
            if passage.table and passage.table.doubts:
                doubtful.setdefault(id(passage.table), passage)
        yield part.model_copy(update={"warnings": (*part.warnings, *table_warnings(doubtful.values()))})


def read_member(limits: UnpackLimits, member: Member) -> Document:
    """Read a file inside another, under the outer file's unpacking limits."""
    return _joined(_parts(member.name, member.load(), member.media_type, None, limits))


@cache
def _tesseract(program: str) -> str:
    asked = (subprocess.run([program, each], capture_output=True) for each in ("--version", "--list-langs"))
    return b"".join(each.stdout for each in asked).decode(errors="replace")


def ocr_version() -> str:
    """Tesseract's version and languages, on which a reading depends besides the file and the code."""
    program = shutil.which("tesseract")
    return _tesseract(program) if program else ""


def _joined(parts: Iterable[Document]) -> Document:
    *earlier, last = parts
    passages = tuple(passage for part in (*earlier, last) for passage in part.passages)
    return last.model_copy(update={"passages": passages})


def suffix_of(name: str) -> str:
    """A name's extension, in lower case. `LICENSE-2.0` and `Minutes 3. May` have none."""
    suffix = PurePosixPath(name).suffix.lower()
    return "" if suffix[1:].isdecimal() or " " in suffix else suffix


def unsupported(name: str, *, named: bool = False) -> str | None:
    """Why a file of this name is not read. `named` says that it was asked for by itself."""
    suffix = suffix_of(name)
    if suffix in PICTURES and not named:
        return (
            f"{suffix} files cannot be read with a folder or an archive; give a scan as a source of its own"
        )
    if suffix and suffix not in SUFFIXES:
        return f"{suffix} files cannot be read; save it as {_SAVE_AS.get(suffix, _ANY_FORMAT)}"
    return None


def _parts(
    name: str, data: bytes, media_type: str | None, base_url: str | None, limits: UnpackLimits
) -> Iterator[Document]:
    if len(data) > MAX_FILE_BYTES:
        raise Unreadable(f"The file is too large: the limit is {MAX_FILE_BYTES >> 20} MB. Split it.")
    if not data:
        raise Unreadable("The file is empty.")
    header = Message()
    header["Content-Type"] = " ".join((media_type or "application/octet-stream").split())
    suffix = _format(name, data, header.get_content_type())
    reader = import_module(f"copydesk.readers.{_READERS[suffix]}")
    original = InputFile(data, suffix, charset_of(header), base_url, limits=limits)
    count = lost = 0
    try:
        for part in reader.read_in_parts(original) if suffix in (".csv", ".tsv") else [reader.read(original)]:
            count += len(part.passages)
            lost += sum(passage.text.count("\ufffd") for passage in part.passages)
            garbled = f"{lost:,} unreadable characters stand as \ufffd. Save or export the file again."
            yield part.model_copy(
                update={"warnings": (*part.warnings, *original.warnings, *[garbled] * bool(lost))}
            )
    except RecursionError:
        raise Unreadable("The file is too large: it nests too deeply.") from None
    if not count:
        raise Unreadable(" ".join(["The file is empty: it holds no text to read.", *original.warnings[:1]]))


def _format(name: str, data: bytes, media_type: str) -> str:
    url = _URL.match(name)
    suffix = suffix_of(unquote(url[1]) if url else name)
    if data.startswith(b"%PDF-"):
        return ".pdf"
    if suffix == ".ipynb" and media_type == "application/json":
        return suffix
    if media_type in _MEDIA_TYPES:
        return _MEDIA_TYPES[media_type]
    if media_type.endswith("+json"):
        return ".json"
    known = suffix if suffix in _READERS else _LOOSE_MEDIA_TYPES.get(media_type)
    if known == ".xls":
        return _exported_as(data)
    if known or not (suffix or url):
        return known or (".html" if _PAGE.match(data) else ".txt")
    raise Unreadable(
        f"Unsupported file type ({suffix or media_type}). Save it as {_SAVE_AS.get(suffix, _ANY_FORMAT)}."
    )


def _exported_as(data: bytes) -> str:
    """The real format of an `.xls` file, which may be HTML or tab-separated text."""
    if data.startswith(b"PK"):
        return ".xlsx"
    if data.startswith((b"\xd0\xcf", b"\x09\x00", b"\x09\x02", b"\x09\x04", b"\x09\x08")):
        return ".xls"
    if b"urn:schemas-microsoft-com:office:spreadsheet" in data[:2_000] and b"<Workbook" in data[:2_000]:
        raise Unreadable("Unsupported file type (XML Spreadsheet 2003). Save it as .xlsx.")
    return ".html" if b"<table" in data[:100_000].lower() else ".tsv"
