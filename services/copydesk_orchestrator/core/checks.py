"""The checkers' tasks, and how their reports go into the log."""

from typing import NamedTuple

from copydesk.contracts.draft import Draft
from copydesk.contracts.events import CheckFinished, Event
from copydesk.contracts.pipeline import FACTS, AgentOptions
from copydesk.contracts.plan import SUMMARY
from copydesk.contracts.tasks import CheckWork
from copydesk.contracts.verdict import CheckerIssue, CheckerVerdict, CheckReport, JudgeTest
from copydesk.runs.audit import by_claim, citing, earlier_sentences, inline_evidence
from copydesk.runs.claim_status import ClaimStatuses
from copydesk.runs.follow_up import choices
from copydesk.runs.log import EventHeader
from copydesk.runs.part import RunPart
from copydesk.runs.review_items import failed_judge_message
from copydesk.runs.state import RunState
from copydesk_orchestrator.core import draft_changes
from copydesk_orchestrator.core.tasks import PendingTask, checked_claims

OVERRUN_ALLOWED = 0.15
PLANTED_PER_RUN = 4


class LoggedReport(NamedTuple):
    report: CheckReport
    voids: str | None
    """A judge that has just failed its test, and whose passes no longer count."""


def check(state: RunState, part: RunPart, draft: Draft, domain: str) -> PendingTask:
    """The task that checks a part's present attempt in one domain."""

    def record(answer: CheckReport, header: EventHeader) -> Event:
        report, voids = to_log(state, draft, answer.model_copy(update={"domain": domain}))
        return CheckFinished(**header, part=part.id, report=report, voids=voids)

    return PendingTask(
        step=f"check.{part.id}.r{part.current.number}.a{part.current.attempt}.{domain}",
        stage="check",
        part=part.id,
        attempt=part.current.attempt,
        options=checker_options(state, domain),
        work=lambda: _attempt_check(state, part, draft, domain),
        expects=CheckReport,
        record=record,
    )


def checker_options(state: RunState, name: str) -> AgentOptions:
    domain = state.domains[name]
    prompt = "\n\n".join(filter(None, [domain.prompt, state.pipeline.checks if name == FACTS else ""]))
    return AgentOptions(prompt=prompt, model=domain.model, timeout_s=domain.timeout_s)


def check_of(state: RunState, part: RunPart, draft: Draft, domain: str, claims: set[str]) -> CheckWork:
    """The input for a check of just these claims of a draft."""
    statuses = ClaimStatuses(state, part)
    rested_on = {each for claim in draft.claims.values() for each in claim.basis}
    parts = state.body if part.id == SUMMARY else [part]
    vouched = [each for each in state.review.accepted_by if each in statuses.claims]
    test = sum(state.judge_tests.values(), JudgeTest())
    return CheckWork(
        domain=state.domains[domain],
        part=part.part,
        draft=draft,
        established=checked_claims(state, part, rested_on),
        searches={answer.question: answer.searches for part in parts for answer in part.answers.values()},
        settled=tuple(each for each in draft.claims if each not in claims),
        decided=choices(state),
        inline=inline_evidence(state, part),
        citing=citing(state, part),
        statements=by_claim(state, part),
        earlier=earlier_sentences(state, part),
        mode="audit" if state.request.is_check else "full",
        stale_after_days=state.pipeline.stale_after_days,
        vouched=tuple(vouched),
        unsourced=tuple(filter(statuses.unsourced, vouched)),
        plant=PLANTED_PER_RUN if test.failed else max(0, PLANTED_PER_RUN - test.planted),
        writers=tuple(
            options.model for options in (*state.pipeline.stages, *state.pipeline.parts) if options.model
        ),
    )


def to_log(state: RunState, draft: Draft, report: CheckReport) -> LoggedReport:
    """Adjust a checker's report for the log: keep standing issues, and void a judge that failed its test."""
    if report.domain != FACTS:
        return LoggedReport(report, None)
    issues = _with_standing_issues(ClaimStatuses(state.with_draft(draft), state.parts[draft.part]), report)
    disputed = {issue.claim_id for issue in issues if issue.conflict}
    rulings = tuple(
        r.model_copy(update={"passed": False}) if r.claim_id in disputed else r for r in report.rulings
    )
    summary, voids = report.verdict.summary, None
    if (test := report.judge_test) and (
        tally := state.judge_tests.get(test.judge, JudgeTest()) + test
    ).failed:
        summary, voids = "The judge failed its test.", test.judge
        rulings = tuple(r.model_copy(update={"passed": False}) if r.judge == voids else r for r in rulings)
        issues.append(
            CheckerIssue(
                severity="major",
                section=state.parts[draft.part].part.title,
                current_text="",
                problem=failed_judge_message(tally),
                suggested_fix="Nothing in the draft: the check is repeated while attempts remain.",
                synthetic=True,
            )
        )
    verdict = CheckerVerdict.of(report.verdict.attempt, summary, issues)
    return LoggedReport(report.model_copy(update={"verdict": verdict, "rulings": rulings}), voids)


def _with_standing_issues(statuses: ClaimStatuses, report: CheckReport) -> list[CheckerIssue]:
    """The report's issues, plus the minor issues and disputes that its claims already had.

    A claim can be judged again only because a neighbour changed, and that must not clear them.
    """
    issues = [*report.verdict.issues]
    remarked = {issue.claim_id for issue in issues}
    for claim_id in (ruling.claim_id for ruling in report.rulings if ruling.claim_id in statuses.claims):
        issues += statuses.minor_issues(claim_id) if claim_id not in remarked else ()
        for old in statuses.issues(claim_id) if statuses.own(claim_id) == "disputed" else ():
            new = next((issue for issue in issues if issue.claim_id == claim_id and issue.conflict), None)
            if new and new.conflict and old.conflict:
                issues[issues.index(new)] = new.model_copy(
                    update={"conflict": new.conflict.with_sides(old.conflict.sides)}
                )
            elif old.conflict:
                issues.append(old)
    return issues


def _attempt_check(state: RunState, part: RunPart, draft: Draft, domain: str) -> CheckWork:
    """The input for an attempt's check: unsettled claims, required answers and any new sources."""
    statuses, now = ClaimStatuses(state, part), part.current
    unsettled = draft_changes.to_check(statuses, part, domain)
    if domain != FACTS and now.number > 1 and now.attempt == 1:
        # A suggestion that a person has left alone is not argued again.
        unsettled = {each for each in unsettled if all(i.domain != domain for i in statuses.issues(each))}
    work = check_of(state, part, draft, domain, unsettled)
    if domain != FACTS:
        return work
    required = {
        question.id for question in part.part.questions if question.required or not part.part.authored
    }
    answered = [key for key, answer in part.answers.items() if answer.findings and key in required]
    if part.part.authored:
        # Its author may have found that the findings do not answer after all, which is then a gap.
        admitted = {
            key for claim in draft.claims.values() if claim.kind == "absence" for key in claim.questions
        }
        answered = [key for key in answered if key not in admitted]
    limited = now.number == 1 and state.request.words and state.engine.writes == "prose"
    again = [each for each in work.settled if now.agenda.sources or each in now.agenda.recheck]
    # A new source may be one more side of an open conflict.
    standing = [each for each in again if statuses.own(each) != "unsupported"]
    return work.model_copy(
        update={
            "answered": tuple(question for question in answered if question not in now.left_open),
            "max_words": int(part.part.words * (1 + OVERRUN_ALLOWED)) if limited else 0,
            "against": now.agenda.sources,
            "passed": tuple(standing) if now.attempt == 1 else (),
        }
    )
