"""The ledger: one subject, appended with an expected sequence, so that replicas agree."""

import contextlib

from copydesk.bus import subjects
from copydesk.bus.connection import Bus, WriteConflict
from copydesk.contracts.budget import CostStatement, LedgerEntry
from copydesk_budget.accounts import Totals, add_to_statement, add_to_totals

_CHECKPOINT_KEY = "_totals"
_CHECKPOINT_EVERY = 200


class Ledger:
    """The ledger with its running sums. Start-up replays only the entries after the last checkpoint."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self.totals = Totals()
        self._checkpointed = 0
        self._unstored: dict[str, CostStatement] = {}

    async def open(self) -> None:
        self.totals = (await self._bus.get(subjects.COSTS_BUCKET, _CHECKPOINT_KEY, Totals))[1] or Totals()
        self._checkpointed = self.totals.sequence
        await self.catch_up()

    async def catch_up(self) -> None:
        async for stored in self._bus.read(
            subjects.LEDGER_STREAM, subjects.LEDGER, after=self.totals.sequence
        ):
            await self._apply(await self._bus.unpack(stored.data, LedgerEntry), stored.sequence)
        await self._store()

    async def append(self, entry: LedgerEntry) -> None:
        """Add an entry. Raises `WriteConflict` if another replica has written since the last catch-up."""
        await self._apply(entry, await self._bus.append(subjects.LEDGER, entry, after=self.totals.sequence))
        await self._store()

    async def statement(self, run_id: str) -> CostStatement:
        if run_id in self._unstored:
            return self._unstored[run_id]
        return (await self._bus.get(subjects.COSTS_BUCKET, run_id, CostStatement))[1] or CostStatement(
            run_id=run_id
        )

    async def _apply(self, entry: LedgerEntry, sequence: int) -> None:
        statement = await self.statement(entry.hold.spender.run_id)
        if statement.sequence < sequence:
            self._unstored[statement.run_id] = add_to_statement(statement, entry, sequence)
        self.totals = add_to_totals(self.totals, entry, sequence)

    async def _store(self) -> None:
        """Store the changed statements and then, now and again, the checkpoint. That order makes a crash
        safe.
        """
        for run_id, statement in self._unstored.items():
            await self._store_if_newer(run_id, statement)
        self._unstored.clear()
        if self.totals.sequence - self._checkpointed >= _CHECKPOINT_EVERY:
            await self._store_if_newer(_CHECKPOINT_KEY, self.totals)
            self._checkpointed = self.totals.sequence

    async def _store_if_newer(self, key: str, value: CostStatement | Totals) -> None:
        while True:
            revision, stored = await self._bus.get(subjects.COSTS_BUCKET, key, type(value))
            if isinstance(stored, CostStatement | Totals) and stored.sequence >= value.sequence:
                return
            with contextlib.suppress(WriteConflict):
                await self._bus.set(subjects.COSTS_BUCKET, key, value, revision=revision)
                return
