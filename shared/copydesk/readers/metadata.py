"""A document's title and date, from its metadata or else from its cover."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date

from copydesk.quantities.periods import MONTH, MONTHS
from copydesk.readers.passages import Block, ends_sentence
from copydesk.text import clip

_MONTH = rf"(?P<month>{MONTH})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_FORMS = [
    re.compile(r"^(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)"),
    re.compile(r"^(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?!\d)"),
    re.compile(rf"\b{_MONTH} {_DAY},? (?P<year>\d{{4}})"),
    re.compile(rf"\b{_DAY} {_MONTH},? (?P<year>\d{{4}})"),
]


def stated_date(text: str) -> date | None:
    """Read a full date. One that is incomplete or could be read two ways, like 01/02/2024, gives `None`."""
    for form in _FORMS:
        if found := form.search(text.strip()[:100].lower()):
            month = int(found["month"]) if found["month"].isdigit() else MONTHS.index(found["month"][:3]) + 1
            with suppress(ValueError):
                stated = date(int(found["year"]), month, int(found["day"]))
                # Site generators write year 1 or the Unix epoch when they have no date.
                return None if stated.year == 1 or stated == date(1970, 1, 1) else stated
    return None


_TITLE_CHARS = 200
_COVER_BLOCKS = 60
_DATE = r"(?:[A-Z][A-Za-z]{2,8}\.? \d\d? ?, ?\d{4}|\d\d?(?:st|nd|rd|th)? [A-Z][A-Za-z]{2,8},? \d{4})"
_NOT_A_TITLE = re.compile(
    r"\.[a-z]\w{1,3}$|^\(?(?:untitled|anonymous|unspecified)|^Microsoft \w+ - |^PowerPoint|^document\d*$"
    r"|^\S*\d{5}\S*$|^\w+_\w+$|^(?:form )?(?:10-?[KQ]|8-?K|20-?F|EX-[\d.]+)$",
    re.I,
)
_FORM = re.compile(r"\b(?:FORM|Form) ((?:10-[KQ]|8-K|6-K|11-K|20-F|40-F|[SF]-\d)(?:/A)?)(?![\w-])")
_PERIOD = re.compile(rf"for the (fiscal year|quarterly period|year|quarter) ended:? ({_DATE})", re.I)
_REPORTED = re.compile(rf"date of report[^:]{{0,60}}:? ({_DATE})|({_DATE})\W+date of report", re.I)
_REGISTRANT = re.compile(r"\(?exact name of (?:the )?registrant", re.I)
_COMPANY = re.compile(
    r"(?:[A-Z\d&][\w&.,'’-]* ){1,6}?(?i:inc|corp|corporation|company|co|plc|ltd|limited|n\.v|s\.a"
    r"|l\.p|llc)\b\.?"
)
_SIGNED = re.compile(r"\bthis (?:\w+ ){1,4}(?:to be|was|has been) signed\b", re.I)
_ACT = re.compile(
    r"(?:[A-Z]+ ){0,3}(?:REGULATION|DIRECTIVE|DECISION|ACT|VERORDNUNG|RICHTLINIE"
    r"|RÈGLEMENT)\b[^a-z]*(?:No [^a-z]*)?$"
)
_SHORT_NAME = re.compile(r"\(([^()]{5,80} (?:Regulation|Directive|Act))\)")
_DATELINE = re.compile(
    rf"^(?:(?:of|dated?|published|issued)(?: on)?:? )?({_DATE})$"
    rf"|^[A-Z][\w .,]{{2,45}}?[,–—(-] ?({_DATE})\)? ?(?:[–—:/-]|\(\w)",
    re.I,
)


def title_of(declared: str, blocks: Sequence[Block], facts: Mapping[str, str] | None = None) -> str:
    """The declared title, unless it is an id or a file name. Then the title on the cover, if any."""
    if declared and not is_machine_name(declared):
        return declared
    lines = _lines(blocks[:_COVER_BLOCKS])
    return clip(_filing(lines, _lines(_signature(blocks)), facts or {}) or _act(lines), _TITLE_CHARS)


def is_machine_name(title: str) -> bool:
    return _NOT_A_TITLE.search(title) is not None


def is_filing(blocks: Sequence[Block]) -> bool:
    return bool(_form(_lines(blocks[:_COVER_BLOCKS])))


def styled_title(blocks: Sequence[Block]) -> str:
    """The line in bold or capitals with which the document opens, if there is one."""
    for block in blocks[:3]:
        is_line = (
            block.kind in ("text", "heading")
            and not ends_sentence(block.text)
            and len(block.text) <= _TITLE_CHARS
        )
        stands_out = block.is_bold or block.text.isupper() or block.kind == "heading"
        if is_line and stands_out and len(block.text.split()) > 2:
            return " ".join(block.text.split())
    return ""


def date_of(blocks: Sequence[Block]) -> date | None:
    """The day on which a filing was signed, or else a cover's dateline or line of a date alone."""
    lines = _lines(blocks[:_COVER_BLOCKS])
    if _form(lines):
        reported = _REPORTED.search(" ".join(lines))
        return _signed(blocks) or (_day(reported[1] or reported[2]) if reported else None)
    own = _lines([block for block in blocks[:20] if block.kind != "row"])
    days = [_day(found[1] or found[2]) for line in own if (found := _DATELINE.match(line))]
    # Several such dates head the entries of a log.
    return days[0] if len(set(days)) == 1 else None


def _day(text: str) -> date | None:
    return stated_date(re.sub(" ?, ?", ", ", text))


def _lines(blocks: Sequence[Block]) -> list[str]:
    return [line for block in blocks for line in block.text.split("\n")]


def _form(lines: list[str]) -> str:
    """The SEC form that the cover names, such as `10-K`. A mention in running text does not count."""
    is_official = "securities and exchange commission" in " ".join(lines[:12]).lower()
    named = (
        _FORM.search(line) for line in lines[: 20 if is_official else 3] if is_official or line.isupper()
    )
    return next((found[1] for found in named if found), "")


def _filing(lines: list[str], signature: list[str], facts: Mapping[str, str]) -> str:
    form = facts.get("DocumentType") or _form(lines)
    if not form:
        return ""
    text = " ".join(lines)
    if period := _PERIOD.search(text):
        when = f"for the {period[1].lower()} ended {period[2]}"
    elif reported := _REPORTED.search(text):
        when = f"of {reported[1] or reported[2]}"
    else:
        when = f"for {end}" if (end := facts.get("DocumentPeriodEndDate")) else ""
    return " ".join(
        filter(
            None,
            [
                facts.get("EntityRegistrantName") or _registrant(lines) or _company(signature),
                "Form",
                form,
                when,
            ],
        )
    )


def _registrant(lines: list[str]) -> str:
    for at, line in enumerate(lines):
        if found := _REGISTRANT.search(line):
            name = line[: found.start()].strip() or lines[at - 1]
            if len(name) < 80 and not re.search(r"(?i)commission|file n|\|", name):
                return name
    return _company(lines[:20])


def _company(lines: list[str]) -> str:
    return next((found[0] for line in lines if (found := _COMPANY.match(line))), "")


def _act(lines: list[str]) -> str:
    for at, line in enumerate(lines[:10]):
        if _ACT.match(line) and len(line.split()) > 1:
            short = _SHORT_NAME.search(" ".join(lines[at + 1 : at + 4]))
            return f"{line} ({short[1]})" if short else line
    return ""


def _signature(blocks: Sequence[Block]) -> Sequence[Block]:
    """The blocks in which a filing is signed."""
    at = next((at for at, block in enumerate(blocks) if _SIGNED.search(block.text)), len(blocks))
    return blocks[at : at + 14]


def _signed(blocks: Sequence[Block]) -> date | None:
    text = _SIGNED.split(" ".join(_lines(_signature(blocks))), maxsplit=1)[-1]
    found = re.search(rf"(?<!ended )\b{_DATE}", text)
    return _day(found[0]) if found else None
