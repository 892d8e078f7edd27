"""The page of what a refresh changed, old beside new."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby

from copydesk.contracts.report import ClaimChange, Report
from copydesk.report.labels import Labels
from copydesk.report.page import Block, CannotRender, Line, Page, Span, Style, line, plain, section
from copydesk.report.references import status_line, status_tone


def changes_page(report: Report) -> Page:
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
    cells = [cell for each in changes.claims for cell in _row(each, say)]
    header = [line(say(each)) for each in ("changes", "before", "now")] if cells else []
    sources = tuple(
        line(Span(f"{say(each.change).capitalize()}:", "strong"), each.uri) for each in changes.sources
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
        _against(old, {at for each in same for at in range(each.a, each.a + each.size)}, "old"),
        _against(new, {at for each in same for at in range(each.b, each.b + each.size)}, "new"),
    )


def _against(words: Sequence[str], kept: set[int], style: Style) -> Line:
    runs = groupby(enumerate(words), key=lambda each: each[0] in kept)
    spans = [Span(" ".join(word for _, word in run), "" if same else style) for same, run in runs]
    return line(*spans) or line("—")
