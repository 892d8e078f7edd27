"""What every rendering says around the claims: reference numbers, marks and the account of the run."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from copydesk.contracts.draft import is_sound
from copydesk.contracts.report import Citation, Report, ReportClaim, ReportItem
from copydesk.contracts.sources import Place, Source, locator_steps
from copydesk.contracts.web import host_of
from copydesk.pipelines.engines import abilities_of
from copydesk.report.citation_marks import WORKSHEET, Cited, cited_in, marks_by_claim
from copydesk.report.labels import Labels
from copydesk.report.page import Line, Span, Tone, line, plain
from copydesk.report.publishing import cited_sources, has_title, is_public, link_to, public_name
from copydesk.report.worksheet import PrintedLine
from copydesk.text import fold

_HEADINGS_SHOWN = 2
_TITLE_PARTS = re.compile(r" [-–—|·] |: ")
_WORD = re.compile(r"[^\W_]+")


Headings = tuple[str, ...]


class Reference(NamedTuple):
    number: int
    source: Source
    places: tuple[str, ...]
    """The headings under which it is cited."""


class References:
    """One number for each cited page or file, in the order of first use."""

    def __init__(self, report: Report, worksheet: Sequence[PrintedLine], labels: Labels) -> None:
        self._report = report
        self._labels = labels
        self._marked = marks_by_claim(report, worksheet)
        sides = [side for item in report.review if item.kind == "conflict" for side in item.evidence]
        marked = [cited for claim in report.claims for cited in self._marked.get(claim.id, ())]
        rates = [citation for each in worksheet for citation in each.rates]
        cited = (*marked, *cited_in(report, [*rates, *sides]))
        sources = dict.fromkeys(source for source, _ in cited if source != WORKSHEET)
        self._numbers = {source: number for number, source in enumerate(sources, 1)}
        places: dict[str, dict[str, None]] = {source: {} for source in sources}
        for citation in (*(one for claim in report.claims for one in claim.citations), *sides):
            place = Place.of(citation.locator)
            if citation.source in places and not place.pages:
                under = place_in(report.source[citation.source], citation.locator)
                places[citation.source].update(dict.fromkeys(under[-1:]))
        self.all = [Reference(n, report.source[key], tuple(places[key])) for key, n in self._numbers.items()]

    def marks(self, citations: Iterable[Citation]) -> Line:
        """The reference marks for these citations."""
        return self._marks(cited_in(self._report, citations))

    def beside(self, claim: ReportClaim) -> Line:
        """The reference marks that are printed after a claim."""
        return self._marks(self._marked.get(claim.id, ()))

    def _marks(self, cited: Iterable[Cited]) -> Line:
        pages: dict[int, list[str]] = {}
        worked: set[int] = set()
        for source, page in cited:
            if source == WORKSHEET:
                worked.add(int(page))
            else:
                pages.setdefault(self._numbers[source], []).extend(filter(None, [page]))
        marks = tuple(
            Span(f"[{n}, p. {', '.join(pages[n])}]" if pages[n] else f"[{n}]", "cite", f"#ref-{n}")
            for n in sorted(pages)
        )
        return (*marks, self._worksheet_mark(sorted(worked))) if worked else marks

    def _worksheet_mark(self, lines: Sequence[int]) -> Span:
        """Such as `[calc. 2]`, `[calc. 2, 5]` or `[calc. 2–7]`."""
        numbers = f"{lines[0]}–{lines[-1]}" if len(lines) > 2 else ", ".join(map(str, lines))
        return Span(f"[{self._labels('worksheet_line')} {numbers}]", "cite", "#worksheet")


def place_in(source: Source, locator: str) -> Headings:
    """The headings of a locator, less a first one that only repeats the source's title."""
    headings = [each for each in locator_steps(locator) if _WORD.search(each)]
    if headings and has_title(source):
        first, title = _bare(headings[0]), _bare(source.title)
        if first in (title, *map(_bare, _TITLE_PARTS.split(source.title))):
            del headings[0]
        elif title in map(_bare, _TITLE_PARTS.split(headings[0])[:1]):
            headings[0] = _TITLE_PARTS.split(headings[0], maxsplit=1)[-1]
    return tuple(headings)


def short_place(place: Headings) -> str:
    """The last two headings of a place, as text."""
    return plain(" › ".join(place[-_HEADINGS_SHOWN:]))


def _bare(text: str) -> list[str]:
    return _WORD.findall(fold(re.sub("[®™©]", "", text)))


def cite(
    report: Report, source: Source, place: Headings, labels: Labels, *, publish: bool, listed: bool = False
) -> Line:
    """A reference's text: title, place, address and dates. The published version hides a private address.

    One that is `listed` at the report's end leaves out a web page's kind, which its address shows.
    """
    hidden = publish and not is_public(source)
    link = "" if hidden else link_to(source)
    titled = has_title(source)
    name = plain(public_name(source) if hidden or titled else "" if link else source.uri)
    if hidden and not name:
        name = labels("untitled")
    address = link or (source.uri if titled and not hidden else "")
    # A web page's title often ends in a bar and the name of its site.
    name, _, site = name.partition(" | ") if link else (name, "", "")
    said = ", ".join(filter(None, [name, site, short_place(place)]))
    stop = "." if address and said and said[-1] not in ".?!。？！" else ""
    # A list of references need not repeat the report's own date for every source.
    dated = (bool(link) and not listed) or source.retrieved_at.date() != report.as_of
    shown = source.model_copy(update={"kind": "document"}) if listed and link else source
    notes = [labels("private") if hidden else "", describe(shown, labels, retrieved=dated)]
    return line(
        (Span(name, "emphasis"), Span(said.removeprefix(name) + stop)),
        Span(address, link=link),
        Span(f"({', '.join(filter(None, notes))})" if any(notes) else "", "quiet"),
    )


def describe(source: Source, labels: Labels | None = None, *, retrieved: bool = True) -> str:
    """A source's kind and dates, in words."""
    labels = labels or Labels()
    notes = [
        "" if source.kind == "document" else source.kind,
        labels("copy") if source.copy_of else "",
        f"v{source.version}" if source.version else "",
        labels("published", source.published) if source.published else "",
        labels("updated", source.updated) if source.updated else "",
        labels("retrieved", source.retrieved_at.date()) if retrieved else "",
    ]
    return ", ".join(filter(None, notes))


def items_on(report: Report, claim: ReportClaim) -> list[ReportItem]:
    """The open items on a claim that is in doubt, or on any claim that it rests on."""
    if is_sound(claim.status):
        return []
    chain = [claim.id]
    for each in chain:
        chain += [b for b in report.claim[each].basis if b in report.claim and b not in chain]
    return [item for item in report.review if any(each in item.claims for each in chain)]


def mark(report: Report, claim: ReportClaim, labels: Labels | None = None) -> str:
    """The flag after a claim that is in doubt, such as `DISPUTED: r1`. Empty for any other claim."""
    if is_sound(claim.status):
        return ""
    items = ", ".join(item.id for item in items_on(report, claim))
    return (labels or Labels())(claim.status).upper() + (f": {items}" if items else "")


def attribution(claim: ReportClaim, say: Labels) -> str:
    """The words that tell a reader that a claim is a reviewer's, if no source is known to back it."""
    return say("reviewers_reading" if claim.citations else "reviewers_word") if claim.reviewers_word else ""


def tally(report: Report, labels: Labels | None = None) -> str:
    """How many claims have each status, such as `9 supported, 1 accepted`."""
    say, counts = labels or Labels(), Counter(claim.status for claim in report.claims)
    return ", ".join(f"{count} {say(status)}" for status, count in counts.most_common()) or "0"


def account(report: Report, labels: Labels | None = None) -> str:
    """The run in one line: its claims, sources, gaps and cost."""
    say = labels or Labels()
    originals = sum(not source.copy_of for source in report.sources)
    sources = [
        say("cited", len({source.copy_of or source.sha256 for source in cited_sources(report)}), originals)
    ]
    if copies := len(report.sources) - originals:
        sources.append(say("copies", copies))
    figures = {
        "claims": tally(report, say),
        "sources": ", ".join(sources),
        "gaps": len(report.gaps) or "",
        "suggestions": len(report.suggestions) or "",
        "cost": "< $0.01" if 0 < report.cost_usd * 100 < 1 else f"${report.cost_usd:.2f}",
    }
    return " ".join(f"{say(name)}: {value}." for name, value in figures.items() if value)


def status_line(report: Report, labels: Labels) -> str:
    """The sentence that heads a report. A finished preview is "Quoted", since nothing judged its answers."""
    return labels("quoted" if report.preview and report.status == "verified" else report.status)


def status_tone(report: Report) -> Tone:
    """The colour of that sentence: green only for a report that was verified."""
    return "bad" if report.status != "verified" else "" if report.preview else "good"


def caveats(report: Report, labels: Labels | None = None) -> list[str]:
    """The notices on how a report was made, which every version of it must show."""
    say, test = labels or Labels(), report.judge_test
    said = [
        say("preview") if report.preview else "",
        "" if abilities_of(report.engine).judges else _unjudged(report, say),
        say("judge_untested")
        if test and test.off
        else say("judge_untestable")
        if test and not test.planted
        else "",
    ]
    return [each for each in said if each]


def method_notes(report: Report, say: Labels, headed: Collection[str] = ()) -> list[str]:
    """What in the report is the author's own, and whether its evidence is one-sided. These end it.

    `headed` is the advice that stands under a heading of its own, and so needs no note.
    """
    advises = any(claim.kind == "judgement" and claim.id not in headed for claim in report.claims)
    assumed = [say("assumption", plain(report.assumption))] if report.assumption else []
    cited = [*cited_sources(report)]
    # Whose a file is can only be guessed from its name.
    one_sided = cited and all(source.owner and host_of(source.uri) for source in cited)
    return [
        *([say("advice_notice")] if advises else []),
        *assumed,
        *([say("own_sites_only")] if one_sided else []),
    ]


def _unjudged(report: Report, say: Labels) -> str:
    if not report.preview:
        return say(
            "local_judge" if any("nli" in claim.checked_by for claim in report.claims) else "no_model_audit"
        )
    reworded = any(claim.status == "accepted" and not claim.quoted for claim in report.claims)
    return " ".join([say("no_model"), *([say("not_all_quoted")] if reworded else [])])


def judge_record(report: Report, labels: Labels | None = None) -> str:
    """A sentence on how many planted false claims the judge caught, if it was tested."""
    test = report.judge_test
    return (labels or Labels())("judge_tested", test.caught, test.planted) if test and test.planted else ""
