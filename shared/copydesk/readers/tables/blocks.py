"""Where every format hands in its tables: a grid and the text above it become row blocks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from copydesk.contracts.sources import Passage
from copydesk.contracts.tables import MAX_TABLE_COLUMNS
from copydesk.quantities.scales import note_in
from copydesk.readers.passages import Block, locate
from copydesk.readers.tables.cells import LONG_TABLE_ROWS, read_table, row_texts
from copydesk.readers.tables.cleanup import logical_rows, with_whole_labels
from copydesk.readers.tables.context import TableContext, TextAbove, context_of
from copydesk.readers.tables.grid import LABEL_CHARS, Row, is_number
from copydesk.readers.tables.header import Layout, layout_of
from copydesk.readers.tables.splitting import (
    blocks_of,
    inherited_header,
    on_sheet,
    repeated_across,
    with_columns,
)
from copydesk.text import clip

__all__ = ["Row", "field_blocks", "is_number", "listed", "table_blocks", "table_warnings"]

_MOST_PLACES = 8


def table_blocks(
    rows: Sequence[Row], title: str = "", *, expect_header: bool = False, above: TextAbove | None = None
) -> Iterator[Block]:
    """A block for each row. `expect_header` is for data files, whose first full row usually is one."""
    above = above or TextAbove()
    for grid in on_sheet(rows) if expect_header else [[row for row in rows if any(row.cells)]]:
        if not grid:
            continue
        is_long = len(grid) > LONG_TABLE_ROWS
        layout = layout_of(
            _without_margin(grid) if is_long else logical_rows(grid), expect_header=expect_header
        )
        if not is_long:
            layout = replace(layout, body=with_whole_labels(layout.body))
        if not (title or expect_header) and (header := inherited_header(layout, above.previous)):
            layout = Layout([], header, layout.body)
            above = replace(
                above, lines=(above.earlier,), name=above.previous.title if above.previous else ""
            )
        first = context_of(layout, title, above)
        for place, side in enumerate(repeated_across(layout)):
            for at, block in enumerate([side] if is_long else blocks_of(side)):
                yield from _titles(block.titles if at or not place else [], title)
                yield from _rows(
                    block, _following(first, context_of(block, title, above), block) if at else first
                )
        texts = [run.text for row in layout.titles for run in row.runs]
        # A note above the first table's own title is the whole sheet's.
        if expect_header and (shared := [text for text in texts[:-1] if note_in(text)]):
            above = replace(above, lines=(*above.lines, shared[0]))
        above = replace(above, earlier=next(filter(note_in, texts), above.earlier))


def _without_margin(rows: list[Row]) -> list[Row]:
    margin = 0
    while not any(any(row.cells[: margin + 1]) for row in rows):
        margin += 1
    return [with_columns(row, range(margin, len(row.cells))) for row in rows] if margin else rows


def _following(first: TableContext, own: TableContext, block: Layout) -> TableContext:
    """The context of a later block of a table, which keeps the first's scale and title if it has none."""
    has_note = any(note_in(row.label) for row in (*block.titles, *block.header))
    own = replace(own, note=own.note if has_note else first.note, stem=own.stem or first.stem)
    return own if block.titles else replace(own, title=first.title, caption=first.caption)


def _titles(rows: list[Row], title: str) -> Iterator[Block]:
    for row in rows:
        text = " | ".join(run.text for run in row.runs)
        yield Block("card", text, label=locate(row.place, title), links=row.links, page=row.page)


def _rows(layout: Layout, context: TableContext) -> Iterator[Block]:
    last = layout.header[-1].cells if layout.header else ()
    body = [row for row in layout.body if len(last) < 2 or row.cells != last]
    yield from _unused_header(layout.header, body, context.caption)
    width = max((len(row.cells) for row in (*layout.header, *body)), default=0)
    for start in range(1, max(2, width), MAX_TABLE_COLUMNS - 1):
        header, rows = layout.header, body
        if width > MAX_TABLE_COLUMNS:
            columns = [0, *range(start, min(width, start + MAX_TABLE_COLUMNS - 1))]
            header = [with_columns(row, columns) for row in header]
            rows = [
                part
                for row in rows
                if (part := with_columns(row, columns)).values or (start == 1 and part.label)
            ]
        if not rows:
            continue
        table, read = read_table(Layout([], header, rows), context)
        previous = None
        for row, text, stored in read:
            links = (
                row.links
                if row is not previous
                else tuple(link for link in row.links[:50] if link.text in text)
            )
            label = locate(row.place, context.caption)
            yield Block("row", text, label=label, links=links, page=row.page, table=table, row=stored)
            previous = row


def _unused_header(header: list[Row], body: list[Row], caption: str) -> Iterator[Block]:
    """The header as a passage of its own, if the rows would lose part of it."""
    width = max((len(row.cells) for row in header), default=0)
    names = [
        " ".join(dict.fromkeys(cell for row in header for cell in row.cells[at : at + 1] if cell))
        for at in range(width)
    ]
    for at, name in enumerate(names):
        if len(name) > LABEL_CHARS or (name and not any(any(row.cells[at : at + 1]) for row in body)):
            text = " | ".join(filter(None, names))
            yield Block("row", text, label=locate(header[0].place, caption), page=header[0].page)
            return


def field_blocks(fields: list[tuple[str, str]], label: str) -> Iterator[Block]:
    """Row blocks for values that are already named."""
    named = [(clip(name, LABEL_CHARS), value) for name, value in fields]
    return (Block("row", text, label=label) for text, _ in row_texts(named))


def table_warnings(passages: Iterable[Passage]) -> list[str]:
    """A line for each cause for which cells were left unlabelled, with where they are."""
    places: dict[str, dict[str, None]] = {}
    table = None
    for passage in passages:
        if passage.table and passage.table is not table:
            table = passage.table
            page = f"page {pages[0]}" if (pages := passage.place.pages) else ""
            for doubt in table.doubts:
                places.setdefault(doubt, {})[
                    page or clip(table.title or passage.locator or passage.text, 50)
                ] = None
    return [f"Tables {doubt} ({listed(list(where))})." for doubt, where in places.items()]


def listed(places: list[str]) -> str:
    more = f" and {len(places) - _MOST_PLACES} more" if len(places) > _MOST_PLACES else ""
    return "; ".join(places[:_MOST_PLACES]) + more
