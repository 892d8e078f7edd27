"""What a plan is likely to cost. The budget service has the prices; this has the token counts."""

from decimal import Decimal

from copydesk.bus import subjects
from copydesk.contracts.budget import Quote, QuoteRequest, Usage
from copydesk.contracts.pipeline import Pipeline, StageKind
from copydesk.contracts.plan import Plan
from copydesk.service.job import Job

_OVERHEAD = 2_000
_THINKING = 1_000
_EVIDENCE_A_QUESTION = 2_000
_WRITTEN_A_WORD = 3
_READ_A_WORD = 2


async def estimate(job: Job, pipeline: Pipeline, plan: Plan) -> Decimal | None:
    """It assumes two research turns and one revision for each part."""
    settings, brief = job.settings, job.task.brief
    calls: list[tuple[str, Usage]] = []

    def call(model: str, read: int, written: int, times: int = 1) -> None:
        usage = Usage(input_tokens=_OVERHEAD + read, output_tokens=_THINKING + written)
        calls.extend([(model, usage)] * times)

    def edit(kind: StageKind, read: int, written: int, times: int = 1) -> None:
        for stage in pipeline.stages_of(kind):
            call(stage.model or settings.editor_model, read, written, times)

    def draft(kind: StageKind, evidence: int, words: int) -> None:
        text = words * _READ_A_WORD
        edit(kind, evidence + text, words * _WRITTEN_A_WORD)
        call(settings.checker_model, 2 * evidence + text, words)
        panel = len(pipeline.domains) - 1 - ("seo" in pipeline.domains and not brief.keywords)
        call(settings.model_of_the_panel, text, 0, panel * min(pipeline.attempts, 2))
        if pipeline.attempts > 1:
            edit(kind, text + evidence // 4, words // 4)
            # The sentences after a changed one are judged again too.
            call(settings.checker_model, evidence + text // 2, words // 2)

    edit("plan", _EVIDENCE_A_QUESTION, 300)
    for part in plan.parts:
        evidence = len(part.questions) * _EVIDENCE_A_QUESTION
        edit("research", evidence, part.words, times=2)
        edit("summarize", part.words * _READ_A_WORD, 200)
        edit("notes", part.words * _READ_A_WORD, 400)
        if pipeline.stage("author"):
            edit("write", evidence // 2, part.words * _WRITTEN_A_WORD)
        else:
            draft("write", evidence // 2, part.words)
        if brief.web and not settings.searxng_url:
            calls += (
                [(settings.search_model, Usage(input_tokens=15_000, web_searches=1))]
                * 2
                * len(part.questions)
            )
    edit("structure", 300 * len(plan.parts), 500)
    if pipeline.stage("author"):
        found = sum(len(part.questions) for part in plan.parts) * _EVIDENCE_A_QUESTION // 2
        draft("author", found, brief.words)
        edit("critic", brief.words * _READ_A_WORD, 400)
        edit("critic", found + brief.words * _READ_A_WORD, brief.words * _WRITTEN_A_WORD)
    if pipeline.stage("stitch"):
        draft("stitch", 2 * brief.words, brief.words - sum(part.words for part in plan.parts))
    edit("polish", brief.words * _READ_A_WORD, brief.words // 8)
    request = QuoteRequest(usage=tuple(calls))
    quote = await job.bus.ask(subjects.QUOTE, request, Quote, patience_s=settings.service_patience_s)
    return None if quote.usd is None else round(quote.usd, 2)
