"""Putting on record what a decision was about, before it changes the text."""

from collections.abc import Sequence

from copydesk.contracts.events import Background, ReviewDecided
from copydesk.contracts.review import ReviewItem
from copydesk.contracts.sources import Excerpt
from copydesk.runs.state import RunState


def with_background(
    state: RunState, decided: ReviewDecided, claims: Sequence[str], items: Sequence[ReviewItem] = ()
) -> ReviewDecided:
    items, known = [decided.item] if decided.item else items, state.claims
    sides = decided.item.conflict.sides if decided.item and decided.item.conflict else ()
    names = {each.id: _name(each, sides) for each in sides}
    dropped = claims if decided.decision.action == "drop" and not decided.dismisses else ()
    answered = (each for key in dropped if known[key].kind == "fact" for each in known[key].questions)
    background = Background(
        sentences={each: known[each].text for each in claims},
        problem=" ".join(dict.fromkeys(each.problem for each in items)),
        questions=tuple(dict.fromkeys(answered)),
        chosen=names[decided.sides[0]] if decided.sides else "",
        rejected=tuple(dict.fromkeys(names[each] for each in decided.sides[1:])),
    )
    return decided.model_copy(update={"background": background})


def _name(side: Excerpt, sides: Sequence[Excerpt]) -> str:
    """A source that disagrees with itself is named with the place."""
    alone = sum(each.source.uri == side.source.uri for each in sides) == 1
    return (
        side.source.uri
        if alone or not side.passage.locator
        else f"{side.source.uri} ({side.passage.locator})"
    )
