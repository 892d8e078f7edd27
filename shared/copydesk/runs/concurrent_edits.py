"""Finding what others changed in a sentence, or around it, since a reviewer last saw the draft."""

from collections.abc import Iterator
from typing import NamedTuple

from copydesk.contracts.context import ClaimContext, in_context
from copydesk.contracts.draft import Draft, part_of
from copydesk.runs.state import RunState


class Change(NamedTuple):
    by: str
    old: str
    """Empty for a sentence that was added."""
    new: str
    """Empty for one that was removed. The same as `old` if only its evidence or its place changed."""

    def __str__(self) -> str:
        if self.old == self.new:
            return f"{self.by} changed the evidence or the place of “{self.old}”"
        if self.old and self.new:
            return f"{self.by} changed “{self.old}” to “{self.new}”"
        return f"{self.by} added “{self.new}”" if self.new else f"{self.by} removed “{self.old}”"


def changes_since(state: RunState, claim_id: str, version: str) -> list[Change] | None:
    """The changes to a claim and its context since that version of its draft.

    None if the part never had that version, or lacked the claim then.
    """
    part = state.parts.get(part_of(claim_id))
    if part is None or part.draft is None:
        return None
    if part.draft.version == version:
        return []
    earlier = [each for each in state.superseded if each.draft.part == part.id]
    seen = next((at for at in reversed(range(len(earlier))) if earlier[at].draft.version == version), None)
    if seen is None or claim_id not in earlier[seen].draft.claims:
        return None
    drafts = [*(each.draft for each in earlier[seen:]), part.draft]
    contexts = [in_context(draft).get(claim_id) for draft in drafts]
    hashes = [each and each.hashes() for each in contexts]
    if hashes[0] == hashes[-1]:
        return []
    return [
        change
        for at, step in enumerate(earlier[seen:])
        if hashes[at] != hashes[at + 1]
        for change in _changes(step.by, drafts[at : at + 2], [*filter(None, contexts[at : at + 2])])
    ]


def _changes(by: str, drafts: list[Draft], contexts: list[ClaimContext]) -> Iterator[Change]:
    """The differences between two drafts that bear on a claim, given its context in each."""
    old, new = ({key: claim.text for key, claim in draft.claims.items()} for draft in drafts)
    near = {key for context in contexts for key in (context.claim.id, *context.claim.basis)}
    near |= {sentence.id for context in contexts for sentence in context.after}
    for block in (block for draft in drafts for block in draft.blocks):
        at = next((at for at, claim in enumerate(block.claims) if claim.id == contexts[0].claim.id), 0)
        near |= {header.id for header in block.headers(at)}
    above = {heading for context in contexts for heading in context.headings}
    found = [
        Change(by, old.get(key, ""), new.get(key, ""))
        for key in old | new
        if old.get(key) != new.get(key) and (key in near or above & {old.get(key), new.get(key)})
    ]
    yield from found or [Change(by, contexts[0].claim.text, contexts[0].claim.text)]
