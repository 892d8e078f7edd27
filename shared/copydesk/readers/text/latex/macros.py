"""Expanding a LaTeX document's own commands, which often hold its names and its results."""

import re
from typing import NamedTuple

from copydesk.readers.files import Unreadable

_VERBATIM_OR_COMMENT = re.compile(
    r"(?P<kept>\\begin\{(?P<name>verbatim|lstlisting|minted)\}.*?\\end\{(?P=name)\}"
    r"|\\(?:url|href)\{[^{}\n]*\}|\\verb(?P<mark>[^\w\s])[^\n]*?(?P=mark)|\\[%\\])"
    r"|%[^\n]*(?:\n[ \t]*(?=\S))?|\\iffalse\b.*?\\(?:fi|else)\b",
    re.DOTALL,
)
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|DeclareRobustCommand|DeclareMathOperator)\*?\s*"
    r"\{?\\(?P<name>[A-Za-z@]+)\}?\s*(?:\[(?P<count>\d)\])?\s*(?:\[(?P<default>[^\]]*)\])?\s*(?=\{)"
    r"|\\[gex]?def\s*\\(?P<plain>[A-Za-z@]+)(?P<parameters>(?:#\d)*)\s*(?=\{)"
)
_ENVIRONMENT = re.compile(r"\\(?:re)?newenvironment\*?\s*\{[^{}]*\}\s*(?:\[[^\]]*\]\s*)*(?=\{)")
_COMMAND = re.compile(r"\\\\|\\([A-Za-z@]+)")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_OPTIONAL = re.compile(r"\[([^\]]*)\]")
_TOKEN = re.compile(r"\s*(\\[A-Za-z]+|.?)", re.DOTALL)
_DEEPEST = 8
_MOST_GROWTH = 5 << 20


class _Command(NamedTuple):
    body: str
    arguments: int
    default: str | None


def expanded(source: str, fixed: frozenset[str]) -> str:
    """The source without comments, and with its commands put in place, except the `fixed` ones."""
    source = _VERBATIM_OR_COMMENT.sub(lambda found: found["kept"] or "", source)
    source = _without_environment_definitions(source)
    commands: dict[str, _Command] = {}
    parts, at = [], 0
    while found := _DEFINITION.search(source, at):
        parts.append(source[at : found.start()])
        body, at = _argument(source, found.end())
        count = int(found["count"] or 0) + (found["parameters"] or "").count("#")
        name = found["name"] or found["plain"]
        # Commands with an @ in them are TeX's machinery, which prints nothing that can be worked out here.
        if name not in fixed and not re.search(r"\\[A-Za-z]*@[A-Za-z]", body):
            commands[name] = _Command(body, count, found["default"])
    source = "".join(parts) + source[at:]
    limit = len(source) + _MOST_GROWTH
    for _ in range(_DEEPEST if commands else 0):
        source = _replaced(source, commands, limit)
    return source


def _without_environment_definitions(source: str) -> str:
    """Remove each `\\newenvironment`. Its two halves are unbalanced, which the parser cannot recover from."""
    parts, at = [], 0
    while found := _ENVIRONMENT.search(source, at):
        parts.append(source[at : found.start()])
        _, at = _argument(source, _argument(source, found.end())[1])
    return "".join(parts) + source[at:]


def _replaced(source: str, commands: dict[str, _Command], limit: int) -> str:
    parts, at, size = [], 0, len(source)
    for found in _COMMAND.finditer(source):
        if found.start() < at or (command := commands.get(found[1])) is None:
            continue
        parts.append(source[at : found.start()])
        at, body = found.end(), command.body
        for number in range(1, command.arguments + 1):
            if number == 1 and command.default is not None:
                given = _OPTIONAL.match(source, at)
                value, at = (given[1], given.end()) if given else (command.default, at)
            else:
                value, at = _argument(source, at)
            if size + body.count(f"#{number}") * len(value) > limit:
                size = limit + 1
                break
            body = body.replace(f"#{number}", value)
        if (size := size + len(body) - (at - found.start())) > limit:
            raise Unreadable(f"Its commands expand too large: the limit is {_MOST_GROWTH >> 20} MB.")
        parts.append(body if re.search(r"&|\\(?:begin|end|item|multi|\\)", body) else f"{{{body}}}")
    return "".join(parts) + source[at:]


def _argument(source: str, start: int) -> tuple[str, int]:
    """The group or the single token at this place, and where it ends."""
    token = _TOKEN.match(source, start)
    assert token
    if token[1] != "{":
        return token[1], token.end()
    depth = 1
    for brace in _BRACE.finditer(source, token.end()):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return source[token.end() : brace.start()], brace.end()
    line = " ".join(source[max(0, start - 30) : start + 30].split())
    raise Unreadable(f"The LaTeX is corrupt: a brace is never closed, near “{line}”.")
