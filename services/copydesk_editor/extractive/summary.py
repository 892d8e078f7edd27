"""The extractive summary: a table, a graded verdict, or the best sentence on each question."""

from collections.abc import Iterator, Sequence

from copydesk.contracts.draft import Claim, Draft
from copydesk.contracts.pipeline import Grade
from copydesk.contracts.plan import ANSWERS
from copydesk.contracts.tasks import Brief, StitchWork
from copydesk.service.job import Job
from copydesk.service.library import Library
from copydesk.text import mentions
from copydesk_editor.extractive.writing import headline, passages_near, quote, restated
from copydesk_editor.layout import Layout, prose


async def write_summary(job: Job, work: StitchWork) -> Draft:
    brief = job.task.brief
    layout = Layout(work.part.id)
    layout.heading(_title(brief), 1)
    # A table's cell may repeat the answer to one of the user's questions.
    said = {claim.claim.text for claim in work.established if not claim.claim.id.startswith(f"{ANSWERS}.")}
    answers = {answer.question: answer for answer in work.answers}
    passages = await passages_near(job, work.answers)
    best: dict[str, Claim] = {}
    for question in work.questions:
        kept = headline(question, answers[question.id], brief, work.outline, passages)
        if kept and kept.text not in said:
            best[question.id] = quote(kept, question.id)
            said.add(kept.text)
    if work.table:
        layout.heading("At a glance", 2)
        layout.add("table", _cells(work, brief, best), columns=len(brief.subjects) + 1)
    elif brief.grades:
        layout.heading("Verdict", 2)
        layout.add("paragraph", await _verdict(job, work))
    elif best:
        layout.heading("Key points", 2)
        layout.add("list", best.values())
    return layout.draft()


def _title(brief: Brief) -> str:
    if not brief.subjects or not (brief.left_out or (len(brief.subjects) > 1 and brief.dimensions)):
        return brief.question
    if len(brief.subjects) == 1:
        return brief.subjects[0]
    return f"{', '.join(brief.subjects[:-1])} and {brief.subjects[-1]} compared"


def _cells(work: StitchWork, brief: Brief, best: dict[str, Claim]) -> Iterator[Claim]:
    asked = {(question.subject, question.dimension): question for question in work.questions}
    yield from map(prose, ["Dimension", *brief.subjects])
    for dimension in brief.dimensions:
        yield prose(dimension.name)
        for subject in brief.subjects:
            question = asked.get((subject, dimension.name))
            yield (
                (best.get(question.id) or restated(work.established, question.id)) if question else prose("—")
            )


async def _verdict(job: Job, work: StitchWork) -> list[Claim]:
    """Grade each kind of source by the strongest grade that one of its sentences earns."""
    grades = job.task.brief.grades
    facts = [
        claim.claim
        for claim in work.established
        if claim.claim.kind == "fact" and claim.status != "disputed" and claim.claim.citations
    ]
    excerpts = await Library(job).read(claim.citations[0] for claim in facts)
    earned: dict[str, dict[int, list[str]]] = {}
    for claim in facts:
        kind = excerpts[claim.citations[0]].source.kind
        earned.setdefault(kind, {}).setdefault(_grade_of(grades, kind, claim.text), []).append(claim.id)
    ranked = sorted(
        (min(by_grade), kind, tuple(by_grade[min(by_grade)][:3])) for kind, by_grade in earned.items()
    )
    claims = [
        Claim(
            id="",
            kind="analysis",
            text=f"The {kind} supports no more than the grade {grades[rank].name}."
            if position
            else f"Graded by kind of source and wording alone, the verdict is {grades[rank].name}, "
            f"on the evidence of the {kind}.",
            basis=basis,
        )
        for position, (rank, kind, basis) in enumerate(ranked)
    ]
    unanswered = {answer.question for answer in work.answers if not answer.findings}
    return claims + [
        Claim(
            id="",
            kind="absence",
            text=f"{question.topic or question.text}: searched, and nothing found.",
            questions=(question.id,),
        )
        for question in work.questions
        if question.id in unanswered
    ]


def _grade_of(grades: Sequence[Grade], kind: str, text: str) -> int:
    """The index of the first grade whose kinds of source and keywords fit the sentence."""
    for rank, grade in enumerate(grades):
        worded = not grade.terms or any(mentions(text, term) for term in grade.terms)
        if (
            worded
            and kind in (grade.kinds or (kind,))
            and not any(mentions(text, each) for each in grade.unless)
        ):
            return rank
    # Whatever a source says of the matter is at least a general claim.
    return len(grades) - 1
