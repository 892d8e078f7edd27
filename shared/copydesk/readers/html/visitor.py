"""Rearranging a page so that it reads as its visitor sees it: tabs, accordions, icons and comments."""

import re
from collections.abc import Iterator
from string import ascii_uppercase

from copydesk.readers.html.styles import NO, SHOWN, WITHIN, Element, icon_name
from copydesk.readers.passages import one_line
from copydesk.text import clip

COMMENT = "Reader's comment"
_LABEL_CHARS = 80
_STREAMED = re.compile(r"""\$R[CS]\(["']([\w:-]+)["'],\s*["']([\w:-]+)["']""")
_COMMENTS = re.compile(
    r"(?:post-|reader-|user-)?comments?(?:[-_]?(?:area|list|section|thread))?|disqus_thread"
)
_COMMENT = re.compile(r"comment(?:[-_](?:body|content|item|text))?")
_CHROME = "ancestor::nav or ancestor::header or ancestor::footer"


def as_seen(root: Element) -> list[str]:
    """Change the page in place. Returns a warning for each kind of thing whose meaning cannot be had."""
    by_id = {element.get("id"): element for element in reversed(root.xpath("//*[@id]"))}
    _place_streamed_sections(root, by_id)
    _set_comments_apart(root)
    _open_accordions(root, by_id)
    return list(dict.fromkeys([*_open_tabs(root, by_id), *_name_icons(root)]))


def has_switch(root: Element) -> bool:
    """Whether the page's body has a switch, such as that between monthly and annual prices."""
    return bool(root.xpath(f"//*[@role='switch'][not({_CHROME})]"))


def _place_streamed_sections(root: Element, by_id: dict[str, Element]) -> None:
    """React sends a slow section hidden at the page's end, with a script that moves it to its place."""
    for script in root.xpath("//script[contains(., '$R')]"):
        for ids in _STREAMED.findall(script.text or ""):
            place, section = sorted(
                map(by_id.get, ids), key=lambda each: each is not None and "hidden" in each.attrib
            )
            if place is not None and section is not None and section not in (place, *place.iterancestors()):
                section.attrib.pop("hidden", None)
                place.addnext(section)


def _set_comments_apart(root: Element) -> None:
    """Drop the readers' comments on an article. Where they are the page, as in a thread, label them."""
    for area in root.xpath(
        "//*[contains(@id, 'comment') or contains(@class, 'comment') or @id='disqus_thread']"
    ):
        if area.tag not in ("div", "section", "aside", "ol", "ul") or not _is_named(area, _COMMENTS):
            continue
        entries = (each for each in area.iterdescendants("li", "div", "article") if _is_named(each, _COMMENT))
        if next(entries, None) is None or area.xpath(f"ancestor::*[@{WITHIN}]"):
            continue
        if area.xpath("ancestor::article | preceding::article[.//h1]"):
            area.clear(keep_tail=True)
        else:
            area.set(WITHIN, COMMENT)


def _is_named(element: Element, pattern: re.Pattern[str]) -> bool:
    return any(map(pattern.fullmatch, f"{element.get('id', '')} {element.get('class', '')}".lower().split()))


def _open_accordions(root: Element, by_id: dict[str, Element]) -> None:
    for button in root.xpath(f"//*[@aria-expanded and @aria-controls][not(@aria-haspopup or {_CHROME})]"):
        if (answer := by_id.get(button.get("aria-controls"))) is not None:
            in_heading = button.xpath(
                "ancestor-or-self::*[self::h2 or self::h3 or self::h4 or self::h5] | .//h3"
            )
            _show(answer, "" if in_heading else _label(button))


def _open_tabs(root: Element, by_id: dict[str, Element]) -> Iterator[str]:
    """Show every panel under its tab's name."""
    labelled = {
        each.get("aria-labelledby"): each for each in root.xpath("//*[@role='tabpanel'][@aria-labelledby]")
    }
    for bar in root.xpath(f"//*[@role='tablist'][not({_CHROME})]"):
        tabs = bar.xpath(".//*[@role='tab']")
        in_order = bar.xpath("../*[@role='tabpanel'] | following-sibling::*[1]/*[@role='tabpanel']")
        unread = []
        # Where all the tabs share one panel, it shows the selected one's text.
        for at, tab in sorted(enumerate(tabs), key=lambda each: each[1].get("aria-selected") != "true"):
            panel = by_id.get(tab.get("aria-controls"), labelled.get(tab.get("id")))
            if panel is None and len(in_order) == len(tabs):
                panel = in_order[at]
            elif panel is None and tab.get("aria-selected") == "true":
                panel = bar.getnext()
            if panel is None or SHOWN in panel.attrib or not (len(panel) or _label(panel)):
                unread.append(_label(tab))
            else:
                _show(panel, _label(tab))
        if len(unread) < len(tabs):
            bar.set("role", "navigation")
        if any(unread):
            yield f"These tabs need a click, and were not read: {clip(', '.join(unread), 200)}."


def _show(element: Element, label: str) -> None:
    element.set(SHOWN, "")
    if label:
        element.set(WITHIN, label)


def _label(element: Element) -> str:
    return clip(one_line(" ".join(element.itertext())), _LABEL_CHARS)


def _name_icons(root: Element) -> Iterator[str]:
    """Put words to the icons that state a fact: one that is a cell by itself, or a cross before an item."""
    shapes: dict[str, str] = {}

    def unnamed(icon: Element) -> str:
        return f"[unnamed icon {shapes.setdefault(_shape(icon), ascii_uppercase[len(shapes) % 26])}]"

    for cell in root.xpath("//td[.//svg or .//i] | //*[@role='cell'][.//svg or .//i]"):
        if (icon := _leading_icon(cell)) is not None and not (
            icon_name(icon) or _label(cell) or cell.xpath(".//a | .//button")
        ):
            cell.text = unnamed(icon)
    for listing in root.xpath(f"//ul[li//svg or li//i or li//img][not({_CHROME} or ancestor::td)]"):
        items = [
            (item, icon) for item in listing.iterchildren("li") if (icon := _leading_icon(item)) is not None
        ]
        # Two shapes that recur down a list are a yes and a no. Any other number is decoration.
        is_checklist = len({_shape(icon) for _, icon in items}) == 2 < len(items)
        for _, icon in items:
            name = icon_name(icon)
            if (
                mark := name
                if name == NO or (name and is_checklist)
                else unnamed(icon)
                if is_checklist
                else ""
            ):
                icon.tail = f"{mark}: {(icon.tail or '').lstrip()}"
    if shapes:
        yield "Some icons have no name, so what they say is unknown. Each stands as [unnamed icon]."


def _leading_icon(element: Element) -> Element | None:
    """The icon with which an element starts, before any text."""
    while not (element.text or "").strip() and len(element):
        element = element[0]
        if element.tag in ("svg", "img") or (element.tag == "i" and not element.text and not len(element)):
            return element
    return None


def _shape(icon: Element) -> str:
    return " ".join(icon.xpath(".//@d | .//@href | .//@points | @src") or icon.xpath("@class"))
