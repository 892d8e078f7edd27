"""JSON, JSON Lines and YAML, read as records."""

import json
import re
from collections.abc import Iterator

import yaml

from copydesk.contracts.sources import Document
from copydesk.readers.files import InputFile, Unreadable
from copydesk.readers.html.markup import markup_blocks, parse
from copydesk.readers.passages import Block, assemble, locate, one_line, visible
from copydesk.readers.tables.blocks import field_blocks
from copydesk.readers.text.plain import text_blocks
from copydesk.text import clip

_SPACE = re.compile(r"\s*")
_HTML = re.compile(r"</(?:p|div|li|h\d|b|strong|em|a|span)>|<br ?/?>")
_NAMING_KEYS = ("name", "title", "label", "plan", "id")
_PROSE_CHARS = 300


def read(original: InputFile) -> Document:
    if original.suffix in (".yaml", ".yml"):
        return _read_yaml(original)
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
    """Make a row of each object. Its nested lists and long texts follow, located by the object's name."""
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


_KEYWORDS = {"true": "true", "false": "false", "null": None, "~": None}
_MOST_REPEATED = 1_000_000


def _read_yaml(original: InputFile) -> Document:
    text = visible(original.text())
    try:
        # Nodes hold scalars as they were written, so `1.10` and `NO` stay so, and no tag is ever run.
        trees = list(yaml.compose_all(text, yaml.BaseLoader))
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        raise Unreadable(
            f"The YAML is corrupt{f' at line {mark.line + 1}' if mark else ''}: {problem}."
        ) from None
    sizes: dict[int, int] = {}
    if sum(_size(tree, sizes) for tree in trees) > 2 * len(text) + _MOST_REPEATED:
        raise Unreadable(f"The YAML is too large: its aliases repeat over {_MOST_REPEATED:,} characters.")
    values = [value for tree in trees if (value := _value(tree))]
    return document_of(values[0] if len(values) == 1 else values)


def _size(node: yaml.Node, known: dict[int, int]) -> int:
    """Its characters with every alias written out, found without writing them out."""
    if isinstance(node, yaml.ScalarNode):
        return len(node.value) + 1
    if id(node) not in known:
        inner = (
            [each for pair in node.value for each in pair]
            if isinstance(node, yaml.MappingNode)
            else node.value
        )
        known[id(node)] = 1 + sum(_size(each, known) for each in inner)
    return known[id(node)]


def _value(node: yaml.Node) -> object:
    if isinstance(node, yaml.ScalarNode):
        return node.value if node.style else _KEYWORDS.get(node.value.lower(), node.value)
    if isinstance(node, yaml.SequenceNode):
        return [_value(each) for each in node.value]
    merged: dict[str, object] = {}
    own: dict[str, object] = {}
    for key, inner in node.value:
        value = _value(inner)
        if key.value != "<<":
            own[str(_value(key))] = value
            continue
        for base in value if isinstance(value, list) else [value]:
            merged = (base if isinstance(base, dict) else {}) | merged
    return own | {key: value for key, value in merged.items() if key not in own}
