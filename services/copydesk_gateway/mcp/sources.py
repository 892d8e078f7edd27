"""The sources that an agent may name. It can have a file read only inside a folder that the user opened."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

from copydesk.client import Client, Refused
from copydesk.contracts.base import Strict
from copydesk.contracts.request import SourceRef
from copydesk.readers.folders import files_in, obstacle


class AgentSource(Strict):
    url: str | None = None
    text: str | None = None
    name: str | None = None
    """What to call a text, such as notes.md."""
    path: str | None = None
    """A file or folder inside a folder that the server was started with."""
    collection: str | None = None
    """A folder that the operator has exposed under this name."""
    run: str | None = None
    """An earlier run, for all its sources."""


class AllowedFolders:
    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = [path.resolve() for path in folders]

    @property
    def rule(self) -> str:
        if not self._folders:
            return "No path can be read: give the text, or have the user run `copydesk mcp --folder DIR`."
        return f"A path must be inside {' or '.join(map(str, self._folders))}, and not hidden."

    async def refs(self, given: AgentSource, client: Client) -> AsyncIterator[SourceRef]:
        if given.path is None:
            if [given.url, given.text, given.collection, given.run].count(None) != 3:
                raise Refused("Each source needs exactly one of url, text, path, collection and run.")
            yield SourceRef.model_validate(given.model_dump(exclude={"path"}))
            return
        if given.url or given.text or given.collection or given.run:
            raise Refused("A source with a path can have no url, text, collection or run.")
        path = self._find(given.path)
        for file in files_in(path) if path.is_dir() else [path]:
            name = file.relative_to(path).as_posix() if path.is_dir() else given.name or path.name
            if (
                cause := obstacle(file, named=file == path)
                if self._allows(file)
                else "it is a link that leads out of its folder"
            ):
                yield SourceRef(name=name, unreadable=cause)
            else:
                yield await client.upload(name, await asyncio.to_thread(file.read_bytes))

    def _find(self, given: str) -> Path:
        """Resolve a path within the allowed folders. A relative one is tried in each."""
        allowed = [path for folder in self._folders if self._allows(path := folder / given)]
        if not allowed:
            raise Refused(f"{given} cannot be used. {self.rule}")
        if found := next((path for path in allowed if path.exists()), None):
            return found.resolve()
        raise Refused(f"There is no file or folder {given}.")

    def _allows(self, path: Path) -> bool:
        real = path.resolve()
        return any(
            real.is_relative_to(folder)
            and not any(part.startswith(".") for part in real.relative_to(folder).parts)
            for folder in self._folders
        )
