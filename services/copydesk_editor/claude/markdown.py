"""Splits the Markdown that a model wrote into blocks of claims."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from copydesk.contracts.draft import BlockKind, ChartForm, Claim, ClaimKind, Draft
from copydesk.quantities.reading import read_values
from copydesk.rules.links import addresses
from copydesk.text import clip, count_words, sentences
from copydesk_editor.claude.basis import with_derived_basis
from copydesk_editor.claude.marks import MARK, Marks
from copydesk_editor.claude.sentences import Claims, Sentence
from copydesk_editor.layout import Layout, prose

_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "lheading", "reference"])
_BOLD = "\x01"
_NEEDS_EVIDENCE = re.compile(r'[\d`"“„«]')
_MOST_INHERITED = 6
_LABEL_WORDS = 2
_INTRODUCES_A_TABLE = {"caption", "bars", "line"}


@dataclass
class _Piece:
    """The text of one claim, with its marks."""

    text: str
    bold: str = ""
    marks: Marks = field(default_factory=Marks)


def top_level_blocks(markdown: str) -> list[str]:
    """The text of each heading, paragraph, list, table and listing."""
    lines = markdown.split("\n")
    nodes = SyntaxTreeNode(_PARSER.parse(markdown)).children
    return ["\n".join(lines[slice(*node.map)]).strip("\n") for node in nodes if node.map]


def read_draft(markdown: str, part: str, claims: Claims, language: str) -> Draft:
    """Raises `ValueError`, with what to change, if the text cannot be a draft."""
    reader = _Reader(Layout(part), claims, language)
    # An asterisk in a mark is a sign for times, which the parser would take for emphasis.
    markdown = MARK.sub(lambda mark: mark[0].replace("*", "×"), markdown)
    nodes = SyntaxTreeNode(_PARSER.parse(markdown)).children
    if not nodes or nodes[0].type != "heading":
        raise ValueError("markdown: it must open with a report's # title, or a part's ## heading")
    for node in nodes:
        reader.read(node)
    return with_derived_basis(reader.layout.draft(), language)


class _Reader:
    def __init__(self, layout: Layout, claims: Claims, language: str) -> None:
        self.layout = layout
        self._claims = claims
        self._language = language
        self._advice_level = 0
        """The level of the heading of the advice that is being read, or 0."""
        self._caption: _Piece | None = None

    def read(self, node: SyntaxTreeNode) -> None:
        if self._caption and node.type != "table":
            raise ValueError(f"markdown: no table follows the caption “{clip(self._caption.text, 60)}”")
        match node.type:
            case "heading":
                self._heading(node)
            case "paragraph":
                [whole] = self._pieces(_text(node))
                if whole.marks.flags & _INTRODUCES_A_TABLE:
                    self._caption = whole
                else:
                    self.layout.add("paragraph", self._read_together(self._pieces(_text(node), split=True)))
            case "bullet_list" | "ordered_list":
                items = (
                    [piece for piece in self._pieces(text, split=True) if piece.text] for text in _items(node)
                )
                claims = [
                    claim.model_copy(update={"continues": at > 0})
                    for item in items
                    for at, claim in enumerate(self._read_together(item))
                ]
                self.layout.add("list", claims, ordered=node.type == "ordered_list")
            case "table":
                self._table(node)
            case "fence":
                [marked] = self._pieces(node.info)
                code = _Piece(node.content.strip("\n"), marks=marked.marks)
                self.layout.add("code", [self._claim(code, code=True)] if code.text else [])
            case "hr":
                self.layout.closing = True
            case _:
                for child in node.children:
                    self.read(child)

    def _heading(self, node: SyntaxTreeNode) -> None:
        [piece], level = self._pieces(_text(node)), min(int(node.tag[1]), 3)
        if not piece.text:
            raise ValueError("markdown: a heading is empty")
        if level <= self._advice_level:
            self._advice_level = 0
        opens_advice = "advice" in piece.marks.flags
        self._advice_level = self._advice_level or level * opens_advice
        self.layout.heading(piece.text, level, advice=opens_advice)

    def _table(self, node: SyntaxTreeNode) -> None:
        caption, self._caption = self._caption, None
        flags = caption.marks.flags if caption else set()
        header, *rows = [
            [self._pieces(_text(cell))[0] for cell in row.children]
            for section in node.children
            for row in section.children
        ]
        cells = [self._read_together(row[1:], row[0]) for row in rows]
        columns = [[cell for row in cells for cell in row], *zip(*cells, strict=True)]
        claims = [self._label(name, column) for name, column in zip(header, columns, strict=False)]
        for row, values in zip(rows, cells, strict=True):
            claims += [self._label(row[0], values), *values]
        form: ChartForm | None = "bars" if "bars" in flags else "line" if "line" in flags else None
        kind: BlockKind = "chart" if form else "table"
        if caption and caption.text:
            self.layout.add("caption", [self._label(caption, columns[0])])
        elif form:
            raise ValueError("markdown: a chart needs a caption that says what it shows")
        self.layout.add(kind, claims if rows else [], columns=len(header), form=form)

    def _read_together(self, pieces: Sequence[_Piece], label: _Piece | None = None) -> list[Claim]:
        """The claims of a paragraph, item or row. One with no mark is held to the others' passages."""
        around = [
            *dict.fromkeys(p for piece in [*pieces, *filter(None, [label])] for p in piece.marks.passages)
        ]
        return [self._claim(piece, around[:_MOST_INHERITED]) for piece in pieces]

    def _label(self, piece: _Piece, cells: Sequence[Claim]) -> Claim:
        """A header or a caption. A figure, address or quotation in it is held to its cells' evidence."""
        if (
            piece.marks.passages
            or piece.marks.claims
            or piece.marks.calculations
            or "assumed" in piece.marks.flags
        ):
            return self._claim(piece)
        label = prose(piece.text).model_copy(update={"bold": piece.bold})
        if not _NEEDS_EVIDENCE.search(piece.text) and not any(addresses(piece.text, ())):
            return label
        citations = tuple(dict.fromkeys(passage for cell in cells for passage in cell.citations))
        basis = tuple(dict.fromkeys(claim for cell in cells for claim in cell.basis))
        return label.model_copy(update={"citations": citations, "basis": basis})

    def _claim(self, piece: _Piece, around: Sequence[str] = (), *, code: bool = False) -> Claim:
        marks = piece.marks
        if not any(map(str.isalnum, piece.text)) and not marks.passages:
            return prose(piece.text)
        kind = self._kind(marks, bool(around))
        has_own = marks.passages or marks.claims or marks.calculations or "W" in marks.flags
        inherits = kind == "analysis" and not has_own
        sentence = Sentence.model_construct(
            text=piece.text,
            kind=kind,
            cites=[*around] if inherits else marks.passages,
            rests_on=marks.claims,
            calculations=marks.calculations,
            cells=marks.cells,
        )
        # A gap that also cites is checked as an analysis, and must not pass for its question's answer.
        questions = () if "gap" in marks.flags and marks.passages else marks.questions
        claim = self._claims.of(sentence, code=code, questions=questions)
        is_given = "given" in marks.flags and not marks.calculations
        unmarked = (inherits and bool(around)) or is_given
        return claim.model_copy(update={"bold": piece.bold, "unmarked": unmarked})

    def _kind(self, marks: Marks, has_neighbours: bool) -> ClaimKind:
        if "gap" in marks.flags:
            return "analysis" if marks.passages else "absence"
        if "assumed" in marks.flags and not marks.passages:
            return "assumption"
        if not marks.passages and (
            "advice" in marks.flags or (self._advice_level and not marks.calculations)
        ):
            return "judgement"
        reasons = marks.flags & {"from", "given", "W", "advice", "assumed"} or marks.calculations
        if (marks.passages or marks.claims) and not reasons:
            return "fact"
        return "analysis" if reasons or has_neighbours else "prose"

    def _pieces(self, marked: str, *, split: bool = False) -> list[_Piece]:
        """The text as one claim or, with `split`, one for each sentence. Marks go with what they follow."""
        text, marks, bold = "", [], []
        for at, chunk in enumerate(MARK.split(marked)):
            if at % 2:
                marks.append((len(text), chunk))
                continue
            first, *others = chunk.split(_BOLD)
            text += first
            for other in others:
                bold.append(len(text))
                text += other
        pieces, end = [], 0
        said = [*(sentences(text, self._language) if split else [])] or [text.strip()]
        label = text[: bold[1]].strip() if bold[1:] and bold[0] == 0 else ""
        is_lead_in = said[0] == label and count_words(label) <= _LABEL_WORDS
        # A paragraph's number, or a bold lead-in such as "Price.", says nothing by itself.
        if (
            said[1:]
            and (is_lead_in or said[0][:-1].isdecimal())
            and all(at > len(said[0]) for at, _ in marks)
        ):
            said[:2] = [text[: text.index(said[1], len(said[0])) + len(said[1])]]
        for number, sentence in enumerate(said, 1):
            start = text.index(sentence, end)
            end = start + len(sentence)
            reach = text.index(said[number], end) if number < len(said) else len(text)
            spans = (
                text[max(a, start) : min(b, end)].strip() for a, b in zip(bold[::2], bold[1::2], strict=False)
            )
            piece = _Piece(sentence, next(filter(None, spans), ""))
            for offset, mark in marks:
                if (start < offset or number == 1) and offset <= reach:
                    piece.marks.add(mark, self._last_figure(text[start:offset]))
            pieces.append(piece)
        return pieces

    def _last_figure(self, text: str) -> str:
        figures = [figure for figure in read_values(text, self._language).asserted if not figure.years]
        return figures[-1].text if figures else ""


def _items(node: SyntaxTreeNode) -> Iterator[str]:
    """The items of a list, with those of any list inside it."""
    for child in node.children:
        if child.type == "paragraph":
            yield _text(child)
        else:
            yield from _items(child)


def _text(node: SyntaxTreeNode) -> str:
    """Its text with no markup but backticks, and a `_BOLD` at each end of what is bold."""
    match node.type:
        case "inline":
            return re.sub(r"\s+", " ", "".join(map(_text, node.children)))
        case "text":
            return node.content
        case "code_inline":
            return f"`{node.content}`"
        case "softbreak" | "hardbreak":
            return " "
        case "strong":
            return _BOLD + "".join(map(_text, node.children)) + _BOLD
    return "".join(map(_text, node.children))
