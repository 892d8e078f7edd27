"""What a refresh or an added source changed in a report, and the page that shows old beside new."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby

from copydesk.contracts.draft import Claim
from copydesk.contracts.events import RunRefreshed, SourcesIngested
from copydesk.contracts.report import Addition, Changes, ClaimChange, Report, SentenceChange
from copydesk.contracts.request import SourceRef
from copydesk.contracts.sources import Source, split_passage_id
from copydesk.report.labels import Labels
from copydesk.report.page import Block, CannotRender, Line, Page, Span, Style, line, plain, section
from copydesk.report.references import status_line, status_tone
from copydesk.runs.claim_status import ClaimStatuses
from copydesk.runs.state import AddedSources, RunState


def changes_page(report: Report) -> Page:
    """The page behind `changes.md` and `changes.html`. Raises `CannotRender` if the run is no refresh."""
    if (changes := report.changes) is None:
        raise CannotRender(f"{report.run_id} is not a refresh of another run, so it has no changes to show.")
    say = Labels(report.language)
    since = line(Span(say("since", changes.since_run, changes.since), "quiet"))
    quiet = "" if changes.claims or changes.sources else say("nothing_changed")
    status = (line(Span(status_line(report, say), "strong")), line(quiet, say("kept", changes.unchanged)))
    preview = (line(say("preview")),) if report.preview else ()
    head = (
        Block("title", (line(say("changes")),)),
        Block("subtitle", (line(Span(report.title, "emphasis")), since)),
        Block("notice", (*status, *preview), tone=status_tone(report)),
    )
    cells = [cell for change in changes.claims for cell in _row(change, say)]
    header = [line(say(each)) for each in ("changes", "before", "now")] if cells else []
    sources = tuple(
        line(Span(f"{say(change.change).capitalize()}:", "strong"), change.uri) for change in changes.sources
    )
    blocks = [
        *section(say("claims"), "claims", [Block("table", (*header, *cells), columns=3)]),
        *section(say("sources"), "sources", [Block("list", sources)]),
    ]
    return Page(say, f"{say('changes')}: {plain(report.title)}", head, tuple(blocks))


def _row(change: ClaimChange, say: Labels) -> tuple[Line, Line, Line]:
    old, new = plain(change.old).split(), plain(change.new).split()
    same = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    what = Span(say(change.change).capitalize(), "flag" if change.change == "flagged" else "strong")
    return (
        line(what, Span(": ".join(filter(None, [change.claim, change.cause])), "quiet")),
        _diff_cell(old, {at for match in same for at in range(match.a, match.a + match.size)}, "old"),
        _diff_cell(new, {at for match in same for at in range(match.b, match.b + match.size)}, "new"),
    )


def _diff_cell(words: Sequence[str], kept: set[int], style: Style) -> Line:
    """A table cell of these words, with the style on those whose positions are not in `kept`."""
    runs = groupby(enumerate(words), key=lambda each: each[0] in kept)
    spans = [Span(" ".join(word for _, word in run), "" if same else style) for same, run in runs]
    return line(*spans) or line("—")


def changes_of(state: RunState, statuses: ClaimStatuses) -> Changes | None:
    """What a refresh has changed, claim by claim. None for any other run."""
    if state.baseline is None or state.refreshed is None:
        return None
    before = {key: claim for draft in state.refreshed.drafts for key, claim in draft.claims.items()}
    claims = tuple(_claim_changes(before, statuses, state.refreshed))
    return Changes(
        since_run=state.baseline.run_id,
        since=state.baseline.as_of,
        sources=state.refreshed.comparison.sources,
        claims=claims,
        unchanged=len(before.keys() - {change.claim for change in claims}),
    )


def _claim_changes(
    before: dict[str, Claim], statuses: ClaimStatuses, refreshed: RunRefreshed
) -> Iterator[ClaimChange]:
    """The claims whose text differs from `before`, or that the refresh has put in doubt."""
    now = statuses.claims
    for key in {**now, **before}:
        old, new = (each[key].text if key in each else "" for each in (before, now))
        cause = refreshed.affected.get(key, "")
        if old != new:
            change = "changed" if old and new else "added" if new else "removed"
            yield ClaimChange.model_validate(
                {"claim": key, "change": change, "old": old, "new": new, "cause": cause}
            )
        elif statuses.own(key) != "accepted" and (
            found := [issue for issue in statuses.issues(key) if issue.blocking]
        ):
            yield ClaimChange(claim=key, change="flagged", old=old, new=new, cause=found[0].problem)


def additions_of(state: RunState, sources: Sequence[Source]) -> Iterator[Addition]:
    """What each batch of added sources changed, or why it changed nothing."""
    for each in state.additions:
        if each.read is None or (after := each.after) is None:
            continue
        changes = tuple(
            SentenceChange(claim=key, old=each.before.get(key, ""), new=after.get(key, ""))
            for key in after | each.before
            if each.before.get(key) != after.get(key)
        )
        yield Addition(
            by=each.added.by,
            at=each.added.at,
            names=tuple(map(_name, each.added.sources)),
            changes=changes,
            items=tuple(each.items),
            why_nothing="" if changes or each.items else _why_nothing(each, each.read, sources),
        )


def _why_nothing(added: AddedSources, read: SourcesIngested, sources: Sequence[Source]) -> str:
    """Say why added sources changed nothing: once if the reason is the same for all, and else for each."""
    stored = [source for source in sources if source.sha256 in read.sources]
    offered = {
        split_passage_id(issue.source or "")[0] for own in (read.guidance or {}).values() for issue in own
    }

    def reason(ref: SourceRef) -> str:
        def is_its(uri: str) -> bool:
            return len(added.added.sources) == 1 or f"{uri}/".startswith(f"{_name(ref)}/")

        causes = [
            problem.cause.rstrip(".")
            for problem in read.problems
            if is_its(problem.uri) and not problem.partial
        ]
        own = [
            source
            for source in stored
            if is_its(source.requested or source.uri) or source.from_run == ref.run
        ]
        if not read.sources or (causes and not own):
            return f"It could not be read: {'; '.join(dict.fromkeys(causes)) or 'it holds no document'}."
        if not any(source.sha256 in added.fresh for source in own):
            return "It was already among the report's sources."
        if any(source.key in offered for source in own):
            return "It bears on the report's questions, but the editor took nothing new from it."
        return "It was among the best evidence for none of the report's questions, and it disputes no claim."

    reasons = [(_name(ref), reason(ref)) for ref in added.added.sources]
    if len({said for _, said in reasons}) == 1:
        return reasons[0][1]
    return " ".join(f"{name}{said.removeprefix('It')}" for name, said in reasons)


def _name(ref: SourceRef) -> str:
    return ref.url or ref.name or ref.collection or ref.run or "a text"
