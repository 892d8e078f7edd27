"""What the API, the desk and the MCP server all ask of the bus, with a time limit on each wait."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass
from decimal import Decimal

import structlog

from copydesk.client import BadInput, Client, CopydeskError, IdTaken, Refused, new_run_id
from copydesk.contracts.ask import Ask
from copydesk.contracts.base import explain
from copydesk.contracts.commands import Command
from copydesk.contracts.events import Event
from copydesk.contracts.pipeline import Pipeline
from copydesk.contracts.request import Engine, ResearchRequest
from copydesk.contracts.sources import Source
from copydesk.contracts.view import RunView
from copydesk.pipelines.definitions import AUDIT, Definitions
from copydesk.pipelines.engines import best_engine
from copydesk.report import files
from copydesk.settings import Settings
from copydesk.usecases import check

log = structlog.get_logger()

_PRICED_AT_ONCE = 50


class Unanswered(CopydeskError):
    """A message is safely queued, but no service has taken it up."""


class Run(RunView):
    """Where a run stands, with what it has cost."""

    cost_usd: Decimal


@dataclass
class Backend:
    client: Client
    settings: Settings
    launched: bool
    """A command on this machine started it, so the workers have the same environment."""

    @property
    def engine(self) -> Engine:
        """The engine to offer by default."""
        return best_engine(
            has_credentials=not (self.launched and self.settings.missing_credentials("checker"))
        )

    async def start(self, request: ResearchRequest) -> str:
        run_id = request.id or new_run_id()
        async with self._patience(f"The request is queued as run {run_id}"):
            return await self.client.start(request.model_copy(update={"id": run_id}))

    async def start_check(self, order: check.CheckOrder) -> str:
        return await self.start(await check.request_for_order(self.client, order, self.engine))

    async def ask(self, run_id: str, question: Ask) -> str:
        """Start the run that answers a further question."""
        try:
            return await self.start(await self.client.request_for(run_id, question))
        except (ValueError, IdTaken) as error:
            raise BadInput(explain(error) if isinstance(error, ValueError) else str(error)) from error

    async def send(self, run_id: str, command: Command) -> Event:
        await self.client.status(run_id)
        async with self._patience("The command is queued"):
            return await self.client.send(run_id, command)

    async def run(self, run_id: str) -> Run:
        return await self._priced(await self.client.status(run_id))

    async def priced(self, views: Iterable[RunView]) -> list[Run]:
        """Add each run's cost, asking for several at once."""
        waiting, runs = [*views], list[Run]()
        for start in range(0, len(waiting), _PRICED_AT_ONCE):
            runs += await asyncio.gather(*map(self._priced, waiting[start : start + _PRICED_AT_ONCE]))
        return runs

    async def render(self, run_id: str, format_name: str, *, publish: bool = False) -> bytes:
        report = await self.client.report(run_id)
        if not report.claims:
            raise Refused(f"{run_id} has no draft to show. It is {report.status}. {report.reason}".strip())
        try:
            return await asyncio.to_thread(files.render, report, format_name, publish=publish)
        except files.CannotRender as error:
            raise Refused(str(error)) from error

    async def original_of(self, run_id: str, source: Source) -> str | None:
        """Find the SHA-256 of a source's own file, if that is stored.

        Some runs name it only in the request.
        """
        found = source.original
        if found is None:
            intake = (await self.client.state(run_id)).source_batches
            sent = {ref.upload for batch in intake for ref in batch if ref.name == source.uri}
            found = sent.pop() if len(sent) == 1 else None
        return found if found and await self.client.bus.has_blob(found) else None

    def pipelines(self) -> list[Pipeline]:
        """List the pipelines that a user can choose. An invalid file is logged and left out."""
        definitions = Definitions(self.settings.pipelines_dir)
        found = []
        for name in sorted(definitions.pipeline_files.keys() - {AUDIT}):
            try:
                found.append(definitions.pipeline(name))
            except ValueError as error:
                log.warning("pipeline.invalid", pipeline=name, error=str(error))
        return found

    async def _priced(self, view: RunView) -> Run:
        return Run(**dict(view), cost_usd=(await self.client.cost_of(view)).spent_usd)

    @contextlib.asynccontextmanager
    async def _patience(self, queued: str) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self.settings.service_patience_s) as limit:
                yield
        except TimeoutError as error:
            if not limit.expired():
                raise
            raise Unanswered(
                f"{queued}, but no service has answered yet. It takes effect when one does, "
                "so do not send it again."
            ) from error
