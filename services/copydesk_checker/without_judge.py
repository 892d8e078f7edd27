"""Rules on a checked document's claim where no model judges it.

It is supported by an exact match, or by the local entailment model if that is on. Shared words never
support it: they only choose the passages to show beside it.
"""

import asyncio
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from copydesk.contracts.draft import Claim
from copydesk.contracts.sources import Excerpt
from copydesk.contracts.verdict import CheckerIssue
from copydesk.quantities.reading import read_values
from copydesk.rules import Evidence, RuleResult, examine
from copydesk.rules.cell_match import match_cells
from copydesk.rules.cell_statement import read_statements
from copydesk.rules.results import Match
from copydesk.rules.sentence_match import match_sentence, sentences_of
from copydesk.service.job import Job, TaskFailure
from copydesk.service.library import Library
from copydesk.text import terms
from copydesk_checker.context import CheckContext
from copydesk_checker.entailment import DEFAULT_NLI_MODEL, NliUnavailable, entailment

PASS_ABOVE = 0.9
"""The probability of entailment above which the local model passes a claim."""
_WINDOWS = 2
_DECOYS = 2
_WINDOW_SENTENCES = 3
_UNJUDGED = "Nothing has judged whether the source says this."


class Ruled(NamedTuple):
    issues: list[CheckerIssue]
    checked_by: tuple[str, ...] = ()
    score: float | None = None
    arithmetic: tuple[str, ...] = ()


class Window(NamedTuple):
    """A few sentences of a passage, or one row, under its nearest heading."""

    text: str
    passage: Excerpt


def overlap(claim: str, passages: Sequence[Excerpt]) -> float:
    """The largest share of the claim's words that one passage has. It ranks claims, and decides nothing."""
    wanted = set(terms(claim))
    shared = (wanted.intersection(terms(f"{one.context} {one.passage.text}")) for one in passages)
    return round(max(map(len, shared), default=0) / max(len(wanted), 1), 4)


async def rule_without_judge(job: Job, check: CheckContext, claim: Claim, rules: RuleResult) -> Ruled:
    cited = check.cited(claim)
    if match := await _exact_match(job, check, claim):
        if not match.difference:
            return Ruled([], ("exact",), 1.0, match.arithmetic)
        rule = next((violation.rule for violation in rules.breaches), "figure")
        issue = check.on_claim(
            claim,
            "critical",
            match.difference,
            "Use the source's value.",
            rule=rule,
            source=match.passages[0],
            finding="contradicted",
        )
        return Ruled([issue])
    # With its evidence given whole, a value that is not there is not merely one that the search missed.
    if check.work.inline and rules.breaches:
        return Ruled([check.broken_rule(claim, violation) for violation in rules.breaches])
    problem, score = _UNJUDGED, None
    if model := job.settings.nli_model or (DEFAULT_NLI_MODEL if job.task.brief.nli else None):
        try:
            score, passed = await asyncio.to_thread(_by_entailment, model, claim.text, cited)
        except NliUnavailable as error:
            raise TaskFailure("setup", str(error)) from error
        if passed:
            return Ruled([], ("nli",), score)
        problem = "The local model did not find that the source says this."
    problem = " ".join([*(violation.message for violation in rules.breaches), problem])
    closest, *others = (passage.id for passage in cited)
    fix = "Compare it with the passage, or have a model judge it."
    issue = check.on_claim(
        claim, "major", problem, fix, source=closest, passages=tuple(others), finding="unjudged"
    )
    return Ruled([issue], score=score)


async def _exact_match(job: Job, check: CheckContext, claim: Claim) -> Match | None:
    cited, after = check.cited(claim), check.contexts[claim.id].after
    before = after[-1].text if after and not check.work.inline else ""
    evidence = [*map(Evidence.of, cited)]
    # The search puts the sentence's own section first. A match that is only in another section is unsure.
    match = match_sentence(claim.text, evidence[:1], before) and match_sentence(claim.text, evidence, before)
    if match or not (read_statements(claim.text) and any(passage.passage.table for passage in cited)):
        return match
    # Only the librarian sees all of a source's rows, and so whether another could be meant.
    rows = await Library(job).locate(claim.text, only={passage.source.sha256 for passage in cited})
    return match_cells(claim.text, [*map(Evidence.of, rows)])


def _by_entailment(model: str, claim: str, cited: Sequence[Excerpt]) -> tuple[float, bool]:
    """The claim's score, and whether one window both entails it and has all of its figures."""
    wanted = set(terms(claim))

    def closeness(window: Window) -> tuple[int, int]:
        return len(wanted.intersection(terms(window.text))), -len(window.text)

    best = [max(_windows(passage), key=closeness) for passage in cited]
    score = 0.0
    for window in sorted(best, key=closeness, reverse=True)[:_WINDOWS]:
        likelihood = entailment(model, window.text, claim)
        score = max(score, round(likelihood, 4))
        if (
            likelihood <= PASS_ABOVE
            or examine(claim, [Evidence(window.text, window.passage.context)]).breaches
        ):
            continue
        # A model that also passes the claim with a neighbouring figure has not read whose figure it is.
        if all(entailment(model, window.text, decoy) <= PASS_ABOVE for decoy in _decoys(claim, window.text)):
            return score, True
    return score, False


def _decoys(claim: str, window: str) -> Iterator[str]:
    """The claim with one of its figures replaced by another of that kind from the window, nearest first."""
    said, stated = read_values(claim), read_values(window).asserted
    own = {figure.number.value for figure in said.asserted}
    for figure in said.asserted:
        alike = [
            one for one in stated if (one.readings, bool(one.years)) == (figure.readings, bool(figure.years))
        ]
        place = next((one.start for one in alike if one.number.value == figure.number.value), 0)
        others = sorted(
            (one for one in alike if one.number.value not in own), key=lambda one: abs(one.start - place)
        )
        for other in others[:_DECOYS]:
            yield said.text[: figure.number.start] + other.digits + said.text[figure.number.end :]


def _windows(excerpt: Excerpt) -> Iterator[Window]:
    passage = excerpt.passage
    heading = "".join(f"{name}. " for name in passage.place.headings[-1:])
    said = sentences_of(passage.text) or (passage.text,)
    for start in range(max(1, len(said) - _WINDOW_SENTENCES + 1)):
        yield Window(heading + " ".join(said[start : start + _WINDOW_SENTENCES]), excerpt)
