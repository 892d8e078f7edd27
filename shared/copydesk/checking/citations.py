"""The citations in a stretch of text, however they are written."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from copydesk.checking.bibliography import ARXIV, DESCRIBED, DOI, URL, Bibliography, addresses_in
from copydesk.checking.blocks import InlineText
from copydesk.checking.styles import NUMBERS, PAGES, numbers_in
from copydesk.quantities.periods import MONTH

_MARK = re.compile(
    rf"(?:\[(?i:sources?|link|ref)\])?[\[【](?:(?P<raised>\^?){NUMBERS}{PAGES}?|(?P<note>\^[\w-]{{1,60}}))"
    rf"(?:\] ?[-–] ?\[(?P<last>\d{{1,3}}))?[\]】](?: ?\(pp?\. ?[\d–-]{{1,9}}\))?"
)
_RAISED = re.compile(r"(?:(?<=[^\W\d_]{3})|(?<=[.,;:!?%”\"]))[¹²³⁴-⁹][⁰¹²³⁴-⁹]{0,2}(?:[,˒⁻–][⁰¹²³⁴-⁹]{1,3})*")
_KEY = re.compile(r"(?<![\w.@/])@\w(?:[\w:./+-]{0,100}\w)?")
_KEYS = re.compile(rf"\[[^\[\]@]{{0,60}}{_KEY.pattern}[^\[\]]{{0,1000}}\]")
_CHAT_TOKEN = re.compile(
    r"\ue200(?:file)?cite\ue202[^\ue201]{0,500}\ue201|\b(?:file)?cite(?:turn\d+[a-z]+\d+)+"
    r"|:?contentReference\[oaicite:\d+\](?:\{index=\d+\})?|\[cite_(?:start|end)\]"
    rf"|[\[【](?:(?:cite|citation|web|page|attached_file): ?|(?=[\d:]+†)){NUMBERS.replace('1-9', '0-9')}"
    r"(?:(?::\d+)?†[^】\]]{0,100})?[\]】]"
)
_BRACKETED_ADDRESS = re.compile(
    rf"[(\[](?:[Ss]ource: |[Ss]ee )?(?:{URL.pattern}|(?i:doi:? ?)?{DOI.pattern}|{ARXIV.pattern}){PAGES}?[)\]]"
)
_POINTER = re.compile(r"|\[?\^?\d{1,3}\]?|sources?|link|ref|oai_citation:.*", re.IGNORECASE)
_SITE_NAME = re.compile(r"\([^\W\d][^\s()]*(?: [^\W\d][^\s()]*){0,3}\)")
_QUOTES_A_PASSAGE = "#:~:text="
"""In the address of a link that a chat names by the page's title."""
_NAME = r"(?:(?:van|von|de|der|den|la|di) ){0,2}[^\W\d_a-z][\w'’&.-]{0,40}"
_AUTHORS = rf"(?P<author>{_NAME}(?: {_NAME}){{0,4}})(?P<others> et al\.?|(?:,? (?:and |& )?{_NAME}){{1,4}})?"
_YEAR = r"(?P<year>(?:19|20)\d\d[a-z]?)" + rf"(?:{PAGES}|, ?[\d–-]{{1,9}})?"
_AUTHOR_YEAR = re.compile(rf"(?:(?:see(?: also)?|e\.g\.|cf\.),? )?{_AUTHORS}(?P<comma>,?) {_YEAR}")
_NARRATIVE = re.compile(
    rf"(?<![\w'’&.-])(?P<author>{_NAME})(?P<others> et al\.?| (?:and|&) {_NAME})?(?P<gone> \({_YEAR}\))"
)
_AUTHOR_PAGE = re.compile(rf"\({_AUTHORS},? (?:pp?\. ?)?\d{{1,3}}(?:[-–]\d{{1,3}})?\)")
_SEVERAL_YEARS = re.compile(r"(\D+)(\d{4}[a-z]?(?:, ?(?:(?:19|20)\d\d[a-z]?|[a-z]))+)")
_BETWEEN_WORKS = re.compile(rf";|(?:(?<=\d{{4}})|(?<=\d{{4}}[a-z])), (?={_NAME}[^;\d]*\d{{4}})")
_PARENTHESIS = re.compile(r"\(([^()]{6,600})\)")
_PERIOD = re.compile(
    rf"(?i)(?:{MONTH}|fiscal|[fc]y|[qh]\d|spring|summer|autumn|fall|winter|early|late|since|in|founded|est)\b"
)


class Citation(NamedTuple):
    start: int
    end: int
    """The text between the two is the mark, and no part of the sentence."""
    targets: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()


def citations_in(words: InlineText, references: Bibliography) -> list[Citation]:
    """Find the citations in a text, in order. A link on a sentence's own words counts, with no mark."""
    text = words.text.replace("\n", " ")
    found = [*_links(words), *_marks(text, words.stress_ends, references), *_by_keys(text, references)]
    found += _by_authors(text, references)
    found += [
        Citation(*at.span(), tuple(addresses_in(at[0][1:-1]))) for at in _BRACKETED_ADDRESS.finditer(text)
    ]
    kept: list[Citation] = []
    for citation in sorted(found, key=lambda each: (each.start, -each.end, bool(each.broken))):
        in_code = (
            any(start <= citation.start < end for start, end in words.code) and citation.end > citation.start
        )
        if not in_code and (not kept or citation.start >= kept[-1].end):
            kept.append(citation)
    return kept


def _links(words: InlineText) -> Iterator[Citation]:
    for start, end, target in words.links:
        if not target.startswith(("#", "mailto:", "tel:")):
            bracketed = words.text[start - 1 : start] + words.text[end : end + 1] == "[]"
            in_round_brackets = words.text[start - 1 : start] + words.text[end : end + 1] == "()"
            if in_round_brackets and (
                _QUOTES_A_PASSAGE in target or _SITE_NAME.fullmatch(words.text, start - 1, end + 1)
            ):
                yield Citation(start - 1, end + 1, (target,))
            elif _POINTER.fullmatch(words.text[start:end]):
                yield Citation(start - bracketed, end + bracketed, (target,))
            else:
                yield Citation(start, start, (target,))


def _marks(text: str, stress_ends: Collection[int], references: Bibliography) -> Iterator[Citation]:
    for mark in _MARK.finditer(text):
        numbers = "-".join(filter(None, [mark["numbers"], mark["last"]]))
        names = [mark["note"]] if mark["note"] else [mark["raised"] + each for each in numbers_in(numbers)]
        yield _named(mark, names, references)
    for mark in _RAISED.finditer(text):
        numbers = unicodedata.normalize("NFKC", mark[0].replace("˒", ","))
        yield _named(mark, numbers_in(numbers), references)
    for mark in references.style.marks(text) if references.style.name != "square" else ():
        # A cell that is only `(3)` has no text before it, and so is never taken for a mark.
        yield _named(mark, numbers_in(mark["numbers"]), references)
    for mark in references.style.spaced_marks(text, stress_ends):
        yield _named(mark, [mark["numbers"]], references)
    for token in _CHAT_TOKEN.finditer(text):
        # A chat's own numbers mean something only if its list of sources was exported too.
        names = [*numbers_in(token["numbers"])] if token["numbers"] and references.by_name else []
        yield _named(token, names, references)


def _by_keys(text: str, references: Bibliography) -> Iterator[Citation]:
    """Find Pandoc's `[@key, p. 3]`, which is also how the LaTeX reader writes `\\cite`."""
    for mark in _KEYS.finditer(text):
        yield _named(mark, _KEY.findall(mark[0]), references)
    for key in _KEY.finditer(text):
        if targets := references.named(key[0]):
            yield Citation(*key.span(), targets)


def _named(mark: re.Match[str], names: Iterable[str], references: Bibliography) -> Citation:
    found = {name: references.named(name) for name in names}
    return Citation(
        *mark.span(),
        tuple(target for targets in found.values() for target in targets or ()),
        tuple(_unlisted(f"[{name.lstrip('^')}]") for name, targets in found.items() if targets is None),
    )


def _by_authors(text: str, references: Bibliography) -> Iterator[Citation]:
    for within in _PARENTHESIS.finditer(text):
        cited = [
            _AUTHOR_YEAR.fullmatch(one)
            for each in _BETWEEN_WORKS.split(within[1])
            for one in _by_year(each.strip())
        ]
        works = [
            each and _work(each, references, sure=len(cited) > 1 or bool(each["comma"])) for each in cited
        ]
        if len(known := [each for each in works if each]) == len(cited):
            targets = tuple(target for citation in known for target in citation.targets)
            yield Citation(
                *within.span(), targets, tuple(why for citation in known for why in citation.broken)
            )
    for paged in _AUTHOR_PAGE.finditer(text):
        listed = [targets for entry, targets in references.entries if entry.startswith(f"{paged['author']},")]
        if listed:
            yield Citation(*paged.span(), tuple(target for targets in listed for target in targets))
    for named in _NARRATIVE.finditer(text):
        if work := _work(named, references, sure=False):
            yield work._replace(start=named.start("gone"), end=named.end())


def _by_year(cited: str) -> list[str]:
    """Split one author's works: `Ray, 2020, 2021a,b` names three."""
    if not (several := _SEVERAL_YEARS.fullmatch(cited)):
        return [cited]
    years: list[str] = []
    for year in re.split(", ?", several[2]):
        years.append(year if year[0].isdigit() else years[-1][:4] + year)
    return [several[1] + year for year in years]


def _work(cited: re.Match[str], references: Bibliography, *, sure: bool) -> Citation | None:
    """Resolve an author and year to a citation. None if they may be no citation, as in "(March 2021)"."""
    author, others, year = cited["author"], cited["others"] or "", cited["year"]
    if not author[0].isupper() and " " not in author:
        return None
    if targets := references.by_author(author, year, others):
        return Citation(0, 0, targets)
    if _PERIOD.match(author) or not (sure or "et al" in others):
        return None
    if references.entries:
        return Citation(0, 0, broken=(_unlisted(f"{author}{others} ({year})"),))
    return Citation(0, 0, (f"{DESCRIBED}{author} ({year})",))


def _unlisted(name: str) -> str:
    return f"It cites {name}, which is not in the document's references."
