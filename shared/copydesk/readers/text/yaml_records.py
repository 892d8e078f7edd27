"""YAML, read as the JSON that it stands for."""

import yaml

from copydesk.contracts.sources import Document
from copydesk.readers.original import Original
from copydesk.readers.passages import visible
from copydesk.readers.text.records import document_of
from copydesk.readers.unreadable import Unreadable

_KEYWORDS = {"true": "true", "false": "false", "null": None, "~": None}
_MOST_REPEATED = 1_000_000


def read(original: Original) -> Document:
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
