"""The `copydesk` command. Only the chosen command's module is loaded, which keeps `--help` quick."""

import gc
import io
import os
import sys
from importlib import import_module

import typer

# Each has a module of its name in `commands`, with a function or a group of that name.
_COMMANDS = {
    "run": "Research a question and write the report.",
    "submit": "Queue a request, print its run's id and return.",
    "resume": "Go on with a paused or interrupted run.",
    "cancel": "End a run for good.",
    "review": "Settle a run's open items.",
    "ask": "Answer a further question from a run's sources.",
    "report": "Write a run's report.",
    "check": "Audit a document, or a file of claims, against sources.",
    "verify": "Check a bundled report, with no server, key or network.",
    "refresh": "Read a run's sources again, and update what has changed.",
    "runs": "List the runs.",
    "status": "Show where a run stands.",
    "cost": "Show where a run's money went.",
    "events": "Print a run's log, or every run's.",
    "sources": "See a source as Copydesk does.",
    "search": "Show what an agent would be shown of some sources, or of a run's.",
    "pipelines": "List, show and validate pipelines.",
    "up": "Run all the services in the foreground.",
    "serve": "Run one service.",
    "mcp": "Serve Copydesk's tools to an MCP client on standard input and output.",
    "doctor": "Check the server, credentials, prices and sources.",
    "token": "Give people their own tokens for the gateway, and revoke them.",
    "dead": "List and replay dead letters.",
    "delete": "Delete old runs with their snapshots.",
    "backup": "Save everything to a file.",
    "restore": "Load a backup into an empty server.",
    "schemas": "Write the AsyncAPI document and the JSON Schemas.",
}


def application(chosen: str) -> typer.Typer:
    """Build the application. It lists every command, and loads only the chosen one."""
    app = typer.Typer(
        name="copydesk",
        help="Research reports that are checked, claim by claim, against stored sources.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name, summary in _COMMANDS.items():
        command = (
            getattr(import_module(f"copydesk_cli.commands.{name}"), name) if name == chosen else lambda: None
        )
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=summary)
        else:
            app.command(name, help=summary)(command)
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)
    # What the command imports stays for good, and collecting would add a fifth to its time.
    gc.disable()
    app = application("".join(sys.argv[1:2]))
    gc.freeze()
    gc.enable()
    try:
        app(prog_name="copydesk")
    except BrokenPipeError:
        # Whoever was reading, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
