"""Paying for a request: reserve its worst case, make it once, store it, and settle."""

import asyncio
import contextlib
import math
import re
import time
import uuid
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

import structlog

from copydesk.bus import subjects
from copydesk.bus.connection import Bus, Unreachable
from copydesk.contracts.base import Message
from copydesk.contracts.budget import (
    LONGEST_THROTTLE_S,
    Reservation,
    Reserve,
    Settle,
    Settled,
    Spender,
    Usage,
)
from copydesk.contracts.tasks import FailureKind
from copydesk.contracts.view import RunView
from copydesk.service.job import RunHasStopped, TaskFailure
from copydesk.service.journal import Journal
from copydesk.settings import Settings
from copydesk.text import clip

log = structlog.get_logger()

_SETTLING_TIME_S = 30
_QUIET_WAIT_S = 60
_LONGEST_WAIT_S = 3_600
_FIXES = {
    400: "Check the account's credit, and that the model takes a prompt of this size.",
    402: "Add credit to the account.",
    403: "Check that the key may use this model.",
    413: "Lower COPYDESK_EVIDENCE_CHARS.",
}
SPEND_LIMIT = "enforced_spend_limit_reached"
"""It comes as a 429, and lasts until the month ends."""


class RequestFailed(TaskFailure):
    """A paid request gave no answer. `usage` is what it cost, or None if nobody can tell."""

    def __init__(
        self,
        kind: FailureKind,
        message: str,
        usage: Usage | None,
        status: int | None = None,
        retry_after_s: float | None = None,
    ) -> None:
        super().__init__(kind, message, retry_after_s)
        self.usage = usage
        self.status = status


def refusal(model: str, status: int, said: str, fix: str | None = None) -> str:
    """The message for a request that the API refused, with what to do about it."""
    fix = fix or _FIXES.get(status, "")
    return " ".join(f"The API refused {model} with status {status}. {fix} ({clip(said, 300)})".split())


def timed_out(model: str, timeout_s: float) -> RequestFailed:
    fix = "COPYDESK_AGENT_TIMEOUT_S, or the stage's timeout_s, sets that limit."
    return RequestFailed("transient", f"{model} gave no answer in {timeout_s:.0f} s. {fix}", None)


def seconds_to_wait(retry_after: str | None) -> float | None:
    """Parse a `retry-after` header that is a number of seconds, as Anthropic's is."""
    said = (retry_after or "").strip()
    return min(float(said), _LONGEST_WAIT_S) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", said) else None


def failure_kind(status: int | None, error_code: str = "") -> FailureKind:
    """Classify an API failure by its HTTP status. No status means that no whole answer came."""
    if error_code == SPEND_LIMIT:
        return "setup"
    return "transient" if status is None or status in (408, 409, 429) or status >= 500 else "setup"


class Receipt(Message):
    """The stored record of a paid request that has finished."""

    usage: Usage
    hold_id: str = ""


R = TypeVar("R", bound=Receipt)


def _counted(usage: Usage, most: Usage) -> Usage | None:
    """An answer's usage, or None if a model counted no input or no output, as some gateways do."""
    read = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens
    return None if most.input_tokens and not (read and usage.output_tokens) else usage


class BudgetClient:
    def __init__(
        self,
        bus: Bus,
        settings: Settings,
        spender: Spender,
        ensure_lease: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        self._bus = bus
        self._patience_s = settings.service_patience_s
        self._spender = spender
        self._ensure_lease = ensure_lease

    async def buy(
        self,
        journal: Journal,
        name: str,
        shape: type[R],
        request: Callable[[], Awaitable[R]],
        *,
        most: Usage,
        timeout_s: float,
    ) -> R:
        """Make a paid request at most once, within the budget.

        If the journal has a receipt under `name`, return that. Otherwise reserve `most`, make the request,
        store its receipt and settle the real cost.
        """
        stored = await journal.get(name, shape)
        if stored is None:
            wanted = Reserve(
                hold_id=uuid.uuid4().hex,
                spender=self._spender,
                most=most,
                lifetime_s=timeout_s + _SETTLING_TIME_S,
            )
            try:
                while not await self._reserve(wanted):
                    wanted = wanted.model_copy(update={"hold_id": uuid.uuid4().hex})
                # An earlier delivery may have finished during the wait.
                stored = await journal.get(name, shape)
            except BaseException:
                # The hold may have been granted, even if no answer said so.
                await self._settle(wanted.hold_id, Usage(), patience_s=0)
                raise
            if stored is None:
                return await self._spend(wanted, journal, name, request)
            await self._settle(wanted.hold_id, Usage())
        # Whoever stored it may have died before settling.
        await self._settle(stored.hold_id, _counted(stored.usage, most))
        return stored

    async def _spend(
        self, hold: Reserve, journal: Journal, name: str, request: Callable[[], Awaitable[R]]
    ) -> R:
        hold_id = hold.hold_id
        try:
            receipt = (await request()).model_copy(update={"hold_id": hold_id})
        except RequestFailed as error:
            limited = error.status == 429 and error.failure.kind == "transient"
            wait_s = error.failure.retry_after_s
            await self._settle(hold_id, error.usage, rate_limited=limited, wait_s=wait_s)
            if wait_s and wait_s > LONGEST_THROTTLE_S:
                advice = f"The provider asks for a wait of {math.ceil(wait_s / 60)} minutes. Resume then."
                raise TaskFailure("setup", f"{error.failure.message} {advice}") from error
            raise
        except BaseException:
            await self._settle(hold_id, None, patience_s=0)
            raise
        stored = await asyncio.shield(journal.keep(name, receipt))
        await self._settle(hold_id, _counted(receipt.usage, hold.most))
        return stored

    async def _reserve(self, wanted: Reserve) -> bool:
        """Wait until the budget service grants a hold.

        Returns False if the hold was closed before its grant arrived, and so needs a new id. The id stays the
        same during the wait, so that a late answer cannot open a second hold.
        """
        ask = partial(self._bus.ask, subjects.RESERVE, wanted, Reservation, timeout_s=3)
        pause_s, tell_at = 0.05, time.monotonic() + _QUIET_WAIT_S
        while True:
            if self._ensure_lease:
                await self._ensure_lease()
            _, view = await self._bus.get(subjects.RUNS_BUCKET, self._spender.run_id, RunView)
            if view is None or view.status != "running":
                # A stopped run is granted nothing, but asking closes the hold of a delivery that died.
                with contextlib.suppress(Unreachable):
                    await ask(patience_s=0)
                raise RunHasStopped
            answer = await ask(patience_s=self._patience_s)
            if answer.outcome in ("granted", "used"):
                return answer.outcome == "granted"
            if answer.outcome in ("over_cap", "unpriced"):
                raise TaskFailure("budget" if answer.outcome == "over_cap" else "setup", answer.reason)
            if time.monotonic() > tell_at:
                log.info("budget.waiting", reason=answer.reason)
                tell_at += _QUIET_WAIT_S
            await asyncio.sleep(pause_s)
            pause_s = min(pause_s * 1.5, 0.4)

    async def _settle(
        self,
        hold_id: str,
        usage: Usage | None,
        *,
        rate_limited: bool = False,
        wait_s: float | None = None,
        patience_s: float | None = None,
    ) -> None:
        """Report a hold's real usage. One that cannot be settled is charged in full at its deadline."""
        request = Settle(
            hold_id=hold_id,
            run_id=self._spender.run_id,
            usage=usage,
            rate_limited=rate_limited,
            retry_after_s=wait_s,
        )
        patience_s = self._patience_s if patience_s is None else patience_s
        with contextlib.suppress(Unreachable):
            await self._bus.ask(subjects.SETTLE, request, Settled, patience_s=patience_s, timeout_s=3)
