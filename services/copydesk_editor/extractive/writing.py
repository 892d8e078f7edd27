"""Laying quoted sentences out as a part."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from copydesk.contracts.draft import Claim, Draft
from copydesk.contracts.plan import ANSWERS, Answer, Finding, Outline, Question
from copydesk.contracts.tasks import Brief, Established, WriteWork
from copydesk_editor.extractive.exhibits import Exhibit
from copydesk_editor.layout import Layout

_A_PARAGRAPH = 4


def quote(finding: Finding, *questions: str) -> Claim:
    return Claim(
        id="", kind="fact", text=finding.text, citations=finding.citations, questions=questions, quoted=True
    )


def restated(established: Sequence[Established], question: str) -> Claim:
    """A table cell from the parts' first fact on the question."""
    for each in established:
        if each.claim.kind == "fact" and question in each.claim.questions:
            return each.claim.model_copy(update={"id": "", "citations": (), "basis": (each.claim.id,)})
    return Claim(id="", kind="absence", text="Not found", questions=(question,))


def headline(question: Question, found: Answer, brief: Brief, outline: Outline) -> Finding | None:
    """The finding that is kept for the summary, so that the report says nothing twice.

    The user's own questions are answered where they stand, and no key points come before them.
    """
    if question.typed or (not question.dimension and any(each.part == ANSWERS for each in outline.entries)):
        return None
    if len(found.findings) < 2 or brief.grades or (brief.dimensions and not question.dimension):
        return None
    return found.findings[0]


def write(work: WriteWork, brief: Brief, exhibits: Mapping[str, Exhibit] | None = None) -> Draft:
    layout = Layout(work.part.id)
    layout.heading(work.part.title, 2)
    answers = {each.question: each for each in work.answers}
    said: set[str] = set()
    for question in work.part.questions:
        found, exhibit = answers[question.id], (exhibits or {}).get(question.id)
        if question.typed:
            _answer(
                layout,
                question,
                found,
                headed=len(work.part.questions) > 1 or question.text != brief.question,
            )
            if exhibit and exhibit.block.kind == "chart":
                exhibit.add_to(layout)
            continue
        kept = headline(question, found, brief, work.outline) if work.stitched else None
        findings = [each for each in found.findings if each != kept and each.text not in said]
        if found.findings and not findings:
            continue
        if question.topic and len(work.part.questions) > 1:
            layout.heading(question.topic, 3)
        if not findings:
            layout.add("paragraph", [_not_found(question, question.text)])
        # A table takes the place of its rows, but some sentence must still answer the question.
        apart = [each for each in findings if not (exhibit and exhibit.passages & set(each.citations))]
        for paragraph in _paragraphs(apart or findings[:1]):
            layout.add("paragraph", (quote(each, *_answered_by(each, work.answers)) for each in paragraph))
        if exhibit:
            exhibit.add_to(layout)
        said |= {each.text for each in findings}
    return layout.draft()


def _answer(layout: Layout, question: Question, found: Answer, *, headed: bool) -> None:
    """The best quotation comes first, and a list stays one."""
    if headed and question.topic:
        layout.heading(question.topic, 3)
    for listed, findings in groupby(found.findings, key=lambda each: each.listed):
        for group in [[*findings]] if listed else [[each] for each in findings]:
            layout.add("list" if listed else "paragraph", (quote(each, question.id) for each in group))
    open_points = found.unknown if found.findings else (question.text,)
    layout.add("paragraph", (_not_found(question, each) for each in open_points))


def _not_found(question: Question, asked: str) -> Claim:
    text = f"Nothing was found in the sources on “{asked}”."
    return Claim(id="", kind="absence", text=text, questions=(question.id,))


def _answered_by(finding: Finding, answers: Sequence[Answer]) -> list[str]:
    return [each.question for each in answers if finding.text in (other.text for other in each.findings)]


def _paragraphs(findings: list[Finding]) -> list[list[Finding]]:
    """Sentences of one source stay together and in its order, with the best source first."""
    places = {each: each.citations[0].partition(":") for each in findings}
    sources = list(dict.fromkeys(source for source, _, _ in places.values()))
    ordered = sorted(findings, key=lambda each: (sources.index(places[each][0]), int(places[each][2])))
    count = -(-len(ordered) // _A_PARAGRAPH)
    return [ordered[n * len(ordered) // count : (n + 1) * len(ordered) // count] for n in range(count)]
