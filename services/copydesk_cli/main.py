"""The `copydesk` command. Only the chosen command's module is loaded, which keeps `--help` quick."""

import io
import os
import sys
from importlib import import_module

import typer

# Each command's module and summary. The module has a function, or a group, of the command's name.
_COMMANDS = {
    "run": ("running", "Research a question and write the report."),
    "submit": ("running", "Queue a request, print its run's id and return."),
    "resume": ("running", "Go on with a paused or interrupted run."),
    "cancel": ("running", "End a run for good."),
    "review": ("reviewing", "Settle a run's open items."),
    "report": ("reporting", "Write a run's report."),
    "check": ("checking", "Audit a document, or a file of claims, against sources."),
    "verify": ("verifying", "Check a bundled report, with no server, key or network."),
    "refresh": ("refreshing", "Read a run's sources again, and update what has changed."),
    "runs": ("reading", "List the runs."),
    "status": ("reading", "Show where a run stands."),
    "cost": ("reading", "Show where a run's money went."),
    "events": ("reading", "Print a run's log, or every run's."),
    "sources": ("sources", "See a source as Copydesk does."),
    "pipelines": ("pipelines", "List, show and validate pipelines."),
    "up": ("serving", "Run all the services in the foreground."),
    "serve": ("serving", "Run one service."),
    "mcp": ("serving", "Serve Copydesk's tools to an MCP client on standard input and output."),
    "doctor": ("doctor", "Check the server, credentials, prices and sources."),
    "dead": ("dead_letters", "List and replay dead letters."),
    "delete": ("keeping", "Delete old runs with their snapshots."),
    "backup": ("keeping", "Save everything to a file."),
    "restore": ("keeping", "Load a backup into an empty server."),
    "schemas": ("schemas", "Write the AsyncAPI document and the JSON Schemas."),
}


def application(chosen: str) -> typer.Typer:
    """Every command is listed, and only the chosen one can be run."""
    app = typer.Typer(
        name="copydesk",
        help="Research reports that are checked, claim by claim, against stored sources.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name, (module, summary) in _COMMANDS.items():
        command = getattr(import_module(f"copydesk_cli.{module}"), name) if name == chosen else lambda: None
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=summary)
        else:
            app.command(name, help=summary)(command)
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)
    try:
        application("".join(sys.argv[1:2]))(prog_name="copydesk")
    except BrokenPipeError:
        # Whoever was reading, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
