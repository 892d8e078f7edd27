"""Moving what is recorded about claims to their new digests, when the claims themselves are the same."""

from collections.abc import Collection, Mapping

from copydesk.contracts.context import Marks
from copydesk.contracts.pipeline import FACTS
from copydesk.runs.part import Raised
from copydesk.runs.state import RunState


def rekey(state: RunState, before: Mapping[str, Marks], but: Collection[str] = ()) -> None:
    """Of the claims in `but` only the panel's passes are kept, since those need no evidence."""
    after = state.marks()
    kept = {before[key].fingerprint: after[key].fingerprint for key in after if key not in but}
    worded = {before[key].wording: after[key].wording for key in after}
    state.passed = {
        (domain, new): ruling.model_copy(update={"fingerprint": new})
        for (domain, old), ruling in state.passed.items()
        if (new := (kept if domain == FACTS else worded).get(old))
    }
    state.accepted = {kept[each] for each in state.accepted if each in kept}
    for part in state.parts.values():
        part.checked = {key: kept[each] for key, each in part.checked.items() if each in kept}
        part.raised = [
            Raised(issue, mark and issue.mark_among(after[key]))
            for issue, mark in part.raised
            if (key := issue.claim_id or "") not in but and (mark is None or mark in before.get(key, ()))
        ]
