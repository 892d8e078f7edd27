"""Rows that head other rows, and where their reach ends."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from copydesk.quantities.periods import is_period, is_whole_period
from copydesk.quantities.scales import without_note
from copydesk.readers.tables.grid import Row

INDENT_STEP = 2.5
"""The least difference of indent, in points, that is meant."""
_LONGEST = 200
_TOTAL = re.compile(r"(?:sub-?)?totals?\b|net cash\b|cash (?:generated|provided|used)\b", re.I)
_CLOSING = re.compile(r"(?:ending|closing) balance|balances?,? (?:at )?(?:the )?end of", re.I)
_CLASS = re.compile(r"\b(?:revenues?|sales|costs?|expenses?|assets|liabilities|equity|activities)\b", re.I)
_FLOW = re.compile(r"\b(?:revenues?|sales|costs?|expenses?)\b", re.I)
_RESULT = re.compile(
    r"(?:net|gross|operating) \(?(?:income|profit|result|loss|margin|earnings)|"
    r"\(?(?:income|profit|loss|earnings)\b.{0,20} (?:before|from operations)",
    re.I,
)
_PER_SHARE = re.compile(r"\bper (?:\w+ )?share\b", re.I)
_CENTS = re.compile(r"\D*\d{1,3}\.\d\d\D*")
_ACTIVITIES = re.compile(r"(?!adjust|change|reconcil|non-?cash).{0,70} activities", re.I)
# Balance sheets print these lines without figures, and nothing stands under them.
_HEADS_NOTHING = re.compile(
    r"(?:commitments|contingencies)\b.*\b(?:contingen|commitments)|.*\d,\d{3}|.*\bpar value.*[^:]$", re.I
)
_SMALL_WORDS = frozenset({"and", "of", "the", "from", "in", "by", "for", "cash", "flow", "total", "net", "s"})


@dataclass(slots=True)
class _Section:
    row: Row
    name: str
    inner: float | None = None
    """The indent of the first row under it."""


def under_sections(rows: Sequence[Row], *, is_financial: bool) -> Iterator[tuple[Row, tuple[str, ...]]]:
    """Each row with the sections that it stands in. A section's own row is given only if none stands in it.

    In a statement a lone label heads a section. In a list of records it is a record with empty cells,
    unless it is set apart.
    """
    open_: list[_Section] = []
    for at, row in enumerate(rows):
        below = rows[at + 1] if at + 1 < len(rows) else None
        if below and (name := _section_name(row, below, is_financial)):
            # Two names with no row between them nest.
            while open_ and open_[-1].inner is not None and _ends_at_section(open_[-1], row, name):
                open_.pop()
            open_.append(_Section(row, name))
            continue
        if not open_:
            yield row, ()
            continue
        while open_ and open_[-1].inner is not None and _ends_before(open_[-1], row):
            open_.pop()
        totalled = _totalled(open_, row)
        empty = [section for section in open_[totalled + 1 :] if section.inner is None]
        yield from ((section.row, ()) for section in empty)
        del open_[totalled + 1 :]
        for section, inside in zip(open_, [*(section.row for section in open_[1:]), row], strict=False):
            section.inner = inside.indent if section.inner is None else section.inner
        yield row, tuple(section.name for section in open_)
        del open_[totalled:]


def may_bound_section(row: Row) -> bool:
    """Whether the row could open a section, or end one."""
    label = row.label
    return bool(label) and (
        not any(row.cells[1:]) or any(each.match(label) for each in (_TOTAL, _CLOSING, _RESULT))
    )


def _section_name(row: Row, below: Row, is_financial: bool) -> str:
    if len(row.cells) > 1 and row.cells[1] and not row.spans and row.cells[0]:
        return ""
    runs = row.runs
    if len(runs) != 1 or len(text := runs[0].text) > _LONGEST or _HEADS_NOTHING.match(text):
        return ""
    if runs[0].start:
        return text if row.is_banner and is_financial and not row.has_figure else ""
    is_set_apart = (
        row.is_banner or text.endswith(":") or row.is_header or below.indent > row.indent + INDENT_STEP
    )
    is_heading = (is_set_apart and len(below.cells) > 1) or (is_financial and not text.endswith("."))
    is_dated = (
        is_whole_period(text) and len(below.cells) > 2 and not text.isdecimal() and not text[0].isdigit()
    )
    return text.rstrip(": ") if is_heading or is_dated else ""


def _is_indented(section: _Section) -> bool:
    return section.inner is not None and section.inner > section.row.indent + INDENT_STEP


def _ends_at_section(section: _Section, row: Row, name: str) -> bool:
    if is_period(section.name) and not is_period(name):
        return False
    if is_period(name) and not is_period(section.name):
        return True
    # `Operating activities` goes on to its total, past names that are set no further in.
    if _ACTIVITIES.fullmatch(section.name) and not (
        _ACTIVITIES.fullmatch(name) or name.lower().startswith("suppl")
    ):
        return name.isupper() and section.name.isupper()
    return row.indent <= section.row.indent + INDENT_STEP


def _ends_before(section: _Section, row: Row) -> bool:
    label = row.label
    if is_period(section.name) or (_TOTAL.match(label) and _names(label, section)):
        return False
    if _PER_SHARE.search(section.name) and _RESULT.match(label) and _is_in_cents(row):
        return False  # The sum of its parts, which is set no further in than their heading.
    if _is_indented(section) and label and row.indent <= section.row.indent + INDENT_STEP:
        return not (_ACTIVITIES.fullmatch(section.name) or label.lower() == "total")
    if _RESULT.match(label) and _FLOW.search(section.name) and not _RESULT.search(section.name):
        return not section.name.lower().startswith(("adjust", "reconcil"))
    return False


def _is_in_cents(row: Row) -> bool:
    figures = [each for each in row.cells[1:] if any(map(str.isdigit, each))]
    return bool(figures) and all(map(_CENTS.fullmatch, figures))


def _totalled(open_: list[_Section], row: Row) -> int:
    """The index of the open section that this row totals, or the number of sections if none."""
    if open_ and _CLOSING.match(row.label) and not is_period(open_[-1].name):
        return len(open_) - 1
    if row.label and not _TOTAL.match(row.label):
        return len(open_)
    for at, section in enumerate(open_):
        if _names(row.label, section) and (
            _ACTIVITIES.fullmatch(section.name)
            or not any(_names(row.label, section) for section in open_[at + 1 :])
        ):
            return at
    last = open_[-1] if open_ else None
    is_sum = last and last.inner is not None and not is_period(last.name)
    if (
        last
        and is_sum
        and (row.label.lower() in ("total", "subtotal") or (row.label and _is_class_total(last, row)))
    ):
        return len(open_) - 1
    return len(open_)


def _is_class_total(section: _Section, row: Row) -> bool:
    """Whether a total ends a section of its kind: `Total costs` ends `Expenses`, but not `Europe`."""
    return bool(_FLOW.search(section.name) and _FLOW.search(row.label)) and len(section.name.split()) < 4


def _names(label: str, section: _Section) -> bool:
    """Whether the total is the section's: `Total current assets` ends `Current assets`, not `Assets`."""
    ours, theirs = _words(label), _words(without_note(section.name))
    if not theirs or not theirs <= ours:
        return False
    return ours == theirs or not _CLASS.fullmatch(section.name) or "current" not in ours


def _words(text: str) -> set[str]:
    return {word.rstrip("s") or word for word in re.findall(r"[^\W\d_]+", text.lower())} - _SMALL_WORDS
