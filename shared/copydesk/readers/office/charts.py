"""The data that is saved with a chart, whichever way it is drawn."""

from collections.abc import Iterator

from copydesk.readers.html.visibility import Element
from copydesk.readers.office.number_formats import shown
from copydesk.readers.passages import Block, one_line
from copydesk.readers.tables.rows import Row, table_blocks


def chart_blocks(chart: Element) -> Iterator[Block]:
    """A table for each set of categories, with a column for each series."""
    title = one_line("".join(text.text or "" for text in chart.iterfind("{*}chart/{*}title//{*}t")))
    tables: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = {}
    for series in chart.iterfind(".//{*}ser"):
        name = one_line(" ".join(each.text or "" for each in series.iterfind("{*}tx//{*}v")))
        values = _points(series, "val") or _points(series, "yVal")
        categories = (
            _points(series, "cat") or _points(series, "xVal") or {at: f"point {at + 1}" for at in values}
        )
        columns = tables.setdefault(tuple(sorted(categories.items())), [])
        columns.append((name, values))
        if sizes := _points(series, "bubbleSize"):
            columns.append((f"{name} size", sizes))
    for labels, columns in tables.items():
        rows = [Row([label, *(values.get(at, "") for _, values in columns)]) for at, label in labels]
        header = Row(["", *(name for name, _ in columns)], is_header=True)
        yield from table_blocks([header, *rows], f"chart {title}".strip()) if rows else ()


def _points(series: Element, part: str) -> dict[int, str]:
    """By index, since a point that is empty is not saved."""
    if (holder := series.find(f"{{*}}{part}")) is None:
        return {}
    code = holder.findtext(".//{*}formatCode") or "General"
    is_numeric = holder.find("{*}numRef") is not None or holder.find("{*}numLit") is not None
    own, *groups = [
        {int(each.get("idx")): _text(each, code if is_numeric else "") for each in level.iter("{*}pt")}
        for level in holder.findall(".//{*}lvl") or [holder]
    ]
    for group in groups:
        own = {
            at: f"{group.get(max((i for i in group if i <= at), default=0), '')} {text}"
            for at, text in own.items()
        }
    return own


def _text(point: Element, code: str) -> str:
    text = one_line(point.findtext("{*}v") or "")
    try:
        return shown(float(text), point.get("formatCode", code)) if code else text
    except ValueError:
        # Such as #N/A, which is how a gap in a line is made.
        return text
