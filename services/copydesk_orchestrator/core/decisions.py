"""Turning a person's review decision into an event, or refusing it."""

from copydesk.contracts.commands import AcceptSuggestions, Decide
from copydesk.contracts.draft import Claim, Draft, Edit, Patch
from copydesk.contracts.events import EditProposed, Event, ReviewDecided
from copydesk.contracts.review import ReviewItem
from copydesk.contracts.verdict import CheckerIssue
from copydesk.runs.items import open_items
from copydesk.runs.state import PartState, RunState
from copydesk_orchestrator.core.moves import Stamp
from copydesk_orchestrator.core.patches import Scope, apply_patch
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
    decided = ReviewDecided(**stamp, decision=command, item=item)
    if item and not item.blocking and command.action in ("accept", "drop"):
        return decided.model_copy(update={"guidance": _apply([item]) if command.action == "accept" else {}})
    if command.action == "drop":
        drafts, blanked = _drop(state, claims)
        return decided.model_copy(update={"drafts": drafts, "accepted": blanked})
    if command.action == "accept" or item is None:
        return decided.model_copy(update={"accepted": claims})
    if command.action == "choose":
        return _choose(state, item, command.text, decided)
    return decided.model_copy(update={"guidance": _send_back(state, item, command.text)})


def accept_suggestions(state: RunState, command: AcceptSuggestions, stamp: Stamp) -> Event:
    items = [item for item in open_items(state) if not item.blocking]
    if not items:
        raise Refusal("There are no open suggestions.")
    for item in items:
        _require_idle(state.parts[item.part])
    decision = Decide(id=command.id, by=command.by, action="accept", item=" ".join(item.id for item in items))
    return ReviewDecided(**stamp, decision=decision, guidance=_apply(items))


def _item(state: RunState, item_id: str) -> ReviewItem:
    if item := next((each for each in open_items(state) if each.id == item_id), None):
        return item
    for earlier in state.decisions:
        if earlier.item and earlier.item.id == item_id:
            raise Refusal(f"Item {item_id} was already decided by {earlier.decision.by}.")
    raise Refusal(f"Item {item_id} is not open: it does not exist, or its text has changed.")


def _claims(state: RunState, command: Decide, item: ReviewItem | None) -> tuple[str, ...]:
    if command.claim is None:
        claims = item.claims if item else ()
    elif command.claim in (item.claims if item else state.claims):
        claims = (command.claim,)
    else:
        raise Refusal(f"There is no claim {command.claim} in {f'item {item.id}' if item else 'this report'}.")
    part_id = _part_of(claims[0]) if claims else item.part if item else ""
    if command.draft and command.draft != _draft(state, part_id).version:
        raise Refusal(f"Part {part_id} has changed since you saw it. Read it again and decide anew.")
    return claims


def _require_idle(part: PartState) -> None:
    if part.proposal:
        raise Refusal(
            f"An edit of part {part.id} by {part.proposal.decision.by} is being checked. Try again shortly."
        )
    if part.outcome is None:
        raise Refusal(f"Part {part.id} is in the middle of a round. Try again when it has been checked.")


def _propose_edit(state: RunState, command: Decide, claims: tuple[str, ...], stamp: Stamp) -> Event:
    if not claims:
        raise Refusal("This item has no sentence to edit. Accept it, or send it back with guidance.")
    if len(claims) > 1:
        raise Refusal(f"This item has several claims. Name the one to edit: {', '.join(claims)}.")
    old = state.claims[claims[0]]
    # The rules see the other side of a conflict too, so that an edit can attribute both.
    rivals = [
        each.issue.conflict.other.id
        for each in state.parts[_part_of(old.id)].raised
        if each.issue.claim_id == old.id and each.issue.conflict
    ]
    citations = tuple(dict.fromkeys([*old.citations, *rivals]))
    new = old.model_copy(
        update={"text": " ".join(command.text.split()), "quoted": False, "citations": citations}
    )
    draft = _changed(_draft(state, _part_of(old.id)), Edit(op="replace", target=old.id, claims=(new,)))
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
        if block.kind == "table":
            edit = Edit(op="replace", target=claim_id, claims=(Claim(id=claim_id, kind="prose", text="—"),))
            blanked.append(claim_id)
        drafts[draft.part] = _changed(draft, edit)
    return tuple(drafts.values()), tuple(blanked)


def _choose(state: RunState, item: ReviewItem, choice: str, decided: ReviewDecided) -> Event:
    if item.conflict is None:
        raise Refusal(f"Item {item.id} is not a conflict, so it has no sides to choose from.")
    sides = [item.conflict.cited, item.conflict.other]
    chosen = [
        each for each in sides if choice in (each.id, each.source.id, each.source.uri, each.source.sha256)
    ]
    if len(chosen) != 1:
        raise Refusal(f"Choose {' or '.join(f'{each.source.id} ({each.source.uri})' for each in sides)}.")
    winner, loser = sides if chosen[0] is sides[0] else sides[::-1]
    accepted = tuple(each for each in item.claims if loser.id not in state.claims[each].citations)
    problem = f"Two sources disagreed, and a person chose {winner.source.uri}. {item.problem}"
    fix = "Say what the chosen passage says, and cite it in place of the other."
    guidance = _by_part(
        [
            (
                _part_of(each),
                request(_draft(state, _part_of(each)), problem, fix, claim=each, source=winner.id),
            )
            for each in item.claims
            if each not in accepted
        ]
    )
    return decided.model_copy(
        update={"accepted": accepted, "ruling": (winner.id, loser.id), "guidance": guidance}
    )


def _send_back(state: RunState, item: ReviewItem, text: str) -> Guidance:
    problem = f"A person sent this back. {item.problem}"
    on_claims = [
        (_part_of(each), request(_draft(state, _part_of(each)), problem, text, claim=each))
        for each in item.claims
    ]
    return _by_part(
        [*on_claims, (item.part, request(_draft(state, item.part), problem, text, question=item.question))]
    )


def _apply(suggestions: list[ReviewItem]) -> Guidance:
    return _by_part(
        [(item.part, issue) for item in suggestions for issue in item.issues if not issue.synthetic]
    )


def _by_part(issues: list[tuple[str, CheckerIssue]]) -> Guidance:
    return {part: tuple(issue for owner, issue in issues if owner == part) for part, _ in issues}


def _changed(draft: Draft, edit: Edit) -> Draft:
    return apply_patch(draft, Patch(edits=(edit,)), Scope(replace={edit.target}, delete={edit.target})).draft


def _draft(state: RunState, part_id: str) -> Draft:
    if draft := state.parts[part_id].draft:
        return draft
    raise Refusal(f"Part {part_id} has no draft yet.")


def _part_of(claim_id: str) -> str:
    return claim_id.partition(".")[0]
