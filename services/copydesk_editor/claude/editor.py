"""What every editing agent starts from."""

from collections.abc import Iterable, Sequence
from typing import Any

from copydesk.agents.desk import Desk, Lookup, Lookups
from copydesk.agents.loop import Agent, prompt_file
from copydesk.bus.job import Job
from copydesk.bus.library import Library
from copydesk.contracts.plan import Answer, Question
from copydesk.contracts.tasks import Established


def editor(job: Job, *prompts: str, desk: Desk | None = None, may_search: bool = False) -> Agent:
    return Agent(
        job,
        role="editor",
        model=job.task.options.model or job.settings.editor_model,
        max_tokens=job.settings.editor_max_tokens,
        instructions="\n\n".join(prompt_file(__package__, name) for name in prompts),
        journal=job.journal,
        desk=desk,
        may_search=may_search,
        second_chances=1,
    )


def new_desk(job: Job) -> Desk:
    return Desk(Library(job), job.settings.evidence_chars)


async def lay_out_findings(desk: Desk, answers: Sequence[Answer]) -> None:
    cited = {
        answer.question: [each for finding in answer.findings for each in finding.citations]
        for answer in answers
    }
    found = await desk.library.read(each for ids in cited.values() for each in ids)
    lookups = [
        Lookup(asked=f"research on {question}", excerpts=tuple(found[each] for each in ids if each in found))
        for question, ids in cited.items()
    ]
    desk.lay_out(Lookups(lookups=tuple(lookups)))


def show_findings(
    questions: Iterable[Question], answers: Iterable[Answer], desk: Desk | None = None
) -> list[dict[str, Any]]:
    """With a desk, each finding names its passages."""
    asked = {question.id: question.text for question in questions}
    return [
        {
            "id": answer.question,
            "question": asked.get(answer.question, ""),
            "findings": [
                {"text": each.text, "cites": [*map(desk.alias, each.citations)]} if desk else each.text
                for each in answer.findings
            ],
            **({"confidence": answer.confidence} if answer.findings else {"searched_for": answer.searches}),
        }
        for answer in answers
    ]


def show_established(established: Iterable[Established]) -> dict[str, list[dict[str, str]]]:
    """By section."""
    sections: dict[str, list[dict[str, str]]] = {}
    for each in established:
        entry = {"id": each.claim.id, "kind": each.claim.kind, "text": each.claim.text, "cell": each.label}
        entry["caution"] = each.caution
        if each.status == "disputed":
            entry["disputed"] = each.dispute or "It rests on a disputed claim."
        sections.setdefault(each.section, []).append({name: value for name, value in entry.items() if value})
    return sections
