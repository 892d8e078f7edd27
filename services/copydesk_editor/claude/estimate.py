"""What a plan is likely to cost. The budget service has the prices; this has the token counts."""

from decimal import Decimal
from math import ceil

from copydesk.bus import subjects
from copydesk.contracts.budget import Quote, QuoteRequest, Usage
from copydesk.contracts.pipeline import Pipeline, StageKind
from copydesk.contracts.plan import Plan
from copydesk.service.job import Job
from copydesk.settings import Settings

# In tokens. They were fitted to two model-played runs on the web, and to tests/benchmarks/traffic.py.
_CHARACTERS_A_TOKEN = 2.5
_OVERHEAD = 4_000
_THINKING = 1_000
_EVIDENCE_A_QUESTION = 3_500
_EVIDENCE_A_WORD = 7
_PAGES_A_WORD = 30
_TEXT_A_WORD = 3
_SHOWN_A_CLAIM, _RULING_A_CLAIM = 130, 20
_WORDS_A_CLAIM = 14


async def estimate(job: Job, pipeline: Pipeline, plan: Plan) -> Decimal | None:
    brief = job.task.brief
    panel = len(pipeline.domains) - 1 - ("seo" in pipeline.domains and not brief.keywords)
    calls = likely_calls(job.settings, pipeline, plan, words=brief.words, web=brief.web, panel=panel)
    request = QuoteRequest(usage=tuple(calls))
    quote = await job.bus.ask(subjects.QUOTE, request, Quote, patience_s=job.settings.service_patience_s)
    return None if quote.usd is None else round(quote.usd, 2)


def likely_calls(
    settings: Settings, pipeline: Pipeline, plan: Plan, *, words: int, web: bool, panel: int
) -> list[tuple[str, Usage]]:
    """Each request's model and tokens, if every draft is revised once. `panel` counts the style checks."""
    calls: list[tuple[str, Usage]] = []
    full = int(settings.evidence_chars / _CHARACTERS_A_TOKEN)
    found = [min(len(part.questions) * _EVIDENCE_A_QUESTION, full) for part in plan.parts]
    # What a round of lookups adds to a conversation: whole pages, or a few more passages.
    looked_up = full * 2 // 3 if web else full // 6

    def call(model: str, read: int, written: int, times: int = 1) -> None:
        usage = Usage(input_tokens=_OVERHEAD + read, output_tokens=_THINKING + written)
        calls.extend([(model, usage)] * times)

    def edit(kind: StageKind, read: int, written: int) -> None:
        for stage in pipeline.stages_of(kind):
            call(stage.model or settings.editor_model, read, written)

    def write(kind: StageKind, evidence: int, length: int) -> None:
        edit(kind, evidence // 2 + length * (_EVIDENCE_A_WORD + _TEXT_A_WORD), length * _TEXT_A_WORD)

    def check(kind: StageKind, evidence: int, length: int) -> None:
        claims, text = ceil(length / _WORDS_A_CLAIM), length * _TEXT_A_WORD
        batches, revised = max(ceil(claims / settings.judge_batch), 1), pipeline.attempts > 1
        read = min(evidence, full) + claims // batches * _SHOWN_A_CLAIM
        # The sentences after a changed one are judged again too.
        again = ceil(batches / 2) * revised
        call(settings.checker_model, read, claims // batches * _RULING_A_CLAIM, batches + again)
        call(settings.checker_model, read + looked_up, 0, batches * web)
        # A draft of several batches is also read whole, for contradictions.
        call(settings.checker_model, max(text, full), 0, (batches > 1) * (1 + revised))
        call(settings.model_of_the_panel, text, 0, panel * (1 + revised))
        if revised:
            edit(kind, text + min(evidence, full) // 2, length // 2)

    edit("plan", looked_up * 2, 300)
    for part, evidence in zip(plan.parts, found, strict=True):
        for turn in range(2 if web else 1):
            edit("research", evidence + turn * looked_up, 100)
        edit("research", evidence + looked_up, part.words * _TEXT_A_WORD)
        edit("summarize", part.words * _TEXT_A_WORD, 200)
        edit("notes", part.words * _TEXT_A_WORD, 400)
        write("write", 0, part.words)
        if not pipeline.stage("author"):
            check("write", evidence, part.words)
        if web and not settings.searxng_url:
            search = (settings.search_model, Usage(input_tokens=15_000, web_searches=1))
            calls += [search] * 2 * len(part.questions)
    edit("structure", 300 * len(plan.parts), 500)
    if pipeline.stage("author"):
        # Given the parts' drafts, the author mostly keeps them by reference.
        read = full // 2 + words * (_EVIDENCE_A_WORD + _TEXT_A_WORD)
        written = words * _TEXT_A_WORD // (5 if pipeline.stage("write") else 1)
        edit("author", read, written)
        edit("critic", words * _TEXT_A_WORD, 400)
        edit("critic", read, written)
        check("author", sum(found), words)
        # The report is read against its cited pages, in as many requests as those need.
        readings = ceil(words * _PAGES_A_WORD / (3 * full))
        if web or readings == 1:
            read = words * (_PAGES_A_WORD // readings + _TEXT_A_WORD)
            call(settings.checker_model, read + looked_up // 2, 500, readings)
    if pipeline.stage("stitch"):
        left = max(words - sum(part.words for part in plan.parts), 0)
        write("stitch", words * _TEXT_A_WORD * 2, left)
        check("stitch", sum(found), left)
    edit("polish", words * _TEXT_A_WORD, words // 8)
    return calls
