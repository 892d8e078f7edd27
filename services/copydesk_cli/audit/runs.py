"""One run for each document, all on one stack and under one budget."""

from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

from copydesk.audit.findings import notes_on
from copydesk.contracts.report import Report
from copydesk.contracts.request import ResearchRequest, Statement
from copydesk.report import files
from copydesk.settings import Settings
from copydesk_cli.commands.run import see_through
from copydesk_cli.console.progress import tell_unread
from copydesk_cli.console.terminal import BadInput
from copydesk_cli.inputs import requests as r
from copydesk_cli.launcher.stack import Stack


@dataclass
class Audits:
    settings: Settings
    fields: dict[str, Any]
    """Of each request."""
    notes: dict[str, None] = field(default_factory=dict)
    _spent: Decimal = Decimal(0)

    def request(self, path: Path, statements: list[Statement], sources: list[r.Local]) -> ResearchRequest:
        name = r.local_file(path, path.name).ref.name
        asked = {"question": f"Check {name}", "statements": statements}
        return r.make_request(self.settings, self.fields | asked, sources)

    async def run(
        self, stack: Stack, request: ResearchRequest, sources: list[r.Local], out: Path | None
    ) -> Report:
        if request.budget_usd is not None:
            if request.budget_usd <= self._spent:
                raise BadInput(f"The budget is spent. Still to do: {request.question}.")
            request = request.model_copy(update={"budget_usd": request.budget_usd - self._spent})
        run_id = await see_through(stack, request, sources, quiet=True)
        report = await stack.client.report(run_id)
        self._spent += report.cost_usd
        tell_unread(report)
        if out and report.claims:
            files.write(report, out)
        self.notes |= dict.fromkeys(notes_on(report))
        return report
