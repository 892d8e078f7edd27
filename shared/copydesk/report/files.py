"""Rendering a report as files. The same report always gives the same bytes."""

import errno
import json
import os
from collections.abc import Iterable
from pathlib import Path

from copydesk.contracts.report import Report
from copydesk.report import evidence, html, markdown
from copydesk.report.changes import changes_page
from copydesk.report.page import Block, Page
from copydesk.report.page import CannotRender as CannotRender
from copydesk.report.publishing import PublishRefused as PublishRefused
from copydesk.report.publishing import published_data
from copydesk.report.view import ReportView
from copydesk.report.worksheet import worksheet

FORMATS = ("md", "json", "html", "pdf", "docx")
DEFAULT_FORMATS = ("md", "json", "html")
CHANGES = ("changes.md", "changes.html")


def file_name(format_name: str) -> str:
    return format_name if format_name in CHANGES else f"report.{format_name}"


def compose(report: Report, format_name: str, *, publish: bool) -> tuple[Page, dict[str, list[Block]]]:
    """All that a file says: its page and, in HTML, the evidence for each claim."""
    view = ReportView(report, publish=publish)
    if format_name not in CHANGES:
        return view.page(), evidence.panels(view) if format_name == "html" else {}
    if publish:
        raise PublishRefused("The page of changes is a working paper, and has no published version.")
    return changes_page(report), {}


def render(report: Report, format_name: str, *, publish: bool = False) -> bytes:
    """One file's bytes. Raises `CannotRender`, or its subclass `PublishRefused`; both are `ValueError`s."""
    if format_name not in (*FORMATS, *CHANGES):
        raise CannotRender(f"There is no format {format_name}. Choose from {', '.join(FORMATS)}.")
    if format_name == "json":
        data = published_data(report) if publish else report.model_dump(mode="json")
        if publish and (entries := worksheet(report, publish=True)):
            data["worksheet"] = {entry.claim.id: entry.lines for entry in entries}
        return f"{json.dumps(data, indent=2, ensure_ascii=False)}\n".encode()
    page, panels = compose(report, format_name, publish=publish)
    # These two load large libraries, which most commands never need.
    if format_name == "pdf":
        from copydesk.report import pdf

        return pdf.render(page, report.as_of, _pictures(page))
    if format_name == "docx":
        from copydesk.report import word

        return word.render(page, report.as_of, _pictures(page))
    return html.render(page, panels) if format_name.endswith("html") else markdown.render(page)


def _pictures(page: Page) -> list[bytes]:
    if not page.charts:
        return []
    from copydesk.report import charts

    return [*map(charts.png, page.charts)]


def render_all(report: Report, formats: Iterable[str], *, publish: bool = False) -> dict[str, bytes]:
    """Each format's bytes by file name, with the page of changes if the run is a refresh."""
    names = dict.fromkeys([*formats, *(CHANGES if report.changes and not publish else ())])
    return {file_name(each): render(report, each, publish=publish) for each in names}


def save(contents: dict[str, bytes], folder: Path) -> list[Path]:
    """Write files into a folder. Each is moved into place only once all are written, so a failure loses
    nothing.
    """
    drafts: dict[Path, Path] = {}
    path = folder
    try:
        for name, data in contents.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir():
                raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
            drafts[path] = path.with_name(f".{path.name}.{os.getpid()}.partial")
            drafts[path].write_bytes(data)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise type(error)(f"{path} cannot be written: {error.strerror}. Earlier files are kept.") from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
    return [*drafts]


def write(
    report: Report, folder: Path, formats: Iterable[str] = DEFAULT_FORMATS, *, publish: bool = False
) -> list[Path]:
    """Render a report into a folder, and return the paths. Nothing is written unless every format renders."""
    return save(render_all(report, formats, publish=publish), folder)
