"""Drawing a chart from its checked cells. It shows no words but theirs."""

import io
import tempfile
import textwrap
import threading
import warnings
from functools import lru_cache
from pathlib import Path
from typing import Any

import matplotlib.style
import typst
from lxml import etree  # type: ignore[import-untyped]
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from copydesk.report.page import Chart, DataPoint
from copydesk.report.pdf import system_fonts

SERIES_COLOURS = ("#2f6bd0", "#e08a1e", "#2a9d74", "#9262c9")
DOUBT_COLOUR, DOUBT_FILL = "#b3261e", "#f6c4bf"
WIDTH_IN, PHONE_WIDTH_IN = 6.5, 3.4
_INK, _RULE = "#1b2230", "#9aa3b2"
_SVG = "{http://www.w3.org/2000/svg}"
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "copydesk",
    "text.parse_math": False,
    "font.size": 9,
    "text.color": _INK,
}
_LABELS_THAT_FIT = 8
_TYPST_PAGE = (
    b'#set page(width: auto, height: auto, margin: 0pt)\n#image(bytes(sys.inputs.svg), format: "svg")'
)
_PIXELS_PER_INCH = 220
# Matplotlib's settings are the process's.
_one_at_a_time = threading.Lock()


@lru_cache(maxsize=32)
def svg(chart: Chart, width_in: float = WIDTH_IN) -> str:
    """Draw the chart as SVG, with each mark a link to its evidence."""
    with _one_at_a_time, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # The reader's fonts set the text, so a glyph that Matplotlib's own lacks is no loss.
        warnings.simplefilter("ignore")
        height = 0.7 + 0.36 * len(chart.rows) * len(chart.series) if chart.form == "bars" else 3.2
        figure = Figure(figsize=(width_in, height))
        (_bars if chart.form == "bars" else _lines)(figure, chart)
        _legend(figure, chart)
        figure.savefig(drawn := io.BytesIO(), format="svg", transparent=True)
    return _for_a_page(etree.fromstring(drawn.getvalue(), etree.XMLParser(remove_comments=True)), chart)


def png(chart: Chart) -> bytes:
    """Draw the chart as pixels. Typst does it, so that the chart has the same fonts as a PDF."""
    with tempfile.TemporaryDirectory() as empty:
        (page := Path(empty, "chart.typ")).write_bytes(_TYPST_PAGE)
        picture = typst.compile(
            page,
            root=page.parent,
            font_paths=system_fonts(),
            format="png",
            ppi=_PIXELS_PER_INCH,
            sys_inputs={"svg": svg(chart)},
        )
    assert isinstance(picture, bytes)
    return picture


def _axes(figure: Figure, left: float, bottom_in: float, right: float) -> Axes:
    height = figure.get_figheight()
    axes = figure.add_axes((left, bottom_in / height, right - left, 1 - (bottom_in + 0.4) / height))
    axes.set_axis_off()
    return axes


def _extent(chart: Chart, room: float) -> tuple[float, float]:
    """The range of the value axis. It always includes zero, so that no difference looks larger than it is."""
    values = [0.0, *(point.value for point in chart.marks)]
    span = (max(values) - min(values)) or 1.0
    return min(values) - room * span * (min(values) < 0), max(values) + room * span


def _bars(figure: Figure, chart: Chart) -> None:
    is_wide = figure.get_figwidth() == WIDTH_IN
    axes, thickness = _axes(figure, 0.26 if is_wide else 0.32, 0.15, 0.99), 0.78 / len(chart.series)
    low, high = _extent(chart, 0.36 if is_wide else 1.2)
    axes.set(xlim=(low, high), ylim=(len(chart.rows) - 0.5, -0.5))
    axes.axvline(0, color=_RULE, linewidth=0.8, clip_on=False)
    for at, name in enumerate(chart.rows):
        axes.text(
            low - 0.02 * (high - low), at, _wrapped(name, 22 if is_wide else 14), ha="right", va="center"
        )
    for mark in chart.marks:
        middle = mark.row + (mark.series - (len(chart.series) - 1) / 2) * thickness
        [bar] = axes.barh(middle, mark.value, 0.86 * thickness, clip_on=False, **_paint(mark))
        bar.set_gid(f"mark-{mark.claim}")
        _label(axes, mark, (max(mark.value, 0), middle), (4, 0), ha="left", va="center")


def _lines(figure: Figure, chart: Chart) -> None:
    axes = _axes(figure, 0.02, 0.55, 0.98)
    low, high = _extent(chart, 0.14)
    axes.set(xlim=(-0.5, len(chart.rows) - 0.5), ylim=(low, high))
    axes.axhline(0, color=_RULE, linewidth=0.8, clip_on=False)
    room = figure.get_figwidth() / WIDTH_IN
    every = -(-len(chart.rows) // int(_LABELS_THAT_FIT * room))
    labelled = range((len(chart.rows) - 1) % every, len(chart.rows), every)
    for at in labelled:
        name = _wrapped(chart.rows[at], int(90 * room) // len(labelled))
        axes.annotate(name, (at, low), (0, -6), textcoords="offset points", ha="center", va="top")
    for number, colour in zip(range(len(chart.series)), SERIES_COLOURS, strict=False):
        known = {point.row: point.value for point in chart.marks if point.series == number}
        axes.plot([known.get(at, float("nan")) for at in range(len(chart.rows))], color=colour, clip_on=False)
    for mark in chart.marks:
        paint = _paint(mark)
        axes.plot(
            *(mark.row, mark.value, "D" if mark.doubt else "o"),
            markersize=8,
            markerfacecolor=paint["facecolor"],
            markeredgecolor=paint["edgecolor"],
            gid=f"mark-{mark.claim}",
            clip_on=False,
        )
        if mark.row in labelled or mark.doubt:
            below = _is_crowded(chart, mark, high - low)
            place = {"ha": "center", "va": "top" if below else "bottom"}
            _label(axes, mark, (mark.row, mark.value), (0, -7 if below else 7), **place)


def _is_crowded(chart: Chart, mark: DataPoint, span: float) -> bool:
    """Whether another series' point stands just where its label would."""
    above = (
        point
        for point in chart.marks
        if point.row == mark.row and (point.value, point.series) > (mark.value, mark.series)
    )
    return any(point.value - mark.value < 0.12 * span for point in above)


def _paint(mark: DataPoint) -> dict[str, Any]:
    if mark.doubt:
        return {"facecolor": DOUBT_FILL, "edgecolor": DOUBT_COLOUR, "linestyle": "--"}
    return {"facecolor": SERIES_COLOURS[mark.series], "edgecolor": "none"}


def _label(
    axes: Axes, mark: DataPoint, point: tuple[float, float], offset: tuple[int, int], **place: Any
) -> None:
    text = "\n".join(filter(None, [_wrapped(mark.text, 24), mark.doubt]))
    colour = DOUBT_COLOUR if mark.doubt else _INK
    axes.annotate(text, point, offset, textcoords="offset points", color=colour, fontsize=8.5, **place)


def _legend(figure: Figure, chart: Chart) -> None:
    width = figure.get_figwidth()
    across = max(len(chart.series), 3) if width == WIDTH_IN else 2
    for at, name in enumerate(chart.series if len(chart.series) > 1 else ()):
        left, top = (
            0.02 + at % across * 0.96 / across,
            1 - (0.12 + 0.18 * (at // across)) / figure.get_figheight(),
        )
        figure.text(left, top, "■", color=SERIES_COLOURS[at], va="center")
        figure.text(left + 0.16 / width, top, _wrapped(name, 24), va="center")


def _wrapped(text: str, width: int) -> str:
    return "\n".join(textwrap.wrap(text, width, max_lines=2, placeholder="…"))


def _for_a_page(root: Any, chart: Chart) -> str:
    """Fit Matplotlib's SVG for `report.html`: no inline styles, and each mark a link to its evidence."""
    etree.strip_elements(root, f"{_SVG}metadata", f"{_SVG}style")
    root.attrib.update({"stroke-linejoin": "round", "aria-hidden": "true"})
    by_id = {f"mark-{point.claim}": point for point in chart.marks}
    for element in list(root.iter(f"{_SVG}*")):
        for rule in filter(str.strip, element.attrib.pop("style", "").split(";")):
            name, _, value = map(str.strip, rule.partition(":"))
            element.set(name, "Noto Sans, Arial, sans-serif" if name == "font-family" else value)
        if (mark := by_id.get(element.get("id"))) and mark.opens:
            element.tag = f"{_SVG}a"
            link = {"href": f"#evidence-{mark.claim}", "data-claim": mark.claim, "tabindex": "-1"}
            element.attrib.update({"class": "claim", **link})
        if element.tag in (f"{_SVG}g", f"{_SVG}a"):
            element.attrib.pop("id", None)
    return str(etree.tostring(root, encoding="unicode"))
