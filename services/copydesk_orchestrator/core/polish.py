"""The polish: one reading of the assembled report, whose changes stand only if they pass the fact check."""

from copydesk.contracts.draft import Claim, Draft, Edit, Patch
from copydesk.contracts.events import Event, PolishApplied, PolishProposed
from copydesk.contracts.pipeline import FACTS, Stage
from copydesk.contracts.tasks import PolishWork
from copydesk.contracts.verdict import CheckReport
from copydesk.runs.standing import Standings
from copydesk.runs.state import PartState, RunState
from copydesk.text import mentions
from copydesk_orchestrator.core import drafting
from copydesk_orchestrator.core.handoff import editor_options
from copydesk_orchestrator.core.moves import Due, Move, Stamp
from copydesk_orchestrator.core.patches import Scope, apply_patch


def moves(state: RunState, stamp: Stamp) -> list[Move]:
    for stage in state.pipeline.stages_of("polish"):
        if stage.name not in state.polish:
            if f"polish.{stage.name}" not in state.steps and not _editable(state):
                return [PolishProposed(**stamp, stage=stage.name, drafts=())]
            return [_read(state, stage)]
        if proposed := state.polish[stage.name]:
            return [
                _settle(state, stage, state.parts[part], draft, stamp) for part, draft in proposed.items()
            ]
    return []


def _editable(state: RunState) -> list[str]:
    """Claims that nothing rests on, so that each change can be kept or discarded by itself."""
    standings = Standings(state)
    load_bearing = {each for claim in standings.claims.values() for each in claim.basis}
    return [
        placed.claim.id
        for part in state.parts.values()
        if part.draft
        for placed in part.draft.placed()
        if placed.block != "table"
        and placed.claim.id not in load_bearing
        and (state.pipeline.check == "final" or standings.status(placed.claim.id) == "supported")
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
    """Only wording changes, and no edit may cost the part an answer or a keyword."""

    def assets(of: Draft) -> set[str]:
        claims = of.claims.values()
        text = " ".join(claim.text for claim in claims)
        answers = {each for claim in claims if claim.kind == "fact" for each in claim.questions}
        return answers | {keyword for keyword in state.request.keywords if mentions(text, keyword)}

    for edit in patch.edits:
        if old := draft.claims.get(edit.target):
            reworded = tuple(old.model_copy(update={"text": each.text}) for each in edit.claims[:1])
            one = Patch(edits=(edit.model_copy(update={"claims": reworded}),))
            candidate = apply_patch(draft, one, Scope(replace=editable, delete=editable)).draft
            if assets(candidate) >= assets(draft):
                draft = candidate
    return draft


def _settle(state: RunState, stage: Stage, part: PartState, proposed: Draft, stamp: Stamp) -> Move:
    before, after = part.claims, proposed.claims
    changed = [each for each in before if before[each] != after.get(each)]
    reworded = {each for each in changed if each in after}
    if not reworded or state.pipeline.check == "final":
        return PolishApplied(**stamp, stage=stage.name, part=part.id, draft=proposed, kept=tuple(changed))

    def record(report: CheckReport, stamp: Stamp) -> Event:
        rulings = tuple(each for each in report.rulings if each.passed and each.claim_id in reworded)
        failed = reworded - {ruling.claim_id for ruling in rulings}
        undo = Patch(edits=tuple(_restore(before[each]) for each in changed if each in failed))
        return PolishApplied(
            **stamp,
            stage=stage.name,
            part=part.id,
            draft=apply_patch(proposed, undo, Scope(replace=failed)).draft,
            kept=tuple(each for each in changed if each not in failed),
            discarded=tuple(each for each in changed if each in failed),
            rulings=rulings,
        )

    return Due(
        step=f"polish.{stage.name}.{part.id}",
        stage=stage.name,
        part=part.id,
        options=drafting.checker_options(state, FACTS),
        work=lambda: drafting.check_of(state, part, proposed, FACTS, reworded),
        expects=CheckReport,
        record=record,
    )


def _restore(claim: Claim) -> Edit:
    return Edit(op="replace", target=claim.id, claims=(claim,))
