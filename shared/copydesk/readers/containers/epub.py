"""EPUB books: their chapters, in reading order."""

import posixpath
from urllib.parse import unquote

from lxml import etree  # type: ignore[import-untyped]

from copydesk.contracts.sources import Document, Passage
from copydesk.readers.files import InputFile, Unreadable
from copydesk.readers.formulas import spell_formulas
from copydesk.readers.html.converted import document_from
from copydesk.readers.metadata import stated_date
from copydesk.readers.office.archive import declared_title, opened, xml_part
from copydesk.readers.text.xml_documents import xml_tree


def read(original: InputFile) -> Document:
    passages: list[Passage] = []
    with opened(original.data, "EPUB") as archive:
        names = set(archive.namelist())
        path = xml_part(archive, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
        package = xml_part(archive, path)
        items = {each.get("id"): each for each in package.iterfind(".//{*}item")}
        locked = set()
        if "META-INF/encryption.xml" in names:
            locked = {unquote(uri) for uri in xml_part(archive, "META-INF/encryption.xml").xpath("//@URI")}
        for number, entry in enumerate(package.iterfind(".//{*}itemref"), 1):
            item = items[entry.get("idref")]
            name = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(item.get("href"))))
            if name in locked:
                raise Unreadable("The book is encrypted (DRM). Get a copy without it.")
            if name not in names:
                original.warnings.append(f"Part {number} of the book, {name}, is missing.")
            elif "nav" not in item.get("properties", "").split():
                chapter = document_from(_html(archive.read(name)), None).passages
                passages += [
                    passage if passage.locator else passage.model_copy(update={"locator": f"part {number}"})
                    for passage in chapter
                ]
    return Document(
        title=declared_title(package.findtext(".//{*}title")),
        passages=tuple(passages),
        published=stated_date(package.findtext(".//{*}date") or ""),
    )


def _html(data: bytes) -> str:
    """A chapter as HTML. It is parsed as XML first, since an HTML parser never closes `<title/>`."""
    try:
        root = xml_tree(InputFile(data))
        spell_formulas(root)
        for mark in root.xpath("//*[@*[local-name()='type']='noteref' or @role='doc-backlink']"):
            mark.clear(keep_tail=True)
        return str(etree.tostring(root, method="c14n").decode())
    except (Unreadable, etree.C14NError):
        return InputFile(data).text()
