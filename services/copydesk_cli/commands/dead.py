"""`dead`: the messages that no service could handle."""

import json
import sys
from typing import Annotated

import typer

from copydesk.bus import subjects
from copydesk.bus.connection import MissingBlob
from copydesk.client import BadInput, Client
from copydesk.contracts.commands import Resume
from copydesk.contracts.tasks import DeadLetter
from copydesk.text import clip
from copydesk_cli.console.terminal import command, load_settings, say, show, table, tell, user
from copydesk_cli.inputs.requests import AsJson
from copydesk_cli.launcher.stack import Stack, attach
from copydesk_cli.storage import store

dead = typer.Typer(no_args_is_help=True)

Numbers = Annotated[list[int] | None, typer.Argument(metavar="[NUMBER]...", help="From `dead list`.")]
Every = Annotated[bool, typer.Option("--all", help="Every dead letter.")]


@dead.command(name="list", help="List the dead letters, oldest first.")
@command
async def list_letters(
    run_id: Annotated[str | None, typer.Argument(metavar="[RUN]")] = None, as_json: AsJson = False
) -> None:
    async with attach(load_settings()) as stack:
        letters = await store.dead_letters(stack.client.bus)
    letters = {number: letter for number, letter in letters.items() if run_id in (None, letter.run_id)}
    if as_json:
        print(json.dumps([{"number": n, **letter.model_dump()} for n, letter in letters.items()], indent=2))
    elif letters:
        rows = [
            (n, letter.run_id or "", letter.subject, clip(letter.reason, 200))
            for n, letter in letters.items()
        ]
        show(table(("Number", "Run", "Subject", "Reason"), rows))
    else:
        tell("There are no dead letters.")


@dead.command(name="show", help="Print a dead letter's message, as it was sent.")
@command
async def show_letter(number: Annotated[int, typer.Argument(metavar="NUMBER")]) -> None:
    async with attach(load_settings()) as stack:
        letter = (await _chosen(stack.client, [number], every=False))[number]
        data = await _payload(stack.client, letter)
    if sys.stdout.isatty():
        say(data.decode(errors="replace"))
    else:
        sys.stdout.buffer.write(data)


@dead.command(help="Send dead letters again. A dead task's run is resumed, which gives the task a new try.")
@command
async def replay(numbers: Numbers = None, every: Every = False) -> int:
    kept = False
    async with attach(load_settings()) as stack:
        resumed: set[str] = set()
        for number, letter in (await _chosen(stack.client, numbers, every=every)).items():
            try:
                done = await _replay(stack, letter, resumed)
            except BadInput as error:
                tell(f"{number}: kept. {error}", "yellow")
                kept = True
                continue
            await store.drop_letter(stack.client.bus, number)
            say(f"{number}: {done}")
        if not await stack.is_up("editor"):
            tell("No worker is running. What was replayed waits for `copydesk up` or `copydesk resume`.")
    return int(kept)


@dead.command(help="Forget dead letters.")
@command
async def drop(numbers: Numbers = None, every: Every = False) -> None:
    async with attach(load_settings()) as stack:
        for number in await _chosen(stack.client, numbers, every=every):
            await store.drop_letter(stack.client.bus, number)
            say(f"{number}: dropped")


async def _replay(stack: Stack, letter: DeadLetter, resumed: set[str]) -> str:
    client, run_id = stack.client, letter.run_id
    if run_id is None or not letter.subject.startswith("copydesk.tasks."):
        await store.failing_fast(client.bus).js.publish(letter.subject, await _payload(client, letter))
        return f"sent again to {letter.subject}"
    # The run has recorded this task's failure, and would take no second answer to it.
    if run_id not in resumed:
        view = await store.view(client.bus, run_id)
        if view is None or view.status != "paused":
            stands = f"is {view.status}" if view else "does not exist"
            raise BadInput(f"Only a paused run can try a task again, and {run_id} {stands}.")
        await stack.need("orchestrator")
        await client.send(run_id, Resume(by=user()))
        resumed.add(run_id)
    return f"resumed {run_id}"


async def _chosen(client: Client, numbers: list[int] | None, *, every: bool) -> dict[int, DeadLetter]:
    if bool(numbers) == every:
        raise BadInput("Give the numbers from `copydesk dead list`, or --all.")
    letters = await store.dead_letters(client.bus)
    if unknown := [each for each in numbers or () if each not in letters]:
        raise BadInput(f"There is no dead letter {unknown[0]}. `copydesk dead list` lists them.")
    return {number: letters[number] for number in numbers or letters}


async def _payload(client: Client, letter: DeadLetter) -> bytes:
    try:
        return await client.bus.get_blob(letter.payload)
    except MissingBlob as error:
        raise BadInput(f"Its message is gone from {subjects.BLOBS_BUCKET}: {error}.") from error
