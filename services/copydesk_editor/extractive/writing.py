"""Laying quoted sentences out as a part, and swapping them when one is flagged."""

from collections.abc import Sequence

from copydesk.bus.job import Job
from copydesk.bus.library import Library
from copydesk.contracts.draft import Claim, Draft, Edit, Patch
from copydesk.contracts.plan import Answer, Finding, Question
from copydesk.contracts.tasks import Brief, ReviseWork, WriteWork
from copydesk.contracts.verdict import CheckerIssue
from copydesk.text import mentions, terms
from copydesk_editor.extractive.quotable import quotable
from copydesk_editor.extractive.research import answer
from copydesk_editor.layout import Layout

_A_PARAGRAPH = 4


def quote(finding: Finding, *questions: str) -> Claim:
    return Claim(
        id="", kind="fact", text=finding.text, citations=finding.citations, questions=questions, quoted=True
    )


def headline(question: Question, found: Answer, brief: Brief) -> Finding | None:
    """The finding that is kept for the summary, so that the report says nothing twice."""
    if len(found.findings) < 2 or brief.grades or (brief.dimensions and not question.dimension):
        return None
    return found.findings[0]


def write(work: WriteWork, brief: Brief) -> Draft:
    layout = Layout(work.part.id)
    layout.heading(work.part.title, 2)
    answers = {each.question: each for each in work.answers}
    said: set[str] = set()
    for question in work.part.questions:
        found = answers[question.id]
        kept = headline(question, found, brief) if work.stitched else None
        findings = [each for each in found.findings if each != kept and each.text not in said]
        if found.findings and not findings:
            continue
        if question.topic and len(work.part.questions) > 1:
            layout.heading(question.topic, 3)
        if not findings:
            text = f"Nothing was found in the sources on “{question.text}”."
            layout.add("paragraph", [Claim(id="", kind="absence", text=text, questions=(question.id,))])
        for paragraph in _paragraphs(findings):
            layout.add("paragraph", (quote(each, *_answered_by(each, work.answers)) for each in paragraph))
        said |= {each.text for each in findings}
    return layout.draft()


def _answered_by(finding: Finding, answers: Sequence[Answer]) -> list[str]:
    return [each.question for each in answers if finding.text in (other.text for other in each.findings)]


def _paragraphs(findings: list[Finding]) -> list[list[Finding]]:
    """Sentences of one source stay together and in its order, with the best source first."""
    places = {each: each.citations[0].partition(":") for each in findings}
    sources = list(dict.fromkeys(source for source, _, _ in places.values()))
    ordered = sorted(findings, key=lambda each: (sources.index(places[each][0]), int(places[each][2])))
    count = -(-len(ordered) // _A_PARAGRAPH)
    return [ordered[n * len(ordered) // count : (n + 1) * len(ordered) // count] for n in range(count)]


async def revise(job: Job, work: ReviseWork) -> Patch:
    taken = {each.claim.text for each in work.established} | {
        each.text for each in work.draft.claims.values()
    }
    edits = [await _fix(job, work, issue, taken) for issue in work.issues]
    return Patch(edits=tuple(filter(None, edits)))


async def _fix(job: Job, work: ReviseWork, issue: CheckerIssue, taken: set[str]) -> Edit | None:
    claims = work.draft.claims
    if issue.claim_id:
        old = claims[issue.claim_id]
        new = await _replacement(job, work, issue, old)
        return Edit(op="replace", target=old.id, claims=(new,)) if new else Edit(op="delete", target=old.id)
    question = next((each for each in work.part.questions if each.id == issue.question_id), None)
    if issue.rule == "keyword":
        question = Question(id="", text=issue.current_text, subject=work.part.subject)
    if question is None:
        return None
    found = [each for each in (await answer(job, question, 5, taken)).findings if each.text not in taken]
    if issue.rule == "keyword":
        found = [each for each in found if mentions(each.text, issue.current_text)]
    if not found:
        return None
    new = quote(found[0], *filter(None, [question.id]))
    return Edit(op="insert_paragraph", target=list(claims)[-1], claims=(new,))


async def _replacement(job: Job, work: ReviseWork, issue: CheckerIssue, old: Claim) -> Claim | None:
    """The chosen passage's nearest sentence, or the present text of the claim that this one repeats."""
    if issue.source and (chosen := (await Library(job).read([issue.source])).get(issue.source)):
        wanted = set(terms(old.text))
        text = max(
            quotable(chosen.passage) or [chosen.passage.text], key=lambda s: len(wanted & set(terms(s)))
        )
        return quote(Finding(text=text, citations=(chosen.id,)))
    beneath = [each.claim for each in work.established if each.claim.id in old.basis]
    if beneath:
        text = beneath[0].text if old.kind == "fact" else old.text
        return old.model_copy(update={"text": text, "basis": tuple(each.id for each in beneath)})
    if any(each.claim.id == old.id and each.label for each in work.draft.placed()):
        return Claim(id="", kind="prose", text="—")
    return None
