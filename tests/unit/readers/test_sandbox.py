"""The librarian's reader processes."""

import asyncio
import os
import signal
import sys
from functools import partial

import psutil
import pytest

from copydesk.readers import Unreadable, sandbox
from copydesk.readers.sandbox import in_a_reader, parse, retire_idle


def readers():
    return [
        each
        for each in psutil.Process().children()
        if each.status() != psutil.STATUS_ZOMBIE and sandbox.__name__ in each.cmdline()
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


async def test_a_file_whose_used_reader_is_killed_gets_a_new_one():
    reading, frozen = await stalled_reading()

    for each in frozen:
        each.kill()

    assert (await reading).passages[0].text == "More text."


async def test_a_reader_that_dies_makes_its_file_unreadable_and_no_other():
    await parse("a.txt", b"Some text.")

    with pytest.raises(Unreadable, match="its reader was killed"):
        await in_a_reader(partial(signal.raise_signal, signal.SIGKILL), 0)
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


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        (partial(bytearray, sandbox._MEMORY_BYTES), "needs more than .* MB of memory"),
        (partial(sys.exit, "libfoo.so is missing"), "failed with status 1: libfoo.so is missing"),
        (os.abort, "the file is probably damaged"),
    ],
    ids=["memory", "broken installation", "crash"],
)
async def test_a_failed_reader_says_why_and_the_next_file_is_still_read(work, cause):
    with pytest.raises(Unreadable, match=cause):
        await in_a_reader(work, 0)

    assert (await parse("a.txt", b"Some text.")).passages[0].text == "Some text."
