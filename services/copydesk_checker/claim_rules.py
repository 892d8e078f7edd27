"""Applies the rules to a draft's claims and to the part as a whole. No model overrules them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import assert_never

from copydesk.contracts.draft import UNCITABLE_KINDS, Claim
from copydesk.contracts.verdict import CheckerIssue
from copydesk.rules import Evidence, RuleResult, Violation
from copydesk.rules.charts import NotOneSeries, values_of
from copydesk.rules.claims import examine_claim
from copydesk.rules.language import other_language
from copydesk.rules.sentence_match import is_copy
from copydesk.text import count_words
from copydesk_checker.context import CheckContext

_FRAGMENT_WORDS = 6
_LABEL_WORDS = 2
_TELLING_WORDS = 15
_REST_IT = "Rest it on facts of the draft, by their ids."


def apply_rules(check: CheckContext, claim: Claim) -> RuleResult:
    if lacking := tuple(_unfounded(check, claim)):
        return RuleResult(lacking)
    found = examine_claim(
        claim,
        cited=[Evidence.of(excerpt) for excerpt in check.cited(claim)],
        basis=check.contexts[claim.id].basis,
        brief=check.brief,
        part=check.work.part,
        block=check.placed[claim.id].block,
        label=check.placed[claim.id].label,
        beneath=[Evidence.of(excerpt) for excerpt in check.passages(claim)],
    )
    return replace(found, breaches=found.breaches or (*_not_a_copy(check, claim), *_language(check, claim)))


def claim_issues(check: CheckContext, claim: Claim, found: RuleResult) -> list[CheckerIssue]:
    """An issue for each broken rule that is final."""
    open_points = left_to_judge(check, found)
    return [
        check.broken_rule(claim, violation) for violation in found.breaches if violation not in open_points
    ]


def left_to_judge(check: CheckContext, found: RuleResult) -> list[Violation]:
    """The values that the evidence lacks and that fail no claim by themselves.

    An editor can cite another passage or show its arithmetic. The author of a checked document cannot.
    """
    if check.work.mode == "audit":
        return [violation for violation in found.breaches if violation.missing]
    judged = check.work.mode == "full" and check.engine.judges
    return [violation for violation in found.breaches if violation.in_words and judged]


def part_issues(check: CheckContext) -> Iterator[CheckerIssue]:
    """Issues with the part as a whole, so that an editor cannot pass by cutting or relabelling claims."""
    work = check.work
    claims = work.draft.claims.values()
    answered = {question for claim in claims for question in claim.answers}
    for question in work.part.questions:
        if question.id in work.answered and question.id not in answered:
            problem = f"Research has findings on this, and no fact in the draft uses them: {question.text}"
            fix = "Answer it with facts that cite those findings' passages."
            yield check.on_part("major", problem, fix, rule="coverage", question_id=question.id)
    yield from _chart_issues(check)
    quoted = " ".join(claim.text for claim in claims if claim.quoted and claim.citations)
    # English is also what a request has when it names no language, and a quotation is not translated.
    if check.brief.language != "en" and (other := other_language(quoted, check.brief.language)):
        problem = f"Its quotations are in {other}, and the report's language is {check.brief.language}."
        fix = "Accept them as they are, or use an engine that writes, since this one cannot translate."
        yield check.on_part("major", problem, fix, rule="language")
    words = sum(count_words(claim.text) for claim in claims)
    if 0 < work.max_words < words:
        problem = f"It has {words} words, and its limit is {work.part.words}."
        yield check.on_part(
            "major", problem, "Delete the sentences that help the reader least.", rule="length"
        )


def _chart_issues(check: CheckContext) -> Iterator[CheckerIssue]:
    """A minor issue for each chart that cannot be drawn. Its cells are then published as a table."""
    for chart in (block for block in check.work.draft.blocks if block.kind == "chart"):
        try:
            values_of(chart, check.brief.language)
        except NotOneSeries as refusal:
            if refusal.claim in check.unsettled:
                fix = "Give each cell as one figure, in the unit and on the basis of the others."
                yield check.on_claim(
                    refusal.claim, "minor", f"The chart is not drawn. {refusal}", fix, rule="chart"
                )


def _unfounded(check: CheckContext, claim: Claim) -> Iterator[Violation]:
    """Checks that the claim cites or rests on what its kind requires, and that this exists."""
    if missing := [citation for citation in claim.citations if citation not in check.excerpts]:
        name = missing[0].removeprefix("unknown:")
        yield Violation(
            "citation",
            f"It cites {name}, which is no passage of the sources.",
            "Cite a passage that you were shown.",
        )
    yield from _needs_of_its_kind(check, claim)
    # A conclusion that cites passages of its own outlasts a fact that was deleted.
    for each in (ground for ground in claim.basis if ground in check.claims or not claim.citations):
        if each not in check.claims or check.claims[each].kind in UNCITABLE_KINDS:
            yield Violation(
                "basis",
                f"It rests on {each.removeprefix('new:')}, which is not a fact of this report.",
                _REST_IT,
            )
    if _is_fragment(check, claim):
        yield Violation(
            "fragment", "It is not a whole sentence.", "Say it in a whole sentence, or delete it."
        )
    if claim.rests_on(claim.id, check.claims):
        yield Violation("basis", "It rests on itself.", _REST_IT)


def _needs_of_its_kind(check: CheckContext, claim: Claim) -> Iterator[Violation]:
    match claim.kind:
        case "fact":
            if not (claim.citations or claim.basis):
                yield Violation(
                    "citation", _uncited(check, claim), "Cite a passage that states it, or delete it."
                )
        case "analysis":
            if not (claim.basis or claim.citations or claim.calculations):
                yield Violation("basis", "It is an analysis that rests on nothing.", _REST_IT)
        case "absence":
            if not any(check.work.searches.get(question) for question in claim.questions):
                problem = "It says that nothing was found, and names no question that was searched."
                yield Violation(
                    "absence", problem, "Give the id of the question that is left open, or delete it."
                )
        case "judgement":
            if claim.citations or claim.calculations or claim.quoted:
                problem = "It is advice, which cites, quotes and computes nothing."
                yield Violation("basis", problem, "Rest it on the facts that are its reasons, by their ids.")
        case "assumption":
            if not check.work.part.authored:
                yield Violation("basis", "Only the author of a whole report may assume a figure.", _REST_IT)
        case "prose":
            pass
        case _:
            assert_never(claim.kind)


def _uncited(check: CheckContext, claim: Claim) -> str:
    if statement := check.work.citing.get(claim.id):
        return f"It cites {', '.join(statement.links)}, which says nothing of it."
    return (
        "No source has anything on it." if check.work.mode == "audit" else "It is a fact that cites nothing."
    )


def _not_a_copy(check: CheckContext, claim: Claim) -> Iterator[Violation]:
    """Checks that a quotation has a source and that, with no judge, a fact is a copy of its source."""
    beneath = [check.claims[each.id] for each in check.contexts[claim.id].basis]
    if claim.quoted and not claim.citations and not any(b.quoted and claim.text in b.text for b in beneath):
        yield Violation(
            "quotation", "It quotes words that are no source's.", "Repeat them with no quotation marks."
        )
    if check.engine.judges or check.work.mode != "full" or claim.kind != "fact" or claim.quoted:
        return
    repeats = claim.id not in check.work.vouched and any(claim.text == each.text for each in beneath)
    if not repeats and not any(is_copy(claim.text, one.passage.text) for one in check.passages(claim)):
        problem = "No model judges this run, and these are not the words of what it rests on."
        yield Violation("quotation", problem, "Copy the words exactly.")


def _language(check: CheckContext, claim: Claim) -> Iterator[Violation]:
    """Checks the claim's language. A short one can mislead the detector, so its whole block must agree."""
    if check.work.mode != "full" or check.engine.writes != "prose" or claim.id in check.work.vouched:
        return
    if check.placed[claim.id].block == "code":
        return
    wanted = check.brief.language
    if other := other_language(claim.text, wanted):
        [block] = [block for block in check.work.draft.blocks if claim in block.claims]
        around = block.claims if count_words(claim.text) < _TELLING_WORDS else [claim]
        if other_language(" ".join(claim.text for claim in around), wanted):
            problem = f"It is in {other}, and the report's language is {wanted}."
            yield Violation("language", problem, f"Say the same in the language {wanted}.")


def _is_fragment(check: CheckContext, claim: Claim) -> bool:
    """Whether it is a bare figure or label, to which a weak editor would cut a flagged sentence down."""
    in_prose = check.work.mode == "full" and check.placed[claim.id].block == "paragraph" and not claim.quoted
    words = count_words(claim.text)
    figure = words < _FRAGMENT_WORDS and any(map(str.isdigit, claim.text))
    # Some scripts end a sentence with no mark, and put no spaces between its words.
    label = words <= _LABEL_WORDS and claim.text.isascii()
    return in_prose and claim.text[-1].isalnum() and (figure or label)
