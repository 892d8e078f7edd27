"""Every rule, applied to one claim."""

from collections.abc import Sequence

from copydesk.contracts.draft import NamedCell
from copydesk.quantities.reading import read_values
from copydesk.quantities.spelling import guess_language, tidy
from copydesk.quantities.units import language_code
from copydesk.rules.calculations import recompute
from copydesk.rules.cell_match import match_cells
from copydesk.rules.links import addresses, placeholders, without_references
from copydesk.rules.named_cells import check_named_cells, check_unnamed_cells
from copydesk.rules.quotations import quotations
from copydesk.rules.results import Evidence, RuleResult, Violation
from copydesk.rules.sentence_match import is_copy
from copydesk.rules.values import StatedValues, missing_values

MAX_FIGURES = 100


def breaches(
    claim: str,
    evidence: Sequence[Evidence],
    *,
    given: str = "",
    calculations: Sequence[str] = (),
    language: str = "en",
) -> list[Violation]:
    """Return a `Violation` for each rule that a claim breaks.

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
    cells: Sequence[NamedCell] = (),
) -> RuleResult:
    """Like `breaches`, but also returns doubts and arithmetic. `cells` are those that the writer named."""
    stated = StatedValues(evidence, given)
    results, refused = recompute(calculations, stated.figures) if calculations else ([], [])
    if any(is_copy(claim, passage.text) for passage in evidence):
        return RuleResult(tuple(refused))
    text, sources = tidy(claim), stated.texts
    found = [*refused, *placeholders(text, sources), *addresses(text, sources), *quotations(text, sources)]
    language = _language(text, sources, language)
    claimed = read_values(without_references(text), language)
    if len(claimed.figures) > MAX_FIGURES:
        message = f"The claim has {len(claimed.figures)} figures; the limit is {MAX_FIGURES}."
        return RuleResult((*found, Violation("figure", message, "Split the claim.")))
    found += check_named_cells(claim, cells, evidence, language)
    if (match := match_cells(claim, evidence)) and not match.difference:
        return RuleResult(tuple(dict.fromkeys(found)), arithmetic=match.arithmetic)
    missing = [*missing_values(claimed, stated, results)]
    found += [violation for violation, is_breach in missing if is_breach]
    if not found and not calculations:
        found += check_unnamed_cells(claimed, cells, evidence)
    doubts = (violation for violation, is_breach in missing if not is_breach)
    return RuleResult(tuple(dict.fromkeys(found)), tuple(dict.fromkeys(doubts)))


def _language(claim: str, sources: Sequence[str], named: str) -> str:
    """The claim's language. English is also the default, so it yields to clear signs of another."""
    if (code := language_code(named)) != "en" or (guessed := guess_language(claim)) == "en":
        return code
    return guessed if guessed in map(guess_language, sources) else guess_language(claim, lead=3)
