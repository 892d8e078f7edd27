"""The documents that are to be checked, and their claims."""

import asyncio
import contextlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from copydesk.checking import links, reading
from copydesk.checking.document import CheckedDocument
from copydesk.checking.findings import ClaimResult
from copydesk.checking.links import SourceSummary
from copydesk.client import BadInput
from copydesk.contracts.request import SourceRef
from copydesk.readers import Unreadable
from copydesk.readers.folders import as_text, files_in, obstacle
from copydesk_cli.inputs import requests as r

_WRITTEN_IN = (*reading.MARKDOWN, *reading.WITH_LINES, ".docx", ".odt")
"""A folder's PDFs, sheets and data are more likely its sources."""


class DocumentFile(NamedTuple):
    """A file that is ready to be checked."""

    path: Path
    data: bytes
    document: CheckedDocument
    """With its citations resolved."""
    sources: list[r.LocalSource]
    """Those that were given, and the pages and files that it cites."""


def find_documents(
    given: Sequence[Path], sources: Sequence[r.LocalSource], outputs: Sequence[Path]
) -> list[Path]:
    """Expand files and folders into documents. A folder's sources and earlier output are left out."""
    found: dict[Path, Path] = {}
    for path in given:
        if path.is_dir():
            roots = [path.resolve() for path in (*(s.root for s in sources if s.root), *outputs)]
            apart = {each for each in roots if not path.resolve().is_relative_to(each)}
            within = [
                each
                for each in _files(path)
                if each.suffix.lower() in _WRITTEN_IN
                and apart.isdisjoint([each.resolve(), *each.resolve().parents])
            ]
            if not within:
                raise BadInput(f"The folder {path} has no document to check. Name a PDF or a deck by itself.")
        elif not path.is_file():
            raise BadInput(f"There is no file {path}.")
        for each in within if path.is_dir() else [path]:
            found.setdefault(each.resolve(), each)
    return list(found.values())


def _files(folder: Path) -> list[Path]:
    try:
        return files_in(folder)
    except ValueError as error:
        raise BadInput(f"{folder}: {error}") from error


async def read(path: Path, sources: Sequence[r.LocalSource] = ()) -> DocumentFile:
    """Read a document, and resolve its citations among the sources and the files beside it."""
    try:
        if cause := obstacle(path, named=True):
            raise Unreadable(cause)
        data = path.read_bytes()
        document = await asyncio.to_thread(reading.read, as_text(path.name), data, path.parent)
    except (Unreadable, OSError) as error:
        raise BadInput(f"{path} cannot be read: {error}") from error
    except ValueError as error:
        raise BadInput(f"{path}: {error}") from error
    cited = LocalLinks(path, sources)
    return DocumentFile(path, data, cited.resolve(document), cited.sources)


def write_comments(file: DocumentFile, claims: Sequence[ClaimResult], path: Path) -> None:
    # Imported here, since it takes longer than most documents take to read.
    from copydesk.checking.comments import with_comments

    written = with_comments(file.document, claims, file.data if reading.is_word(file.path.name) else None)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(written)


class LocalLinks(links.Links):
    """Resolves citations among the given sources and the files in the document's own folder."""

    def __init__(self, document: Path, sources: Sequence[r.LocalSource]) -> None:
        self._document = document.resolve()
        given = [source for source in sources if not (source.path and source.path.samefile(document))]
        self._by_path = {source.path.resolve(): source for source in given if source.path}
        # Two files of one name have equal references until they are uploaded.
        self._locals = {id(source.ref): source for source in given}
        super().__init__([source.ref for source in given], self._cover)

    @property
    def sources(self) -> list[r.LocalSource]:
        return [self._locals.get(id(ref)) or r.LocalSource(ref) for ref in self.refs]

    def _file(self, written: str) -> str:
        """Resolve a link to a file. Anyone may have written it, so it opens no hidden or outside file."""
        folder = self._document.parent
        with contextlib.suppress(OSError):
            path = (folder / written).resolve()
            if path in self._by_path:
                return str(self._by_path[path].ref.name)
            name = path.relative_to(folder).as_posix() if path.is_relative_to(folder) else ""
            if name and path.is_file() and path != self._document and "/." not in f"/{name}":
                found = self._by_path[path] = r.local_file(path, name)
                self._locals[id(found.ref)] = found
                self.refs.append(found.ref)
                return name
            if not name:
                raise links.BrokenCitation(
                    "It cites a file outside the document's folder. Give that file with --source."
                )
        return super()._file(written)

    def _cover(self, ref: SourceRef) -> SourceSummary:
        return _opened(self._locals[id(ref)])


@cache
def _opened(source: r.LocalSource) -> SourceSummary:
    try:
        return links.summary_of(source.ref, source.path.read_bytes() if source.path else b"")
    except OSError:
        return links.summary_from_name(source.ref)
