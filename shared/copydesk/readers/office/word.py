"""Word documents."""

import io
import re
import zipfile

import mammoth  # type: ignore[import-untyped]
from lxml import etree  # type: ignore[import-untyped]

from copydesk.contracts.sources import Document
from copydesk.readers.files import InputFile
from copydesk.readers.formulas import M, linear
from copydesk.readers.html.markup import parse
from copydesk.readers.html.styles import Element
from copydesk.readers.office.archive import declared_title, opened, xml_part
from copydesk.readers.office.styled_text import styled_document
from copydesk.readers.office.word_numbering import Numbering, W, text_run
from copydesk.readers.typography import KEEPS_CITATIONS, symbol

_STYLES = "p[style-name='Title'] => h1.title:fresh\np[style-name^='toc '] => !"
_TEXT_PART = re.compile(r"word/(?:document\d?|footnotes|endnotes)\.xml")
_NOTE = re.compile(r"#((?:foot|end)note)-\d+")


def read(original: InputFile) -> Document:
    with opened(original.data, "Word") as archive:
        html = mammoth.convert_to_html(
            _as_shown(archive),
            style_map=_STYLES,
            include_embedded_style_map=False,
            ignore_empty_paragraphs=False,
            convert_image=lambda image: [],
        ).value
        names = archive.namelist()
        properties = xml_part(archive, "docProps/core.xml") if "docProps/core.xml" in names else None
        comments = len(xml_part(archive, "word/comments.xml")) if "word/comments.xml" in names else 0
    root = parse(html)
    _place_notes(root)
    title = "" if properties is None else declared_title(properties.findtext("{*}title"))
    charts = sum(name.startswith("word/charts/chart") for name in names)
    embedded = sum(name.startswith("word/embeddings/oleObject") for name in names)
    unread = {
        "Charts": charts,
        "Margin comments": comments,
        "Embedded objects and old-style equations": embedded,
    }
    original.warnings.extend(
        f"{what} are not read, and the document has {n}." for what, n in unread.items() if n
    )
    return styled_document(root, original.base_url, title)


def _as_shown(archive: zipfile.ZipFile) -> io.BytesIO:
    """A copy without hidden and doubly struck text, which mammoth would read, and without pictures.

    Numbers and equations, which it would drop, are written out as text.
    """
    copy = io.BytesIO()
    lists, styles = (
        xml_part(archive, name) if name in archive.namelist() else None
        for name in ("word/numbering.xml", "word/styles.xml")
    )
    with zipfile.ZipFile(copy, "w") as shown:
        for name in dict.fromkeys(archive.namelist()):
            if _TEXT_PART.fullmatch(name):
                part = xml_part(archive, name)
                for mark in list(part.iter(f"{W}vanish", f"{W}dstrike")):
                    run = mark.getparent().getparent()
                    if run is not None and run.tag == f"{W}r" and mark.get(f"{W}val") not in ("0", "false"):
                        run.clear()
                # Mammoth skips these breaks, which would run the figures on both sides together.
                for gap in part.iter(f"{W}cr", f"{W}br", f"{W}ptab"):
                    gap.tag = f"{W}br" if gap.tag == f"{W}cr" or not gap.attrib else f"{W}tab"
                _spell_out(part)
                if lists is not None:
                    Numbering(lists, styles).write_into(part)
                shown.writestr(name, etree.tostring(part))
            elif name.endswith((".xml", ".rels")):
                shown.writestr(name, archive.read(name))
    return copy


def _spell_out(part: Element) -> None:
    """Replace equations and Symbol-font text, in which `m` is µ, by plain text."""
    for tag in ("oMathPara", "oMath"):
        for equation in list(part.iter(M + tag)):
            equation.getparent().replace(equation, text_run(linear(equation)))
    for font in part.iterfind(f".//{W}r/{W}rPr/{W}rFonts[@{W}ascii='Symbol']"):
        for text in font.getparent().getparent().iterfind(f"{W}t"):
            text.text = "".join(map(symbol, text.text or ""))


def _place_notes(root: Element) -> None:
    """Move each note to just after the paragraph, list or table that refers to it."""
    notes = {f"#{note.get('id')}": note for note in root.iterfind(".//li[@id]")}
    counts = {"footnote": 0, "endnote": 0}
    last: dict[Element, Element] = {}
    for mark in root.findall(".//a[@href]"):
        found = _NOTE.fullmatch(mark.get("href"))
        if not found or (note := notes.pop(found[0], None)) is None:
            continue
        counts[found[1]] += 1
        note.tag = "div"
        note.set("data-copydesk-label", f"{found[1]} {counts[found[1]]}")
        for way_back in note.xpath(".//a[contains(@href, 'note-ref-')]"):
            way_back.text = ""
        holder = mark.xpath("ancestor::*[parent::body]")[0]
        if holder is not note:
            last.get(holder, holder).addnext(note)
            last[holder] = note
        if KEEPS_CITATIONS.get():
            for raised in (mark, *mark.xpath("ancestor::sup")):
                raised.tag = "span"
            mark.text = f"[^{found[1]}-{counts[found[1]]}]"
