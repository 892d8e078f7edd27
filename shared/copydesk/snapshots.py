"""Reading a stored snapshot a passage at a time, since a million rows do not fit in memory as objects."""

import re
from collections.abc import Collection, Iterator
from itertools import chain, pairwise

from copydesk.contracts.sources import Passage, Snapshot
from copydesk.contracts.tables import Table

# A quotation mark inside a JSON string is escaped, so no source's text can imitate these.
_PASSAGE = re.compile(rb'\{"text":"[^"\\]*+(?:\\.[^"\\]*+)*+","locator":')
_AFTER_PASSAGES = b'],"published":'
_TABLE = b'"table":{'


def without_passages(data: bytes) -> Snapshot:
    first, end = _PASSAGE.search(data), data.rfind(_AFTER_PASSAGES)
    shell = data[: first.start()] + data[end:] if first and end > 0 else data
    return Snapshot.model_validate_json(shell).model_copy(update={"passages": ()})


def passages_in(data: bytes, wanted: Collection[int] | None = None) -> Iterator[tuple[int, Passage]]:
    """With their positions: all of them, or those that are wanted."""
    end = data.rfind(_AFTER_PASSAGES)
    if end < 0 or not _PASSAGE.search(data):
        everything = enumerate(Snapshot.model_validate_json(data).passages)
        yield from (each for each in everything if wanted is None or each[0] in wanted)
        return
    table = None
    starts = chain((each.start() for each in _PASSAGE.finditer(data)), [end + 1])
    for position, (start, following) in enumerate(pairwise(starts)):
        is_wanted = wanted is None or position in wanted
        if is_wanted or data.find(_TABLE, start, following) >= 0:
            passage = stored_passage(data[start : following - 1], table)
            table = passage.table or table
            if is_wanted:
                yield position, passage


def stored_passage(data: bytes, table_above: Table | None) -> Passage:
    passage = Passage.model_validate_json(data)
    if passage.same_table:
        vars(passage).update(table=table_above, same_table=False)
    return passage
