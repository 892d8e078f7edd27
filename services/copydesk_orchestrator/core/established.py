"""The claims of the parts, as the stitched part's editor and checker are given them."""

from copydesk.contracts.draft import BEARS_NOTHING, is_sound
from copydesk.contracts.plan import SUMMARY
from copydesk.contracts.tasks import Established
from copydesk.runs.part import RunPart
from copydesk.runs.standing import ClaimStatuses
from copydesk.runs.state import RunState


def established(state: RunState, part: RunPart, named: set[str] | None = None) -> tuple[Established, ...]:
    """What the stitched part may rest on or, for its checker, the claims that it does rest on."""
    if part.id != SUMMARY:
        return ()
    statuses, contexts = ClaimStatuses(state), state.contexts()
    found = []
    for key in (each for other in state.body for each in other.claims):
        context, status = contexts[key], statuses.status(key)
        offered = context.claim.kind not in BEARS_NOTHING and (is_sound(status) or status == "disputed")
        if offered if named is None else key in named:
            cited = () if statuses.unsourced(key) else tuple(statuses.citations(key))
            disputes = [each.problem for each in statuses.issues(key) if each.conflict]
            found.append(
                Established(
                    claim=context.claim.model_copy(update={"citations": cited}),
                    status=status,
                    section=" > ".join(context.headings),
                    label=context.label,
                    dispute=" ".join(disputes) if status == "disputed" else "",
                    ground=context.as_ground(),
                    caution=" ".join(each.problem for each in statuses.cautions(key)),
                )
            )
    return tuple(found)
