"""The write and check loop of one part: three attempts, narrowing, and then a person."""

from copydesk.contracts.events import CheckRepeated, PartClosed, VerdictReached
from copydesk.contracts.verdict import CheckerVerdict
from copydesk.runs.state import PartState, RunState
from copydesk_orchestrator.core import drafting
from copydesk_orchestrator.core.moves import Move, Stamp


def advance(state: RunState, part: PartState, stamp: Stamp) -> list[Move]:
    if part.outcome:
        return []
    if part.draft is None:
        return [drafting.write(state, part)]
    if part.guidance:
        return [drafting.revise(state, part, part.draft, part.guidance)]
    if silent := [domain for domain in state.domains_of(part) if domain not in part.reports]:
        return [drafting.check(state, part, part.draft, domain) for domain in silent]
    if part.verdict is None:
        return [VerdictReached(**stamp, part=part.id, verdict=_merged(state, part))]
    if part.verdict.status == "pass":
        return [PartClosed(**stamp, part=part.id, outcome="passed")]

    attempts_left = state.pipeline.attempts - part.attempt
    fixable = [issue for issue in part.verdict.issues if not issue.synthetic and not issue.conflict]
    serious = [issue for issue in fixable if issue.serious]
    unanswered = tuple(dict.fromkeys(issue.domain for issue in part.verdict.issues if issue.synthetic))
    if attempts_left > 0 and serious:
        return [drafting.revise(state, part, part.draft, tuple(serious if attempts_left == 1 else fixable))]
    if attempts_left > 0 and unanswered:
        return [CheckRepeated(**stamp, part=part.id, attempt=part.attempt + 1, domains=unanswered)]
    blocked = any(issue.blocking for issue in part.verdict.issues)
    return [PartClosed(**stamp, part=part.id, outcome="escalated" if blocked else "passed")]


def _merged(state: RunState, part: PartState) -> CheckerVerdict:
    reports = [part.reports[domain] for domain in state.domains_of(part)]
    return CheckerVerdict.of(
        part.attempt,
        " ".join(f"{report.domain}: {report.verdict.summary}" for report in reports),
        [issue for report in reports for issue in report.verdict.issues],
    )
