"""Metrics and spans from the ledger. Only the replica that wrote an entry reports it."""

from datetime import UTC, datetime

from copydesk.contracts.budget import LedgerEntry
from copydesk.service.app import Service
from copydesk_budget.ledger import Ledger


class ObservedLedger(Ledger):
    def __init__(self, service: Service) -> None:
        super().__init__(service.bus)
        self._tracer = service.telemetry.tracer
        self._counts = None
        if metrics := service.telemetry.metrics:
            from copydesk_budget.metrics import SpendMetrics

            self._counts = SpendMetrics(metrics, self, service.settings)

    async def append(self, entry: LedgerEntry) -> None:
        await super().append(entry)
        if self._counts:
            self._counts.count(entry)
        if self._tracer and entry.type != "reserved":
            hold, usage = entry.hold, entry.usage
            attributes = {
                "gen_ai.request.model": hold.spender.model,
                "gen_ai.usage.input_tokens": usage.input_tokens if usage else None,
                "gen_ai.usage.output_tokens": usage.output_tokens if usage else None,
                "copydesk.part": hold.spender.part,
                "copydesk.usd": f"{entry.usd if usage else hold.usd:f}",
                "copydesk.charge": entry.type,
            }
            period = (hold.at, datetime.now(UTC))
            self._tracer.record(
                hold.spender.run_id, f"call {hold.spender.role}", period, attributes, failed=usage is None
            )
