"""The form of a written section, and the blocks that code makes of it."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from pydantic import Field

from copydesk.contracts.draft import ChartForm, Claim
from copydesk.contracts.plan import Question
from copydesk.llm.agent import Form, Text
from copydesk_editor.claude.sentences import Claims, Sentence
from copydesk_editor.layout import Layout, prose


class Line(Form):
    name: Text
    values: list[Sentence]
    """One for each column after the first."""


class Grid(Form):
    caption: Sentence | None = None
    """A chart needs one, which says what it shows."""
    header: Annotated[list[Text], Field(min_length=2, max_length=9)]
    lines: Annotated[list[Line], Field(min_length=1, max_length=24)]
    chart: ChartForm | None = None


class Paragraph(Form):
    subheading: str = ""
    """Only where a new topic starts."""
    layout: Literal["paragraph", "list"] = "paragraph"
    sentences: Annotated[list[Sentence], Field(min_length=1)]
    code: Sentence | None = None
    """Code or configuration that follows the sentences."""
    grid: Grid | None = None
    """A table or chart that follows the sentences."""


class Section(Form):
    heading: Text
    paragraphs: Annotated[list[Paragraph], Field(min_length=1)]


def sentences_of(section: Section | None) -> Iterator[Sentence]:
    for each in section.paragraphs if section else ():
        yield from each.sentences
        yield from filter(None, [each.code, each.grid and each.grid.caption])
        yield from (value for line in (each.grid.lines if each.grid else ()) for value in line.values)


def room(words: int, topics: int) -> dict[str, range]:
    """Far more than a good writer needs. Without it, a small model repeats itself until it is cut off."""
    return {
        "paragraphs": range(1, max(2 * topics, words // 40) + 1),
        "sentences": range(1, max(4, words // 20) + 1),
    }


def lay_out(layout: Layout, section: Section, claims: Claims, questions: Sequence[Question] = ()) -> None:
    """Where its writer gave none, the answer to a typed question gets a heading, as does what follows."""
    layout.heading(section.heading, 2)
    current, above = section.heading, None
    for paragraph in section.paragraphs:
        said = [*map(claims.of, paragraph.sentences)]
        about = [each for each in questions if any(each.id in claim.questions for claim in said)]
        own = about[0] if len(about) == 1 else None
        moves_on = own and own != above and (own.typed or (above and above.typed))
        subheading = paragraph.subheading or (own.topic if own and moves_on else "")
        if subheading not in ("", current, section.heading):
            layout.heading(current := subheading, 3)
        above = own or above
        layout.add(paragraph.layout, said)
        if paragraph.code:
            layout.add("code", [claims.of(paragraph.code, code=True)])
        if paragraph.grid:
            _grid(layout, paragraph.grid, claims)


def _grid(layout: Layout, grid: Grid, claims: Claims) -> None:
    if grid.chart and not grid.caption:
        raise ValueError("grid.caption: a chart needs one")
    if uneven := [each.name for each in grid.lines if len(each.values) != len(grid.header) - 1]:
        raise ValueError(f"grid.lines: {uneven[0]} needs {len(grid.header) - 1} values, one for each column")
    rows = [[*map(claims.of, each.values)] for each in grid.lines]
    columns = [[cell for row in rows for cell in row], *zip(*rows, strict=True)]
    cells = [*map(_label, grid.header, columns)]
    for line, row in zip(grid.lines, rows, strict=True):
        cells += [_label(line.name, row), *row]
    layout.add("caption", [claims.of(grid.caption)] if grid.caption else [])
    layout.add("chart" if grid.chart else "table", cells, columns=len(grid.header), form=grid.chart)


def _label(text: str, cells: Sequence[Claim]) -> Claim:
    """One with a year or a figure is held to the evidence of the cells that it heads."""
    if not any(map(str.isdigit, text)):
        return prose(text)
    citations = tuple(dict.fromkeys(each for cell in cells for each in cell.citations))
    basis = tuple(dict.fromkeys(each for cell in cells for each in cell.basis))
    return prose(text).model_copy(update={"citations": citations, "basis": basis})
