"""Every rule, applied to one claim."""

import re
from collections.abc import Sequence

from copydesk.rules.breach import Breach, Evidence
from copydesk.rules.calculations import recompute
from copydesk.rules.comparison import Comparison
from copydesk.rules.quotations import quotations
from copydesk.rules.spelling import tidy
from copydesk.rules.units import language_code
from copydesk.rules.values import read_values
from copydesk.rules.wording import addresses, placeholders, without_addresses, without_references
from copydesk.text import sentences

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
    text = tidy(claim)
    contexts = [_POSITION.sub("", each.context) for each in evidence]
    sources = list(dict.fromkeys(filter(None, [*(each.text for each in evidence), *contexts, given])))
    found = [*placeholders(text, sources), *addresses(text, sources), *quotations(text, sources)]
    claimed = read_values(without_references(text), language_code(language))
    refused: list[Breach] = []
    figures = any(not figure.number.implied for figure in claimed.figures)
    if figures or claimed.dates or claimed.versions or claimed.codes or calculations:
        stated = [read_values(without_addresses(source)) for source in sources]
        results, refused = recompute(calculations, [figure for each in stated for figure in each.figures])
        found += Comparison(claimed, stated, results).breaches()
    if found and any(_copied(claim.strip(), each.text) for each in evidence):
        return refused
    return list(dict.fromkeys(refused + found))


def _copied(claim: str, source: str) -> bool:
    """Whether the claim is whole sentences of the source. A mere slice could cut `$4` from `$4 million`."""
    if claim not in source:
        return False
    ours, theirs = sentences(claim), sentences(source)
    return claim in theirs or set(ours) <= set(theirs)
