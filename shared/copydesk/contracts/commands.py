"""What people tell a run to do, on `copydesk.commands.<run>`."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from copydesk.contracts.base import Message, Name, Strict
from copydesk.contracts.plan import Plan
from copydesk.contracts.request import Budget, SourceRef
from copydesk.contracts.sources import MAX_FILES
from copydesk.contracts.tables import sparse

Action = Literal["accept", "drop", "edit", "choose", "send_back"]
_Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2_000)]

_PassageId = Annotated[str, StringConstraints(strip_whitespace=True, max_length=100)]


class BaseCommand(Strict, Message):
    id: Annotated[str, StringConstraints(max_length=100)] = ""
    """The event that answers the command carries this as `command_id`. A repeated id is ignored."""
    by: Annotated[str, StringConstraints(max_length=200)] = "anonymous"


class Resume(BaseCommand):
    type: Literal["resume"] = "resume"
    budget_usd: Budget | None = None
    """A new total for the run."""
    plan: Plan | None = None
    """An edited plan, for a run that waits for approval."""


class Pause(BaseCommand):
    type: Literal["pause"] = "pause"


class Cancel(BaseCommand):
    type: Literal["cancel"] = "cancel"


class Decide(BaseCommand):
    """Settle a review item, or edit or drop any one claim."""

    type: Literal["decide"] = "decide"
    action: Action
    item: str | None = None
    """An item's id stands for one text of its claims, so it goes stale when they change."""
    claim: str | None = None
    """The claim to act on: needed without an item, and to edit one of an item's several claims."""
    draft: str | None = None
    """The version of the draft that the person saw; needed without an item. It is refused only if the
    claim or its context has changed since."""
    text: _Text = ""
    """The new wording, the chosen source or the guidance."""
    reason: _Text = ""
    """It goes on record. An edit needs one to override a rule."""
    override: Annotated[tuple[_Text, ...], Field(max_length=20)] | None = None
    """The rules that an edit may break, as a refusal named them. A reason alone overrides none."""
    cites: Annotated[tuple[_PassageId, ...], Field(max_length=8)] = sparse(())
    """For an edit: the ids of the passages that it cites in place of the old ones, as a search gives them."""
    whole: bool = sparse(False)
    """For a drop of a cell or a caption: remove its whole table or chart."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.item is None and not (self.claim and self.draft and self.action in ("edit", "drop")):
            raise ValueError("name an item, or a claim to edit or drop with the version of its draft")
        if self.action in ("edit", "choose", "send_back") and not self.text:
            raise ValueError(f"text: {self.action} needs one")
        if self.cites and self.action != "edit":
            raise ValueError("cites: only an edit can cite a passage")
        if self.whole and not (self.action == "drop" and self.claim):
            raise ValueError("whole: it goes with dropping one claim of a table or a chart")
        return self


class Undo(BaseCommand):
    """Take back the last decision, with all that followed from it."""

    type: Literal["undo"] = "undo"
    decision: Annotated[str, StringConstraints(min_length=1, max_length=100)]
    """Its `id`, from the report's `decisions`. It is refused if another decision has been made since."""
    reason: _Text = ""
    """It goes on record."""


class AcceptSuggestions(BaseCommand):
    """Have the editor apply every open suggestion."""

    type: Literal["accept_suggestions"] = "accept_suggestions"


class AddSources(BaseCommand):
    type: Literal["add_sources"] = "add_sources"
    sources: Annotated[tuple[SourceRef, ...], Field(min_length=1, max_length=MAX_FILES)]


class AddAnswer(BaseCommand):
    """Add the answer to a further question to the report, as a part that is checked like any other."""

    type: Literal["add_answer"] = "add_answer"
    answer: Name
    """The run that answered it."""


Command = Resume | Pause | Cancel | Decide | AcceptSuggestions | AddSources | AddAnswer | Undo
TaggedCommand = Annotated[Command, Field(discriminator="type")]
