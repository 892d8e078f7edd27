"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator

from copydesk.contracts.sources import Document
from copydesk.readers.html.markup import markup_blocks, parse
from copydesk.readers.original import Original
from copydesk.readers.passages import Block, assemble, locate, one_line
from copydesk.readers.tables.rows import field_blocks
from copydesk.readers.text.plain import text_blocks
from copydesk.readers.unreadable import Unreadable
from copydesk.text import clip

_SPACE = re.compile(r"\s*")
_HTML = re.compile(r"</(?:p|div|li|h\d|b|strong|em|a|span)>|<br ?/?>")
_NAMING_KEYS = ("name", "title", "label", "plan", "id")
_PROSE_CHARS = 300


def read(original: Original) -> Document:
    try:
        values = list(_values(original.text()))
    except json.JSONDecodeError as error:
        raise Unreadable(f"The JSON is corrupt at line {error.lineno}: {error.msg}.") from None
    return document_of(values[0] if len(values) == 1 else values)


def document_of(top: object) -> Document:
    """Lists, dictionaries and scalars as a document."""
    passages = assemble(_blocks(top, ""))
    title = top.get("title") if isinstance(top, dict) else None
    return Document(
        title=clip(one_line(title), 200) if isinstance(title, str) else "", passages=tuple(passages)
    )


def _values(text: str) -> Iterator[object]:
    # Numbers stay as they were written: 1.10 is not 1.1 when it is a version.
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)
    at = 0
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        value, at = decoder.raw_decode(text, space.end())
        yield value


def _blocks(value: object, path: str) -> Iterator[Block]:
    """An object is a row. Its lists of objects and its long texts follow, located by the object's name."""
    if _is_prose(value):
        text = str(value)
        blocks = markup_blocks(parse(text), None) if _HTML.search(text) else text_blocks(text)
        yield from (Block("card", block.text, label=path, links=block.links) for block in blocks)
    elif (short := _short(value)) is not None:
        yield Block("row", short, label=path)
    elif isinstance(value, list):
        for number, item in enumerate(value, 1):
            yield from _blocks(item, locate(path, f"item {number}"))
    elif isinstance(value, dict):
        fields: list[tuple[str, str]] = []
        nested: list[tuple[str, object]] = []
        _sort_fields(value, "", fields, nested)
        if fields:
            yield from field_blocks(fields, path)
        name = next((clip(text, 80) for key, text in fields if key.lower() in _NAMING_KEYS), "")
        for key, inner in nested:
            yield from _blocks(inner, locate(path, name, clip(key, 80)))


def _sort_fields(
    record: dict[str, object], prefix: str, fields: list[tuple[str, str]], nested: list[tuple[str, object]]
) -> None:
    is_index = len(record) > 1 and all(isinstance(value, dict) for value in record.values())
    for key, value in record.items():
        name = prefix + one_line(key)
        if isinstance(value, dict) and not is_index:
            _sort_fields(value, f"{name}.", fields, nested)
        elif isinstance(value, dict):
            nested.append((name, {key: value} if value and all(map(_short, value.values())) else value))
        elif _is_prose(value) or (short := _short(value)) is None:
            nested.append((name, value))
        elif short:
            fields.append((name, short))


def _is_prose(value: object) -> bool:
    return isinstance(value, str) and (len(value) > _PROSE_CHARS or _HTML.search(value) is not None)


def _short(value: object) -> str | None:
    """A scalar, or a list of them, as text."""
    if isinstance(value, list):
        if any(isinstance(item, list | dict) or _is_prose(item) for item in value):
            return None
        return "; ".join(_short(item) or "null" for item in value)
    if isinstance(value, dict):
        return None
    return "" if value is None else json.dumps(value) if isinstance(value, bool) else one_line(str(value))
