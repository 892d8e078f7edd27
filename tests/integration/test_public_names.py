"""A program that uses the Python names which the manual shows."""

from datetime import UTC, datetime

import pytest

from copydesk.client import CopydeskError, NoServer, NoSuchRun, Refused, connect
from copydesk.contracts.ask import Ask, Reply
from copydesk.contracts.budget import CostStatement
from copydesk.contracts.commands import AddAnswer, Undo
from copydesk.contracts.report import Report
from copydesk.contracts.request import ResearchRequest
from copydesk.contracts.sources import Document, Excerpt, Passage, Source
from copydesk.contracts.tables import Cell, Period
from copydesk.readers import read_document
from copydesk.report import files
from copydesk.rules import Evidence, breaches, examine, figure_conflict
from tests.integration.conftest import PRICES


async def test_the_client_runs_a_report_from_upload_to_files(client, tmp_path):
    file = await client.upload("prices.md", PRICES.encode())
    asked = ResearchRequest(
        question="What does the Team plan cost?", sources=(file,), pipeline="brief", engine="extractive"
    )
    run = (await client.wait(await client.submit(asked))).run_id
    reply = await client.ask(run, Ask(question="How does support answer?"))
    added = await client.send(run, AddAnswer(answer=reply.run_id))
    await client.wait(run)
    report, found = await client.report(run), await client.search("Team plan", run_id=run)

    assert isinstance(reply, Reply) and await client.reply(reply.run_id) == reply
    assert isinstance(report, Report) and isinstance(await client.cost(run), CostStatement)
    assert added in [event async for _, event in client.events(run)]
    assert await client.status(run) in await client.runs(words=run)
    assert "$41" in found.extracts[0].text and not found.notes
    assert b"41 per month" in files.render(report, "md") and tmp_path / "report.md" in files.write(
        report, tmp_path
    )
    with pytest.raises(Refused):
        await client.send(run, Undo(decision="none"))
    with pytest.raises(NoSuchRun):
        await client.status("no-such-run")
    assert callable(connect) and all(
        issubclass(error, CopydeskError) for error in (NoServer, NoSuchRun, Refused)
    )


def test_a_document_is_read_and_a_claim_is_held_to_the_rules():
    document = read_document("sales.csv", b"Item,2024,2023\nRevenue,55,50\n")
    [row] = document.passages
    cell, evidence = row.row.cells[0], [Evidence("The Team plan costs $41 per month.")]
    wrong = "The Team plan costs $14 per month."

    assert isinstance(document, Document) and isinstance(row, Passage) and row.table
    assert isinstance(cell, Cell) and isinstance(cell.period, Period) and cell.period.year == 2024
    assert [(breach.rule, "$14" in breach.message) for breach in breaches(wrong, evidence)] == [
        ("figure", True)
    ]
    assert (
        not examine(evidence[0].text, evidence).doubts and not examine(evidence[0].text, evidence).arithmetic
    )
    source = Source(sha256="0" * 64, uri="prices.md", title="Prices", retrieved_at=datetime.now(UTC))
    cited, other = (
        Excerpt(
            id=f"prices:{at}",
            passage=Passage(text=text),
            source=source.model_copy(update={"sha256": f"{at}" * 64}),
        )
        for at, text in enumerate([wrong, evidence[0].text])
    )
    assert "$41" in figure_conflict(wrong, [cited], other)
