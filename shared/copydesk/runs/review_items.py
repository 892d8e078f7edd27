"""The open review items and gaps of a run, most serious first."""

import hashlib
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, get_args

from copydesk.contracts.plan import Question
from copydesk.contracts.review import ItemKind, ReviewItem
from copydesk.contracts.verdict import SEVERITIES, CheckerIssue, Conflict, JudgeTest, Severity
from copydesk.runs.brief import brief_of
from copydesk.runs.claim_status import ClaimStatuses
from copydesk.runs.part import RunPart
from copydesk.runs.state import RunState

_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


class OpenQuestion(NamedTuple):
    """A planned question that the report does not answer."""

    part: str
    question: Question
    searches: tuple[str, ...]
    had_findings: bool
    partial: bool = False
    """The question is partly answered, and `question` is reworded to ask only for the rest."""


def gaps(part: RunPart, dropped: Collection[str] = ()) -> list[OpenQuestion]:
    """The part's researched questions that its draft leaves unanswered, wholly or in part.

    A question in `dropped` lost an answer in review, so it matters even if its author had no gap to admit.
    """
    answered = {question for claim in part.claims.values() for question in claim.answers}
    admitted = {
        question for claim in part.claims.values() if claim.kind == "absence" for question in claim.questions
    }
    found = []
    for question in part.part.questions:
        if (answer := part.answers.get(question.id)) is None:
            continue
        # An author says which gaps matter, and what a partial answer lacks.
        if part.part.authored and (
            question.id in answered or not (question.required or question.id in (*admitted, *dropped))
        ):
            continue
        if question.id not in answered and (part.draft or not answer.findings):
            found.append(OpenQuestion(part.id, question, answer.searches, bool(answer.findings)))
        elif answer.unknown:
            rest = question.model_copy(update={"text": " ".join(answer.unknown)})
            found.append(OpenQuestion(part.id, rest, answer.searches, had_findings=False, partial=True))
    return found


def dropped_questions(state: RunState) -> set[str]:
    """The ids of questions that have no answer only because a person dropped it."""
    dropped = {question for context in state.drops for question in context.questions}
    return {
        gap.question.id for part in state.body if dropped for gap in gaps(part, dropped) if not gap.partial
    } & dropped


def every_item(state: RunState, statuses: ClaimStatuses | None = None) -> list[ReviewItem]:
    """All review items, including dismissed ones. None has its id yet."""
    statuses = statuses or ClaimStatuses(state)
    found = [*_conflicts(state, statuses), *_stale_sources(state, statuses)]
    for part in state.parts.values():
        if part.current.outcome:
            found += [*_claims(state, part, statuses), *_whole_part(part), *_gaps(state, part)]
    return [*{item.cause: item for item in found}.values()]


def open_items(state: RunState, statuses: ClaimStatuses | None = None) -> list[ReviewItem]:
    """The items that nobody has dismissed, most serious first. One that is not yet logged has no id."""
    items = [
        item.model_copy(update={"id": state.item_ids.get(item.cause, "")})
        for item in every_item(state, statuses)
        if item.cause not in state.review.dismissed
    ]
    scores = {
        ruling.claim_id: ruling.score
        for part in state.parts.values()
        for report in part.current.reports.values()
        for ruling in report.rulings
        if ruling.score is not None
    }

    def rank(item: ReviewItem) -> tuple[bool, int, int, float]:
        weakest = min((scores.get(claim_id, 1.0) for claim_id in item.claims), default=1.0)
        return (
            not item.blocking,
            SEVERITIES.index(item.severity),
            get_args(ItemKind).index(item.kind),
            weakest,
        )

    return sorted(items, key=rank)


def waiting_items(state: RunState, besides: Sequence[ReviewItem]) -> list[ReviewItem]:
    """The items of parts that are in the middle of a round, other than those in `besides`.

    They were open when the round began, and only its end tells whether they still are.
    """
    shown = {item.id for item in besides}
    return [
        item.model_copy(update={"claims": claims})
        for part in state.parts.values()
        if part.current.outcome is None
        for item in part.current.pending
        if item.id not in shown
        if (claims := tuple(claim for claim in item.claims if claim in part.claims)) or not item.claims
    ]


def _conflicts(state: RunState, statuses: ClaimStatuses) -> Iterator[ReviewItem]:
    """One item for each set of passages that disagree, with every claim that is caught between them."""
    groups: dict[frozenset[str], list[CheckerIssue]] = {}
    for claim_id in statuses.claims:
        for issue in statuses.issues(claim_id):
            if issue.conflict and statuses.own(claim_id) == "disputed":
                sides = frozenset(excerpt.id for excerpt in issue.conflict.sides)
                # One passage in common is not enough: it may be disputed on two separate points.
                joined = [each for each in groups if len(each & sides) > 1]
                if joined == [sides]:
                    groups[sides].append(issue)
                else:
                    earlier = [issue for key in joined for issue in groups.pop(key)]
                    groups[sides.union(*joined)] = [*earlier, issue]
    for sides, issues in groups.items():
        conflicts = [issue.conflict for issue in issues if issue.conflict]
        cited, other, *more = {side.id: side for conflict in conflicts for side in conflict.sides}.values()
        widest = max(issues, key=lambda issue: len(issue.conflict.more) if issue.conflict else 0)
        part = state.part_of(str(issues[0].claim_id))
        yield _item("conflict", _item_key("conflict", *sorted(sides)), part, issues).model_copy(
            update={
                "conflict": Conflict(cited=cited, other=other, more=tuple(more)),
                "problem": widest.problem,
            }
        )


def _stale_sources(state: RunState, statuses: ClaimStatuses) -> Iterator[ReviewItem]:
    """One item for each source that has gone or grown old, with all of its claims."""
    groups: dict[str, list[CheckerIssue]] = {}
    for claim_id in statuses.claims:
        for issue in statuses.issues(claim_id):
            if issue.source_is_stale and statuses.own(claim_id) == "unchecked":
                groups.setdefault(_item_key("stale", issue.problem), []).append(issue)
    for cause, issues in groups.items():
        yield _item("stale", cause, state.part_of(str(issues[0].claim_id)), issues)


def _claims(state: RunState, part: RunPart, statuses: ClaimStatuses) -> Iterator[ReviewItem]:
    """The items for a part's claims that failed, have a suggestion, or have no ruling."""
    unchecked = []
    awaiting_round = {*statuses.stale(part), *part.waiting.recheck} if part.need else set()
    for claim_id in part.claims:
        status, hashes, issues = statuses.own(claim_id), statuses.hashes[claim_id], statuses.issues(claim_id)
        again = [_lapsed_message(state.review.accepted_by[claim_id])] if statuses.lapsed(claim_id) else []
        if status == "unsupported":
            item = _item(
                "unsupported",
                _item_key("claim", hashes.content_hash),
                part,
                [i for i in issues if i.blocking],
            )
            yield item.model_copy(update={"problem": " ".join([*again, item.problem])})
        elif status == "supported" and issues:
            yield _item("suggestion", _item_key("suggestion", hashes.content_hash), part, issues)
        elif status != "unchecked" or any(issue.source_is_stale for issue in issues):
            continue
        elif not again and (unjudged := [issue for issue in issues if issue.unjudged]):
            yield _item("unchecked", _item_key("unjudged", hashes.content_hash), part, unjudged)
        elif again:
            yield ReviewItem(
                id="",
                cause=_item_key("lapsed", hashes.fingerprint),
                kind="unchecked",
                severity="major",
                part=part.id,
                problem=again[0],
                claims=(claim_id,),
            )
        elif claim_id not in awaiting_round:
            unchecked.append(claim_id)
    if unchecked:
        causes = [
            issue.issue.problem
            for issue in part.open_issues
            if issue.issue.synthetic and issue.issue.blocking
        ]
        causes = causes or [failed_judge_message(test) for test in state.judge_tests.values() if test.failed]
        yield ReviewItem(
            id="",
            cause=_item_key("unchecked", *(statuses.fingerprints[each] for each in unchecked)),
            kind="unchecked",
            severity="major",
            part=part.id,
            problem=" ".join(["The fact check gave no ruling on these claims.", *dict.fromkeys(causes)]),
            claims=tuple(unchecked),
        )


def _lapsed_message(who: str) -> str:
    """Explain why an accepted claim needs a new decision."""
    return (
        f"{who or 'A person'} accepted this. Since then the text before it, a heading over it or what it "
        "rests on has changed, so it needs a new decision."
    )


def failed_judge_message(test: JudgeTest) -> str:
    """Explain that a judge failed its test."""
    missed = test.planted - test.caught
    return (
        f"The judge ({test.judge}) passed {missed} of {test.planted} false claims that were planted to test "
        "it, so its passes do not count. Set COPYDESK_CHECKER_MODEL to a stronger model."
    )


def _whole_part(part: RunPart) -> Iterator[ReviewItem]:
    """The items for issues that are about a section or the whole part, and no one claim."""
    for issue, _ in part.open_issues:
        if issue.claim_id or issue.rule == "coverage" or (issue.synthetic and issue.blocking):
            continue
        cause = _item_key("part", part.id, str(part.current.number), issue.domain, issue.problem)
        yield _item("unsupported" if issue.blocking else "suggestion", cause, part, [issue])


def _gaps(state: RunState, part: RunPart) -> Iterator[ReviewItem]:
    """The items for unanswered questions that a person must see before the report is published."""
    left_out = {issue.issue.question_id for issue in part.open_issues if issue.issue.rule == "coverage"}
    for gap in gaps(part):
        if gap.question.required or gap.question.id in left_out or _has_unsourced_figure(state, gap):
            why = "The draft does not answer" if gap.had_findings else "The sources do not answer"
            yield ReviewItem(
                id="",
                cause=_item_key("rest" if gap.partial else "gap", gap.question.id),
                kind="gap",
                severity="major",
                part=part.id,
                problem=f"{why}: {gap.question.text}",
                question=gap.question.id,
            )


def _has_unsourced_figure(state: RunState, gap: OpenQuestion) -> bool:
    """Whether an unanswered question has a figure that no person or source gave.

    A gap is published in the planner's words, so a person must see such a figure first.
    """
    asked = set(_NUMBER.findall(gap.question.text))
    if gap.partial:
        # As in "amended since 2016?", by a researcher who has found that year.
        findings = state.parts[gap.part].answers[gap.question.id].findings
        asked -= {year for finding in findings for year in _YEAR.findall(finding.text)}
    if not asked or (state.request.approve_plan and not gap.partial):
        return False
    return bool(asked - set(_NUMBER.findall(" ".join(brief_of(state, gap.part).given or ()))))


def _item(kind: ItemKind, cause: str, part: RunPart, issues: Sequence[CheckerIssue]) -> ReviewItem:
    """One review item for these issues, as severe as the worst of them."""
    worst: Severity = min((issue.severity for issue in issues), key=SEVERITIES.index)
    return ReviewItem(
        id="",
        cause=cause,
        kind=kind,
        severity=worst,
        part=part.id,
        problem=" ".join(dict.fromkeys(issue.problem for issue in issues)),
        claims=tuple(dict.fromkeys(issue.claim_id for issue in issues if issue.claim_id)),
        issues=tuple(issues),
        question=issues[0].question_id,
    )


def _item_key(kind: str, *identity: str) -> str:
    """An item's key, which stays the same while the same text is open for the same reason."""
    return f"{kind}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:12]}"
