"""One line for each event, for people who read a log."""

from typing import assert_never

from copydesk.contracts import events as e
from copydesk.contracts.verdict import CheckerVerdict
from copydesk.report.decisions import decision_of, in_words
from copydesk.report.page import words
from copydesk.text import clip, count_words
from copydesk.text import counted as counted

_ISSUES_SHOWN = 3


def line(event: e.Event, *, with_run: bool = False) -> str:
    run = f" {event.run_id}" if with_run else ""
    part = getattr(event, "part", None) or ""
    what = " ".join(describe(event).split())
    return f"{event.at.astimezone():%H:%M:%S}{run} {event.type:<17} {part:<7} {what}"


def describe(event: e.Event) -> str:
    match event:
        case e.RunAccepted(request=request):
            terms = f"{event.pipeline.name}, {request.engine}, cap ${event.budget_usd}"
            return f"{clip(request.question, 120)} ({terms})"
        case e.RequestRejected() | e.CommandRefused():
            return event.reason
        case e.MessageDead():
            return f"on {event.subject}: {event.reason}"
        case e.RunStopped():
            return f"{event.status}. {event.reason}"
        case e.RunResumed():
            return f"by {event.by}, cap ${event.budget_usd}"
        case e.RoundsCancelled():
            return f"by {event.by}; the report goes back to where it stood"
        case e.TaskScheduled():
            domain = f" {event.step.rpartition('.')[2]}" if event.stage == "check" else ""
            return event.stage + domain + (f", attempt {event.attempt}" if event.attempt else "")
        case e.TaskFailed(failure=failure):
            when = f" at {event.retry_at.astimezone():%H:%M:%S}" if event.retry_at else ""
            return f"{event.step} ({failure.kind}; {event.response}{when}): {failure.message}"
        case e.TaskDeferred():
            return f"{event.step} waits for the run to go on"
        case e.SourcesAdded():
            return f"{counted(len(event.sources), 'source')}, by {event.by}"
        case e.AnswerAdded():
            return f"{clip(event.planned.title, 120)} From {event.planned.answered_in}, by {event.by}"
        case e.SourcesIngested():
            unread = sum(not each.partial for each in event.problems)
            return f"{counted(len(event.sources), 'source')} read" + (
                f", {unread} unreadable" if unread else ""
            )
        case e.RunRefreshed(comparison=comparison):
            sources = (
                ", ".join(f"{each.uri} {each.change}" for each in comparison.sources) or "no source differs"
            )
            return f"{clip(sources, 200)}; {len(event.affected)} to check again, {len(event.flags)} flagged"
        case e.PlanMade(plan=plan):
            estimate = "" if plan.estimate_usd is None else f" Estimated cost: about ${plan.estimate_usd}."
            return clip("; ".join(f"{part.id} {part.title}" for part in plan.parts), 300) + f".{estimate}"
        case e.ResearchFinished(answers=answers):
            findings = counted(sum(len(each.findings) for each in answers), "finding")
            answered = sum(bool(each.findings) for each in answers)
            return f"{findings} on {answered} of {counted(len(answers), 'question')}"
        case e.NotesWritten():
            return f"{event.stage}: {counted(count_words(event.text), 'word')}"
        case e.OutlineFixed():
            return "; ".join(entry.heading for entry in event.outline.entries)
        case e.DraftWritten():
            claims = event.draft.claims.values()
            length = sum(count_words(each.text) for each in claims)
            return f"{counted(len(claims), 'claim')}, {counted(length, 'word')}"
        case e.DraftRevised():
            refused = f"; refused {', '.join(event.refused)}" if event.refused else ""
            return f"attempt {event.attempt} changed {', '.join(event.changed) or 'nothing'}{refused}"
        case e.CheckFinished(report=report):
            return f"{report.domain}: {report.verdict.status}. {report.verdict.summary}"
        case e.CheckRepeated():
            return f"attempt {event.attempt} checks {', '.join(event.domains)} again"
        case e.VerdictReached():
            return _verdict(event.verdict)
        case e.PartClosed():
            return event.outcome
        case e.RoundOpened():
            return (
                f"{counted(len(event.guidance), 'change')} to make"
                if event.guidance
                else "to check what changed"
            )
        case e.PolishProposed():
            return f"changes to {counted(len(event.drafts), 'part')}"
        case e.PolishApplied():
            return f"{len(event.kept)} kept, {len(event.discarded)} discarded"
        case e.ReviewOpened():
            return f"{event.item} {event.kind}: {clip(event.problem, 200)}"
        case e.EditProposed(decision=decision):
            return f"{decision.by} edits {decision.claim}"
        case e.DecisionUndone():
            return f"{event.by} undid a decision by {words(in_words(decision_of(event.decided)))}"
        case e.ReviewDecided(decision=decision):
            what = f"{decision.action} {clip(decision.text, 80)} by {decision.by}."
            if event.background:
                what = words(in_words(decision_of(event).model_copy(update={"overrode": ()})))
            overrode = (
                f"Overrode the {r} rule: {said}" for r, said in zip(event.rules, event.overrode, strict=False)
            )
            return " ".join([f"{decision.item or decision.claim}: {what}", *overrode])
        case _:
            assert_never(event)


def _verdict(verdict: CheckerVerdict) -> str:
    issues = [
        f"{each.claim_id or each.domain} ({each.severity}) {clip(each.problem, 110)}"
        for each in verdict.issues
    ]
    more = [f"And {len(issues) - _ISSUES_SHOWN} more."] if len(issues) > _ISSUES_SHOWN else []
    return " ".join([f"attempt {verdict.attempt}: {verdict.status}.", *issues[:_ISSUES_SHOWN], *more])
