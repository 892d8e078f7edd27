"""`report.pdf`. The page reaches Typst as JSON, which it sets as text and never reads as markup."""

import json
import re
import tempfile
from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from functools import cache
from pathlib import Path
from typing import Any

import typst

from copydesk.report.labels import asset
from copydesk.report.page import Block, CannotRender, Line, Page, words

_NO_FONT = re.compile(r"the text `?\"(.+)\"`? could not be displayed")
_FONTS = ("Noto Sans", "Helvetica Neue", "Arial", "Liberation Sans", "Libertinus Serif")
# Han characters are drawn differently in each of these, so the order of the fallbacks matters.
_HAN = {"Jpan": "JP", "Kore": "KR", "Hant": "TC"}
_SCRIPTS = ("Arabic", "Hebrew", "Devanagari", "Bengali", "Tamil", "Thai")


def render(page: Page, as_of: date, pictures: Sequence[bytes] = ()) -> bytes:
    """The page as a PDF. `pictures` has a PNG for each of its charts."""
    say = page.labels
    blocks = (*page.head, *page.blocks)
    anchors = {block.anchor for block in blocks}
    han = f"Noto Sans CJK {_HAN.get(say.script, 'SC')}"
    wanted = [*_FONTS, *(f"Noto Sans {script}" for script in _SCRIPTS), han]
    data = {
        "title": page.title,
        "language": say.language,
        "rtl": say.rtl,
        "italic": say.has_italics,
        # First in a report that is written in it, so that its punctuation is full width too.
        "fonts": [han, *wanted] if say.script in (*_HAN, "Hans") else wanted,
        "warning": page.warning,
        "wide": page.landscape,
        "contents": say("contents"),
        "entries": [{"anchor": b.anchor, "text": text} for b, text in page.printed_contents],
        "head": [_block(page, block, anchors) for block in page.head],
        "blocks": [_block(page, block, anchors) for block in page.blocks],
    }
    try:
        # Typst leaves a box where it has no glyph, silently; only PDF/A makes that an error.
        return _compile(data, as_of, ["a-2b"], pictures)
    except typst.TypstError as error:
        missing = "".join(_NO_FONT.findall(error.diagnostic))
        if not missing:
            raise CannotRender(f"The PDF could not be made: {error.message}") from error
        if letters := "".join(dict.fromkeys(filter(str.isalnum, missing))):
            raise CannotRender(
                f"No font on this machine has “{letters[:12]}”, so the PDF would have gaps. Install one, "
                "such as Debian's fonts-noto-core and fonts-noto-cjk, or choose html or docx."
            ) from error
    return _compile(data, as_of, [], pictures)


def _compile(data: dict[str, Any], as_of: date, standards: Any, pictures: Sequence[bytes]) -> bytes:
    """Run Typst on the page's data, under the given PDF standards."""
    # The template imports nothing, and its root holds only the charts.
    with tempfile.TemporaryDirectory() as folder:
        template = Path(folder, "report.typ")
        template.write_text(asset("report.typ"), "utf-8")
        for number, picture in enumerate(pictures):
            Path(folder, f"chart-{number}.png").write_bytes(picture)
        return typst.compile(
            template,
            root=template.parent,
            font_paths=system_fonts(),
            format="pdf",
            sys_inputs={"page": json.dumps(data)},
            pdf_standards=standards,
            timestamp=datetime.combine(as_of, time(), UTC),
        )


def installed_fonts() -> list[tuple[str, int]]:
    """The fonts on which a PDF's bytes depend, by family and file size."""
    return [
        (each.family, Path(each.path).stat().st_size if each.path else 0) for each in system_fonts().fonts()
    ]


@cache
def system_fonts() -> typst.Fonts:
    return typst.Fonts()


def _block(page: Page, block: Block, anchors: set[str]) -> dict[str, Any]:
    """A block as the JSON that `report.typ` reads."""

    def line(spans: Line) -> dict[str, Any]:
        return {
            "rtl": page.rtl(spans[:4] if block.kind == "reference" else spans),
            "length": len(words(spans)),
            "spans": [
                {
                    "text": span.text,
                    "pieces": span.pieces,
                    "style": span.style,
                    "rtl": page.rtl((span,)),
                    "url": "" if span.link.startswith("#") else span.link,
                    "anchor": span.link[1:] if span.link[1:] in anchors else "",
                }
                for span in spans
            ],
        }

    return vars(block) | {
        "lines": [line(each) for each in block.lines],
        "rtl": page.rtl(*block.lines),
        "chart": None,
        "picture": f"chart-{page.charts.index(block.chart)}.png" if block.chart else "",
        "alt": block.chart.title if block.chart else "",
        "whole": bool(block.columns) and block.fits_a_page,
        "widths": block.widths if block.columns else [],
    }
