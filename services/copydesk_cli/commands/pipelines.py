"""`pipelines`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
import yaml

from copydesk.client import BadInput
from copydesk.pipelines import Definitions
from copydesk.pipelines.definitions import AUDIT
from copydesk_cli.console.terminal import BAD_INPUT, command, load_settings, say, show, table, tell

pipelines = typer.Typer()


def _definitions(folder: Path | None = None) -> Definitions:
    try:
        return Definitions(folder or load_settings().pipelines_dir)
    except ValueError as error:
        raise BadInput(str(error)) from error


@pipelines.callback(invoke_without_command=True)
def _default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_all()


@pipelines.command(name="list", help="List the pipelines and the checker domains.")
@command
async def list_all() -> None:
    definitions = _definitions()

    def summary(read: Callable[[str], object], name: str) -> tuple[str, str]:
        try:
            return name, getattr(read(name), "description", "")
        except ValueError as error:
            return name, f"Invalid. {error}"

    names = sorted({*definitions.pipeline_files} - {AUDIT})
    show(table(("Pipeline", "Its job"), map(partial(summary, definitions.pipeline), names)))
    say()
    show(
        table(
            ("Checker domain", "Its job"), map(partial(summary, definitions.domain), definitions.domain_files)
        )
    )


@pipelines.command(name="show", help="Print a pipeline or a checker domain, with its defaults filled in.")
@command
async def show_one(name: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
    definitions = _definitions()
    is_domain = name in definitions.domain_files and name not in definitions.pipeline_files
    try:
        definition = definitions.domain(name) if is_domain else definitions.pipeline(name)
    except ValueError as error:
        raise BadInput(str(error)) from error
    fields = {"name": name, "description": "", **definition.model_dump(mode="json", exclude_none=True)}
    yaml.SafeDumper.add_representer(str, _text)
    say(yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=110).rstrip())


def _text(dumper: yaml.SafeDumper, text: str) -> yaml.ScalarNode:
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)


@pipelines.command(help="Check these files or folders, or else every definition. An error names its field.")
@command
async def validate(paths: Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...")] = None) -> int:
    checks: dict[Path, Callable[[Path], object]] = {}
    targets: list[Path | None] = [*paths] if paths else [None]
    for path in targets:
        if path is not None and not path.exists():
            raise BadInput(f"There is no file or folder {path}.")
        if path is None or path.is_dir():
            definitions = _definitions(path)
            found: dict[Path, Callable[[Path], object]] = {
                **dict.fromkeys(definitions.pipeline_files.values(), definitions.read_pipeline),
                **dict.fromkeys(definitions.domain_files.values(), definitions.read_domain),
            }
            checks |= {file: read for file, read in found.items() if path is None or path in file.parents}
        else:
            definitions = _definitions(path.parent)
            is_domain = path.resolve().parent.name == "domains"
            checks[path] = definitions.read_domain if is_domain else definitions.read_pipeline
    valid = 0
    for file, read in checks.items():
        try:
            read(file)
        except ValueError as error:
            tell(error, "red")
        else:
            say(f"{file.name}: valid")
            valid += 1
    return 0 if valid == len(checks) else BAD_INPUT
