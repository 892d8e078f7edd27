"""Code mends a citation where the checker found the one passage that states the claim."""

from collections.abc import Awaitable, Callable

from copydesk.contracts.draft import Edit, Patch
from copydesk.contracts.tasks import ReviseWork
from copydesk.llm.model import ModelJob


async def revise(
    job: ModelJob, work: ReviseWork, by_model: Callable[[ModelJob, ReviseWork], Awaitable[Patch]]
) -> Patch:
    """The mends are edits like any other, so they are logged, refused on a person's words, and judged."""
    mends = {str(issue.claim_id): issue.recite for issue in work.issues if issue.recite}
    for issue in work.issues:
        if issue.serious and not issue.recite:
            mends.pop(str(issue.claim_id), None)
    left = tuple(issue for issue in work.issues if issue.claim_id not in mends)
    edits = (await by_model(job, work.model_copy(update={"issues": left}))).edits if left else ()
    touched = {edit.target for edit in edits if edit.op in ("replace", "delete")}
    claims = work.draft.claims
    mended = (
        Edit(
            op="replace",
            target=key,
            claims=(claims[key].model_copy(update={"id": "", "citations": passages}),),
        )
        for key, passages in mends.items()
        if key not in touched
    )
    return Patch(edits=(*mended, *edits))
