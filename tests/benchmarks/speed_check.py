"""`copydesk check` as a pre-commit hook runs it: from a cold start, and on many small documents."""

import contextlib
import ctypes
import os
import random
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil

from tests.workspace import Workspace, descendants

_COMMAND = Path(sys.executable).with_name("copydesk")
_PR_SET_CHILD_SUBREAPER = 36
_ROUNDS = 5
_DOCUMENTS = 20
_SOURCES = 40
_SENTENCES_A_SOURCE = 1_000


def _from_cold(command, folder, data, *arguments):
    """The CPU and wall seconds of a check with no stack up. Orphaned processes count too."""

    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    env = {**os.environ, "COPYDESK_DATA_DIR": str(folder / data)}
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    before, began = used(), time.monotonic()
    done = subprocess.run([command, "check", *arguments], cwd=folder, env=env, capture_output=True, text=True)
    seconds = time.monotonic() - began
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 0)
    assert done.returncode == 0, done.stdout + done.stderr
    return used() - before, seconds


def _compared(label, ours, theirs):
    for at, clock in enumerate(("CPU", "wall")):
        a, b = (statistics.median(each[at] for each in times) for times in (ours, theirs))
        yield f"{label}, {clock} time", a / b, f"{a:.2f} against {b:.2f} s; median of {len(ours)}"


async def cold(folder, options):
    for name in ("draft.md", "prices.md"):
        (folder / name).write_text("The Team plan costs $41 per month.\n")
    times = {command: [] for command in filter(None, (_COMMAND, options.release))}
    # The first round is left out, since it compiles the bytecode.
    for turn in range(_ROUNDS + 1):
        for n, command in enumerate(times):
            times[command].append(
                _from_cold(command, folder, f"{turn}-{n}", "draft.md", "--source", "prices.md")
            )
    ours, *theirs = (each[1:] for each in times.values())
    cpu_s, wall_s = map(statistics.median, zip(*ours, strict=True))
    yield "CPU seconds to check one sentence from a cold start", cpu_s, f"{wall_s:.2f} s of wall time"
    for figure in _compared("The same over the earlier release", ours, *theirs) if theirs else ():
        yield figure


def _write_library(folder, sources):
    """Write sources of invented facts, small documents that repeat one each, and one that has them all."""
    chance = random.Random(0)

    def name():
        return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(4)).title()

    for each in ("sources", "small"):
        (folder / each).mkdir()
    facts = []
    for n in range(sources):
        own = [
            f"The {name()} depot shipped {chance.randrange(100, 999)} crates to {name()}."
            for _ in range(_SENTENCES_A_SOURCE)
        ]
        (folder / "sources" / f"{n}.md").write_text("\n\n".join(own))
        facts += own
    repeated = chance.sample(facts, _DOCUMENTS)
    for n, fact in enumerate(repeated):
        (folder / "small" / f"{n}.md").write_text(fact)
    (folder / "whole.md").write_text("\n\n".join(repeated))


async def documents(folder, options):
    _write_library(folder, max(1, round(_SOURCES * options.scale)))
    label = f"{_DOCUMENTS} one-sentence documents over one with those sentences"
    times = {"small": [], "whole.md": []}
    for turn in range(3):
        for given, own in times.items():
            own.append(_from_cold(_COMMAND, folder, f"{turn}-{given}", given, "--source", "sources"))
    for figure in _compared(f"{label}, from a cold start", *times.values()):
        yield figure

    with Workspace(folder) as workspace:
        up = workspace.up()
        everyone = [psutil.Process(up.pid), *descendants(up)]
        [librarian] = [each for each in everyone if "copydesk_librarian" in each.cmdline()]

        def on_the_stack(given):
            def used():
                own = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
                return own + sum(sum(each.cpu_times()[:2]) for each in everyone)

            before, began = used(), time.monotonic()
            process = workspace.start("check", given, "--source", "sources")
            assert process.wait() == 0, process.output()
            return used() - before, time.monotonic() - began, librarian.memory_info().rss / 1e6

        *_, first_mb = on_the_stack("whole.md")
        small, whole = zip(*([*map(on_the_stack, times)] for _ in range(3)), strict=True)
        for figure in _compared(f"{label}, on a stack that has read the sources", small, whole):
            yield figure
        sizes = ", ".join(f"{each[2]:.0f}" for each in small)
        detail = f"{first_mb:.0f} after one document; {sizes} after each round"
        yield f"MB that three rounds of {_DOCUMENTS} add to the librarian", small[-1][2] - first_mb, detail
