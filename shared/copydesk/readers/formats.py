"""Which reader gets a file."""

import re
from email.message import Message
from importlib import import_module
from pathlib import PurePosixPath
from urllib.parse import unquote

from copydesk.contracts.sources import MAX_FILE_BYTES, Document
from copydesk.readers.original import Original
from copydesk.readers.unreadable import Unreadable

_READERS = {
    **dict.fromkeys([".txt", ".text", ".log"], "text.plain"),
    **dict.fromkeys([".md", ".markdown", ".mdx"], "text.markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html.page"),
    **dict.fromkeys([".csv", ".tsv"], "text.delimited"),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], "text.records"),
    **dict.fromkeys([".xlsx", ".xlsm"], "office.workbook"),
    ".pdf": "pdf.document",
    ".docx": "office.word",
    ".pptx": "office.slides",
}
SUFFIXES = frozenset(_READERS)

_OFFICE = "application/vnd.openxmlformats-officedocument"
_MEDIA_TYPES = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/markdown": ".md",
    "text/x-markdown": ".md",
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "application/json": ".json",
    "application/x-ndjson": ".jsonl",
    "application/pdf": ".pdf",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
}
_SAVE_AS = {
    **dict.fromkeys([".doc", ".rtf", ".odt", ".pages"], ".docx"),
    **dict.fromkeys([".xls", ".xlsb", ".ods", ".numbers"], ".xlsx"),
    **dict.fromkeys([".ppt", ".odp", ".key"], ".pptx"),
}
_URL = re.compile(r"https?://[^/?#]*([^?#]*)", re.IGNORECASE)


def read_document(
    name: str, data: bytes, *, media_type: str | None = None, base_url: str | None = None
) -> Document:
    """Read a file or a page, or raise `Unreadable` with the cause.

    `name` is a file name, a path or a URL, and only its suffix is used. `media_type` is a Content-Type
    header. With a `base_url`, relative links are kept too. The title is empty unless the content states one.
    """
    if len(data) > MAX_FILE_BYTES:
        raise Unreadable(f"The file is too large: the limit is {MAX_FILE_BYTES >> 20} MB. Split it.")
    if not data:
        raise Unreadable("The file is empty.")
    header = Message()
    header["Content-Type"] = " ".join((media_type or "application/octet-stream").split())
    suffix = _format(name, data, header.get_content_type())
    charset = header.get_content_charset() or None
    # Servers that say Latin-1 or ASCII send Windows-1252, and browsers read it so.
    if charset in ("iso-8859-1", "latin1", "latin-1", "us-ascii", "ascii"):
        charset = "cp1252"
    reader = import_module(f"copydesk.readers.{_READERS[suffix]}")
    original = Original(data, suffix, charset, base_url)
    document: Document = reader.read(original)
    if not document.passages:
        raise Unreadable("The file is empty: it holds no text to read.")
    if lost := sum(passage.text.count("\ufffd") for passage in document.passages):
        original.warnings.append(
            f"{lost:,} unreadable characters stand as \ufffd. Save or export the file again."
        )
    return document.model_copy(update={"warnings": (*document.warnings, *original.warnings)})


def _format(name: str, data: bytes, media_type: str) -> str:
    url = _URL.match(name)
    suffix = PurePosixPath(unquote(url[1]) if url else name).suffix.lower()
    if data.startswith(b"%PDF-"):
        return ".pdf"
    if media_type in _MEDIA_TYPES:
        return _MEDIA_TYPES[media_type]
    if media_type.endswith("+json"):
        return ".json"
    if suffix in _READERS:
        return suffix
    if media_type == "text/plain":
        return ".txt"
    kind = suffix or (media_type if url else "no extension")
    advice = _SAVE_AS.get(suffix, "PDF, DOCX, PPTX, XLSX, CSV, JSON, HTML, Markdown or text")
    raise Unreadable(f"Unsupported file type ({kind}). Save it as {advice}.")
