"""Verifying a bundle: its signature, hashes, snapshots and quotes, and its report against its log."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from pydantic import TypeAdapter

from copydesk.contracts.base import explain
from copydesk.contracts.draft import is_sound
from copydesk.contracts.events import Event, TaggedEvent
from copydesk.contracts.report import Report
from copydesk.contracts.sources import Excerpt, Snapshot
from copydesk.report import files
from copydesk.report.build import build_report
from copydesk.report.bundle.manifest import (
    LOG,
    MANIFEST,
    RENDERINGS,
    SIGNATURE,
    Manifest,
    renderer,
    sha256,
    snapshot_name,
)
from copydesk.report.bundle.recheck import rule_notes
from copydesk.report.bundle.signing import is_signed_by
from copydesk.runs.audit import inline_evidence
from copydesk.runs.log import replay
from copydesk.runs.state import RunState
from copydesk.text import clip, counted

_MAX_FILE_BYTES = 1024 * 2**20
_DATA = "report.json"

# The fields of `report.json` that the log and the manifest fix, whichever release words the rest.
_REPORT_FIELDS = (
    "run_id",
    "status",
    "title",
    "question",
    "pipeline",
    "engine",
    "language",
    "as_of",
    "judge_test",
    "judge_tested",
)
_CLAIM_FIELDS = ("kind", "text", "status", "checked_by", "basis", "quoted")
_ENTRY_FIELDS = {
    "sources": ("id", "sha256", "uri", "title", "published", "public_url", "retrieved_at"),
    "review": ("id", "kind", "severity", "claims"),
    "decisions": ("item", "action", "claims", "text", "reason", "by", "at"),
}

Json = dict[str, Any]


@dataclass
class Verification:
    problems: list[str] = field(default_factory=list)
    """Each names a file or a claim. With none, the bundle is intact."""
    notes: list[str] = field(default_factory=list)
    """What could not be checked in full, and what today's rules say."""
    report: Report | None = None
    """As built again from the bundle's log and snapshots."""
    manifest_sha256: str = ""
    files: int = 0


class _Fatal(Exception):
    """A problem that leaves nothing further to check."""


def verify_bundle(folder: Path, signer: Ed25519PublicKey | None = None) -> Verification:
    """Check the bundle in a folder. With `signer`, its manifest must also be signed by that key."""
    result = Verification()
    try:
        _Verifier(folder, result).run(signer)
    except _Fatal as fatal:
        result.problems.append(str(fatal))
    result.problems = list(dict.fromkeys(result.problems))
    return result


class _Verifier:
    def __init__(self, folder: Path, result: Verification) -> None:
        self._folder = folder
        self._result = result
        if (data := self._read(MANIFEST)) is None:
            raise _Fatal(f"{MANIFEST}: it is missing. `copydesk report RUN --out DIR --bundle` writes one.")
        try:
            self._manifest = Manifest.model_validate_json(data)
        except ValueError as error:
            raise _Fatal(f"{MANIFEST}: it cannot be read. {explain(error)}") from error
        self._manifest_bytes = data
        result.manifest_sha256, result.files = sha256(data), len(self._manifest.files)

    def run(self, signer: Ed25519PublicKey | None) -> None:
        manifest, result = self._manifest, self._result
        result.problems += self._check_signature(signer)
        result.problems += self._check_hashes()
        excerpts = self._read_snapshots()
        if self._is_for_readers:
            result.problems += (f"{_DATA}: {problem}." for problem in self._check_published_data(excerpts))
            return
        try:
            state = self._replay_log()
            excerpts |= {given.id: given for part in state.body for given in inline_evidence(state, part)}
            report = build_report(state, manifest.sources, manifest.unread, excerpts, manifest.cost_usd)
            result.report = report
            result.problems += _check_claims(state, report, excerpts)
            result.notes += rule_notes(state, excerpts)
        except (LookupError, ValueError) as error:
            raise _Fatal(f"{LOG}: its events do not add up to a run: {clip(str(error), 200)}") from error
        for name in RENDERINGS:
            if name in manifest.files and (data := self._read(name)) is not None:
                problems = self._check_rendering(name, data, state, report, excerpts)
                result.problems += (f"{name}: {problem}." for problem in problems)

    @property
    def _is_for_readers(self) -> bool:
        return self._manifest.published and LOG not in self._manifest.files

    def _check_published_data(self, excerpts: Mapping[str, Excerpt]) -> list[str]:
        """Check a report that comes without its log: each public source is here, and has what is quoted."""
        try:
            data = json.loads(self._read(_DATA) or b"")
            bundled = {source.id: (source.sha256, source.address) for source in self._manifest.sources}
            public = {each["id"]: (each["sha256"], each["uri"]) for each in data["sources"] if each["uri"]}
            problems = [] if public == bundled else ["its public sources are not the manifest's"]
            for claim in data["claims"]:
                quotes = [
                    quote for quote in claim["citations"] if quote["source"] in public or "quote" in quote
                ]
                if not _are_verbatim(quotes, excerpts):
                    problems.append(f"claim {claim['id']} quotes what is not in the snapshots")
            private = len(data["sources"]) - len(public)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return ["it is not a report"]
        self._result.notes.append(
            "A published bundle has no log, so its statuses and its rendered files match only the manifest."
        )
        if private:
            self._result.notes.append(f"Not included, and not checked: {counted(private, 'private source')}.")
        return problems

    def _read(self, name: str) -> bytes | None:
        path = self._folder / name
        if not path.is_file():
            return None
        if not path.resolve().is_relative_to(self._folder.resolve()):
            raise _Fatal(f"{name}: it is a link to somewhere outside the bundle.")
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise _Fatal(f"{name}: it is larger than the limit of {_MAX_FILE_BYTES // 2**20} MB.")
        return path.read_bytes()

    def _check_signature(self, signer: Ed25519PublicKey | None) -> Iterator[str]:
        signature = self._read(SIGNATURE)
        if signer is None:
            if signature is not None:
                self._result.notes.append("The signature was not checked. Give --signer PUBLIC_KEY for that.")
        elif signature is None:
            yield f"{SIGNATURE}: it is missing, so nobody has signed this bundle."
        elif not is_signed_by(signer, self._manifest_bytes, signature):
            yield f"{SIGNATURE}: that key did not sign this manifest."

    def _check_hashes(self) -> Iterator[str]:
        listed = self._manifest.files
        present = {path.name for path in self._folder.iterdir() if not path.name.startswith(".")}
        needed = [_DATA] if self._is_for_readers else [LOG, _DATA]
        for name in dict.fromkeys([*listed, *needed, *sorted(present & {LOG, *RENDERINGS})]):
            if (data := self._read(name)) is None:
                yield f"{name}: it is missing."
            elif name not in listed:
                yield f"{name}: it is not in the manifest."
            elif sha256(data) != listed[name]:
                yield f"{name}: it has been changed: its SHA-256 is not the manifest's."
        if others := sorted(present - {MANIFEST, SIGNATURE, LOG, "snapshots", *RENDERINGS}):
            self._result.notes.append(
                f"Not part of the bundle, and not checked: {clip(', '.join(others), 200)}"
            )

    def _read_snapshots(self) -> dict[str, Excerpt]:
        """The passages of every snapshot whose hash is its name, by id."""
        problems = self._result.problems
        excerpts: dict[str, Excerpt] = {}
        for source in self._manifest.sources:
            name = snapshot_name(source)
            if (data := self._read(name)) is None:
                continue
            if sha256(data) != source.sha256:
                problems.append(f"{name}: it is not the stored snapshot of {source.uri}.")
                continue
            try:
                snapshot = Snapshot.model_validate_json(data)
            except ValueError as error:
                raise _Fatal(f"{name}: it is not a snapshot. {explain(error)}") from error
            details = snapshot.details
            if source.public_url != details.public_url:
                problems.append(f"{MANIFEST}: the address of {source.id} is not its snapshot's.")
            retitled = details.title and source.title != clip(details.title, 200)
            if retitled or source.published != details.published:
                problems.append(f"{MANIFEST}: the title or date of {source.id} is not its snapshot's.")
            excerpts |= {excerpt.id: excerpt for excerpt in source.excerpts(snapshot)}
        return excerpts

    def _replay_log(self) -> RunState:
        if (data := self._read(LOG)) is None:
            raise _Fatal(f"{LOG}: it is missing.")
        adapter: TypeAdapter[Event] = TypeAdapter(TaggedEvent)
        events = []
        for number, line in enumerate(data.splitlines(), 1):
            try:
                events.append(adapter.validate_json(line))
            except ValueError as error:
                raise _Fatal(f"{LOG}: line {number} is not an event. {clip(explain(error), 200)}") from error
        state = replay(events)
        if state is None or any(event.run_id != self._manifest.run_id for event in events):
            raise _Fatal(f"{LOG}: it is not the log of run {self._manifest.run_id}.")
        return state

    def _check_rendering(
        self, name: str, data: bytes, state: RunState, report: Report, excerpts: Mapping[str, Excerpt]
    ) -> list[str]:
        """Compare a file with a fresh rendering, byte for byte if the same renderer made it.

        From any other renderer, only the data in `report.json` can be compared.
        """
        same_renderer = self._manifest.renderers.get(name) == renderer(name)
        if not same_renderer and name != _DATA:
            self._result.notes.append(
                f"{name} is from another release, library or font, so it matches only the manifest."
            )
            return []
        try:
            fresh = files.render(report, RENDERINGS[name], publish=self._manifest.published)
        except files.CannotRender as error:
            return [str(error).rstrip(".")]
        if data == fresh:
            return []
        try:
            problems = (
                [*_compare(json.loads(data), json.loads(fresh), state, excerpts)] if name == _DATA else []
            )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return ["it is not a report"]
        if problems or same_renderer:
            return problems or ["it is not the file that the log and the snapshots give"]
        self._result.notes.append(
            f"{name} is from another release. Its claims, quotes, sources, open items and decisions agree "
            "with the log, and the rest matches only the manifest."
        )
        return []


def _check_claims(state: RunState, report: Report, excerpts: Mapping[str, Excerpt]) -> Iterator[str]:
    """Check that supported claims have their evidence in the bundle, and that they bear out `verified`."""
    drafted = state.claims
    for claim in report.claims:
        if report.status == "verified" and not is_sound(claim.status):
            yield f"claim {claim.id}: the log leaves it {claim.status}, and yet calls the run verified."
        if claim.status != "supported":
            continue
        cited, basis = drafted[claim.id].citations, drafted[claim.id].basis
        missing = [key for key in cited if key not in excerpts] + [key for key in basis if key not in drafted]
        if missing:
            yield f"claim {claim.id}: it rests on {missing[0]}, which is not in the bundle."
        elif claim.kind == "fact" and not (cited or basis):
            yield f"claim {claim.id}: it rests on nothing."
        elif claim.quoted:
            texts = [excerpts[key].passage.text for key in cited] + [drafted[key].text for key in basis]
            if not any(claim.text in text for text in texts):
                yield f"claim {claim.id}: it is shown as a quotation, but its passages lack those words."
    # A conflict's passages are copied into the log, so they could differ from their snapshots.
    for item in (*report.review, *report.suggestions):
        if not _are_verbatim((quote.model_dump() for quote in item.evidence), excerpts):
            yield f"item {item.id}: one of its quotes is not in the snapshots."


def _compare(stored: Json, fresh: Json, state: RunState, excerpts: Mapping[str, Excerpt]) -> Iterator[str]:
    """Name each claim or field of a stored `report.json` that the log and the snapshots do not bear out."""
    stored_claims, fresh_claims = (
        {claim["id"]: claim for claim in data["claims"]} for data in (stored, fresh)
    )
    contexts = state.contexts()

    def holds(claim_id: str) -> bool:
        claim, expected, context = (
            stored_claims.get(claim_id),
            fresh_claims.get(claim_id),
            contexts.get(claim_id),
        )
        if claim is None or context is None:
            return False
        if expected is None:  # A heading with nothing under it may be shown or left out.
            return context.block == "heading" and claim["text"] == context.claim.text
        shown, needed = ({quote["passage"] for quote in data["citations"]} for data in (claim, expected))
        return (
            _same(claim, expected, _CLAIM_FIELDS)
            and (claim.get("finding") != "supported" or expected.get("finding") == "supported")
            # Older releases did not show the passages that a reviewer chose.
            and (needed <= shown or bool(expected.get("reviewers_word")))
            and shown <= set(context.passages)
            and _are_verbatim(claim["citations"], excerpts)
        )

    def layout(data: Json) -> list[tuple[list[str], int]]:
        blocks = (block for block in data["blocks"] if fresh_claims.keys() >= set(block["claims"]))
        return [(block["claims"], block["columns"]) for block in blocks]

    for claim_id in fresh_claims | stored_claims:
        if not holds(claim_id):
            yield f"claim {claim_id} is not what the log and the snapshots give"
    wrong = [name for name in _REPORT_FIELDS if not _same(stored, fresh, [name])]
    wrong += ["claims"] if len(stored_claims) != len(stored["claims"]) else []
    wrong += ["blocks"] if layout(stored) != layout(fresh) else []
    for name, fields in _ENTRY_FIELDS.items():
        ours, theirs = (
            [[*map(entry.get, fields)] for entry in data.get(name, ())] for data in (stored, fresh)
        )
        wrong += [name] if ours != theirs else []
    for name in ("review", "suggestions"):
        quotes = (quote for item in stored.get(name, ()) for quote in item["evidence"])
        wrong += [] if _are_verbatim(quotes, excerpts) else [name]
    yield from (f"“{name}” is not what the log and the manifest give" for name in wrong)


def _same(stored: Json, fresh: Json, fields: Iterable[str]) -> bool:
    return all(stored.get(name) == fresh.get(name) for name in fields)


def _are_verbatim(quotes: Iterable[Json], excerpts: Mapping[str, Excerpt]) -> bool:
    """Whether each citation is its passage. A published one has no `quote` if its source is private."""
    return all(
        (excerpt := excerpts.get(quote["passage"]))
        and (quote["source"], quote["locator"]) == (excerpt.source.id, excerpt.passage.locator)
        and quote.get("quote", excerpt.passage.text) == excerpt.passage.text
        for quote in quotes
    )
