"""Findings that a person has accepted, so that only new ones fail a build."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from copydesk.audit.findings import Checked
from copydesk.contracts.base import Contract, Message, explain
from copydesk.contracts.verdict import AuditFinding
from copydesk_cli.console.terminal import BadInput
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
    def read(cls, path: Path) -> Self:
        try:
            return cls(path, _File.model_validate_json(read_text(path)).accepted)
        except ValueError as error:
            raise BadInput(f"{path} is not a baseline. {explain(error)}") from error

    def record(self, documents: Iterable[Path], claims: Sequence[Checked]) -> None:
        """In place of what it had for these documents. Those of others stay."""
        names = set(map(self._name, documents))
        kept = [each for each in self._accepted if each.document not in names]
        self._accepted = kept + [self._entry(each) for each in claims if each.problem]
        ordered = sorted(self._accepted, key=lambda each: (each.document, each.text, each.finding))
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_name(f".{self.path.name}.new")
        draft.write_text(_File(accepted=tuple(ordered)).model_dump_json(indent=2) + "\n", "utf-8")
        draft.replace(self.path)

    def applied(self, claims: Sequence[Checked]) -> list[Checked]:
        """An entry accepts one sentence, so a second copy of it is new."""
        left, found = Counter(self._accepted), []
        for each in claims:
            accepted = bool(each.problem) and left[self._entry(each)] > 0
            left[self._entry(each)] -= accepted
            found.append(each.model_copy(update={"accepted": accepted}))
        return found

    def _entry(self, claim: Checked) -> Accepted:
        text = " ".join(claim.text.split())
        return Accepted(document=self._name(Path(claim.document)), text=text, finding=claim.finding)

    def _name(self, document: Path) -> str:
        return Path(os.path.relpath(document.resolve(), self.path.resolve().parent)).as_posix()
