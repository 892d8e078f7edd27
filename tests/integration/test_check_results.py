"""A check's results, which the command, HTTP, the desk and MCP all read the same way."""

import pytest
from structlog.testing import capture_logs

from copydesk.contracts.request import SourceRef
from copydesk.settings import Settings
from copydesk.usecases import check
from copydesk_gateway.backend import Backend

SOURCE = SourceRef(name="terms.md", text="Support answers by email. Refunds take 10 days.")


async def checked(client, text, **options):
    order = check.CheckOrder(document=SourceRef(name="memo.md", text=text), sources=(SOURCE,), **options)
    run_id = await client.start(await check.request_for_order(client, order, "extractive"))
    await client.wait(run_id)
    return await client.state(run_id)


@pytest.mark.parametrize(("options", "fails"), [({}, True), ({"fail_on": "miscited,not_found"}, False)])
async def test_a_check_keeps_its_own_idea_of_a_problem(client, options, fails):
    state = await checked(client, "Refunds take 12 days.", **options)

    [claim] = (await check.result_of(client, state, await client.report_of(state))).claims

    assert (claim.finding, claim.is_open, claim.fails) == ("contradicted", True, fails)


async def test_a_document_that_is_no_longer_stored_is_said_to_be_missing(client):
    state = await checked(client, "# Terms\n\nRefunds take 10 days.")
    lost = state.request.audited.model_copy(update={"layout": "0" * 64})
    state.request = state.request.model_copy(update={"audited": lost})

    result = await check.result_of(client, state, await client.report_of(state))

    assert [claim.text for claim in result.claims] == ["Refunds take 10 days."]
    assert "missing or damaged" in result.notes[0]


async def test_an_invalid_pipeline_is_logged_and_hides_no_other(client, tmp_path):
    (tmp_path / "broken.yaml").write_text("stages: 7\n")

    with capture_logs() as logged:
        listed = Backend(client, Settings(pipelines_dir=tmp_path), launched=False).pipelines()

    assert "brief" in [pipeline.name for pipeline in listed]
    assert [line["pipeline"] for line in logged if line["event"] == "pipeline.invalid"] == ["broken"]
