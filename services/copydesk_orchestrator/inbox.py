"""Handling the requests, commands and results that arrive for the orchestrator."""

import contextlib
import json
from collections.abc import Sequence
from datetime import UTC, datetime
from decimal import Decimal

from faststream.exceptions import NackMessage
from nats.aio.msg import Msg

from copydesk.bus import groups, subjects
from copydesk.contracts.base import check_size, explain, is_name
from copydesk.contracts.commands import AddAnswer, AddSources, Command, Resume
from copydesk.contracts.events import (
    CommandRefused,
    Event,
    MessageDead,
    RefreshBaseline,
    RequestRejected,
    RunAccepted,
    TaggedEvent,
)
from copydesk.contracts.pipeline import Domain, Pipeline
from copydesk.contracts.request import ResearchRequest, SourceRef
from copydesk.contracts.tasks import DeadLetter, TaskResult
from copydesk.contracts.view import RunView
from copydesk.pipelines import Definitions
from copydesk.runs.follow_up import follow_up_context
from copydesk.runs.log import EventHeader, event_header, replay
from copydesk.runs.refresh import baseline_of
from copydesk.runs.state import RunState
from copydesk.service.app import Service
from copydesk_orchestrator.core import machine
from copydesk_orchestrator.core.commands import UNDO_DEPTH
from copydesk_orchestrator.runs import Runs

_MOST_PASSED_ON = 40


class Inbox:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._bus = service.bus
        self._runs = Runs(service.bus)

    async def request(self, request: ResearchRequest, message: Msg) -> None:
        """Start a run for a request, or reject it."""
        settings = self._service.settings
        if await self._is_for_another_group(request, message):
            raise NackMessage(delay=groups.delay_s(message.metadata.num_delivered))
        budget = request.budget_usd or min(settings.run_budget_usd, settings.budget_ceiling_usd)
        if request.within_default_budget:
            budget = min(budget, settings.run_budget_usd)
        try:
            pipeline, domains, earlier = await self._starting_point(request)
            followed = await self._followed(request)
            # A refresh keeps what it took from a run that has been deleted since.
            if not request.refresh and (unknown := await self._unknown_run(request.sources)):
                raise ValueError(unknown)
            if problem := self._over_the_ceiling(budget) or await self._claim_uploads(request.sources):
                raise ValueError(problem)
        except ValueError as error:
            await self.reject_request(message, error)
            return
        run_id = request.id or _id_of(message)

        def accept(state: RunState | None, now: datetime) -> Event | None:
            if state:
                return None
            return RunAccepted(
                **event_header(run_id, now),
                request=request,
                pipeline=pipeline,
                domains=domains,
                budget_usd=budget,
                inheritance=earlier,
                groundwork=follow_up_context(followed) if followed else None,
                undo_depth=UNDO_DEPTH,
            )

        # The append is conditional, so of several requests for one id exactly one opens the log.
        state = await self._runs.advance(run_id, accept)
        if state and not request.repeats(state.request):
            reason = f"The id {run_id} belongs to a run on something else, so no run was started."
            await self._service.dead_letter(message, reason, announce=False)

    async def _is_for_another_group(self, request: ResearchRequest, message: Msg) -> bool:
        """Whether another group's orchestrator should take the request, since it has the sender's settings.

        A request that has been passed on too often is taken anyway: that orchestrator may be gone.
        """
        if not (self._bus.group and request.id) or message.metadata.num_delivered > _MOST_PASSED_ON:
            return False
        return await groups.group_of(self._bus, request.id) not in ("", self._bus.group)

    async def _starting_point(
        self, request: ResearchRequest
    ) -> tuple[Pipeline, dict[str, Domain], RefreshBaseline | None]:
        """The pipeline and checker domains for a request and, for a refresh, what it takes over."""
        if request.refresh is None:
            settings = self._service.settings
            return *Definitions(settings.pipelines_dir).for_request(request, settings.words_an_answer), None
        earlier = await self._state_of(request.refresh.of)
        if earlier is None:
            raise ValueError(f"There is no run {request.refresh.of} to refresh.")
        return earlier.pipeline, earlier.domains, baseline_of(earlier)

    async def _followed(self, request: ResearchRequest) -> RunState | None:
        """The run that a further question is about."""
        if request.follows is None or request.refresh:
            return None
        if SourceRef(run=request.follows) not in request.sources:
            raise ValueError(f'follows: the sources must include {{"run": "{request.follows}"}}')
        return await self._state_of(request.follows)

    async def _unknown_run(self, sources: Sequence[SourceRef]) -> str | None:
        """Why these sources cannot be used, if one of them names a run that does not exist."""
        for run_id in (ref.run for ref in sources if ref.run):
            if not (await self._bus.get(subjects.RUNS_BUCKET, run_id, RunView))[1]:
                return f"There is no run {run_id} to take sources from. `copydesk runs` lists them."
        return None

    def _over_the_ceiling(self, budget_usd: Decimal) -> str | None:
        most = self._service.settings.budget_ceiling_usd
        if budget_usd <= most:
            return None
        return f"A run's budget can be at most ${most:,.2f}. Lower it, or raise COPYDESK_MAX_RUN_BUDGET_USD."

    async def _claim_uploads(self, sources: Sequence[SourceRef]) -> str | None:
        """Mark uploads as no longer awaited. If one has been deleted meanwhile, say so."""
        for source in sources:
            if source.upload and not await self._bus.mark_blob(source.upload, ""):
                return f"The file {source.name} is no longer stored. Upload it again."
        return None

    async def _obstacle(self, command: Command) -> str | None:
        if isinstance(command, AddSources):
            return await self._unknown_run(command.sources) or await self._claim_uploads(command.sources)
        if isinstance(command, Resume) and command.budget_usd:
            return self._over_the_ceiling(command.budget_usd)
        return None

    async def _state_of(self, run_id: str) -> RunState | None:
        log = self._bus.read(subjects.EVENTS_STREAM, subjects.events(run_id))
        return replay([await self._bus.unpack(stored.data, TaggedEvent) async for stored in log])

    async def reject_request(self, message: Msg, error: ValueError) -> None:
        """Log the reason under the request's id, and keep the request as a dead letter."""
        run_id, reason = _named_id(message.data) or _id_of(message), explain(error)
        await self._service.dead_letter(message, reason, run_id, announce=False)
        rejected = RequestRejected(**event_header(run_id, datetime.now(UTC)), reason=reason)
        await self._bus.publish(subjects.events(run_id), rejected, dedupe_id=f"rejected.{_id_of(message)}")

    async def command(self, command: Command, message: Msg) -> None:
        """Carry out a command for a run, or refuse it."""
        run_id = _run_of(message)
        command = command.model_copy(update={"id": command.id or _id_of(message)})
        if obstacle := await self._obstacle(command):
            await self._refuse(run_id, message, obstacle)
            return
        asked = await self._state_of(command.answer) if isinstance(command, AddAnswer) else None
        state = await self._runs.advance(
            run_id, lambda state, now: machine.on_command(state, command, now, asked) if state else None
        )
        if state is None:
            await self._refuse(run_id, message, f"There is no run {run_id}.")

    async def refuse_command(self, message: Msg, error: ValueError) -> None:
        await self._refuse(_run_of(message), message, f"The command cannot be read: {explain(error)}")

    async def _refuse(self, run_id: str, message: Msg, reason: str) -> None:
        await self._service.dead_letter(message, reason, run_id, announce=False)
        command_id = _named_id(message.data) or _id_of(message)
        header: EventHeader = {**event_header(run_id, datetime.now(UTC)), "command_id": command_id}
        refused = CommandRefused(**header, reason=reason)
        await self._bus.publish(subjects.events(run_id), refused, dedupe_id=f"refused.{_id_of(message)}")

    async def result(self, result: TaskResult, message: Msg) -> None:
        run_id = _run_of(message)
        retry_base_s = self._service.settings.retry_base_s
        await self._runs.advance(
            run_id, lambda state, now: machine.on_result(state, result, now, retry_base_s) if state else None
        )

    async def discard_result(self, message: Msg, error: ValueError) -> None:
        await self._service.dead_letter(
            message, f"The result cannot be read: {explain(error)}", _run_of(message)
        )

    async def give_up(self, message: Msg, error: Exception) -> None:
        """Deal with a message that keeps crashing its handler, so that no run or sender waits for ever.

        It is acknowledged last. If this is cut short, the message comes again.
        """
        reason = f"The orchestrator could not handle a message: {type(error).__name__}: {error}"[:500]
        if message.subject == subjects.REQUESTS:
            if not await self._runs.recover(_named_id(message.data) or _id_of(message), reason):
                await self.reject_request(message, ValueError(reason))
        elif not is_name(run_id := _run_of(message)):
            if run_id != subjects.NO_RUN:
                await self._service.dead_letter(message, reason)
        elif message.subject == subjects.commands(run_id):
            await self._runs.recover(run_id, reason)
            await self._refuse(run_id, message, reason)
        else:
            # A run cannot go on without one of its results.
            await self._runs.fail(run_id, reason)
            await self._service.dead_letter(message, reason)
        await message.ack()

    async def log_dead_letter(self, letter: DeadLetter, message: Msg) -> None:
        run_id = letter.run_id if letter.run_id and is_name(letter.run_id) else subjects.NO_RUN
        dead = MessageDead(
            **event_header(run_id, datetime.now(UTC)), subject=letter.subject, reason=letter.reason
        )
        await self._bus.publish(subjects.events(run_id), dead, dedupe_id=f"dead.{_id_of(message)}")


def _run_of(message: Msg) -> str:
    return message.subject.rpartition(".")[2]


def _id_of(message: Msg) -> str:
    """An id for a message that gave none, the same on every delivery."""
    return subjects.implied_id(message.metadata.timestamp, message.metadata.sequence.stream)


def _named_id(data: bytes) -> str | None:
    """The id in a message's JSON, even if the rest of it is invalid."""
    with contextlib.suppress(ValueError, RecursionError):
        check_size(data)
        match json.loads(data):
            case {"id": str(name)} if is_name(name):
                return name
    return None
