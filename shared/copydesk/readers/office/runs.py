"""Runs of text, to be put into a Word document for what it shows without storing it as text."""

from lxml import etree  # type: ignore[import-untyped]

from copydesk.readers.html.visibility import Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def text_run(text: str, like: Element | None = None) -> Element:
    """It is bold if the run that it is `like` is, so that a bold heading stays one."""
    run = etree.Element(f"{W}r")
    if like is not None and (bold := like.find(f"{W}rPr/{W}b")) is not None:
        etree.SubElement(etree.SubElement(run, f"{W}rPr"), f"{W}b", bold.attrib)
    etree.SubElement(run, f"{W}t").text = text
    return run
