"""Telling evidence from leads in what a tool returns."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from copydesk.contracts.sources import MAX_FILE_BYTES
from copydesk_librarian.mcp.config import ServerConfig

if TYPE_CHECKING:
    from mcp.types import CallToolResult

MAX_RESULT_BYTES = MAX_FILE_BYTES

_TEXT_KEYS = ("text", "content", "page_content", "body", "markdown", "document", "chunk", "snippet")
_PLACE_KEYS = ("url", "link", "uri", "source", "path", "file_path", "file", "filename")
_LIST_KEYS = ("result", "results", "documents", "hits", "matches", "items", "rows", "data", "chunks")
_WEB = re.compile(r"https?://", re.IGNORECASE)
_URL = re.compile(r"""https?://(?:[^\s<>"'`()\[\]\\]|\([^\s()]*\))+(?<![.,;:!?*])""")
_NOTHING = re.compile(
    r"(?:found )?(?:no|0|zero) (?:\w+ ){0,2}(?:results?|match(?:es)?|documents?|hits)\b.{0,200}$"
    r"|nothing found",
    re.IGNORECASE,
)
_ERROR = re.compile(r"error(?::| executing| calling)", re.IGNORECASE)


class ConnectorFailed(Exception):
    """A search that did not happen. The same fault always gives the same `cause`."""

    def __init__(self, cause: str, *, detail: str = "", maybe_billed: bool = False) -> None:
        super().__init__(cause)
        self.cause = cause
        self.detail = detail
        """The server's own words, which may differ each time."""
        self.maybe_billed = maybe_billed


@dataclass(frozen=True)
class Text:
    uri: str
    title: str
    text: str


@dataclass(frozen=True)
class Found:
    documents: list[Text]
    leads: list[str]
    """URLs to fetch."""


@dataclass(frozen=True)
class _Hit:
    text: str
    place: str = ""
    title: str = ""


def text_of(result: "CallToolResult") -> str:
    return "\n\n".join(block.text for block in result.content if block.type == "text")


def says_nothing(text: str, config: ServerConfig) -> bool:
    text = text.strip()
    if config.nothing_pattern and len(text) < 1000 and config.nothing_pattern.search(text):
        return True
    return text in ("", "[]") or _NOTHING.match(text) is not None


def found_in(
    result: "CallToolResult",
    config: ServerConfig,
    *,
    server: str,
    topic: str | None = None,
    closed_world: bool = False,
) -> Found:
    """Sort a tool's result into documents and addresses to fetch.

    `topic` is what a lookup found. A `closed_world` tool declares that it searches only its own data.
    """
    hits = [hit for hit in _hits(result) if hit.place or not says_nothing(hit.text, config)]
    if sum(len(hit.text) for hit in hits) > MAX_RESULT_BYTES:
        raise ConnectorFailed(f"returned more than {MAX_RESULT_BYTES // 2**20} MB", maybe_billed=True)
    if len(hits) == 1 and not hits[0].place and _ERROR.match(hits[0].text):
        raise ConnectorFailed("answered with an error", detail=hits[0].text, maybe_billed=True)
    stored: dict[str, list[_Hit]] = {}
    leads: list[str] = []
    for hit in hits:
        on_the_web = _WEB.match(hit.place) is not None
        inferred = not on_the_web and (closed_world or bool(hit.place))
        evidence = config.returns == "documents" if config.returns else inferred
        if evidence and hit.text.strip():
            stored.setdefault(_uri(hit, server, topic), []).append(hit)
        elif on_the_web:
            leads.append(hit.place)
        if not on_the_web and (config.lead_pattern or not evidence):
            leads.extend(filter(_WEB.match, (config.lead_pattern or _URL).findall(hit.text)))
    if hits and not stored and not leads:
        cause = "returned neither a document nor a web address"
        fix = "" if config.returns else '; if it is a document store, set "returns": "documents"'
        raise ConnectorFailed(cause + fix, detail=hits[0].text, maybe_billed=True)
    documents = [
        Text(
            uri,
            parts[0].title
            or parts[0].place
            or (f"{topic} in {server}" if topic else f"A result from {server}"),
            "\n\n".join(dict.fromkeys(part.text for part in parts)),
        )
        for uri, parts in stored.items()
    ]
    return Found(documents, list(dict.fromkeys(leads)))


def _uri(hit: _Hit, server: str, topic: str | None) -> str:
    if re.match(r"[A-Za-z][\w+.-]*://", hit.place):
        return hit.place
    digest = hashlib.sha256(hit.text.encode("utf-8", "replace")).hexdigest()[:12]
    path = hit.place or f"{topic or ''}/{digest}"
    return f"mcp://{server}/{quote(path.lstrip('/'))}"


def _hits(result: "CallToolResult") -> Iterator[_Hit]:
    # Structured content and text blocks say the same thing twice, or the text merely sums it up.
    structured = result.structured_content
    if structured:
        yield from _hits_in(structured)
    for block in result.content:
        if block.type == "text":
            if not structured:
                yield from _hits_in(block.text)
        elif block.type == "resource_link":
            yield _Hit("", str(block.uri), block.title or block.name)
        elif block.type == "resource" and hasattr(block.resource, "text"):
            yield _Hit(block.resource.text, str(block.resource.uri))
        elif not structured and len(result.content) == 1:
            raise ConnectorFailed("returned an image, a sound or a file instead of text", maybe_billed=True)


def _hits_in(value: Any) -> Iterator[_Hit]:
    if isinstance(value, str):
        try:
            parsed = json.loads(value)
        except (ValueError, RecursionError):
            parsed = None
        yield from _hits_in(parsed) if isinstance(parsed, dict | list) else [_Hit(value)]
    elif isinstance(value, list):
        for each in value:
            yield from _hits_in(each)
    elif isinstance(value, dict):
        yield from _hits_in_object(value)


def _hits_in_object(value: dict[str, Any]) -> Iterator[_Hit]:
    metadata = value.get("metadata")
    labels = (metadata if isinstance(metadata, dict) else {}) | value
    text, place = _first(value, _TEXT_KEYS), _first(labels, _PLACE_KEYS)
    title = _first(labels, ("title", "name"))
    records = [each for key, each in value.items() if _holds_records(each, key)]
    if text and (place or title or not records):
        cited = [_Hit("", each) for each in _listed(value.get("citations")) if _WEB.match(str(each))]
        yield _Hit(text, place or str(value.get("id") or ""), title)
        yield from cited
    elif value.get("error") and not any(records):
        raise ConnectorFailed("answered with an error", detail=str(value["error"]), maybe_billed=True)
    elif records and not title:
        # What stands beside a list of hits, such as the query or a model's answer, is no hit.
        yield from _hits_in(records)
    elif len(value) == 1 and not place:
        yield from _hits_in(next(iter(value.values())))
    else:
        # A record with no prose, such as a row of a database.
        fields = [
            f"{key}: {each if isinstance(each, str) else json.dumps(each, ensure_ascii=False)}"
            for key, each in value.items()
            if each != place and key not in ("score", "metadata")
        ]
        yield _Hit(" | ".join(fields), place, title)


def _holds_records(value: object, key: str) -> bool:
    if isinstance(value, dict):
        return key != "metadata" and any(_holds_records(each, name) for name, each in value.items())
    return isinstance(value, list) and (key in _LIST_KEYS or any(isinstance(each, dict) for each in value))


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _first(record: dict[str, Any], keys: tuple[str, ...]) -> str:
    return next((record[key] for key in keys if isinstance(record.get(key), str) and record[key]), "")
