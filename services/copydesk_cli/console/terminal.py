"""Results to standard output and everything else to standard error, always as plain text."""

import asyncio
import getpass
import os
import sys
from collections.abc import Callable, Coroutine, Iterable, Sequence
from functools import wraps
from typing import Any, ParamSpec

import typer
from dotenv import load_dotenv
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from copydesk.bus.connection import BUS_ERRORS
from copydesk.client import BadInput, CopydeskError
from copydesk.contracts.base import explain
from copydesk.contracts.events import RunStatus
from copydesk.service import logs
from copydesk.settings import Settings
from copydesk.text import printable

P = ParamSpec("P")

BAD_INPUT = 2
EXIT_CODES: dict[RunStatus, int] = {
    "verified": 0,
    "failed": 1,
    "cancelled": 1,
    "no_evidence": 1,
    "needs_review": 3,
    "paused": 4,
    "running": 4,
}
COLOURS = {
    "verified": "green",
    "passed": "green",
    "needs_review": "yellow",
    "escalated": "yellow",
    "paused": "yellow",
}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Go on in silence once the reader, such as `head`, has gone. The work still has to be finished."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())


out = _Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = _Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def say(text: object = "", style: str | None = None) -> None:
    """Print a result, to standard output."""
    out.print(Text(printable(str(text)), style or ""))


def tell(text: object = "", style: str | None = None) -> None:
    """Print a message, to standard error."""
    err.print(Text(printable(str(text)), style or ""))


def tell_waiting(what: str) -> None:
    tell(f"Waiting for {what}. Ctrl-C stops waiting.", "yellow")


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    grid = Table(*headers, box=box.SIMPLE_HEAD if out.is_terminal else None, pad_edge=False, show_edge=False)
    for column in grid.columns:
        column.overflow = "fold"
    for row in rows:
        grid.add_row(*(Text(printable(str(cell)), COLOURS.get(str(cell), "")) for cell in row))
    return grid


def show(grid: Table) -> None:
    """Print a table. When piped, a row stays on one line however long it is."""
    _Console(width=None if out.is_terminal else 10_000).print(grid)


def megabytes(size: int) -> str:
    return f"{size / 1e6:.1f} MB"


def user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "anonymous"


def load_settings() -> Settings:
    """Read the settings. `.env` goes into the environment, for the SDK and child processes too."""
    load_dotenv(".env", encoding="utf-8-sig")
    try:
        return Settings()
    except ValueError as error:
        raise BadInput(f"A COPYDESK_ setting is wrong. {explain(error)}") from error


def command(work: Callable[P, Coroutine[Any, Any, int | None]]) -> Callable[P, None]:
    """Turn an async function into a command. An error that the user can fix ends it with one line."""

    @wraps(work)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        logs.configure("cli", "error")
        try:
            sys.exit(asyncio.run(work(*args, **kwargs)) or 0)
        except BrokenPipeError:
            raise
        except (CopydeskError, OSError, *BUS_ERRORS) as error:
            cause = f"The NATS server failed: {error}" if isinstance(error, BUS_ERRORS) else str(error)
            tell(logs.redact(" ".join(cause.split())), "red")
            raise typer.Exit(BAD_INPUT) from error
        except (KeyboardInterrupt, EOFError):
            raise typer.Exit(130) from None

    return run
