"""The title, date and public address that a user gives a source on the command line."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from copydesk.client import BadInput
from copydesk.contracts.base import explain
from copydesk.contracts.request import SourceRef
from copydesk_cli.inputs.requests import LocalSource


def _option(name: str, value: str, what: str) -> Any:
    description = f"{what}, for its references. With one --source, SOURCE= can be left out. Repeatable."
    return typer.Option(name, metavar=f"SOURCE={value}", help=description)


Titles = Annotated[list[str] | None, _option("--source-title", "TEXT", "A source's title")]
Dates = Annotated[list[str] | None, _option("--source-date", "YYYY-MM-DD", "When a source was published")]
Urls = Annotated[list[str] | None, _option("--source-url", "URL", "Where readers can open a source")]


def with_details(
    sources: Sequence[LocalSource], titles: Titles, dates: Dates, urls: Urls
) -> list[LocalSource]:
    """Apply `--source-title`, `--source-date` and `--source-url` to the sources that they name."""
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


def _meant(sources: Sequence[LocalSource], given: str) -> tuple[list[int], str]:
    """Split `SOURCE=VALUE` into the indexes of the named sources, and the value. Either may contain `=`."""
    for cut in reversed([at for at, character in enumerate(given) if character == "=" and at]):
        if named := [at for at, source in enumerate(sources) if _is_named(source, given[:cut])]:
            return named, given[cut + 1 :]
    is_alone = len({source.root or source.ref for source in sources}) == 1
    if is_alone and ("=" not in given or given.startswith(("http://", "https://"))):
        return list(range(len(sources))), given
    raise ValueError("it names none of the sources. Start it with a --source and an equals sign.")


def _is_named(source: LocalSource, name: str) -> bool:
    ref, path = source.ref, Path(name).expanduser().absolute()
    is_collection = ref.collection is not None and name == f"collection:{ref.collection}"
    return (
        is_collection
        or name in (ref.url, ref.name)
        or path in (source.root, source.path and source.path.absolute())
    )
