"""The directives and roles that Sphinx and its extensions add, which Docutils alone would drop."""

import re
from collections.abc import Sequence
from typing import Any

from docutils import nodes
from docutils.parsers.rst import Directive, directives, roles
from docutils.parsers.rst.languages import en
from docutils.statemachine import StringList

_DIRECTIVE = re.compile(r"\.\. +(?:\|[^|\n]+\| +)?([\w:.+-]+?) ?::")
_ROLE = re.compile(r":([\w.+-]{1,40}(?::[\w.+-]{1,40}){0,3}):`|`:([\w.+:-]{1,80}):")
_OPTION = re.compile(r":([\w-]+):(?: +(.*))?$")
_TITLED = re.compile(r"(.+?)\s*<[^<>]+>", re.DOTALL)

_CODE = frozenset(
    {"code", "code-block", "sourcecode", "math", "doctest", "testcode", "testoutput", "ipython"}
)
_INCLUDES = frozenset({"include", "literalinclude"})
_UNSEEN = frozenset(
    """toctree contents index highlight default-domain default-role currentmodule module sectionauthor
    moduleauthor codeauthor tabularcolumns class rst-class cssclass meta sectnum testsetup testcleanup
    graphviz digraph mermaid uml program todo autosummary""".split()  # noqa: SIM905
)
_WRAPPERS = frozenset({"only", "ifconfig", "container", "tabs", "tab-set", "grid", "hlist", "glossary"})
_ASIDES = {
    "seealso": "See also {}",
    "versionadded": "Added in version {}",
    "versionchanged": "Changed in version {}",
    "versionremoved": "Removed in version {}",
    "deprecated": "Deprecated since version {}",
}
_STATING_OPTIONS = frozenset({"caption", "default", "type", "value", "returns", "rtype"})
_REPLACED = _CODE | _INCLUDES | _UNSEEN | _WRAPPERS | {"raw", "date"}


class Inclusion(nodes.Element):
    """Where another file would stand."""


def register(text: str) -> None:
    """Teach Docutils the names that this text uses. A name always gets the same meaning."""
    for name in {each.lower() for each in _DIRECTIVE.findall(text)}:
        if name in _REPLACED or name not in en.directives:
            directives.register_directive(name, _Extension)
    for name in {(before or after).lower() for before, after in _ROLE.findall(text)}:
        if name not in en.roles or name in ("rfc", "pep"):
            roles.register_local_role(name, _role)


def _role(
    name: str, raw: str, text: str, line: int, inliner: Any, options: Any = None, content: Sequence[str] = ()
) -> tuple[list[Any], list[Any]]:
    """Render a cross-reference as its own words, or else as its target."""
    titled = _TITLED.fullmatch(text)
    words = titled[1] if titled else text.rpartition(".")[2] if text[0] == "~" else text.lstrip("!")
    return [nodes.Text(f"{name.upper()} {words}" if name in ("rfc", "pep") and not titled else words)], []


class _Extension(Directive):
    """Any Sphinx directive. It declares no arguments or options, so Docutils passes all as content."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        name = self.name.lower()
        argument = self.block_text.partition("\n")[0].partition("::")[2].strip()
        if name in _ASIDES:
            lead = StringList([_ASIDES[name].format(argument)], "")
            return [self._parsed(lead + self._body(argument, keeps_gap=True))]
        body = self._body(argument)
        if name in _INCLUDES:
            return [Inclusion()]
        if name in _UNSEEN or name.rpartition(":")[2] in ("module", "currentmodule"):
            return []
        if name == "date":
            return [nodes.Text("")]
        if name == "raw":
            fetched = re.search(r":(?:file|url):", self.block_text)
            shown = [nodes.raw("", "\n".join(body))] if "html" in argument else []
            return [Inclusion()] if fetched else [*shown]
        if name in _CODE:
            return [nodes.literal_block("", "\n".join([argument * (name == "math"), *body]))]
        described = self._parsed(body)
        if argument and name not in _WRAPPERS:
            domain, _, kind = name.rpartition(":")
            signature = f"{kind.upper()} {argument}" if domain == "http" else argument.replace(" :: ", ": ")
            described.insert(0, nodes.paragraph("", signature))
            described["describes"] = signature[:120]
        return [described]

    def _body(self, argument: str, *, keeps_gap: bool = False) -> StringList:
        """The content, less the argument and the options that only set its looks."""
        lines = self.content[bool(argument) :]
        opening = self.block_text.partition("\n\n")[0].count("\n")
        count = next((at for at, line in enumerate(lines[:opening]) if not _OPTION.match(line)), opening)
        stated = [
            line for line in lines[:count] if (found := _OPTION.match(line)) and found[1] in _STATING_OPTIONS
        ]
        gap = [""] if stated or (keeps_gap and not opening) else []
        return StringList([*stated, *gap], "") + lines[count:]

    def _parsed(self, lines: StringList) -> nodes.Element:
        holder = nodes.container()
        self.state.nested_parse(lines, self.content_offset, holder)
        return holder
