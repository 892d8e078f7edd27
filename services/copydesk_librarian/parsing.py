"""Reading a document in another process, where a slow or crashing parser cannot stall heartbeats."""

from functools import partial

import anyio
import anyio.to_process

from copydesk.contracts.sources import Document
from copydesk.readers import Unreadable, read_document

_TIME_LIMIT_S = 600
_LARGE_BYTES = 5 * 2**20
# A parser needs many times its file's size in memory, so large files take turns.
_large = anyio.Semaphore(1)
_small = anyio.Semaphore(4)


async def parse(
    name: str, data: bytes, media_type: str | None = None, base_url: str | None = None
) -> Document:
    read = partial(read_document, name, data, media_type=media_type, base_url=base_url)
    try:
        async with _large if len(data) > _LARGE_BYTES else _small:
            with anyio.fail_after(_TIME_LIMIT_S):
                return await anyio.to_process.run_sync(read, cancellable=True)
    except TimeoutError as error:
        raise Unreadable(f"reading it took more than {_TIME_LIMIT_S} s") from error
    except anyio.BrokenWorkerProcess as error:
        raise Unreadable("its parser crashed, so the file is probably damaged") from error
