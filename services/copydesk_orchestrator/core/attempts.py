"""The write and check loop of one part: three attempts, narrowing, and then a person."""

from copydesk.contracts.draft import Draft
from copydesk.contracts.events import CheckRepeated, PartClosed, VerdictReached
from copydesk.contracts.pipeline import FACTS
from copydesk.contracts.verdict import CheckerIssue, CheckerVerdict
from copydesk.runs.claim_status import ClaimStatuses
from copydesk.runs.log import EventHeader
from copydesk.runs.part import Phase, RunPart
from copydesk.runs.state import RunState
from copydesk_orchestrator.core import checks, drafting, optional_edits
from copydesk_orchestrator.core.tasks import NextAction


def advance(state: RunState, part: RunPart, header: EventHeader) -> list[NextAction]:
    """The part's next step in its round: write, check, reach a verdict, or act on the verdict."""
    now = part.current
    match part.phase, part.draft, now.verdict:
        case Phase.UNWRITTEN, _, _:
            return [drafting.write(state, part)]
        case Phase.DIRECTED, Draft() as draft, _:
            return [drafting.revise(state, part, draft, now.agenda.guidance)]
        case Phase.CHECKING, Draft() as draft, _:
            if silent := [domain for domain in _domains_due(state, part) if domain not in now.reports]:
                return [checks.check(state, part, draft, domain) for domain in silent]
            return [VerdictReached(**header, part=part.id, verdict=_merged(state, part))]
        case Phase.JUDGED, Draft() as draft, CheckerVerdict() as verdict:
            return _after(state, part, draft, verdict, header)
    return []


def _domains_due(state: RunState, part: RunPart) -> list[str]:
    """Facts and keywords come first. The other domains read only text that those will not send back."""
    first = [name for name in state.domains_of(part) if name == FACTS or state.domains[name].counts_keywords]
    if (facts := part.current.reports.get(FACTS)) is None:
        return first
    goes_back = any(issue.serious for issue in _fixable(state, part, facts.verdict))
    return first if goes_back and part.current.attempt < state.pipeline.attempts else state.domains_of(part)


def _fixable(state: RunState, part: RunPart, verdict: CheckerVerdict) -> list[CheckerIssue]:
    locked = ClaimStatuses(state, part).locked(part)
    return [i for i in verdict.issues if not (i.synthetic or i.conflict or i.claim_id in locked)]


def _after(
    state: RunState, part: RunPart, draft: Draft, verdict: CheckerVerdict, header: EventHeader
) -> list[NextAction]:
    """Revise while attempts are left, with only the serious issues on the last. Otherwise close the part."""
    attempts_left = state.pipeline.attempts - part.current.attempt
    fixable = _fixable(state, part, verdict)
    serious = [issue for issue in fixable if issue.serious]
    unanswered = tuple(dict.fromkeys(issue.domain for issue in verdict.issues if issue.synthetic))
    if attempts_left > 0 and serious:
        return [drafting.revise(state, part, draft, tuple(serious if attempts_left == 1 else fixable))]
    if attempts_left > 0 and unanswered:
        return [CheckRepeated(**header, part=part.id, attempt=part.current.attempt + 1, domains=unanswered)]
    blocked = any(issue.blocking for issue in verdict.issues) or any(
        map(ClaimStatuses(state, part).faults, part.claims)
    )
    closed = PartClosed(**header, part=part.id, outcome="escalated" if blocked else "passed")
    return optional_edits.fix_minor_issues(state, part, draft, header) or [closed]


def _merged(state: RunState, part: RunPart) -> CheckerVerdict:
    """One verdict from all domains. A failed claim fails until it changes or a person accepts it."""
    statuses = ClaimStatuses(state, part)
    reports = [
        part.current.reports[domain] for domain in state.domains_of(part) if domain in part.current.reports
    ]
    issues = [issue for report in reports for issue in report.verdict.issues]
    issues += [issue for each in part.claims for issue in statuses.faults(each)]
    accepted = {each for each in part.claims if statuses.own(each) == "accepted"}
    return CheckerVerdict.of(
        part.current.attempt,
        " ".join(f"{report.domain}: {report.verdict.summary}" for report in reports),
        [issue for issue in dict.fromkeys(issues) if issue.claim_id not in accepted],
    )
