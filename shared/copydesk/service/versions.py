"""Telling a message of a newer release from a malformed one."""

import re

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from copydesk.contracts.base import Message, explain

_TYPE_NAME = re.compile(r"[a-z][a-z0-9_.]{0,63}")
_SCHEMA_VERSION = Message.model_fields["schema_version"].default


class UnknownType(ValueError):
    """A message is well formed, except that it uses a name or version which this release does not have."""

    def __init__(self, error: ValidationError, unknown: str) -> None:
        super().__init__(explain(error))
        self.unknown = unknown
        """Such as `type run.forked`."""

    @property
    def advice(self) -> str:
        return f"This release does not know the {self.unknown}. Upgrade it."


def unknown_type(error: ValidationError) -> UnknownType | None:
    """None if no release could have written what failed to validate."""
    problems = error.errors()
    for each in problems:
        # Under another version, anything else may have changed too.
        version = each["input"]
        if each["loc"][-1:] == ("schema_version",) and type(version) is int and version > _SCHEMA_VERSION:
            return UnknownType(error, f"schema_version {version}")
    names = [_new_name(each) for each in problems]
    return UnknownType(error, names[0]) if all(names) else None


def _new_name(problem: ErrorDetails) -> str:
    """The field and its value, if the problem is a new member of a union or of a set of names."""
    if problem["type"] == "union_tag_invalid":
        field = problem["ctx"]["discriminator"].strip("'")
        value = problem["input"].get(field)
    elif problem["type"] == "literal_error" and "schema_version" not in problem["loc"]:
        field = next((each for each in reversed(problem["loc"]) if isinstance(each, str)), "value")
        value = problem["input"]
    else:
        return ""
    return f"{field} {value}" if isinstance(value, str) and _TYPE_NAME.fullmatch(value) else ""
