"""The revising editor and the polisher. Both answer with a patch, which the orchestrator applies."""

from functools import partial
from typing import Any, Literal

from copydesk.contracts.draft import UNCITABLE_KINDS, Claim, Draft, Edit, Patch
from copydesk.contracts.plan import SUMMARY
from copydesk.contracts.tasks import PolishWork, ReviseWork
from copydesk.contracts.verdict import CheckerIssue
from copydesk.llm.agent import Form
from copydesk.llm.briefing import briefing
from copydesk.llm.evidence import EvidencePool, Lookup, Lookups
from copydesk.llm.model import ModelJob
from copydesk.llm.schema import Bounds
from copydesk.text import clip
from copydesk_editor.claude.basis import derive
from copydesk_editor.claude.editor import (
    editor,
    lay_out_findings,
    new_pool,
    show_established,
    show_findings,
)
from copydesk_editor.claude.sentences import Claims, Sentence
from copydesk_editor.layout import prose


class Change(Form):
    op: Literal["replace", "delete", "insert", "insert_paragraph", "move"]
    target: str
    """The id of the claim to replace, delete or move, or to insert after."""
    sentences: list[Sentence]
    """The new text; none for a delete or a move."""
    after: str = ""
    """For a move: the id of the claim that it is to follow."""


class Changes(Form):
    edits: list[Change]


class Rewording(Form):
    id: str
    text: str
    """The new wording, or empty to delete the sentence."""


class Rewordings(Form):
    changes: list[Rewording]


async def revise(job: ModelJob, work: ReviseWork) -> Patch:
    claims = work.draft.claims
    restates = work.part.id == SUMMARY
    quotes_sources = any(claim.citations for claim in claims.values())
    pool = new_pool(job) if quotes_sources or not restates else None
    uncitable = {key for key, claim in claims.items() if claim.kind in UNCITABLE_KINDS}
    code = {block.claims[0].id for block in work.draft.blocks if block.kind == "code"}
    flagged = [*dict.fromkeys(issue.claim_id or "" for issue in work.issues)]
    flagged += work.draft.using_figures_of(flagged)
    if pool:
        cited = [passage for claim_id in filter(None, flagged) for passage in claims[claim_id].citations]
        shown = [each for issue in work.issues for each in (issue.source, *issue.passages) if each]
        pool.pin((await pool.library.read([*cited, *shown])).values())
        await lay_out_findings(pool, work.answers)
        pool.lay_out(await job.journal.once("first-look", Lookups, partial(_other_evidence, pool, work)))
    unwarned = {issue.claim_id for issue in work.issues if issue.blocking}
    reopened = {issue.question_id for issue in work.issues if issue.question_id}

    def accept(form: Changes) -> Patch:
        said = (sentence for edit in form.edits for sentence in edit.sentences)
        maker = Claims(said, pool, work.answers, reopened, restates=restates)
        for edit in form.edits:
            if edit.target not in claims:
                raise ValueError(f"target: {edit.target} is not the id of a claim in the draft")
            if edit.op not in ("delete", "move") and not edit.sentences:
                raise ValueError(f"sentences: {edit.op} needs at least one")
            # The orchestrator would refuse this edit, so the editor is told once before an attempt is lost.
            kinds = {sentence.kind for sentence in edit.sentences} - {claims[edit.target].kind}
            if edit.op == "replace" and edit.target in unwarned and "judgement" in kinds:
                unwarned.clear()
                raise ValueError(f"kind: {edit.target} failed its check, so it cannot become a judgement")
            if edit.op == "replace" and edit.target in unwarned and _only_adds_to(claims[edit.target], edit):
                unwarned.clear()
                raise ValueError(f"text: {edit.target} stays failed unless it is itself reworded")
            for sentence in edit.sentences:
                # The editor is not shown which claims are signposts or advice, and so cannot be rested on.
                sentence.rests_on = [key for key in sentence.rests_on if key not in uncitable]
        patch = Patch(
            edits=tuple(
                Edit(
                    op=change.op,
                    target=change.target,
                    claims=tuple(
                        maker.of(new, code=change.op == "replace" and change.target in code)
                        for new in change.sentences
                    ),
                    after=change.after,
                )
                for change in form.edits
            )
        )
        return _completed(patch, work.draft, job.task.brief.language)

    known = {
        **briefing(job.task.brief, voice=True),
        "established": show_established(work.established),
        "research": show_findings(work.part.questions, work.answers, pool),
        "questions": {question.id: question.text for question in work.part.questions},
        "draft": _show(work.draft),
        "issues": [_show_issue(issue, work.draft, pool) for issue in work.issues],
        "how_to_fix": work.instructions,
    }
    agent = editor(job, "revise", pool=pool, may_search=pool is not None)
    on_claims: Bounds = {
        "target": flagged,
        "op": ["replace"] if work.mend else ["replace", "delete"],
        "edits": range(len(flagged) + 1),
    }
    bounds = {**on_claims} if all(flagged) else {}
    if work.established:
        bounds["rests_on"] = [*(claim.claim.id for claim in work.established), *claims]
    return await agent.run(known, Changes, accept, bounds)


def _only_adds_to(claim: Claim, change: Change) -> bool:
    return len(change.sentences) > 1 and change.sentences[0].text == claim.text


def _completed(patch: Patch, draft: Draft, language: str) -> Patch:
    """The patch with each new claim's basis worked out, and the old one's bold words kept.

    Where a figure has moved into a sentence of its own, the claims that use it follow it there.
    """
    old, edits = draft.claims, [*patch.edits]
    targets = {edit.target for edit in edits}
    split = [edit.target for edit in edits if edit.op == "replace" and len(edit.claims) > 1]
    for user in (old[key] for key in draft.using_figures_of(split) if key not in targets):
        if (basis := tuple(key for key in user.basis if key not in split)) != user.basis:
            edits.append(
                Edit(op="replace", target=user.id, claims=(user.model_copy(update={"basis": basis}),))
            )
    deleted = {edit.target for edit in edits if edit.op == "delete"}
    claims = {key: claim for key, claim in old.items() if key not in deleted}

    def key_of(number: int, at: int) -> str:
        """A replacement's first claim keeps the old id. Any other goes by a label."""
        edit = edits[number]
        return edit.target if edit.op == "replace" and not at else edit.claims[at].id or f"new:{number}.{at}"

    for number, edit in enumerate(edits):
        for at, claim in enumerate(edit.claims):
            claims[key_of(number, at)] = claim.model_copy(update={"id": key_of(number, at)})

    def completed(number: int, at: int) -> Claim:
        edit, key = edits[number], key_of(number, at)
        claim, claims[key] = edit.claims[at], derive(claims[key], claims, language)
        label = key if key.startswith("new:") else claim.id
        # An opinion that showed no citation still shows none, whatever passages it is now held to.
        was = old[edit.target] if edit.op == "replace" else claim
        is_opinion = claim.kind == "analysis" and not claim.calculations
        unmarked = is_opinion and (was.unmarked or was.kind in UNCITABLE_KINDS)
        return claim.model_copy(
            update={
                "id": label,
                "basis": claims[key].basis,
                "bold": _bold_as_in(was, claim.text),
                "unmarked": unmarked,
            }
        )

    return Patch(
        edits=tuple(
            edit.model_copy(update={"claims": tuple(completed(number, at) for at in range(len(edit.claims)))})
            for number, edit in enumerate(edits)
        )
    )


def _bold_as_in(old: Claim, text: str) -> str:
    """The words of a new text that stand where the old claim's bold ones did."""
    if old.bold and not any(map(str.isalnum, old.text.replace(old.bold, ""))):
        return text
    if old.bold in text:
        return old.bold
    lead_in, colon, _ = text.partition(":")
    return lead_in + colon if colon and old.text.startswith(old.bold) and old.bold.endswith(":") else ""


async def _other_evidence(pool: EvidencePool, work: ReviseWork) -> Lookups:
    """A claim that breaks a rule is often true, and only cites the wrong passage."""
    broken = dict.fromkeys(issue.current_text for issue in work.issues if issue.claim_id and issue.rule)
    found = [
        Lookup(
            asked=clip(text, 60), excerpts=await pool.library.search(text, limit=2, subject=work.part.subject)
        )
        for text in broken
    ]
    return Lookups(lookups=tuple(found))


async def polish(job: ModelJob, work: PolishWork) -> Patch:
    def accept(form: Rewordings) -> Patch:
        return Patch(
            edits=tuple(
                Edit(op="replace", target=rewording.id, claims=(prose(rewording.text),))
                if rewording.text
                else Edit(op="delete", target=rewording.id)
                for rewording in form.changes
            )
        )

    blocks = [(draft.part, block) for draft in work.drafts for block in draft.blocks]
    blocks.sort(key=lambda each: 1 if each[0] != SUMMARY else 2 if each[1].closing else 0)
    report = [
        {block.kind: [{c.id: c.text} if c.id in work.editable else c.text for c in block.claims]}
        for _, block in blocks
    ]
    known = {**briefing(job.task.brief, voice=True), "report": report}
    return await editor(job, "polish").run(known, Rewordings, accept, {"id": work.editable})


def _show(draft: Draft) -> list[dict[str, dict[str, str]]]:
    return [{block.kind: {claim.id: claim.text for claim in block.claims}} for block in draft.blocks]


def _show_issue(issue: CheckerIssue, draft: Draft, pool: EvidencePool | None) -> dict[str, Any]:
    shown: dict[str, Any] = {
        "claim": issue.claim_id,
        "section": issue.section_id,
        "question": issue.question_id,
        "domain": issue.domain,
        "severity": issue.severity,
        "problem": issue.problem,
        "suggested_fix": issue.suggested_fix,
        "see": pool.alias(issue.source) if pool and issue.source else None,
        "see_also": [*map(pool.alias, issue.passages)] if pool else None,
    }
    if issue.claim_id:
        claim = draft.claims[issue.claim_id]
        shown |= {
            "kind": claim.kind,
            "cites": [*map(pool.alias, claim.citations)] if pool else None,
            "rests_on": claim.basis,
            "rests_on_it": {
                other: {
                    "kind": draft.claims[other].kind,
                    "cites": [*map(pool.alias, draft.claims[other].citations)],
                    "calculations": draft.claims[other].calculations,
                }
                for other in draft.using_figures_of([claim.id])
                if pool
            },
            "calculations": claim.calculations,
            "question": claim.questions[0] if claim.kind == "absence" and claim.questions else None,
        }
    return {name: value for name, value in shown.items() if value}
