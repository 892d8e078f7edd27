"""OpenDocument's paragraphs, lists and tables as HTML, the way its styles show them."""

from collections import defaultdict
from collections.abc import Iterable
from html import escape

from copydesk.readers.html.visibility import Element
from copydesk.readers.office.counters import Counters, Level
from copydesk.readers.text.converted import element, heading

_UNSEEN = frozenset(
    """tracked-changes annotation table-of-content alphabetical-index note-citation sequence-decls forms
    covered-table-cell title desc binary-data number hidden-text hidden-paragraph""".split()  # noqa: SIM905
)
_FURNITURE = ("page-number", "date-time", "footer", "header")
_NUMBER_FORMATS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "": "none"}
_OUTLINE = "outline"
_MOST_REPEATS = 100


def local_name(node: Element) -> str:
    return str(node.tag).rpartition("}")[2]


def attribute(node: Element, name: str, default: str = "") -> str:
    """By its local name: `style-name` and its like come in several namespaces and mean the same."""
    return next((str(value) for key, value in node.items() if key.endswith(f"}}{name}")), default)


class Content:
    def __init__(self, parts: Iterable[Element]) -> None:
        self._styles: dict[str, dict[str, str]] = defaultdict(dict)
        self._levels: dict[str, dict[int, Level]] = defaultdict(dict)
        self._counters: dict[str, Counters] = defaultdict(Counters)
        self._notes: list[str] = []
        self._note_count = 0
        for part in parts:
            for style in part.iterfind(".//{*}style"):
                own = {key.rpartition("}")[2]: value for each in style for key, value in each.items()}
                parent, name = attribute(style, "parent-style-name"), attribute(style, "name")
                self._styles[name] = self._styles[parent] | own | {"named": f"{name} {parent}"}
            for level in part.iter("{*}list-level-style-number", "{*}outline-level-style"):
                name = _OUTLINE if "outline" in local_name(level) else attribute(level.getparent(), "name")
                self._levels[name][int(attribute(level, "level", "1")) - 1] = _level(level)

    def style(self, node: Element) -> dict[str, str]:
        return self._styles[attribute(node, "style-name")]

    def html(self, node: Element, number: str = "") -> str:
        name, style = local_name(node), self.style(node)
        is_hidden = "none" in (style.get("display"), attribute(node, "display"))
        is_struck = style.get("text-line-through-style", "none") != "none"
        if name in _UNSEEN or is_hidden or is_struck or attribute(node, "class") in _FURNITURE:
            return ""
        if name in ("s", "tab", "line-break"):
            return "<br>" if name == "line-break" else " "
        if name == "list":
            return self._list(node)
        inner = escape(node.text or "") + "".join(self.html(each) + escape(each.tail or "") for each in node)
        if name in ("p", "h"):
            return self._paragraph(node, inner, number)
        if name == "note":
            self._note_count += 1
            self._notes.append(element("div", inner, label=f"footnote {self._note_count}"))
            return ""
        if name == "table-cell":
            tag = "th" if local_name(node.getparent().getparent()) == "table-header-rows" else "td"
            spans = {
                "colspan": attribute(node, "number-columns-spanned"),
                "rowspan": attribute(node, "number-rows-spanned"),
            }
            return element(tag, inner, **spans) * min(
                int(attribute(node, "number-columns-repeated", "1")), _MOST_REPEATS
            )
        if name == "a":
            return element("a", inner, href=attribute(node, "href"))
        if (position := style.get("text-position", "0"))[0] != "0" and name == "span":
            return element("sub" if position.startswith(("sub", "-")) else "sup", inner)
        if name == "span":
            return self._weighted(node, inner)
        if attribute(node, "class") == "title":
            return heading(1, inner.replace("<p>", " ").replace("</p>", ""))
        tags = {"table": "table", "table-row": "tr", "frame": "div", "custom-shape": "div"}
        is_inline = attribute(node, "anchor-type") == "as-char"
        return element(tags[name], inner) if name in tags and not is_inline else inner

    def _paragraph(self, node: Element, inner: str, number: str) -> str:
        if local_name(node) == "h":
            level = int(attribute(node, "outline-level", "1"))
            if not number and attribute(node, "is-list-header") != "true":
                number = self._counters[_OUTLINE].next(self._levels[_OUTLINE], level - 1)
            html = heading(level, f"{escape(number)} {inner}")
        elif "Title" in self.style(node).get("named", "").split():
            html = f'<h1 class="title">{inner}</h1>'
        else:
            html = element("p", self._weighted(node, f"{escape(number)} {inner}"))
        if next(node.iterancestors("{*}table-cell", "{*}note"), None) is not None:
            return html
        notes, self._notes = self._notes, []
        return html + "".join(notes)

    def _weighted(self, node: Element, inner: str) -> str:
        return element("strong", inner) if self.style(node).get("font-weight") == "bold" else inner

    def _list(self, node: Element) -> str:
        outer = [node, *node.iterancestors("{*}list")]
        name = next(filter(None, (attribute(each, "style-name") for each in outer)), "")
        if (
            len(outer) == 1
            and not attribute(node, "continue-list")
            and attribute(node, "continue-numbering") != "true"
        ):
            self._counters[name] = Counters()
        items = []
        for item in node:
            number = ""
            if local_name(item) == "list-item" and len(item) and local_name(item[0]) != "list":
                start = attribute(item, "start-value")
                number = self._counters[name].next(
                    self._levels[name], len(outer) - 1, int(start) if start else None
                )
            items.append(
                element("li", "".join(self.html(each, number * (not at)) for at, each in enumerate(item)))
            )
        return element("ul", "".join(items))


def _level(style: Element) -> Level:
    level, kind = int(attribute(style, "level", "1")), attribute(style, "num-format")
    shown = range(max(1, level + 1 - int(attribute(style, "display-levels", "1"))), level + 1)
    pattern = (
        attribute(style, "num-prefix")
        + ".".join(f"%{each}" for each in shown)
        + attribute(style, "num-suffix")
    )
    return Level(
        pattern if kind else "",
        _NUMBER_FORMATS.get(kind, "decimal"),
        int(attribute(style, "start-value", "1")),
    )
