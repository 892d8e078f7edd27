"""One batch of claims as the judge is shown it. Its ids tell nothing of which claims are real."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from copydesk.contracts.context import ClaimContext, PrecedingSentence, SupportingClaim
from copydesk.contracts.draft import Claim
from copydesk.llm.evidence import EvidencePool
from copydesk.rules import Violation
from copydesk.text import sentences, terms
from copydesk_checker.context import CheckContext
from copydesk_checker.judge_test.inject import Planting

_ALIAS = re.compile(r"\bclaim-\d+\b", re.IGNORECASE)


class JudgeBatch:
    def __init__(
        self,
        check: CheckContext,
        batch: Sequence[ClaimContext],
        planting: Planting,
        lacking: Mapping[str, Sequence[Violation]],
    ) -> None:
        self._check = check
        self._lacking = lacking
        self.claims = [*batch]
        self.hosts: dict[str, str] = {}
        """For each planted claim, the real one whose context it borrows."""
        for number, each in enumerate(sorted(planting.claims, key=lambda each: each.position)):
            at = each.position + number
            before = self.claims[at - 1] if at else None
            planted = each.in_context(check.contexts[each.host], before, f"planted.{number}")
            self.claims.insert(at, planted)
            self.hosts[planted.claim.id] = each.host
        named = dict.fromkeys(
            [*(context.claim.id for context in self.claims), *(each.id for each in self._others())]
        )
        self.aliases = {claim_id: f"claim-{number}" for number, claim_id in enumerate(named, 1)}

    def shown(self, pool: EvidencePool, compare: Mapping[str, list[str]]) -> dict[str, Any]:
        """The claims for the prompt, each with all the context that its fingerprint covers."""
        judged = {context.claim.id for context in self.claims}
        others = sorted(self._others(), key=lambda each: isinstance(each, SupportingClaim))
        return {
            "other_claims": {
                self.aliases[each.id]: self._ground(each, pool)
                if isinstance(each, SupportingClaim)
                else each.text
                for each in others
                if each.id not in judged
            },
            "claims": [self._claim(context, pool, compare) for context in self.claims],
        }

    def for_the_editor(self, remark: str) -> str:
        """The judge's remark with the draft's own ids, less any sentence that speaks of a planted claim."""
        ids = {alias: claim_id for claim_id, alias in self.aliases.items()}
        false = [context.claim.text.rstrip(".") for context in self.claims if context.claim.id in self.hosts]
        for text in false:
            remark = remark.replace(text, "planted.")
        named = _ALIAS.sub(lambda alias: ids.get(alias[0].lower(), alias[0]), remark)
        leaks = re.compile(r"planted\.") if false else None
        return " ".join(each for each in sentences(named) if not (leaks and leaks.search(each)))

    def _others(self) -> Iterator[PrecedingSentence | SupportingClaim]:
        for context in self.claims:
            yield from self._after(context.after)
            for ground in context.basis:
                yield from ground.after
                yield ground

    def _after(self, after: tuple[PrecedingSentence, ...]) -> tuple[PrecedingSentence, ...]:
        """The sentences before a claim. Claims that each come with their own evidence have none."""
        return () if self._check.work.inline else after

    def _ranges(self, after: Sequence[PrecedingSentence]) -> list[str]:
        """Their ids, with neighbours as "claim-2 to claim-9". Whole lists would outweigh the claims."""
        runs: list[list[str]] = []
        previous = None
        for alias in (self.aliases[sentence.id] for sentence in after):
            number = int(alias.removeprefix("claim-"))
            if number - 1 == previous:
                runs[-1][1:] = [alias]
            else:
                runs.append([alias])
            previous = number
        return [" to ".join(ends) for ends in runs]

    def _claim(
        self, context: ClaimContext, pool: EvidencePool, compare: Mapping[str, list[str]]
    ) -> dict[str, Any]:
        claim, searches = context.claim, self._check.work.searches
        fields = {
            "id": self.aliases[claim.id],
            "under": self._check.under(context.under),
            "after": self._ranges(self._after(context.after)),
            "kind": "heading" if context.block == "heading" and claim.kind == "prose" else claim.kind,
            "is_code": context.block == "code",
            "text": claim.text,
            "cites": [*map(pool.alias, claim.citations)],
            "rests_on": [self.aliases[claim.id] for claim in context.basis],
            "calculations": claim.calculations,
            "searched_for": claim.kind == "absence"
            and [s for q in claim.questions for s in searches.get(q, ())],
            "compare_with": self._to_compare(claim, pool, compare),
            "not_in_cited": [violation.missing for violation in self._lacking.get(claim.id, ())],
        }
        return {name: value for name, value in fields.items() if value}

    def _to_compare(self, claim: Claim, pool: EvidencePool, compare: Mapping[str, list[str]]) -> list[str]:
        """The passages to compare a claim with. A planted one gets as many as its host, by its own words."""
        if claim.id not in self.hosts:
            return compare.get(claim.id, [])
        words = set(terms(claim.text))
        shared = {
            alias: len(words.intersection(terms(excerpt.passage.text)))
            for alias in dict.fromkeys(alias for aliases in compare.values() for alias in aliases)
            if (excerpt := pool.excerpt(alias)) and excerpt.id not in claim.citations
        }
        return sorted(shared, key=lambda alias: -shared[alias])[: len(compare.get(self.hosts[claim.id], ()))]

    def _ground(self, ground: SupportingClaim, pool: EvidencePool) -> dict[str, Any]:
        unsourced = ground.id in self._check.work.unsourced
        fields = {
            "under": self._check.under(ground.under),
            "after": self._ranges(ground.after),
            "text": ground.text,
            "calculations": ground.worksheet_lines,
            "cites": [] if unsourced else [*map(pool.alias, ground.citations)],
            "on_a_persons_word": unsourced,
        }
        return {name: value for name, value in fields.items() if value}
