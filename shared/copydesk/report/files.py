"""Writing a report's files."""

from collections.abc import Iterable
from pathlib import Path

from copydesk.contracts.report import Report
from copydesk.report import markdown

DEFAULT_FORMATS = ("md", "json")


def render(report: Report, format_name: str) -> bytes:
    if format_name == "json":
        return f"{report.model_dump_json(indent=2)}\n".encode()
    return markdown.render(report).encode()


def write(report: Report, folder: Path, formats: Iterable[str] = DEFAULT_FORMATS) -> list[Path]:
    rendered = {folder / f"report.{name}": render(report, name) for name in formats}
    folder.mkdir(parents=True, exist_ok=True)
    for path, data in rendered.items():
        path.write_bytes(data)
    return list(rendered)
