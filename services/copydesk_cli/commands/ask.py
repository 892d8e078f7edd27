"""`ask`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from copydesk.client import BadInput
from copydesk.client.ask import reply_of
from copydesk.contracts.ask import Ask, Reply
from copydesk.contracts.base import explain
from copydesk.contracts.commands import AddAnswer
from copydesk.contracts.draft import is_sound
from copydesk.report import files
from copydesk_cli.console.terminal import COLOURS, EXIT_CODES, command, load_settings, say, tell, user
from copydesk_cli.following import finish, prepare, run_to_rest, send_and_follow
from copydesk_cli.inputs import requests as r
from copydesk_cli.launcher.stack import attach


@command
async def ask(
    run_id: r.RunId,
    question: Annotated[str, typer.Argument(metavar="QUESTION")],
    budget: Annotated[str | None, typer.Option(metavar="USD", help="Its own cap; by default $1.")] = None,
    engine: r.Engine = None,
    add: Annotated[
        bool, typer.Option("--add", help="Add the answer to the report, if it is verified.")
    ] = False,
    new_id: Annotated[str | None, typer.Option("--id", metavar="RUN", help="The answer's id.")] = None,
    as_json: r.AsJson = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the answer goes or, with --add, the report.")
    ] = None,
) -> int:
    prepare(out)
    async with attach(load_settings()) as stack:
        client = stack.client
        try:
            asked = Ask.model_validate(
                {"question": question, "id": new_id, "budget_usd": budget, "engine": engine}
            )
            request = await client.request_for(run_id, asked)
        except ValueError as error:
            raise BadInput(explain(error)) from error
        if add and not (await client.state(run_id)).has_full_draft:
            raise BadInput(f"{run_id} has no finished report to add an answer to.")
        answer_id = await run_to_rest(stack, request, [], quiet=True)
        report = await client.report(answer_id)
        reply = reply_of(report)
        if as_json:
            print(reply.model_dump_json(indent=2))
        else:
            _show(reply)
        _sum_up(reply)
        if add and reply.status == "verified":
            await send_and_follow(stack, run_id, AddAnswer(by=user(), answer=answer_id))
            return await finish(client, run_id, out, show=tell)
        if out and report.claims and not add:
            for path in await asyncio.to_thread(files.write, report, out):
                tell(path)
        if advice := _advice(run_id, reply):
            tell(f"It was not added. {advice}" if add else advice)
        return EXIT_CODES[reply.status]


def _show(reply: Reply) -> None:
    places: dict[str, int] = {}
    for sentence in reply.sentences:
        cited = dict.fromkeys(", ".join(filter(None, [c.source, c.locator])) for c in sentence.citations)
        numbers = "".join(f"[{places.setdefault(place, len(places) + 1)}]" for place in cited)
        doubt = "" if is_sound(sentence.status) else f"[{sentence.status.upper()}]"
        say(
            " ".join(
                filter(None, [f"“{sentence.text}”" if sentence.quoted else sentence.text, numbers, doubt])
            )
        )
    if places:
        say()
    for place, number in places.items():
        say(f"[{number}] {place}", "dim")
    for gap in reply.gaps:
        say(f"Not found: {gap}", "yellow")


def _sum_up(reply: Reply) -> None:
    for caveat in reply.caveats:
        tell(caveat, "yellow")
    ending = f"{reply.run_id}: {reply.status}, ${reply.cost_usd:.2f}. {reply.reason}"
    tell(ending.strip(), COLOURS.get(reply.status, "red"))


def _advice(run_id: str, reply: Reply) -> str:
    match reply.status:
        case "verified":
            return f"Add it to the report with: copydesk review {run_id} --add-answer {reply.run_id}"
        case "needs_review":
            return f"Settle its open items with: copydesk review {reply.run_id}"
        case "paused" | "running":
            return f"Go on with: copydesk resume {reply.run_id} [--budget USD]"
        case _:
            return "Search the sources yourself, or add one that answers it."
