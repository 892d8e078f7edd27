"""Turning a person's review decision into an event, or refusing it."""

from copydesk.contracts.commands import AcceptSuggestions, Decide
from copydesk.contracts.draft import GRIDS, Claim, Draft, Edit, Patch
from copydesk.contracts.events import EditProposed, Event, ReviewDecided
from copydesk.contracts.review import ReviewItem
from copydesk.contracts.verdict import CheckerIssue
from copydesk.runs.items import open_items, waiting_items
from copydesk.runs.log import Stamp
from copydesk.runs.overtaking import changes_since
from copydesk.runs.part import RunPart
from copydesk.runs.standing import ClaimStatuses
from copydesk.runs.state import RunState
from copydesk_orchestrator.core import edits, gate
from copydesk_orchestrator.core.background import with_background
from copydesk_orchestrator.core.dropped import BLANK
from copydesk_orchestrator.core.patches import Scope
from copydesk_orchestrator.core.rounds import request

Guidance = dict[str, tuple[CheckerIssue, ...]]


class Refusal(Exception):
    """The command cannot be carried out, for this reason."""


def decide(state: RunState, command: Decide, stamp: Stamp) -> Event:
    item = _item(state, command.item) if command.item else None
    claims = _claims(state, command, item)
    for part_id in {*map(_part_of, claims), *([item.part] if item else [])}:
        _require_idle(state.parts[part_id])
    if command.action == "edit":
        return _propose_edit(state, command, claims, stamp)
    decided = _settle(state, claims, ReviewDecided(**stamp, decision=command, item=item))
    return with_background(state, decided, claims)


def _settle(state: RunState, claims: tuple[str, ...], decided: ReviewDecided) -> ReviewDecided:
    command, item = decided.decision, decided.item
    if item and command.action in ("accept", "drop") and not (item.blocking and item.claims):
        guidance = _apply([item]) if command.action == "accept" and not item.blocking else {}
        return decided.model_copy(update={"guidance": guidance, "dismisses": True})
    if command.action == "drop":
        drafts, blanked = _drop(state, claims)
        return decided.model_copy(update={"drafts": drafts, "accepted": blanked})
    if command.action == "accept" or item is None:
        return _accept(state, claims, decided)
    if command.action == "choose":
        return _choose(state, item, command.text, decided)
    return _send_back(state, item, command.text, decided)


def accept_suggestions(state: RunState, command: AcceptSuggestions, stamp: Stamp) -> Event:
    items = [item for item in open_items(state) if not item.blocking]
    if not items:
        raise Refusal("There are no open suggestions.")
    for item in items:
        _require_idle(state.parts[item.part])
    decision = Decide(id=command.id, by=command.by, action="accept", item=" ".join(item.id for item in items))
    decided = ReviewDecided(**stamp, decision=decision, guidance=_apply(items))
    return with_background(state, decided, [key for item in items for key in item.claims], items)


def _item(state: RunState, item_id: str) -> ReviewItem:
    items = open_items(state)
    if item := next((each for each in (*items, *waiting_items(state, items)) if each.id == item_id), None):
        return item
    for earlier in state.review.decisions:
        if item_id in (earlier.decision.item or "").split():
            raise Refusal(f"Item {item_id} was already decided by {earlier.decision.by}.")
    raise Refusal(f"Item {item_id} is not open: it does not exist, or its text has changed.")


def _claims(state: RunState, command: Decide, item: ReviewItem | None) -> tuple[str, ...]:
    if command.claim and command.draft and command.claim not in state.claims:
        _require_unchanged(state, command.claim, command.draft)
    if command.claim is None:
        claims = item.claims if item else ()
    elif command.claim in (item.claims if item else state.claims):
        claims = (command.claim,)
    else:
        raise Refusal(f"There is no claim {command.claim} in {f'item {item.id}' if item else 'this report'}.")
    if command.cites and item and item.kind == "gap":
        # A person who has found the answer writes it over the sentence that says it was not found.
        own = state.parts[item.part].claims.values()
        claims = tuple(each.id for each in own if each.kind == "absence" and item.question in each.questions)
    part_id = _part_of(claims[0]) if claims else item.part if item else ""
    if command.draft and command.draft != _draft(state, part_id).version:
        seen = [each for each in claims if _part_of(each) == part_id]
        if not (seen and all(_require_unchanged(state, each, command.draft) for each in seen)):
            raise Refusal(f"Part {part_id} has changed since you saw it. Read it again and decide anew.")
    return claims


def _require_unchanged(state: RunState, claim_id: str, version: str) -> bool:
    """False if that version is unknown, so that nothing can be said."""
    if changes := changes_since(state, claim_id, version):
        said = "; ".join(map(str, changes))
        raise Refusal(f"This sentence or its context has changed since you saw it: {said}")
    return changes is not None


def _require_idle(part: RunPart) -> None:
    if part.proposal:
        raise Refusal(
            f"An edit of part {part.id} by {part.proposal.decision.by} is being checked. Try again shortly."
        )
    if part.current.outcome is None:
        raise Refusal(f"Part {part.id} is in the middle of a round. Try again when it has been checked.")


def _propose_edit(state: RunState, command: Decide, claims: tuple[str, ...], stamp: Stamp) -> Event:
    if not claims:
        raise Refusal("This item has no sentence to edit. Accept it, or send it back with guidance.")
    if len(claims) > 1:
        raise Refusal(f"This item has several claims. Name the one to edit: {', '.join(claims)}.")
    old = state.claims[claims[0]]
    # The rules see the other sides of a conflict too, so that an edit can attribute them all.
    conflicts = [each.conflict for each in ClaimStatuses(state).issues(old.id) if each.conflict]
    rivals = [side.id for each in conflicts for side in each.sides]
    citations = tuple(dict.fromkeys(command.cites or [*old.citations, *rivals]))
    is_code = state.contexts()[old.id].block == "code"
    text = "\n".join(command.text.strip().splitlines()) if is_code else " ".join(command.text.split())
    new = old.model_copy(update={"text": text, "quoted": False, "citations": citations})
    if command.cites:
        if state.contexts()[old.id].block == "heading":
            raise Refusal(f"{old.id} is a heading, which cites nothing.")
        new = new.model_copy(update={"kind": "fact", "basis": ()})
    draft = _changed(state, _draft(state, _part_of(old.id)), Edit(op="replace", target=old.id, claims=(new,)))
    return EditProposed(
        **stamp, part=draft.part, decision=command.model_copy(update={"claim": old.id}), draft=draft
    )


def _drop(state: RunState, claims: tuple[str, ...]) -> tuple[tuple[Draft, ...], tuple[str, ...]]:
    """A table keeps its shape, so a dropped cell is left blank."""
    drafts = {part_id: _draft(state, part_id) for part_id in map(_part_of, claims)}
    blanked = []
    for claim_id in claims:
        draft = drafts[_part_of(claim_id)]
        block = next(each for each in draft.blocks if claim_id in (claim.id for claim in each.claims))
        if block.kind == "heading" and block.level <= 2:
            raise Refusal(
                f"{claim_id} is a title or a part's heading, which cannot be dropped. Edit or accept it."
            )
        edit = Edit(op="delete", target=claim_id)
        if block.kind in (*GRIDS, "caption"):
            edit = Edit(op="replace", target=claim_id, claims=(Claim(id=claim_id, kind="prose", text=BLANK),))
            blanked.append(claim_id)
        drafts[draft.part] = _changed(state, draft, edit)
    return tuple(drafts.values()), tuple(blanked)


def _accept(state: RunState, claims: tuple[str, ...], decided: ReviewDecided) -> ReviewDecided:
    """The item has shown the person what any rule said, so accepting it overrides that rule."""
    statuses = ClaimStatuses(state)
    faults = [issue for each in claims for issue in statuses.faults(each)]
    broken = [each for each in faults if each.rule and not each.conflict]
    return decided.model_copy(
        update={
            "accepted": claims,
            "cleared": edits.reopening(faults),
            "own_words": tuple(dict.fromkeys(each.claim_id for each in broken)),
            **edits.overriding(broken),
        }
    )


def _choose(state: RunState, item: ReviewItem, choice: str, decided: ReviewDecided) -> ReviewDecided:
    if item.conflict is None:
        raise Refusal(f"Item {item.id} is not a conflict, so it has no sides to choose from.")
    sides = item.conflict.sides
    chosen = [
        each for each in sides if choice in (each.id, each.source.id, each.source.uri, each.source.sha256)
    ]
    if len(chosen) != 1:
        names = (
            f"{each.id} ({each.source.uri})" if chosen else f"{each.source.id} ({each.source.uri})"
            for each in sides
        )
        raise Refusal(f"Choose {' or '.join(dict.fromkeys(names))}.")
    winner = chosen[0]
    lost = [each.id for each in sides if each is not winner]
    beaten = dict.fromkeys(
        str(each.claim_id)
        for each in item.issues
        if each.conflict and winner.id in (side.id for side in each.conflict.sides[1:])
    )
    problem = f"The sources disagreed, and a person chose {winner.source.uri}. {item.problem}"
    fix = "Say what the chosen passage says, and cite it in place of the other."
    guidance = [
        (_part_of(each), request(_draft(state, _part_of(each)), problem, fix, claim=each, source=winner.id))
        for each in beaten
    ]
    recheck = [
        key for key, claim in state.claims.items() if key in item.claims or {*lost} & {*claim.citations}
    ]
    return decided.model_copy(
        update={
            "ruling": (winner.id, lost[0]),
            "also_lost": tuple(lost[1:]),
            "guidance": _by_part(guidance),
            "cleared": item.issues,
            "released": tuple(each for each in beaten if each in state.review.accepted_by),
            "recheck": tuple(recheck),
        }
    )


def _send_back(state: RunState, item: ReviewItem, text: str, decided: ReviewDecided) -> ReviewDecided:
    """Its issues stand until the editor changes the claims, so doing nothing settles nothing."""
    problem = f"A person sent this back. {item.problem}"
    on_claims = [
        request(_draft(state, _part_of(each)), problem, text, claim=each).model_copy(
            update={"conflict": item.conflict}
        )
        for each in item.claims
    ]
    on_part = request(_draft(state, item.part), problem, text, question=item.question)
    guidance = _by_part([*((_part_of(str(each.claim_id)), each) for each in on_claims), (item.part, on_part)])
    released = tuple(each for each in item.claims if each in state.review.accepted_by)
    cleared = tuple(each for each in item.issues if each.aged or not (each.blocking and each.claim_id))
    return decided.model_copy(update={"guidance": guidance, "released": released, "cleared": cleared})


def _apply(suggestions: list[ReviewItem]) -> Guidance:
    return _by_part(
        [(item.part, issue) for item in suggestions for issue in item.issues if not issue.synthetic]
    )


def _by_part(issues: list[tuple[str, CheckerIssue]]) -> Guidance:
    return {part: tuple(issue for owner, issue in issues if owner == part) for part, _ in issues}


def _changed(state: RunState, draft: Draft, edit: Edit) -> Draft:
    scope = Scope(replace={edit.target}, delete={edit.target})
    return gate.change(state, draft, Patch(edits=(edit,)), scope, decided={edit.target}).draft


def _draft(state: RunState, part_id: str) -> Draft:
    if draft := state.parts[part_id].draft:
        return draft
    raise Refusal(f"Part {part_id} has no draft yet.")


def _part_of(claim_id: str) -> str:
    return claim_id.partition(".")[0]
