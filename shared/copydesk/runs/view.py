"""A run's state, cut down to what shows its progress."""

from copydesk.contracts.view import PartView, RunView
from copydesk.runs.added_sources import withdrawn_of
from copydesk.runs.part import RunPart
from copydesk.runs.review_items import open_items, waiting_items
from copydesk.runs.state import RunState, Step


def view_of(state: RunState, sequence: int) -> RunView:
    """Summarise a state that reflects the log up to `sequence`."""
    live = [step for step in state.steps.values() if step.status != "done"]
    items = open_items(state) if state.items_opened else []
    blocking = sum(item.blocking for item in (*items, *waiting_items(state, items)))
    return RunView(
        run_id=state.run_id,
        sequence=sequence,
        question=state.request.question,
        pipeline=state.pipeline.name,
        engine=state.request.engine,
        status=state.status,
        reason=state.reason,
        cause=state.cause,
        stage=", ".join(dict.fromkeys(step.stage for step in live)),
        budget_usd=state.budget_usd,
        estimate_usd=state.plan.estimate_usd if state.plan else None,
        parts=tuple(
            PartView(
                id=part.id, title=part.part.title, stage=_stage(part, live), attempt=part.current.attempt
            )
            for part in state.parts.values()
        ),
        open_items=blocking,
        started_at=state.started_at,
        updated_at=state.updated_at,
        by=state.request.by,
        title=_title(state),
        subjects=state.plan.subjects if state.plan else state.request.subjects,
        follows=state.request.follows,
        withdrawn=withdrawn_of(state),
        urgent=state.request.urgent or (bool(state.commands) and state.has_full_draft),
    )


def _title(state: RunState) -> str:
    drafts = (part.draft for part in state.parts.values() if part.draft)
    return next(
        (block.claims[0].text for draft in drafts for block in draft.blocks[:1] if block.level == 1), ""
    )


def _stage(part: RunPart, live: list[Step]) -> str:
    for step in live:
        if step.part == part.id:
            return "blocked" if step.status == "blocked" else step.stage
    return part.current.outcome or "waiting"
