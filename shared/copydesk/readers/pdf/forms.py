"""What was filled into a PDF form, which is stored beside the page's text and not in it."""

import ctypes
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium  # type: ignore[import-untyped]

from copydesk.quantities.scales import SIGNS
from copydesk.readers.passages import one_line
from copydesk.readers.pdf.spans import Rules, Span

_BOXES = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13
_LEADER = re.compile(r"(?:\s*[._…]){3,}\s*|:\s*$")
_UNTICKED = "[not ticked]"
_SIZE = 10


class _Field(NamedTuple):
    text: str
    name: str
    is_box: bool
    left: float
    right: float
    top: float
    bottom: float

    def shares_line(self, y: float) -> bool:
        return self.top - 1 < y < self.bottom + 3


def with_fields(page: Any, directions: list[tuple[list[Span], Rules]]) -> list[tuple[list[Span], Rules]]:
    """The page's text, with each value joined to its label or set where it stands."""
    fields = list(_fields(page))
    if not any(field.text and field.text != _UNTICKED for field in fields):
        return directions
    (spans, rules), *others = directions or [([], Rules())]
    return [(_filled([span for span in spans if span.text.strip("_. ")], fields), rules), *others]


def _filled(spans: list[Span], fields: list[_Field]) -> list[Span]:
    for field in (field for field in fields if field.text):
        middle = (field.top + field.bottom) / 2
        line = [span for span in spans if field.shares_line(span.y)]
        neighbours = [each for each in fields if each is not field and each.top < middle < each.bottom]
        y = line[0].y if line else min(field.bottom, field.top + _SIZE)
        own = Span(
            field.text,
            field.left,
            field.right,
            y,
            line[0].size if line else _SIZE,
            line[-1].order if line else len(spans),
        )
        if label := _label(field, line, neighbours, spans):
            text = _LEADER.sub(" ", label.text).strip().rstrip(":")
            joined = f"{text} {field.text}" if field.is_box or text[-1:] in SIGNS else f"{text}: {field.text}"
            joined = f"{field.text} {text}" if label.left > field.left and field.is_box else joined
            spans[spans.index(label)] = label._replace(text=joined)
        elif line or neighbours or not field.name:
            spans.append(own)
        else:
            spans.append(own._replace(text=f"{field.name}: {field.text}"))
    return spans


def _label(field: _Field, line: list[Span], neighbours: list[_Field], spans: list[Span]) -> Span | None:
    """The words beside or above the field, unless it is one of a row of cells under column headers."""
    after = min(
        (span for span in line if span.left >= field.right - 2), key=lambda span: span.left, default=None
    )
    before = max((span for span in line if span.left < field.left), key=lambda span: span.left, default=None)
    if field.is_box and after and after.left - field.right < 1.5 * after.size:
        return after
    if before:
        stop = after.left if after else float("inf")
        return None if any(before.left < field.left < stop for field in neighbours) else before
    above = [
        s
        for s in spans
        if -2 < field.top - s.y < s.size and abs(s.left - field.left) < s.size and ": " not in s.text
    ]
    return above[0] if above and not neighbours else None


def _fields(page: Any) -> Iterator[_Field]:
    for index in range(pdfium.FPDFPage_GetAnnotCount(page.raw)):
        note = pdfium.FPDFPage_GetAnnot(page.raw, index)
        try:
            box = pdfium.FS_RECTF()
            if pdfium.FPDFAnnot_GetFlags(note) & _UNSEEN or not pdfium.FPDFAnnot_GetRect(note, box):
                continue
            if content := _content(page.pdf, note):
                yield _Field(*content, *sorted((box.left, box.right)), *sorted((-box.top, -box.bottom)))
        finally:
            pdfium.FPDFPage_CloseAnnot(note)


def _content(pdf: Any, note: Any) -> tuple[str, str, bool] | None:
    """A field's value and name, and whether it is a box to tick. Text typed onto a flat form counts too."""
    subtype = pdfium.FPDFAnnot_GetSubtype(note)
    if subtype == pdfium.FPDF_ANNOT_FREETEXT:
        return _string(pdfium.FPDFAnnot_GetStringValue, note, b"Contents"), "", False
    if subtype != pdfium.FPDF_ANNOT_WIDGET:
        return None
    pdf.init_forms()
    if not pdf.formenv:
        # Merging PDFs often keeps the fields of a form and loses the form itself.
        value, name = (_string(pdfium.FPDFAnnot_GetStringValue, note, key) for key in (b"V", b"T"))
        is_box = bool(pdfium.FPDFAnnot_HasKey(note, b"AS"))
        return _tick(note, value) if is_box else value, name, is_box
    field = (pdf.formenv.raw, note)
    kind = pdfium.FPDFAnnot_GetFormFieldType(*field)
    name = _string(pdfium.FPDFAnnot_GetFormFieldAlternateName, *field) or _string(
        pdfium.FPDFAnnot_GetFormFieldName, *field
    )
    if kind in _BOXES:
        return _tick(note, _string(pdfium.FPDFAnnot_GetFormFieldValue, *field)), name, True
    options = range(pdfium.FPDFAnnot_GetOptionCount(*field) if kind in _CHOICES else 0)
    if chosen := [at for at in options if pdfium.FPDFAnnot_IsOptionSelected(*field, at)]:
        return "; ".join(_string(pdfium.FPDFAnnot_GetOptionLabel, *field, at) for at in chosen), name, False
    if (
        kind not in (pdfium.FPDF_FORMFIELD_TEXTFIELD, *_CHOICES)
        or pdfium.FPDFAnnot_GetFormFieldFlags(*field) & _PASSWORD
    ):
        return None
    return _string(pdfium.FPDFAnnot_GetFormFieldValue, *field), name, False


def _tick(note: Any, value: str) -> str:
    """Whether a box is ticked, by how it is drawn. The buttons of a group all share one value."""
    state = _string(pdfium.FPDFAnnot_GetStringValue, note, b"AS") or value
    return _UNTICKED if state in ("", "Off") else "[ticked]"


def _string(get: Callable[..., int], *arguments: object) -> str:
    size = get(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return one_line(buffer.raw.decode("utf-16-le", "replace").replace("\r", " "))
