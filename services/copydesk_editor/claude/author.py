"""The author, who writes the whole report, and the critic, who reads it once as its client."""

import contextlib
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Annotated

from pydantic import Field

from copydesk.contracts.draft import Draft
from copydesk.contracts.plan import Answer, Notes, Question
from copydesk.contracts.sources import split_passage_id
from copydesk.contracts.tasks import AuthorWork, CritiqueWork
from copydesk.contracts.versions import version_in
from copydesk.llm.agent import Form, Text, Unusable
from copydesk.llm.briefing import briefing
from copydesk.llm.evidence import EvidencePool, Lookup, Lookups
from copydesk.llm.lookups import look_up
from copydesk.llm.model import ModelJob
from copydesk.text import clip, count_words
from copydesk_editor.claude.editor import editor, new_pool, show_findings
from copydesk_editor.claude.markdown import read_draft, top_level_blocks
from copydesk_editor.claude.marks import MARK, passages_in, with_passages
from copydesk_editor.claude.sentences import Claims
from copydesk_editor.claude.writing import Written, check_title

_MOST_WORDS_HELD_BACK = 150
"""For corrections and the appendix. A shorter report holds back a tenth."""
_FIRST_DRAFT_SHARE = 0.92
"""The rest is for what the critic asks for, which would otherwise push out something as good."""
_WORDS_A_SENTENCE = 18
"""A model counts sentences far better than words."""
_WORDS_A_REFERENCE, _FEWEST_REFERENCES = 60, 15
_WORDS_A_REMARK, _FEWEST_REMARKS = 800, 3
"""In a short report, each remark that is taken up pushes something else out."""
_ROUNDS_OF_RESEARCH = 3
_MOST_PAGES, _MOST_UNOPENED = 24, 80
_PAGES_SIZE = 3
"""In multiples of the setting `evidence_chars`."""
_KEPT_BLOCK = re.compile(r"^\{\{(\d+)\}\}$", re.M)


class Critique(Form):
    obstacles: Annotated[list[Text], Field(max_length=6)] = []
    remarks: list[Text]
    """The most valuable first."""

    def as_notes(self, most_remarks: int) -> Notes:
        return Notes(text="\n".join(f"- {each}" for each in (*self.remarks[:most_remarks], *self.obstacles)))


async def author(job: ModelJob, work: AuthorWork) -> Draft | Notes:
    """Writes or rewrites the report. One that the critic is yet to read stays Markdown."""
    brief, pool = job.task.brief, new_pool(job)
    questions = [question for part in work.parts for question in part.questions]
    found = [
        passage for answer in work.answers for finding in answer.findings for passage in finding.citations
    ]
    drafted = passages_in("\n".join(work.drafts))
    pool.pin((await pool.library.read([*drafted, *found])).values())
    drafts = with_passages("\n\n".join(work.drafts), pool.alias)
    blocks = dict(enumerate(top_level_blocks(drafts), 1))

    def finished(markdown: str) -> Draft | Notes:
        claims = Claims([], pool, work.answers, [question.id for question in questions])
        draft = read_draft(markdown, work.part, claims, brief.language)
        check_title(draft, brief)
        if not work.final:
            return Notes(text=with_passages(markdown, pool.passage_id))
        _check_questions(draft, questions)
        return draft

    if work.is_rewrite and not work.critique and not _overrun(drafts, brief.words):
        with contextlib.suppress(ValueError):
            return finished(drafts)
    await _add_pages(job, pool, [*drafted, *found])
    most_new_words = job.settings.words_an_answer
    to_write = round(_to_write(brief.words) * (1 if work.final else _FIRST_DRAFT_SHARE))
    known = {
        **briefing(brief, voice=True),
        "left_out": brief.left_out,
        "research": show_findings(questions, _unused(work.answers, set(drafted)), pool),
        "unopened_results": await _unopened_results(pool),
        "must_answer": [question.id for question in questions if question.required],
        "notes": work.notes,
        "draft": blocks,
        "words_to_write": to_write,
        "words_in_draft": _length(drafts),
        "room_for_sentences": _room(drafts if work.is_rewrite else "", to_write),
        "most_pages": max(brief.words // _WORDS_A_REFERENCE, _FEWEST_REFERENCES),
        "most_new_words": most_new_words if most_new_words < brief.words else None,
        "critique": work.critique,
    }
    prompts = ["author", *(["rewrite" if work.is_rewrite else "assemble"] if blocks else [])]
    # A first draft is written without the marks for the checker, which would cramp its style.
    prompts.append("markdown" if work.final else "draft")
    try:
        agent = editor(job, *prompts, pool=pool, may_search=True)
        agent.rounds = _ROUNDS_OF_RESEARCH if brief.web and not work.is_rewrite else None
        return await agent.run(
            known, Written, _accepting(finished, blocks, brief.words if work.final else None)
        )
    except Unusable:
        if work.is_rewrite:
            with contextlib.suppress(ValueError):
                return finished(drafts)
        raise


def _unused(answers: Sequence[Answer], drafted: set[str]) -> Iterator[Answer]:
    """The answers, without the findings whose passages the draft already cites."""
    for answer in answers:
        findings = tuple(finding for finding in answer.findings if not drafted.issuperset(finding.citations))
        if findings or not answer.findings:
            yield answer.model_copy(update={"findings": findings})


async def _unopened_results(pool: EvidencePool) -> dict[str, str]:
    """The titles, by address, of the search results that nobody opened. Those found most often come first."""
    catalogue = await pool.library.catalogue()
    refused = {problem.uri for problem in catalogue.problems}
    found = Counter(
        (result.url, clip(result.title, 80))
        for search in catalogue.searches.values()
        for result in search.results
        if not (catalogue.at(result.url) or result.url in refused or version_in(result.url))
    )
    return dict(result for result, _ in found.most_common(_MOST_UNOPENED))


async def _add_pages(job: ModelJob, pool: EvidencePool, cited: Sequence[str]) -> None:
    """Show the sources that research and the parts drew on most, whole if they fit."""
    sources = Counter(split_passage_id(passage)[0] for passage in cited)
    reads = [source for source, _ in sources.most_common(_MOST_PAGES)]
    room = _PAGES_SIZE * job.settings.evidence_chars
    pages = await job.journal.once("pages", Lookups, partial(look_up, pool, (), (), reads, room=room))
    pool.pin(excerpt for page in pages.lookups for excerpt in page.excerpts)
    # This adds the outline of each page that did not fit, and where to read on.
    pool.lay_out(pages.model_copy(update={"lookups": tuple(filter(_is_partial, pages.lookups))}))


def _is_partial(page: Lookup) -> bool:
    return bool(page.note) or any(extract.kind == "outline" for extract in page.extracts)


def _accepting(
    finished: Callable[[str], Draft | Notes], blocks: Mapping[int, str], limit: int | None
) -> Callable[[Written], Draft | Notes]:
    """Takes an answer that is whole. Only the first is sent back for its length, since the check can cut."""
    answers = 0

    def kept(reference: re.Match[str]) -> str:
        if int(reference[1]) not in blocks:
            raise ValueError(f"markdown: the draft has no block {reference[1]}")
        return f"\n{blocks[int(reference[1])]}\n"

    def accept(form: Written) -> Draft | Notes:
        nonlocal answers
        answers += 1
        markdown = _KEPT_BLOCK.sub(kept, form.markdown)
        result = finished(markdown)
        if limit and answers == 1 and _overrun(markdown, limit):
            raise ValueError(f"markdown: it has {_length(markdown)} words, and the limit is {limit}")
        return result

    return accept


def _length(markdown: str) -> int:
    return count_words(MARK.sub("", markdown))


def _to_write(words: int) -> int:
    return words - min(words // 10, _MOST_WORDS_HELD_BACK)


def _room(markdown: str, to_write: int) -> int:
    """How many more sentences fit."""
    return max(to_write - _length(markdown), 0) // _WORDS_A_SENTENCE


def _overrun(markdown: str, words: int) -> bool:
    return _length(markdown) > words


def _check_questions(draft: Draft, questions: list[Question]) -> None:
    claims = draft.claims.values()
    met = {
        question
        for claim in claims
        for question in (claim.questions if claim.kind == "absence" else claim.answers)
    }
    if passed_over := [question.id for question in questions if question.required and question.id not in met]:
        raise ValueError(
            f"markdown: no cited sentence has [answers {passed_over[0]}], and none [gap {passed_over[0]}]"
        )


async def critique(job: ModelJob, work: CritiqueWork) -> Notes:
    """The critic sees the report as its reader would, then the findings, and none of the author's notes."""
    brief, report = job.task.brief, MARK.sub("", work.markdown)
    known = {
        **briefing(brief),
        "report": report,
        "room_for_sentences": _room(report, _to_write(brief.words)),
        "findings": work.findings,
    }
    most = max(brief.words // _WORDS_A_REMARK, _FEWEST_REMARKS)
    accept = partial(Critique.as_notes, most_remarks=most)
    try:
        return await editor(job, "critic").run(known, Critique, accept, {"remarks": range(most + 1)})
    except Unusable:
        return Notes(text="")
