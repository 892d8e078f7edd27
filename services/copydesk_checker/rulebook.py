"""The first layer of the fact check: what code can settle about a claim or a part. No model overrules it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import assert_never

from copydesk.contracts.draft import BEARS_NOTHING, Claim
from copydesk.contracts.verdict import CheckerIssue
from copydesk.rules import Breach, Evidence, Examination
from copydesk.rules.claims import examine_claim
from copydesk.rules.language import other_language
from copydesk.rules.series import NotOneSeries, values_of
from copydesk.text import count_words, sentences
from copydesk_checker.case import Case

_FRAGMENT_WORDS = 6
_LABEL_WORDS = 2
_TELLING_WORDS = 15
_REST_IT = "Rest it on facts of the draft, by their ids."


def examination(case: Case, claim: Claim) -> Examination:
    if unfounded := tuple(_footing(case, claim)):
        return Examination(unfounded)
    found = examine_claim(
        claim,
        cited=[Evidence.of(each) for each in case.cited(claim)],
        basis=[Evidence(each.text, each.under) for each in case.contexts[claim.id].basis],
        brief=case.brief,
        part=case.work.part,
        block=case.placed[claim.id].block,
        label=case.placed[claim.id].label,
        beneath=[Evidence.of(each) for each in case.passages(claim)],
    )
    return replace(found, breaches=found.breaches or (*_borrowed(case, claim), *_language(case, claim)))


def claim_issues(case: Case, claim: Claim, found: Examination) -> list[CheckerIssue]:
    return [
        case.on_claim(
            claim,
            "critical",
            each.message,
            each.fix,
            rule=each.rule,
            source=_shown_by(case, claim, each),
            finding="contradicted" if each.contradicts else "not_found",
        )
        for each in found.breaches
    ]


def notes(case: Case, claim: Claim, found: Examination) -> list[CheckerIssue]:
    """Its doubts, where there is no judge to rule on them. They break no rule, and only withhold support."""
    return [
        case.on_claim(
            claim,
            "minor",
            each.message,
            each.fix,
            rule="support",
            source=_shown_by(case, claim, each),
            finding="not_found",
        )
        for each in found.doubts
    ]


def _shown_by(case: Case, claim: Claim, breach: Breach) -> str | None:
    return breach.passage or next((each.id for each in case.cited(claim)), None)


def part_issues(case: Case) -> Iterator[CheckerIssue]:
    """An editor cannot pass by cutting its claims or relabelling them."""
    work = case.work
    claims = work.draft.claims.values()
    answered = {question for claim in claims if claim.kind == "fact" for question in claim.questions}
    for question in work.part.questions:
        if question.id in work.answered and question.id not in answered:
            problem = f"Research has findings on this, and no fact in the draft uses them: {question.text}"
            fix = "Answer it with facts that cite those findings' passages."
            yield case.on_part("major", problem, fix, rule="coverage", question_id=question.id)
    yield from _undrawn(case)
    quoted = " ".join(each.text for each in claims if each.quoted and each.citations)
    # English is also what a request has when it names no language, and a quotation is not translated.
    if case.brief.language != "en" and (other := other_language(quoted, case.brief.language)):
        problem = f"Its quotations are in {other}, and the report's language is {case.brief.language}."
        fix = "Accept them as they are, or use an engine that writes, since this one cannot translate."
        yield case.on_part("major", problem, fix, rule="language")
    # A sentence that is said again adds nothing.
    words = sum(map(count_words, {claim.text for claim in claims}))
    if words < work.min_words:
        problem = f"The part has {words} words, and needs at least {work.min_words}."
        fix = "Add facts from findings that are not used yet, and what follows from them. Do not pad."
        yield case.on_part("major", problem, fix, rule="length")


def _undrawn(case: Case) -> Iterator[CheckerIssue]:
    """Such cells are still true, so they are published as a table."""
    for chart in (each for each in case.work.draft.blocks if each.kind == "chart"):
        try:
            values_of(chart, case.brief.language)
        except NotOneSeries as refusal:
            if refusal.claim in case.unsettled:
                fix = "Give each cell as one figure, in the unit and on the basis of the others."
                yield case.on_claim(
                    refusal.claim, "minor", f"The chart is not drawn. {refusal}", fix, rule="chart"
                )


def _footing(case: Case, claim: Claim) -> Iterator[Breach]:
    """Whether the claim leans on what its kind requires, and that exists."""
    if missing := [each for each in claim.citations if each not in case.excerpts]:
        name = missing[0].removeprefix("unknown:")
        yield Breach(
            "citation",
            f"It cites {name}, which is no passage of the sources.",
            "Cite a passage that you were shown.",
        )
    yield from _needs_of_its_kind(case, claim)
    for each in claim.basis:
        if each not in case.claims or case.claims[each].kind in BEARS_NOTHING:
            yield Breach(
                "basis",
                f"It rests on {each.removeprefix('new:')}, which is not a fact of this report.",
                _REST_IT,
            )
    if _is_fragment(case, claim):
        yield Breach("fragment", "It is not a whole sentence.", "Say it in a whole sentence, or delete it.")
    if _circular(case, claim):
        yield Breach("basis", "It rests on itself.", _REST_IT)


def _needs_of_its_kind(case: Case, claim: Claim) -> Iterator[Breach]:
    match claim.kind:
        case "fact":
            if not (claim.citations or claim.basis):
                yield Breach(
                    "citation", _uncited(case, claim), "Cite a passage that states it, or delete it."
                )
        case "analysis":
            if not claim.basis:
                yield Breach("basis", "It is an analysis that rests on nothing.", _REST_IT)
        case "absence":
            if not any(case.work.searches.get(each) for each in claim.questions):
                problem = "It says that nothing was found, and names no question that was searched."
                yield Breach(
                    "absence", problem, "Give the id of the question that is left open, or delete it."
                )
        case "judgement":
            if claim.citations or claim.calculations or claim.quoted:
                problem = "It is advice, which cites, quotes and computes nothing."
                yield Breach("basis", problem, "Rest it on the facts that are its reasons, by their ids.")
        case "prose":
            pass
        case _:
            assert_never(claim.kind)


def _uncited(case: Case, claim: Claim) -> str:
    if statement := case.work.citing.get(claim.id):
        return f"It cites {', '.join(statement.links)}, which says nothing of it."
    return (
        "No source has anything on it." if case.work.mode == "audit" else "It is a fact that cites nothing."
    )


def _borrowed(case: Case, claim: Claim) -> Iterator[Breach]:
    """Only a source's words are a quotation. With no judge, a fact can be nothing but a copy."""
    beneath = [case.claims[each.id] for each in case.contexts[claim.id].basis]
    if claim.quoted and not claim.citations and not any(b.quoted and claim.text in b.text for b in beneath):
        yield Breach(
            "quotation", "It quotes words that are no source's.", "Repeat them with no quotation marks."
        )
    if case.engine.judges or case.work.mode != "full" or claim.kind != "fact" or claim.quoted:
        return
    repeats = claim.id not in case.work.vouched and any(claim.text == each.text for each in beneath)
    if not repeats and not any(claim.text in sentences(each.passage.text) for each in case.passages(claim)):
        problem = "No model judges this run, and these are not the words of what it rests on."
        yield Breach("quotation", problem, "Copy the words exactly.")


def _language(case: Case, claim: Claim) -> Iterator[Breach]:
    """One sentence can mislead the detector, so for a short one its whole block must agree."""
    if case.work.mode != "full" or case.engine.writes != "prose" or claim.id in case.work.vouched:
        return
    if case.placed[claim.id].block == "code":
        return
    wanted = case.brief.language
    if other := other_language(claim.text, wanted):
        [block] = [each for each in case.work.draft.blocks if claim in each.claims]
        around = block.claims if count_words(claim.text) < _TELLING_WORDS else [claim]
        if other_language(" ".join(each.text for each in around), wanted):
            problem = f"It is in {other}, and the report's language is {wanted}."
            yield Breach("language", problem, f"Say the same in the language {wanted}.")


def _is_fragment(case: Case, claim: Claim) -> bool:
    """A bare figure breaks no other rule, so a weak editor would cut a flagged sentence down to one."""
    in_prose = case.work.mode == "full" and case.placed[claim.id].block == "paragraph" and not claim.quoted
    words = count_words(claim.text)
    figure = words < _FRAGMENT_WORDS and any(map(str.isdigit, claim.text))
    # Some scripts end a sentence with no mark, and put no spaces between its words.
    label = words <= _LABEL_WORDS and claim.text.isascii()
    return in_prose and claim.text[-1].isalnum() and (figure or label)


def _circular(case: Case, claim: Claim) -> bool:
    beneath = list(claim.basis)
    for each in beneath:
        beneath += [b for b in (case.claims[each].basis if each in case.claims else ()) if b not in beneath]
    return claim.id in beneath
