"""A check's findings as text, JSON or SARIF."""

import json
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, assert_never
from urllib.parse import quote

from copydesk.audit.findings import Checked, counts, gravest_first
from copydesk.contracts.draft import digest
from copydesk.contracts.verdict import AuditFinding
from copydesk_cli.console.lines import counted
from copydesk_cli.console.terminal import say

Format = Literal["text", "json", "sarif"]

_MEANINGS: dict[AuditFinding, str] = {
    "contradicted": "A source says otherwise.",
    "miscited": "Another source says it, and not the one that is cited.",
    "could_not_check": "What it cites is missing or cannot be read.",
    "not_found": "No source was found that says it.",
    "supported": "A source says it.",
}


def show(form: Format, claims: Sequence[Checked], notes: Sequence[str]) -> None:
    match form:
        case "text":
            _as_text(claims, notes)
        case "json":
            print(json.dumps(_as_json(claims, notes), indent=2))
        case "sarif":
            print(json.dumps(_as_sarif(claims, notes), indent=2))
        case _:
            assert_never(form)


def _as_text(claims: Sequence[Checked], notes: Sequence[str]) -> None:
    shown = gravest_first(each for each in claims if each.is_open)
    for each in shown:
        place = ":".join(filter(None, [each.document, str(each.line or each.locator)]))
        say(f"{place}: {each.label}: {each.problem}", "red" if each.blocking else "yellow")
        say(f"  claim:    {each.text}")
        for evidence in each.evidence:
            say(f"  evidence: {evidence}")
        say()
    problems, accepted = sum(each.fails for each in claims), sum(each.accepted for each in claims)
    doubts = f" and {counted(len(shown) - problems, 'note')}" if len(shown) > problems else ""
    known = f" The baseline accepts {accepted} more." if accepted else ""
    say(f"{counted(len(claims), 'claim')} checked: {counted(problems, 'problem')}{doubts}.{known}", "bold")
    say(", ".join(f"{count} {finding}" for finding, count in counts(claims).items()))
    for note in notes:
        say(note)


def _as_json(claims: Sequence[Checked], notes: Sequence[str]) -> dict[str, Any]:
    return {
        "schema_version": 1,
        "problems": sum(each.fails for each in claims),
        "counts": counts(claims),
        "notes": notes,
        "claims": [each.model_dump(mode="json") for each in claims],
    }


def _as_sarif(claims: Sequence[Checked], notes: Sequence[str]) -> dict[str, Any]:
    """What the baseline accepts is left out, since not every viewer heeds a suppression."""
    rules = [{"id": name, "shortDescription": {"text": meaning}} for name, meaning in _MEANINGS.items()]
    told = [{"level": "note", "message": _message(each)} for each in notes]
    run = {
        "tool": {"driver": {"name": "Copydesk", "version": version("copydesk"), "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": told}],
        "results": [*map(_result, gravest_first(each for each in claims if each.is_open))],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(claim: Checked) -> dict[str, Any]:
    path = Path(claim.document).resolve()
    within = path.is_relative_to(here := Path.cwd().resolve())
    uri = quote(path.relative_to(here).as_posix(), errors="surrogateescape") if within else path.as_uri()
    region = {"startLine": claim.line or 1, "snippet": {"text": claim.text}}
    lines = [claim.problem, f"Claim: {claim.text}", *(f"Evidence: {each}" for each in claim.evidence)]
    return {
        "ruleId": claim.finding,
        "level": "error" if claim.blocking else "note",
        "message": _message("\n".join([*lines, *([f"At: {claim.locator}"] if claim.locator else [])])),
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
        "partialFingerprints": {"claimText/v1": digest([uri, claim.text, claim.finding])},
    }


def _message(text: str) -> dict[str, str]:
    """In a SARIF message, brackets can make a link and braces a placeholder."""
    return {"text": text.replace("](", "] (").replace("{", "{{").replace("}", "}}")}
