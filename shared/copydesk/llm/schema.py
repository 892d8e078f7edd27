"""A form's JSON Schema, narrowed to what one request allows."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from pydantic import BaseModel

Bounds = Mapping[str, Sequence[str] | range]
"""By a field's name: the values that it can take or, for a list, the lengths that it can have."""

_MOST_CHOICES = 80
_LEFT_OUT = ("title", "default", "$defs")


def schema_of(form: type[BaseModel], bounds: Bounds) -> dict[str, Any]:
    """Build a form's JSON Schema, with fields limited by `bounds`.

    A server that follows a schema then cannot give a wrong id, though code still validates every answer.
    """

    def rebuilt(node: Any) -> Any:
        if isinstance(node, list):
            return [rebuilt(each) for each in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            # Written out in place, since some servers, such as Ollama, drop `$defs`.
            rest = {key: each for key, each in node.items() if key != "$ref"}
            return rebuilt(_whole(form)["$defs"][node["$ref"].rpartition("/")[2]] | rest)
        kept = {key: rebuilt(each) for key, each in node.items() if key not in (*_LEFT_OUT, "properties")}
        if "properties" in node:
            fields = node["properties"].items()
            kept["properties"] = {
                name: _narrowed(rebuilt(each), bounds.get(name, ())) for name, each in fields
            }
            # A small model leaves out whatever it may, and a fact without its passages always fails.
            if "cites" in node["properties"] and bounds.get("cites"):
                kept["required"] = list(dict.fromkeys([*node.get("required", ()), "cites"]))
        return kept

    return dict(rebuilt(_whole(form)))


@cache
def _whole(form: type[BaseModel]) -> dict[str, Any]:
    return form.model_json_schema()


def _narrowed(field: dict[str, Any], bound: Sequence[str] | range) -> dict[str, Any]:
    if isinstance(bound, range):
        return {**field, "minItems": bound.start, "maxItems": bound.stop - 1}
    if not 0 < len(bound) <= _MOST_CHOICES:
        return field
    choice = {"type": "string", "enum": list(bound)}
    return {**field, "items": choice} if field.get("type") == "array" else {**field, **choice}


def in_words(bounds: Bounds) -> dict[str, Any]:
    """The bounds as a prompt states them, for a model whose schema must not change."""
    return {
        name: f"{bound.start} to {bound.stop - 1} items" if isinstance(bound, range) else bound
        for name, bound in bounds.items()
        if 0 < len(bound) <= _MOST_CHOICES
    }


def exactly(count: int) -> range:
    return range(count, count + 1)
