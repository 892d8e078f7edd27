"""The citations in a stretch of text, however they are written."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from copydesk.checking.bibliography import DESCRIBED, URL, Bibliography
from copydesk.checking.blocks import InlineText

_NUMBERS = r"[1-9]\d{0,2}(?: ?[-–] ?\d{1,3})?"
_MARK = re.compile(
    rf"(?:\[(?i:sources?|link|ref)\])?[\[【](?:\^(?P<note>[\w-]{{1,60}})"
    rf"|(?P<numbers>{_NUMBERS}(?:[,;] ?{_NUMBERS})*)(?:, (?:pp?\.|page|§) ?[\d–-]+|†[^】]{{0,40}})?)[\]】]"
)
_BRACKETED_URL = re.compile(rf"\((?:[Ss]ource: |[Ss]ee )?({URL.pattern})\)")
_POINTER = re.compile(r"|\[?\^?\d{1,3}\]?|sources?|link|ref", re.IGNORECASE)
_NAME = r"(?:(?:van|von|de|der|den|la|di) ){0,2}[^\W\d_a-z][\w'’&.-]{0,40}"
_AUTHORS = rf"(?P<author>{_NAME}(?: {_NAME}){{0,4}})(?P<others> et al\.?|(?:,? (?:and |& )?{_NAME}){{1,4}})?"
_YEAR = r"(?P<year>(?:19|20)\d\d[a-z]?)(?:[,:] ?(?:pp?\. ?|page )?[\d–-]{1,9})?"
_AUTHOR_YEAR = re.compile(rf"(?:(?:see(?: also)?|e\.g\.|cf\.),? )?{_AUTHORS}(?P<comma>,?) {_YEAR}")
_NARRATIVE = re.compile(
    rf"(?<![\w'’&.-])(?P<author>{_NAME})(?P<others> et al\.?| (?:and|&) {_NAME})?(?P<gone> \({_YEAR}\))"
)
_PARENTHESIS = re.compile(r"\(([^()]{6,300})\)")
_PERIOD = re.compile(
    r"(?i)(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|fiscal|[fc]y|[qh]\d|spring|summer|autumn|fall|winter|early"
    r"|late|since|in|founded|est)\b"
)
_LONGEST_RANGE = 50


class Citation(NamedTuple):
    start: int
    end: int
    """The text between the two is the mark, and no part of the sentence."""
    targets: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()


def citations_in(words: InlineText, references: Bibliography) -> list[Citation]:
    """Find the citations in a text, in order. A link on a sentence's own words counts, with no mark."""
    text = words.text.replace("\n", " ")
    found = [*_links(words), *_marks(text, references), *_by_authors(text, references)]
    found += [Citation(*each.span(), (each[1],)) for each in _BRACKETED_URL.finditer(text)]
    kept: list[Citation] = []
    for each in sorted(found, key=lambda each: (each.start, -each.end, bool(each.broken))):
        in_code = any(start <= each.start < end for start, end in words.code) and each.end > each.start
        if not in_code and (not kept or each.start >= kept[-1].end):
            kept.append(each)
    return kept


def _links(words: InlineText) -> Iterator[Citation]:
    for start, end, target in words.links:
        if not target.startswith(("#", "mailto:", "tel:")):
            bracketed = words.text[start - 1 : start] + words.text[end : end + 1] == "[]"
            if _POINTER.fullmatch(words.text[start:end]):
                yield Citation(start - bracketed, end + bracketed, (target,))
            else:
                yield Citation(start, start, (target,))


def _marks(text: str, references: Bibliography) -> Iterator[Citation]:
    for mark in _MARK.finditer(text):
        names = [mark["note"]] if mark["note"] else list(_numbers(mark["numbers"]))
        known = references.by_name
        yield Citation(
            *mark.span(),
            tuple(target for name in names for target in known.get(name, ())),
            tuple(_unlisted(f"[{name}]") for name in names if name not in known),
        )


def _numbers(listed: str) -> Iterator[str]:
    for each in re.split("[,;]", listed):
        first, *last = map(int, re.findall(r"\d+", each))
        yield from map(str, range(first, min(max([first, *last]), first + _LONGEST_RANGE) + 1))


def _by_authors(text: str, references: Bibliography) -> Iterator[Citation]:
    for within in _PARENTHESIS.finditer(text):
        cited = [_AUTHOR_YEAR.fullmatch(each.strip()) for each in within[1].split(";")]
        works = [
            each and _work(each, references, sure=len(cited) > 1 or bool(each["comma"])) for each in cited
        ]
        if len(known := [each for each in works if each]) == len(cited):
            targets = tuple(target for each in known for target in each.targets)
            yield Citation(*within.span(), targets, tuple(why for each in known for why in each.broken))
    for named in _NARRATIVE.finditer(text):
        if work := _work(named, references, sure=False):
            yield work._replace(start=named.start("gone"), end=named.end())


def _work(cited: re.Match[str], references: Bibliography, *, sure: bool) -> Citation | None:
    """Resolve an author and year to a citation. None if they may be no citation, as in "(March 2021)"."""
    author, others, year = cited["author"], cited["others"] or "", cited["year"]
    if not author[0].isupper() and " " not in author:
        return None
    if targets := references.by_author(author, year):
        return Citation(0, 0, targets)
    if _PERIOD.match(author) or not (sure or "et al" in others):
        return None
    if references.entries:
        return Citation(0, 0, broken=(_unlisted(f"{author}{others} ({year})"),))
    return Citation(0, 0, (f"{DESCRIBED}{author} ({year})",))


def _unlisted(name: str) -> str:
    return f"It cites {name}, which is not in the document's references."
