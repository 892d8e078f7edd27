"""The title, date and public address that a user gives a source on the command line."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from copydesk.contracts.base import explain
from copydesk.contracts.request import SourceRef
from copydesk_cli.console.terminal import BadInput
from copydesk_cli.inputs.requests import Local


def _option(name: str, value: str, what: str) -> Any:
    description = f"{what}, for its references. With one --source, SOURCE= can be left out. Repeatable."
    return typer.Option(name, metavar=f"SOURCE={value}", help=description)


Titles = Annotated[list[str] | None, _option("--source-title", "TEXT", "A source's title")]
Dates = Annotated[list[str] | None, _option("--source-date", "YYYY-MM-DD", "When a source was published")]
Urls = Annotated[list[str] | None, _option("--source-url", "URL", "Where readers can open a source")]


def with_details(sources: Sequence[Local], titles: Titles, dates: Dates, urls: Urls) -> list[Local]:
    """SOURCE is a file, a folder, a URL or a collection as it was given, or a file's name in the report."""
    found = list(sources)
    options = {"title": ("title", titles), "published": ("date", dates), "public_url": ("url", urls)}
    for field, (option, given) in options.items():
        for each in given or ():
            try:
                meant, value = _meant(found, each)
                for at in meant:
                    ref = found[at].ref
                    own = f"{value}: {ref.name}"[:200] if field == "title" and len(meant) > 1 else value
                    found[at] = found[at]._replace(ref=SourceRef.model_validate(dict(ref) | {field: own}))
            except ValueError as error:
                raise BadInput(f"--source-{option} {each}: {explain(error)}") from error
    return found


def _meant(sources: Sequence[Local], given: str) -> tuple[list[int], str]:
    """The sources that it names, and its value. Either side may have an equals sign of its own."""
    for cut in reversed([at for at, character in enumerate(given) if character == "=" and at]):
        if named := [at for at, each in enumerate(sources) if _is_named(each, given[:cut])]:
            return named, given[cut + 1 :]
    is_alone = len({each.root or each.ref for each in sources}) == 1
    if is_alone and ("=" not in given or given.startswith(("http://", "https://"))):
        return list(range(len(sources))), given
    raise ValueError("it names none of the sources. Start it with a --source and an equals sign.")


def _is_named(source: Local, name: str) -> bool:
    ref, path = source.ref, Path(name).expanduser().absolute()
    is_collection = ref.collection is not None and name == f"collection:{ref.collection}"
    return (
        is_collection
        or name in (ref.url, ref.name)
        or path in (source.root, source.path and source.path.absolute())
    )
