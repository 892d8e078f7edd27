"""What a bundle holds, and the manifest that lists it."""

import hashlib
import sys
import zlib
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

from pydantic import StringConstraints

import copydesk
from copydesk.contracts.base import Message, Sha256
from copydesk.contracts.events import Event
from copydesk.contracts.report import Report
from copydesk.contracts.sources import Source, SourceProblem
from copydesk.report import files
from copydesk.report.publishing import cited_sources, is_public

MANIFEST = "manifest.json"
SIGNATURE = "manifest.sig"
"""The 64 bytes of an Ed25519 signature on the manifest, as `openssl pkeyutl -rawin` also makes and checks."""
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
_PUBLISHED_OF_A_SOURCE = {"id", "sha256", "title", "kind", "published", "retrieved_at", "public_url"}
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


def sources_to_bundle(report: Report, *, publish: bool) -> list[Source]:
    """The sources that this version of the report quotes. A published one has only the public ones."""
    if publish:
        return [
            Source(**source.model_dump(include=_PUBLISHED_OF_A_SOURCE), uri=source.address, open_web=True)
            for source in cited_sources(report)
            if is_public(source)
        ]
    quoted = {quote.source for claim in report.claims for quote in claim.citations}
    quoted |= {quote.source for item in (*report.review, *report.suggestions) for quote in item.evidence}
    return [source for source in report.sources if source.id in quoted]


def renderer(name: str) -> str:
    """A digest of the code, libraries and fonts that render this file. Equal digests give equal bytes."""
    tools: list[object] = [sys.version_info[:2], zlib.ZLIB_RUNTIME_VERSION, *map(version, _LIBRARIES)]
    if name.endswith(".pdf"):
        from copydesk.report.pdf import installed_fonts

        tools += installed_fonts()
    return sha256(repr([_code_hashes(), tools]).encode())[:16]


@cache
def _code_hashes() -> list[str]:
    package = Path(copydesk.__file__).parent
    code = [*package.rglob("*.py"), *package.glob("report/assets/**/*.*")]
    return sorted(sha256(path.read_bytes()) for path in code)


def assemble(
    report: Report,
    events: Iterable[Event],
    snapshots: Mapping[str, bytes],
    formats: Iterable[str],
    *,
    publish: bool,
) -> dict[str, bytes]:
    """Make a bundle's files, by name and with the manifest last. `snapshots` is keyed by SHA-256.

    A published bundle has no log, since that holds the request, the drafts and private passages.
    """
    renderings = files.render_all(report, [*formats, "json"], publish=publish)
    bundled = sources_to_bundle(report, publish=publish)
    contents = {
        **renderings,
        **({} if publish else {LOG: "".join(f"{each.model_dump_json()}\n" for each in events).encode()}),
        **{snapshot_name(source): snapshots[source.sha256] for source in bundled},
    }
    working = {name: getattr(report, name) for name in ("sources", "unread", "cost_usd")}
    manifest = Manifest(
        run_id="" if publish else report.run_id,
        published=publish,
        files={name: sha256(data) for name, data in contents.items()},
        renderers={name: renderer(name) for name in renderings},
        **({"sources": bundled} if publish else working),
    )
    listing = manifest.model_dump_json(indent=2, exclude={"cost_usd"} if publish else None)
    return contents | {MANIFEST: f"{listing}\n".encode()}
