"""Finds the passages that bear on a sentence, whether they back it or not. No model is involved."""

import asyncio
import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from copydesk.contracts.sources import Excerpt
from copydesk.quantities.figures import Figure
from copydesk.quantities.reading import read_values
from copydesk.rules.cell_statement import read_statements
from copydesk.rules.check import examine
from copydesk.rules.links import without_references
from copydesk.rules.results import Evidence
from copydesk.rules.sentence_match import match_sentence, sentences_of
from copydesk.rules.values import StatedValues, same_figure
from copydesk.service.library import Library
from copydesk.text import terms

_HITS = 30
_CLOSEST = 3
_MOST_FIGURES = 4
_OUTSIDE_THE_SENTENCE = 0.6
"""What a word counts for if it is elsewhere in the passage or its headings."""


async def evidence_for(
    library: Library, text: str, *, about: str = "", only: Collection[str] = (), without: Collection[str] = ()
) -> list[Excerpt]:
    """The cells or the sentence that match it exactly, or else the closest passages, the best first.

    `about` has the headings above the sentence. `only` and `without` name sources by SHA-256.
    """
    if read_statements(text) and (rows := await library.locate(text, only=only, without=without)):
        return [*rows]
    figures = [figure for figure in read_values(without_references(text)).asserted if not figure.years]
    queries = [f"{text} {about}", *map(_spellings, figures[:_MOST_FIGURES])]
    searches = (library.search(query, limit=_HITS, only=only, without=without) for query in queries)
    hits = {hit.id: hit for found in await asyncio.gather(*searches) for hit in found}
    return await asyncio.to_thread(_choose, text, about, figures, [*hits.values()])


def _spellings(figure: Figure) -> str:
    """A query for the figure itself, as prose or a table in thousands or millions would print it."""
    amount = figure.number.value * figure.readings[0].scale
    scaled = [amount / scale for scale in (1, 1e3, 1e6) if amount >= scale]
    return " ".join(
        dict.fromkeys([figure.digits, *(f"{value:{style}.12g}" for value in scaled for style in ("", ","))])
    )


def _choose(text: str, about: str, figures: Sequence[Figure], hits: Sequence[Excerpt]) -> list[Excerpt]:
    evidence = [Evidence.of(hit) for hit in hits]
    twins = [hit for hit, passage in zip(hits, evidence, strict=True) if match_sentence(text, [passage])]
    if twins and (own := _in_section(about, hits)) and not _in_section(about, twins):
        # The same words under another heading may be about another plan or product.
        twins.insert(0, own[0])
    elif (match := match_sentence(text, evidence)) and not match.difference:
        return [hit for hit in hits if hit.id in match.passages]
    # Every passage that has the sentence with some value comes first, so that the checker sees them all.
    ranked = {hit.id: hit for hit in (*twins, *_closest(text, about, figures, hits))}
    return [*ranked.values()][: max(_CLOSEST, len(twins))]


def _in_section(about: str, hits: Sequence[Excerpt]) -> list[Excerpt]:
    """The passages that stand under a heading with the same words as the sentence's own."""
    return [
        hit
        for hit in hits
        if any(f" {about}".casefold().endswith(f" {name}".casefold()) for name in hit.passage.place.headings)
    ]


def _closest(text: str, about: str, figures: Sequence[Figure], hits: Sequence[Excerpt]) -> Iterator[Excerpt]:
    """Ranks by the sentence's words and figures that each passage has, the rarer the better.

    The second place goes by words alone, since a wrong figure points away from the passage that decides.
    """
    wanted, headings = set(terms(text)), set(terms(about))
    in_figures = set(terms(" ".join(figure.digits for figure in figures)))
    held = {hit.id: _words_in(hit, wanted - in_figures) | _figures_in(hit, figures) for hit in hits}
    spread = Counter(key for shares in held.values() for key in shares)
    worth = {key: math.log(1 + len(hits) / count) for key, count in spread.items()}
    left = {hit.id: hit for hit in hits if held[hit.id].keys() & wanted}
    prior = {
        hit.id: 2 / (2 + rank) + 0.3 * len(headings.intersection(terms(f"{hit.source.uri} {hit.context}")))
        for rank, hit in enumerate(hits)
    }
    for place in range(min(_CLOSEST, len(left))):
        counted = wanted if place == 1 else worth.keys()
        gains = {
            hit: prior[hit] + sum(worth[key] * share for key, share in held[hit].items() if key in counted)
            for hit in left
        }
        yield left.pop(max(gains, key=gains.__getitem__))


def _words_in(hit: Excerpt, wanted: set[str]) -> dict[str, float]:
    passage = hit.passage
    around = f"{passage.text} {hit.context} {passage.table.title if passage.table else ''}"
    lines = [around] if passage.table else sentences_of(passage.text) or [around]
    nearest = max((wanted.intersection(terms(line)) for line in lines), key=len)
    return {
        word: 1 if word in nearest else _OUTSIDE_THE_SENTENCE for word in wanted.intersection(terms(around))
    }


def _figures_in(hit: Excerpt, figures: Sequence[Figure]) -> dict[str, float]:
    """A table's figure counts in any scale, since its caption may be far away."""
    stated = StatedValues([Evidence.of(hit)]).figures if figures else []
    scales = {1e3, 1e6} if hit.passage.table else set()
    return {f"={one.text}": 1 for one in figures if any(same_figure(one, other, scales) for other in stated)}


async def sole_evidence(library: Library, text: str) -> Excerpt | None:
    """The closest passage to the sentence, if it alone among the closest has all of the sentence's values."""
    found = await evidence_for(library, text)
    backing = [hit for hit in found if not examine(text, [Evidence.of(hit)]).breaches]
    return found[0] if found and backing == found[:1] else None
