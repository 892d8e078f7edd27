"""Starting a run from a command, following it until it stops, and saying how it ended."""

import asyncio
import contextlib
import math
import signal
import time
from collections.abc import Callable, Coroutine, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from rich.console import Group
from rich.live import Live
from rich.text import Text

from copydesk.bus import groups
from copydesk.bus.cancellation import in_background
from copydesk.client import BadInput, Client, NoServer, Refused, new_run_id
from copydesk.client.event_text import log_line
from copydesk.client.waiting import announce_if_slow, growing_pauses
from copydesk.contracts import events as e
from copydesk.contracts.budget import CostStatement
from copydesk.contracts.commands import AddSources, Command, Pause, Resume
from copydesk.contracts.report import Report
from copydesk.contracts.request import Engine, ResearchRequest
from copydesk.contracts.view import RunView
from copydesk.pipelines.engines import abilities_of
from copydesk.report import files
from copydesk.report.references import account, caveats, judge_record
from copydesk.settings import Settings
from copydesk.sources.skipped import lines_for
from copydesk.text import clip, counted
from copydesk_cli.console.terminal import COLOURS, EXIT_CODES, err, say, table, tell, tell_waiting, user
from copydesk_cli.inputs import origins
from copydesk_cli.inputs import requests as r
from copydesk_cli.launcher.stack import SERVICES, Stack

_WORTH_A_LINE = (e.TaskFailed, e.MessageDead, e.PlanMade, e.SourcesIngested, e.RunRefreshed)
_ROUTINE = (e.TaskScheduled, e.CheckFinished, e.TaskDeferred)
_FINISHING_S = 10
_PAUSING_S = 10
_QUIET_S = 30


class _Interrupted(Exception):
    pass


@dataclass
class _Log:
    client: Client
    run_id: str
    after: int
    quiet: bool

    async def tell_news(self) -> bool:
        """Print the new events, and return whether there were any."""
        before = self.after
        async for logged in self.client.events(self.run_id, after=before):
            _report_event(logged.event, self.quiet)
            self.after = logged.sequence
        return self.after > before


def prepare(out: Path | None) -> None:
    """Refuse an `--out` that cannot be a folder, before any money is spent."""
    if out and (blocker := next(path for path in (out, *out.absolute().parents) if path.exists())).is_file():
        raise BadInput(f"--out: {blocker} is a file, not a folder.")


async def watch(stack: Stack, run_id: str, *, after: int = 0, quiet: bool = False) -> None:
    """Show a run's progress until it stops.

    Ctrl-C pauses it, and a second one stops waiting for paid requests.
    """
    log = _Log(stack.client, run_id, after, quiet)
    async with stack.pausing_if_killed(run_id):
        with _interrupts() as interrupted:
            if await _unless(interrupted, _follow(log)):
                await stack.sync()
                await _unless(interrupted, _let_requests_finish(stack, run_id))
                return
            stack.hurry = True
            tell(f"Pausing. Paid requests get {_FINISHING_S} s to finish; Ctrl-C again stops them now.")
            if not await _unless(interrupted, _pause(log)):
                raise KeyboardInterrupt
            await _unless(interrupted, _let_requests_finish(stack, run_id))


async def _unless(interrupted: asyncio.Event, work: Coroutine[Any, Any, None]) -> bool:
    """Run `work` until it ends or Ctrl-C comes, and return whether it ended."""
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
    pauses = growing_pauses(0.15)
    with Live(console=err, auto_refresh=False, transient=True) as live:
        while True:
            view, spend = await client.status(run_id), await client.cost(run_id)
            if await log.tell_news():
                news_at = time.monotonic()
            if view.status != "running":
                return
            if err.is_terminal:
                live.update(progress(view, spend), refresh=True)
            if time.monotonic() - news_at > _QUIET_S:
                whom = "the model to answer" if spend.open else "the services to finish"
                tell(f"Waiting for {whom}, in the stage {view.stage}. Ctrl-C pauses the run.", "yellow")
                news_at = math.inf
            await asyncio.sleep(next(pauses))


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
    """Wait for the run's paid requests, since one that is cut off is charged in full."""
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


async def finish(client: Client, run_id: str, out: Path | None, show: Callable[[Path], None] = say) -> int:
    """Write the report's files, print how the run ended and what to do next, and return the exit code."""
    report = await client.report(run_id)
    tell_unread(report)
    if report.claims:
        for path in await asyncio.to_thread(files.write, report, out or Path("out", run_id)):
            show(path)
    tell(f"{run_id}: {report.status}. {report.reason}".strip(), COLOURS.get(report.status, "red"))
    if report.preview and report.claims:
        tell("Quoted: this is a preview. It offers the closest passages, not answers.", "yellow")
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
    missing = sum(not gap.dropped for gap in report.gap_details)
    return (
        f"Not found: {counted(missing, 'question')}, listed in the report."
        if missing and report.claims
        else ""
    )


def _report_event(event: e.Event, quiet: bool) -> None:
    if isinstance(event, e.TaskFailed) or (
        not quiet
        and (isinstance(event, _WORTH_A_LINE) if err.is_terminal else not isinstance(event, _ROUTINE))
    ):
        tell(log_line(event))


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


async def run_to_rest(
    stack: Stack, request: ResearchRequest, sources: list[r.LocalSource], *, quiet: bool = False
) -> str:
    """Start a run, follow it until it stops, and return its id."""
    await need_workers(stack, request.engine)
    run_id = request.id or new_run_id()
    async with stack.pausing_if_killed(run_id):
        await send_request(stack, request.model_copy(update={"id": run_id, "urgent": True}), sources)
        # A run that was waiting under this id is now this command's.
        await groups.assign(stack.client.bus, run_id)
        await watch(stack, run_id, quiet=quiet)
    return run_id


async def send_request(stack: Stack, request: ResearchRequest, sources: list[r.LocalSource]) -> str:
    """Upload the local files and start the run. Where they came from is noted, for a refresh."""
    request = await r.with_uploads(stack.client, request, sources)
    run_id = await stack.client.start(request)
    if not request.is_check:
        await origins.remember(stack.settings.data_dir, stack.client, run_id, sources, request.sources)
    await stack.sync()
    return run_id


async def need_workers(stack: Stack, engine: Engine) -> None:
    """Start any missing services. A key is needed only if the workers are to be this command's own."""
    if stack.runs("editor") or not await stack.is_shared("editor"):
        # The checker is the last to work, so without this its missing key would show only after spending.
        require_credentials(stack.settings, engine, "checker")
    elif abilities_of(engine).needs_credentials and not stack.settings.missing_credentials("checker"):
        tell("The services that are already up do the work, with their own key and endpoint.")
    await stack.need(*SERVICES)


def require_credentials(settings: Settings, engine: Engine, *services: str) -> None:
    if abilities_of(engine).needs_credentials and (advice := settings.missing_credentials(*services)):
        raise BadInput(advice)


async def resume_run(stack: Stack, run_id: str, order: Resume, out: Path | None) -> int:
    """Resume a run if it is paused, follow it, and return the exit code."""
    view = await stack.client.status(run_id)
    if view.status in ("running", "paused"):
        await need_workers(stack, view.engine)
        async with stack.pausing_if_killed(run_id):
            try:
                await stack.client.send(run_id, order)
            except Refused:
                # A run whose last result was waiting in the queue ends as soon as there is an orchestrator.
                if (await stack.client.status(run_id)).status in ("running", "paused"):
                    raise
            await watch(stack, run_id, after=view.sequence)
    return await finish(stack.client, run_id, out)


async def send_and_follow(
    stack: Stack, run_id: str, order: Command, added: Sequence[r.LocalSource] = ()
) -> None:
    """Send a review command and follow the work that it causes.

    It needs no key: if that work needs a model and there is none, the run pauses.
    """
    after = (await stack.client.status(run_id)).sequence
    await stack.need(*SERVICES)
    answer = await stack.client.send(run_id, order)
    if isinstance(order, AddSources):
        await origins.remember(stack.settings.data_dir, stack.client, run_id, added, order.sources)
    await stack.sync()
    tell(log_line(answer))
    await watch(stack, run_id, after=after, quiet=True)
