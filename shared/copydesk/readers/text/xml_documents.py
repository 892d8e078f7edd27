"""XML of any vocabulary: data as records, and running text as paragraphs under their titles."""

import re
from collections import defaultdict
from html import escape
from html.entities import html5

from lxml import etree  # type: ignore[import-untyped]

from copydesk.contracts.sources import Document
from copydesk.readers.files import InputFile, Unreadable
from copydesk.readers.formulas import spell_formulas
from copydesk.readers.html import page
from copydesk.readers.html.converted import document_from, element, heading
from copydesk.readers.html.styles import Element
from copydesk.readers.text.records import document_of

_DECLARED = re.compile(rb"""<\?xml[^>]*encoding=["'](?!utf)([\w.-]+)""", re.IGNORECASE)
_ENTITY = re.compile(r"<!\[CDATA\[.*?\]\]>|&(?!(?:amp|lt|gt|quot|apos);)(\w+;)", re.DOTALL)
_PARAGRAPHS = frozenset({"p", "para", "simpara", "paragraph"})
_STRUCK = frozenset({"del", "strike", "line-through"})
_UNSEEN = frozenset({"colspec", "colgroup", "tex-math"})
_TITLES = frozenset({"title", "heading", "head", "article-title"})
# The names that DocBook, DITA, JATS and TEI share with HTML, or have for the same thing.
_TAGS = {
    **{name: name for name in ("table", "thead", "tbody", "tr", "td", "th", "sup", "sub", "pre", "li")},
    **{
        "informaltable": "table",
        "row": "tr",
        "entry": "td",
        "cell": "td",
        "listitem": "li",
        "list-item": "li",
    },
    **{
        "superscript": "sup",
        "subscript": "sub",
        "programlisting": "pre",
        "screen": "pre",
        "codeblock": "pre",
    },
}


def read(original: InputFile) -> Document:
    root = xml_tree(original)
    if _name(root) == "html":
        return page.read(original)
    spell_formulas(root)
    if any(_name(each) in _PARAGRAPHS or (len(each) and _has_text(each)) for each in root.iter("*")):
        return document_from(_html(root, 0), original.base_url)
    return document_of(_value(root))


def xml_tree(original: InputFile) -> Element:
    declared = _DECLARED.match(original.data)
    charset = original.charset or (declared[1].decode() if declared else None)
    text = InputFile(original.data, charset=charset, warnings=original.warnings).text().lstrip()
    # Only entities that the file itself defines are resolved, and libxml2 limits how far they may grow.
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities="internal", remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(_with_characters(text).encode(), parser)
    except etree.XMLSyntaxError as error:
        raise Unreadable(f"The XML cannot be read: {error.msg}.") from None


def _with_characters(text: str) -> str:
    """Replace HTML entities such as `&nbsp;`, whose DTD is never loaded, by their characters."""
    own = {f"{name};" for name in re.findall(r"<!ENTITY\s+(\w+)", text)}
    return _ENTITY.sub(
        lambda found: escape(html5[found[1]]) if found[1] in html5 and found[1] not in own else found[0], text
    )


def _name(node: Element) -> str:
    return str(node.tag).rpartition("}")[2].lower()


def _has_text(node: Element) -> bool:
    return any(text and text.strip() for text in (node.text, *(child.tail for child in node)))


def _value(node: Element) -> object:
    fields: dict[str, list[object]] = defaultdict(list)
    for key, value in node.items():
        if "XMLSchema-instance" not in key:
            fields[key.rpartition("}")[2]].append(value)
    for child in node:
        fields[str(child.tag).rpartition("}")[2]].append(_value(child))
    if not fields:
        return (node.text or "").strip()
    own = {"value": node.text.strip()} if _has_text(node) else {}
    return {key: values[0] if len(values) == 1 else values for key, values in fields.items()} | own


def _html(node: Element, depth: int, *, in_text: bool = False) -> str:
    name, is_text = _name(node), _has_text(node) or _name(node) in _PARAGRAPHS
    if name in _STRUCK or node.get("role") == "strikethrough" or name in _UNSEEN:
        return " "
    if (
        name == "xref"
        and (node.text or "").strip().isdecimal()
        and node.get("ref-type") in ("fn", "bibr", "table-fn")
    ):
        return f" [{node.text.strip()}]"
    depth += any(_name(child) in _TITLES for child in node)
    inner = escape(node.text or "") + "".join(
        _html(child, depth, in_text=is_text or in_text) + escape(child.tail or "") for child in node
    )
    if name in _TITLES and not in_text and (is_text or len(node) < 2):
        return element("caption", inner) if _name(node.getparent()) == "table" else heading(depth, inner)
    if name in _TAGS:
        return element(_TAGS[name], inner, colspan=node.get("colspan"), rowspan=_rows_spanned(node))
    if name == "tgroup" or (in_text and name not in _PARAGRAPHS):
        return element("span", inner) if in_text else inner
    if not len(node) and name not in _PARAGRAPHS:
        stated = [(name, inner), *((key.rpartition("}")[2], escape(value)) for key, value in node.items())]
        inner = " | ".join(f"{key}: {value}" for key, value in stated if value.strip())
    return element("div", inner)


def _rows_spanned(cell: Element) -> object:
    more = cell.get("morerows", "")
    return int(more) + 1 if more.isdecimal() else cell.get("rowspan")
