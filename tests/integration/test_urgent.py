"""A run that a person waits for goes past the others, and does not stop them."""

import asyncio
from datetime import UTC, datetime

import pytest

from copydesk.contracts.budget import CostStatement, Hold, Spender
from copydesk.contracts.request import ResearchRequest
from copydesk_budget.accounts import Limits, Totals, admit
from tests.in_process import whole_stack
from tests.integration.conftest import PRICES
from tests.workspace import Workspace


@pytest.mark.parametrize("held_one_is_urgent", [False, True])
async def test_with_every_slot_of_one_kind_taken_a_run_of_the_other_finishes(
    api, tmp_path, held, held_one_is_urgent
):
    def request(name, urgent):
        question = f"What does the Team plan cost, {name} of {tmp_path.name}?"
        return ResearchRequest(question=question, pipeline="brief", sources=[{"text": PRICES}], urgent=urgent)

    slow, quick = request("slow", held_one_is_urgent), request("quick", not held_one_is_urgent)
    api.script(slow.question, research=held.answer)
    with Workspace(tmp_path, **api.env, COPYDESK_SLOTS="1") as workspace, whole_stack(workspace, api):
        async with workspace.connect() as client, asyncio.timeout(90):
            earlier = [await client.submit(slow) for _ in range(2)]
            await held.arrival()
            try:
                view = await client.wait(await client.submit(quick))
                meanwhile = [(await client.status(each)).status for each in earlier]
            finally:
                held.release()

            assert (view.status, meanwhile) == ("verified", ["running"] * 2)
            assert [(await client.wait(each)).status for each in earlier] == ["verified"] * 2


async def test_a_command_that_waits_is_urgent_and_a_submitted_run_is_not(stack, client):
    (stack.folder / "urgent.md").write_text(PRICES)
    for command in ("run", "submit"):
        options = ("--pipeline", "brief", "--source", "urgent.md", "--id", f"by-{command}")
        assert stack.run(command, "What does the Team plan cost?", *options).returncode == 0

    assert [(await client.wait(f"by-{each}")).urgent for each in ("run", "submit")] == [True, False]


@pytest.mark.parametrize(
    ("most", "others", "urgent", "admitted"),
    [
        (6, 4, 0, {False, True}),
        (6, 5, 0, {True}),
        (6, 5, 1, set()),
        (6, 3, 1, {True}),
        (6, 2, 3, {False, True}),
        (1, 0, 0, {False, True}),
        (1, 1, 0, set()),
    ],
)
def test_the_others_leave_room_for_urgent_requests_within_the_limit(most, others, urgent, admitted):
    def hold(name, is_urgent):
        who, now = Spender(run_id="r", step=name, stage="s", role="r", model="m"), datetime.now(UTC)
        return Hold(id=name, spender=who, usd=1, at=now, deadline=now, urgent=is_urgent)

    totals = Totals(open={str(n): hold(str(n), n >= others) for n in range(others + urgent)})
    statement, limits = CostStatement(run_id="r"), Limits(100, 100, most)

    answers = {each: admit(hold("new", each), totals, statement, limits).outcome for each in (False, True)}

    assert {each for each, outcome in answers.items() if outcome == "granted"} == admitted
