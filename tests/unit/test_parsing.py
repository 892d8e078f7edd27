"""The librarian's reader processes."""

import asyncio

import psutil

from copydesk_librarian.parsing import parse, retire_idle


def readers():
    return [
        each
        for each in psutil.Process().children()
        if each.status() != psutil.STATUS_ZOMBIE and "anyio.to_process" in each.cmdline()
    ]


async def test_idle_readers_end_and_the_next_file_is_still_read():
    await asyncio.gather(*(parse("a.txt", b"Some text.") for _ in range(6)))
    started = readers()
    retiring = asyncio.create_task(retire_idle(0.05))
    try:
        _, alive = await asyncio.to_thread(psutil.wait_procs, started, 30)
        document = await parse("b.txt", b"More text.")
    finally:
        retiring.cancel()

    assert started and not alive
    assert document.passages[0].text == "More text."
