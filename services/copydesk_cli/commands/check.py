"""`check`: an audit of someone else's sentences, through the same services as a report."""

import os
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from copydesk.audit.findings import Checked, findings, with_no_source
from copydesk.contracts.report import Report
from copydesk.contracts.request import ResearchRequest, Statement
from copydesk.pipelines.engines import best_engine
from copydesk.settings import has_credentials
from copydesk_cli.audit import claim_lines, documents, formats
from copydesk_cli.audit.baseline import Baseline
from copydesk_cli.audit.links import Links
from copydesk_cli.audit.runs import Audits
from copydesk_cli.console.lines import counted
from copydesk_cli.console.progress import prepare
from copydesk_cli.console.terminal import EXIT_CODES, BadInput, command, load_settings, tell
from copydesk_cli.inputs import details
from copydesk_cli.inputs import requests as r
from copydesk_cli.launcher.stack import attach


class _Prepared(NamedTuple):
    manuscript: documents.Manuscript
    statements: list[Statement]
    sources: list[r.Local]
    request: ResearchRequest | None
    """None if the document's citations all lead nowhere, and it has no other source."""


@command
async def check(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", help="Documents or folders.")
    ] = None,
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
    budget: Annotated[
        str | None, typer.Option(metavar="USD", help="The most that all of it may cost.")
    ] = None,
    language: Annotated[str, typer.Option(metavar="CODE", help="The language of the claims.")] = "en",
    out: r.Out = None,
    form: Annotated[formats.Format, typer.Option("--format", help="How to print the findings.")] = "text",
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Accepted findings. It is written if it is missing.")
    ] = None,
    update_baseline: Annotated[
        bool, typer.Option("--update-baseline", help="Accept what these documents have now.")
    ] = False,
    comments: Annotated[
        Path | None, typer.Option(metavar="OUT.docx", help="A Word file with a comment on each problem.")
    ] = None,
) -> int:
    settings = load_settings()
    engine = engine or best_engine(has_credentials=has_credentials())
    audits = Audits(settings, {"engine": engine, "nli": nli, "budget_usd": budget, "language": language})
    prepare(out)
    if claims and not (paths or source or baseline or comments or form != "text"):
        return await _check_lines(audits, claims, out)
    if claims or not paths:
        raise BadInput("Give documents with their sources, or --claims alone.")
    if update_baseline and not baseline:
        raise BadInput("--update-baseline needs --baseline FILE.")
    given = details.with_details(r.find_sources(source), source_title, source_date, source_url)
    found = documents.find_documents(paths, given, [*filter(None, [out, comments])])
    if comments:
        _check_destination(comments, found)
    accepted = baseline and (Baseline.read(baseline) if baseline.exists() else Baseline(baseline))
    prepared = await _prepare(audits, found, given)

    checked: list[Checked] = []
    async with attach(audits.settings) as stack:
        for manuscript, statements, sources, request in prepared:
            folder = out and (out / _within(manuscript.path, found) if found[1:] else out)
            report = await audits.run(stack, request, sources, folder) if request else None
            if report is None or (report.status == "no_evidence" and any(s.links for s in statements)):
                checked += with_no_source(manuscript.layout, statements)
            elif code := _trouble(report):
                return code
            else:
                checked += findings(manuscript.layout, report)

    if accepted and (update_baseline or not accepted.path.exists()):
        accepted.record(found, checked)
        recorded = counted(sum(bool(each.problem) for each in checked), "finding")
        tell(f"Recorded {recorded} as accepted in {accepted.path}. Only new ones will fail.", "yellow")
    checked = accepted.applied(checked) if accepted else checked
    formats.show(form, checked, [*audits.notes])
    if comments:
        documents.write_comments(prepared[0].manuscript, checked, comments)
    return 3 if any(each.fails for each in checked) else 0


async def _check_lines(audits: Audits, path: Path, out: Path | None) -> int:
    rows = claim_lines.read_rows(path)
    request = audits.request(path, [Statement(text=row.claim, evidence=row.source) for row in rows], [])
    async with attach(audits.settings) as stack:
        report = await audits.run(stack, request, [], out)
        if code := _trouble(report):
            return code
        claim_lines.print_answers(rows, await stack.client.state(report.run_id))
    for note in audits.notes:
        tell(note)
    return 0


async def _prepare(audits: Audits, paths: list[Path], given: list[r.Local]) -> list[_Prepared]:
    """All are read before any is checked, so that a bad one costs nothing."""
    prepared = []
    for path in paths:
        manuscript, links = await documents.read(path), Links(path, given)
        statements = [links.followed(each) for each in manuscript.statements]
        if not statements and paths[1:]:
            tell(f"{path} has no sentences to check.", "yellow")
        elif not statements:
            raise BadInput(f"{path} has no sentences to check.")
        elif not links.sources and (paths[1:] or any(each.broken for each in statements)):
            prepared.append(_Prepared(manuscript, statements, [], None))
        else:
            request = audits.request(path, statements, links.sources)
            prepared.append(_Prepared(manuscript, statements, links.sources, request))
    return prepared


def _check_destination(comments: Path, found: list[Path]) -> None:
    if len(found) > 1:
        raise BadInput(f"--comments takes one document, and there are {len(found)}.")
    if comments.suffix.lower() != ".docx" or comments.is_dir():
        raise BadInput(f"--comments needs a file name that ends in .docx, not {comments}.")
    if comments.exists() and comments.samefile(found[0]):
        raise BadInput("--comments would overwrite the document. Give another name.")


def _within(document: Path, found: list[Path]) -> Path:
    return document.resolve().relative_to(os.path.commonpath([each.resolve() for each in found]))


def _trouble(report: Report) -> int:
    """The exit code of a run that stopped before it had checked everything."""
    if report.status in ("verified", "needs_review"):
        return 0
    tell(f"{report.run_id}: {report.status}. {report.reason}", "red")
    return EXIT_CODES[report.status]
