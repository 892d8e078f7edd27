"""Laying a report out as a page, in its working or its published version."""

from collections.abc import Iterator
from itertools import islice

from copydesk.contracts.events import is_finished
from copydesk.contracts.report import Citation, Report, ReportBlock, ReportClaim, ReportItem
from copydesk.quantities.reading import read_values
from copydesk.report.citation_marks import reading_groups
from copydesk.report.decisions import record
from copydesk.report.labels import Labels
from copydesk.report.page import (
    Block,
    Chart,
    DataPoint,
    Line,
    Page,
    Span,
    Style,
    Tone,
    line,
    plain,
    section,
    verbatim,
    with_code_and_bold,
)
from copydesk.report.publishing import ensure_publishable, is_public, link_to
from copydesk.report.references import (
    References,
    account,
    attribution,
    caveats,
    cite,
    items_on,
    judge_record,
    mark,
    method_notes,
    status_line,
    status_tone,
)
from copydesk.report.worksheet import printed_lines
from copydesk.sources.skipped import lines_for

_CLAIMS_IN_AN_ITEM = 3
_SEARCHES_SHOWN = 3
_PLACES_SHOWN = 8


class ReportView:
    """One version of a report. The published one raises `PublishRefused` unless the report is settled."""

    def __init__(self, report: Report, *, publish: bool = False) -> None:
        if publish:
            ensure_publishable(report)
        self.report = report
        self.publish = publish
        self.labels = Labels(report.language)
        self._printed = printed_lines(report, publish=publish)
        self._references = References(report, self._printed, self.labels)
        self._under_advice = _under_advice(report)

    def page(self) -> Page:
        """The whole report in order: heading, open items, text, gaps, references and working sections."""
        report, say = self.report, self.labels
        body = [self._block(block, at) for at, block in enumerate(report.blocks) if block.claims]
        titled = bool(body) and body[0].level == 1
        title = Block("title", body.pop(0).lines if titled else (line(report.title),))
        if report.review and body and body[0].kind != "heading":
            body = section(say("claims"), "claims", body)
        blocks = [
            *section(say("open_items"), "open-items", map(self.item, report.review)),
            *body,
            *section(say("gaps"), "gaps", [Block("list", tuple(self._gaps()))]),
            *section(say("references"), "references", self._listed()),
            *section(say("worksheet"), "worksheet", [Block("list", tuple(self._worksheet()), ordered=True)]),
            *(() if self.publish else self._working_sections()),
            *self._about(),
        ]
        warning = "" if report.status == "verified" else say(report.status)
        return Page(say, plain(report.title), (title, *self._head()), tuple(blocks), warning)

    def wording(self, claim: ReportClaim) -> str:
        """A claim's text, in quotation marks if it is a source's own words."""
        return self.labels("quotation", plain(claim.text)) if claim.quoted else claim.text

    def item(self, item: ReportItem) -> Block:
        """A review item with its claims, and the sides of its conflict or its suggested fix."""
        report, say = self.report, self.labels
        kind = Span(f"{item.id} ({say(item.kind)}, {say(item.severity)})", "strong")
        lines = [line(kind, item.problem)]
        lines += [
            line(Span(f"{each}:", "quiet", f"#claim-{each}"), self.wording(report.claim[each]))
            for each in item.claims[:_CLAIMS_IN_AN_ITEM]
        ]
        if more := item.claims[_CLAIMS_IN_AN_ITEM:]:
            lines.append(line(Span(", ".join(more), "quiet")))
        lines += map(self._side, item.evidence if item.kind == "conflict" else ())
        if item.fix and item.kind != "conflict":
            lines.append(line(Span(f"{say('fix')}:", "quiet"), item.fix))
        tone: Tone = "" if item.kind == "suggestion" else "bad"
        return Block("item", tuple(lines), anchor=f"item-{item.id}", tone=tone)

    def _side(self, side: Citation) -> Line:
        quote = self.labels("quotation", plain(side.quote))
        if (source := self.report.source.get(side.source)) is None:
            return line(quote)
        date = f" ({source.published})" if source.published else ""
        return line(
            Span(f"{source.id}, {source.uri}{date}:", "strong"),
            quote,
            self._references.marks([side]),
        )

    def _head(self) -> Iterator[Block]:
        """The date, and the notice of the report's status and caveats."""
        report, say = self.report, self.labels
        yield Block("subtitle", (line(Span(say("as_of", report.as_of), "quiet")),))
        lines = [line(each) for each in caveats(report, say)]
        if report.preview or not self.publish:
            reason = "" if is_finished(report.status) else report.reason
            status = line(Span(status_line(report, say), "strong"), reason)
            yield Block("notice", (status, *lines), tone=status_tone(report))
        elif lines:
            yield Block("notice", tuple(lines))

    def _listed(self) -> Iterator[Block]:
        """The list of references. A file's has the sections that are cited, since no link leads to them."""
        for number, source, places in self._references.all:
            said = cite(self.report, source, (), self.labels, publish=self.publish, listed=True)
            sections = (
                ""
                if link_to(source)
                else "; ".join(places[:_PLACES_SHOWN]) + "…" * (len(places) > _PLACES_SHOWN)
            )
            yield Block(
                "reference",
                (line(f"{number}.", said, Span(sections and f"§ {sections}", "quiet")),),
                anchor=f"ref-{number}",
            )

    def _block(self, block: ReportBlock, position: int) -> Block:
        claims = [self.report.claim[claim] for claim in block.claims]
        if block.kind == "code":
            style: Style = "advice" if claims[0].kind == "judgement" else ""
            code = (Span(verbatim(claims[0].text), style, claim=claims[0].id),)
            return Block("code", (code, line(self._advice(claims[0]), self._after(claims[0]))), body=True)
        # A table that is a source's own, cell for cell, needs no quotation marks in each.
        copied = block.columns and all(cell.quoted for cell in claims[block.columns :: block.columns])
        bare = bool(copied) or block.kind == "caption"
        earlier = [None, *claims] if block.kind in ("paragraph", "list") else [None] * len(claims)
        said = tuple(
            self._claim(claim, last, bare, bool(block.columns))
            for claim, last in zip(claims, earlier, strict=False)
        )
        lines = said
        if block.kind in ("paragraph", "list"):
            rest = iter(said)
            lines = tuple(line(*islice(rest, len(group))) for group in reading_groups(self.report, block))
        anchor = f"section-{position}" if block.kind == "heading" else ""
        if block.kind in ("chart", "worksheet"):
            chart = self._chart(block, position) if block.kind == "chart" else None
            return Block("table", lines, columns=block.columns, body=True, chart=chart)
        return Block(block.kind, lines, block.level, block.columns, anchor, body=True, ordered=block.ordered)

    def _claim(self, claim: ReportClaim, last: ReportClaim | None, bare: bool, in_table: bool) -> Line:
        style: Style = "advice" if self._advice(claim) else ""
        said = Span(claim.text if bare else self.wording(claim), style, claim=claim.id)
        goes_on = last is not None and last.kind == "judgement"
        # A sentence says for itself that it assumes, but a price in a cell would pass for a vendor's.
        is_tagged = claim.kind == "assumption" and in_table and self._has_price(claim)
        return line(
            () if goes_on else self._advice(claim),
            with_code_and_bold(said, claim.bold),
            Span(f"({self.labels('assumed')})" if is_tagged else "", "quiet"),
            self._after(claim),
        )

    def _has_price(self, claim: ReportClaim) -> bool:
        return any(figure.is_price for figure in read_values(claim.text, self.report.language).figures)

    def _advice(self, claim: ReportClaim) -> Line:
        """The label for advice that stands among the findings, and not under a heading of its own."""
        stray = claim.kind == "judgement" and claim.id not in self._under_advice
        return line(Span(self.labels("advice"), "strong")) if stray else ()

    def _after(self, claim: ReportClaim) -> Line:
        """What follows a claim: its reference numbers, and a flag if it is in doubt."""
        flag, items = mark(self.report, claim, self.labels), items_on(self.report, claim)
        whose = attribution(claim, self.labels)
        return line(
            Span(whose and f"({whose})", "quiet"),
            self._references.beside(claim),
            Span(f"[{flag}]" if flag else "", "flag", f"#item-{items[0].id}" if items else ""),
        )

    def _chart(self, block: ReportBlock, position: int) -> Chart:
        report, width = self.report, block.columns
        header, *rows = (
            [report.claim[each] for each in block.claims[at : at + width]]
            for at in range(0, len(block.claims), width)
        )
        cells = [(at, series, cell) for at, row in enumerate(rows) for series, cell in enumerate(row[1:])]
        public = {source.id for source in report.sources if is_public(source)}
        marks = tuple(
            DataPoint(
                *(cell.id, at, series, value, plain(cell.text)),
                # A figure is no surer than the labels that say what it is of.
                doubt=next(
                    filter(
                        None, (mark(report, c, self.labels) for c in (cell, rows[at][0], header[series + 1]))
                    ),
                    attribution(cell, self.labels),
                ),
                opens=not self.publish or any(citation.source in public for citation in cell.citations),
            )
            for (at, series, cell), value in zip(cells, block.values, strict=True)
            if value is not None
        )
        names = [
            tuple(plain(claim.text) for claim in axis) for axis in ([row[0] for row in rows], header[1:])
        ]
        title = plain(report.claim[report.blocks[position - 1].claims[0]].text)
        return Chart(block.form or "bars", names[0], names[1], marks, title)

    def _worksheet(self) -> Iterator[Line]:
        """The arithmetic behind the text's figures, with the references for its rates."""
        for name, arithmetic, (claim, *_), rates in self._printed:
            what = Span(name and f"{plain(name)}:", "", f"#claim-{claim.id}")
            yield line(what, plain(arithmetic), self._references.marks(rates))

    def _gaps(self) -> Iterator[Line]:
        """The unanswered questions, but for those that an author has told of or found not to matter."""
        for gap in (gap for gap in self.report.gap_details if not gap.stated):
            tried = f"({self.labels('searched')}: {'; '.join(gap.searches[:_SEARCHES_SHOWN])})"
            tried = tried if gap.searches and not self.publish else ""
            yield line(gap.question, Span(f"({self.labels('dropped')})" if gap.dropped else tried, "quiet"))

    def _working_sections(self) -> Iterator[Block]:
        """The sections that only the working version has."""
        report, say = self.report, self.labels
        unread = tuple(
            line(
                Span(
                    f"{problem.uri} ({say('in_part')}):" if problem.partial else f"{problem.uri}:", "strong"
                ),
                problem.cause,
            )
            for problem in lines_for(report.unread)
        )
        yield from section(say("unread"), "unread", [Block("list", unread)])
        decided = Block("list", tuple(record(report.decisions, report.undone, say)))
        yield from section(say("decisions"), "decisions", [decided])

    def _about(self) -> list[Block]:
        report, say = self.report, self.labels
        run = line(
            account(report, say), judge_record(report, say), f"{say('run', report.run_id, report.pipeline)}."
        )
        notes = [*map(line, method_notes(report, say, self._under_advice))]
        if not self.publish:
            asked = [] if report.title == report.question else [line(Span(report.question, "emphasis"))]
            notes = [*asked, *notes, run]
        return section(say("about"), "about", (Block("paragraph", (note,)) for note in notes))


def _under_advice(report: Report) -> set[str]:
    """The claims in a section whose heading says that it is advice."""
    found, level = set[str](), 0
    for block in (block for block in report.blocks if block.claims):
        if block.kind == "heading" and not 0 < level < block.level:
            level = block.level if report.claim[block.claims[0]].kind == "judgement" else 0
        found.update(block.claims if level else ())
    return found
