"""Reading a sheet of a million rows a batch at a time, as if it were read whole."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from copydesk.contracts.sources import locator_steps
from copydesk.contracts.tables import Table
from copydesk.readers.passages import Block
from copydesk.readers.tables.blocks import Row, table_blocks
from copydesk.readers.tables.cells import LONG_TABLE_ROWS
from copydesk.readers.tables.sections import may_bound_section
from copydesk.readers.tables.splitting import stacked

_LEAD_ROWS = LONG_TABLE_ROWS + 100
_LANDMARKS = 400


def batches_of_blocks(rows: Iterable[Row], size: int) -> Iterator[Iterator[Block]]:
    """Make blocks a batch of rows at a time. Each batch is read after its table's first rows and sections."""
    rows = iter(rows)
    lead: list[Row] = []
    landmarks: deque[Row] = deque(maxlen=_LANDMARKS)
    tables: list[Table] = []
    fresh = list(islice(rows, size))
    while following := list(islice(rows, size)):
        known = [*lead, *landmarks]
        *_, last = stacked([*known, *fresh])
        if len(last) <= len(fresh):
            filled = [at for at, row in enumerate(last) if any(row.cells)]
            if len(filled) <= _LEAD_ROWS:
                # The last table may yet turn out long, so it waits for the next batch.
                done, fresh = fresh[: len(fresh) - len(last)], [*last, *following]
                yield _blocks(known, done, tables)
                lead, landmarks = [], deque(maxlen=_LANDMARKS)
                continue
            lead, landmarks = last[: filled[_LEAD_ROWS]], deque(maxlen=_LANDMARKS)
        yield _blocks(known, fresh, tables)
        beyond = last[max(len(lead), len(last) - len(fresh)) :]
        # The last rows go along too, since what a row is can depend on those around it.
        ending = max((at for at, row in enumerate(beyond) if any(row.cells)), default=0)
        landmarks.extend(
            row
            for at, row in enumerate(beyond)
            if ending <= at <= ending + 1
            or may_bound_section(row)
            or (at and may_bound_section(beyond[at - 1]))
        )
        fresh = following
    yield _blocks([*lead, *landmarks], fresh, tables)


def _blocks(known: list[Row], fresh: list[Row], tables: list[Table]) -> Iterator[Block]:
    """The blocks of the `fresh` rows. A table that continues keeps the same `Table` object."""
    places = {row.place for row in known}
    made = same = None
    for block in table_blocks([*known, *fresh], expect_header=True):
        if block.table and block.table is not made:
            made = block.table
            same = (
                next((table for table in tables if table == made), made)
                if locator_steps(block.label)[0] in places
                else made
            )
            if same is made:
                tables[:] = [*tables[-64:], made]
        if locator_steps(block.label)[0] not in places:
            yield replace(block, table=same) if block.table and same is not made else block
