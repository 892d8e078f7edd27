"""An e-mail message, with its attachments."""

import email
import email.policy
import mimetypes
import re
from collections.abc import Iterator
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from email.message import EmailMessage
from functools import partial
from itertools import groupby

from copydesk.contracts.sources import Document, Passage
from copydesk.readers.files import InputFile, Member, Unreadable, charset_of, with_members
from copydesk.readers.formats import read_member
from copydesk.readers.html.converted import document_from
from copydesk.readers.passages import Block, assemble, one_line
from copydesk.readers.text.plain import split_passages

_SHOWN = ("From", "To", "Cc", "Date", "Subject")
_QUOTE = re.compile(r"(?:> ?)+")
_SOFT_BREAK = re.compile(r"(?<!^--) \n(?=[^>\n])", re.MULTILINE)


def read(original: InputFile) -> Document:
    # Each part names its own character set, so the bytes are parsed as they are unless an editor saved them.
    resaved = original.data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"))
    data = original.text().encode() if resaved else original.data
    message = email.message_from_bytes(data.lstrip(), policy=_policy())
    if not any(name in message for name in (*_SHOWN, "Content-Type")):
        raise Unreadable("The file is not an e-mail message: it has no sender, date or subject.")
    headers = "\n".join(f"{name}: {one_line(str(message[name]))}" for name in _SHOWN if message[name])
    passages = assemble([Block("card", headers)], "header")
    attachments: list[Member] = []
    for part in _parts(message):
        if part.get_content_type() in ("text/plain", "text/html") and not (
            part.is_attachment() or part.get_filename()
        ):
            passages += _body(part, original, "utf-8" if resaved else None)
        elif (
            part.is_attachment()
            or part.get_content_maintype() not in ("image", "message")
            or _is_message(part)
        ):
            attachments.append(_attachment(part))
    sent = getattr(message["Date"], "datetime", None)
    own = Document(
        title=one_line(str(message["Subject"] or "")),
        passages=tuple(passages),
        published=sent.date() if sent else None,
    )
    original.limits.enter()
    try:
        return with_members(own, attachments, partial(read_member, original.limits), "attachment ")
    finally:
        original.limits.leave()


def _policy() -> "email.policy.EmailPolicy[EmailMessage]":
    """A parsing policy that leaves addresses as text, since the standard one crashes on malformed ones."""
    headers = HeaderRegistry()
    for name in ("from", "to", "cc"):
        headers.map_to_type(name, UnstructuredHeader)  # type: ignore[arg-type]
    return email.policy.default.clone(header_factory=headers)


def _parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """The message's parts that hold content. Of alternatives the HTML one is taken, since it keeps tables."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        if not part.get_content_type().endswith("-signature"):
            yield part
        return
    inner = [each for each in part.iter_parts() if isinstance(each, EmailMessage)]
    if part.get_content_subtype() == "alternative":
        inner = ([each for each in inner if each.get_body(("html",)) is not None] or inner)[:1]
    for each in inner:
        yield from _parts(each)


def _is_message(part: EmailMessage) -> bool:
    return part.get_content_type() == "message/rfc822"


def _payload(part: EmailMessage) -> bytes:
    if _is_message(part):
        return bytes(part.get_content().as_bytes())
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _attachment(part: EmailMessage) -> Member:
    kind = part.get_content_type()
    name = one_line(part.get_filename() or f"unnamed{mimetypes.guess_extension(kind) or ''}")
    # Mail programs call a CSV file an Excel one, so only the character set is taken from a named part.
    charset = f"application/octet-stream; charset={part.get_content_charset('')}"
    return Member(name, partial(_payload, part), kind if _is_message(part) else charset)


def _body(part: EmailMessage, original: InputFile, charset: str | None) -> Iterator[Passage]:
    if not (data := _payload(part)).strip():
        return
    is_encoded = part.get("Content-Transfer-Encoding", "").lower() in ("base64", "quoted-printable")
    charset = charset_of(part) if is_encoded else charset or charset_of(part)
    text = InputFile(data, charset=charset, warnings=original.warnings).text()
    if part.get_content_subtype() == "html":
        yield from document_from(
            text.replace("<blockquote", '<blockquote data-copydesk-label="quoted"'), None
        ).passages
        return
    if part.get_param("format") == "flowed":
        text = _SOFT_BREAK.sub("" if part.get_param("delsp") == "yes" else " ", text)
    for is_quoted, lines in groupby(text.split("\n"), key=lambda line: line.startswith(">")):
        own = "\n".join(_QUOTE.sub("", line, count=1) if is_quoted else line for line in lines)
        yield from split_passages(own, "quoted" * is_quoted)
