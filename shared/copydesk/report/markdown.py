"""Rendering a page as `report.md`."""

import re
from itertools import groupby
from typing import assert_never

from copydesk.report.page import Block, Line, Page, Span

# Only what Markdown would act on is escaped, so that the file also reads well as it is.
# GitHub links an email address even when it is escaped, but not in a code span.
_ACTIVE = re.compile(
    r"""(?P<email>(?<![a-z0-9.+_-])[a-z0-9.+_-]+@[a-z0-9_@.+-]*[a-z0-9])
    | [`*\[\]<|~] | \\(?=[^a-z0-9 ]|$|\S*@) | (?<![^\W_])_ | _(?![^\W_]) | &(?=\#?\w+;) | :(?=//)
    | (?<=www)\. | \$(?!\d) | (?<!\S)\#(?=\#*$)""",
    re.VERBOSE | re.IGNORECASE,
)
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)](\s|$))|(?=[#>+=-]))")
_MARKERS = {"strong": "**", "flag": "**", "new": "**", "old": "**", "emphasis": "*", "advice": "*"}


def render(page: Page) -> bytes:
    # Items and references that follow each other are one list.
    runs = groupby((*page.head, *page.blocks), key=lambda block: block.kind)
    texts = [("\n" if kind in ("item", "reference") else "\n\n").join(map(_block, run)) for kind, run in runs]
    return ("\n\n".join(texts) + "\n").encode()


def _block(block: Block) -> str:
    lines = [_line(each, in_a_table=block.kind == "table") for each in block.lines]
    match block.kind:
        case "title" | "heading":
            return f"{'#' * max(block.level, 1)} {_inline(block.lines[0])}"
        case "table":
            rows = [lines[at : at + block.columns] for at in range(0, len(lines), block.columns)]
            rows.insert(1, ["---"] * block.columns)
            return "\n".join(f"| {' | '.join(row)} |" for row in rows)
        case "list":
            return "\n".join(f"{f'{n}.' if block.ordered else '-'} {item}" for n, item in enumerate(lines, 1))
        case "item":
            return "- " + "\n  - ".join(lines)
        case "reference":
            number, _, *rest = block.lines[0]
            return f"{number.text} {_line(tuple(rest))}"
        case "notice":
            return "\n>\n".join(f"> {line}" for line in lines)
        case "code":
            code = block.lines[0][0].text
            fence = "`" * max([3, *(len(each) + 1 for each in re.findall("`+", code))])
            return "\n".join(filter(None, [fence, code, fence, lines[1]]))
        case "paragraph" | "subtitle" | "passage" | "caption":
            return "\n\n".join(lines)
        case _:
            assert_never(block.kind)


def _line(line: Line, *, in_a_table: bool = False) -> str:
    return _OPENS_A_BLOCK.sub(r"\g<0>\\", _inline(line, "\\|" if in_a_table else "|"), count=1)


def _inline(line: Line, bar: str = "|") -> str:
    return "".join(_span(span, bar) for span in line).lstrip()


def _escaped(text: str) -> str:
    return _ACTIVE.sub(lambda m: f"`{m[0]}`" if m["email"] else f"\\{m[0]}", text)


def _span(span: Span, bar: str) -> str:
    if span.link and not span.link.startswith("#"):
        return f"<{span.link}>"
    # The brackets of a citation or a mark are our own, and nothing that could make them a link follows them.
    own = span.style in ("cite", "flag")
    pieces = (_piece(text, style, bar) for text, style in span.pieces)
    text = span.text if own else "".join(pieces)
    marker = _MARKERS.get(span.style, "") if text else ""
    return f"{marker}{text}{marker}"


def _piece(text: str, style: str, bar: str) -> str:
    if style == "code":
        return f"`{text.replace('|', bar)}`"
    # A space inside the asterisks would keep them from being read as markup.
    return re.sub(r"\S(.*\S)?", r"**\g<0>**", _escaped(text)) if style else _escaped(text)
