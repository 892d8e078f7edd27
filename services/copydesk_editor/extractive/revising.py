"""Revising with no model: a flagged quotation is swapped for another, or goes."""

from itertools import takewhile

from copydesk.contracts.draft import Claim, Edit, Patch
from copydesk.contracts.plan import SUMMARY, Finding, Question
from copydesk.contracts.sources import split_passage_id
from copydesk.contracts.tasks import ReviseWork
from copydesk.contracts.verdict import CheckerIssue
from copydesk.service.job import Job
from copydesk.service.library import Library
from copydesk.text import best_sentence, mentions
from copydesk_editor.extractive.ranking import quotable
from copydesk_editor.extractive.research import answer
from copydesk_editor.extractive.writing import in_table, passages_near, quote, restated
from copydesk_editor.layout import prose

_CANDIDATES = 8


async def revise(job: Job, work: ReviseWork) -> Patch:
    already_quoted = {claim.claim.text for claim in work.established} | {
        claim.text for claim in work.draft.claims.values()
    }
    edits: list[Edit] = []
    for issue in {issue.claim_id or issue.problem: issue for issue in work.issues}.values():
        made = await (_replace_claim if issue.claim_id else _insert_missing)(job, work, issue, already_quoted)
        already_quoted |= {claim.text for edit in made for claim in edit.claims}
        edits += made
    return Patch(edits=tuple(edits))


async def _replace_claim(
    job: Job, work: ReviseWork, issue: CheckerIssue, already_quoted: set[str]
) -> list[Edit]:
    """Replace a claim with the closest sentence of the issue's passage, or with what its basis now says."""
    old = work.draft.claims[str(issue.claim_id)]
    is_cell = any(placed.claim.id == old.id and placed.label for placed in work.draft.placed())
    beneath = [claim.claim for claim in work.established if claim.claim.id in old.basis]
    new: Claim | None = None
    if issue.conflict:
        # It cannot word a sentence that gives every side, so the conflict stays with the person.
        return []
    if old.kind == "absence":
        if work.part.id != SUMMARY:
            return []
        new = restated(work.established, old.questions[0]) if is_cell else None
    elif issue.source and (chosen := (await Library(job).read([issue.source])).get(issue.source)):
        if chosen.passage.kind != "prose":
            # A row cannot stand in for a sentence, so the claim stays with the person.
            return []
        text = best_sentence(old.text, "\n".join(quotable(chosen.passage)) or chosen.passage.text)
        new = (
            quote(Finding(text=text, citations=(chosen.id,)))
            if is_cell or text not in already_quoted
            else None
        )
    elif beneath:
        said = beneath[0] if old.kind == "fact" else old
        basis = tuple(claim.id for claim in beneath)
        new = old.model_copy(update={"text": said.text, "quoted": said.quoted, "basis": basis})
    if (
        not (is_cell or old.quoted or old.basis)
        and old.kind == "fact"
        and not (new and issue.finding == "contradicted")
    ):
        # A person's sentence gives way only to what a source says of the same thing.
        return []
    if is_cell:
        new = new or (restated(work.established, old.questions[0]) if old.questions else prose("—"))
    return [Edit(op="replace", target=old.id, claims=(new,)) if new else Edit(op="delete", target=old.id)]


async def _insert_missing(
    job: Job, work: ReviseWork, issue: CheckerIssue, already_quoted: set[str]
) -> list[Edit]:
    """Quote a sentence for the question that the draft leaves unanswered, or for a missing keyword."""
    question = next((question for question in work.part.questions if question.id == issue.question_id), None)
    if issue.rule == "keyword":
        question = Question(id="", text=issue.current_text, subject=work.part.subject)
    if question is None:
        return []
    source = split_passage_id(issue.source or "")[0]
    answered = await answer(job, question, _CANDIDATES, already_quoted)
    passages = await passages_near(job, [answered])
    found = [
        finding
        for finding in answered.findings
        if finding.text not in already_quoted
        and not in_table(finding, passages)
        and finding.citations[0].startswith(source)
        and (issue.rule != "keyword" or mentions(finding.text, issue.current_text))
    ]
    if not found:
        return []
    claims = list(work.draft.claims.values())
    own = [claim for claim in claims if question.id in claim.questions]
    said = [found[0], *takewhile(lambda finding: finding.listed, found[1:])]
    new = tuple(quote(finding, *filter(None, [question.id])) for finding in said)
    return [
        Edit(op="insert" if own else "insert_paragraph", target=(own or claims)[-1].id, claims=new),
        *(Edit(op="delete", target=claim.id) for claim in own if claim.kind == "absence"),
    ]
