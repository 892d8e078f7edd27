"""Following a document's citations among sources that have been uploaded."""

from collections.abc import Sequence
from functools import partial

import anyio

from copydesk.audit.links import Links, cover_of, named_cover
from copydesk.bus.connection import Bus, MissingBlob
from copydesk.contracts.request import SourceRef, Statement
from copydesk.readers import Unreadable
from copydesk.readers.sandbox import in_a_reader
from copydesk.statements.described import Cover


async def followed(
    bus: Bus, statements: Sequence[Statement], sources: Sequence[SourceRef]
) -> tuple[list[Statement], list[SourceRef]]:
    """The statements with sources in place of their links, and the sources with the pages that are linked."""
    links = Links(sources, partial(_opened, bus))
    return await anyio.to_thread.run_sync(lambda: [*map(links.followed, statements)]), links.refs


async def bytes_of(bus: Bus, source: SourceRef) -> bytes:
    if source.text is not None:
        return source.text.encode("utf-8-sig")
    if source.upload is None:
        raise Unreadable("give it as an upload or as a text")
    return await bus.get_blob(source.upload)


def _opened(bus: Bus, source: SourceRef) -> Cover:
    """Called from the thread that follows the links."""

    async def cover() -> Cover:
        data = await bytes_of(bus, source)
        return await in_a_reader(partial(cover_of, source, data), len(data))

    try:
        return anyio.from_thread.run(cover)
    except (Unreadable, MissingBlob):
        return named_cover(source)
