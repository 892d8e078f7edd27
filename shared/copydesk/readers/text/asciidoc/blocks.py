"""AsciiDoc's sections, lists, paragraphs and delimited blocks."""

import re
from collections import deque
from collections.abc import Iterable
from html import escape

from copydesk.readers.text.asciidoc.cells import table_html
from copydesk.readers.text.asciidoc.inline import inline_html
from copydesk.readers.text.converted import element, heading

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
        "p", inline_html(_ADMONITION.sub("", "\n".join(each.removeprefix("> ") for each in lines)))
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
