"""Asking the person at the terminal, without stalling the connection to the bus."""

import asyncio
import os
import sys

from copydesk_cli.console.terminal import out, say


async def ask(question: str) -> str:
    """Raises `EOFError` at the end of input."""
    out.print(f"{question}: ", style="bold", end="")
    loop, typed = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(sys.stdin, typed.set)
    try:
        await typed.wait()
    finally:
        loop.remove_reader(sys.stdin)
    # A terminal hands over one line a read, and a buffered one could keep the next where nobody looks.
    if not (line := os.read(sys.stdin.fileno(), 65_536)):
        raise EOFError
    return line.decode(errors="replace").strip()


async def choose(options: dict[str, str]) -> str:
    """The end of input is `q`."""
    while True:
        say("  ".join(f"[{key}] {label}" for key, label in options.items()))
        try:
            if (key := (await ask("Your choice")).lower()) in options:
                return key
        except EOFError:
            return "q"
