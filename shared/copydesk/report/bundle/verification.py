"""Checking a bundle: from the snapshots and the log up to each file that a person reads."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from copydesk.contracts.base import explain
from copydesk.contracts.events import Event, TaggedEvent
from copydesk.contracts.report import Report
from copydesk.contracts.sources import Excerpt, Snapshot
from copydesk.report import files
from copydesk.report.build import build_report
from copydesk.report.bundle import readback, wording
from copydesk.report.bundle.manifest import (
    LOG,
    MANIFEST,
    RENDERINGS,
    Manifest,
    quotes,
    renderer,
    sha256,
    snapshot_name,
)
from copydesk.report.bundle.recheck import broken_rules, newer_rules
from copydesk.runs.audit import inline_evidence
from copydesk.runs.fold import fold
from copydesk.runs.state import RunState
from copydesk.text import clip

_MAX_FILE_BYTES = 1024 * 2**20


@dataclass
class Findings:
    problems: list[str] = field(default_factory=list)
    """Each names a file or a claim. With none, the bundle holds."""
    notes: list[str] = field(default_factory=list)
    """What could not be checked in full."""
    report: Report | None = None
    manifest_sha256: str = ""
    files: int = 0


class _Stop(Exception):
    """A problem that leaves nothing further to check."""


def verify_bundle(folder: Path) -> Findings:
    findings = Findings()
    try:
        _Verification(folder, findings).run()
    except _Stop as stop:
        findings.problems.append(str(stop))
    findings.problems = list(dict.fromkeys(findings.problems))
    return findings


class _Verification:
    def __init__(self, folder: Path, findings: Findings) -> None:
        self._folder = folder
        self._findings = findings
        if (data := self._read(MANIFEST)) is None:
            raise _Stop(f"{MANIFEST}: it is missing. `copydesk report RUN --out DIR --bundle` writes one.")
        try:
            self._manifest = Manifest.model_validate_json(data)
        except ValueError as error:
            raise _Stop(f"{MANIFEST}: it cannot be read. {explain(error)}") from error
        findings.manifest_sha256, findings.files = sha256(data), len(self._manifest.files)

    def run(self) -> None:
        problems = self._findings.problems
        problems += self._hashes()
        excerpts = self._excerpts()
        try:
            state = self._state()
            report = self._findings.report = self._rebuild(state, excerpts)
            problems += broken_rules(state, excerpts)
            self._findings.notes += newer_rules(state, excerpts)
        except (LookupError, ValueError) as error:
            raise _Stop(f"{LOG}: its events do not add up to a run: {clip(str(error), 200)}") from error
        problems += _unfounded(report, excerpts)
        for name in RENDERINGS:
            if (data := self._read(name)) is not None:
                problems += (f"{name}: {each}." for each in self._compare(report, name, data))

    def _read(self, name: str) -> bytes | None:
        path = self._folder / name
        if not path.is_file():
            return None
        if not path.resolve().is_relative_to(self._folder.resolve()):
            raise _Stop(f"{name}: it is a link to somewhere outside the bundle.")
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise _Stop(f"{name}: it is larger than the limit of {_MAX_FILE_BYTES // 2**20} MB.")
        return path.read_bytes()

    def _hashes(self) -> Iterator[str]:
        listed = self._manifest.files
        for name in dict.fromkeys([*listed, LOG, "report.json"]):
            if (data := self._read(name)) is None:
                yield f"{name}: it is missing."
            elif name not in listed:
                yield f"{name}: it is not in the manifest."
            elif sha256(data) != listed[name]:
                yield f"{name}: it has been changed: its SHA-256 is not the manifest's."
        present = {each.name for each in self._folder.iterdir() if not each.name.startswith(".")}
        known = {MANIFEST, LOG, "snapshots", *RENDERINGS}
        if others := sorted(present - known):
            self._findings.notes.append(
                f"Not part of the bundle, and not checked: {clip(', '.join(others), 200)}"
            )

    def _excerpts(self) -> dict[str, Excerpt]:
        """Of the snapshots that are what their names say. A claim on any other is left with no evidence."""
        found: dict[str, Excerpt] = {}
        for source in self._manifest.sources:
            name = snapshot_name(source)
            if (data := self._read(name)) is None:
                continue
            if sha256(data) != source.sha256:
                self._findings.problems.append(f"{name}: it is not the stored snapshot of {source.uri}.")
                continue
            try:
                snapshot = Snapshot.model_validate_json(data)
            except ValueError as error:
                raise _Stop(f"{name}: it is not a snapshot. {explain(error)}") from error
            details = snapshot.details
            if source.public_url != details.public_url:
                self._findings.problems.append(
                    f"{MANIFEST}: the address of {source.id} is not its snapshot's."
                )
            retitled = details.title and source.title != clip(details.title, 200)
            if retitled or source.published != details.published:
                self._findings.problems.append(
                    f"{MANIFEST}: the title or date of {source.id} is not its snapshot's."
                )
            found |= {each.id: each for each in source.excerpts(snapshot)}
        return found

    def _state(self) -> RunState:
        if (data := self._read(LOG)) is None:
            raise _Stop(f"{LOG}: it is missing.")
        adapter: TypeAdapter[Event] = TypeAdapter(TaggedEvent)
        events = []
        for number, line in enumerate(data.splitlines(), 1):
            try:
                events.append(adapter.validate_json(line))
            except ValueError as error:
                raise _Stop(f"{LOG}: line {number} is not an event. {clip(explain(error), 200)}") from error
        state = fold(events)
        if state is None or any(each.run_id != self._manifest.run_id for each in events):
            raise _Stop(f"{LOG}: it is not the log of run {self._manifest.run_id}.")
        return state

    def _rebuild(self, state: RunState, excerpts: dict[str, Excerpt]) -> Report:
        manifest = self._manifest
        given = {each.id: each for part in state.body for each in inline_evidence(state, part)}
        return build_report(state, manifest.sources, manifest.unread, given | excerpts, manifest.cost_usd)

    def _compare(self, report: Report, name: str, data: bytes) -> list[str]:
        """Byte for byte where the same renderer made the file, and word for word where another did."""
        publish = self._manifest.published
        same_renderer = self._manifest.renderers.get(name) == renderer(name)
        try:
            if same_renderer and data == files.render(report, RENDERINGS[name], publish=publish):
                return []
            if name == "report.json":
                differences, compared = list(_differences(data, report, publish)), "its fields"
            else:
                differences, compared = self._in_words(report, name, data)
        except files.CannotRender as error:
            return [str(error).rstrip(".")]
        except (readback.Illegible, ValueError, RecursionError) as error:
            return [f"it cannot be read: {clip(str(error), 120).rstrip('.')}"]
        if differences or same_renderer:
            return differences or ["it is not the file that this report gives, though it reads the same"]
        if name not in self._manifest.files:
            return ["it is not in the manifest"]
        self._findings.notes.append(
            f"{name} is from another release, library or font: {compared} were compared, not its bytes."
        )
        return []

    def _in_words(self, report: Report, name: str, data: bytes) -> tuple[list[str], str]:
        page, panels = files.compose(report, RENDERINGS[name], publish=self._manifest.published)
        reading = readback.read(name, data)
        found, compared = wording.difference(reading, page, panels), "its words and links"
        if found and name.endswith(".pdf") and not wording.can_be_read_back(page):
            found, compared = (
                wording.rough_difference(reading, page),
                "only its figures, Latin words and links",
            )
        if page.charts and not name.endswith(".md"):
            from copydesk.report.bundle import drawings  # Slow to load, and few bundles need it.

            found, compared = (
                found or drawings.difference(reading, page),
                f"{compared}, and its charts' marks,",
            )
        elif reading.pictures:
            found = found or "it has a picture or other embedded content"
        return [found] if found else [], compared


def _unfounded(report: Report, excerpts: dict[str, Excerpt]) -> Iterator[str]:
    """Quotes that no snapshot has, and a status that the claims do not bear out."""
    for name, quote in quotes(report):
        # Evidence that came with an audit's request has no source, and was read from the log.
        if (source := report.source.get(quote.source)) is None:
            continue
        stored = excerpts.get(quote.passage)
        if not (stored and stored.source.id == source.id and stored.passage.text == quote.quote):
            yield f"{name}: its quote is not in {snapshot_name(source)}."
    if report.status == "verified":
        for claim in report.claims:
            if claim.status not in ("supported", "accepted"):
                yield f"claim {claim.id}: the log leaves it {claim.status}, and yet calls the run verified."


def _differences(data: bytes, report: Report, publish: bool) -> Iterator[str]:
    stored, expected = json.loads(data), json.loads(files.render(report, "json", publish=publish))
    if not isinstance(stored, dict) or not isinstance(stored.get("claims"), list):
        yield "it is not a report"
        return
    claims = {str(each.get("id")): each for each in stored["claims"] if isinstance(each, dict)}
    rebuilt = {each["id"]: each for each in expected["claims"]}
    wrong = [each for each in rebuilt | claims if not _agrees(claims.get(each), rebuilt.get(each))]
    yield from (f"claim {each} is not what the log and the snapshots give" for each in wrong)
    for key in stored:
        if not (_agrees(stored[key], expected.get(key)) or (key == "claims" and wrong)):
            yield f"“{key}” is not what the log and the manifest give"
    if not publish:
        Report.model_validate(stored)
    elif _agrees(stored, expected) and stored != expected:
        yield "it lacks some of its fields"


def _agrees(stored: Any, expected: Any) -> bool:
    """A later release may add fields, so only those that were stored are compared."""
    if isinstance(stored, dict) and isinstance(expected, dict):
        return all(key in expected and _agrees(value, expected[key]) for key, value in stored.items())
    if isinstance(stored, list) and isinstance(expected, list):
        return len(stored) == len(expected) and all(map(_agrees, stored, expected))
    return bool(stored == expected)
