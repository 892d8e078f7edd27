"""Counts what is spent. The ledger is the record; these are floats for graphs and alerts."""

from datetime import UTC, datetime

from prometheus_client import Counter, Gauge

from copydesk.contracts.budget import ZERO, LedgerEntry
from copydesk.service.metrics import Metrics
from copydesk.settings import Settings
from copydesk_budget.ledger import Ledger


class SpendMetrics:
    def __init__(self, metrics: Metrics, ledger: Ledger, settings: Settings) -> None:
        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"copydesk_{name}", meaning, ("role", "model", *labels), registry=metrics.registry)

        def gauge(name: str, meaning: str) -> Gauge:
            return Gauge(f"copydesk_{name}", meaning, registry=metrics.registry)

        self._spent = counter("spend_usd", "The cost of settled requests.")
        self._unconfirmed = counter("unconfirmed_usd", "Holds charged in full, before any correction.")
        self._tokens = counter("tokens", "Tokens of settled requests.", "direction")
        gauge("daily_cap_usd", "COPYDESK_DAILY_BUDGET_USD.").set(float(settings.daily_budget_usd))
        gauge("spend_today_usd", "Charged this UTC day, as the daily cap counts it.").set_function(
            lambda: float(ledger.totals.days.get(datetime.now(UTC).date(), ZERO))
        )
        gauge("held_usd", "Reserved for requests under way.").set_function(
            lambda: float(sum(hold.usd for hold in ledger.totals.open.values()))
        )
        gauge("open_holds", "Requests under way.").set_function(lambda: len(ledger.totals.open))

    def count(self, entry: LedgerEntry) -> None:
        who, usage = entry.hold.spender, entry.usage
        if entry.type == "unconfirmed":
            self._unconfirmed.labels(who.role, who.model).inc(float(entry.hold.usd))
        elif usage:
            read = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens
            self._spent.labels(who.role, who.model).inc(float(entry.usd))
            self._tokens.labels(who.role, who.model, "input").inc(read)
            self._tokens.labels(who.role, who.model, "output").inc(usage.output_tokens)
