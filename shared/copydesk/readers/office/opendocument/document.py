"""An OpenDocument file, whichever kind its content says that it is."""

import zipfile

from copydesk.contracts.sources import Document, Passage
from copydesk.readers.html.markup import parse
from copydesk.readers.html.visibility import Element
from copydesk.readers.mathml import formula
from copydesk.readers.office.archive import declared_title, opened, xml_part
from copydesk.readers.office.manuscript import manuscript
from copydesk.readers.office.opendocument.content import Content, attribute, local_name
from copydesk.readers.office.opendocument.spreadsheet import read_spreadsheet
from copydesk.readers.original import Original
from copydesk.readers.passages import locate
from copydesk.readers.text.converted import document_from
from copydesk.readers.unreadable import Unreadable


def read(original: Original) -> Document:
    with opened(original.data, "OpenDocument") as archive:
        names = archive.namelist()
        if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise Unreadable("The file is encrypted. Save a copy without its password.")
        root = xml_part(archive, "content.xml")
        content = Content([xml_part(archive, "styles.xml"), root] if "styles.xml" in names else [root])
        title = (
            declared_title(xml_part(archive, "meta.xml").findtext(".//{*}title"))
            if "meta.xml" in names
            else ""
        )
        body = root.find("{*}body")[0]
        _spell_formulas(archive, body)
        if local_name(body) == "spreadsheet":
            document = read_spreadsheet(body, content)
        elif local_name(body) == "text":
            document = manuscript(parse(content.html(body)), original.base_url, title)
        else:
            document = _slides(body, content, original.warnings)
    unread = {"Embedded charts": "object", "Margin comments": "annotation"}
    for what, tag in unread.items():
        if count := len(body.findall(f".//{{*}}{tag}")):
            original.warnings.append(f"{what} are not read, and the document has {count}.")
    return document.model_copy(update={"title": document.title or title})


def _spell_formulas(archive: zipfile.ZipFile, body: Element) -> None:
    """A formula is a file of its own, like a chart."""
    names = set(archive.namelist())
    for embedded in body.findall(".//{*}object"):
        name = f"{attribute(embedded, 'href').strip('./')}/content.xml"
        if name in names and local_name(part := xml_part(archive, name)) == "math":
            embedded.tag, embedded.text = "span", formula(part)


def _slides(body: Element, content: Content, warnings: list[str]) -> Document:
    passages: list[Passage] = []
    title = ""
    for number, slide in enumerate(body.iterfind("{*}page"), 1):
        if content.style(slide).get("visibility") == "hidden":
            warnings.append(f"Slide {number} is hidden and was left out.")
            continue
        shapes = sorted(slide, key=lambda shape: attribute(shape, "class") != "title")
        for place, is_notes in ((f"slide {number}", False), (f"slide {number}, notes", True)):
            html = "".join(content.html(each) for each in shapes if (local_name(each) == "notes") == is_notes)
            part = document_from(html, None)
            title = title or (part.title if number == 1 else "")
            passages += [
                each.model_copy(update={"locator": locate(place, each.locator)}) for each in part.passages
            ]
    return Document(title=title, passages=tuple(passages))
