"""What a visitor sees of a page, less its navigation and struck-through text."""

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
_FURNITURE = re.compile(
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
_ICON = re.compile(r"(?<![a-z])(check|checkmark|tick|cross|xmark|x-mark|times|close|minus)(?![a-z])")


def icon_name(icon: Element) -> str:
    """What a picture is said to show, else the kind of mark that its class or file is named after."""
    if name := icon.get("alt") or icon.get("aria-label") or icon.findtext("title") or icon.get("title"):
        return str(name)
    hints = icon.xpath("@class | @data-icon | @src | use/@*")
    names = " ".join(hint.rpartition("/")[2] for hint in hints if not hint.startswith("data:"))
    found = _ICON.search(names.lower())
    return f"[{found[1]} icon]" if found else ""


class Visibility:
    def __init__(self, root: Element) -> None:
        self._unseen: set[str] = set()
        self._shown: set[str] = set()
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
                elif _SHOWN_STYLE.search(text):
                    self._shown.update(names)

    def shows(self, element: Element, *, in_cell: bool) -> bool:
        if element.tag in _NEVER_TEXT:
            return False
        if not element.attrib or element.tag in ("html", "body"):
            return True
        style = element.get("style", "")
        if element.get("hidden") not in (None, "until-found") or _UNSEEN_STYLE.search(style):
            return False
        classes = element.get("class", "").lower().split()
        if element.get("role") in _ROLES or any(map(_FURNITURE.fullmatch, classes)):
            return False
        if any(map(_STRUCK.fullmatch, classes)) or self._ruled_out(element):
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
