"""Writing Word's automatic list and clause numbers into the paragraphs that show them."""

from collections import defaultdict

from lxml import etree  # type: ignore[import-untyped]

from copydesk.readers.html.styles import Element
from copydesk.readers.list_numbers import Counters, Level

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def text_run(text: str, like: Element | None = None) -> Element:
    """Make a run of Word text. It is bold if the run `like` is, so that a bold heading stays one."""
    run = etree.Element(f"{W}r")
    if like is not None and (bold := like.find(f"{W}rPr/{W}b")) is not None:
        etree.SubElement(etree.SubElement(run, f"{W}rPr"), f"{W}b", bold.attrib)
    etree.SubElement(run, f"{W}t").text = text
    return run


def _value(node: Element | None, path: str) -> str | None:
    found = None if node is None else node.find("/".join(W + step for step in path.split("/")))
    return None if found is None else str(found.get(f"{W}val", "1"))


class Numbering:
    def __init__(self, numbering: Element, styles: Element | None) -> None:
        self._styles = {
            each.get(f"{W}styleId"): each for each in ([] if styles is None else styles.iter(f"{W}style"))
        }
        self._lists = {each.get(f"{W}numId"): each for each in numbering.iterfind(f"{W}num")}
        self._schemes = {
            each.get(f"{W}abstractNumId"): each for each in numbering.iterfind(f"{W}abstractNum")
        }

    def write_into(self, part: Element) -> None:
        # Lists of one scheme count on from each other, unless one says where it starts.
        counters: dict[Element, Counters] = defaultdict(Counters)
        begun: set[tuple[str, int]] = set()
        for paragraph in list(part.iter(f"{W}p")):
            is_copy = next(paragraph.iterancestors("{*}Choice"), None) is not None
            name, depth = self._place(paragraph)
            if is_copy or _value(paragraph, "pPr/rPr/del") or (scheme := self._scheme(name)) is None:
                continue
            changes = self._lists[name].findall(f"{W}lvlOverride")
            defined = [
                *scheme.iterfind(f"{W}lvl"),
                *(lvl for each in changes for lvl in each.iterfind(f"{W}lvl")),
            ]
            levels = {int(each.get(f"{W}ilvl", 0)): _level(each) for each in defined}
            starts = {int(each.get(f"{W}ilvl", 0)): _value(each, "startOverride") for each in changes}
            start = None if (name, depth) in begun else starts.get(depth)
            begun.add((name, depth))
            label = counters[scheme].next(levels, depth, int(start) if start else None)
            if label and any(each.text for each in paragraph.iter(f"{W}t")):
                run = text_run(f"{label} ", like=next(paragraph.iter(f"{W}r")))
                paragraph.insert(int(paragraph.find(f"{W}pPr") is not None), run)

    def _place(self, paragraph: Element) -> tuple[str, int]:
        """A paragraph's list and level, from the paragraph itself or from the styles that it is based on."""
        holders, style = [paragraph], _value(paragraph, "pPr/pStyle")
        while style in self._styles and self._styles[style] not in holders:
            holders.append(self._styles[style])
            style = _value(holders[-1], "basedOn")
        name, depth = (
            next(filter(None, (_value(each, f"pPr/numPr/{what}") for each in holders)), "")
            for what in ("numId", "ilvl")
        )
        if not depth and (scheme := self._scheme(name)) is not None:
            own = {each.get(f"{W}styleId") for each in holders[1:2]}
            depth = next(
                (
                    each.get(f"{W}ilvl")
                    for each in scheme.iterfind(f"{W}lvl")
                    if _value(each, "pStyle") in own
                ),
                "",
            )
        return name, int(depth or 0)

    def _scheme(self, name: str) -> Element | None:
        scheme = self._schemes.get(_value(self._lists.get(name), "abstractNumId"))
        if linked := _value(self._styles.get(_value(scheme, "numStyleLink")), "pPr/numPr/numId"):
            return self._schemes.get(_value(self._lists.get(linked), "abstractNumId"))
        return scheme


def _level(level: Element) -> Level:
    return Level(
        pattern=_value(level, "lvlText") or "",
        kind=_value(level, "numFmt") or "decimal",
        start=int(_value(level, "start") or 0),
        is_legal=_value(level, "isLgl") in ("1", "true"),
        restarts=_value(level, "lvlRestart") != "0",
    )
