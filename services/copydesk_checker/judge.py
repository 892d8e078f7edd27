"""The fact judge. It sees the draft, the assignment and the sources, and must rule on every claim."""

import asyncio
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from copydesk.contracts.draft import Claim
from copydesk.contracts.sources import Excerpt
from copydesk.contracts.verdict import AuditFinding, CheckerIssue, JudgeTest
from copydesk.llm.agent import Agent, Form, prompt_file
from copydesk.llm.briefing import briefing
from copydesk.llm.cells import CellForm
from copydesk.llm.evidence import EvidencePool, Lookup, Lookups
from copydesk.llm.model import ModelJob
from copydesk.llm.schema import exactly
from copydesk.rules import Evidence, Violation
from copydesk.rules.named_cells import check_named_cells
from copydesk.service.library import Library
from copydesk.text import clip
from copydesk_checker import challenge, conflicts
from copydesk_checker.context import CheckContext
from copydesk_checker.judge_batch import JudgeBatch
from copydesk_checker.judge_test.inject import Planting, plant
from copydesk_checker.other_sources import OtherPassages, worth_comparing

_COMPARED = 2
_PASSAGE_ALIAS = re.compile(r"\bP\d+\b")


class Decision(Form):
    id: str
    """The claim's id."""
    verdict: Literal["pass", "minor", "major", "critical", "outdated", "conflict"]
    """A pass needs no other field, but for `cells`."""
    problem: str = ""
    """What the claim says, beside what the evidence says."""
    fix: str = ""
    passage: str = ""
    """The id of the passage that shows the problem. `outdated` and `conflict` need it."""
    also: list[str] = []
    """For a conflict: every further passage that differs from the claim on the same point."""
    cells: list[CellForm] = []
    """Only if `name_cells` is set: for a pass, the cell behind each figure that comes from a table."""


class Decisions(Form):
    rulings: list[Decision]


class Judged(NamedTuple):
    issues: dict[str, list[CheckerIssue]]
    test: JudgeTest


@dataclass
class Judge:
    job: ModelJob
    check: CheckContext
    others: Mapping[str, OtherPassages]
    lacking: Mapping[str, Sequence[Violation]]
    """By claim: the values that its passages lack."""

    @property
    def model(self) -> str:
        return self.job.task.options.model or self.job.settings.checker_model

    def batches(self, claims: list[Claim]) -> Iterator[list[Claim]]:
        """Splits the claims into batches whose passages fit one prompt."""
        settings = self.job.settings
        batch: list[Claim] = []
        sizes: dict[str, int] = {}
        for claim in claims:
            own = {excerpt.id: len(excerpt.passage.text) for excerpt in self._evidence(claim)}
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
        """Judges a batch, with `wanted` false claims among it if possible. May raise `Unusable`."""
        job, check = self.job, self.check
        journal = job.journal.within(f"docket{number}")
        decisive = challenge.decisive_claims(check)
        # What challenges the claims gets room of its own, so that it takes no further batch.
        pool = EvidencePool(Library(job), job.settings.evidence_chars * (2 if decisive else 1))
        agent = Agent(
            job,
            role="checker",
            model=self.model,
            max_tokens=job.settings.checker_max_tokens,
            instructions=prompt_file(__package__, "judge"),
            journal=journal,
            evidence=pool,
            may_search=not check.work.inline,
            second_chances=1,
        )
        found = await journal.once(
            "others", Lookups, partial(self._to_compare, claims, decisive, pool, agent.can_search)
        )
        compare = self._lay_out(claims, found, pool, agent.can_search)
        contexts = [check.contexts[claim.id] for claim in claims]
        shown = [each for alias in pool.visible() if (each := pool.excerpt(alias))]

        async def planting() -> Planting:
            if not job.settings.test_judge:
                return Planting(claims=())
            return await asyncio.to_thread(plant, check, contexts, shown, wanted, f"{job.task.id}.{number}")

        batch = JudgeBatch(check, contexts, await journal.once("planting", Planting, planting), self.lacking)
        ids = [batch.aliases[context.claim.id] for context in batch.claims]

        def accept(form: Decisions) -> Judged:
            rulings = {
                alias: [decision for decision in form.rulings if decision.id == alias] for alias in ids
            }
            if missing := sum(not each for each in rulings.values()):
                raise ValueError(f"there is no ruling on {missing} of the claims")
            found = {claim.id: rulings[batch.aliases[claim.id]] for claim in claims}
            planted = [rulings[batch.aliases[each]] for each in batch.hosts]
            caught = sum(
                any(decision.verdict not in ("pass", "minor") for decision in said) for said in planted
            )
            return Judged(
                {
                    c.id: [i for decision in found[c.id] if (i := self._issue(c, decision, batch, pool))]
                    for c in claims
                },
                JudgeTest(
                    judge=agent.model, planted=len(planted), caught=caught, off=not job.settings.test_judge
                ),
            )

        known = {
            **briefing(job.task.brief),
            "assignment": {"title": check.work.part.title, "goal": check.work.part.goal},
            "stale_after_days": check.work.stale_after_days,
            **({"name_cells": True} if check.work.mode == "audit" else {}),
            **batch.shown(pool, compare),
        }
        return await agent.run(known, Decisions, accept, {"id": ids, "rulings": exactly(len(ids))})

    def _evidence(self, claim: Claim) -> list[Excerpt]:
        return [*self.check.passages(claim), *self.others[claim.id].news]

    async def _to_compare(
        self, claims: list[Claim], decisive: set[str], pool: EvidencePool, can_search: bool
    ) -> Lookups:
        """For each claim, the passages that may speak against it. Then pages that the judge may open."""
        check, lookups = self.check, []
        for claim in claims:
            news, more = self.others[claim.id]
            challenged = challenge.is_challenged(check, claim, decisive)
            against = await challenge.counter_evidence(check, claim, pool.library) if challenged else []
            excerpts = {
                excerpt.id: excerpt
                for excerpt in (*news, *worth_comparing(check, claim, more)[:_COMPARED], *against)
            }
            lookups.append(Lookup(asked=claim.id, excerpts=tuple(excerpts.values())))
        if can_search:
            lookups += await challenge.on_official_sites(check, [c for c in claims if c.id in decisive], pool)
        return Lookups(lookups=tuple(lookups))

    def _lay_out(
        self, claims: list[Claim], found: Lookups, pool: EvidencePool, can_search: bool
    ) -> dict[str, list[str]]:
        """By claim, the aliases of the passages to compare it with."""
        pool.pin(excerpt for claim in claims for excerpt in self._evidence(claim))
        pool.lay_out(found)
        within_reach = set(pool.aliases if can_search else pool.visible())
        compare = {each["asked"]: [p for p in each["found"] if p in within_reach] for each in pool.history}
        pool.history.clear()
        return compare

    def _wrong_cell(self, claim: Claim, decision: Decision, pool: EvidencePool) -> CheckerIssue | None:
        """Fails a claim that the judge passed, if a cell that the judge named does not have its figure."""
        rows = [Evidence.of(row) for cell in decision.cells if (row := pool.excerpt(cell.row))]
        named = [cell.named(pool) for cell in decision.cells]
        for violation in check_named_cells(claim.text, named, rows, self.check.brief.language):
            return self.check.broken_rule(claim, violation)
        return None

    def _issue(
        self, claim: Claim, decision: Decision, batch: JudgeBatch, pool: EvidencePool
    ) -> CheckerIssue | None:
        if decision.verdict in ("pass", "minor") and (wrong := self._wrong_cell(claim, decision, pool)):
            return wrong
        if decision.verdict == "pass":
            return None
        if not decision.problem:
            raise ValueError(f"the ruling on {claim.id} fails it and names no problem")
        check, shown = self.check, pool.excerpt(decision.passage)
        spoken_of: dict[str, None] = {}

        def by_its_place(alias: re.Match[str]) -> str:
            """Puts a passage's place for its alias. What the claim itself has, such as P99, is no alias."""
            if alias[0] in claim.text or (excerpt := pool.excerpt(alias[0])) is None:
                return alias[0]
            spoken_of[excerpt.id] = None
            place = [excerpt.source.uri, excerpt.passage.locator.rpartition(" > ")[2]]
            return f"“{clip(', '.join(filter(None, place)), 120)}”"

        problem, fix = (
            _PASSAGE_ALIAS.sub(by_its_place, batch.for_the_editor(each))
            for each in (decision.problem, decision.fix)
        )
        problem = problem or "The evidence does not support it."
        if decision.verdict in ("outdated", "conflict") and shown is None:
            raise ValueError(f"the ruling of {decision.verdict} on {clip(decision.id, 40)} names no passage")
        if decision.verdict == "conflict" and shown:
            sides = [shown, *filter(None, map(pool.excerpt, decision.also))]
            others = [excerpt for excerpt in sides if excerpt.id not in claim.citations]
            if check.cited(claim) and others:
                return conflicts.dispute(check, claim, others, problem)
        return check.on_claim(
            claim,
            "major" if decision.verdict in ("outdated", "conflict") else decision.verdict,
            problem,
            fix or "Say only what the evidence supports.",
            source=shown.id if shown else None,
            passages=tuple(spoken_of),
            finding=_finding(decision, shown),
        )


def _finding(decision: Decision, shown: Excerpt | None) -> AuditFinding | None:
    """The finding for a failed claim. It is contradicted only where the judge shows the passage."""
    if decision.verdict == "minor":
        return None
    return "contradicted" if shown and decision.verdict != "major" else "not_found"
