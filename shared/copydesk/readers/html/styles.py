"""What an element's own style shows: weight, size, indent and raised type."""

import re

from copydesk.readers.html.visibility import Element

_WEIGHT = re.compile(r"font(?:-weight)?\s*:\s*(?:(bold|[6-9]00\b)|normal\s*(?:;|$)|[1-5]00\b)", re.I)
_SIZE = re.compile(r"font-size\s*:\s*(\d{1,3}(?:\.\d+)?)(pt|px)", re.I)
_RAISED = re.compile(r"vertical-align\s*:\s*super|position\s*:\s*relative\s*;\s*top\s*:\s*-[1-9]", re.I)
_PAGE_BREAK = re.compile(r"break-(?:before|after)\s*:\s*(?:always|page)", re.I)
_LEFT = re.compile(r"(?<![\w-])(?:(?:padding|margin)-left|text-indent|(padding|margin))\s*:([^;]*)", re.I)
_LENGTH = re.compile(r"(-?\d*\.?\d+)([a-z%]*)")
_POINTS = {"pt": 1, "px": 0.75, "em": 10, "rem": 10, "in": 72, "cm": 28, "mm": 2.8, "%": 3}
_SPACE_POINTS = 3
_HEADING_POINTS = 16


def is_bold(element: Element, *, inherited: bool) -> bool:
    if found := _WEIGHT.search(element.get("style", "")):
        return found[1] is not None
    return inherited or element.tag in ("b", "strong") or "bold" in element.get("class", "").split()


def is_large(element: Element) -> bool:
    """Whether its type is of a size that only a heading has."""
    found = _SIZE.search(element.get("style", ""))
    return found is not None and float(found[1]) * _POINTS[found[2].lower()] >= _HEADING_POINTS


def is_all_bold(element: Element, *, inherited: bool = False, depth: int = 0) -> bool:
    bold = is_bold(element, inherited=inherited)
    if not bold and any((text or "").strip() for text in (element.text, *(child.tail for child in element))):
        return False
    return depth < 20 and all(is_all_bold(child, inherited=bold, depth=depth + 1) for child in element)


def is_raised(element: Element) -> bool:
    """Whether a short piece of text is set as a superscript by its style."""
    if element.tag not in ("span", "font") or len(element) or not 0 < len((element.text or "").strip()) < 12:
        return False
    return _RAISED.search(element.get("style", "")) is not None


def breaks_page(element: Element) -> bool:
    return _PAGE_BREAK.search(element.get("style", "")) is not None


def indent_of(cell: Element) -> float:
    """How far in a cell's first line starts, in points."""
    indent, element = 0.0, cell
    while True:
        for shorthand, value in _LEFT.findall(element.get("style", "")):
            sides = _LENGTH.findall(value)
            # The shorthand goes clockwise from the top, and an absent side takes after its opposite.
            for number, unit in sides[3:4] or sides[1:2] or sides[:1] if shorthand else sides[:1]:
                indent += float(number) * _POINTS.get(unit, 0)
        text = (element.text or "").strip(" \n\t")
        indent += (len(text) - len(text.lstrip())) * _SPACE_POINTS
        if text.strip() or not len(element):
            return indent
        element = element[0]
