"""Finding the passages of other sources that may speak of the same thing as a claim."""

from typing import NamedTuple

from copydesk.contracts.draft import Claim
from copydesk.contracts.sources import Excerpt
from copydesk.rules.conflicts.topics import concepts
from copydesk.rules.names import proper_names
from copydesk.service.library import Library
from copydesk.text import mentions, sentences
from copydesk_checker.case import Case

_RIVALS = 6
_BEST = 12
_NEWS = 3
_SHARED, _PLENTY_SHARED = 0.4, 5
EVERY_SIDE = 30


class Rivals(NamedTuple):
    news: list[Excerpt]
    """From a source that was added, or that a person chose over the claim's own. The judge must see them."""
    others: list[Excerpt]


async def rivals_of(case: Case, claim: Claim, library: Library) -> Rivals:
    """For an absence, the passages that may answer its question."""
    work = case.work
    if claim.kind == "absence":
        for each in (each for each in work.part.questions if each.id in claim.questions):
            return Rivals(
                [], [*await library.search(each.text, limit=2, subject=each.subject, kinds=each.kinds)]
            )
    if not claim.citations or work.inline:
        return Rivals([], [])
    hits = await search(case, claim, library, _BEST if work.against else _RIVALS)
    chosen = [
        case.excerpts[won] for won, lost in work.decided if lost in claim.citations and won in case.excerpts
    ]
    fresh = await _fresh(case, claim, library, hits) if work.against else []
    news = {each.id: each for each in (*chosen, *fresh) if each.id not in claim.citations}
    met = {*claim.citations, *news, *(each.id for each in hits)}
    outvoted = {lost for won, lost in work.decided if won in met}
    others = [each for each in hits[:_RIVALS] if each.id not in news and each.id not in outvoted]
    # What has passed, or been accepted, was already held against the old sources.
    settled = claim.id in work.passed or claim.id in work.vouched
    return Rivals([each for each in news.values() if each.id not in outvoted], [] if settled else others)


def on_the_same_point(case: Case, claim: Claim, found: list[Excerpt]) -> list[Excerpt]:
    """Those with a sentence that has enough of the claim's telling words to be able to contradict it."""
    context = case.contexts[claim.id]
    ours = set(concepts(f"{claim.text} {context.label}")) - set(concepts(" ".join(case.brief.subjects)))

    def speaks(other: Excerpt) -> bool:
        heading = set(concepts(other.passage.locator.rpartition(" > ")[2]))
        said = (heading.union(concepts(each)) for each in sentences(other.passage.text))
        return any(len(ours & each) >= min(_SHARED * len(ours), _PLENTY_SHARED) for each in said)

    return found if claim.kind == "absence" else [*filter(speaks, found)]


async def search(
    case: Case, claim: Claim, library: Library, limit: int, only: tuple[str, ...] = ()
) -> list[Excerpt]:
    context = case.contexts[claim.id]
    said = f"{claim.text} {context.label}"
    subject = _subject(case, claim)
    # Figures are left out of the search, since a rival has other ones.
    query = " ".join(word for word in said.split() if word[0].isalpha()) or said
    referred = " ".join(_names(each.text) for each in context.as_ground().after[-1:])
    origins = {sha for each in case.cited(claim) for sha in (each.source.sha256, each.source.copy_of) if sha}
    hits = await library.search(
        f"{subject} {referred} {query}", limit=limit, subject=subject, without=origins, only=only
    )
    return [each for each in hits if each.source.copy_of not in origins]


async def _fresh(case: Case, claim: Claim, library: Library, best: list[Excerpt]) -> list[Excerpt]:
    """New passages that are among the best on the claim, or that name all that it names."""
    against = case.work.against
    names = _names(claim.text).split() or _subject(case, claim).split()
    ranked = {each.id for each in best}

    def bears(other: Excerpt) -> bool:
        text = f"{other.source.uri} {other.context} {other.passage.text}"
        named = [mentions(text, name) for name in names]
        if other.source.sha256 in against:
            return other.id in ranked or (bool(named) and all(named))
        # One changed price among many like pages ranks well for them all, and is news only for its own.
        elsewhere = bool(named) and not any(named) and bool(proper_names(other.passage.text))
        return other.id in against and other.id in ranked and not elsewhere

    hits = await search(case, claim, library, _RIVALS, only=tuple(each[:16] for each in against))
    return [each for each in hits if bears(each)][:_NEWS]


def _subject(case: Case, claim: Claim) -> str:
    said = f"{claim.text} {case.contexts[claim.id].label}"
    return next((each for each in case.brief.subjects if mentions(said, each)), case.work.part.subject)


def _names(text: str) -> str:
    """With the opening word, whose capital may or may not mark a name."""
    found = [each[0] for each in proper_names(f"and {text}")]
    return " ".join(dict.fromkeys(found))
