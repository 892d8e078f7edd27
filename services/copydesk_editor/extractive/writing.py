"""Laying out a part: under each question, its quoted sentences and then its rows as tables."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from copydesk.contracts.draft import Block, Claim, Draft
from copydesk.contracts.plan import ANSWERS, Answer, Finding, Outline, Question
from copydesk.contracts.sources import Excerpt
from copydesk.contracts.tasks import Brief, CheckedClaim, WriteWork
from copydesk.service.job import Job
from copydesk.service.library import Library
from copydesk_editor.extractive.tables import caption_of, in_same_table, series_in, table_of
from copydesk_editor.layout import Layout

_SENTENCES_A_PARAGRAPH = 4
_NEIGHBOURS = 5

Passages = Mapping[str, Excerpt]
_Table = tuple[Claim | None, Block]


async def passages_near(job: Job, answers: Sequence[Answer]) -> Passages:
    """The passages that the answers cite, and their neighbours, by id."""
    cited = (finding.citations[0] for answer in answers for finding in answer.findings)
    return await Library(job).read(cited, around=_NEIGHBOURS)


def in_table(finding: Finding, passages: Passages) -> bool:
    return passages[finding.citations[0]].passage.kind != "prose"


def quote(finding: Finding, *questions: str) -> Claim:
    return Claim(
        id="", kind="fact", text=finding.text, citations=finding.citations, questions=questions, quoted=True
    )


def restated(established: Sequence[CheckedClaim], question: str) -> Claim:
    """A cell for the summary's table, which repeats the parts' first fact on the question."""
    facts = [fact for fact in established if fact.claim.kind == "fact" and question in fact.claim.questions]
    if not facts:
        return Claim(id="", kind="absence", text="Not found", questions=(question,))
    # A figure means nothing without its row and column.
    sentence = next((fact.claim for fact in facts if not (fact.label or "\n" in fact.claim.text)), None)
    if sentence is None:
        return Claim(id="", kind="prose", text="See the table below")
    return sentence.model_copy(update={"id": "", "citations": (), "basis": (sentence.id,)})


def headline(
    question: Question, answer: Answer, brief: Brief, outline: Outline, passages: Passages
) -> Finding | None:
    """The sentence that goes in the summary and not in the part, so that the report says nothing twice.

    A user's own questions have none: they open the report themselves.
    """
    if question.typed or (not question.dimension and any(entry.part == ANSWERS for entry in outline.entries)):
        return None
    if len(answer.findings) < 2 or brief.grades or (brief.dimensions and not question.dimension):
        return None
    return next((finding for finding in answer.findings if not in_table(finding, passages)), None)


async def write(job: Job, work: WriteWork) -> Draft:
    brief, passages = job.task.brief, await passages_near(job, work.answers)
    layout = Layout(work.part.id)
    layout.heading(work.part.title, 2)
    answers = {answer.question: answer for answer in work.answers}
    said: set[str] = set()
    for question in work.part.questions:
        answer = answers[question.id]
        kept = headline(question, answer, brief, work.outline, passages) if work.stitched else None
        findings = [
            finding
            for finding in answer.findings
            if finding != kept and (question.typed or finding.text not in said or in_table(finding, passages))
        ]
        if answer.findings and not findings:
            continue
        said |= {finding.text for finding in findings}
        is_reworded = question.typed and question.text != brief.question
        if question.topic and (len(work.part.questions) > 1 or is_reworded):
            layout.heading(question.topic, 3)
        if not findings:
            text = f"Nothing was found in the sources on “{question.text}”."
            layout.add("paragraph", [Claim(id="", kind="absence", text=text, questions=(question.id,))])
        sentences = [finding for finding in findings if not in_table(finding, passages)]
        tables = [*_tables(question, findings, passages)]
        rows_lead = bool(findings) and in_table(findings[0], passages)
        _add_tables(layout, tables if rows_lead else [], question)
        for group in _ranked(sentences) if question.typed else _paragraphs(sentences, passages):
            claims = (quote(finding, *_questions_of(finding, work.answers)) for finding in group)
            layout.add("list" if group[0].listed else "paragraph", claims)
        _add_tables(layout, [] if rows_lead else tables, question)
    return layout.draft()


def _tables(question: Question, findings: Sequence[Finding], passages: Passages) -> Iterator[_Table]:
    """Group the rows among the findings into captioned tables. A series gets its neighbouring periods too."""
    rows = [passages[finding.citations[0]] for finding in findings if in_table(finding, passages)]
    while rows:
        first = rows[0]
        if first.passage.kind == "code":
            printed = quote(Finding(text=rows.pop(0).passage.text, citations=(first.id,)), question.id)
            yield None, Block(kind="code", claims=(printed,))
            continue
        nearby = [excerpt for excerpt in passages.values() if in_same_table(first, excerpt)]
        own = [row for row in rows if in_same_table(first, row)]
        yield caption_of(first), series_in(nearby, question) or table_of(own, question)
        rows = [row for row in rows if row not in own]


def _add_tables(layout: Layout, tables: Sequence[_Table], question: Question) -> None:
    for caption, table in tables:
        layout.add("caption", filter(None, [caption]))
        cells = (
            cell.model_copy(update={"questions": (question.id,)}) if cell.quoted and table.label(at) else cell
            for at, cell in enumerate(table.claims)
        )
        layout.add(table.kind, cells, table.columns, table.form)


def _questions_of(finding: Finding, answers: Sequence[Answer]) -> list[str]:
    return [
        answer.question for answer in answers if any(finding.text == other.text for other in answer.findings)
    ]


def _ranked(findings: Sequence[Finding]) -> Iterator[list[Finding]]:
    """Each sentence by itself, closest first. The items of a list stay together."""
    for listed, group in groupby(findings, key=lambda finding: finding.listed):
        run = list(group)
        yield from [run] if listed else ([finding] for finding in run)


def _paragraphs(findings: Sequence[Finding], passages: Passages) -> list[list[Finding]]:
    """Paragraphs of even length. Each source's sentences are in its own order, the best source first."""
    cited = {finding: passages[finding.citations[0]] for finding in findings}
    sources = list(dict.fromkeys(excerpt.source.key for excerpt in cited.values()))
    ordered = sorted(
        cited, key=lambda finding: (sources.index(cited[finding].source.key), cited[finding].position)
    )
    count = -(-len(ordered) // _SENTENCES_A_PARAGRAPH)
    return [ordered[n * len(ordered) // count : (n + 1) * len(ordered) // count] for n in range(count)]
