"""`delete`."""

import asyncio
import sys
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Annotated

import typer

from copydesk.bus.connection import Bus
from copydesk.client import BadInput, NoSuchRun
from copydesk.contracts.base import is_name
from copydesk.contracts.view import RunView
from copydesk.text import clip, counted
from copydesk_cli.console.terminal import command, load_settings, megabytes, say, show, table, tell
from copydesk_cli.inputs import origins
from copydesk_cli.launcher import data_folder
from copydesk_cli.launcher.stack import attach
from copydesk_cli.storage import deletion, erasure, store
from copydesk_cli.storage.deletion import StoredRun

_RECENTLY = timedelta(minutes=6)
"""While services are up, a run that was active within this time may still be in use."""


@command
async def delete(
    run_ids: Annotated[list[str] | None, typer.Argument(metavar="[RUN]...")] = None,
    older_than: Annotated[
        int | None,
        typer.Option(
            min=0, max=36_500, metavar="DAYS", help="Every finished run that has been idle so long."
        ),
    ] = None,
    unfinished: Annotated[
        bool, typer.Option("--unfinished", help="With --older-than: also runs that are paused or in review.")
    ] = False,
    now: Annotated[
        bool, typer.Option("--now", help="Also runs that were active in the last minutes.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List them, and delete nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="With --older-than: do not ask first.")] = False,
) -> int:
    if bool(run_ids) == (older_than is not None):
        raise BadInput("Name the runs to delete, or give --older-than DAYS.")
    settings = load_settings()
    was_full = not settings.nats_url and data_folder.release_space(settings.data_dir)
    async with attach(settings) as stack:
        if was_full:
            await stack.restart_server()
        bus = store.failing_fast(stack.client.bus)
        recent = datetime.now(UTC) - _RECENTLY if not now and await stack.services_up() else None
        answers = _answers(await stack.client.runs())
        if older_than is None:
            named = (each for run_id in run_ids or () for each in (*answers[run_id], run_id))
            chosen = [await _named(bus, each, recent) for each in dict.fromkeys(named)]
        else:
            chosen = await _old(bus, older_than, recent, unfinished=unfinished)
        chosen = _without_the_answered(chosen, answers)
        if dry_run or (chosen and older_than is not None and not yes):
            show(table(("Run", "Status", "Last active", "Question"), map(_row, chosen)))
            if dry_run or not await _confirmed(len(chosen)):
                tell("Nothing was deleted.")
                return 0
        deleted, released = set(), set()
        silence_s = stack.settings.ack_wait_s / 2
        for run in chosen:
            if not await deletion.wait_for_workers(bus, run.run_id, silence_s):
                tell(f"{run.run_id}: kept, since a worker is still at work on it. Try again.", "yellow")
            elif await deletion.find(bus, run.run_id) != run:
                tell(f"{run.run_id}: kept, since it has just changed", "yellow")
            else:
                deleted.add(run.run_id)
        deleted = {run_id for run_id in deleted if deleted.issuperset(answers[run_id])}
        await deletion.dequeue(bus, deleted)
        for run_id in (run.run_id for run in chosen if run.run_id in deleted):
            # A worker may have taken a task just before it was dequeued.
            await deletion.wait_for_workers(bus, run_id, silence_s)
            released |= await deletion.blobs_of(bus, run_id)
            await deletion.delete_run(bus, run_id)
            origins.forget(settings.data_dir, run_id)
        emptied = [await erasure.drop_handled(bus, queue) for queue in deletion.QUEUES]
        released |= await deletion.delete_letters(bus, deleted)
        swept = await deletion.sweep(bus, released, deleted)
        others = [
            await deletion.find(bus, view.run_id)
            for view in await stack.client.runs(statuses=("running", "paused"))
        ]
        busy = {other.run_id for other in others if other and other.is_busy}
        for bucket in (store.RUNS, store.WORK):
            await erasure.drop_replaced(bus, bucket, busy)
        late = await erasure.clear_caches(bus, stack.settings)
        await stack.sync()
    data_folder.erase_from_logs(settings.data_dir, deleted)
    if not settings.nats_url:
        data_folder.reserve_space(settings.data_dir)
    for run_id in (run.run_id for run in chosen if run.run_id in deleted):
        say(f"{run_id}: deleted")
    files = counted(swept.files, "stored file")
    tell(f"Deleted {counted(len(deleted), 'run')} and {files} ({megabytes(swept.size)}).")
    if swept.awaited:
        tell(
            f"Kept {counted(swept.awaited, 'file')} that someone has uploaded again in the last day.",
            "yellow",
        )
    if not all(emptied):
        tell(
            "Not erased yet: handled messages that share the server's files with work under way. "
            "The next `delete` on an idle stack erases them, even `--older-than 36500`.",
            "yellow",
        )
    if late:
        tell(f"Not erased yet: the cache of {counted(late, 'librarian')}, which did not answer.", "red")
    return int(bool(late) or not all(emptied) or (older_than is None and len(deleted) < len(chosen)))


def _answers(views: list[RunView]) -> defaultdict[str, list[str]]:
    """Map each run to the answers that were asked of it, or of those. Each holds all of the run's sources."""
    follows = {view.run_id: view.follows for view in views}
    found = defaultdict[str, list[str]](list)
    for answer, earlier in follows.items():
        while earlier and answer not in found[earlier]:
            found[earlier].append(answer)
            earlier = follows.get(earlier)
    return found


def _without_the_answered(chosen: list[StoredRun], answers: Mapping[str, list[str]]) -> list[StoredRun]:
    """Leave out the runs with an answer that stays, which the next run of that id would inherit."""
    going, free = {run.run_id for run in chosen}, []
    for run in chosen:
        if staying := [each for each in answers[run.run_id] if each not in going]:
            tell(f"Kept: {run.run_id}, as long as its answer {staying[0]} is.", "yellow")
        else:
            free.append(run)
    return free


async def _named(bus: Bus, run_id: str, recent: datetime | None) -> StoredRun:
    run = await deletion.find(bus, run_id) if is_name(run_id) else None
    if run is None:
        raise NoSuchRun(run_id)
    if obstacle := _obstacle(run, recent):
        raise BadInput(f"Nothing was deleted. {obstacle}")
    return run


async def _old(bus: Bus, days: int, recent: datetime | None, *, unfinished: bool) -> list[StoredRun]:
    before = datetime.now(UTC) - timedelta(days=days)
    chosen = []
    for run_id in sorted(await store.logged_runs(bus)):
        run = await deletion.find(bus, run_id)
        if run is None or run.last_active > before:
            continue
        if obstacle := _obstacle(run, recent):
            tell(f"Kept: {obstacle}", "yellow")
        elif run.status in ("paused", "needs_review") and not (unfinished or run.is_finished_check):
            tell(f"Kept: {run_id} waits for a person ({run.status}). --unfinished deletes it too.", "yellow")
        else:
            chosen.append(run)
    return chosen


def _obstacle(run: StoredRun, recent: datetime | None) -> str | None:
    if run.status == "running":
        return f"{run.run_id} is running. Let it finish, or end it with `copydesk cancel {run.run_id}`."
    if run.spending:
        return f"{run.run_id} still has a model call under way. Try again when that has ended."
    if recent and run.last_active > recent and run.status != "rejected":
        return (
            f"{run.run_id} was active a moment ago, and someone may still be using it. Wait until "
            f"{(run.last_active + _RECENTLY).astimezone():%H:%M}, or add --now."
        )
    return None


def _row(run: StoredRun) -> tuple[str, ...]:
    return run.run_id, run.status, f"{run.last_active.astimezone():%Y-%m-%d %H:%M}", clip(run.question, 60)


async def _confirmed(count: int) -> bool:
    if not sys.stdin.isatty():
        raise BadInput(
            f"Nothing was deleted. Add --yes to delete {counted(count, 'run')} without a terminal."
        )
    tell(f"Delete {counted(count, 'run')} for good? [y/N]")
    return (await asyncio.to_thread(sys.stdin.readline)).strip().lower() in ("y", "yes")
