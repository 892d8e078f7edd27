"""What the working and the published version of a report say."""

from collections.abc import Iterable, Iterator

from copydesk.contracts.report import Citation, Decision, Report, ReportBlock, ReportClaim, ReportItem
from copydesk.report.labels import Labels
from copydesk.report.page import Block, Line, Page, Span, Tone, line, plain, section
from copydesk.report.publishing import ensure_publishable
from copydesk.report.references import References, account, caveats, cite, items_on, judge_record, mark
from copydesk.skipped import lines_for

_CLAIMS_IN_AN_ITEM = 3


class Edition:
    def __init__(self, report: Report, *, publish: bool = False) -> None:
        if publish:
            ensure_publishable(report)
        self.report = report
        self.publish = publish
        self.labels = Labels(report.language)
        self._references = References(report)

    def page(self) -> Page:
        report, say = self.report, self.labels
        body = [self._block(each, at) for at, each in enumerate(report.blocks) if each.claims]
        titled = bool(body) and body[0].level == 1
        title = Block("title", body.pop(0).lines if titled else (line(report.title),))
        if report.review and body and body[0].kind != "heading":
            body = section(say("claims"), "claims", body)
        references = [
            Block(
                "reference",
                (line(f"{number}.", cite(report, source, place, say, publish=self.publish)),),
                anchor=f"ref-{number}",
            )
            for number, source, place in self._references.all
        ]
        blocks = [
            *section(say("open_items"), "open-items", map(self.item, report.review)),
            *body,
            *section(say("gaps"), "gaps", [Block("list", tuple(self._gaps()))]),
            *section(say("references"), "references", references),
            *(() if self.publish else self._workings()),
        ]
        warning = "" if report.status == "verified" else say(report.status)
        return Page(say, plain(report.title), (title, *self._head()), tuple(blocks), warning)

    def wording(self, claim: ReportClaim) -> str:
        return self.labels("quotation", plain(claim.text)) if claim.quoted else claim.text

    def item(self, item: ReportItem) -> Block:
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
        return line(Span(f"{source.id}, {source.uri}{date}:", "strong"), quote, self._numbers([side]))

    def _head(self) -> Iterator[Block]:
        report, say = self.report, self.labels
        asked = [] if self.publish or report.title == report.question else [Span(report.question, "emphasis")]
        yield Block("subtitle", (*map(line, asked), line(Span(say("as_of", report.as_of), "quiet"))))
        lines = [line(each) for each in caveats(report, say)]
        if not self.publish:
            reason = "" if report.status in ("verified", "needs_review") else report.reason
            status = line(Span(say(report.status), "strong"), reason)
            yield Block("notice", (status, *lines), tone="good" if report.status == "verified" else "bad")
        elif lines:
            yield Block("notice", tuple(lines))

    def _block(self, block: ReportBlock, position: int) -> Block:
        said = tuple(self._claim(self.report.claim[each]) for each in block.claims)
        lines = (line(*said),) if block.kind == "paragraph" else said
        anchor = f"section-{position}" if block.kind == "heading" else ""
        return Block(block.kind, lines, block.level, block.columns, anchor, body=True)

    def _claim(self, claim: ReportClaim) -> Line:
        flag, items = mark(self.report, claim, self.labels), items_on(self.report, claim)
        return line(
            Span(self.wording(claim), claim=claim.id),
            self._numbers(claim.citations),
            Span(f"[{flag}]" if flag else "", "flag", f"#item-{items[0].id}" if items else ""),
        )

    def _numbers(self, citations: Iterable[Citation]) -> Line:
        return tuple(Span(f"[{n}]", "cite", f"#ref-{n}") for n in self._references.numbers(citations))

    def _gaps(self) -> Iterator[Line]:
        for gap in self.report.gap_details:
            tried = f"({self.labels('searched')}: {'; '.join(gap.searches)})"
            yield line(gap.question, Span(tried if gap.searches and not self.publish else "", "quiet"))

    def _workings(self) -> Iterator[Block]:
        report, say = self.report, self.labels
        unread = tuple(
            line(
                Span(f"{each.uri} ({say('in_part')}):" if each.partial else f"{each.uri}:", "strong"),
                each.cause,
            )
            for each in lines_for(report.unread)
        )
        yield from section(say("unread"), "unread", [Block("list", unread)])
        yield from section(say("suggestions"), "suggestions", map(self.item, report.suggestions))
        decided = Block("list", tuple(_decision(each, say) for each in report.decisions))
        yield from section(say("decisions"), "decisions", [decided])
        about = line(
            account(report, say), judge_record(report, say), f"{say('run', report.run_id, report.pipeline)}."
        )
        yield from section(say("about"), "about", [Block("paragraph", (about,))])


def _decision(decision: Decision, say: Labels) -> Line:
    action = f"{decision.action.replace('_', ' ')} {decision.item or ', '.join(decision.claims)}"
    return line(
        Span(f"{decision.at:%Y-%m-%d %H:%M} UTC", "quiet"),
        f"{decision.by}:",
        Span(action, "strong"),
        f"“{decision.text}”" if decision.text else "",
        f"({decision.reason})" if decision.reason else "",
        *(say("overrode", each) for each in decision.overrode),
    )
