"""Findings that a person has accepted, so that only new ones fail a build."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from copydesk.checking.findings import ClaimResult
from copydesk.client import BadInput
from copydesk.contracts.base import Contract, Message, explain
from copydesk.contracts.verdict import AuditFinding
from copydesk_cli.inputs.requests import read_text


class Accepted(Contract):
    document: str
    """From the baseline's own folder, so that it holds wherever the command is run."""
    text: str
    finding: AuditFinding


class _File(Message):
    accepted: tuple[Accepted, ...]


class Baseline:
    def __init__(self, path: Path, accepted: Iterable[Accepted] = ()) -> None:
        self.path = path
        self._accepted = list(accepted)

    @classmethod
    def read(cls, path: Path, *, may_be_new: bool = False) -> Self:
        if not path.exists():
            if may_be_new:
                return cls(path)
            raise BadInput(f"There is no baseline {path}. Add --update-baseline to create it.")
        try:
            return cls(path, _File.model_validate_json(read_text(path)).accepted)
        except ValueError as error:
            raise BadInput(f"{path} is not a baseline. {explain(error)}") from error

    def record(self, documents: Iterable[Path], claims: Sequence[ClaimResult]) -> None:
        """Accept these documents' findings in place of their earlier ones, and write the file."""
        names = set(map(self._name, documents))
        kept = [each for each in self._accepted if each.document not in names]
        self._accepted = kept + [self._entry(result) for result in claims if result.problem]
        ordered = sorted(self._accepted, key=lambda each: (each.document, each.text, each.finding))
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_name(f".{self.path.name}.new")
        draft.write_text(_File(accepted=tuple(ordered)).model_dump_json(indent=2) + "\n", "utf-8")
        draft.replace(self.path)

    def applied(self, claims: Sequence[ClaimResult]) -> list[ClaimResult]:
        """Mark the findings that the baseline has. An entry accepts one sentence, so a second copy is new.

        An entry with any finding accepts its sentence as `unjudged`, since that is the mildest.
        """
        unused: dict[tuple[str, str], list[AuditFinding]] = defaultdict(list)
        for entry in self._accepted:
            unused[entry.document, entry.text].append(entry.finding)
        results = list(claims)
        for exact in (True, False):
            for at, claim in enumerate(results):
                entry = self._entry(claim)
                found = unused[entry.document, entry.text]
                fits = claim.finding in found if exact else claim.finding == "unjudged" and bool(found)
                if claim.is_open and fits:
                    found.remove(claim.finding if exact else found[0])
                    results[at] = claim.model_copy(update={"accepted": True})
        return results

    def _entry(self, claim: ClaimResult) -> Accepted:
        text = " ".join(claim.text.split())
        return Accepted(document=self._name(Path(claim.document)), text=text, finding=claim.finding)

    def _name(self, document: Path) -> str:
        return Path(os.path.relpath(document.resolve(), self.path.resolve().parent)).as_posix()
