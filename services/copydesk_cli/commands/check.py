"""`check`: check someone else's sentences, through the same services as a report."""

import contextlib
import os
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import typer

from copydesk.checking.findings import ClaimResult, results_with_no_source
from copydesk.client import BadInput, new_run_id
from copydesk.contracts.base import explain
from copydesk.contracts.report import Report
from copydesk.contracts.request import Engine, ResearchRequest, SourceRef, Statement
from copydesk.pipelines.engines import best_engine
from copydesk.readers.folders import as_text
from copydesk.report import files
from copydesk.runs.state import RunState
from copydesk.settings import Settings
from copydesk.text import counted
from copydesk.usecases.check import CheckOptions, request_for, result_of, with_closest_passages
from copydesk_cli.checking import claim_lines, documents, output
from copydesk_cli.checking.baseline import Baseline
from copydesk_cli.checking.documents import DocumentFile
from copydesk_cli.console.terminal import EXIT_CODES, command, load_settings, tell
from copydesk_cli.following import prepare, run_to_rest, tell_unread, watch
from copydesk_cli.inputs import details
from copydesk_cli.inputs import requests as r
from copydesk_cli.launcher.stack import Stack, attach

_PROBLEMS_FOUND = 3
_FEW_CLAIMS = 200
_AT_ONCE = 5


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
    nli: Annotated[bool, typer.Option("--nli", help="Let a free local model judge meaning.")] = False,
    budget: Annotated[
        str | None, typer.Option(metavar="USD", help="The most that all of it may cost.")
    ] = None,
    language: Annotated[str, typer.Option(metavar="CODE", help="The language of the claims.")] = "en",
    out: r.Out = None,
    form: Annotated[output.Format, typer.Option("--format", help="How to print the findings.")] = "text",
    fail_on: Annotated[
        list[str] | None,
        typer.Option(metavar="FINDING,...", help="The findings that fail. By default, all but supported."),
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Findings that you have accepted.")
    ] = None,
    update_baseline: Annotated[
        bool, typer.Option("--update-baseline", help="Accept today's findings, creating the file if need be.")
    ] = False,
    comments: Annotated[
        Path | None, typer.Option(metavar="OUT.docx", help="A Word file with a comment on each problem.")
    ] = None,
) -> int:
    settings = load_settings()
    fields = {"engine": engine, "nli": nli, "budget_usd": budget, "language": language}
    try:
        options = CheckOptions.model_validate(fields | ({"fail_on": ",".join(fail_on)} if fail_on else {}))
    except ValueError as error:
        raise BadInput(explain(error).replace("fail_on", "--fail-on")) from error
    prepare(out)
    if update_baseline and not baseline:
        raise BadInput("--update-baseline needs --baseline FILE.")
    if claims and not (paths or source or baseline or comments or form != "text"):
        return await _check_lines(settings, options, claims, out)
    if claims or not paths:
        raise BadInput("Give documents with their sources, or --claims alone.")
    given = details.with_details(r.find_sources(source), source_title, source_date, source_url)
    found = documents.find_documents(paths, given, [*filter(None, [out, comments])])
    if comments:
        _check_destination(comments, found)
    accepted = baseline and Baseline.read(baseline, may_be_new=update_baseline)
    to_check = await _read_all(found, given)
    results: list[ClaimResult] = []
    async with attach(settings) as stack:
        stack.is_brief = sum(len(file.document.claims) for file in to_check) <= _FEW_CLAIMS
        checks = _Checks(stack, options)
        async with contextlib.AsyncExitStack() as exits:
            for at, file in enumerate(to_check):
                await checks.start_early(to_check[at : at + _AT_ONCE], exits)
                own = await checks.check(
                    file, out and (out / _within(file.path, found) if found[1:] else out)
                )
                results += [result.model_copy(update={"document": str(file.path)}) for result in own]
    if accepted and update_baseline:
        accepted.record(found, results)
        recorded = counted(sum(result.is_open for result in results), "finding")
        tell(f"Recorded {recorded} as accepted in {accepted.path}. Only new ones will fail.", "yellow")
    results = accepted.applied(results) if accepted else results
    output.show(form, results, [*checks.notes])
    if comments:
        documents.write_comments(to_check[0], results, comments)
    return _PROBLEMS_FOUND if any(result.fails for result in results) else 0


@dataclass
class _Checks:
    """Runs the checks of one command, under one budget."""

    stack: Stack
    options: CheckOptions
    notes: dict[str, None] = field(default_factory=dict)
    _spent: Decimal = Decimal(0)
    _run_with: dict[tuple[r.LocalSource, ...], str] = field(default_factory=dict)
    _early: dict[Path, tuple[str, contextlib.AsyncExitStack]] = field(default_factory=dict)

    async def start_early(self, files: list[DocumentFile], exits: contextlib.AsyncExitStack) -> None:
        """Start the checks whose sources have been read. Under a budget, each must wait for what is left."""
        for file in files if self.options.budget_usd is None else ():
            if file.path not in self._early and tuple(file.sources) in self._run_with:
                run_id, guard = new_run_id(), await exits.enter_async_context(contextlib.AsyncExitStack())
                request = (await self._request(file)).model_copy(update={"id": run_id, "urgent": True})
                await guard.enter_async_context(self.stack.pausing_if_killed(run_id, any_error=True))
                self._early[file.path] = await self.stack.client.start(request), guard

    async def check(self, file: DocumentFile, out: Path | None) -> list[ClaimResult]:
        if not file.sources:
            return results_with_no_source(file.document.model_copy(update={"fail_on": self.options.fail_on}))
        if file.path in self._early:
            run_id, guard = self._early.pop(file.path)
            if (await self.stack.client.status(run_id)).status == "running":
                await watch(self.stack, run_id, quiet=True)
            await guard.aclose()
            return (await self._outcome(run_id, out))[2]
        _, report, results = await self.run(await self._request(file), out)
        if report.status != "no_evidence":
            self._run_with.setdefault(tuple(file.sources), report.run_id)
        return results

    async def _request(self, file: DocumentFile) -> ResearchRequest:
        client = self.stack.client
        # Sources that an earlier document had are taken as its run stored them.
        earlier = self._run_with.get(tuple(file.sources))
        sources = (SourceRef(run=earlier),) if earlier else await r.upload(client, file.sources)
        return await request_for(
            client, file.document, file.data, sources, self.options, _default_engine(self.stack.settings)
        )

    async def run(
        self, request: ResearchRequest, out: Path | None
    ) -> tuple[RunState, Report, list[ClaimResult]]:
        """Run one check to its end. If it stops early, the command exits with the code of its status."""
        if request.budget_usd is not None:
            if request.budget_usd <= self._spent:
                raise BadInput(f"The budget is spent. Still to do: {request.question}.")
            request = request.model_copy(update={"budget_usd": request.budget_usd - self._spent})
        return await self._outcome(await run_to_rest(self.stack, request, [], quiet=True), out)

    async def _outcome(self, run_id: str, out: Path | None) -> tuple[RunState, Report, list[ClaimResult]]:
        client = self.stack.client
        state = await client.state(run_id)
        report = await client.report_of(state)
        self._spent += report.cost_usd
        tell_unread(report)
        _, results, notes = await result_of(client, state, report)
        if out and report.claims:
            files.write(with_closest_passages(report, results or ()), out)
        cites_sources = any(statement.links for statement in state.request.statements)
        if results is None or (report.status == "no_evidence" and not cites_sources):
            tell(f"{report.run_id}: {report.status}. {report.reason}", "red")
            raise typer.Exit(EXIT_CODES[report.status])
        self.notes |= dict.fromkeys(notes)
        return state, report, results


def _default_engine(settings: Settings) -> Engine:
    return best_engine(has_credentials=not settings.missing_credentials("checker"))


async def _check_lines(settings: Settings, options: CheckOptions, path: Path, out: Path | None) -> int:
    """Answer a file of claims. It is a measurement, so a finding fails it only with `--fail-on`."""
    rows = claim_lines.read_rows(path)
    fields = options.model_dump(exclude={"fail_on"}) | {
        "question": f"Check {as_text(path.name)}",
        "statements": [Statement(text=row.claim, evidence=row.source) for row in rows],
        "engine": options.engine or _default_engine(settings),
    }
    request = r.make_request(settings, fields, [])
    async with attach(settings) as stack:
        stack.is_brief = len(rows) <= _FEW_CLAIMS
        checks = _Checks(stack, options)
        state, report, _ = await checks.run(request, out)
    found = claim_lines.print_answers(rows, state, report)
    for note in checks.notes:
        tell(note)
    return _PROBLEMS_FOUND if "fail_on" in options.model_fields_set and found & {*options.fail_on} else 0


async def _read_all(paths: list[Path], given: list[r.LocalSource]) -> list[DocumentFile]:
    """Read every document before any is checked, so that a bad one costs nothing."""
    found = [await documents.read(path, given) for path in paths]
    for file in found:
        if not file.document.claims:
            if len(found) == 1:
                raise BadInput(f"{file.path} has no sentences to check.")
            tell(f"{file.path} has no sentences to check.", "yellow")
        elif len(found) == 1 and not (file.sources or any(claim.broken for claim in file.document.claims)):
            raise BadInput(f"There is nothing to read: give --source, to check {file.path} against.")
    return [file for file in found if file.document.claims]


def _check_destination(comments: Path, found: list[Path]) -> None:
    if len(found) > 1:
        raise BadInput(f"--comments takes one document, and there are {len(found)}.")
    if comments.suffix.lower() != ".docx" or comments.is_dir():
        raise BadInput(f"--comments needs a file name that ends in .docx, not {comments}.")
    if comments.exists() and comments.samefile(found[0]):
        raise BadInput("--comments would overwrite the document. Give another name.")


def _within(document: Path, found: list[Path]) -> Path:
    return document.resolve().relative_to(os.path.commonpath([path.resolve() for path in found]))
