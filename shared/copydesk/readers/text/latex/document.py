"""LaTeX files. pylatexenc parses them and spells their accents and symbols. Nothing is run."""

import re
from collections.abc import Iterator, Sequence
from html import escape, unescape
from typing import Any

from pylatexenc import latexwalker as tex
from pylatexenc.latex2text import LatexNodes2Text

from copydesk.contracts.sources import Document
from copydesk.readers.files import InputFile, Unreadable
from copydesk.readers.html.converted import NOT_INCLUDED, document_from, element, heading
from copydesk.readers.metadata import stated_date
from copydesk.readers.text.latex import vocabulary as words
from copydesk.readers.text.latex.macros import expanded
from copydesk.readers.typography import KEEPS_CITATIONS, grouped

_PARTIAL_RULE = re.compile(r"\\cmidrule\s*(?:\[[^\]]*\])?(?:\([^)]*\))?\s*\{[^}]*\}")
_CODE = re.compile(
    rf"\\begin\{{({'|'.join(words.CODE)})\}}(?:\[[^\]]*\])?(?:\{{\w+\}})?(.*?)\\end\{{\1\}}", re.DOTALL
)
_SWITCH = re.compile(
    r"left|right|[bB]igg?[lr]?|.*(?:size|style|series|shape|family|skip|limits|fill|page)|no\w+"
    r"|[lL]arge|small|tiny|bf|it|em|rm|tt|sc|\W"
)
_READS_A_CHARACTER, _SPARE_READS = 10, 20_000
_RULES = ("hline", "midrule")
_TAG = re.compile(r"<[^<>]*>")


def read(original: InputFile) -> Document:
    source = expanded(original.text(), frozenset(words.COMMANDS))
    source = _CODE.sub(r"\\begin{verbatim}\2\\end{verbatim}", _PARTIAL_RULE.sub("", source))
    preamble, opens, body = source.partition("\\begin{document}")
    page = _Page()
    if opens:
        page.html(_parsed("".join(re.findall(r"(?s)\\(?:title|date)\b.{0,600}?(?=\n\s*\\|\Z)", preamble))))
    html = page.html(_parsed(body.partition("\\end{document}")[0] if opens else source)) + page.footnotes()
    if page.includes:
        original.warnings.append(NOT_INCLUDED)
    if page.unknown:
        names = ", ".join(f"\\{each}" for each in sorted(page.unknown)[:10])
        original.warnings.append(f"Commands that are defined elsewhere stand as they were typed: {names}")
    return document_from(f"<p>{html}", original.base_url, page.title, stated_date(page.date))


def formula_html(source: str) -> str:
    """A LaTeX formula as HTML, for the other formats that write their mathematics in it."""
    return _Page().html(_parsed(f"${source}$"))


class _BoundedWalker(tex.LatexWalker):  # type: ignore[misc]
    """A parser that gives up in linear time.

    After an error pylatexenc parses the enclosing group again, so each unbalanced one doubles its work.
    """

    def __init__(self, source: str) -> None:
        super().__init__(source, latex_context=words.context())
        self._tokens_left = _READS_A_CHARACTER * len(source) + _SPARE_READS

    def get_token(self, *args: Any, **kwargs: Any) -> Any:
        self._tokens_left -= 1
        if self._tokens_left < 0:
            raise Unreadable("The LaTeX is corrupt: too many of its groups or environments are never closed.")
        return super().get_token(*args, **kwargs)


def _parsed(source: str) -> list[Any]:
    return list(_BoundedWalker(source).get_latex_nodes()[0])


def _bare(html: str) -> str:
    return " ".join(unescape(_TAG.sub(" ", html)).split())


def _is(node: Any, *names: str) -> bool:
    return getattr(node, "macroname", getattr(node, "specials_chars", None)) in names


def _split(nodes: Sequence[Any], *marks: str) -> Iterator[list[Any]]:
    part: list[Any] = []
    for node in nodes:
        if _is(node, *marks):
            yield part
            part = []
        else:
            part.append(node)
    yield part


def _arguments(node: Any) -> list[Any]:
    return [each for each in getattr(node.nodeargd, "argnlist", None) or () if each is not None]


class _Page:
    def __init__(self) -> None:
        self.title = self.date = self._caption = ""
        self.includes = False
        self.unknown: set[str] = set()
        self._notes: list[str] = []
        self._note_count = 0
        self._in_maths = False
        self._speller = LatexNodes2Text()

    def html(self, nodes: Sequence[Any]) -> str:
        parts: list[str] = []
        for node, following in zip(nodes, [*nodes[1:], None], strict=False):
            if (
                isinstance(node, tex.LatexGroupNode)
                and self._in_maths
                and "".join(parts[-1:]).endswith(("^", "_"))
            ):
                parts.append(grouped(self.html(node.nodelist)))
            elif isinstance(node, tex.LatexMacroNode):
                parts += [
                    self._command(node, following),
                    self._text(node.macro_post_space * (not _arguments(node))),
                ]
            elif node is not None:
                parts.append(self._node(node))
        return "".join(parts)

    def _node(self, node: Any) -> str:
        match node:
            case tex.LatexCharsNode():
                return self._text(node.chars)
            case tex.LatexGroupNode():
                return self.html(node.nodelist)
            case tex.LatexMathNode():
                return self._maths(node.nodelist)
            case tex.LatexEnvironmentNode():
                return self._environment(node, node.environmentname)
        return " " if _is(node, "&") else escape(self._speller.nodelist_to_text([node]))

    def _text(self, text: str) -> str:
        first, *others = re.split(r"\n\s*\n", escape(text))
        return "".join([first, *(f"{self.footnotes()}<p>{each}" for each in others)])

    def footnotes(self) -> str:
        notes, self._notes = self._notes, []
        return "".join(notes)

    def _note(self, html: str) -> str:
        """Keep a footnote for the end of its paragraph, and return its mark."""
        self._note_count += 1
        is_cited = KEEPS_CITATIONS.get()
        label = f"footnote {self._note_count}" if is_cited else "footnote"
        self._notes.append(element("div", html, label=label))
        return f"[^footnote-{self._note_count}]" if is_cited else ""

    def _maths(self, nodes: Sequence[Any]) -> str:
        outer, self._in_maths = self._in_maths, True
        html = self.html(nodes).replace("^∘", "°")
        self._in_maths = outer
        # `$^{1}$` has no base of its own: it is a raised mark on the text before it.
        return element("sup", html[1:]) if html.startswith("^") else html

    def _command(self, node: Any, following: Any) -> str:
        name = node.macroname
        if name in words.SIGNS or name in words.UNSEEN:
            return escape(words.SIGNS.get(name, ""))
        if name == "verb":
            return escape(getattr(node.nodeargd, "verbatim_text", ""))
        if name in ("\\", "newline", "par"):
            return "<p>" if name == "par" else "<br>"
        arguments = _arguments(node)
        if name == "item":
            return "<li>" + "".join(f"{self.html([each]).rstrip(':')}: " for each in arguments)
        if name in words.COMMANDS and arguments:
            return self._known(name, arguments)
        if node.nodeargd is None or name in words.FRACTIONS:
            # Its arguments are malformed, and follow as text.
            return " "
        spelled = self._speller.nodelist_to_text([node])
        # Without arguments and before a figure or in a formula, an unknown command may be a sign or a name.
        states = self._in_maths or re.match(r"\s*\d", getattr(following, "chars", ""))
        if not spelled and states and not arguments and not _is_switch(name, following):
            self.unknown.add(name)
            return escape(f"\\{name} ")
        return escape(spelled)

    def _known(self, name: str, arguments: list[Any]) -> str:
        typed = [each.latex_verbatim()[1:-1] for each in arguments]
        if name in words.INCLUDES:
            self.includes = True
            return "<p>"
        if KEEPS_CITATIONS.get() and name in (*words.CITATIONS, "bibitem"):
            keys = escape("; ".join(f"@{key.strip()}" for key in typed[-1].split(",")))
            return f"<p>[{keys}]: " if name == "bibitem" else f"[{keys}]"
        if name in words.CITATIONS or name in words.REFERENCES:
            return "[cited]" if name in words.CITATIONS else "[reference]"
        if name == "url":
            address = typed[-1].replace("\\", "")
            return element("a", escape(address), href=address)
        *others, last = [self.html([each]) for each in arguments]
        if name in words.HEADINGS:
            return f"{self.footnotes()}<p></p>{heading(words.HEADINGS.index(name), last)}<p>"
        if name in words.FRACTIONS and others:
            return f"{' ' * self._in_maths}{grouped(others[0])}/{grouped(last)}"
        if name in words.QUANTITIES:
            count = words.QUANTITIES[name].count("{")
            values = [*others, last][-count:]
            return " ".join(["–".join(values[:2]), *values[2:]] if name.endswith("range") else values)
        match name:
            case "title":
                self.title = _bare(last)
            case "date":
                self.date = _bare(last)
            case "footnote" | "footnotetext" | "thanks":
                return self._note(last)
            case "href":
                return element("a", last, href=typed[0].replace("\\", ""))
            case "textsuperscript" | "textsubscript":
                return element(name[4:7], last)
            case "frametitle":
                return f"<p></p>{heading(6, last)}<p>"
            case "caption" | "bibitem":
                return "<p>" + (f"{last}<p>" if name == "caption" and last != self._caption else "")
            case "ensuremath":
                return self._maths(arguments)
            case _:
                return {"hspace": " ", "enquote": f"“{last}”"}.get(name, last)
        return ""

    def _environment(self, node: Any, name: str) -> str:
        if name in words.UNSEEN_ENVIRONMENTS:
            return ""
        if name in words.CODE:
            return element("pre", escape(getattr(node.nodeargd, "verbatim_text", ""))) + "<p>"
        if name in words.TABLES:
            return self._table(node.nodelist)
        if name.rstrip("*") in words.EQUATIONS:
            return f" {self._maths(node.nodelist)} "
        if name.rstrip("*") in ("table", "sidewaystable") and "\\begin{tab" in node.latex_verbatim()[10:]:
            # A caption may stand below its table, and gives the scale from there too.
            self._caption = "".join(
                self.html(_arguments(each)[-1:]) for each in node.nodelist if _is(each, "caption")
            )
        inner = self.html(node.nodelist) + self.footnotes()
        label = "Abstract" if name == "abstract" else ""
        return element("ul" if "<li>" in inner else "div", inner, label=label) + "<p>"

    def _table(self, nodes: Sequence[Any]) -> str:
        lines = list(_split(nodes, "\\", "tabularnewline"))
        rules = [at for at, line in enumerate(lines[:-1]) if at and any(_is(each, *_RULES) for each in line)]
        header = rules[0] if rules and rules[0] <= 3 else 0
        rows = [
            "".join(self._cell(cell, "th" if at < header else "td") for cell in _split(line, "&"))
            for at, line in enumerate(lines)
        ]
        if not any(_is(each, "&") for each in nodes):
            return " ".join(escape(_bare(row)) for row in rows)
        caption, self._caption = self._caption, ""
        body = "".join(element("tr", row) for row in _without_covered(rows) if _bare(row))
        return f"<p></p>{element('table', element('caption', caption) + body)}<p>"

    def _cell(self, nodes: list[Any], tag: str) -> str:
        spans = {"multicolumn": 1, "multirow": 1}
        for name, count in re.findall(
            r"\\(multicolumn|multirow)\s*\{(\d{1,3})\}", "".join(n.latex_verbatim() for n in nodes)
        ):
            spans[name] = int(count)
        return element(tag, self.html(nodes).strip(), colspan=spans["multicolumn"], rowspan=spans["multirow"])


def _is_switch(name: str, following: Any) -> bool:
    """Whether the command only sets a size, a face or a space."""
    is_applied = isinstance(following, tex.LatexGroupNode) and bool(following.nodelist)
    return is_applied or _SWITCH.fullmatch(name) is not None


def _without_covered(rows: list[str]) -> Iterator[str]:
    """Drop the empty cells that LaTeX has under a `\\multirow`, since HTML has none there."""
    reach: dict[int, int] = {}
    for number, row in enumerate(rows):
        kept, column = [], 0
        for cell in re.finditer(r'<(t[hd]) colspan="(\d+)" rowspan="(\d+)">.*?</\1>', row, re.DOTALL):
            if reach.get(column, 0) <= number or _bare(cell[0]):
                kept.append(cell[0])
                reach[column] = number + int(cell[3])
            column += int(cell[2])
        yield "".join(kept)
