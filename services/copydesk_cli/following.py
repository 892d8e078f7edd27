"""Following a run until it comes to rest, and saying how it ended."""

import asyncio
import contextlib
import math
import signal
import time
from collections.abc import Callable, Coroutine, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from rich.console import Group
from rich.live import Live
from rich.text import Text

from copydesk.bus.cancellation import in_background
from copydesk.client import Client, NoServer, Refused
from copydesk.client.waiting import announce_if_slow
from copydesk.contracts import events as e
from copydesk.contracts.budget import CostStatement
from copydesk.contracts.commands import Pause
from copydesk.contracts.report import Report
from copydesk.contracts.view import RunView
from copydesk.report import files
from copydesk.report.references import account, caveats, judge_record
from copydesk.sources.skipped import lines_for
from copydesk.text import clip
from copydesk_cli.console import lines
from copydesk_cli.console.terminal import (
    COLOURS,
    EXIT_CODES,
    BadInput,
    err,
    say,
    table,
    tell,
    tell_waiting,
    user,
)
from copydesk_cli.launcher.stack import Stack

_WORTH_A_LINE = (e.TaskFailed, e.MessageDead, e.PlanMade, e.SourcesIngested, e.RunRefreshed)
_ROUTINE = (e.TaskScheduled, e.CheckFinished, e.TaskDeferred)
_FINISHING_S = 10
_PAUSING_S = 10
_NO_NEWS_S = 30


class _Interrupted(Exception):
    pass


@dataclass
class _Log:
    client: Client
    run_id: str
    after: int
    quiet: bool

    async def tell_news(self) -> bool:
        """Whether there was any."""
        before = self.after
        async for logged in self.client.events(self.run_id, after=before):
            _report_event(logged.event, self.quiet)
            self.after = logged.sequence
        return self.after > before


def prepare(out: Path | None) -> None:
    """Find out now, not after the money is spent, that the report has nowhere to go."""
    if out and (blocker := next(each for each in (out, *out.absolute().parents) if each.exists())).is_file():
        raise BadInput(f"--out: {blocker} is a file, not a folder.")


async def watch(stack: Stack, run_id: str, *, after: int = 0, quiet: bool = False) -> None:
    """Ctrl-C pauses the run. A second one stops waiting for the requests that are under way."""
    log = _Log(stack.client, run_id, after, quiet)
    async with stack.in_charge_of(run_id):
        with _interrupts() as interrupted:
            if await _unless(interrupted, _follow(log)):
                await _unless(interrupted, _let_requests_finish(stack, run_id))
                return
            stack.hurry = True
            tell(f"Pausing. Paid requests get {_FINISHING_S} s to finish; Ctrl-C again stops them now.")
            if not await _unless(interrupted, _pause(log)):
                raise KeyboardInterrupt
            await _unless(interrupted, _let_requests_finish(stack, run_id))


async def _unless(interrupted: asyncio.Event, work: Coroutine[Any, Any, None]) -> bool:
    """Whether the work ended before an interrupt did. No outage can keep Ctrl-C from being heard."""
    try:
        async with in_background(partial(_raise_on, interrupted)):
            await work
    except _Interrupted:
        return False
    return True


async def _raise_on(interrupted: asyncio.Event) -> None:
    await interrupted.wait()
    interrupted.clear()
    raise _Interrupted


async def _follow(log: _Log) -> None:
    client, run_id, news_at = log.client, log.run_id, time.monotonic()
    with Live(console=err, auto_refresh=False, transient=True) as live:
        while True:
            view, spend = await client.status(run_id), await client.cost(run_id)
            if await log.tell_news():
                news_at = time.monotonic()
            if view.status != "running":
                return
            if err.is_terminal:
                live.update(progress(view, spend), refresh=True)
            if time.monotonic() - news_at > _NO_NEWS_S:
                whom = "the model to answer" if spend.open else "the services to finish"
                tell(f"Waiting for {whom}, in the stage {view.stage}. Ctrl-C pauses the run.", "yellow")
                news_at = math.inf
            await asyncio.sleep(0.15)


async def _pause(log: _Log) -> None:
    client, run_id = log.client, log.run_id
    try:
        async with asyncio.timeout(_PAUSING_S):
            with contextlib.suppress(Refused):
                await client.send(run_id, Pause(by=user()))
            await log.tell_news()
    except TimeoutError:
        if not client.bus.client.is_connected:
            advice = f"When it is back, go on with: copydesk resume {run_id}"
            raise NoServer(f"The NATS server is not answering, so the run is not paused. {advice}") from None


async def _let_requests_finish(stack: Stack, run_id: str) -> None:
    """Ending them would charge each in full."""
    settings = stack.settings
    patience_s = _FINISHING_S if stack.hurry else settings.time_for(settings.editor_max_tokens)
    stack.hurry, was_hurried = True, stack.hurry
    with (
        contextlib.suppress(TimeoutError),
        announce_if_slow("paid requests that are under way", tell_waiting),
    ):
        async with asyncio.timeout(patience_s):
            while stack.has_workers and (await stack.client.cost(run_id)).open:
                if (await stack.client.status(run_id)).status != "paused":
                    break
                await asyncio.sleep(0.15)
    stack.hurry = was_hurried


def progress(view: RunView, spend: CostStatement) -> Group:
    rows = [(part.id, clip(part.title, 50), part.stage, part.attempt or "") for part in view.parts]
    held = f" (${spend.held_usd:.2f} reserved)" if spend.held_usd else ""
    money = f"${spend.spent_usd:.2f} of ${view.budget_usd:.2f}{held}"
    grid = [table(("Part", "Title", "Stage", "Attempt"), rows)] if rows else []
    doing = view.stage if view.status == "running" else view.status
    return Group(*grid, Text(f"{view.run_id}: {doing or 'starting'}, {money}", "bold"))


async def conclude(client: Client, run_id: str, out: Path | None, show: Callable[[Path], None] = say) -> int:
    """Write what there is, `show` where, and say what to do next."""
    report = await client.report(run_id)
    tell_unread(report)
    if report.claims:
        for path in await asyncio.to_thread(files.write, report, out or Path("out", run_id)):
            show(path)
    tell(f"{run_id}: {report.status}. {report.reason}".strip(), COLOURS.get(report.status, "red"))
    if report.claims:
        tell(" ".join([account(report), judge_record(report)]).strip())
        for caveat in caveats(report) if report.judge_test else ():
            tell(caveat, "yellow")
    if advice := _advice(report, await client.status(run_id)):
        tell(advice)
    return EXIT_CODES[report.status]


def tell_unread(report: Report) -> None:
    for problem in lines_for(report.unread):
        what = f"{'Not all read' if problem.partial else 'Not read'}: {problem.uri}: {problem.cause}"
        tell(" ".join(what.splitlines()), "yellow")


def _advice(report: Report, view: RunView) -> str:
    if report.status == "needs_review":
        return f"Settle the open items with: copydesk review {report.run_id}"
    if view.cause == "plan":
        return f"Read, edit and approve the plan with: copydesk review {report.run_id}"
    if report.status in ("paused", "running"):
        return f"Go on with: copydesk resume {report.run_id}" + (
            " --budget USD" if view.cause == "budget" else ""
        )
    missing = sum(not each.dropped for each in report.gap_details)
    return (
        f"Not found: {lines.counted(missing, 'question')}, listed in the report."
        if missing and report.claims
        else ""
    )


def _report_event(event: e.Event, quiet: bool) -> None:
    if isinstance(event, e.TaskFailed) or (
        not quiet
        and (isinstance(event, _WORTH_A_LINE) if err.is_terminal else not isinstance(event, _ROUTINE))
    ):
        tell(lines.line(event))


@contextlib.contextmanager
def _interrupts() -> Iterator[asyncio.Event]:
    interrupted = asyncio.Event()
    loop = asyncio.get_running_loop()
    signals = (signal.SIGINT, signal.SIGTERM)
    for each in signals:
        loop.add_signal_handler(each, interrupted.set)
    try:
        yield interrupted
    finally:
        for each in signals:
            loop.remove_signal_handler(each)
