"""The request that brings a report up to date. Pure."""

from collections.abc import Sequence
from decimal import Decimal

from copydesk.contracts.request import Refresh, ResearchRequest, SourceRef
from copydesk.runs.state import RunState


def request_for(
    earlier: RunState,
    sources: Sequence[SourceRef],
    run_id: str | None,
    budget_usd: Decimal | str | None,
    *,
    known_sources: bool,
) -> ResearchRequest:
    """Without a budget it has the earlier run's. Raises `ValueError`."""
    changed = {
        "id": run_id,
        "sources": sources,
        "budget_usd": budget_usd or earlier.budget_usd,
        "within_default_budget": False,
        "refresh": Refresh(of=earlier.run_id, known_sources=known_sources),
    }
    return ResearchRequest.model_validate(dict(earlier.request) | changed)


def with_new_copies(earlier: Sequence[SourceRef], given: Sequence[SourceRef]) -> list[SourceRef]:
    """A given source takes the place of the one with its name, or else is added. Raises `ValueError`.

    A browser sends a file's name without its folder, so the end of one name is enough.
    """
    found = list(earlier)
    for new in given:
        name = new.url or new.name
        same = [each for each in earlier if name and name == (each.url or each.name)]
        alike = same or [each for each in earlier if name and (each.name or "").endswith(f"/{name}")]
        if len(names := sorted({str(each.name) for each in alike})) > 1:
            raise ValueError(f"{name} could be {' or '.join(names[:3])}. Give it under its whole name.")
        if alike:
            kept = {**alike[0].details, **new.details, "name": alike[0].name}
            found = [*(each for each in found if each not in alike), new.model_copy(update=kept)]
        elif new not in found:
            found.append(new)
    return found
