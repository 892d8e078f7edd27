"""The open review items and gaps of a run, most serious first."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

from copydesk.contracts.plan import Question
from copydesk.contracts.review import ItemKind, ReviewItem
from copydesk.contracts.verdict import SEVERITIES, CheckerIssue, Severity
from copydesk.runs.standing import Standings
from copydesk.runs.state import PartState, RunState


class Gap(NamedTuple):
    """A planned question that the report does not answer."""

    part: str
    question: Question
    searches: tuple[str, ...]
    had_findings: bool


def gaps(part: PartState) -> list[Gap]:
    answered = {each for claim in part.claims.values() if claim.kind == "fact" for each in claim.questions}
    return [
        Gap(part.id, question, answer.searches, bool(answer.findings))
        for question in part.part.questions
        if (answer := part.answers.get(question.id))
        and question.id not in answered
        and (part.draft or not answer.findings)
    ]


def open_items(state: RunState, standings: Standings | None = None) -> list[ReviewItem]:
    """An item has no id until the orchestrator has logged it."""
    standings = standings or Standings(state)
    found = [*_conflicts(state, standings), *_aged(state, standings)]
    for part in state.parts.values():
        if part.outcome:
            found += [*_claims(part, standings), *_whole_part(part), *_gaps(part)]
    items = [
        item.model_copy(update={"id": state.item_ids.get(item.cause, "")})
        for item in {each.cause: each for each in found}.values()
        if item.cause not in state.dismissed
    ]
    scores = {
        ruling.claim_id: ruling.score
        for part in state.parts.values()
        for report in part.reports.values()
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


def _conflicts(state: RunState, standings: Standings) -> Iterator[ReviewItem]:
    """Every claim caught between the same two passages is one decision."""
    groups: dict[str, list[CheckerIssue]] = {}
    for claim_id in standings.claims:
        for issue in standings.issues(claim_id):
            if issue.conflict and standings.own(claim_id) == "disputed":
                pair = sorted([issue.conflict.cited.id, issue.conflict.other.id])
                groups.setdefault(_cause("conflict", *pair), []).append(issue)
    for cause, issues in groups.items():
        part = str(issues[0].claim_id).partition(".")[0]
        item = _item("conflict", cause, state.parts[part], issues)
        yield item.model_copy(update={"conflict": issues[0].conflict, "problem": issues[0].problem})


def _aged(state: RunState, standings: Standings) -> Iterator[ReviewItem]:
    """The claims of one source that has gone or grown old are one decision."""
    groups: dict[str, list[CheckerIssue]] = {}
    for claim_id in standings.claims:
        for issue in standings.issues(claim_id):
            if issue.aged and standings.own(claim_id) == "unchecked":
                groups.setdefault(_cause("stale", issue.problem), []).append(issue)
    for cause, issues in groups.items():
        yield _item("stale", cause, state.parts[str(issues[0].claim_id).partition(".")[0]], issues)


def _claims(part: PartState, standings: Standings) -> Iterator[ReviewItem]:
    unchecked = []
    awaiting_round = standings.stale(part) if part.touched else []
    for claim_id in part.claims:
        status, fingerprint = standings.own(claim_id), standings.fingerprints[claim_id]
        issues = standings.issues(claim_id)
        if status == "unsupported":
            yield _item("unsupported", _cause("claim", fingerprint), part, [i for i in issues if i.blocking])
        elif status == "unchecked" and claim_id not in awaiting_round and not any(i.aged for i in issues):
            unchecked.append(claim_id)
        elif status == "supported" and issues:
            yield _item("suggestion", _cause("suggestion", fingerprint), part, issues)
    if unchecked:
        causes = [each.issue.problem for each in part.raised if each.issue.synthetic and each.issue.blocking]
        yield ReviewItem(
            id="",
            cause=_cause("unchecked", *(standings.fingerprints[each] for each in unchecked)),
            kind="unchecked",
            severity="major",
            part=part.id,
            problem=" ".join(["The fact check gave no ruling on these claims.", *dict.fromkeys(causes)]),
            claims=tuple(unchecked),
        )


def _whole_part(part: PartState) -> Iterator[ReviewItem]:
    for issue, _ in part.raised:
        if issue.claim_id or issue.rule == "coverage" or (issue.synthetic and issue.blocking):
            continue
        cause = _cause("part", part.id, str(part.round), issue.domain, issue.problem)
        yield _item("unsupported" if issue.blocking else "suggestion", cause, part, [issue])


def _gaps(part: PartState) -> Iterator[ReviewItem]:
    left_out = {each.issue.question_id for each in part.raised if each.issue.rule == "coverage"}
    for gap in gaps(part):
        if gap.question.required or gap.question.id in left_out:
            why = "The draft does not answer" if gap.had_findings else "The sources do not answer"
            yield ReviewItem(
                id="",
                cause=_cause("gap", gap.question.id),
                kind="gap",
                severity="major",
                part=part.id,
                problem=f"{why}: {gap.question.text}",
                question=gap.question.id,
            )


def _item(kind: ItemKind, cause: str, part: PartState, issues: Sequence[CheckerIssue]) -> ReviewItem:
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


def _cause(kind: str, *identity: str) -> str:
    return f"{kind}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:12]}"
