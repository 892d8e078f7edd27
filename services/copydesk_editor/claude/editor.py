"""What every editing agent starts from."""

from collections.abc import Iterable, Sequence
from typing import Any

from copydesk.contracts.plan import Answer, Question
from copydesk.contracts.tasks import CheckedClaim
from copydesk.llm.agent import Agent, prompt_file
from copydesk.llm.evidence import EvidencePool, Lookup, Lookups
from copydesk.llm.model import ModelJob
from copydesk.service.library import Library


def editor(job: ModelJob, *prompts: str, pool: EvidencePool | None = None, may_search: bool = False) -> Agent:
    return Agent(
        job,
        role="editor",
        model=job.task.options.model or job.settings.editor_model,
        max_tokens=job.settings.editor_max_tokens,
        instructions="\n\n".join(prompt_file(__package__, name) for name in prompts),
        journal=job.journal,
        evidence=pool,
        may_search=may_search,
        second_chances=1,
    )


def new_pool(job: ModelJob) -> EvidencePool:
    return EvidencePool(Library(job), job.settings.evidence_chars)


async def lay_out_findings(pool: EvidencePool, answers: Sequence[Answer]) -> None:
    cited = {
        answer.question: [citation for finding in answer.findings for citation in finding.citations]
        for answer in answers
    }
    found = await pool.library.read(each for ids in cited.values() for each in ids)
    lookups = [
        Lookup(asked=f"research on {question}", excerpts=tuple(found[each] for each in ids if each in found))
        for question, ids in cited.items()
    ]
    pool.lay_out(Lookups(lookups=tuple(lookups)))


def show_findings(
    questions: Iterable[Question], answers: Iterable[Answer], pool: EvidencePool | None = None
) -> list[dict[str, Any]]:
    """With a pool, each finding names its passages."""
    asked = {question.id: question for question in questions}
    return [
        {
            "id": answer.question,
            "question": question.text if question else "",
            **({"the_readers_own": True} if question and question.typed else {}),
            "findings": [
                {"text": finding.text, "cites": [*map(pool.alias, finding.citations)]}
                if pool
                else finding.text
                for finding in answer.findings
            ],
            **({"confidence": answer.confidence} if answer.findings else {"searched_for": answer.searches}),
            **({"unknown": answer.unknown} if answer.unknown else {}),
        }
        for answer in answers
        for question in [asked.get(answer.question)]
    ]


def show_established(established: Iterable[CheckedClaim]) -> dict[str, list[dict[str, str]]]:
    """By section."""
    sections: dict[str, list[dict[str, str]]] = {}
    for claim in established:
        entry = {
            "id": claim.claim.id,
            "kind": claim.claim.kind,
            "text": claim.claim.text,
            "cell": claim.label,
        }
        entry["caution"] = claim.caution
        if claim.status == "disputed":
            entry["disputed"] = claim.dispute or "It rests on a disputed claim."
        sections.setdefault(claim.section, []).append({name: value for name, value in entry.items() if value})
    return sections
