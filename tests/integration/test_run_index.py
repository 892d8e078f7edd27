"""The gateway keeps one index of the runs for all its requests, so that index must follow the store."""

from datetime import UTC, datetime

import pytest

from copydesk.bus import streams, subjects
from copydesk.contracts.view import RunView
from tests.integration.test_gateway_api import caller, finish

pytestmark = pytest.mark.system

STREAM = f"KV_{subjects.RUNS_BUCKET}"


def listed(http):
    return [each["run_id"] for each in http.get("/api/runs").json()]


async def test_a_page_of_runs_reads_only_what_has_changed_and_drops_what_was_deleted(workspace):
    with caller(workspace.up(COPYDESK_GATEWAY_PORT="0")) as http:
        kept, doomed = finish(http), finish(http)
        assert listed(http) == [doomed, kept]
        async with workspace.connect() as client:
            heard = await client.bus.client.subscribe(f"$JS.API.STREAM.MSG.GET.{STREAM}")
            await client.bus.client.flush()

            assert http.get("/").is_success and listed(http) == [doomed, kept]
            await client.bus.get(subjects.RUNS_BUCKET, "the-end", RunView)
            asked = []
            while "the-end" not in "".join(asked):
                asked.append((await heard.next_msg(10)).data.decode())

        assert [each for each in asked if "next_by_subj" in each] == []
        assert workspace.run("delete", doomed, "--now").returncode == 0
        assert listed(http) == [kept]


async def test_the_list_is_that_of_a_store_which_was_replaced_by_a_longer_one(workspace):
    with caller(workspace.up(COPYDESK_GATEWAY_PORT="0")) as http:
        old = finish(http)
        assert listed(http) == [old]
        async with workspace.connect() as client:
            view, js = await client.status(old), client.bus.js
            names = [f"new-{n}" for n in range((await js.stream_info(STREAM)).state.last_seq + 1)]
            await js.delete_stream(STREAM)
            await streams.prepare(client.bus, 1)
            for name in names:
                new = view.model_copy(update={"run_id": name, "started_at": datetime.now(UTC)})
                await client.bus.set(subjects.RUNS_BUCKET, name, new, revision=0)

        assert listed(http) == [*reversed(names)]
