"""A request from the command line: its options, its files, and the checks that need no server."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer
from pydantic import TypeAdapter

from copydesk.client import BadInput, Client
from copydesk.contracts.base import explain
from copydesk.contracts.request import ResearchRequest, SourceRef
from copydesk.contracts.sources import MAX_FILE_BYTES, MAX_FILES
from copydesk.pipelines import Definitions
from copydesk.readers import Unreadable
from copydesk.readers.files import InputFile
from copydesk.readers.folders import TooManyFiles, as_text, files_in, obstacle
from copydesk.settings import Settings

Sources = Annotated[
    list[str] | None,
    typer.Option(
        "--source",
        metavar="PATH|URL",
        help="A file, a folder, a URL, collection:NAME or run:RUN. Repeatable.",
    ),
]
Engine = Annotated[
    str | None, typer.Option(metavar="claude|extractive", help="extractive needs no model or key.")
]
Budget = Annotated[str | None, typer.Option(metavar="USD", help="The most that the run may cost.")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Where the report goes.")]
RunId = Annotated[str, typer.Argument(metavar="RUN")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_PENDING = "0" * 64


class LocalSource(NamedTuple):
    """A source, with the file that is yet to be uploaded for it."""

    ref: SourceRef
    path: Path | None = None
    root: Path | None = None
    """The file or folder that was given."""
    prefix: str = ""


def read_text(path: Path) -> str:
    try:
        # A pipe or a device has no size, and may have no end.
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise BadInput(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB a file.")
        return InputFile(data).text()
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error
    except Unreadable as error:
        raise BadInput(f"{path} cannot be read: {error}") from error


def read_request(path: Path) -> dict[str, Any]:
    try:
        return TypeAdapter(dict[str, Any]).validate_json(read_text(path))
    except ValueError as error:
        raise BadInput(f"{path} is not a JSON object. {explain(error)}") from error


def find_sources(given: Sequence[str] | None) -> list[LocalSource]:
    """Expand `--source` arguments.

    A file is named relative to its folder, so no report shows a local path.
    """
    try:
        folders = sum(Path(each).expanduser().is_dir() for each in given or () if "://" not in each)
        found = [source for each in dict.fromkeys(given or ()) for source in _expand(each, folders > 1)]
    except ValueError as error:
        raise BadInput(f"--source: {explain(error)}") from error
    if len(found) > MAX_FILES:
        raise BadInput(str(TooManyFiles()))
    return found


def make_request(
    settings: Settings, fields: dict[str, Any], sources: Iterable[LocalSource]
) -> ResearchRequest:
    """Validate a request before its files are uploaded. Raises `BadInput`."""
    named = fields.get("sources", [])
    everything = [*named, *(source.ref for source in sources)] if isinstance(named, list) else named
    try:
        request = ResearchRequest.model_validate({"question": "", **fields, "sources": everything})
        # A server that someone else runs may have pipelines that are unknown here.
        if not settings.nats_url:
            Definitions(settings.pipelines_dir).for_request(request)
    except ValueError as error:
        raise BadInput(explain(error)) from error
    return request


async def upload(client: Client, sources: Iterable[LocalSource]) -> tuple[SourceRef, ...]:
    refs = []
    for ref, path, *_ in sources:
        try:
            sent = (
                await client.upload(str(ref.name), await asyncio.to_thread(path.read_bytes)) if path else ref
            )
            refs.append(sent.model_copy(update=ref.details))
        except OSError as error:
            refs.append(SourceRef(name=ref.name, unreadable=f"it cannot be opened: {error.strerror}"))
    return tuple(refs)


async def with_uploads(
    client: Client, request: ResearchRequest, sources: list[LocalSource]
) -> ResearchRequest:
    named = request.sources[: len(request.sources) - len(sources)]
    return request.model_copy(update={"sources": (*named, *await upload(client, sources))})


def local_file(path: Path, name: str, *, named: bool = False) -> LocalSource:
    name = as_text(name)
    if cause := obstacle(path, named=named):
        return LocalSource(SourceRef(name=name, unreadable=cause))
    return LocalSource(SourceRef(name=name, upload=_PENDING), path)


def _expand(given: str, name_folder: bool) -> Iterator[LocalSource]:
    path = Path(given).expanduser()
    if "://" in given:
        yield LocalSource(SourceRef(url=given))
    elif given.startswith("collection:"):
        yield LocalSource(SourceRef(collection=given.removeprefix("collection:")))
    elif given.startswith("run:"):
        yield LocalSource(SourceRef(run=given.removeprefix("run:")))
    elif not given or not path.exists():
        raise ValueError(f"there is no file or folder {given}")
    elif not path.is_dir():
        yield local_file(path, path.name, named=True)._replace(root=path.absolute())
    elif files := files_in(path):
        prefix = f"{path.resolve().name}/" if name_folder else ""
        for each in files:
            found = local_file(each, prefix + each.relative_to(path).as_posix())
            yield found._replace(root=path.absolute(), prefix=prefix)
    else:
        raise ValueError(f"the folder {given} has no files")
