"""A run's events in words, for the terminal and the desk."""

from typing import assert_never

from copydesk.contracts import events as e
from copydesk.contracts.verdict import CheckerVerdict
from copydesk.report.decisions import decision_of, in_words
from copydesk.report.page import words
from copydesk.text import clip, count_words, counted

_ISSUES_SHOWN = 3


def log_line(event: e.Event, *, with_run: bool = False) -> str:
    """Format an event as one line, with its time, type and part."""
    run = f" {event.run_id}" if with_run else ""
    part = getattr(event, "part", None) or ""
    what = " ".join(describe(event).split())
    if isinstance(event, e.TaskFailed):
        what += f" {event.step} ({event.failure.kind}; {event.response})"
    return f"{event.at.astimezone():%H:%M:%S}{run} {event.type:<17} {part:<7} {what}"


def describe(event: e.Event) -> str:
    """Say what happened, in a sentence or two."""
    match event:
        case e.RunAccepted(request=request):
            terms = f"{event.pipeline.name}, {request.engine}"
            return (
                f"Accepted, with a cap of ${event.budget_usd:,.2f} ({terms}): {clip(request.question, 120)}"
            )
        case e.RequestRejected() | e.CommandRefused():
            return event.reason
        case e.MessageDead():
            return f"A message on {event.subject} could not be handled: {event.reason}"
        case e.RunStopped():
            status = event.status.replace("_", " ").capitalize()
            return f"{status} by {event.by}." if event.by else f"{status}. {event.reason}".strip()
        case e.RunResumed():
            return f"{event.by} resumed it, with a cap of ${event.budget_usd:,.2f}."
        case e.RoundsCancelled():
            return f"{event.by} cancelled the work under way. The report is as it stood."
        case e.TaskScheduled():
            domain = f" {event.step.rpartition('.')[2]}" if event.stage == "check" else ""
            return f"Queued: {event.stage}{domain}" + (
                f", attempt {event.attempt}." if event.attempt else "."
            )
        case e.TaskFailed(failure=failure):
            when = f" at {event.retry_at.astimezone():%H:%M:%S %Z}" if event.retry_at else ""
            outcome = f"Will try again{when}" if event.response == "retry" else "Stopped"
            return f"{outcome}: {failure.message}"
        case e.TaskDeferred():
            return f"{event.step} waits for the run to go on."
        case e.SourcesAdded():
            return f"{event.by} added sources: {len(event.sources)}."
        case e.AnswerAdded():
            return f"{event.by} added the answer to: {clip(event.planned.title, 120)}"
        case e.SourcesIngested():
            unread = sum(not problem.partial for problem in event.problems)
            return f"{counted(len(event.sources), 'source')} read" + (
                f", {unread} unreadable." if unread else "."
            )
        case e.RunRefreshed(comparison=comparison):
            changes = ", ".join(f"{source.uri} {source.change}" for source in comparison.sources)
            found = clip(changes, 200) or "No source differs"
            return f"{found}; {len(event.affected)} to check again, {len(event.flags)} flagged."
        case e.PlanMade(plan=plan):
            estimate = "" if plan.estimate_usd is None else f" Estimated cost: about ${plan.estimate_usd}."
            return f"Planned: {clip('; '.join(part.title for part in plan.parts), 300)}.{estimate}"
        case e.ResearchFinished(answers=answers):
            findings = counted(sum(len(answer.findings) for answer in answers), "finding")
            answered = sum(bool(answer.findings) for answer in answers)
            return f"Questions answered: {answered} of {len(answers)}, with {findings}."
        case e.NotesWritten():
            return f"Notes for {event.stage}: {counted(count_words(event.text), 'word')}."
        case e.OutlineFixed():
            return f"Outline: {'; '.join(entry.heading for entry in event.outline.entries)}."
        case e.DraftWritten():
            claims = event.draft.claims.values()
            length = sum(count_words(claim.text) for claim in claims)
            return f"First draft written: {counted(len(claims), 'claim')}, {counted(length, 'word')}."
        case e.DraftRevised():
            refused = f" Refused: {', '.join(event.refused)}." if event.refused else ""
            changed = ", ".join(event.changed) or "nothing"
            return f"Revised for attempt {event.attempt}: changed {changed}.{refused}"
        case e.CheckFinished(report=report):
            return f"{report.domain}: {report.verdict.status}. {report.verdict.summary}"
        case e.CheckRepeated():
            return f"Attempt {event.attempt} checks {', '.join(event.domains)} again."
        case e.VerdictReached():
            return _verdict(event.verdict)
        case e.PartClosed():
            return f"The part is closed: {event.outcome}."
        case e.RoundOpened():
            task = (
                f"make {counted(len(event.guidance), 'change')}" if event.guidance else "check what changed"
            )
            return f"A new round, to {task}."
        case e.PolishProposed():
            return f"Proposed new wording in {counted(len(event.drafts), 'part')}."
        case e.PolishApplied():
            return f"New wording: {len(event.kept)} kept, {len(event.discarded)} discarded."
        case e.ReviewOpened():
            return f"Opened {event.item} ({event.kind}): {clip(event.problem, 200)}"
        case e.EditProposed(decision=decision):
            return f"{decision.by} edits {decision.claim}."
        case e.DecisionUndone():
            return f"{event.by} undid a decision by {words(in_words(decision_of(event.decided)))}"
        case e.ReviewDecided():
            return _decision(event)
        case _:
            assert_never(event)


def _decision(event: e.ReviewDecided) -> str:
    what = words(in_words(decision_of(event).model_copy(update={"overrode": ()})))
    rules = zip(event.rules, event.overrode, strict=False)
    overrode = (f"Overrode the {rule} rule: {message}" for rule, message in rules)
    return " ".join([f"{event.decision.item or event.decision.claim}: {what}", *overrode])


def _verdict(verdict: CheckerVerdict) -> str:
    outcome = f"Attempt {verdict.attempt} {'passed' if verdict.status == 'pass' else 'failed'} its check."
    issues = [
        f"{issue.claim_id or issue.domain} ({issue.severity}) {clip(issue.problem, 110)}"
        for issue in verdict.issues
    ]
    more = [f"And {len(issues) - _ISSUES_SHOWN} more."] if len(issues) > _ISSUES_SHOWN else []
    return " ".join([outcome, *issues[:_ISSUES_SHOWN], *more])
