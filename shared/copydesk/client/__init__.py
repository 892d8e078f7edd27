"""The Python client: submit a request, follow its run, read its report and settle its review."""

import asyncio
import contextlib
import hashlib
import uuid
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Collection, Iterable
from datetime import UTC, datetime
from typing import NamedTuple

import nats
from nats.aio.client import Client as Connection

from copydesk.bus import groups, subjects
from copydesk.bus.cancellation import cancellable
from copydesk.bus.connection import BUS_ERRORS, Bus, Unreachable, connection_options
from copydesk.bus.library import Catalogue, ask_librarian
from copydesk.client.ask import reply_of, request_for
from copydesk.client.local import Address
from copydesk.client.log_cache import LogCache
from copydesk.client.run_index import RunIndex
from copydesk.client.waiting import announce_if_slow, growing_pauses, log_waiting
from copydesk.contracts.ask import Ask, Reply
from copydesk.contracts.base import is_name
from copydesk.contracts.budget import CostStatement
from copydesk.contracts.commands import Cancel, Command, Pause
from copydesk.contracts.events import (
    CommandRefused,
    EditProposed,
    Event,
    RequestRejected,
    RunAccepted,
    RunStatus,
    TaggedEvent,
)
from copydesk.contracts.report import Report
from copydesk.contracts.request import ResearchRequest, SourceRef
from copydesk.contracts.search import DEFAULT_CHARS, SearchQuery, SearchRequest, SearchResult
from copydesk.contracts.sources import MAX_FILE_BYTES, Excerpt, split_passage_id
from copydesk.contracts.view import RunView
from copydesk.report.build import build_report, passages_needed
from copydesk.runs.audit import inline_evidence
from copydesk.runs.log import replay
from copydesk.runs.state import RunState
from copydesk.service.logs import redact
from copydesk.settings import Settings
from copydesk.sources.hosts import is_on_listed_host
from copydesk.sources.snapshots import Picker
from copydesk.text import clip

_CONNECT_S = 5
_LIBRARIAN_S = 10


class CopydeskError(Exception):
    """The base of the client's errors. Each message says what happened and what to do."""


class NoServer(CopydeskError):
    """Nothing answers at the server's address."""


class NoSuchRun(CopydeskError):
    def __init__(self, run_id: str) -> None:
        super().__init__(f"There is no run {run_id}. `copydesk runs` lists them.")


class Refused(CopydeskError):
    """A request or a command was turned down."""

    def __init__(self, reason: str, rules: tuple[str, ...] = ()) -> None:
        super().__init__(reason)
        self.rules = rules
        """The rules that an edit broke, for a decision's `override`."""


class Rejected(Refused):
    """The orchestrator found the request itself wrong."""


class IdTaken(Refused):
    """The request's id belongs to a run on something else."""

    def __init__(self, run_id: str, question: str) -> None:
        super().__init__(
            f"There is already a run {run_id}, on another question: “{clip(question, 200)}”. "
            "Nothing was started. Choose another id."
        )
        self.run_id = run_id


class BadInput(CopydeskError):
    """The user's input is wrong, and nothing has been done."""


class Logged(NamedTuple):
    sequence: int
    """Pass it as `after` to go on from here."""
    event: Event


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:8]}"


@contextlib.asynccontextmanager
async def connect(
    url: str | None = None, *, settings: Settings | None = None, retry_forever: bool = False
) -> AsyncIterator["Client"]:
    """Connect to `url`, or else to `COPYDESK_NATS_URL`, or else to the data folder's stack.

    With `retry_forever`, the client waits out an outage instead of raising.
    """
    settings = settings or Settings()
    if url is None and settings.nats_url:
        url = settings.nats_url.get_secret_value()
    if url is None and (address := Address.read(settings.data_dir)):
        url = address.url
    if url is None:
        raise NoServer("No stack is up. Start one with `copydesk up`, or set COPYDESK_NATS_URL.")
    connection = await _open(url, settings)
    try:
        client = Client(Bus(connection, retry_forever=retry_forever))
        client.allow_hosts = settings.allow_hosts
        yield client
    finally:
        with contextlib.suppress(*BUS_ERRORS, OSError):
            async with asyncio.timeout(_CONNECT_S):
                await connection.close()


async def _open(url: str, settings: Settings) -> Connection:
    errors: list[Exception] = []

    async def note(error: Exception) -> None:
        errors[:] = [error]

    try:
        async with asyncio.timeout(_CONNECT_S):
            return await cancellable(nats.connect)(**connection_options(url, settings), error_cb=note)
    except (*BUS_ERRORS, OSError, ValueError) as error:
        cause = errors[0] if errors else error
        raise NoServer(redact(f"The NATS server at {url} cannot be reached: {cause}")) from error


class Client:
    def __init__(self, bus: Bus, shared: "Client | None" = None) -> None:
        """Wrap a connection. With `shared`, use that client's caches instead of empty ones."""
        self.bus = bus
        self.index: RunIndex = shared.index if shared else RunIndex(bus)
        self._logs: LogCache = shared._logs if shared else LogCache(bus)
        self.allow_hosts: tuple[str, ...] = shared.allow_hosts if shared else ()
        self.user = ""
        """Goes on record as the one who starts a run, unless the request says who did."""
        self.on_wait: Callable[[str], None] = log_waiting
        """Told what a call is waiting for, once that has taken ten seconds."""

    async def upload(self, name: str, data: bytes) -> SourceRef:
        """Store a file, to name it among a request's sources."""
        if len(data) > MAX_FILE_BYTES:
            raise Refused(f"{name} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB a file.")
        sha256 = hashlib.sha256(data).hexdigest()
        # The stored copy may be an old run's, and must now outlast that run's deletion.
        if not await self.bus.mark_blob(sha256, "awaited"):
            await self.bus.put_blob(data)
        return SourceRef(name=name, upload=sha256)

    async def discard(self, sources: Iterable[SourceRef]) -> None:
        """Let the next deletion erase these uploads, unless a run uses them."""
        for upload in {source.upload for source in sources if source.upload}:
            await self.bus.mark_blob(upload, "done")

    async def submit(self, request: ResearchRequest) -> str:
        """Start a run and return its id. If the id is in use, nothing starts and that id is returned."""
        try:
            return await self.start(request)
        except IdTaken as taken:
            return taken.run_id

    async def start(self, request: ResearchRequest) -> str:
        """Like `submit`, but raise `IdTaken` if the id belongs to a run on something else.

        The orchestrator decides who gets an id, by opening its log with one request. That is read back
        here after the request is sent, so two senders cannot both think that the run is theirs.
        """
        run_id = request.id or new_run_id()
        with announce_if_slow(f"an orchestrator to accept run {run_id}", self.on_wait):
            sequence, event = await self._answer_to_request(run_id, follow=False)
            if not isinstance(event, RunAccepted):
                await groups.assign(self.bus, run_id)
                named = request.model_copy(update={"id": run_id, "by": request.by or self.user})
                await self.bus.publish(subjects.REQUESTS, named)
                sequence, event = await self._answer_to_request(run_id, follow=True, after=sequence)
            if isinstance(event, RequestRejected):
                raise Rejected(event.reason)
            await self._view_from(run_id, sequence)
        if event and not request.repeats(event.request):
            raise IdTaken(run_id, event.request.question)
        return run_id

    async def _answer_to_request(
        self, run_id: str, *, follow: bool, after: int = 0
    ) -> tuple[int, RunAccepted | RequestRejected | None]:
        """The event that opened the run, or else the last rejection. With `follow`, the first of either."""
        answer: tuple[int, RunAccepted | RequestRejected | None] = after, None
        async with contextlib.aclosing(self.events(run_id, follow=follow, after=after)) as events:
            async for sequence, event in events:
                if isinstance(event, RunAccepted | RequestRejected):
                    answer = sequence, event
                    if follow or isinstance(event, RunAccepted):
                        break
        return answer

    async def ask(self, run_id: str, question: str | Ask) -> Reply:
        """Answer a further question from a run's sources and claims. `AddAnswer` puts it into the report."""
        asked = await self.start(await self.request_for(run_id, question))
        await self.wait(asked)
        return await self.reply(asked)

    async def request_for(self, run_id: str, question: str | Ask) -> ResearchRequest:
        """Build the request that `ask` submits, for a caller that will not wait."""
        ask = Ask(question=question) if isinstance(question, str) else question
        return request_for(await self.state(run_id), ask)

    async def reply(self, run_id: str) -> Reply:
        """The answer that a run has given so far."""
        return reply_of(await self.report(run_id))

    async def send(self, run_id: str, command: Command) -> Event:
        """Send a command, and return the event that answers it. Raises `Refused`."""
        after = (await self.status(run_id)).sequence
        command = command.model_copy(update={"id": command.id or uuid.uuid4().hex})
        with announce_if_slow(f"the services to answer a command for run {run_id}", self.on_wait):
            if not isinstance(command, Pause | Cancel):
                await groups.assign(self.bus, run_id)
            await self.bus.publish(subjects.commands(run_id), command)
            async with contextlib.aclosing(self.events(run_id, follow=True, after=after)) as events:
                async for sequence, event in events:  # noqa: B007
                    if event.command_id == command.id and not isinstance(event, EditProposed):
                        break
            if isinstance(event, CommandRefused):
                raise Refused(event.reason, event.rules)
            await self._view_from(run_id, sequence)
        return event

    async def events(
        self, run_id: str | None = None, *, follow: bool = False, after: int = 0
    ) -> AsyncGenerator[Logged, None]:
        """Yield one run's events, or every run's. With `follow`, go on waiting for new ones."""
        if run_id is not None and not is_name(run_id):
            raise NoSuchRun(run_id)
        subject = subjects.events(run_id or "*")
        if run_id and not (follow or after):
            log = self._logs.read(subject)
        else:
            log = (self.bus.follow if follow else self.bus.read)(subjects.EVENTS_STREAM, subject, after=after)
        async with contextlib.aclosing(log):
            async for stored in log:
                yield Logged(stored.sequence, await self.bus.unpack(stored.data, TaggedEvent))

    async def wait(self, run_id: str) -> RunView:
        """Wait until the run is no longer running."""
        with announce_if_slow(f"run {run_id} to come to rest", self.on_wait):
            pauses = growing_pauses(0.1)
            while (view := await self.status(run_id)).status == "running":
                await asyncio.sleep(next(pauses))
        return view

    async def status(self, run_id: str) -> RunView:
        view = (await self.bus.get(subjects.RUNS_BUCKET, run_id, RunView))[1] if is_name(run_id) else None
        if view is None:
            raise NoSuchRun(run_id)
        return view

    async def runs(self, *, words: str = "", statuses: Collection[RunStatus] = ()) -> list[RunView]:
        """List the runs, newest first: all, or those with each of the words and one of the statuses."""
        return (await self.index.find(words, statuses)).runs

    async def cost(self, run_id: str) -> CostStatement:
        return await self.cost_of(await self.status(run_id))

    async def cost_of(self, view: RunView) -> CostStatement:
        """Like `cost`, for a run whose view the caller already has."""
        _, statement = await self.bus.get(subjects.COSTS_BUCKET, view.run_id, CostStatement)
        return statement or CostStatement(run_id=view.run_id)

    async def state(self, run_id: str) -> RunState:
        """Replay a run's log into its state."""
        state = replay([each.event async for each in self.events(run_id)])
        if state is None:
            raise NoSuchRun(run_id)
        return state

    async def catalogue(self, run_id: str) -> Catalogue:
        catalogue = Catalogue(run_id)
        await catalogue.catch_up(self.bus)
        # An older release did not record which pages came from a private host.
        for key, source in catalogue.sources.items():
            if source.open_web is None and is_on_listed_host(source.uri, self.allow_hosts):
                catalogue.sources[key] = source.model_copy(update={"open_web": False})
        return catalogue

    async def report(self, run_id: str) -> Report:
        """Build the report as it stands, finished or not."""
        return await self.report_of(await self.state(run_id))

    async def report_of(self, state: RunState) -> Report:
        """The report at one moment of a run."""
        catalogue = await self.catalogue(state.run_id)
        excerpts = await self.excerpts(state, passages_needed(state), catalogue)
        cost = (await self.cost(state.run_id)).spent_usd
        # A person's edit outlasts a cancel, and may cite a source that was withdrawn by it.
        sources = catalogue.sources | {
            key: source
            for key, source in catalogue.withdrawn.items()
            if key not in catalogue.sources
            and any(excerpt.source.key == key for excerpt in excerpts.values())
        }
        return build_report(state, sources.values(), catalogue.problems, excerpts, cost)

    async def search(
        self,
        *queries: str,
        run_id: str | None = None,
        sources: Iterable[SourceRef] = (),
        subject: str = "",
        rivals: Iterable[str] = (),
        read: Iterable[str] = (),
        chars: int = DEFAULT_CHARS,
    ) -> SearchResult:
        """Search a run's sources, or the given ones, as an agent would. No model is called."""
        wanted = SearchQuery(queries=queries, read=tuple(read), subject=subject, chars=chars)
        refs, named = tuple(sources), tuple(rivals)
        if bool(refs) == (run_id is not None):
            raise Refused("Search either a run or some sources.")
        if run_id is not None:
            state = await self.state(run_id)
            named += (state.plan.subjects if state.plan else ()) or state.request.subjects
        request = SearchRequest(wanted=wanted, run_id=run_id, sources=refs, subjects=named)
        try:
            with announce_if_slow("the librarian to read the sources", self.on_wait):
                shown = await ask_librarian(self.bus, subjects.LOOK, request, SearchResult, _LIBRARIAN_S)
        except Unreachable as error:
            raise NoServer("No librarian is answering. Start one with `copydesk up`.") from error
        if shown.refused:
            raise Refused(shown.refused)
        # An agent is shown a small source whole, whatever it asked.
        if not wanted.read and not any(line.score for extract in shown.extracts for line in extract.passages):
            return shown.model_copy(update={"extracts": ()})
        return shown

    async def excerpts(
        self, state: RunState, ids: Iterable[str], catalogue: Catalogue | None = None
    ) -> dict[str, Excerpt]:
        """Read a run's passages by id, from the stored snapshots, so that no service need be up."""
        wanted, catalogue = set(map(split_passage_id, ids)), catalogue or await self.catalogue(state.run_id)
        found = {excerpt.id: excerpt for part in state.body for excerpt in inline_evidence(state, part)}
        stored = catalogue.withdrawn | catalogue.sources
        for key in {key for key, _ in wanted} & set(stored):
            source = stored[key]
            picker = Picker({position for of, position in wanted if of == key and position is not None})
            picked = [
                each async for piece in self.bus.blob_pieces(source.sha256) for each in picker.feed(piece)
            ]
            for at, passage in (*picked, *picker.finish()):
                found[source.passage_id(at)] = Excerpt(
                    id=source.passage_id(at), passage=passage, source=source
                )
        return found

    async def _view_from(self, run_id: str, sequence: int) -> None:
        """Wait until the run's view reflects this event. A view is stored a moment after its event."""
        for pause_s in growing_pauses(0.1):
            _, view = await self.bus.get(subjects.RUNS_BUCKET, run_id, RunView)
            if view and view.sequence >= sequence:
                return
            await asyncio.sleep(pause_s)
