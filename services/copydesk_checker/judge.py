"""The fact judge. It sees the draft, the assignment and the sources, and must rule on every claim."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from copydesk.agents.briefing import briefing
from copydesk.agents.desk import Desk, Lookup, Lookups
from copydesk.agents.loop import Agent, Form, prompt_file
from copydesk.agents.schema import exactly
from copydesk.bus.job import Job
from copydesk.bus.library import Library
from copydesk.contracts.draft import Claim
from copydesk.contracts.sources import Excerpt
from copydesk.contracts.verdict import CheckerIssue
from copydesk.settings import Settings
from copydesk.text import clip
from copydesk_checker import conflicts
from copydesk_checker.case import Case
from copydesk_checker.support import THRESHOLD

_RIVALS_SHOWN = 2


class Decision(Form):
    id: str
    """The claim's id."""
    verdict: Literal["pass", "minor", "major", "critical", "conflict"]
    """A pass needs no other field."""
    problem: str = ""
    """What the claim says, beside what the evidence says."""
    fix: str = ""
    passage: str = ""
    """The id of the passage that shows the problem. A conflict needs it."""


class Decisions(Form):
    rulings: list[Decision]


def batches(case: Case, claims: list[Claim], settings: Settings) -> Iterator[list[Claim]]:
    """Small enough that a batch's cited passages fit one prompt."""
    batch: list[Claim] = []
    sizes: dict[str, int] = {}
    for claim in claims:
        own = {each.id: len(each.passage.text) for each in case.cited(claim)}
        if batch and (
            len(batch) >= settings.judge_batch or sum((sizes | own).values()) > settings.evidence_chars
        ):
            yield batch
            batch, sizes = [], {}
        batch.append(claim)
        sizes |= own
    if batch:
        yield batch


async def rule(
    job: Job,
    case: Case,
    claims: list[Claim],
    rivals: Mapping[str, list[Excerpt]],
    scores: Mapping[str, float],
    number: int,
) -> dict[str, list[CheckerIssue]]:
    """Each claim's issues. Raises `Unusable` rather than leave one out."""
    desk = Desk(Library(job), job.settings.evidence_chars)
    desk.pin(each for claim in claims for each in case.cited(claim))
    others = [
        Lookup(asked=c.id, excerpts=tuple(rivals[c.id][:_RIVALS_SHOWN])) for c in claims if rivals[c.id]
    ]
    desk.lay_out(Lookups(lookups=tuple(others)))
    within_reach = set(desk.aliases if job.settings.agent_lookups else desk.visible())
    compare = {each["asked"]: [p for p in each["found"] if p in within_reach] for each in desk.history}
    desk.history.clear()

    def accept(form: Decisions) -> dict[str, list[CheckerIssue]]:
        ruled = {each.id for each in form.rulings}
        if missing := [claim.id for claim in claims if claim.id not in ruled]:
            raise ValueError(f"there is no ruling on {clip(', '.join(missing), 120)}")
        return {
            claim.id: [
                issue
                for each in form.rulings
                if each.id == claim.id and (issue := _issue(case, claim, each, desk))
            ]
            for claim in claims
        }

    ids = {claim.id for claim in claims}
    known = {
        **briefing(job.task.brief),
        "assignment": {"title": case.work.part.title, "goal": case.work.part.goal},
        "stale_after_days": case.work.stale_after_days,
        "other_claims": {
            each.id: f"{case.setting(each.id)}: {each.text}"
            for each in _context(case, claims)
            if each.id not in ids
        },
        "claims": [_show(case, claim, desk, compare.get(claim.id), scores.get(claim.id)) for claim in claims],
    }
    agent = Agent(
        job,
        role="checker",
        model=job.task.options.model or job.settings.checker_model,
        max_tokens=job.settings.checker_max_tokens,
        instructions=prompt_file(__package__, "judge"),
        journal=job.journal.within(f"batch{number}"),
        desk=desk,
        may_search=not case.work.inline,
    )
    return await agent.run(
        known, Decisions, accept, {"id": [claim.id for claim in claims], "rulings": exactly(len(claims))}
    )


def _context(case: Case, claims: list[Claim]) -> Iterator[Claim]:
    """What the claims rest on, and the sentence before each, to which a pronoun may refer."""
    before = {
        claim.id: previous
        for block in case.work.draft.blocks
        if block.kind == "paragraph"
        for previous, claim in zip(block.claims, block.claims[1:], strict=False)
    }
    for claim in claims:
        yield from case.basis(claim)
        if claim.id in before:
            yield before[claim.id]


def _show(
    case: Case, claim: Claim, desk: Desk, compare: list[str] | None, score: float | None
) -> dict[str, Any]:
    searched = [query for each in claim.questions for query in case.work.searches.get(each, ())]
    fields = {
        "id": claim.id,
        "under": case.setting(claim.id),
        "kind": "heading"
        if case.placed[claim.id].block == "heading" and claim.kind == "prose"
        else claim.kind,
        "text": claim.text,
        "cites": [*map(desk.alias, claim.citations)],
        "rests_on": claim.basis,
        "calculations": claim.calculations,
        "searched_for": searched if claim.kind == "absence" else None,
        "compare_with": compare,
        "doubtful": score is not None and score < THRESHOLD,
    }
    return {name: value for name, value in fields.items() if value}


def _issue(case: Case, claim: Claim, decision: Decision, desk: Desk) -> CheckerIssue | None:
    if decision.verdict == "pass":
        return None
    if not decision.problem:
        raise ValueError(f"the ruling on {claim.id} fails it and names no problem")
    shown = desk.excerpt(decision.passage)
    if decision.verdict == "conflict":
        if shown is None:
            raise ValueError(f"the conflict on {claim.id} names no passage")
        if case.cited(claim) and shown.id not in claim.citations:
            return conflicts.dispute(case, claim, shown, decision.problem)
    return case.on_claim(
        claim,
        "major" if decision.verdict == "conflict" else decision.verdict,
        decision.problem,
        decision.fix or "Say only what the evidence supports.",
        source=shown.id if shown else None,
    )
