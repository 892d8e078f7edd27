"""What the API, the desk and the MCP server all ask of the bus. No caller is left waiting without end."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass
from decimal import Decimal

import structlog

from copydesk.client import Client, CopydeskError, Refused, new_run_id
from copydesk.contracts.commands import Command
from copydesk.contracts.events import Event
from copydesk.contracts.pipeline import Pipeline
from copydesk.contracts.request import Engine, ResearchRequest
from copydesk.contracts.view import RunView
from copydesk.pipelines.definitions import AUDIT, Definitions
from copydesk.pipelines.engines import best_engine
from copydesk.report import files
from copydesk.settings import Settings, has_credentials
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
        """The one to offer first."""
        return best_engine(has_credentials=has_credentials() or not self.launched)

    async def start(self, request: ResearchRequest) -> str:
        run_id = request.id or new_run_id()
        async with self._patience(f"The request is queued as run {run_id}"):
            return await self.client.start(request.model_copy(update={"id": run_id}))

    async def start_check(self, order: check.CheckOrder) -> str:
        return await self.start(await check.request_for_order(self.client, order, self.engine))

    async def send(self, run_id: str, command: Command) -> Event:
        await self.client.status(run_id)
        async with self._patience("The command is queued"):
            return await self.client.send(run_id, command)

    async def run(self, run_id: str) -> Run:
        return await self._priced(await self.client.status(run_id))

    async def priced(self, views: Iterable[RunView]) -> list[Run]:
        """Side by side, since each cost is a request, and a busy server answers each late."""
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

    def pipelines(self) -> list[Pipeline]:
        """Those that can be asked for. One broken file does not hide the rest."""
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
