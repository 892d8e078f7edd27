"""Applying a revision to what was flagged, and refusing the rest."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from copydesk.contracts.draft import Block, Claim, Draft, Edit, Patch, claim_id_in
from copydesk.contracts.verdict import CheckerIssue

NEW_CLAIM = "new:"
"""Starts the temporary id of a claim in a patch, by which the patch's other claims can rest on it."""
_FLOWING = ("paragraph", "list")


@dataclass
class Scope:
    """The claims that each kind of edit may have as its target."""

    replace: set[str] = field(default_factory=set)
    delete: set[str] = field(default_factory=set)
    insert: set[str] = field(default_factory=set)
    move: set[str] = field(default_factory=set)

    def allows(self, edit: Edit) -> bool:
        if edit.op == "move":
            return edit.target in self.move and edit.after in self.insert and edit.after != edit.target
        return edit.target in {"replace": self.replace, "delete": self.delete}.get(edit.op, self.insert)


class Patched(NamedTuple):
    draft: Draft
    changed: tuple[str, ...]
    refused: tuple[str, ...]


def flagged(draft: Draft, issues: Iterable[CheckerIssue]) -> Scope:
    """What a revision may change for these issues.

    An issue on a claim lets it be replaced or deleted. If it assumes or works out a figure, what uses that
    can be replaced too. One on a section or a question lets claims be added, deleted and moved there.
    """
    scope = Scope()
    placed = list(draft.placed())
    for issue in issues:
        if issue.claim_id:
            scope.replace |= {issue.claim_id, *draft.using_figures_of([issue.claim_id])}
            scope.delete.add(issue.claim_id)
            continue
        if issue.question_id:
            inside = {each.claim.id for each in placed if issue.question_id in each.claim.questions}
            scope.insert |= set(draft.claims)
        else:
            inside = {each.claim.id for each in placed if issue.section_id in [h.id for h in each.headings]}
            scope.insert |= inside
        scope.delete |= inside
        scope.move |= inside
    return scope


def apply_patch(draft: Draft, patch: Patch, scope: Scope) -> Patched:
    """Make the edits that the scope allows and that fit the draft, and list those that were refused."""
    editing = _Editing(draft)
    refused = []
    # Deletions come last, so that another edit can still be placed by a claim that goes.
    for edit in sorted(patch.edits, key=lambda edit: edit.op == "delete"):
        if not scope.allows(edit):
            refused.append(f"{edit.op} {edit.target}: not flagged")
        elif not editing.make(edit):
            refused.append(f"{edit.op} {edit.target}: does not fit there")
    revised = editing.draft()
    before, after = draft.claims, revised.claims
    changed = [
        each for each in {**before, **after} if before.get(each) != after.get(each) or each in editing.moved
    ]
    return Patched(revised, tuple(changed), tuple(refused))


class _Editing:
    """A draft while it is being changed."""

    def __init__(self, draft: Draft) -> None:
        self._part = draft.part
        self._issued = draft.issued
        self._blocks = [(block, list(block.claims)) for block in draft.blocks]
        self._ids: dict[str, str] = {}
        self._last_inserted: dict[str, str] = {}
        self.moved: set[str] = set()

    def make(self, edit: Edit) -> bool:
        """Make one edit. Returns False if it does not fit, such as a deletion from a table."""
        inserting = edit.op in ("insert", "insert_paragraph")
        found = self._find(self._last_inserted.get(edit.target, edit.target) if inserting else edit.target)
        if found is None or (edit.op not in ("delete", "move") and not edit.claims):
            return False
        index, at = found
        block, claims = self._blocks[index]
        fixed = block.kind not in _FLOWING
        if inserting:
            new = [self._numbered(claim) for claim in edit.claims]
            self._place(index, at, new, apart=edit.op == "insert_paragraph")
            self._last_inserted[edit.target] = new[-1].id
        elif edit.op == "replace":
            if fixed and len(edit.claims) > 1:
                return False
            old = claims[at]
            new = [self._numbered(claim, None if n else old.id) for n, claim in enumerate(edit.claims)]
            claims[at : at + 1] = [
                claim.model_copy(
                    update={
                        "questions": claim.questions or old.questions,
                        "continues": block.kind == "list" if n else old.continues,
                    }
                )
                for n, claim in enumerate(new)
            ]
        elif edit.op == "delete" and (not fixed or block.level > 2 or block.kind == "code"):
            if not claims.pop(at).continues and claims[at:]:
                claims[at] = claims[at].model_copy(update={"continues": False})
        elif edit.op == "move" and not fixed and self._find(edit.after):
            claim = claims.pop(at)
            self._place(*(self._find(edit.after) or found), [claim], apart=False)
            self.moved.add(claim.id)
        else:
            return False
        return True

    def draft(self) -> Draft:
        """The edited draft, without empty blocks, and with temporary ids replaced in each claim's basis."""

        def resolved(claim: Claim) -> Claim:
            return claim.model_copy(
                update={"basis": tuple(self._ids.get(each, each) for each in claim.basis)}
            )

        blocks = [
            block.model_copy(update={"claims": tuple(map(resolved, claims))})
            for block, claims in self._blocks
            if claims
        ]
        return Draft(part=self._part, blocks=tuple(blocks), issued=self._issued)

    def _place(self, index: int, at: int, new: list[Claim], *, apart: bool) -> None:
        block, claims = self._blocks[index]
        if apart or block.kind not in _FLOWING:
            # A caption stays with its table.
            index += block.kind == "caption"
            self._blocks.insert(index + 1, (Block(kind="paragraph", claims=(), closing=block.closing), new))
        else:
            claims[at + 1 : at + 1] = new

    def _numbered(self, claim: Claim, keep: str | None = None) -> Claim:
        """The claim with its lasting id: `keep`, or else the next unused one."""
        if keep is None:
            self._issued += 1
        claim_id = keep or claim_id_in(self._part, self._issued)
        # A label that looks like a claim's id would capture what rests on that claim.
        if claim.id.startswith(NEW_CLAIM):
            self._ids[claim.id] = claim_id
        return claim.model_copy(update={"id": claim_id})

    def _find(self, claim_id: str) -> tuple[int, int] | None:
        for index, (_, claims) in enumerate(self._blocks):
            for at, claim in enumerate(claims):
                if claim.id == claim_id:
                    return index, at
        return None
