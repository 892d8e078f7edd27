"""The support scores of one check."""

import asyncio
import threading
from functools import cache

from copydesk.contracts.draft import Claim
from copydesk.contracts.verdict import CheckerIssue, Severity
from copydesk.service.job import Job, TaskFailure
from copydesk_checker.case import Case
from copydesk_checker.support import DEFAULT_NLI_MODEL, THRESHOLD, NliUnavailable, Scorer

_one_at_a_time = threading.Lock()


class Scores:
    def __init__(self, job: Job, case: Case) -> None:
        self._model = job.settings.nli_model or (DEFAULT_NLI_MODEL if job.task.brief.nli else None)
        self._case = case
        self.known: dict[str, float] = {}
        """Of the draft's claims that cite a passage and are no quotation."""

    async def of(self, claims: list[Claim]) -> dict[str, float]:
        new = await asyncio.to_thread(self._score, [each for each in claims if each.id not in self.known])
        self.known |= {key: score for key, score in new.items() if key in self._case.claims}
        return self.known | new

    def issues(self, claim: Claim) -> list[CheckerIssue]:
        """The score is often wrong near its threshold, so only a far lower one is serious."""
        if (score := self.known[claim.id]) >= THRESHOLD:
            return []
        severity: Severity = "major" if score < THRESHOLD / 2 else "minor"
        problem = f"The closest passages give it little support (score {score:.2f})."
        fix = "Check it against the source, or cite another."
        more = {"rule": "support", "source": claim.citations[0], "finding": "not_found"}
        return [self._case.on_claim(claim, severity, problem, fix, **more)]

    def _score(self, claims: list[Claim]) -> dict[str, float]:
        with _one_at_a_time:
            try:
                scorer = _scorer(self._model)
            except NliUnavailable as error:
                raise TaskFailure("setup", str(error)) from error
            return {
                claim.id: round(
                    scorer.score(
                        claim.text, [f"{each.context}\n{each.passage.text}".strip() for each in cited]
                    ),
                    4,
                )
                for claim in claims
                if (cited := self._case.cited(claim)) and not claim.quoted
            }


@cache
def _scorer(model: str | None) -> Scorer:
    return Scorer(model)
