"""`token`: each person's own way into the gateway."""

import contextlib
import json
from collections.abc import AsyncIterator
from typing import Annotated

import typer

from copydesk.client import BadInput
from copydesk.client.tokens import Tokens
from copydesk.contracts.base import explain
from copydesk.contracts.people import Role
from copydesk.settings import Settings
from copydesk_cli.console.terminal import command, load_settings, say, show, table, tell
from copydesk_cli.inputs.requests import AsJson
from copydesk_cli.launcher.stack import attach
from copydesk_cli.storage import store

token = typer.Typer(no_args_is_help=True)

Person = Annotated[str, typer.Argument(metavar="NAME", help="As their decisions show it.")]


@token.command(help="Make a person's token, and print it this once.")
@command
async def add(
    name: Person,
    role: Annotated[
        Role, typer.Option(help="A reader changes nothing, and only an admin raises a budget.")
    ] = "reviewer",
) -> None:
    settings = load_settings()
    async with _tokens(settings) as tokens:
        say(await tokens.issue(name, role, settings.nats_replicas))
    tell(f"That is the token of {name} ({role}). Only its hash is kept, so pass it on now.")


@token.command(name="list", help="List who has a token, and whose was revoked.")
@command
async def list_tokens(as_json: AsJson = False) -> None:
    async with _tokens(load_settings()) as tokens:
        grants = await tokens.all()
    if as_json:
        print(json.dumps([grant.model_dump(mode="json", exclude={"sha256"}) for grant in grants], indent=2))
    elif grants:
        rows = [
            (
                grant.name,
                grant.role,
                grant.issued_at.date(),
                grant.revoked_at.date() if grant.revoked_at else "",
            )
            for grant in grants
        ]
        show(table(("Name", "Role", "Issued", "Revoked"), rows))
    else:
        tell("Nobody has a token of their own. Make one with `copydesk token add NAME`.")


@token.command(help="End a person's token, and sign their browsers out.")
@command
async def revoke(name: Person) -> None:
    async with _tokens(load_settings()) as tokens:
        say(f"The token of {(await tokens.revoke(name)).name} is revoked.")


@contextlib.asynccontextmanager
async def _tokens(settings: Settings) -> AsyncIterator[Tokens]:
    async with attach(settings) as stack:
        try:
            yield Tokens(store.failing_fast(stack.client.bus))
        except ValueError as error:
            raise BadInput(explain(error)) from error
