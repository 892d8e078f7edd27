"""Finds the passages of other sources that may speak of the same thing as a claim."""

from typing import NamedTuple

from copydesk.contracts.draft import Claim
from copydesk.contracts.sources import Excerpt
from copydesk.rules.conflicts import may_conflict
from copydesk.rules.names import proper_names
from copydesk.service.library import Library
from copydesk.text import mentions, sentences, terms
from copydesk_checker.context import CheckContext

_NEAREST = 6
_BEST = 12
_NEWS = 3
_SHARED_WITH_A_VALUE, _SHARED_WITHOUT = 0.5, 0.75
EVERY_SIDE = 30


class OtherPassages(NamedTuple):
    news: list[Excerpt]
    """From a source that was added, or that a person chose over the claim's own. The judge must see them."""
    others: list[Excerpt]


async def other_passages(check: CheckContext, claim: Claim, library: Library) -> OtherPassages:
    """Passages of other sources on the same point or, for an absence, those that may answer its question."""
    work = check.work
    if claim.kind == "absence":
        for question in (each for each in work.part.questions if each.id in claim.questions):
            return OtherPassages(
                [],
                [
                    *await library.search(
                        question.text, limit=2, subject=question.subject, kinds=question.kinds
                    )
                ],
            )
    if not claim.citations or work.inline:
        return OtherPassages([], [])
    hits = await search(check, claim, library, _BEST if work.against else _NEAREST)
    chosen = [
        check.excerpts[won] for won, lost in work.decided if lost in claim.citations and won in check.excerpts
    ]
    fresh = await _fresh(check, claim, library, hits) if work.against else []
    news = {excerpt.id: excerpt for excerpt in (*chosen, *fresh) if excerpt.id not in claim.citations}
    met = {*claim.citations, *news, *(excerpt.id for excerpt in hits)}
    outvoted = {lost for won, lost in work.decided if won in met}
    others = [excerpt for excerpt in hits[:_NEAREST] if excerpt.id not in news and excerpt.id not in outvoted]
    # What has passed, or been accepted, was already held against the old sources.
    settled = claim.id in work.passed or claim.id in work.vouched
    return OtherPassages(
        [excerpt for excerpt in news.values() if excerpt.id not in outvoted], [] if settled else others
    )


def worth_comparing(check: CheckContext, claim: Claim, found: list[Excerpt]) -> list[Excerpt]:
    """Those with a sentence that could contradict the claim, which are all that the judge is shown.

    It has another value and half of the claim's words, or nearly all of its words and is no copy of it.
    """
    said = f"{claim.text} {check.contexts[claim.id].label}"
    ours = {word for word in terms(said) if word.isalpha()} - set(terms(" ".join(check.brief.subjects)))

    def could_contradict(other: Excerpt) -> bool:
        heading = set(terms(" ".join(other.passage.place.headings[-1:])))
        for sentence in sentences(other.passage.text):
            shared = len(ours & heading.union(terms(sentence))) / max(len(ours), 1)
            needed = _SHARED_WITH_A_VALUE if may_conflict(claim.text, sentence) else _SHARED_WITHOUT
            if shared >= needed and sentence != claim.text:
                return True
        return False

    return found if claim.kind == "absence" else [*filter(could_contradict, found)]


async def search(
    check: CheckContext, claim: Claim, library: Library, limit: int, only: tuple[str, ...] = ()
) -> list[Excerpt]:
    context = check.contexts[claim.id]
    said = f"{claim.text} {context.label}"
    subject = check.subject_of(claim)
    # Figures are left out of the search, since a conflicting passage has other ones.
    query = " ".join(word for word in said.split() if word[0].isalpha()) or said
    referred = " ".join(_names(sentence.text) for sentence in context.as_support().after[-1:])
    origins = {
        sha
        for excerpt in check.cited(claim)
        for sha in (excerpt.source.sha256, excerpt.source.copy_of)
        if sha
    }
    hits = await library.search(
        f"{subject} {referred} {query}", limit=limit, subject=subject, without=origins, only=only
    )
    return [excerpt for excerpt in hits if excerpt.source.copy_of not in origins]


async def _fresh(check: CheckContext, claim: Claim, library: Library, best: list[Excerpt]) -> list[Excerpt]:
    """New passages that are among the best on the claim, or that name all that it names."""
    against = check.work.against
    names = _names(claim.text).split() or check.subject_of(claim).split()
    ranked = {excerpt.id for excerpt in best}

    def bears(other: Excerpt) -> bool:
        text = f"{other.source.uri} {other.context} {other.passage.text}"
        named = [mentions(text, name) for name in names]
        if other.source.sha256 in against:
            return other.id in ranked or (bool(named) and all(named))
        # One changed price among many like pages ranks well for them all, and is news only for its own.
        elsewhere = bool(named) and not any(named) and bool(proper_names(other.passage.text))
        return other.id in against and other.id in ranked and not elsewhere

    hits = await search(check, claim, library, _NEAREST, only=tuple(each[:16] for each in against))
    return [excerpt for excerpt in hits if bears(excerpt)][:_NEWS]


def _names(text: str) -> str:
    """The proper names of a text. Its opening word counts, although its capital may mark none."""
    found = [match[0] for match in proper_names(f"and {text}")]
    return " ".join(dict.fromkeys(found))
