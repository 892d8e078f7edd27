"""A document on disk can also cite the files beside it."""

import contextlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from copydesk.audit import links
from copydesk.contracts.request import SourceRef
from copydesk.statements.described import Cover
from copydesk_cli.inputs import requests as r


class Links(links.Links):
    """A document is no evidence for itself. What it links to is added to `sources`."""

    def __init__(self, document: Path, sources: Sequence[r.Local]) -> None:
        self._document = document.resolve()
        given = [each for each in sources if not (each.path and each.path.samefile(document))]
        self._by_path = {each.path.resolve(): each for each in given if each.path}
        # Two files of one name have equal references until they are uploaded.
        self._locals = {id(each.ref): each for each in given}
        super().__init__([each.ref for each in given], self._cover)

    @property
    def sources(self) -> list[r.Local]:
        return [self._locals.get(id(each)) or r.Local(each) for each in self.refs]

    def _file(self, written: str) -> str:
        """Anyone may have written the link, so it opens no hidden file, and none outside the folder."""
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
                raise links.Nowhere(
                    "It cites a file outside the document's folder. Give that file with --source."
                )
        return super()._file(written)

    def _cover(self, ref: SourceRef) -> Cover:
        return _opened(self._locals[id(ref)])


@cache
def _opened(source: r.Local) -> Cover:
    try:
        return links.cover_of(source.ref, source.path.read_bytes() if source.path else b"")
    except OSError:
        return links.named_cover(source.ref)
