"""Writes out what a page's markup says of its citations, for a document that is being checked."""

import re

from copydesk.readers.html.styles import Element

_MARK = re.compile(r"\[?(?:[a-z]{1,4} )?\d{1,3}\]?|\[[a-z]\]")
_NUMBERED = re.compile(r"\s*\[?\d+[.)\]]")


def spell_note_marks(root: Element) -> None:
    """Give each list item its number, and turn each mark that links to a note into `[^note-1]`."""
    for ordered in root.iter("ol"):
        start = ordered.get("start", "1")
        for number, item in enumerate(ordered.findall("li"), int(start) if start.isdecimal() else 1):
            if not _NUMBERED.match("".join(item.itertext())):
                first = (
                    item[0] if len(item) and item[0].tag == "p" and not (item.text or "").strip() else item
                )
                first.text = f"{number}. {first.text or ''}"
    targets = {element.get("id"): element for element in root.iterfind(".//*[@id]")}
    numbers: dict[Element, int] = {}
    for link in root.xpath("//a[starts-with(@href, '#')]"):
        text = "".join(link.itertext()).strip()
        raised = link.xpath("ancestor::sup | .//sup")
        if not (_MARK.fullmatch(text) and (raised or text.startswith("["))):
            continue
        target = targets.get(link.get("href")[1:])
        notes = (
            []
            if target is None or target.tag == "sup"
            else target.xpath("ancestor-or-self::*[self::li or self::p][1]")
        )
        if notes and not any(each in numbers for each in link.iterancestors()):
            number = numbers.setdefault(notes[0], len(numbers) + 1)
            link.clear(keep_tail=True)
            link.text = f"[^note-{number}]"
            for element in (link, *raised):
                element.tag = "span"
    for note, number in numbers.items():
        note.set("data-copydesk-label", f"linked note {number}")
        for way_back in note.xpath(".//a[starts-with(@href, '#')][string-length(normalize-space()) < 4]"):
            way_back.clear(keep_tail=True)
