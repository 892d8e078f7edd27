"""`report.html`: one file, which loads nothing and runs no code but its own."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from functools import cache

from jinja2 import Environment, StrictUndefined, Template

from copydesk.report.labels import asset
from copydesk.report.page import Block, Chart, Page, words


def content_security_policy() -> str:
    """The policy in the page's meta tag. A server that sends a policy of its own must allow as much."""
    style, script = (
        base64.b64encode(hashlib.sha256(asset(name).encode()).digest()).decode()
        for name in ("report.css", "report.js")
    )
    return (
        f"default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; "
        "base-uri 'none'; form-action 'none'"
    )


def render(page: Page, panels: Mapping[str, Sequence[Block]]) -> bytes:
    """The page as HTML, with each claim's evidence panel."""
    spans = (span for block in (*page.head, *page.blocks) for line in block.lines for span in line)
    doubted, claim = set(), ""
    for span in spans:
        claim = span.claim or claim
        if span.style == "flag":
            doubted.add(claim)
    drawn = {chart: _drawn(chart) for chart in page.charts}
    return (
        _template().render(page=page, say=page.labels, panels=panels, doubted=doubted, drawn=drawn).encode()
    )


def _drawn(chart: Chart) -> tuple[str, str]:
    """For a wide screen, and for a phone."""
    from copydesk.report import charts  # Slow to load, and few reports need it.

    return charts.svg(chart), charts.svg(chart, charts.PHONE_WIDTH_IN)


@cache
def _template() -> Template:
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    fixed = {"style": asset("report.css"), "script": asset("report.js"), "policy": content_security_policy()}
    return environment.from_string(asset("report.html.jinja"), {**fixed, "words": words})
