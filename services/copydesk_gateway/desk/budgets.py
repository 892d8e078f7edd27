"""A budget with which a run should finish."""

import math
import re
from decimal import Decimal

from copydesk.contracts.view import RunView

_REFUSED = re.compile(r"The run's budget .* could cost \$(\d+\.\d+)")
_MARGIN = Decimal("1.5")
_ROOM_USD = Decimal(1)


def suggested(run: RunView, spent_usd: Decimal, default_usd: Decimal) -> int | None:
    """In whole dollars, if its own cap has stopped it or would.

    A request reserves its worst case, so the cap must leave room for one beyond what is spent.
    """
    refused = _REFUSED.match(run.reason) if run.cause == "budget" else None
    if not refused and not (run.cause == "plan" and (run.estimate_usd or 0) > run.budget_usd):
        return None
    if run.estimate_usd is None:
        return math.ceil(max(default_usd, 2 * run.budget_usd))
    to_come = max(run.estimate_usd - spent_usd, run.estimate_usd / 3)
    room = max(_ROOM_USD, 2 * Decimal(refused[1]) if refused else 0)
    return math.ceil(spent_usd + to_come * _MARGIN + room)
