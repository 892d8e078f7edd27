"""Refreshing a report: the request that brings it up to date, as a new run."""

from collections.abc import Container, Mapping, Sequence
from itertools import count
from typing import Annotated

from pydantic import Field

from copydesk.client import BadInput, Refused
from copydesk.contracts.base import Name, Strict, explain
from copydesk.contracts.request import Budget, Refresh, ResearchRequest, SourceRef
from copydesk.contracts.sources import MAX_FILES
from copydesk.runs.added_sources import sources_given
from copydesk.runs.refresh import baseline_of
from copydesk.runs.state import RunState


class RefreshOrder(Strict):
    id: Name | None = None
    """Of the new run. A repeated id starts nothing."""
    sources: Annotated[tuple[SourceRef, ...], Field(max_length=MAX_FILES)] = ()
    """New copies of its files, under the same names, and further sources."""
    replace: Annotated[dict[str, SourceRef], Field(max_length=MAX_FILES)] = Field(default_factory=dict)
    """New copies, by the name of the file that each replaces. The second file of one name is `NAME#2`."""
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
            "by": "",
            "urgent": False,
            "sources": _with_new_copies(sources_given(earlier), order) if sources is None else sources,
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


def labelled(sources: Sequence[SourceRef]) -> dict[str, SourceRef]:
    """Give each source a label of its own. Of several with one name, the second is `NAME#2`."""
    found: dict[str, SourceRef] = {}
    for source in sources:
        name = source.url or source.name or f"{source.collection or source.run or 'text'}:"
        found[unused_label(name, found)] = source
    return found


def unused_label(name: str, taken: Container[str]) -> str:
    labels = (f"{name}#{number}" if number > 1 else name for number in count(1))
    return next(label for label in labels if label not in taken)


def label_replaced_by(name: str, earlier: Mapping[str, SourceRef], how_to_choose: str) -> str | None:
    """Find the one earlier source that a new copy stands for. Raises `ValueError` if there are several.

    A browser sends a file's name without its folder, so the end of one name is enough.
    """
    same = [label for label, source in earlier.items() if name == (source.url or source.name)]
    alike = same or [label for label, source in earlier.items() if (source.name or "").endswith(f"/{name}")]
    if len(alike) > 1:
        raise ValueError(f"{name} could replace {' or '.join(alike[:5])}. {how_to_choose}")
    return next(iter(alike), None)


def as_copy_of(old: SourceRef, new: SourceRef) -> SourceRef:
    """A new copy, under the name and with the details of the source that it replaces."""
    return new.model_copy(update={**old.details, **new.details, "name": old.name or new.name})


def _with_new_copies(earlier: Sequence[SourceRef], order: RefreshOrder) -> list[SourceRef]:
    """Put each new copy in its source's place, and add the rest. Raises `ValueError`."""
    known, copies, added = labelled(earlier), dict(order.replace), list[SourceRef]()
    if unknown := copies.keys() - known.keys():
        raise ValueError(f"replace: the report has no source {min(unknown)}.")
    for new in order.sources:
        label = label_replaced_by(new.url or new.name or "", known, "Say which file it replaces.")
        if label in copies:
            raise ValueError(f"There are two new copies of {label}. Give one.")
        if label:
            copies[label] = new
        elif new not in (*earlier, *added):
            added.append(new)
    return [
        *(as_copy_of(old, copies[label]) if label in copies else old for label, old in known.items()),
        *added,
    ]
