"""Finding the passages that bear on a sentence, whether they back it or not. No model is involved."""

import asyncio
from collections.abc import Collection, Sequence

from copydesk.contracts.sources import Excerpt
from copydesk.rules import Breach, Evidence, Examination, examine
from copydesk.rules.binding.assertions import read_sentence
from copydesk.rules.binding.naming import named_in
from copydesk.rules.binding.outcomes import Binder, Outcome
from copydesk.rules.binding.periods import names_years_by_start
from copydesk.rules.wording import without_references
from copydesk.service.library import Library
from copydesk.text import best_sentence, terms

_CANDIDATES = 12
_MOST_CITED = 3
_MOST_LOOKED_FOR = 4


async def evidence_for(
    library: Library, text: str, *, about: str = "", only: Collection[str] = (), without: Collection[str] = ()
) -> list[Excerpt]:
    """`about` has the headings above the sentence. `only` and `without` name sources by SHA-256."""
    rows = await library.locate(text, only=only, without=without) if _names_a_figure(text) else ()
    chosen = _showing(text, rows, _outcomes(text, rows))
    if chosen and _examined(text, chosen).bound:
        return chosen
    hits = await library.search(f"{text} {about}", limit=_CANDIDATES, only=only, without=without)
    chosen, missing = await asyncio.to_thread(_choose, text, about, rows, hits)
    for breach in missing[:_MOST_LOOKED_FOR]:
        # The value counts for more than any one word, and the words then choose among those that have it.
        having = await library.search(breach.value, limit=2 * _CANDIDATES, only=only, without=without)
        chosen += await asyncio.to_thread(_stating, text, breach, chosen, [*hits, *having])
    return chosen


async def sole_evidence(library: Library, text: str) -> list[Excerpt]:
    """What backs each of the sentence's figures, if just one passage has its subject, measure and period."""
    if not _names_a_figure(text):
        return []
    pool = _distinct([*await library.locate(text), *await library.search(text, limit=_CANDIDATES)])
    outcomes = await asyncio.to_thread(_outcomes, text, pool)
    sole = all(
        each.verdict == "confirmed"
        and {f.evidence.id for f in each.rivals} == {f.evidence.id for f in each.facts}
        for each in outcomes
    )
    chosen = _showing(text, pool, outcomes)
    return chosen if sole and _examined(text, chosen).bound else []


def _names_a_figure(text: str) -> bool:
    return bool(read_sentence(without_references(text)).assertions)


def _examined(text: str, excerpts: Sequence[Excerpt]) -> Examination:
    return examine(text, [Evidence.of(each) for each in excerpts])


def _outcomes(text: str, excerpts: Sequence[Excerpt]) -> list[Outcome]:
    return Binder(
        read_sentence(without_references(text)), [Evidence.of(each) for each in excerpts]
    ).outcomes()


def _distinct(excerpts: Sequence[Excerpt]) -> list[Excerpt]:
    return [*{each.id: each for each in excerpts}.values()]


def _showing(text: str, pool: Sequence[Excerpt], outcomes: Sequence[Outcome]) -> list[Excerpt]:
    """The passages of the outcomes, and any that tell whose figures they are, or how years are named."""
    by_id = {each.id: each for each in pool}
    shown = _distinct([by_id[fact.evidence.id] for each in outcomes for fact in each.facts])
    subject = read_sentence(without_references(text)).subject
    unknown = subject - named_in(" ".join(f"{Evidence.of(e).about} {e.passage.text}" for e in shown), subject)
    sources = {each.source.key for each in shown}
    opening = (each for each in pool if each.source.key in sources and Evidence.of(each).opening)
    introducing = [each for each in opening if named_in(each.passage.text, unknown)]
    calendars = [
        each for each in pool if each.source.key in sources and names_years_by_start(each.passage.text)
    ]
    return _distinct([*shown, *introducing[:1], *calendars[:1]])


def _choose(
    text: str, about: str, rows: Sequence[Excerpt], hits: Sequence[Excerpt]
) -> tuple[list[Excerpt], list[Breach]]:
    """With the values that the chosen passages lack."""
    pool = _distinct([*rows, *hits])
    outcomes = [each for each in _outcomes(text, pool) if each.verdict != "unnamed"]
    chosen = _showing(text, pool, outcomes)
    sentence = read_sentence(without_references(text))
    from_cells = len(outcomes) == len(sentence.assertions) and not any(
        each.rests_on_prose for each in outcomes
    )
    if chosen and from_cells and any(each.verdict != "confirmed" for each in outcomes):
        return chosen, []
    if not (chosen and _examined(text, chosen).bound):
        chosen = _distinct([*chosen, *_covering(text, about, hits, chosen)])
    return chosen, [each for each in _examined(text, chosen).breaches if each.value]


def _covering(text: str, about: str, hits: Sequence[Excerpt], known: Sequence[Excerpt]) -> list[Excerpt]:
    """The fewest further passages that cover the sentence's words.

    Its figures choose nothing, or a wrong figure would fetch whichever passage happens to contain it.
    """
    wanted = _words(text).difference(*(terms(f"{each.passage.text} {each.context}") for each in known))
    headings = set(terms(about))
    by_id = {each.id: each for each in hits}
    said = {each.id: set(terms(each.passage.text)) for each in hits}
    around = {each.id: set(terms(f"{each.source.uri} {each.context}")) for each in hits}
    chosen: list[Excerpt] = []

    def gain(passage: str) -> float:
        implied = around[passage] - said[passage]
        return (
            len(wanted & said[passage]) + 0.9 * len(wanted & implied) + 0.3 * len(headings & around[passage])
        )

    while said and len(chosen) < _MOST_CITED:
        best = max(said, key=gain)
        if len(wanted & said[best]) < (2 if chosen else 1):
            break
        chosen.append(by_id[best])
        wanted -= said.pop(best) | around[best]
    return chosen


def _stating(text: str, lacked: Breach, chosen: Sequence[Excerpt], hits: Sequence[Excerpt]) -> list[Excerpt]:
    """The passage that has the lacking value and the most of the sentence's words, if that is enough."""
    wanted = _words(text) - set(terms(lacked.value))

    def shared(each: Excerpt) -> int:
        return len(wanted.intersection(terms(f"{best_sentence(text, each.passage.text)} {each.context}")))

    if lacked.contradicts:
        enough = max(map(shared, chosen), default=0)
    else:
        # A whole date is rare enough to be worth showing wherever it stands.
        enough = 0 if lacked.rule == "date" and not lacked.value.isdigit() else (len(wanted) + 1) // 2
    for each in sorted(_distinct(hits), key=shared, reverse=True):
        if shared(each) < enough:
            break
        if all(breach.value != lacked.value for breach in _examined(text, [*chosen, each]).breaches):
            return [] if each.id in {one.id for one in chosen} else [each]
    return []


def _words(text: str) -> set[str]:
    return {term for term in terms(text) if not term.isdigit()}
