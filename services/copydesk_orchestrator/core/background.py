"""Putting on record what a decision was about, before it changes the text."""

from collections.abc import Sequence

from copydesk.contracts.events import ReviewDecided
from copydesk.contracts.review import ReviewItem
from copydesk.runs.state import RunState


def with_background(
    state: RunState, decided: ReviewDecided, claims: Sequence[str], items: Sequence[ReviewItem] = ()
) -> ReviewDecided:
    """Add to a decision the text that it is about, so that the record can show it after the text changes."""
    known = state.claims
    dropped = claims if decided.decision.action == "drop" and not decided.dismisses else ()
    questions = (
        question for key in dropped if known[key].kind == "fact" for question in known[key].questions
    )
    more: dict[str, object] = {"questions": tuple(dict.fromkeys(questions))}
    if items:
        more["problem"] = " ".join(dict.fromkeys(item.problem for item in items))
    background = decided.described({key: known[key].text for key in claims}).model_copy(update=more)
    return decided.model_copy(update={"background": background})
