"""Reading a rendered report back, as its reader's program would, to test the renderers."""

import ctypes
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import lxml.html
import pypdfium2
from lxml import etree
from markdown_it import MarkdownIt
from pypdfium2 import raw

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_EMBEDS = ("audio", "canvas", "embed", "form", "iframe", "img", "input", "link", "object", "video")
_DRAWN_WITH = " a defs g path text tspan use "
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}blip"
_PICTURE = "a picture or other embedded content"


@dataclass
class Reading:
    text: str = ""
    margins: str = ""
    """What repeats from page to page: footers, and the header row of a long table."""
    links: list[str] = field(default_factory=list)
    """Those that lead out of the file, in order."""
    foreign: str = ""
    """Something that no report has."""
    pictures: list[str | bytes] = field(default_factory=list)
    """In order, as SVG or as an image file."""


def read(name: str, data: bytes) -> Reading:
    readers: dict[str, Callable[[bytes], Reading]] = {
        "md": _markdown,
        "html": _html,
        "docx": _word,
        "pdf": _pdf,
    }
    return readers[name.rpartition(".")[2]](data)


class _Markdown(MarkdownIt):
    """Leaves links as they are written."""

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


def _markdown(data: bytes) -> Reading:
    found, texts = Reading(), []
    parsed = _Markdown("commonmark").enable(["table", "strikethrough"]).parse(data.decode("utf-8-sig"))
    for token in (each for block in parsed for each in block.children or [block]):
        if token.type == "link_open":
            found.links.append(str(token.attrs["href"]))
        elif token.type in ("image", "html_inline", "html_block", "s_open"):
            found.foreign = "a picture, HTML or struck-out text"
        texts.append(f"{token.info}. " if token.type == "list_item_open" and token.info else token.content)
        texts.append(" " if token.block or token.type == "softbreak" else "")
    found.text = "".join(texts)
    return found


def _html(data: bytes) -> Reading:
    root = lxml.html.document_fromstring(data, lxml.html.HTMLParser(encoding="utf-8", huge_tree=True))
    # From the text, since an HTML parser would lose the case of SVG's names.
    drawings: list[str | bytes] = re.findall(r"(?s)<svg\b.*?</svg>", data.decode())
    unaccounted = len(drawings) != len(root.findall(".//svg")) or root.xpath(
        "//svg//*[not(contains($known, concat(' ', name(), ' ')))]", known=_DRAWN_WITH
    )
    links = [str(each) for each in root.xpath("//@href") if not each.startswith("#")]
    etree.strip_elements(root, "script", "style", "svg", with_tail=False)
    return Reading(
        pictures=drawings,
        text=root.text_content(),
        links=links,
        foreign=_PICTURE if unaccounted or any(True for _ in root.iter(*_EMBEDS)) else "",
    )


def _word(data: bytes) -> Reading:
    parser = etree.XMLParser(resolve_entities=False)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = [each for each in archive.namelist() if each.endswith((".xml", ".rels"))]
        parts = {name: etree.fromstring(archive.read(name), parser) for name in names}
        targets = {each.get("Id"): each.get("Target") for each in parts["word/_rels/document.xml.rels"]}
        shown = (
            each.get(_RELATION.replace("}id", "}embed")) for each in parts["word/document.xml"].iter(_DRAWING)
        )
        pictures: list[str | bytes] = [archive.read(f"word/{targets[each]}") for each in shown]
    embeds = [f"{_WORD}{each}" for each in ("drawing", "pict", "object", "altChunk")]
    embedded = sum(1 for part in parts.values() for _ in part.iter(*embeds)) != len(pictures)
    body = parts.pop("word/document.xml")

    def text(part: Any) -> str:
        return "".join(
            (each.text or "") if each.tag == f"{_WORD}t" else " "
            for each in part.iter(f"{_WORD}t", f"{_WORD}p")
        )

    return Reading(
        text=text(body),
        pictures=pictures,
        margins=" ".join(map(text, parts.values())),
        links=[targets[key] for each in body.iter(f"{_WORD}hyperlink") if (key := each.get(_RELATION))],
        foreign=_PICTURE if embedded else "",
    )


def _pdf(data: bytes) -> Reading:
    found, document = Reading(), pypdfium2.PdfDocument(data)
    try:
        for page in document:
            letters = page.get_textpage()
            flows: tuple[list[str], list[str]] = ([], [])
            repeated = False
            for at in range(letters.count_chars()):
                if holder := raw.FPDFText_GetTextObject(letters, at):
                    repeated = _is_artifact(holder)
                hyphen = raw.FPDFText_IsHyphen(letters, at) == 1
                flows[repeated].append("-" if hyphen else chr(raw.FPDFText_GetUnicode(letters, at)))
            text, margins = ("".join(each).encode("utf-16", "surrogatepass") for each in flows)
            found.text += f"{text.decode('utf-16', 'replace')} "
            found.margins += f"{margins.decode('utf-16', 'replace')} "
            links = list(_pdf_links(document, page))
            found.links += filter(None, links)
            for picture in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]):
                picture.get_bitmap().to_pil().save(saved := io.BytesIO(), "PNG", compress_level=1)
                found.pictures.append(saved.getvalue())
            if raw.FPDFPage_GetAnnotCount(page) > len(links):
                found.foreign = _PICTURE
    finally:
        document.close()
    return found


def _is_artifact(holder: Any) -> bool:
    """A tagged PDF marks what is no part of the flow of its text."""
    name, size = (ctypes.c_ushort * 32)(), ctypes.c_ulong()
    for at in range(raw.FPDFPageObj_CountMarks(holder)):
        raw.FPDFPageObjMark_GetName(raw.FPDFPageObj_GetMark(holder, at), name, ctypes.sizeof(name), size)
        if bytes(name)[: size.value].decode("utf-16-le", "replace") == "Artifact\0":
            return True
    return False


def _pdf_links(document: Any, page: Any) -> Iterator[str]:
    """A link within the document gives an empty address."""
    position, link = ctypes.c_int(), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, position, link):
        address = ctypes.create_string_buffer(2**16)
        if action := raw.FPDFLink_GetAction(link):
            raw.FPDFAction_GetURIPath(document, action, address, len(address))
        yield address.value.decode("utf-8", "replace")
