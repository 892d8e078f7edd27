"""The fact judge. It sees the draft, the assignment and the sources, and must rule on every claim."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from copydesk.contracts.draft import Claim
from copydesk.contracts.sources import Excerpt
from copydesk.contracts.verdict import AuditFinding, CheckerIssue, JudgeTest
from copydesk.llm.agent import Agent, Form, prompt_file
from copydesk.llm.briefing import briefing
from copydesk.llm.evidence import EvidencePool, Lookup, Lookups
from copydesk.llm.model import ModelJob
from copydesk.llm.schema import exactly
from copydesk.rules import Breach
from copydesk.service.library import Library
from copydesk.text import clip
from copydesk_checker import conflicts
from copydesk_checker.case import Case
from copydesk_checker.docket import Docket
from copydesk_checker.planting import Planting, plant
from copydesk_checker.rivals import Rivals, on_the_same_point
from copydesk_checker.support import THRESHOLD

_RIVALS_SHOWN = 2
_PASSAGE_ALIAS = re.compile(r"\bP\d+\b")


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
    also: list[str] = []
    """For a conflict: every further passage that differs from the claim on the same point."""


class Decisions(Form):
    rulings: list[Decision]


class Judged(NamedTuple):
    issues: dict[str, list[CheckerIssue]]
    test: JudgeTest


@dataclass
class Judge:
    job: ModelJob
    case: Case
    rivals: Mapping[str, Rivals]
    score: Callable[[list[Claim]], Awaitable[dict[str, float]]]
    doubts: Mapping[str, Sequence[Breach]]
    """By claim: what code could not settle."""

    @property
    def model(self) -> str:
        return self.job.task.options.model or self.job.settings.checker_model

    def batches(self, claims: list[Claim]) -> Iterator[list[Claim]]:
        """Small enough that the passages which a batch must show fit one prompt."""
        settings = self.job.settings
        batch: list[Claim] = []
        sizes: dict[str, int] = {}
        for claim in claims:
            own = {each.id: len(each.passage.text) for each in self._evidence(claim)}
            if batch and (
                len(batch) >= settings.judge_batch or sum((sizes | own).values()) > settings.evidence_chars
            ):
                yield batch
                batch, sizes = [], {}
            batch.append(claim)
            sizes |= own
        if batch:
            yield batch

    async def rule(self, claims: list[Claim], number: int, wanted: int) -> Judged:
        """With `wanted` false claims among them, if possible. Raises `Unusable` rather than leave one out."""
        job, case = self.job, self.case
        journal = job.journal.within(f"docket{number}")
        pool = EvidencePool(Library(job), job.settings.evidence_chars)
        agent = Agent(
            job,
            role="checker",
            model=self.model,
            max_tokens=job.settings.checker_max_tokens,
            instructions=prompt_file(__package__, "judge"),
            journal=journal,
            evidence=pool,
            may_search=not case.work.inline,
            second_chances=1,
        )
        compare = self._lay_out(claims, pool, agent.can_search)
        batch = [case.contexts[each.id] for each in claims]
        shown = [each for alias in pool.visible() if (each := pool.excerpt(alias))]

        async def planting() -> Planting:
            if not job.settings.test_judge:
                return Planting(claims=())
            return await asyncio.to_thread(plant, case, batch, shown, wanted, f"{job.task.id}.{number}")

        docket = Docket(case, batch, await journal.once("planting", Planting, planting), self.doubts)
        scores = await self.score([each.claim for each in docket.claims])
        ids = [alias for each in docket.claims for alias in docket.to_rule_on(each.claim.id)]

        def accept(form: Decisions) -> Judged:
            rulings = {alias: [each for each in form.rulings if each.id == alias] for alias in ids}
            if missing := sum(not each for each in rulings.values()):
                raise ValueError(f"there is no ruling on {missing} of the claims")
            found = {c.id: [r for alias in docket.to_rule_on(c.id) for r in rulings[alias]] for c in claims}
            planted = [rulings[docket.aliases[each]] for each in docket.hosts]
            caught = sum(any(each.verdict not in ("pass", "minor") for each in said) for said in planted)
            return Judged(
                {
                    c.id: [i for each in found[c.id] if (i := self._issue(c, each, docket, pool))]
                    for c in claims
                },
                JudgeTest(
                    judge=agent.model, planted=len(planted), caught=caught, off=not job.settings.test_judge
                ),
            )

        known = {
            **briefing(job.task.brief),
            "assignment": {"title": case.work.part.title, "goal": case.work.part.goal},
            "stale_after_days": case.work.stale_after_days,
            **docket.shown(pool, compare, {key for key, score in scores.items() if score < THRESHOLD}),
        }
        return await agent.run(known, Decisions, accept, {"id": ids, "rulings": exactly(len(ids))})

    def _evidence(self, claim: Claim) -> list[Excerpt]:
        return [*self.case.passages(claim), *self.rivals[claim.id].news]

    def _lay_out(self, claims: list[Claim], pool: EvidencePool, can_search: bool) -> dict[str, list[str]]:
        """By claim, the aliases of the passages to compare it with."""
        pool.pin(each for claim in claims for each in self._evidence(claim))
        others = [
            Lookup(
                asked=claim.id, excerpts=(*news, *on_the_same_point(self.case, claim, more)[:_RIVALS_SHOWN])
            )
            for claim in claims
            for news, more in [self.rivals[claim.id]]
        ]
        pool.lay_out(Lookups(lookups=tuple(others)))
        within_reach = set(pool.aliases if can_search else pool.visible())
        compare = {each["asked"]: [p for p in each["found"] if p in within_reach] for each in pool.history}
        pool.history.clear()
        return compare

    def _issue(
        self, claim: Claim, decision: Decision, docket: Docket, pool: EvidencePool
    ) -> CheckerIssue | None:
        if decision.verdict == "pass":
            return None
        if not decision.problem:
            raise ValueError(f"the ruling on {claim.id} fails it and names no problem")
        case, shown = self.case, pool.excerpt(decision.passage)
        spoken_of: dict[str, None] = {}

        def by_its_place(alias: re.Match[str]) -> str:
            """An alias holds only within this prompt. One that the claim itself has, such as P99, is none."""
            if alias[0] in claim.text or (excerpt := pool.excerpt(alias[0])) is None:
                return alias[0]
            spoken_of[excerpt.id] = None
            place = [excerpt.source.uri, excerpt.passage.locator.rpartition(" > ")[2]]
            return f"“{clip(', '.join(filter(None, place)), 120)}”"

        problem, fix = (
            _PASSAGE_ALIAS.sub(by_its_place, docket.for_the_editor(each))
            for each in (decision.problem, decision.fix)
        )
        problem = problem or "The evidence does not support it."
        if decision.verdict == "conflict":
            if shown is None:
                raise ValueError(f"the conflict on {clip(claim.id, 40)} names no passage")
            sides = [shown, *filter(None, map(pool.excerpt, decision.also))]
            others = [each for each in sides if each.id not in claim.citations]
            if case.cited(claim) and others:
                return conflicts.dispute(case, claim, others, problem)
        return case.on_claim(
            claim,
            "major" if decision.verdict == "conflict" else decision.verdict,
            problem,
            fix or "Say only what the evidence supports.",
            source=shown.id if shown else None,
            passages=tuple(spoken_of),
            finding=_finding(decision, shown),
        )


def _finding(decision: Decision, shown: Excerpt | None) -> AuditFinding | None:
    """Contradicted only where the judge can show the passage. A minor issue leaves it supported."""
    if decision.verdict == "minor":
        return None
    return "contradicted" if shown and decision.verdict in ("critical", "conflict") else "not_found"
