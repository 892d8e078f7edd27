"""Data folders of earlier versions, whose stack was killed in mid-call, still open and resume."""

import tarfile
from pathlib import Path

import pytest

from copydesk.contracts.commands import Decide, Resume
from tests.fake_api import FakeApi
from tests.in_process import whole_stack
from tests.workspace import Workspace

RECORDED = sorted(Path(__file__).parent.glob("*-stopped.tar.xz"))
AS_RECORDED = {
    "revised-1": ["supported"] * 4,
    "disputed-2": ["supported", "unsupported", "supported", "supported"],
    "capped-3": ["unchecked"] * 4,
}


@pytest.mark.parametrize("recorded", RECORDED, ids=lambda path: path.name)
async def test_a_recorded_folder_opens_and_its_runs_go_on_where_they_stopped(recorded, tmp_path):
    with tarfile.open(recorded) as archive:
        archive.extractall(tmp_path / "data", filter="data")
    with FakeApi() as api, Workspace(tmp_path, **api.env) as workspace, whole_stack(workspace, api):
        async with workspace.connect() as client:
            for run_id, statuses in AS_RECORDED.items():
                assert [each.status for each in (await client.report(run_id)).claims] == statuses
            finished = await client.report("revised-1")
            assert finished.status == "verified" and finished.cost_usd > 0
            assert "$41" in next(each for each in finished.claims if "$41" in each.text).citations[0].quote

            # The first of the researcher's two calls was stored, and the second was cut off.
            assert (await client.wait("searching-4")).status == "verified"
            assert [call.role for call in api.default.calls] == ["research", "write", "judge"]
            assert len(api.default.calls[0].prompt["lookups"]) == 2
            assert len((await client.cost("searching-4")).unconfirmed) == 1

            await client.send("capped-3", Resume(budget_usd=5))
            assert (await client.wait("capped-3")).status == "verified"
            assert [call.role for call in api.default.calls[3:]] == ["judge"]

            [item] = (await client.report("disputed-2")).review
            await client.send("disputed-2", Decide(action="accept", item=item.id))
            assert (await client.wait("disputed-2")).status == "verified"
