"""An AsciiDoc file: its header, attributes and conditions, which are settled before any block is read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from copydesk.contracts.sources import Document
from copydesk.readers.html.dates import stated_date
from copydesk.readers.original import Original
from copydesk.readers.text.asciidoc.blocks import blocks_html
from copydesk.readers.text.converted import NOT_INCLUDED, document_from
from copydesk.readers.unreadable import Unreadable

_ENTRY = re.compile(r":(!?)(\w[\w-]*)(!?):(?:\s+(.*))?")
_REFERENCE = re.compile(r"(\\?)\{(\w[\w-]*)\}")
_CONDITION = re.compile(r"(ifdef|ifndef|ifeval|endif)::([^\[\s]*)\[(.*)\]")
_INCLUDE = re.compile(r"include::([^\[]+)\[.*\]")
_VERBATIM = re.compile(r"-{4,}|\.{4,}|/{4,}|```")
_BUILT_IN = {
    **dict.fromkeys(["empty", "blank", "zwsp", "wj", "backend-html5"], ""),
    **{"sp": " ", "nbsp": " ", "deg": "°", "cpp": "C++", "two-colons": "::", "startsb": "[", "endsb": "]"},
    **{"amp": "&amp;", "lt": "&lt;", "gt": "&gt;", "plus": "&#43;", "vbar": "&#124;", "asterisk": "&#42;"},
    **{
        "tilde": "&#126;",
        "caret": "&#94;",
        "backtick": "&#96;",
        "backslash": "&#92;",
        "apos": "'",
        "quot": '"',
    },
}
_LONGEST_VALUE = 2_000
_MOST_GROWTH = 10 << 20


def read(original: Original) -> Document:
    source = _Source()
    lines = list(source.lines(original.text()))
    dates = [source.attributes.get(name, "") for name in ("revdate", "date")] + _take_byline(lines)
    if source.includes:
        original.warnings.append(NOT_INCLUDED)
    if source.undecided:
        original.warnings.append("Text under an `ifeval` condition was left out.")
    published = next(filter(None, map(stated_date, dates)), None)
    return document_from(blocks_html(lines), original.base_url, published=published)


def _take_byline(lines: list[str]) -> list[str]:
    """The parts of the revision line, which follows the title and the author and is then removed."""
    start = next((at for at, line in enumerate(lines) if line and line[0] != "["), 0)
    title, author, revision = [*lines[start : start + 3], "", "", ""][:3]
    if title.startswith("= ") and not revision and author[:1].isdigit():
        return [author]
    if not (title.startswith("= ") and author and re.match(r"v?\d|\w+ \d+, \d{4}", revision)):
        return []
    lines.insert(start + 2, "")
    return [revision, revision.partition(",")[2]]


@dataclass
class _Source:
    attributes: dict[str, str] = field(default_factory=_BUILT_IN.copy)
    includes: bool = False
    undecided: bool = False
    growth: int = 0

    def lines(self, text: str) -> Iterator[str]:
        conditions: list[bool] = []
        fence, substitutes, previous = "", True, ""
        rest = (line.rstrip() for line in text.split("\n"))
        for line in rest:
            if found := _CONDITION.fullmatch(line):
                if found[1] == "endif":
                    del conditions[-1:]
                elif found[1] == "ifeval" or not found[3]:
                    conditions.append(self._holds(found[1], found[2]))
                line = found[3] if found[1] != "ifeval" and self._holds(found[1], found[2]) else ""
                if not line:
                    continue
            if not all(conditions):
                continue
            if fence.startswith("/"):
                fence = "" if line == fence else fence
            elif _INCLUDE.fullmatch(line):
                self.includes = True
            elif fence:
                fence = "" if line == fence else fence
                yield self._substituted(line) if substitutes else line
            elif _VERBATIM.fullmatch(line) and _underlines(previous, line):
                yield "~" * len(line)
            elif _VERBATIM.fullmatch(line) or line.startswith("```"):
                fence, substitutes = "```" if line[0] == "`" else line, "attributes" in previous
                yield "" if line[0] == "/" else fence
            elif entry := _ENTRY.fullmatch(line):
                self._set(entry, rest)
            elif not line.startswith("//"):
                yield self._substituted(line)
            previous = line

    def _set(self, entry: re.Match[str], rest: Iterator[str]) -> None:
        value = entry[4] or ""
        while value.endswith(" \\"):
            value = value[:-1] + next(rest, "").strip()
        if entry[1] or entry[3]:
            self.attributes.pop(entry[2].lower(), None)
        else:
            self.attributes[entry[2].lower()] = self._substituted(value)[:_LONGEST_VALUE]

    def _holds(self, kind: str, names: str) -> bool:
        self.undecided |= kind == "ifeval"
        defined = (name.lower() in self.attributes for name in re.split("[,+]", names))
        return kind != "ifeval" and (all if "+" in names else any)(defined) == (kind == "ifdef")

    def _substituted(self, line: str) -> str:
        def value(found: re.Match[str]) -> str:
            text = found[0][1:] if found[1] else self.attributes.get(found[2].lower(), found[0])
            self.growth += len(text) - len(found[0])
            if self.growth > _MOST_GROWTH:
                raise Unreadable(f"Its attributes expand too large: the limit is {_MOST_GROWTH >> 20} MB.")
            return text

        return _REFERENCE.sub(value, line)


def _underlines(title: str, line: str) -> bool:
    """The older form of a heading, whose dashes would otherwise open a listing."""
    return (
        line[0] == "-" and title[:1].isalnum() and abs(len(title) - len(line)) < 2 and title[-1] not in ".:"
    )
