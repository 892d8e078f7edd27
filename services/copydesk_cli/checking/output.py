"""A check's findings as text, JSON or SARIF."""

import json
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, assert_never
from urllib.parse import quote

from rich.text import Text

from copydesk.checking.differences import Piece
from copydesk.checking.document import NOT_SUPPORTED
from copydesk.checking.findings import MEANINGS, ClaimResult, counts, gravest_first, headline
from copydesk.contracts.draft import digest
from copydesk.text import printable
from copydesk_cli.console.terminal import out, say

Format = Literal["text", "json", "sarif"]


def show(form: Format, claims: Sequence[ClaimResult], notes: Sequence[str]) -> None:
    match form:
        case "text":
            _as_text(claims, notes)
        case "json":
            print(json.dumps(_as_json(claims, notes), indent=2))
        case "sarif":
            print(json.dumps(_as_sarif(claims, notes), indent=2))
        case _:
            assert_never(form)


def _as_text(claims: Sequence[ClaimResult], notes: Sequence[str]) -> None:
    for claim in gravest_first(claim for claim in claims if claim.is_open):
        _show_claim(claim)
    accepted = sum(claim.accepted for claim in claims)
    say(f"{headline(claims)}." + (f" The baseline accepts {accepted} more." if accepted else ""), "bold")
    say(", ".join(f"{count} {finding}" for finding, count in counts(claims).items()))
    for note in notes:
        say(note)
    if any(claim.fails and claim.finding == "unjudged" for claim in claims):
        others = ",".join(finding for finding in NOT_SUPPORTED if finding != "unjudged")
        say(f"To let unjudged claims pass, add --fail-on {others}")


def _show_claim(claim: ClaimResult) -> None:
    place = ":".join(filter(None, [claim.document, str(claim.line or claim.locator)]))
    is_wrong = claim.blocking and claim.finding != "unjudged"
    say(f"{place}: {claim.label}: {claim.problem}", "red" if is_wrong else "yellow")
    if claim.differences:
        written, closest = map(_highlighted, claim.marked)
        out.print(Text.assemble("  claim:    ", written))
        out.print(Text.assemble("  closest:  ", closest, printable(f" ({claim.evidence[0].place})")))
        say(f"  differs:  {claim.differences}")
    else:
        say(f"  claim:    {claim.text}")
        for passage in claim.evidence:
            say(f"  evidence: {passage}")
        if claim.correction:
            say(f"  correct:  {claim.correction}")
    say()


def _highlighted(pieces: Sequence[Piece]) -> Text:
    return Text.assemble(
        *((printable(text), "bold underline" if differs else "") for text, differs in pieces)
    )


def _as_json(claims: Sequence[ClaimResult], notes: Sequence[str]) -> dict[str, Any]:
    return {
        "schema_version": 1,
        "problems": sum(result.fails for result in claims),
        "counts": counts(claims),
        "notes": notes,
        "claims": [result.model_dump(mode="json") for result in claims],
    }


def _as_sarif(claims: Sequence[ClaimResult], notes: Sequence[str]) -> dict[str, Any]:
    """Build a SARIF log. Accepted findings are left out, since not every viewer heeds a suppression."""
    rules = [{"id": name, "shortDescription": {"text": meaning}} for name, meaning in MEANINGS.items()]
    told = [{"level": "note", "message": _message(note)} for note in notes]
    run = {
        "tool": {"driver": {"name": "Copydesk", "version": version("copydesk"), "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": told}],
        "results": [*map(_result, gravest_first(result for result in claims if result.is_open))],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(claim: ClaimResult) -> dict[str, Any]:
    path = Path(claim.document).resolve()
    within = path.is_relative_to(here := Path.cwd().resolve())
    uri = quote(path.relative_to(here).as_posix(), errors="surrogateescape") if within else path.as_uri()
    region = {"startLine": claim.line or 1, "snippet": {"text": claim.text}}
    lines = [claim.problem, f"Claim: {claim.text}", *claim.evidence_lines]
    return {
        "ruleId": claim.finding,
        "level": "error" if claim.blocking else "note",
        "message": _message("\n".join([*lines, *([f"At: {claim.locator}"] if claim.locator else [])])),
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
        "partialFingerprints": {"claimText/v1": digest([uri, claim.text, claim.finding])},
    }


def _message(text: str) -> dict[str, str]:
    """Escape a text for SARIF, where brackets can make a link and braces a placeholder."""
    return {"text": text.replace("](", "] (").replace("{", "{{").replace("}", "}}")}
