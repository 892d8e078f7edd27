"""Turning a person's review decision into an event, or refusing it."""

from collections.abc import Sequence
from typing import Any

from copydesk.contracts.commands import AcceptSuggestions, Decide
from copydesk.contracts.draft import GRIDS, Claim, Draft, Edit, Patch, part_of
from copydesk.contracts.events import CommandRefused, EditProposed, Event, ReviewDecided
from copydesk.contracts.pipeline import FACTS
from copydesk.contracts.review import ReviewItem
from copydesk.contracts.verdict import CheckerIssue, CheckReport
from copydesk.runs.claim_status import ClaimStatuses
from copydesk.runs.concurrent_edits import changes_since
from copydesk.runs.log import EventHeader
from copydesk.runs.part import RunPart
from copydesk.runs.review_items import open_items, waiting_items
from copydesk.runs.state import RunState
from copydesk_orchestrator.core import checks, draft_changes
from copydesk_orchestrator.core.draft_changes import BLANK
from copydesk_orchestrator.core.guidance import instruction
from copydesk_orchestrator.core.patches import Scope
from copydesk_orchestrator.core.tasks import PendingTask

Guidance = dict[str, tuple[CheckerIssue, ...]]


class Refusal(Exception):
    """The command cannot be carried out, for this reason."""


def decide(state: RunState, command: Decide, header: EventHeader) -> Event:
    """The event for a decision on an item or a claim. An edit is only proposed until the rules pass it."""
    item = _item(state, command.item) if command.item else None
    claims = _claims(state, command, item)
    for part_id in {*map(part_of, claims), *([item.part] if item else [])}:
        _require_idle(state.parts[part_id])
    if command.action == "edit":
        return _propose_edit(state, command, claims, header)
    if command.whole:
        draft, claims = _without_table(_draft(state, part_of(claims[0])), claims[0])
        return _with_context(
            state, ReviewDecided(**header, decision=command, item=item, drafts=(draft,)), claims
        )
    decided = _settle(state, claims, ReviewDecided(**header, decision=command, item=item))
    return _with_context(state, decided, claims)


def _settle(state: RunState, claims: tuple[str, ...], decided: ReviewDecided) -> ReviewDecided:
    """Fill in what a decision other than an edit does."""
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


def accept_suggestions(state: RunState, command: AcceptSuggestions, header: EventHeader) -> Event:
    """One decision that has the editor apply every open suggestion."""
    items = [item for item in open_items(state) if not item.blocking]
    if not items:
        raise Refusal("There are no open suggestions.")
    for item in items:
        _require_idle(state.parts[item.part])
    decision = Decide(id=command.id, by=command.by, action="accept", item=" ".join(item.id for item in items))
    decided = ReviewDecided(**header, decision=decision, guidance=_apply(items))
    return _with_context(state, decided, [key for item in items for key in item.claims], items)


def _item(state: RunState, item_id: str) -> ReviewItem:
    """The open item with this id. Raises `Refusal`, which says who decided it if someone has."""
    items = open_items(state)
    if item := next((item for item in (*items, *waiting_items(state, items)) if item.id == item_id), None):
        return item
    for earlier in state.review.decisions:
        if item_id in (earlier.decision.item or "").split():
            raise Refusal(f"Item {item_id} was already decided by {earlier.decision.by}.")
    raise Refusal(f"Item {item_id} is not open: it does not exist, or its text has changed.")


def _claims(state: RunState, command: Decide, item: ReviewItem | None) -> tuple[str, ...]:
    """The claims that a decision acts on. Raises `Refusal` if they have changed since the person saw them."""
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
        claims = tuple(
            claim.id for claim in own if claim.kind == "absence" and item.question in claim.questions
        )
    part_id = part_of(claims[0]) if claims else item.part if item else ""
    if command.draft and command.draft != _draft(state, part_id).version:
        seen = [claim for claim in claims if part_of(claim) == part_id]
        if not (seen and all(_require_unchanged(state, each, command.draft) for each in seen)):
            raise Refusal(f"Part {part_id} has changed since you saw it. Read it again and decide anew.")
    return claims


def _require_unchanged(state: RunState, claim_id: str, version: str) -> bool:
    """Raise `Refusal` if the claim has changed since that version. Return False if the version is unknown."""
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


def _propose_edit(state: RunState, command: Decide, claims: tuple[str, ...], header: EventHeader) -> Event:
    """Put a person's wording into a copy of the draft, for the rules to check."""
    if not claims:
        raise Refusal("This item has no sentence to edit. Accept it, or send it back with guidance.")
    if len(claims) > 1:
        raise Refusal(f"This item has several claims. Name the one to edit: {', '.join(claims)}.")
    old = state.claims[claims[0]]
    # The rules see the other sides of a conflict too, so that an edit can attribute them all.
    conflicts = [issue.conflict for issue in ClaimStatuses(state).issues(old.id) if issue.conflict]
    other_sides = [side.id for conflict in conflicts for side in conflict.sides]
    citations = tuple(dict.fromkeys(command.cites or [*old.citations, *other_sides]))
    is_code = state.contexts()[old.id].block == "code"
    text = "\n".join(command.text.strip().splitlines()) if is_code else " ".join(command.text.split())
    new = old.model_copy(update={"text": text, "quoted": False, "citations": citations})
    if command.cites:
        if state.contexts()[old.id].block == "heading":
            raise Refusal(f"{old.id} is a heading, which cites nothing.")
        new = new.model_copy(update={"kind": "fact", "basis": ()})
    draft = _changed(state, _draft(state, part_of(old.id)), Edit(op="replace", target=old.id, claims=(new,)))
    return EditProposed(
        **header, part=draft.part, decision=command.model_copy(update={"claim": old.id}), draft=draft
    )


def _drop(state: RunState, claims: tuple[str, ...]) -> tuple[tuple[Draft, ...], tuple[str, ...]]:
    """The drafts without these claims, and the ids of table cells that were blanked to keep their table's
    shape.
    """
    drafts = {part_id: _draft(state, part_id) for part_id in map(part_of, claims)}
    blanked = []
    for claim_id in claims:
        draft = drafts[part_of(claim_id)]
        block = next(block for block in draft.blocks if claim_id in (claim.id for claim in block.claims))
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


def _without_table(draft: Draft, claim_id: str) -> tuple[Draft, tuple[str, ...]]:
    """The draft without a cell's or a caption's table or chart, and the claims that go with it."""
    blocks = draft.blocks
    at = next(at for at, block in enumerate(blocks) if claim_id in (claim.id for claim in block.claims))
    end = at + 1 + (blocks[at].kind == "caption")
    if end > len(blocks) or blocks[end - 1].kind not in GRIDS:
        raise Refusal(f"{claim_id} is not in a table or a chart.")
    start = end - 2 if end > 1 and blocks[end - 2].kind == "caption" else end - 1
    gone = tuple(claim.id for block in blocks[start:end] for claim in block.claims)
    return Draft(part=draft.part, blocks=(*blocks[:start], *blocks[end:]), issued=draft.issued), gone


def _accept(state: RunState, claims: tuple[str, ...], decided: ReviewDecided) -> ReviewDecided:
    """Accept claims as they stand. That overrides any rule they break, since the item showed the person each
    one.
    """
    statuses = ClaimStatuses(state)
    faults = [issue for claim in claims for issue in statuses.faults(claim)]
    broken = [issue for issue in faults if issue.rule and not issue.conflict]
    return decided.model_copy(
        update={
            "accepted": claims,
            "cleared": _reopening(faults),
            "own_words": tuple(dict.fromkeys(issue.claim_id for issue in broken)),
            **_overriding(broken),
        }
    )


def _choose(state: RunState, item: ReviewItem, choice: str, decided: ReviewDecided) -> ReviewDecided:
    """Settle a conflict for one passage, and have the editor rewrite the claims that cite another."""
    if item.conflict is None:
        raise Refusal(f"Item {item.id} is not a conflict, so it has no sides to choose from.")
    sides = item.conflict.sides
    chosen = [
        excerpt
        for excerpt in sides
        if choice in (excerpt.id, excerpt.source.id, excerpt.source.uri, excerpt.source.sha256)
    ]
    if len(chosen) != 1:
        names = (
            f"{excerpt.id} ({excerpt.source.uri})"
            if chosen
            else f"{excerpt.source.id} ({excerpt.source.uri})"
            for excerpt in sides
        )
        raise Refusal(f"Choose {' or '.join(dict.fromkeys(names))}.")
    winner = chosen[0]
    lost = [excerpt.id for excerpt in sides if excerpt is not winner]
    beaten = dict.fromkeys(
        str(issue.claim_id)
        for issue in item.issues
        if issue.conflict and winner.id in (side.id for side in issue.conflict.sides[1:])
    )
    problem = f"The sources disagreed, and a person chose {winner.source.uri}. {item.problem}"
    fix = "Say what the chosen passage says, and cite it in place of the other."
    guidance = [
        (part_of(each), instruction(_draft(state, part_of(each)), problem, fix, claim=each, source=winner.id))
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
    """Give the editor a person's guidance. The item's failures stand until its claims actually change."""
    problem = f"A person sent this back. {item.problem}"
    on_claims = [
        instruction(_draft(state, part_of(claim)), problem, text, claim=claim).model_copy(
            update={"conflict": item.conflict}
        )
        for claim in item.claims
    ]
    on_part = instruction(_draft(state, item.part), problem, text, question=item.question)
    guidance = _by_part(
        [*((part_of(str(issue.claim_id)), issue) for issue in on_claims), (item.part, on_part)]
    )
    released = tuple(claim for claim in item.claims if claim in state.review.accepted_by)
    cleared = tuple(
        issue for issue in item.issues if issue.source_is_stale or not (issue.blocking and issue.claim_id)
    )
    return decided.model_copy(update={"guidance": guidance, "released": released, "cleared": cleared})


def _apply(suggestions: list[ReviewItem]) -> Guidance:
    """The suggestions' issues as guidance for the editor, by part."""
    return _by_part(
        [(item.part, issue) for item in suggestions for issue in item.issues if not issue.synthetic]
    )


def _by_part(issues: list[tuple[str, CheckerIssue]]) -> Guidance:
    return {part: tuple(issue for owner, issue in issues if owner == part) for part, _ in issues}


def _changed(state: RunState, draft: Draft, edit: Edit) -> Draft:
    scope = Scope(replace={edit.target}, delete={edit.target})
    return draft_changes.change(state, draft, Patch(edits=(edit,)), scope, decided={edit.target}).draft


def _draft(state: RunState, part_id: str) -> Draft:
    if draft := state.parts[part_id].draft:
        return draft
    raise Refusal(f"Part {part_id} has no draft yet.")


def check_edit(state: RunState, part: RunPart, proposal: EditProposed) -> PendingTask:
    """The task that runs the rules on a person's edit.

    An edit that breaks a rule is refused, unless its `override` names that rule and it gives a reason.
    """
    decision, claim_id = proposal.decision, str(proposal.decision.claim)

    def record(report: CheckReport, header: EventHeader) -> Event:
        header = {**header, "command_id": str(proposal.command_id)}
        broken = [issue for issue in report.verdict.issues if issue.serious]
        overridden = _overriding(broken)
        rules = tuple(dict.fromkeys(overridden["rules"]))
        named = set(rules) <= set(decision.override or ())
        if broken and not (named and decision.reason):
            which = f"the {' and '.join(rules)} rule{'s' if len(rules) > 1 else ''}"
            problems = " ".join(overridden["overrode"])
            advice = f"You can override {which}: name {'them' if len(rules) > 1 else 'it'} and give a reason."
            return CommandRefused(**header, reason=f"{problems} {advice}", rules=rules)
        decided = ReviewDecided(
            **header,
            decision=decision,
            item=next((item for item in open_items(state) if item.id == decision.item), None),
            drafts=(proposal.draft,),
            accepted=(claim_id,),
            own_words=(claim_id,),
            cleared=_reopening(ClaimStatuses(state, part).faults(claim_id)),
            **overridden,
        )
        return _with_context(state, decided, [claim_id])

    return PendingTask(
        step=f"edit.{part.id}.{part.edits}",
        stage="review",
        part=part.id,
        work=lambda: checks.check_of(state, part, proposal.draft, FACTS, {claim_id}).model_copy(
            update={"mode": "rules"}
        ),
        expects=CheckReport,
        record=record,
    )


def _overriding(broken: Sequence[CheckerIssue]) -> dict[str, Any]:
    """The fields of a decision that record the rules which it overrides."""
    return {
        "rules": tuple(str(issue.rule) for issue in broken),
        "overrode": tuple(issue.problem for issue in broken),
    }


def _reopening(issues: Sequence[CheckerIssue]) -> tuple[CheckerIssue, ...]:
    """The conflicts that came up after the claim was accepted, which a new decision settles."""
    return tuple(issue for issue in issues if issue.conflict and issue.conflict.reopens)


def _with_context(
    state: RunState, decided: ReviewDecided, claims: Sequence[str], items: Sequence[ReviewItem] = ()
) -> ReviewDecided:
    """Add to a decision the text that it is about, so that the record can show it after the text changes."""
    known = state.claims
    dropped = claims if decided.decision.action == "drop" and not decided.dismisses else ()
    questions = (question for key in dropped for question in known[key].answers)
    more: dict[str, object] = {"questions": tuple(dict.fromkeys(questions))}
    if items:
        more["problem"] = " ".join(dict.fromkeys(item.problem for item in items))
    background = decided.described({key: known[key].text for key in claims}).model_copy(update=more)
    return decided.model_copy(update={"background": background})
