"""Every rule, applied to one claim."""

import re
from collections.abc import Sequence
from dataclasses import replace

from copydesk.quantities.reading import Values, read_values
from copydesk.quantities.spelling import guess_language, tidy
from copydesk.quantities.units import language_code, vocabulary
from copydesk.rules.breach import Breach, Evidence, Examination
from copydesk.rules.calculations import Result, recompute
from copydesk.rules.comparison import Comparison, Lack, asserted
from copydesk.rules.quotations import quotations
from copydesk.rules.weighing import unbound, weigh
from copydesk.rules.wording import addresses, placeholders, without_addresses, without_references
from copydesk.text import sentences

LONG_SOURCE = 3000
MAX_FIGURES = 100

_POSITION = re.compile(r"\b(?:page|row|slide|line|paragraph|table)s? [0-9]+(?:[-–][0-9]+)?")


def breaches(
    claim: str,
    evidence: Sequence[Evidence],
    *,
    given: str = "",
    calculations: Sequence[str] = (),
    language: str = "en",
) -> list[Breach]:
    """The rules that a claim breaks.

    `given` is the user's request, whose figures the claim may repeat. `calculations` are the arithmetic
    behind its computed figures. `language` is the claim's; a source's own is guessed.
    """
    return [*examine(claim, evidence, given=given, calculations=calculations, language=language).breaches]


def examine(
    claim: str,
    evidence: Sequence[Evidence],
    *,
    given: str = "",
    calculations: Sequence[str] = (),
    language: str = "en",
    bind: bool = True,
) -> Examination:
    """The breaches, the doubts and the arithmetic. Without `bind`, a figure need only be in the evidence."""
    text = tidy(claim)
    contexts = [_POSITION.sub("", each.context) for each in evidence]
    sources = list(dict.fromkeys(filter(None, [*(each.text for each in evidence), *contexts, given])))
    found = [*placeholders(text, sources), *addresses(text, sources), *quotations(text, sources)]
    language = _language(text, sources, language)
    claimed = read_values(without_references(text), language)
    refused: list[Breach] = []
    values = Examination()
    if len(claimed.figures) > MAX_FIGURES:
        message = f"The claim has {len(claimed.figures)} figures; the limit is {MAX_FIGURES}."
        found.append(Breach("figure", message, "Split the claim."))
    elif asserted(claimed) or claimed.dates or claimed.versions or claimed.codes or calculations:
        sources = [without_addresses(source) for source in sources]
        lacking: list[Lack] = []
        results: list[Result] = []
        if calculations or not _plainly_stated(claimed, sources):
            stated = [read_values(source) for source in sources]
            results, refused = recompute(calculations, [figure for each in stated for figure in each.figures])
            lacking = [*Comparison(claimed, stated, results).lacking()]
        if bind and language == "en":
            values = weigh(claimed, evidence, lacking, Comparison(claimed, [read_values(given)], results))
        else:
            values = unbound(lacking)
    found += values.breaches
    if (found or values.doubts) and any(_copied(claim.strip(), each.text) for each in evidence):
        return Examination(tuple(refused))
    return replace(values, breaches=tuple(dict.fromkeys(refused + found)), bound=values.bound and not found)


def _plainly_stated(claim: Values, sources: Sequence[str]) -> bool:
    """Whether the lines that share the claim's digits settle it, which spares reading whole pages."""
    if max(map(len, sources), default=0) < LONG_SOURCE or claim.codes or claim.versions:
        return False
    spellings = {figure.digits for figure in asserted(claim)}
    spellings |= {figure.noun for figure in claim.figures if figure.bare and figure.noun and not figure.years}
    spellings |= {part for date in claim.dates for part in re.findall(r"[0-9]{4}|[^\W\d]{3}", date.text)}
    excerpts = []
    for source in sources:
        lines = (line for line in source.split("\n") if any(each in line for each in spellings))
        excerpts.append(read_values("\n".join(lines)))
        if excerpts[-1].words is not vocabulary(guess_language(source)):
            return False
    return Comparison(claim, excerpts).states_everything()


def _language(claim: str, sources: Sequence[str], named: str) -> str:
    """English is also the default, so it yields to clear signs of another language."""
    if (code := language_code(named)) != "en" or (guessed := guess_language(claim)) == "en":
        return code
    return guessed if guessed in map(guess_language, sources) else guess_language(claim, lead=3)


def _copied(claim: str, source: str) -> bool:
    """Whether the claim is whole sentences of the source. A mere slice could cut `$4` from `$4 million`."""
    if claim not in source:
        return False
    ours, theirs = sentences(claim), sentences(source)
    return claim in theirs or set(ours) <= set(theirs)
