"""The record of decisions: what each was about, what became of that, who made it and why."""

from collections.abc import Iterator, Mapping

from copydesk.contracts.events import ReviewDecided
from copydesk.contracts.report import Decision, Outcome, SentenceChange, Undone
from copydesk.contracts.sources import Excerpt
from copydesk.report.labels import Labels
from copydesk.report.page import Line, Span, line, plain
from copydesk.runs.state import RunState


def decisions_of(state: RunState, excerpts: Mapping[str, Excerpt]) -> tuple[Decision, ...]:
    """Every decision in force, oldest first, with what became of its sentences."""
    texts = {key: claim.text for key, claim in state.claims.items()}
    last = state.undo_points[-1].decided if state.undo_points else None
    found = []
    for event in reversed(state.review.decisions):
        known = {"undoable": event is last, "cited": _cited(event, excerpts)}
        found.append(decision_of(event, texts).model_copy(update=known))
        texts |= event.background.sentences if event.background else {}
    return tuple(reversed(found))


def undone_of(state: RunState, excerpts: Mapping[str, Excerpt]) -> tuple[Undone, ...]:
    """The decisions that were taken back."""
    return tuple(
        Undone(
            decision=decision_of(undone.decided).model_copy(
                update={"cited": _cited(undone.decided, excerpts)}
            ),
            by=undone.by,
            at=undone.at,
            reason=undone.reason,
        )
        for undone in state.undone
    )


def passages_chosen(state: RunState) -> set[str]:
    """The passages that people cited in their edits, including edits that were undone or reworded since."""
    decided = (*state.review.decisions, *(undone.decided for undone in state.undone))
    return {key for each in decided for key in each.decision.cites}


def _cited(event: ReviewDecided, excerpts: Mapping[str, Excerpt]) -> tuple[str, ...]:
    found = (excerpts[key] for key in event.decision.cites if key in excerpts)
    places = ((excerpt.source.uri, excerpt.passage.locator) for excerpt in found)
    return tuple(dict.fromkeys(f"{uri} ({locator})" if locator else uri for uri, locator in places))


def decision_of(event: ReviewDecided, later: Mapping[str, str] | None = None) -> Decision:
    """A decision as the report shows it. `later` has its claims' text after the editor acted on it."""
    decision, background = event.decision, event.background or event.described({})
    outcome = _outcome(event)

    def fate(claim_id: str, old: str) -> SentenceChange:
        by_the_editor = outcome in ("chose", "sent_back", "applied") and later is not None
        new = {"dropped": "", "edited": decision.text}.get(outcome, old)
        return SentenceChange(
            claim=claim_id, old=old, new=(later or {}).get(claim_id, "") if by_the_editor else new
        )

    return Decision(
        id=decision.id,
        item=decision.item,
        action=decision.action,
        claims=(decision.claim,) if decision.claim else event.item.claims if event.item else (),
        text=decision.text,
        reason=decision.reason,
        by=decision.by,
        at=event.at,
        overrode=tuple(f"{rule}: {said}" for rule, said in zip(event.rules, event.overrode, strict=False)),
        outcome=outcome,
        problem=background.problem,
        sentences=tuple(fate(*each) for each in background.sentences.items()),
        chosen=background.chosen,
        rejected=background.rejected,
    )


def _outcome(event: ReviewDecided) -> Outcome:
    """What a decision's action meant for its kind of item: accepting a suggestion applies it."""
    suggestion = event.item is None or not event.item.blocking
    match event.decision.action:
        case "accept":
            return "applied" if suggestion else "acknowledged" if event.dismisses else "accepted"
        case "drop":
            return "dismissed" if event.dismisses else "dropped"
        case "edit":
            return "edited"
        case "choose":
            return "chose"
        case "send_back":
            return "sent_back"


def headline(decision: Decision, say: Labels | None = None) -> str:
    """A decision in a few words, such as `Chose blog.md over prices.md`."""
    return (say or Labels())(f"did_{decision.outcome}", decision.chosen, ", ".join(decision.rejected))


def in_words(decision: Decision, say: Labels | None = None) -> Line:
    """A decision in one line: who made it, what they did to which sentences, and why."""
    say = say or Labels()
    said = [Span(f"{headline(decision, say)}.", "strong"), *_particulars(decision, say)]
    return line(f"{decision.by}:", *said, *(say("overrode", each) for each in decision.overrode))


def record(decisions: tuple[Decision, ...], undone: tuple[Undone, ...], say: Labels) -> list[Line]:
    """One line for each decision, oldest first, including those that were undone."""
    entries: list[tuple[Decision, Line]] = [(decision, ()) for decision in decisions]
    for each in undone:
        why = f"{say('reason')}: {each.reason}" if each.reason else ""
        entries.append((each.decision, line(Span(say("undone", each.by), "strong"), why)))
    return [
        line(Span(f"{decision.at:%Y-%m-%d %H:%M} UTC", "quiet"), in_words(decision, say), undoing)
        for decision, undoing in sorted(entries, key=lambda each: each[0].at)
    ]


def _particulars(decision: Decision, say: Labels) -> Iterator[Span]:
    """The details after a decision's headline: its sentences before and after, citations and reason."""

    def labelled(label: str, text: str) -> tuple[Span, Span]:
        return Span(f"{say(label)}:", "quiet"), Span(text)

    if not decision.sentences or decision.outcome in ("applied", "dismissed"):
        yield Span(decision.problem)
    for change in decision.sentences:
        old, new = (say("quotation", plain(text)) for text in (change.old, change.new))
        if change.new and change.new != change.old:
            yield from (*labelled("before", old), *labelled("now", new))
        else:
            gone = not change.new and decision.outcome != "dropped"
            yield from (Span(old), Span(f"({say('removed')})" if gone else "", "quiet"))
    if decision.cited:
        yield from labelled("edit_cites", "; ".join(decision.cited))
    if decision.outcome == "sent_back":
        yield from labelled("guidance", say("quotation", plain(decision.text)))
    if decision.reason:
        yield from labelled("reason", decision.reason)
