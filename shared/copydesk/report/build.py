"""Building a report's data from a run's state and its evidence. It does no I/O."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal

from copydesk.contracts.draft import Block, Claim, is_sound, part_of
from copydesk.contracts.report import (
    AttemptRecord,
    Citation,
    Gap,
    Report,
    ReportBlock,
    ReportClaim,
    ReportItem,
)
from copydesk.contracts.review import ReviewItem
from copydesk.contracts.sources import Excerpt, Source, SourceProblem
from copydesk.contracts.verdict import Ruling
from copydesk.report.changes import additions_of, changes_of
from copydesk.report.decisions import decisions_of, passages_chosen, undone_of
from copydesk.runs.brief import official_sites
from copydesk.runs.claim_status import ClaimStatuses, finding_of
from copydesk.runs.review_items import dropped_questions, gaps, open_items, waiting_items
from copydesk.runs.state import RunState
from copydesk.sources.owners import owners


def passages_needed(state: RunState) -> set[str]:
    """The ids of the passages that `build_report` needs in `excerpts`."""
    issues = [issue.issue for part in state.parts.values() for issue in part.open_issues]
    cited = {citation for claim in state.claims.values() for citation in claim.citations}
    return cited | passages_chosen(state) | {issue.source for issue in issues if issue.source}


def build_report(
    state: RunState,
    sources: Iterable[Source],
    unread: Iterable[SourceProblem],
    excerpts: Mapping[str, Excerpt],
    cost_usd: Decimal,
) -> Report:
    """The report as the run now stands. `unread` are the sources that could not be read."""
    statuses = ClaimStatuses(state)
    ready = [item for item in open_items(state, statuses) if item.id]
    waiting = waiting_items(state, ready)
    blocks = _shown(state, statuses, [*ready, *waiting])
    latest = {
        ruling.fingerprint: ruling
        for part in state.parts.values()
        for report in part.current.reports.values()
        for ruling in report.rulings
        if ruling.score is not None
    }
    items = [(item.blocking, _item(state, item, excerpts, item in waiting)) for item in (*ready, *waiting)]
    dropped = dropped_questions(state)
    # A table's cell may quote its own answer, which outlasts the part's.
    stitched = state.summary.claims.values() if state.summary else ()
    summarised = {
        key for claim in stitched if claim.kind == "fact" and claim.citations for key in claim.questions
    }
    unread, sources = tuple(unread), tuple(sources)
    unmade = [f"{problem.uri} could not be searched: {problem.cause}" for problem in unread if problem.search]
    admitted = {
        key for claim in statuses.claims.values() if claim.kind == "absence" for key in claim.questions
    }
    open_gaps = [
        Gap(
            question=gap.question.text,
            searches=(*gap.searches, *unmade),
            required=gap.question.required,
            dropped=gap.question.id in dropped,
            stated=part.part.authored
            and gap.question.id not in dropped
            and (gap.question.id in admitted or not gap.question.required),
        )
        for part in state.body
        for gap in gaps(part, dropped)
        if gap.question.id not in dropped & summarised
    ]
    cited = {excerpt.source.key for excerpt in excerpts.values()}
    return Report(
        run_id=state.run_id,
        status=state.status,
        reason=state.reason,
        cost_usd=Decimal(f"{cost_usd.normalize():f}"),
        title=blocks[0].claims[0].text if blocks and blocks[0].level == 1 else state.request.question,
        question=state.request.question,
        pipeline=state.pipeline.name,
        engine=state.request.engine,
        language=state.request.language,
        as_of=state.started_at.date(),
        blocks=tuple(_block(block, state.request.language) for block in blocks),
        claims=tuple(
            _claim(claim, statuses, excerpts, latest, audited=state.request.is_check)
            for block in blocks
            for claim in block.claims
        ),
        sources=_with_owners(
            state,
            [source for source in sources if source.sha256 not in state.withdrawn or source.key in cited],
        ),
        unread=unread,
        gaps=tuple(map(_gap, open_gaps)),
        gap_details=tuple(open_gaps),
        review=tuple(item for blocking, item in items if blocking),
        suggestions=tuple(item for blocking, item in items if not blocking),
        decisions=decisions_of(state, excerpts),
        undone=undone_of(state, excerpts),
        additions=tuple(additions_of(state, sources)),
        changes=changes_of(state, statuses),
        assumption=state.plan.scenario if state.plan else "",
        judge_test=state.judge_test,
        drafts={part.id: part.draft.version for part in state.parts.values() if part.draft},
    )


def _gap(gap: Gap) -> str:
    why = "removed in review" if gap.dropped else f"searched for: {'; '.join(gap.searches)}"
    return f"{gap.question} ({why})"


def _shown(state: RunState, statuses: ClaimStatuses, items: Sequence[ReviewItem]) -> list[Block]:
    """The blocks to show, less headings with nothing under them. A checked document keeps all of its own."""
    blocks = list(_in_reading_order(state))
    if state.request.is_check:
        return blocks
    needed = {*state.review.accepted_by, *(key for item in items for key in item.claims)}
    needed |= {key for claim in statuses.claims.values() for key in claim.basis}
    needed |= {key for key in statuses.claims if not is_sound(statuses.status(key))}
    return _without_empty_sections(blocks, needed)


def _in_reading_order(state: RunState) -> Iterator[Block]:
    stitched = state.summary.draft.blocks if state.summary and state.summary.draft else ()
    yield from (block for block in stitched if not block.closing)
    yield from (block for part in state.body if part.draft for block in part.draft.blocks)
    yield from (block for block in stitched if block.closing)


def _block(block: Block, language: str) -> ReportBlock:
    """A block's layout. A chart whose cells do not share a unit and a basis, as after an edit, becomes a
    table.
    """
    claims = tuple(claim.id for claim in block.claims)
    made = ReportBlock(
        kind=block.kind, claims=claims, level=block.level, columns=block.columns, ordered=block.ordered
    )
    if block.kind == "table" and any(claim.worksheet_lines for claim in block.claims):
        return made.model_copy(update={"kind": "worksheet"})
    if block.kind != "chart":
        return made
    from copydesk.rules.charts import NotOneSeries, values_of  # Slow to load, and few reports need it.

    try:
        return made.model_copy(update={"form": block.form, "values": values_of(block, language)})
    except NotOneSeries:
        return made.model_copy(update={"kind": "table"})


def _claim(
    claim: Claim,
    statuses: ClaimStatuses,
    excerpts: Mapping[str, Excerpt],
    latest: Mapping[str, Ruling],
    *,
    audited: bool,
) -> ReportClaim:
    """A claim with its status and evidence. `latest` has the newest scored rulings, passed or not."""
    status, ruling = statuses.status(claim.id), statuses.ruling(claim.id)
    last = ruling or latest.get(statuses.fingerprints[claim.id])
    return ReportClaim(
        id=claim.id,
        part=part_of(claim.id),
        kind=claim.kind,
        text=claim.text,
        status=status,
        checked_by=("person",) if status == "accepted" else ruling.checked_by if ruling else (),
        citations=tuple(
            _citation(excerpts[key], indirect=excerpts[key].id not in claim.citations)
            for key in statuses.citations(claim.id)
            if key in excerpts
        ),
        basis=tuple(each for each in claim.basis if each in statuses.claims),
        calculations=(*claim.calculations, *(last.arithmetic if last else ())),
        quoted=claim.quoted,
        bold=claim.bold if claim.bold in claim.text else "",
        unmarked=claim.unmarked,
        continues=claim.continues,
        reviewers_word=statuses.rests_on_a_person(claim.id),
        score=last.score if last else None,
        finding=finding_of(statuses, claim.id) if audited else None,
    )


def _citation(excerpt: Excerpt, *, indirect: bool = False) -> Citation:
    return Citation(
        source=excerpt.source.id,
        quote=excerpt.passage.text,
        locator=excerpt.passage.locator,
        passage=excerpt.id,
        recognised=excerpt.passage.recognised,
        indirect=indirect,
    )


def _item(state: RunState, item: ReviewItem, excerpts: Mapping[str, Excerpt], waiting: bool) -> ReportItem:
    """A review item with its evidence, and with what each attempt said and was told."""
    shown: Sequence[Excerpt]
    if item.conflict:
        shown = item.conflict.sides
    else:
        cited = state.claims[item.claims[0]].citations if len(item.claims) == 1 else ()
        ids = dict.fromkeys([*(issue.source for issue in item.issues if issue.source), *cited])
        shown = [excerpts[each] for each in ids if each in excerpts]
    first = item.claims[0] if item.claims else ""
    tries = [
        AttemptRecord(
            round=attempt.round,
            attempt=attempt.verdict.attempt,
            text=attempt.draft.claims[first].text,
            problems=tuple(issue.problem for issue in attempt.verdict.issues if issue.claim_id == first),
        )
        for attempt in state.parts[item.part].history
        if first in attempt.draft.claims
    ]
    return ReportItem(
        id=item.id,
        kind=item.kind,
        claims=item.claims,
        part=item.part,
        severity=item.severity,
        problem=item.problem,
        fix=" ".join(dict.fromkeys(issue.suggested_fix for issue in item.issues)),
        evidence=tuple(map(_citation, shown)),
        tries=tuple(tries),
        waiting=waiting,
    )


def _without_empty_sections(blocks: Sequence[Block], needed: Collection[str]) -> list[Block]:
    """Drop each heading that has nothing under it, unless its claim is `needed`."""
    kept: list[Block] = []
    for block in reversed(blocks):
        section = block.kind == "heading" and block.level > 1 and block.claims[0].id not in needed
        ends_at_once = not kept or (kept[-1].kind == "heading" and kept[-1].level <= block.level)
        if not (section and ends_at_once):
            kept.append(block)
    return kept[::-1] or [*blocks[:1]]


def _with_owners(state: RunState, sources: list[Source]) -> tuple[Source, ...]:
    found = owners(sources, state.plan.subjects if state.plan else (), official_sites(state))
    return tuple(
        source.model_copy(update={"owner": owner or None})
        for source, owner in zip(sources, found, strict=True)
    )
