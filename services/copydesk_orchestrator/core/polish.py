"""The polish: one reading of the assembled report, whose changes stand only if they pass the fact check."""

from copydesk.contracts.draft import Draft, Patch
from copydesk.contracts.events import Event, PolishProposed
from copydesk.contracts.pipeline import Stage
from copydesk.contracts.plan import SUMMARY
from copydesk.contracts.tasks import PolishWork
from copydesk.runs.log import Stamp
from copydesk.runs.standing import ClaimStatuses
from copydesk.runs.state import RunState
from copydesk_orchestrator.core import drafting, gate, trials
from copydesk_orchestrator.core.handoff import editor_options
from copydesk_orchestrator.core.moves import Due, Move
from copydesk_orchestrator.core.patches import Scope


def moves(state: RunState, stamp: Stamp) -> list[Move]:
    for stage in state.pipeline.stages_of("polish"):
        if stage.name not in state.optional_edits:
            if f"polish.{stage.name}" not in state.steps and not _editable(state):
                return [PolishProposed(**stamp, stage=stage.name, drafts=())]
            return [_read(state, stage)]
        if proposed := state.optional_edits[stage.name]:
            # A part's trial judges the summary as it stands, so the summary changes last.
            first = [each for each in proposed if each != SUMMARY]
            return [
                trials.settle(state, stage.name, stage.name, state.parts[part], proposed[part], stamp)
                for part in first or proposed
            ]
    return []


def _editable(state: RunState) -> list[str]:
    statuses = ClaimStatuses(state)
    return [
        placed.claim.id
        for part in state.parts.values()
        if part.draft
        for placed in part.draft.placed()
        if placed.block in ("heading", "paragraph", "list")
        and (state.pipeline.check == "final" or statuses.status(placed.claim.id) == "supported")
    ]


def _read(state: RunState, stage: Stage) -> Due:
    def record(patch: Patch, stamp: Stamp) -> Event:
        editable = set(_editable(state))
        proposed = [
            (part.draft, _polished(state, part.draft, patch, editable))
            for part in state.parts.values()
            if part.draft
        ]
        return PolishProposed(
            **stamp, stage=stage.name, drafts=tuple(new for old, new in proposed if new != old)
        )

    return Due(
        step=f"polish.{stage.name}",
        stage=stage.name,
        options=editor_options(state, stage),
        work=lambda: PolishWork(
            drafts=tuple(part.draft for part in state.parts.values() if part.draft),
            editable=tuple(_editable(state)),
        ),
        expects=Patch,
        record=record,
    )


def _polished(state: RunState, draft: Draft, patch: Patch, editable: set[str]) -> Draft:
    """Only wording changes. No edit may cost the part an answer or a keyword.

    Nor may one delete what others rest on, or touch a claim that is in doubt, by way of its context or basis.
    """
    if draft.claims.keys().isdisjoint(edit.target for edit in patch.edits):
        return draft
    statuses = ClaimStatuses(state)
    in_doubt = statuses.unsound() if state.pipeline.check == "each" else []
    load_bearing = {each for claim in statuses.claims.values() for each in claim.basis}
    scope = Scope(replace=editable, delete=editable - load_bearing)

    def beyond_its_check(of: Draft) -> list[str]:
        marks = state.with_draft(of).marks()
        own = f"{of.part}."
        return [marks[key].substance if key.startswith(own) else marks[key].fingerprint for key in in_doubt]

    assets, others = drafting.assets(state, draft), beyond_its_check(draft)
    for edit in patch.edits:
        if old := draft.claims.get(edit.target):
            reworded = tuple(old.model_copy(update={"text": each.text}) for each in edit.claims[:1])
            one = Patch(edits=(edit.model_copy(update={"claims": reworded}),))
            candidate = gate.change(state, draft, one, scope).draft
            if drafting.assets(state, candidate) >= assets and beyond_its_check(candidate) == others:
                draft = candidate
    return draft
