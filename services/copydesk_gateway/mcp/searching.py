"""The MCP tool that searches sources."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from pydantic import Field

from copydesk.client import Client
from copydesk.contracts.search import DEFAULT_CHARS, Shown
from copydesk_gateway.mcp.sources import Folders, Given

_MOST_CHARS = 20_000


class Searching:
    def __init__(
        self, client: Client, folders: Folders, need_librarian: Callable[[], Awaitable[None]]
    ) -> None:
        self._client = client
        self._folders = folders
        self._need_librarian = need_librarian

    async def search(
        self,
        queries: Annotated[
            tuple[str, ...], Field(description="One for each table or section, in the source's own words.")
        ] = (),
        run_id: Annotated[str | None, Field(description="The run whose sources to search.")] = None,
        sources: Annotated[
            tuple[Given, ...],
            Field(description="In place of a run. Each is one of url, text, path or collection."),
        ] = (),
        subject: Annotated[str, Field(description="Its own documents come first.")] = "",
        read: Annotated[
            tuple[str, ...], Field(description="`sources`, `s1 outline`, `s1 page 4`, or `s1` and a heading.")
        ] = (),
        chars: Annotated[
            int, Field(ge=1, le=_MOST_CHARS, description="The most text to return.")
        ] = DEFAULT_CHARS,
    ) -> Shown:
        """Find whole tables and passages in a run's sources, or in given ones. It calls no model."""
        refs = [ref for each in sources async for ref in self._folders.refs(each, self._client)]
        await self._need_librarian()
        return await self._client.search(
            *queries, run_id=run_id, sources=refs, subject=subject, read=read, chars=chars
        )
