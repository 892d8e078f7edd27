"""Refreshing a report: the request that brings it up to date, as a new run."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from copydesk.client import BadInput, Refused
from copydesk.contracts.base import Name, Strict, explain
from copydesk.contracts.request import Budget, Refresh, ResearchRequest, SourceRef
from copydesk.contracts.sources import MAX_FILES
from copydesk.runs.refresh import baseline_of
from copydesk.runs.state import RunState


class RefreshOrder(Strict):
    id: Name | None = None
    """Of the new run. A repeated id starts nothing."""
    sources: Annotated[tuple[SourceRef, ...], Field(max_length=MAX_FILES)] = ()
    """New copies of its files, under the same names, and further sources."""
    known_sources: bool = False
    """Repeat no search, and add nothing new."""
    budget_usd: Budget | None = None
    """By default the earlier run's, or as much of that as the caller may give."""


def request_for(
    earlier: RunState,
    order: RefreshOrder,
    *,
    sources: Sequence[SourceRef] | None = None,
    may_raise_budget: bool = True,
) -> ResearchRequest:
    """Build the request that refreshes a run. Raises `Refused` or `BadInput`.

    A caller that has read the run's files again gives the whole new list as `sources`.
    """
    if cause := obstacle(earlier):
        raise Refused(cause)
    try:
        changed = {
            "id": order.id,
            "sources": _with_new_copies(sources_of(earlier), order.sources) if sources is None else sources,
            "budget_usd": order.budget_usd or earlier.budget_usd,
            "within_default_budget": order.budget_usd is None and not may_raise_budget,
            "refresh": Refresh(of=earlier.run_id, known_sources=order.known_sources),
        }
        return ResearchRequest.model_validate(dict(earlier.request) | changed)
    except ValueError as error:
        raise BadInput(explain(error)) from error


def obstacle(state: RunState) -> str:
    """Why the run cannot be refreshed, if it cannot."""
    if state.request.is_check:
        return f"Run {state.run_id} checks a document. Check the document again instead."
    try:
        baseline_of(state)
    except ValueError as error:
        return str(error)
    return ""


def sources_of(state: RunState) -> list[SourceRef]:
    """List every source that a run was given, at its start or later."""
    return [each for batch in state.source_batches for each in batch]


def _with_new_copies(earlier: Sequence[SourceRef], given: Sequence[SourceRef]) -> list[SourceRef]:
    """Replace each earlier source by the given one of its name, and add the rest. Raises `ValueError`.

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
