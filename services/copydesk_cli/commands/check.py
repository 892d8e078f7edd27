"""`check`: an audit of someone else's sentences, through the same services as a report."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple
from urllib.parse import unquote, urldefrag

import typer
from pydantic import BaseModel, Field

from copydesk import statements
from copydesk.contracts.base import explain
from copydesk.contracts.report import Report, ReportItem
from copydesk.contracts.request import SourceRef, Statement
from copydesk.contracts.verdict import CheckerIssue
from copydesk.engines import abilities_of
from copydesk.report import files
from copydesk.report.references import caveats, judge_record
from copydesk.runs.audit import claim_id
from copydesk.runs.standing import ClaimStatuses
from copydesk.runs.state import RunState
from copydesk.settings import Settings, has_credentials
from copydesk.statements import Found
from copydesk.text import best_sentence, clip
from copydesk_cli.commands.run import start
from copydesk_cli.commands.sources import document_of
from copydesk_cli.console.lines import counted
from copydesk_cli.console.progress import prepare, tell_unread, watch
from copydesk_cli.console.terminal import EXIT_CODES, BadInput, command, load_settings, say, tell
from copydesk_cli.inputs import details
from copydesk_cli.inputs import requests as r
from copydesk_cli.launcher.stack import attach

_NOT_JUDGED = (
    "Meaning was not judged: no model was used, so only figures, dates, quotations and wording were compared."
)


class _Row(BaseModel):
    id: str | int
    claim: Annotated[str, Field(max_length=4_000, pattern=r"\S")]
    source: str


class _Audit(NamedTuple):
    state: RunState
    report: Report


@command
async def check(
    document: Annotated[Path | None, typer.Argument(metavar="[DOCUMENT]")] = None,
    source: r.Sources = None,
    source_title: details.Titles = None,
    source_date: details.Dates = None,
    source_url: details.Urls = None,
    claims: Annotated[
        Path | None, typer.Option(metavar="FILE.jsonl", help="Lines with id, claim and source.")
    ] = None,
    engine: Annotated[
        str | None,
        typer.Option(metavar="claude|extractive", help="By default claude, or extractive with no key."),
    ] = None,
    nli: Annotated[bool, typer.Option("--nli", help="Add the local entailment model to the score.")] = False,
    budget: r.Budget = None,
    language: Annotated[str, typer.Option(metavar="CODE", help="The language of the claims.")] = "en",
    out: r.Out = None,
) -> int:
    settings = load_settings()
    engine = engine or ("claude" if has_credentials() else "extractive")
    fields = {"engine": engine, "nli": nli, "budget_usd": budget, "language": language}
    prepare(out)
    if document and not claims:
        given = details.with_details(r.find_sources(source), source_title, source_date, source_url)
        found, sources = await _read(document, given, settings)
        rows, asked = [], [each.statement for each in found]
    elif claims and not (document or source):
        rows, sources = _rows(claims), []
        asked = [Statement(text=row.claim, evidence=row.source) for row in rows]
    else:
        raise BadInput("Give a DOCUMENT with its sources, or --claims alone.")
    name = r.local_file(path := document or Path(str(claims)), path.name).ref.name
    state, report = await _audit(
        settings, fields | {"question": f"Check {name}", "statements": asked}, sources
    )
    tell_unread(report)
    if out and report.claims:
        files.write(report, out)
    if report.status not in ("verified", "needs_review"):
        tell(f"{report.run_id}: {report.status}. {report.reason}", "red")
        return EXIT_CODES[report.status]
    code = _print_problems(str(document), found, report) if document else _print_answers(rows, state)
    judged = abilities_of(report.engine).judges
    for note in filter(None, [*caveats(report), judge_record(report)] if judged else [_NOT_JUDGED]):
        (say if document else tell)(note)
    return code


async def _audit(settings: Settings, fields: dict[str, Any], sources: list[r.Local]) -> _Audit:
    request = r.make_request(settings, fields, sources)
    async with attach(settings) as stack:
        run_id = await start(stack, request, sources)
        await watch(stack, run_id, quiet=True)
        return _Audit(await stack.client.state(run_id), await stack.client.report(run_id))


def _rows(path: Path) -> list[_Row]:
    rows = []
    for number, line in enumerate(r.read_text(path).split("\n"), 1):
        try:
            rows += [_Row.model_validate_json(line)] if line.strip() else []
        except ValueError as error:
            raise BadInput(f"{path}, line {number}: {explain(error)}") from error
    if not rows:
        raise BadInput(f"{path} has no claims.")
    return rows


def _print_answers(rows: Sequence[_Row], state: RunState) -> int:
    statuses = ClaimStatuses(state)
    rulings = {
        ruling.claim_id: ruling
        for part in state.body
        for report in part.current.reports.values()
        for ruling in report.rulings
    }
    for position, row in enumerate(rows):
        ruling = rulings[claim_id(position)]
        issues: list[CheckerIssue] = statuses.issues(ruling.claim_id)
        broken = list(dict.fromkeys(each.rule for each in issues if each.rule))
        answer = {
            "id": row.id,
            "supported": ruling.passed and not broken,
            "score": ruling.score or 0.0,
            "rules": [each for each in broken if each != "support"],
            "status": statuses.status(ruling.claim_id),
            "problems": [each.problem for each in issues],
        }
        print(json.dumps(answer, ensure_ascii=False))
    return 0


async def _read(path: Path, sources: list[r.Local], settings: Settings) -> tuple[list[Found], list[r.Local]]:
    """The document's sentences, and its sources with those that it links to. It is no evidence for itself."""
    if not path.is_file():
        raise BadInput(f"There is no file {path}.")
    suffix = path.suffix.lower()
    try:
        if suffix in ("", ".md", ".markdown", ".mdx", ".txt"):
            found = list(statements.in_markdown(r.read_text(path)))
        else:
            document = await document_of(r.local_file(path, path.name), settings)
            for warning in document.warnings:
                tell(f"Not all read: {warning}", "yellow")
            found = list(
                statements.in_document(document, r.read_text(path) if suffix in (".html", ".htm") else "")
            )
    except ValueError as error:
        raise BadInput(f"{path}: {error}") from error
    if not found:
        raise BadInput(f"{path} has no sentences to check.")
    sources = [each for each in sources if not (each.path and each.path.samefile(path))]
    names = {link: _follow(link, path, sources) for each in found for link in each.statement.links}
    followed = [
        Found(where, each.model_copy(update={"links": tuple(filter(None, map(names.get, each.links)))}))
        for where, each in found
    ]
    return followed, sources


def _follow(link: str, document: Path, sources: list[r.Local]) -> str | None:
    """The name of the source that a link leads to, which is added if need be.

    Anyone may have written the link, so it opens no file outside the document's own folder, nor a hidden one.
    """
    target = urldefrag(link).url
    if target.startswith(("http://", "https://")):
        if all(each.ref.url != target for each in sources):
            sources.append(r.Local(SourceRef(url=target[:4_000])))
        return target
    folder = document.resolve().parent
    path = (folder / unquote(target).replace("\0", "")).resolve()
    for each in sources:
        if each.path and (each.path.resolve() == path or each.ref.name == target):
            return each.ref.name
    if not (path.is_relative_to(folder) and path.is_file()) or path.samefile(document):
        return None
    name = path.relative_to(folder).as_posix()
    if "/." in f"/{name}":
        return None
    sources.append(r.local_file(path, name))
    return name


def _print_problems(name: str, found: Sequence[Found], report: Report) -> int:
    items = {claim: item for item in (*report.suggestions, *report.review) for claim in item.claims}
    problems = doubts = 0
    for position, (where, statement) in enumerate(found):
        if item := items.get(claim_id(position)):
            serious = item.kind != "suggestion"
            problems, doubts = problems + serious, doubts + (not serious)
            say(
                f"{name}:{where}: {item.kind if serious else 'note'}: {item.problem}",
                "red" if serious else "yellow",
            )
            say(f"  claim:    {statement.text}")
            _print_evidence(statement.text, item, report)
            say()
    notes = f" and {counted(doubts, 'note')}" if doubts else ""
    say(f"{counted(len(found), 'claim')} checked: {counted(problems, 'problem')}{notes}.", "bold")
    return 3 if problems else 0


def _print_evidence(claim: str, item: ReportItem, report: Report) -> None:
    for each in item.evidence:
        source = report.source[each.source]
        place = ", ".join(filter(None, [source.uri, each.locator, str(source.published or "")]))
        say(f"  evidence: {clip(best_sentence(claim, each.quote), 400)} ({place})")
