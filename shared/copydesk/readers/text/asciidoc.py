"""AsciiDoc, converted to HTML: inline markup, tables, blocks, and the file's attributes and conditions."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from html import escape, unescape
from typing import NamedTuple

from copydesk.contracts.sources import Document
from copydesk.readers.files import InputFile, Unreadable
from copydesk.readers.html.converted import NOT_INCLUDED, document_from, element, heading
from copydesk.readers.metadata import stated_date
from copydesk.readers.text.latex.document import formula_html

_EDGE = r"(?<![\w;:}\\])"
_TOKEN = re.compile(
    rf"""\\(?P<escaped>[*_`#^~+\[]|<<|https?:)
    |\+\+\+(?P<html>.{{1,2000}}?)\+\+\+|pass:[a-z,]*\[(?P<passed>(?:\\\]|[^\]]){{0,2000}})\]
    |["']`(?P<quoted>\S[^`]{{0,500}}?)`["']
    |`pass:[a-z,]*\[(?P<code3>[^\]]{{1,500}})\]`|``(?P<code2>.{{1,500}}?)``|`(?P<code>[^`\s](?:[^`]{{0,500}}?[^`\s])?)`
    |(?<![\w+])\+\+(?P<literal2>\S.{{0,500}}?)\+\+|{_EDGE}\+(?P<literal>[^\s+\d](?:[^+]{{0,500}}?[^\s+])?)\+(?!\w)
    |(?P<anchor>\[\[\[?[\w:.-]{{1,200}}(?:,[^\]]{{0,200}})?\]\]\]?|\(\(\(.{{1,200}}?\)\)\))
    |<<(?P<target>[\w\#/.:][^,<>]{{0,200}})(?:,\s*(?P<shown>.{{0,500}}?))?>>
    |(?P<macro>link|xref|mailto|image|icon|kbd|btn|menu|footnote|anchor|indexterm2?|stem|latexmath|asciimath)
        :(?P<subject>[^\s\[]{{0,500}})\[(?P<words>(?:\\\]|[^\]]){{0,2000}})\]
    |(?P<url>https?://[^\s\[\]<>]{{0,2000}}[^\s\[\]<>.,;:)*_])(?:\[(?P<label>[^\]]{{0,500}})\])?
    |(?:\[(?P<role>[.\#]?[a-z][\w.\# -]{{0,60}})\])?
        (?:(?P<twice>\*\*|__|\#\#)(?P<within>\S.{{0,1000}}?)(?P=twice)
        |{_EDGE}(?P<once>[*_\#])(?P<between>\S|\S.{{0,1000}}?\S)(?P=once)(?!\w))
    |\^(?P<sup>[^\s^]{{1,50}})\^|~(?P<sub>[^\s~]{{1,50}})~
    |(?P<newline>\ \+(?:\n|\Z))""",
    re.VERBOSE | re.DOTALL,
)
_ENTITY = re.compile(r"&#?\w{1,10};")
_PASSED = re.compile(r"\A\+{1,3}(.+?)\+{1,3}\Z|\Apass:[a-z,]*\[(.*)\]\Z", re.DOTALL)
_LINK_OPTIONS = re.compile(r"(?:,\s*|\A)(?:window|role|opts|title)=.*|\^\Z", re.DOTALL)


def inline_html(text: str) -> str:
    parts, at = [], 0
    for found in _TOKEN.finditer(text):
        parts += [_plain(text[at : found.start()]), _token({k: v for k, v in found.groupdict().items() if v})]
        at = found.end()
    return "".join(parts) + _plain(text[at:])


def _plain(text: str) -> str:
    return escape(_ENTITY.sub(lambda found: unescape(found[0]), text).replace(" -- ", " — "))


def _token(groups: dict[str, str]) -> str:
    match groups:
        case {"escaped": text} | {"literal": text} | {"literal2": text}:
            return escape(text)
        case {"html": text} | {"passed": text}:
            return text if re.search(r"</|<br|<img|&\w+;", text) else escape(text.replace("\\]", "]"))
        case {"code": text} | {"code2": text} | {"code3": text}:
            return _plain(_PASSED.sub(r"\1\2", text))
        case {"quoted": text}:
            return f"“{inline_html(text)}”"
        case {"target": target}:
            return inline_html(groups.get("shown", "")) or escape(target)
        case {"url": url}:
            return _link(url, groups.get("label", ""))
        case {"macro": name}:
            return _macro(name, groups.get("subject", ""), groups.get("words", "").replace("\\]", "]"))
        case {"within": text} | {"between": text}:
            return (
                element("del", inline_html(text))
                if "line-through" in groups.get("role", "")
                else inline_html(text)
            )
        case {"sup": text} | {"sub": text}:
            return element("sup" if "sup" in groups else "sub", inline_html(text))
    return "<br>" if "newline" in groups else ""


def _link(target: str, words: str) -> str:
    return element("a", inline_html(_LINK_OPTIONS.sub("", words).strip('"')) or escape(target), href=target)


def _macro(name: str, subject: str, words: str) -> str:
    match name:
        case "link" | "mailto":
            return _link(subject.strip("+"), words)
        case "xref":
            return inline_html(words) or escape(
                re.split("[/#:]", subject.rstrip("#"))[-1].removesuffix(".adoc")
            )
        case "image" | "icon":
            return element("img", "", src=subject, alt=words.partition(",")[0] or subject * (name == "icon"))
        case "footnote":
            return f" ({inline_html(words)})" if words else ""
        case "latexmath":
            return formula_html(words.strip("$"))
        case "menu":
            return escape(" > ".join(filter(None, [subject, words])))
    return "" if name in ("anchor", "indexterm") else escape(words)


_SPECIFIER = re.compile(
    r"(?:(?<=\s)|\A)(?:(\d\d?)\*|(\d{1,3})?(?:\.(\d{1,3}))?\+)?[<^>]?(?:\.[<^>])?([adehlms])?\Z"
)
_COLUMNS = re.compile(r"""cols=(?:"([^"]*)"|'([^']*)'|([^,\]]*))""")
_FORMAT = re.compile(r"""format=["']?(csv|tsv|dsv)""")
_SEPARATOR = re.compile(r"""separator=["']?(.)""")
_SEPARATORS = {"csv": ",", "tsv": "\t", "dsv": ":"}


class _Cell(NamedTuple):
    text: str
    line: int
    across: int = 1
    down: int = 1
    style: str = ""


def table_html(mark: str, lines: list[str], attributes: str, blocks: Callable[[list[str]], str]) -> str:
    """An AsciiDoc table as HTML. Only the number of columns says where a row ends."""
    if found := _FORMAT.search(attributes):
        mark = _SEPARATORS[found[1]]
    separator = found[1] if (found := _SEPARATOR.search(attributes)) else mark
    cells = list(_separated(lines, separator) if mark in ",:\t" else _prefixed("\n".join(lines), separator))
    if not cells:
        return ""
    width = _declared_width(attributes) or sum(cell.across for cell in cells if cell.line == cells[0].line)
    implied = len(lines) > 2 and bool(lines[0]) and not lines[1]
    has_header = "noheader" not in attributes and ("header" in attributes or implied)

    def html(cell: _Cell, is_header: bool) -> str:
        text = cell.text.strip()
        inner = blocks(text.split("\n")) if cell.style == "a" or "\n" in text else inline_html(text)
        return element("th" if is_header else "td", inner, colspan=cell.across, rowspan=cell.down)

    rows = [
        element("tr", "".join(html(cell, has_header and not at) for cell in row))
        for at, row in enumerate(_rows(cells, width))
    ]
    return element("table", "".join(rows))


def _separated(lines: list[str], separator: str) -> Iterator[_Cell]:
    for number, row in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True)):
        yield from (_Cell(text, number) for text in row)


def _prefixed(text: str, separator: str) -> Iterator[_Cell]:
    """Split a table's text into cells. A prefix before a separator, such as `2+`, gives the cell's span."""
    pieces = re.split(rf"(?<!\\){re.escape(separator)}", text)
    specifiers = [_SPECIFIER.search(piece, max(0, len(piece) - 16)) for piece in pieces[:-1]]
    line = 0
    for piece, own, following in zip(pieces[1:], specifiers, [*specifiers[1:], None], strict=False):
        # In `| a| b` the letter is the cell's text, since it is all that the cell has.
        is_text = following and following[4] == piece.strip() and "\n" not in piece
        content = piece[: following.start()] if following and not is_text else piece
        copies, across, down, style = own.groups("") if own else ("",) * 4
        cell = _Cell(
            content.replace(f"\\{separator}", separator), line, int(across or 1), int(down or 1), style
        )
        yield from [cell] * int(copies or 1)
        line += piece.count("\n")


def _declared_width(attributes: str) -> int:
    found = _COLUMNS.search(attributes)
    declared = "".join(found.groups("")).strip() if found else ""
    if declared.isdecimal() or not declared:
        return int(declared[:4] or 0)
    repeats = (re.match(r"\s*(\d{1,3})\*", each) for each in re.split("[,;]", declared))
    return sum(int(each[1]) if each else 1 for each in repeats)


def _rows(cells: list[_Cell], width: int) -> Iterator[list[_Cell]]:
    row: list[_Cell] = []
    hanging: list[_Cell] = []
    for cell in cells:
        row.append(cell)
        if sum(cell.across for cell in row + hanging) >= width:
            yield row
            hanging = [cell._replace(down=cell.down - 1) for cell in row + hanging if cell.down > 1]
            row = []
    if row:
        yield row


_HEADING = re.compile(r"(={1,6}|#{1,6}) +(\S.*?)(?: +=+)?")
_UNDERLINE = re.compile(r"={4,}|~{4,}|\^{4,}")
_DELIMITER = re.compile(r"-{4,}|\.{4,}|={4,}|\*{4,}|_{4,}|\+{4,}|--|```|[|,:!]={3,}")
_ATTRIBUTES = re.compile(r"\[(?:|[\w.#%,\"'\[{].*)\]")
_TITLE = re.compile(r"\.(\.?[^\s.].*)")
_UNSEEN = re.compile(r"(?:image|video|audio|toc)::\S*\[.*\]|'{3,}|<{3,}|\+|---|\*\*\*")
_ITEM = re.compile(r"\s*(?:\*{1,5}|-|\.{1,5}|\d{1,2}\.|<(?:\d+|\.)>)\s+(?:\[[ x*]\] )?(\S.*)")
_TERM = re.compile(r"\s*([^\s`].{0,200}?|`[^`]+`.{0,100}?)(?<!:)(?::{2,4}|;;)(?:\s+(.*))?")
_ADMONITION = re.compile(r"\A(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION): +")
_CODE_STYLES = ("[source", "[listing", "[literal", "[stem", "[latexmath", "[,")
_DRAWINGS = ("[comment", "[mermaid", "[plantuml", "[graphviz", "[ditaa")
_DEEPEST = 20


def blocks_html(lines: Iterable[str], depth: int = 0) -> str:
    rest, parts = deque(lines), []
    attributes = title = ""
    while rest:
        line = rest.popleft()
        if _ATTRIBUTES.fullmatch(line):
            attributes += "" if line.startswith("[[") else line
        elif titled := _TITLE.fullmatch(line):
            title = inline_html(titled[1])
        elif line:
            html = _block(line, rest, attributes, depth)
            if html.startswith("<table>"):
                html, title = f"<table>{element('caption', title)}{html.removeprefix('<table>')}", ""
            parts += [element("p", title), "" if attributes.startswith(_DRAWINGS) else html]
            attributes = title = ""
    return "".join(parts)


def _block(line: str, rest: deque[str], attributes: str, depth: int) -> str:
    """The block that starts with this line, whose other lines are taken from the rest."""
    if _DELIMITER.fullmatch(line):
        inner = []
        while rest and (following := rest.popleft()) != line:
            inner.append(following)
        return _delimited(line, inner, attributes, depth)
    if _UNSEEN.fullmatch(line):
        return ""
    if found := _HEADING.fullmatch(line):
        return heading(len(found[1]), inline_html(found[2]))
    if rest and _UNDERLINE.fullmatch(rest[0]) and (rest[0][0] != "=" or abs(len(rest[0]) - len(line)) < 2):
        return heading("=~^".index(rest.popleft()[0]) + 1, inline_html(line))
    item, term = _ITEM.fullmatch(line), _TERM.fullmatch(line)
    is_code = attributes.startswith(_CODE_STYLES) or (line[0].isspace() and not (item or term))
    lines = [line]
    while rest and not _ends_paragraph(rest[0], in_list=bool(item or term) or line.endswith(":")):
        lines.append(rest.popleft())
    if is_code:
        return element("pre", escape("\n".join(lines)))
    if item:
        return element(
            "li", inline_html("\n".join([line if line.lstrip()[0].isdigit() else item[1], *lines[1:]]))
        )
    if term:
        return element("li", inline_html("\n".join([f"{term[1]}: {term[2] or ''}", *lines[1:]])))
    return element(
        "p", inline_html(_ADMONITION.sub("", "\n".join(line.removeprefix("> ") for line in lines)))
    )


def _ends_paragraph(line: str, *, in_list: bool) -> bool:
    if line in ("", "+") or _DELIMITER.fullmatch(line) or _ATTRIBUTES.fullmatch(line):
        return True
    # Asciidoctor would run a list into the line above it, but its author meant a list.
    return line.startswith(("* ", "== ", "=== ")) or (
        in_list and bool(_ITEM.fullmatch(line) or _TERM.fullmatch(line))
    )


def _delimited(delimiter: str, lines: list[str], attributes: str, depth: int) -> str:
    is_code = attributes.startswith(_CODE_STYLES) or (delimiter[0] in "-.`" and delimiter != "--")
    if is_code or depth > _DEEPEST:
        return element("pre", escape(re.sub(r"(?m) *(?://|#)? *<\d+>$", "", "\n".join(lines))))
    if delimiter[0] == "+":
        return element("div", "\n".join(lines))
    if delimiter[0] in "|,:!":
        return table_html(delimiter[0], lines, attributes, lambda inner: blocks_html(inner, depth + 1))
    return element("div", blocks_html(lines, depth + 1))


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


def read(original: InputFile) -> Document:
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
    """Whether a line of dashes underlines a title, in the older form of heading, and opens no listing."""
    return (
        line[0] == "-" and title[:1].isalnum() and abs(len(title) - len(line)) < 2 and title[-1] not in ".:"
    )
