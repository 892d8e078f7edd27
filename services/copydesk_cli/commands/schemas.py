"""`schemas`: the AsyncAPI document and the JSON Schemas, generated from the contracts."""

import json
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue
from pydantic_core import core_schema

from copydesk.bus import subjects
from copydesk.contracts import budget, library, search, tasks
from copydesk.contracts.base import Message, Sha256
from copydesk.contracts.commands import TaggedCommand
from copydesk.contracts.events import TaggedEvent
from copydesk.contracts.pipeline import Domain, Pipeline
from copydesk.contracts.report import Report
from copydesk.contracts.request import ResearchRequest
from copydesk.contracts.sources import Snapshot
from copydesk.contracts.view import RunView
from copydesk_cli.console.terminal import command, say


class Stored(Message):
    """Stands in for a message of more than 256 KiB, which is in the object store `copydesk-blobs`."""

    stored_as: Sha256
    """The name of the object that holds the message's JSON."""
    type: str | None = None
    run_id: str | None = None
    at: datetime | None = None


class Channel(NamedTuple):
    address: str
    message: str
    summary: str
    action: str | None = None
    """For a channel that outside programs use: what Copydesk does on it."""
    reply: str | None = None


# What people write is described as it is read, where a field with a default can be left out.
_WRITTEN: dict[str, Any] = {"request": ResearchRequest, "command": TaggedCommand}
_READ: dict[str, Any] = {
    "event": TaggedEvent,
    "stored": Stored,
    "run": RunView,
    "cost": budget.CostStatement,
    "catalogue-entry": library.SourcesStored,
    "snapshot": Snapshot,
    "report": Report,
    "pipeline": Pipeline,
    "domain": Domain,
    "task": tasks.Task,
    "result": tasks.TaskResult,
    "dead-letter": tasks.DeadLetter,
    "ledger-entry": budget.LedgerEntry,
    "reserve": budget.Reserve,
    "reservation": budget.Reservation,
    "settle": budget.Settle,
    "settled": budget.Settled,
    "quote-request": budget.QuoteRequest,
    "quote": budget.Quote,
    "search": library.Search,
    "read": library.Read,
    "locate": library.Locate,
    "excerpts": library.Excerpts,
    "look": search.SearchRequest,
    "shown": search.SearchResult,
    "deleted": library.Deleted,
    "discover": library.Discover,
    "discovered": library.Discovered,
    "preview": library.Preview,
    "previewed": library.Previewed,
}
_CHANNELS = {
    "requests": Channel(subjects.REQUESTS, "request", "Starts a run.", "receive"),
    "commands": Channel(subjects.commands("{run}"), "command", "Tells a run what to do.", "receive"),
    "events": Channel(subjects.events("{run}"), "event", "A run's log.", "send"),
    "runs": Channel(f"$KV.{subjects.RUNS_BUCKET}.{{run}}", "run", "A run at a glance.", "send"),
    "costs": Channel(f"$KV.{subjects.COSTS_BUCKET}.{{run}}", "cost", "A run's account.", "send"),
    "sources": Channel(subjects.sources("{run}"), "catalogue-entry", "A run's sources.", "send"),
    "dead": Channel(subjects.DEAD, "dead-letter", "Messages that could not be handled.", "send"),
    "editorTasks": Channel(subjects.EDITOR_TASKS, "task", "The editors' work queue."),
    "checkerTasks": Channel(subjects.checker_tasks("{domain}"), "task", "One domain's work queue."),
    "librarianTasks": Channel(subjects.LIBRARIAN_TASKS, "task", "The librarians' work queue."),
    **{
        f"urgent{name}Tasks": Channel(subjects.urgent(tasks), "task", "The tasks that a person waits for.")
        for name, tasks in (
            ("Editor", subjects.EDITOR_TASKS),
            ("Checker", subjects.checker_tasks("{domain}")),
            ("Librarian", subjects.LIBRARIAN_TASKS),
        )
    },
    "results": Channel(subjects.results("{run}"), "result", "Workers' answers to the orchestrator."),
    "ledger": Channel(subjects.LEDGER, "ledger-entry", "Every hold and charge."),
    "reserve": Channel(subjects.RESERVE, "reserve", "Reserves a request's worst case.", reply="reservation"),
    "settle": Channel(subjects.SETTLE, "settle", "Settles a hold.", reply="settled"),
    "quote": Channel(subjects.QUOTE, "quote-request", "Prices a use of models.", reply="quote"),
    "search": Channel(subjects.SEARCH, "search", "Searches a run's sources.", reply="excerpts"),
    "read": Channel(subjects.READ, "read", "Reads passages.", reply="excerpts"),
    "locate": Channel(subjects.LOCATE, "locate", "Finds the rows of a sentence's figures.", reply="excerpts"),
    "look": Channel(subjects.LOOK, "look", "Shows whole tables and sections of sources.", reply="shown"),
    "forget": Channel(subjects.FORGET, "deleted", "Has every librarian clear its cache.", reply="deleted"),
    "discover": Channel(subjects.DISCOVER, "discover", "Adds to a run's sources.", reply="discovered"),
    "preview": Channel(subjects.PREVIEW, "preview", "Reads a page without storing it.", reply="previewed"),
}
_PARAMETERS = {"run": "The run's id.", "domain": "A checker domain, such as facts."}


class _Draft7(GenerateJsonSchema):
    """Generates draft 7 schemas without `discriminator`, to which AsyncAPI gives another meaning."""

    def tagged_union_schema(self, schema: core_schema.TaggedUnionSchema) -> JsonSchemaValue:
        return {"oneOf": super().tagged_union_schema(schema)["oneOf"], "required": [schema["discriminator"]]}

    def tuple_schema(self, schema: core_schema.TupleSchema) -> JsonSchemaValue:
        made = super().tuple_schema(schema)
        return {"items" if key == "prefixItems" else key: value for key, value in made.items()}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _mode(name: str) -> JsonSchemaMode:
    return "validation" if name in _WRITTEN else "serialization"


def json_schemas() -> dict[str, dict[str, Any]]:
    found = {}
    for name, shape in {**_WRITTEN, **_READ}.items():
        schema = TypeAdapter(shape).json_schema(
            mode=_mode(name), ref_template="#/definitions/{model}", schema_generator=_Draft7
        )
        definitions = schema.pop("$defs", {})
        found[name] = {
            "$schema": "http://json-schema.org/draft-07/schema#",
            **schema,
            "definitions": definitions,
        }
    return found


def asyncapi() -> dict[str, Any]:
    shapes = {**_WRITTEN, **_READ}
    used = {"stored"} | {
        name for channel in _CHANNELS.values() for name in (channel.message, channel.reply) if name
    }
    payloads, definitions = TypeAdapter.json_schemas(
        [(name, _mode(name), TypeAdapter(shapes[name])) for name in sorted(used)],
        ref_template="#/components/schemas/{model}",
        schema_generator=_Draft7,
    )
    channels: dict[str, Any] = {}
    operations: dict[str, Any] = {}
    for name, channel in _CHANNELS.items():
        channels[name] = _channel(channel.address, channel.message, channel.summary)
        operations[name] = {
            "action": channel.action or "receive",
            "summary": channel.summary,
            "channel": {"$ref": f"#/channels/{name}"},
            "tags": [{"name": "public" if channel.action else "internal"}],
        }
        if channel.reply:
            channels[f"{name}Reply"] = _channel(None, channel.reply, "The request's reply subject.")
            operations[name]["reply"] = {"channel": {"$ref": f"#/channels/{name}Reply"}}
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "Copydesk",
            "version": version("copydesk"),
            "description": "Operations tagged `internal` are between the services, and can change.",
        },
        "defaultContentType": "application/json",
        "servers": {"compose": {"host": "127.0.0.1:4222", "protocol": "nats"}},
        "channels": channels,
        "operations": operations,
        "components": {
            "messages": {name: {"name": name, "payload": each} for (name, _), each in payloads.items()},
            "schemas": definitions["$defs"],
        },
    }


def _channel(address: str | None, message: str, summary: str) -> dict[str, Any]:
    parameters = {
        name: {"description": meaning}
        for name, meaning in _PARAMETERS.items()
        if f"{{{name}}}" in (address or "")
    }
    return {
        "address": address,
        "summary": summary,
        "messages": {name: {"$ref": f"#/components/messages/{name}"} for name in (message, "stored")},
        **({"parameters": parameters} if parameters else {}),
    }


@command
async def schemas(
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write all of them here. Without it, print asyncapi.json."),
    ] = None,
) -> None:
    if out is None:
        print(json.dumps(asyncapi(), indent=2))
        return
    out.mkdir(parents=True, exist_ok=True)
    files = {"asyncapi.json": asyncapi()} | {f"{name}.schema.json": s for name, s in json_schemas().items()}
    for name, document in files.items():
        (out / name).write_text(json.dumps(document, indent=2) + "\n", "utf-8")
        say(out / name)
