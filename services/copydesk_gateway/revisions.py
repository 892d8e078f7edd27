"""Every version of every part, worked out from a run's log."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from pydantic import BaseModel

from copydesk.contracts import events as e
from copydesk.contracts.base import Contract
from copydesk.contracts.draft import Draft
from copydesk.contracts.verdict import CheckerIssue, CheckerVerdict
from copydesk.runs.log import history


class Change(Contract):
    claim: str
    old: str
    """Empty for a claim that was added."""
    new: str
    """Empty for a claim that was removed. The same as `old` if only its evidence or its place changed."""
    because: tuple[str, ...]


class Revision(BaseModel):
    part: str
    at: datetime
    title: str
    """Such as `First draft`, `Attempt 2` or a person's decision."""
    claims: int
    changes: list[Change]
    refused: tuple[str, ...]
    """Edits that went beyond what was flagged, and were not made."""
    verdicts: list[CheckerVerdict]
    """Each check of this version."""


def revisions_of(events: Iterable[e.Event]) -> list[Revision]:
    found: list[Revision] = []
    latest: dict[str, tuple[Draft, Revision]] = {}
    asked: dict[str, Sequence[CheckerIssue]] = {}
    for event, state in history(events):
        for part in state.parts.values():
            old = latest[part.id][0] if part.id in latest else None
            if part.draft is None or part.draft == old:
                continue
            revision = Revision(
                part=part.id,
                at=event.at,
                title=_title(event, part.current.number),
                claims=len(part.claims),
                changes=list(_changes(old, part.draft, event, asked.get(part.id, ()))) if old else [],
                refused=event.refused if isinstance(event, e.DraftRevised) else (),
                verdicts=[],
            )
            latest[part.id] = part.draft, revision
            found.append(revision)
        if isinstance(event, e.VerdictReached):
            asked[event.part] = event.verdict.issues
            latest[event.part][1].verdicts.append(event.verdict)
        elif isinstance(event, e.RoundOpened):
            asked[event.part] = event.guidance
    return found


def _title(event: e.Event, round_number: int) -> str:
    match event:
        case e.DraftWritten():
            return "First draft"
        case e.RunAccepted(inheritance=e.RefreshBaseline(run_id=earlier)):
            return f"As it stood in {earlier}"
        case e.AnswerAdded():
            return f"Added by {event.by}"
        case e.RunRefreshed():
            return "Compared with the sources as they are now"
        case e.DraftRevised():
            of_round = f" of round {round_number}" if round_number > 1 else ""
            return f"Attempt {event.attempt}{of_round}"
        case e.ReviewDecided():
            return f"Changed by {event.decision.by}"
        case e.DecisionUndone():
            return f"Undone by {event.by}"
        case e.RoundsCancelled():
            return f"Put back by {event.by}"
        case e.PolishApplied():
            return "Minor issues mended" if event.stage.startswith("mend.") else "Polish"
        case _:
            return "New version"


def _changes(old: Draft, new: Draft, event: e.Event, issues: Sequence[CheckerIssue]) -> Iterator[Change]:
    before, after = old.claims, new.claims
    named = event.changed if isinstance(event, e.DraftRevised) else ()
    for claim_id in {**after, **before}:
        was, now = before.get(claim_id), after.get(claim_id)
        # A refresh moves every citation to a new snapshot, which is no news to a reader.
        differs = claim_id in event.affected if isinstance(event, e.RunRefreshed) else was != now
        if differs or claim_id in named:
            yield Change(
                claim=claim_id,
                old=was.text if was else "",
                new=now.text if now else "",
                because=_reasons(claim_id, event, issues),
            )


def _reasons(claim_id: str, event: e.Event, issues: Sequence[CheckerIssue]) -> tuple[str, ...]:
    if isinstance(event, e.ReviewDecided):
        overrode = [f"Overrode a rule: {each}" for each in event.overrode]
        return tuple(filter(None, [event.decision.reason, *overrode]))
    if isinstance(event, e.RunRefreshed):
        return (event.affected[claim_id],)
    if not isinstance(event, e.DraftRevised):
        return ()
    own = [issue for issue in issues if issue.claim_id == claim_id]
    general = [issue for issue in issues if not (issue.claim_id or issue.synthetic)]
    return tuple(dict.fromkeys(issue.problem for issue in own or general))
