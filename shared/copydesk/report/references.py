"""What every rendering says around the claims: reference numbers, marks and the account of the run."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from copydesk.contracts.draft import is_sound
from copydesk.contracts.report import Citation, Report, ReportBlock, ReportClaim, ReportItem
from copydesk.contracts.sources import Place, Source, locator_steps
from copydesk.contracts.web import host_of
from copydesk.pipelines.engines import abilities_of
from copydesk.report.labels import Labels
from copydesk.report.page import Line, Span, Tone, line, plain
from copydesk.report.publishing import cited_sources, has_title, is_public, link_to, public_name
from copydesk.text import fold

_HEADINGS_SHOWN = 2
_MOST_MARKS, _MOST_FOR_A_CONCLUSION = 3, 2
_LONG_COLUMN = 3
_TITLE_PARTS = re.compile(r" [-–—|·] |: ")
_WORD = re.compile(r"[^\W_]+")


Headings = tuple[str, ...]
Cited = tuple[str, str]
"""A source's id, and its page if it has pages."""


class Reference(NamedTuple):
    number: int
    source: Source
    places: tuple[str, ...]
    """The headings under which it is cited."""


class References:
    """One number for each cited page or file, in the order of first use."""

    def __init__(self, report: Report) -> None:
        self._sources = report.source
        self._marked = _marked(report, self._cited)
        sides = [side for item in report.review if item.kind == "conflict" for side in item.evidence]
        marked = [cited for claim in report.claims for cited in self._marked.get(claim.id, ())]
        sources = dict.fromkeys(source for source, _ in (*marked, *self._cited(sides)))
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
        return self._marks(self._cited(citations))

    def beside(self, claim: ReportClaim) -> Line:
        """The reference marks that are printed after a claim."""
        return self._marks(self._marked.get(claim.id, ()))

    def _marks(self, cited: Iterable[Cited]) -> Line:
        pages: dict[int, list[str]] = {}
        for source, page in cited:
            pages.setdefault(self._numbers[source], []).extend(filter(None, [page]))
        return tuple(
            Span(f"[{n}, p. {', '.join(pages[n])}]" if pages[n] else f"[{n}]", "cite", f"#ref-{n}")
            for n in sorted(pages)
        )

    def _cited(self, citations: Iterable[Citation]) -> list[Cited]:
        known = (citation for citation in citations if citation.source in self._sources)
        pages = ((citation.source, Place.of(citation.locator).pages) for citation in known)
        return [*dict.fromkeys((source, str(found[0]) if found else "") for source, found in pages)]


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


def _marked(report: Report, cited_by: Callable[[Sequence[Citation]], list[Cited]]) -> dict[str, list[Cited]]:
    """What to mark after each claim, by id. A run of claims with the same marks has them once."""

    def own(claim: ReportClaim) -> list[Cited]:
        if claim.kind not in ("fact", "analysis"):
            return []
        direct = [citation for citation in claim.citations if not citation.indirect]
        cited = cited_by(direct or claim.citations)
        if claim.kind == "fact":
            return cited[:_MOST_MARKS]
        # A conclusion shows few of its sources, but one for each of the subjects that it weighs.
        firsts = {report.source[each[0]].owner: each for each in reversed(cited)}.values()
        fewest = _MOST_FOR_A_CONCLUSION if direct and not claim.calculations else 1
        most = min(max(len(firsts), fewest), _MOST_MARKS)
        return sorted(cited, key=lambda each: each not in firsts)[:most]

    found: dict[str, list[Cited]] = {}
    opening = next((block for block in report.blocks if block.kind == "paragraph"), None)
    for before, block in zip([None, *report.blocks], report.blocks, strict=False):
        runs = [*reading_groups(report, block)]
        marks = {claim.id: own(claim) for run in runs for claim in run}
        # No source says what an unmarked claim does, so only an otherwise uncited verdict shows its own.
        cites_any = any(marks[claim.id] and not claim.unmarked for run in runs for claim in run)
        if cites_any or block is not opening:
            marks |= {c.id: [] for run in runs for c in run if c.unmarked and not c.reviewers_word}
        alike = {frozenset(each) for each in marks.values() if each}
        all_facts = all(
            claim.kind in ("fact", "prose") and not claim.reviewers_word for run in runs for claim in run
        )
        captioned = before and before.kind == "caption" and not report.claim[before.claims[0]].reviewers_word
        if before and captioned and block.columns and len(alike) == 1 and all_facts:
            # A whole table from one place is marked on its caption.
            caption = [*next(filter(None, marks.values())), *found.get(before.claims[0], ())]
            found[before.claims[0]] = list(dict.fromkeys(caption))[:_MOST_MARKS]
            continue
        for header, cells in _columns(report, block):
            # A long column from one place is marked on its header.
            theirs = marks[cells[0].id]
            is_plain = not any(claim.reviewers_word for claim in (header, *cells))
            if theirs and is_plain and all(set(marks[cell.id]) == set(theirs) for cell in cells):
                found[header.id] = theirs
                marks |= {cell.id: [] for cell in cells}
        for run in runs:
            shared, in_row = False, set[Cited]()
            of_facts = {cited for claim in run if claim.kind == "fact" for cited in marks[claim.id]}
            for claim, following in zip(run, [*run[1:], None], strict=True):
                # Reasoning needs no marks that the facts beside it show, unless it closes a run of them.
                is_shown = _is_reasoning(claim) and of_facts >= set(marks[claim.id]) and block is not opening
                # Nor does a cell that is worked out from what its row has already cited.
                is_shown = is_shown or bool(claim.calculations and in_row >= set(marks[claim.id]))
                if is_shown and not shared:
                    marks[claim.id] = []
                vouched = claim.reviewers_word or (following and following.reviewers_word)
                goes_on = following and not vouched and set(marks[following.id]) == set(marks[claim.id])
                # A table's cell is read by itself, so one that was worked out has its own marks.
                shared = bool(goes_on and marks[claim.id]) and not (
                    block.columns and claim.kind == "analysis"
                )
                found[claim.id] = [] if shared else marks[claim.id]
                in_row.update(marks[claim.id] if block.columns else ())
    return found


def _columns(report: Report, block: ReportBlock) -> Iterator[tuple[ReportClaim, list[ReportClaim]]]:
    """Each column after the labels', as its header and its cells, if the table has three rows or more."""
    for column in range(1, 0 if block.kind == "chart" else block.columns):
        header, *cells = (report.claim[key] for key in block.claims[column :: block.columns])
        if len(cells) >= _LONG_COLUMN:
            yield header, cells


def _is_reasoning(claim: ReportClaim) -> bool:
    return claim.kind == "analysis" and not (claim.reviewers_word or any(map(str.isdigit, claim.text)))


def reading_groups(report: Report, block: ReportBlock) -> Iterator[list[ReportClaim]]:
    """A block's claims in the groups that are read together: a paragraph, a list item, or a row's cells."""
    claims = [report.claim[each] for each in block.claims]
    if block.columns:
        rows = range(block.columns, len(claims), block.columns)
        labelled = block.columns > 1
        yield from (claims[at + labelled : at + block.columns] for at in rows)
    elif block.kind == "paragraph":
        yield claims
    else:
        starts = [at for at, claim in enumerate(claims) if not (at and claim.continues)]
        yield from (claims[start:end] for start, end in pairwise([*starts, len(claims)]))
