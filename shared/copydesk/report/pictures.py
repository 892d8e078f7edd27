"""A chart as pixels, for the formats that set no SVG, and for comparing two drawings."""

import io
import tempfile
from pathlib import Path

import typst
from PIL import Image, ImageChops, ImageColor, ImageFilter

from copydesk.report import charts
from copydesk.report.page import Chart
from copydesk.report.pdf import system_fonts

_PAGE = b'#set page(width: auto, height: auto, margin: 0pt)\n#image(bytes(sys.inputs.svg), format: "svg")'
_PIXELS_AN_INCH = 220
_COMPARED_WIDTH = 715
_SAME_COLOUR = 12
_DRIFT_PIXELS = 3


def png(chart: Chart) -> bytes:
    return png_of(charts.svg(chart))


def png_of(svg: str) -> bytes:
    """Through Typst, so that a chart has the fonts that a PDF has."""
    with tempfile.TemporaryDirectory() as empty:
        (page := Path(empty, "chart.typ")).write_bytes(_PAGE)
        made = typst.compile(
            page,
            root=page.parent,
            font_paths=system_fonts(),
            format="png",
            ppi=_PIXELS_AN_INCH,
            sys_inputs={"svg": svg},
        )
    assert isinstance(made, bytes)
    return made


def same_marks(chart: Chart, shown: Image.Image) -> bool:
    """Whether the bars, lines and points stand where they should. Fonts differ, so words are not compared."""
    drawn = Image.open(io.BytesIO(png(chart)))
    size = (_COMPARED_WIDTH, round(_COMPARED_WIDTH * drawn.height / drawn.width))
    for colour in (*charts.SERIES_COLOURS, charts.DOUBT_FILL):
        ours, theirs = (_painted(each.convert("RGB").resize(size), colour) for each in (drawn, shown))
        if ImageChops.difference(ours, theirs).filter(ImageFilter.MinFilter(_DRIFT_PIXELS)).getbbox():
            return False
    return True


def _painted(picture: Image.Image, colour: str) -> Image.Image:
    apart = ImageChops.difference(picture, Image.new("RGB", picture.size, ImageColor.getrgb(colour)))
    red, green, blue = apart.split()
    most = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    return most.point(lambda each: 255 * (each < _SAME_COLOUR))
