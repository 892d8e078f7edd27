"""reStructuredText."""

import io
import re
from html import escape

from docutils import nodes
from docutils.core import publish_doctree
from docutils.utils import SystemMessage

from copydesk.contracts.sources import Document
from copydesk.readers.files import InputFile, Unreadable
from copydesk.readers.html.converted import NOT_INCLUDED, document_from, element, heading
from copydesk.readers.list_numbers import Counters, Level
from copydesk.readers.metadata import stated_date
from copydesk.readers.text import sphinx
from copydesk.readers.text.latex.document import formula_html

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "halt_level": 5,
    "line_length_limit": 1_000_000,
    "traceback": True,
}
_TAGS = {
    **dict.fromkeys(["paragraph", "caption", "attribution", "rubric", "subtitle", "line", "term"], "p"),
    **dict.fromkeys(["bullet_list", "enumerated_list", "field_list", "option_list"], "ul"),
    "option_list_item": "li",
    **{name: name for name in ("table", "thead", "tbody")},
    "row": "tr",
    "superscript": "sup",
    "subscript": "sub",
}
_UNSEEN = (
    nodes.comment,
    nodes.substitution_definition,
    nodes.pending,
    nodes.image,
    nodes.footnote_reference,
    nodes.label,
    nodes.decoration,
    nodes.colspec,
)
_NUMBER_FORMATS = {
    "loweralpha": "lowerLetter",
    "upperalpha": "upperLetter",
    "lowerroman": "lowerRoman",
    "upperroman": "upperRoman",
}
_REFUSAL = re.compile("deactivated|directive disabled")
_DATE = re.compile(r"^:date: +(.+)", re.IGNORECASE | re.MULTILINE)


def read(original: InputFile) -> Document:
    text = original.text()
    sphinx.register(text)
    try:
        tree = publish_doctree(text, settings_overrides={**_SETTINGS, "warning_stream": io.StringIO()})
    # Docutils asserts where a malformed table or list leaves its parser in a state that it does not expect.
    except (SystemMessage, AssertionError, LookupError) as error:
        raise Unreadable("The reStructuredText is malformed. Check it with `docutils FILE`.") from error
    refused = any(_REFUSAL.search(each.astext()) for each in tree.findall(nodes.system_message))
    if refused or tree.next_node(sphinx.Inclusion) is not None:
        original.warnings.append(NOT_INCLUDED)
    if broken := [str(each.get("line")) for each in tree.findall(nodes.system_message) if _rejected(each)]:
        original.warnings.append(
            f"Malformed markup is kept as it was typed, at line {', '.join(broken[:10])}."
        )
    dated = _DATE.search(text[:2_000])
    return document_from(
        _html(tree, 0), original.base_url, published=stated_date(dated[1]) if dated else None
    )


def _rejected(message: nodes.Element) -> str:
    """The lines that the parser gave up on. After a mere warning it has read them all the same."""
    blocks = message.findall(nodes.literal_block) if message["level"] > 2 else []
    return "\n".join(each.astext() for each in blocks)


def _html(node: nodes.Node, depth: int) -> str:
    if not isinstance(node, nodes.Element):
        return escape(node.astext())
    if isinstance(node, _UNSEEN):
        return ""
    if isinstance(node, nodes.system_message):
        return element("pre", escape(_rejected(node)))
    if isinstance(node, nodes.raw):
        return node.astext()
    if isinstance(node, nodes.problematic):
        return escape(node.astext().strip("_").strip("`") or node.astext())
    if isinstance(node, nodes.literal_block | nodes.doctest_block | nodes.math_block):
        return element("pre", escape(node.astext()))
    parts = [_html(child, depth + isinstance(node, nodes.section)) for child in node.children]
    return _wrapped(node, parts, depth)


def _wrapped(node: nodes.Element, parts: list[str], depth: int) -> str:
    inner = "".join(parts)
    match node:
        case nodes.title(parent=nodes.section()):
            return heading(depth, inner)
        case nodes.title():
            return element("caption" if isinstance(node.parent, nodes.table) else "p", inner)
        case nodes.entry():
            tag = "th" if isinstance(node.parent.parent, nodes.thead) else "td"
            return element(
                tag, inner, colspan=node.get("morecols", 0) + 1, rowspan=node.get("morerows", 0) + 1
            )
        case nodes.list_item():
            return element("li", f"{escape(_marker(node))} {inner.removeprefix('<p>')}")
        case nodes.math():
            return formula_html(node.astext())
        case nodes.field():
            return element("li", f"{_field_name(parts[0])}: {parts[1].removeprefix('<p>')}")
        case nodes.reference():
            return element("a", inner, href=node.get("refuri"))
        case nodes.citation_reference():
            return f"[{inner}]"
        case nodes.option_group():
            return ", ".join(parts)
        case nodes.option_argument() | nodes.classifier():
            return f" {inner}"
        case nodes.footnote():
            return element("div", inner, label="footnote")
        case nodes.container():
            return element("div", inner, label=node.get("describes"))
    return element(_TAGS[node.tagname], inner) if node.tagname in _TAGS else inner


def _field_name(name: str) -> str:
    """Spell out the `<` and `>` with which Sphinx marks a request's and a response's fields."""
    return re.sub(r"\A&([lg])t;", lambda found: "Request " if found[1] == "l" else "Response ", name)


def _marker(item: nodes.Element) -> str:
    """A list item's number or dash. Docutils takes a cell's `(35)` or `-` for one, so it is put back."""
    items = item.parent
    if not isinstance(items, nodes.enumerated_list):
        is_sign = (
            isinstance(items.parent, nodes.entry) and len(items) == 1 and not item.astext()[:1].isalpha()
        )
        return str(items.get("bullet", "")) if is_sign else ""
    level = Level(f"{items['prefix']}%1{items['suffix']}", _NUMBER_FORMATS.get(items["enumtype"], "decimal"))
    return Counters().next({0: level}, 0, items.get("start", 1) + items.index(item))
