"""`report.md`."""

import re
from collections.abc import Iterator

from copydesk.contracts.report import Report, ReportBlock, ReportClaim, ReportItem
from copydesk.report.references import NO_MODEL, Reference, References, account, describe, mark, status_line
from copydesk.text import printable

# Only what Markdown would act on is escaped, so that the file also reads well as it is.
_ACTIVE = re.compile(
    r"""[`*\[\]<|~] | \\(?=[^\w\s]|_|$) | (?<![^\W_])_ | _(?![^\W_]) | &(?=\#?\w+;) | :(?=//) | (?<=www)\.
    | (?<=\w)@(?=\w) | ^[#>+=-] | (?<=\s)\#+$""",
    re.VERBOSE | re.IGNORECASE,
)
_NUMBERED = re.compile(r"^(\d+)([.)])(?=\s|$)")


def escape(text: str) -> str:
    return _NUMBERED.sub(r"\1\\\2", _ACTIVE.sub(r"\\\g<0>", " ".join(printable(text).split())))


def render(report: Report) -> str:
    return "\n\n".join(_Page(report).sections()) + "\n"


class _Page:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._references = References(report)

    def sections(self) -> Iterator[str]:
        report = self._report
        titled = bool(report.blocks) and report.blocks[0].level == 1
        yield self._block(report.blocks[0]) if titled else f"# {escape(report.title)}"
        if report.title != report.question:
            yield f"*{escape(report.question)}*"
        notice = f"\n>\n> {NO_MODEL}" if report.engine == "extractive" else ""
        yield f"> **{escape(status_line(report))}** As of {report.as_of}.{notice}"
        yield from map(self._block, report.blocks[titled:])
        yield from self._list("Open items", [self._item(each) for each in report.review])
        yield from self._list("Gaps", [escape(each) for each in report.gaps])
        unread = [
            f"{escape(each.uri)}{' (in part)' if each.partial else ''}: {escape(each.cause)}"
            for each in report.unread
        ]
        yield from self._list("Sources that could not be read", unread)
        if self._references.all:
            yield "## References"
            yield "\n".join(map(_reference, self._references.all))
        yield from self._list("Suggestions", [self._item(each) for each in report.suggestions])
        decided = [
            escape(
                f"{each.at:%Y-%m-%d %H:%M} UTC, {each.by}: {each.action.replace('_', ' ')} "
                f"{each.text} ({each.item or ', '.join(each.claims)}) {each.reason}"
            )
            for each in report.decisions
        ]
        yield from self._list("Decisions", decided)
        yield f"---\n\n{account(report)} Run {escape(report.run_id)}, pipeline {escape(report.pipeline)}."

    def _block(self, block: ReportBlock) -> str:
        said = [self._claim(self._report.claim[each]) for each in block.claims]
        if block.kind == "heading":
            return f"{'#' * block.level} {said[0]}"
        if block.kind == "table":
            rows = [said[at : at + block.columns] for at in range(0, len(said), block.columns)]
            rows.insert(1, ["---"] * block.columns)
            return "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return "\n".join(f"- {each}" for each in said) if block.kind == "list" else " ".join(said)

    def _claim(self, claim: ReportClaim) -> str:
        text = f"“{escape(claim.text)}”" if claim.quoted else escape(claim.text)
        numbers = "".join(f"[{number}]" for number in self._references.numbers(claim.citations))
        flag = mark(self._report, claim)
        return " ".join(filter(None, [text, numbers, f"**[{flag}]**" if flag else ""]))

    def _item(self, item: ReportItem) -> str:
        lines = [f"**{item.id}** ({item.kind}, {item.severity}) {escape(item.problem)}"]
        lines += [f"  - Claim {each}: {escape(self._report.claim[each].text)}" for each in item.claims[:3]]
        for side in item.evidence if item.kind == "conflict" else ():
            source = self._report.source[side.source]
            lines.append(
                f"  - {source.id}, {escape(source.uri)} ({describe(source)}): “{escape(side.quote)}”"
            )
        return "\n".join(lines)

    def _list(self, heading: str, entries: list[str]) -> Iterator[str]:
        if entries:
            yield f"## {heading}"
            yield "\n".join(f"- {each}" for each in entries)


def _reference(reference: Reference) -> str:
    source = reference.source
    is_link = re.fullmatch(r"https?://[!#-;=?-~]+", source.uri)
    where = f"<{source.uri}>" if is_link else escape(source.uri)
    locator = reference.locator.removeprefix(source.title).removeprefix(" > ")
    place = f", {escape(locator)}" if locator else ""
    return f"{reference.number}. *{escape(source.title)}*{place}. {where} ({escape(describe(source))})"
