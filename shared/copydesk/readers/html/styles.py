"""What a page's styles hide, strike through, set in bold, raise or indent."""

import re
from itertools import islice
from typing import Any, TypeAlias

Element: TypeAlias = Any
"""An lxml element. The library ships no types."""

_NEVER_TEXT = frozenset(
    """head title script style noscript template iframe object canvas audio video select textarea datalist nav
    dialog rt rp annotation annotation-xml s del strike""".split()  # noqa: SIM905
)
_ROLES = frozenset({"navigation", "search", "menu", "menubar", "dialog", "alertdialog", "tooltip"})
_BOILERPLATE = re.compile(
    r"(?:site-|main-|top-)?nav(?:bar|igation)?|breadcrumbs?|toc|table-of-contents|pagination|skip-link"
    r"|cookie-(?:banner|consent|notice|bar)|headerlink|hash-link|mw-editsection|navbox|linenos?"
)
_STRUCK = re.compile(
    r"line-through|text-decoration-line-through|(?:.*[-_])?(?:strike|strikethrough|struck)"
    r"|(?:old|was|original|compare-at)[-_]?price|price[-_]{0,2}(?:old|was|original)"
)
_HIDDEN = frozenset({"hidden", "d-none", "is-hidden", "invisible"})
_SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl):(?:block|flex|grid|inline|table)|d-(?:sm|md|lg|xl)-(?!none)")
_SPOKEN = frozenset({"sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text"})
_UNSEEN_STYLE = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden|text-decoration(?:-line)?\s*:[^;]{0,40}line-through)",
    re.IGNORECASE,
)
_SHOWN_STYLE = re.compile(r"(?<![\w-])display\s*:\s*(?!none)\w", re.IGNORECASE)
_SIMPLE_SELECTOR = re.compile(r"[a-z0-9]*[.#][\w-]+")
_NESTED_CLASSES = re.compile(r"(?:.*[ >])?[a-z0-9]*\.([\w-]+)[ >]+[a-z0-9]*\.([\w-]+)")
_TICK = re.compile(r"(?<![a-z])(?:check|checkmark|tick)(?![a-z])")
_CROSS = re.compile(
    r"(?<![a-z])(?:cross|xmark|x-mark|times|close|minus|x-circle)(?![a-z])|(?:lucide|icon|bi|fa|feather|ph|circle)-x(?![\w-])"
)

YES, NO = "Yes [check icon]", "No [cross icon]"
SHOWN = "data-copydesk-shown"
"""Marks an element that is hidden only until a visitor opens it."""
WITHIN = "data-copydesk-within"
"""Names the tab, question or comment that an element is, for the locators of its passages."""


def icon_name(icon: Element) -> str:
    """An icon's alternative text, or else what the mark that its class or file is named after means."""
    if name := icon.get("alt") or icon.get("aria-label") or icon.findtext("title") or icon.get("title"):
        return str(name)
    hints = icon.xpath("@class | @data-icon | @src | use/@*")
    names = " ".join(hint.rpartition("/")[2] for hint in hints if not hint.startswith("data:")).lower()
    return NO if _CROSS.search(names) else YES if _TICK.search(names) else ""


class Visibility:
    """Decides which elements a visitor sees, from their attributes and the page's own style sheets."""

    def __init__(self, root: Element) -> None:
        self._unseen: set[str] = set()
        self._shown: set[str] = set()
        self._struck: list[re.Match[str]] = []
        for sheet in root.iter("style"):
            if "print" not in sheet.get("media", "") and next(sheet.iterancestors("noscript"), None) is None:
                self._read_rules(sheet.text or "")

    def _read_rules(self, css: str) -> None:
        """Note the classes and ids that a plain rule hides or strikes, and those that any rule shows."""
        selectors: list[str] = []
        parts = re.split(r"([{}])", re.sub(r"/\*.*?(?:\*/|\Z)", "", css, flags=re.DOTALL))
        for text, brace in zip(parts[::2], parts[1::2], strict=False):
            if brace == "{":
                selectors.append(text.rpartition(";")[2])
            elif selectors:
                names = [name.strip() for name in selectors.pop().split(",")]
                if _UNSEEN_STYLE.search(text) and not selectors:
                    self._unseen.update(filter(_SIMPLE_SELECTOR.fullmatch, names))
                    if "line-through" in text:
                        self._struck += filter(None, map(_NESTED_CLASSES.fullmatch, names))
                elif _SHOWN_STYLE.search(text):
                    self._shown.update(names)

    def shows(self, element: Element, *, in_cell: bool) -> bool:
        if element.tag in _NEVER_TEXT:
            return False
        if not element.attrib or element.tag in ("html", "body"):
            return True
        classes = element.get("class", "").lower().split()
        if element.get("role") in _ROLES or any(map(_BOILERPLATE.fullmatch, classes)):
            return False
        if SHOWN in element.attrib:
            return True
        if element.get("hidden") not in (None, "until-found") or _UNSEEN_STYLE.search(
            element.get("style", "")
        ):
            return False
        if any(map(_STRUCK.fullmatch, classes)) or self._ruled_out(element) or self._is_struck(element):
            return False
        if _HIDDEN.intersection(classes) and not any(map(_SHOWN_WHEN_WIDE.match, classes)):
            return False
        if _SPOKEN.intersection(classes):
            # In a cell, words for a screen reader say what an icon means. Elsewhere they repeat the page.
            return in_cell and not _has_short_figure(element)
        if element.get("aria-hidden") == "true" and _has_short_figure(element):
            beside = (element.getprevious(), element.getnext())
            return any(_SPOKEN.intersection(e.get("class", "").split()) for e in beside if e is not None)
        return True

    def _is_struck(self, element: Element) -> bool:
        """Whether a rule such as `.price .before` strikes it out."""
        own = element.get("class", "").split()
        outer = {rule[1] for rule in self._struck if rule[2] in own}
        return bool(outer) and any(
            outer.intersection(each.get("class", "").split()) for each in element.iterancestors()
        )

    def _ruled_out(self, element: Element) -> bool:
        if not self._unseen or _SHOWN_STYLE.search(element.get("style", "")):
            return False
        names = [f".{name}" for name in element.get("class", "").split()[:12]] + [f"#{element.get('id')}"]
        selectors = {*names, *(element.tag + name for name in names)}
        if selectors.isdisjoint(self._unseen):
            return False
        # As in `.tab { display: none } .tab.active { display: block }`.
        pairs = {first + second for first in names for second in ["", *names]}
        return pairs.difference(self._unseen).isdisjoint(self._shown)


def _has_short_figure(element: Element) -> bool:
    texts = list(islice(element.itertext(), 12))
    return (
        len(texts) < 12
        and sum(len(text.strip()) for text in texts) < 80
        and bool(re.search(r"\d", "".join(texts)))
    )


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
