"""What all contracts share."""

import ast
import inspect
import re
import sys
from functools import cache
from itertools import pairwise
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    GetPydanticSchema,
    StringConstraints,
    ValidationError,
)
from pydantic_core import core_schema

NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"

Name = Annotated[str, StringConstraints(pattern=NAME_PATTERN)]
"""A run id, or a pipeline, stage or domain name: safe as one token of a subject, a key or a file name."""

Sha256 = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]

_MOST_VALUES = 400_000
"""Enough for the most statements and sources that a request may have."""
_MOST_FIELDS = 10_000
_STRUCTURE = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[,:\[{}]', re.DOTALL)


class Contract(BaseModel):
    """An immutable value. Unknown fields are ignored, so an older reader accepts a newer writer."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: type[BaseModel], handler: GetCoreSchemaHandler
    ) -> core_schema.CoreSchema:
        """Stop at a list's first wrong item. An error for each would take hundreds of times its memory."""
        schema = handler(source)
        _fail_fast(schema, cls)
        return schema

    @classmethod
    def __get_pydantic_json_schema__(
        cls, schema: core_schema.CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        """Describe each field by its docstring. Pydantic would read them all at every process's start."""
        described = handler(schema)
        for name, field in handler.resolve_ref_schema(described).get("properties", {}).items():
            owner = next((each for each in cls.__mro__ if name in inspect.get_annotations(each)), cls)
            if text := _docstrings(owner.__module__).get((owner.__name__, name)):
                field.setdefault("description", text)
        return described


@cache
def _docstrings(module: str) -> dict[tuple[str, str], str]:
    """The docstrings of a module's fields, by class and field."""
    try:
        source = inspect.getsource(sys.modules[module])
    except (OSError, TypeError, KeyError):
        return {}
    found = {}
    for owner in ast.walk(ast.parse(source)):
        if isinstance(owner, ast.ClassDef):
            for pair in pairwise(owner.body):
                match pair:
                    case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(ast.Constant(str(text))):
                        found[owner.name, name] = inspect.cleandoc(text)
    return found


def _fail_fast(schema: object, owner: type) -> None:
    if isinstance(schema, dict) and schema.get("cls", owner) is owner:
        if schema.get("type") in ("tuple", "list", "dict"):
            schema["fail_fast"] = True
        parts = (schema.get(key) for key in ("schema", "items_schema", "values_schema", "choices"))
        _fail_fast([*parts, *schema.get("fields", {}).values()], owner)
    elif isinstance(schema, list):
        for part in schema:
            _fail_fast(part, owner)


class Strict(Contract):
    """A value that a person types, where an unknown field is a mistake to report."""

    model_config = ConfigDict(extra="forbid")


class Message(Contract):
    """A value that is published or stored on its own."""

    schema_version: Literal[1] = 1


def _leniently(shape: type[Strict], schema_of: Any) -> core_schema.CoreSchema:
    def read(value: object) -> object:
        return shape.model_validate(value, extra="ignore") if isinstance(value, dict) else value

    return core_schema.no_info_before_validator_function(read, schema_of(shape))


_S = TypeVar("_S", bound=Strict)
Relayed = Annotated[_S, GetPydanticSchema(_leniently)]
"""Wraps a `Strict` type where a service passes it on or stores it. Unknown fields are then ignored."""


def check_size(data: bytes) -> None:
    """Raise `ValueError` for JSON whose many tiny values would take far more memory than its bytes do."""
    values, fields = 0, [0]
    for token in _STRUCTURE.finditer(data):
        mark = data[token.start()]
        values += mark in b",[{"
        if mark == ord("{"):
            fields.append(0)
        elif mark == ord("}") and fields[1:]:
            fields.pop()
        fields[-1] += mark == ord(":")
        if values > _MOST_VALUES or fields[-1] > _MOST_FIELDS:
            raise ValueError(
                f"The JSON has more than {_MOST_VALUES:,} values, or {_MOST_FIELDS:,} fields in one object."
            )


def is_name(text: str) -> bool:
    return re.fullmatch(NAME_PATTERN, text) is not None


def explain(error: ValueError, limit: int = 5) -> str:
    """One line that names each wrong field, without echoing its value."""
    if not isinstance(error, ValidationError):
        return " ".join(str(error).split())
    problems = [
        ": ".join(filter(None, [".".join(map(str, each["loc"])), plainly(each["msg"])]))
        for each in error.errors()
    ]
    more = f" (and {len(problems) - limit} more)" if len(problems) > limit else ""
    return " ".join("; ".join(problems[:limit]).split()) + more


def plainly(message: str) -> str:
    """Reword one of Pydantic's messages for a user."""
    if NAME_PATTERN in message:
        return "use up to 64 letters, digits, hyphens and underscores, starting with a letter or digit"
    if message.endswith(r"pattern '\S'"):
        return "is empty"
    return message.removeprefix("Value error, ")
