"""Whether a file's pictures are its report's charts, drawn again."""

import io

import typst
from lxml import etree  # type: ignore[import-untyped]
from PIL import Image

from copydesk.report import charts, pictures
from copydesk.report.bundle.readback import Reading
from copydesk.report.page import Chart, Page


def difference(reading: Reading, page: Page) -> str:
    if len(reading.pictures) != len(page.charts):
        return f"it has {len(reading.pictures)} pictures, and the report has {len(page.charts)} charts"
    for chart, shown in zip(page.charts, reading.pictures, strict=True):
        if not _shows(shown, chart):
            return f"the chart of claim {chart.marks[0].claim} is not what its cells give"
    return ""


def _shows(shown: str | bytes, chart: Chart) -> bool:
    try:
        if isinstance(shown, str):
            if _words(shown) != _words(charts.svg(chart)):
                return False
            shown = pictures.png_of(shown)
        return pictures.same_marks(chart, Image.open(io.BytesIO(shown)))
    except (OSError, typst.TypstError, etree.LxmlError, Image.DecompressionBombError):
        return False


def _words(svg: str) -> list[str]:
    return "".join(etree.fromstring(svg, etree.XMLParser(resolve_entities=False)).itertext()).split()
