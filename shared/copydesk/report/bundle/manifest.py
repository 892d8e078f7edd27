"""What a bundle holds, and the manifest that lists it."""

import hashlib
import sys
import zlib
from collections.abc import Iterable, Mapping
from decimal import Decimal
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

from pydantic import StringConstraints

from copydesk import text
from copydesk.contracts import report as report_contract
from copydesk.contracts.base import Message, Sha256
from copydesk.contracts.events import Event
from copydesk.contracts.report import Citation, Report
from copydesk.contracts.sources import Source, SourceProblem
from copydesk.report import files
from copydesk.report.publishing import cited_sources

MANIFEST = "manifest.json"
LOG = "log.jsonl"
RENDERINGS = {files.file_name(each): each for each in (*files.FORMATS, *files.CHANGES)}

_LIBRARIES = (
    "babel",
    "jinja2",
    "lxml",
    "matplotlib",
    "pydantic",
    "pystemmer",
    "python-docx",
    "sentencex",
    "typst",
)
_Listed = Annotated[str, StringConstraints(pattern=r"^([a-z]+\.[a-z]+|snapshots/[0-9a-f]{64}\.json)$")]


class Manifest(Message):
    run_id: str
    published: bool
    files: dict[_Listed, Sha256]
    renderers: dict[str, str]
    """For each rendering, a digest of the code, libraries and fonts that made it."""
    sources: tuple[Source, ...]
    """This and the fields below are what a report takes from outside the run's log."""
    unread: tuple[SourceProblem, ...] = ()
    cost_usd: Decimal = Decimal(0)


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def snapshot_name(source: Source) -> str:
    return f"snapshots/{source.sha256}.json"


def quotes(report: Report) -> list[tuple[str, Citation]]:
    """Every passage that the report shows, with the claim or item that shows it."""
    return [(f"claim {claim.id}", each) for claim in report.claims for each in claim.citations] + [
        (f"item {item.id}", each) for item in (*report.review, *report.suggestions) for each in item.evidence
    ]


def sources_to_bundle(report: Report, *, publish: bool) -> list[Source]:
    shown = {each.source for _, each in quotes(report)}
    return cited_sources(report) if publish else [each for each in report.sources if each.id in shown]


def renderer(name: str) -> str:
    """While this stays the same, the same report gives the same bytes."""
    package = Path(files.__file__).parent
    code = [
        *package.glob("*.py"),
        *package.glob("assets/**/*.*"),
        *map(Path, (text.__file__, report_contract.__file__)),
    ]
    tools: list[object] = [sys.version_info[:2], zlib.ZLIB_RUNTIME_VERSION, *map(version, _LIBRARIES)]
    if name.endswith(".pdf"):
        from copydesk.report.pdf import fonts_at_hand

        tools += fonts_at_hand()
    return sha256(repr([sorted(sha256(each.read_bytes()) for each in code), tools]).encode())[:16]


def assemble(
    report: Report,
    events: Iterable[Event],
    snapshots: Mapping[str, bytes],
    formats: Iterable[str],
    *,
    publish: bool,
) -> dict[str, bytes]:
    """A bundle's files by name, with the manifest last. `snapshots` goes by SHA-256."""
    renderings = files.render_all(report, [*formats, "json"], publish=publish)
    bundled = sources_to_bundle(report, publish=publish)
    contents = {
        **renderings,
        LOG: "".join(f"{each.model_dump_json()}\n" for each in events).encode(),
        **{snapshot_name(each): snapshots[each.sha256] for each in bundled},
    }
    working = {name: getattr(report, name) for name in ("sources", "unread", "cost_usd")}
    manifest = Manifest(
        run_id=report.run_id,
        published=publish,
        files={name: sha256(data) for name, data in contents.items()},
        renderers={name: renderer(name) for name in renderings},
        **({"sources": bundled} if publish else working),
    )
    listing = manifest.model_dump_json(indent=2, exclude={"cost_usd"} if publish else None)
    return contents | {MANIFEST: f"{listing}\n".encode()}
