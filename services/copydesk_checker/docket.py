"""One batch of claims as the judge is shown it. Its ids tell nothing of which claims are real."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from copydesk.contracts.context import Earlier, Ground, InContext
from copydesk.llm.evidence import EvidencePool
from copydesk.rules import Breach
from copydesk.text import sentences
from copydesk_checker.case import Case
from copydesk_checker.planting import Planting

_ALIAS = re.compile(r"\bclaim-\d+\b", re.IGNORECASE)


class Docket:
    def __init__(
        self,
        case: Case,
        batch: Sequence[InContext],
        planting: Planting,
        doubts: Mapping[str, Sequence[Breach]] | None = None,
    ) -> None:
        self._case = case
        self._doubts = doubts or {}
        self.claims = [*batch]
        self.hosts: dict[str, str] = {}
        """By the id of each planted claim."""
        for number, each in enumerate(sorted(planting.claims, key=lambda each: -each.position)):
            planted = each.in_context(case.contexts[each.host], f"planted.{number}")
            self.claims.insert(each.position, planted)
            self.hosts[planted.claim.id] = each.host
        named = dict.fromkeys(
            [*(each.claim.id for each in self.claims), *(each.id for each in self._others())]
        )
        self.aliases = {claim_id: f"claim-{number}" for number, claim_id in enumerate(named, 1)}

    def to_rule_on(self, claim_id: str) -> list[str]:
        """Its alias, then the name of each doubt about it."""
        alias, doubts = self.aliases[claim_id], self._doubts.get(claim_id, ())
        return [alias, *(f"{alias}-doubt-{number}" for number, _ in enumerate(doubts, 1))]

    def shown(
        self, pool: EvidencePool, compare: Mapping[str, list[str]], doubtful: set[str]
    ) -> dict[str, Any]:
        """All that a claim's fingerprint covers is here, and is taken from the same value."""
        judged = {each.claim.id for each in self.claims}
        others = sorted(self._others(), key=lambda each: isinstance(each, Ground))
        return {
            "other_claims": {
                self.aliases[each.id]: self._ground(each, pool) if isinstance(each, Ground) else each.text
                for each in others
                if each.id not in judged
            },
            "claims": [
                entry
                for each in self.claims
                for entry in self._with_doubts(each.claim.id, self._claim(each, pool, compare, doubtful))
            ],
        }

    def for_the_editor(self, remark: str) -> str:
        """With the draft's own ids, and without any sentence that speaks of a planted claim."""
        ids = {alias: claim_id for claim_id, alias in self.aliases.items()}
        false = [each.claim.text.rstrip(".") for each in self.claims if each.claim.id in self.hosts]
        for text in false:
            remark = remark.replace(text, "planted.")
        named = _ALIAS.sub(lambda alias: ids.get(alias[0].lower(), alias[0]), remark)
        leaks = re.compile(r"planted\.") if false else None
        return " ".join(each for each in sentences(named) if not (leaks and leaks.search(each)))

    def _with_doubts(self, claim_id: str, shown: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """A doubt is an entry of its own, so that an answer which passes over one is incomplete."""
        yield shown
        for name, doubt in zip(self.to_rule_on(claim_id)[1:], self._doubts.get(claim_id, ()), strict=True):
            yield shown | {"id": name, "doubt": doubt.message}

    def _others(self) -> Iterator[Earlier | Ground]:
        for context in self.claims:
            yield from self._after(context.after)
            for ground in context.basis:
                yield from ground.after
                yield ground

    def _after(self, after: tuple[Earlier, ...]) -> tuple[Earlier, ...]:
        """Claims that each come with their own evidence are no one text."""
        return () if self._case.work.inline else after

    def _claim(
        self, context: InContext, pool: EvidencePool, compare: Mapping[str, list[str]], doubtful: set[str]
    ) -> dict[str, Any]:
        claim, searches = context.claim, self._case.work.searches
        fields = {
            "id": self.aliases[claim.id],
            "under": context.under,
            "after": [self.aliases[each.id] for each in self._after(context.after)],
            "kind": "heading" if context.block == "heading" and claim.kind == "prose" else claim.kind,
            "is_code": context.block == "code",
            "text": claim.text,
            "cites": [*map(pool.alias, claim.citations)],
            "rests_on": [self.aliases[each.id] for each in context.basis],
            "calculations": claim.calculations,
            "searched_for": claim.kind == "absence"
            and [s for q in claim.questions for s in searches.get(q, ())],
            "compare_with": compare.get(self.hosts.get(claim.id, claim.id)),
            "doubtful": claim.id in doubtful,
        }
        return {name: value for name, value in fields.items() if value}

    def _ground(self, ground: Ground, pool: EvidencePool) -> dict[str, Any]:
        unsourced = ground.id in self._case.work.unsourced
        fields = {
            "under": ground.under,
            "after": [self.aliases[each.id] for each in ground.after],
            "text": ground.text,
            "cites": [] if unsourced else [*map(pool.alias, ground.citations)],
            "on_a_persons_word": unsourced,
        }
        return {name: value for name, value in fields.items() if value}
