"""The write and check loop of one part: three attempts, narrowing, and then a person."""

from copydesk.contracts.draft import Draft
from copydesk.contracts.events import CheckRepeated, PartClosed, VerdictReached
from copydesk.contracts.verdict import CheckerVerdict
from copydesk.runs.log import Stamp
from copydesk.runs.part import Phase, RunPart
from copydesk.runs.standing import ClaimStatuses
from copydesk.runs.state import RunState
from copydesk_orchestrator.core import checks, drafting, mending
from copydesk_orchestrator.core.moves import Move


def advance(state: RunState, part: RunPart, stamp: Stamp) -> list[Move]:
    now = part.current
    match part.phase, part.draft, now.verdict:
        case Phase.UNWRITTEN, _, _:
            return [drafting.write(state, part)]
        case Phase.DIRECTED, Draft() as draft, _:
            return [drafting.revise(state, part, draft, now.agenda.guidance)]
        case Phase.CHECKING, Draft() as draft, _:
            if silent := [domain for domain in state.domains_of(part) if domain not in now.reports]:
                return [checks.check(state, part, draft, domain) for domain in silent]
            return [VerdictReached(**stamp, part=part.id, verdict=_merged(state, part))]
        case Phase.JUDGED, Draft() as draft, CheckerVerdict() as verdict:
            return _after(state, part, draft, verdict, stamp)
    return []


def _after(state: RunState, part: RunPart, draft: Draft, verdict: CheckerVerdict, stamp: Stamp) -> list[Move]:
    attempts_left = state.pipeline.attempts - part.current.attempt
    locked = ClaimStatuses(state, part).locked(part)
    fixable = [i for i in verdict.issues if not (i.synthetic or i.conflict or i.claim_id in locked)]
    serious = [issue for issue in fixable if issue.serious]
    unanswered = tuple(dict.fromkeys(issue.domain for issue in verdict.issues if issue.synthetic))
    if attempts_left > 0 and serious:
        return [drafting.revise(state, part, draft, tuple(serious if attempts_left == 1 else fixable))]
    if attempts_left > 0 and unanswered:
        return [CheckRepeated(**stamp, part=part.id, attempt=part.current.attempt + 1, domains=unanswered)]
    blocked = any(issue.blocking for issue in verdict.issues)
    closed = PartClosed(**stamp, part=part.id, outcome="escalated" if blocked else "passed")
    return mending.moves(state, part, draft, stamp) or [closed]


def _merged(state: RunState, part: RunPart) -> CheckerVerdict:
    """A claim that failed and has not changed is still failed. One that a person accepted fails nothing."""
    statuses = ClaimStatuses(state, part)
    reports = [part.current.reports[domain] for domain in state.domains_of(part)]
    issues = [issue for report in reports for issue in report.verdict.issues]
    issues += [issue for each in part.claims for issue in statuses.faults(each)]
    accepted = {each for each in part.claims if statuses.own(each) == "accepted"}
    return CheckerVerdict.of(
        part.current.attempt,
        " ".join(f"{report.domain}: {report.verdict.summary}" for report in reports),
        [issue for issue in dict.fromkeys(issues) if issue.claim_id not in accepted],
    )
