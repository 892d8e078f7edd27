"""The librarian's reader processes."""

import asyncio

import psutil
import pytest

from copydesk.readers import Unreadable
from copydesk.readers import sandbox_process as reader_process
from copydesk.readers.sandbox import parse, retire_idle
from tests.workspace import until


def readers():
    return [
        each
        for each in psutil.Process().children()
        if each.status() != psutil.STATUS_ZOMBIE and reader_process.__name__ in each.cmdline()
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


async def stalled_reading():
    """A file in the hands of a reader that is frozen."""
    await parse("a.txt", b"Some text.")
    frozen = readers()
    for each in frozen:
        each.suspend()
    reading = asyncio.create_task(parse("b.txt", b"More text."))
    await asyncio.wait([reading], timeout=0.1)
    return reading, frozen


async def test_a_reader_that_dies_makes_its_file_unreadable_and_no_other():
    reading, frozen = await stalled_reading()

    for each in frozen:
        each.kill()

    with pytest.raises(Unreadable, match="its parser crashed"):
        await reading
    await asyncio.to_thread(until, lambda: not readers())
    assert (await parse("c.txt", b"Last text.")).passages[0].text == "Last text."


async def test_a_cancelled_reading_ends_its_reader():
    reading, frozen = await stalled_reading()

    reading.cancel()
    await asyncio.wait([reading])

    others = readers()
    for each in others:
        each.resume()
    assert len(others) == len(frozen) - 1


async def test_a_parsers_own_complaint_comes_through():
    with pytest.raises(Unreadable, match=r"Unsupported file type \(\.exe\)"):
        await parse("setup.exe", b"MZ\x00\x00")
