"""The cap holds against a provider that bills the most that each request allows."""

from collections import Counter
from decimal import Decimal

import pytest

from copydesk.client import Refused
from copydesk.contracts.commands import Resume
from tests.fake_api import Cut, Script

pytestmark = pytest.mark.sdk


def repeats(script):
    finished = Counter(call.text for call in script.calls if call.finished)
    return [count for count in finished.values() if count > 1]


async def test_a_run_spends_most_of_its_cap_pauses_and_resumes_without_repeating_a_call(
    research, client, settle
):
    cuts = iter([None, Cut(), None, Cut()])
    request = {"pipeline": "tech-comparison", "subjects": ["Larkspur", "Quillon"], "dimensions": ["Pricing"]}

    run = await research(
        {**request, "sources": [{"collection": "vendors"}], "budget_usd": 3},
        bills_most=True,
        any=lambda call: next(cuts, None),
    )

    assert run.report.status == "paused" and "budget of $3.00" in run.report.reason
    assert Decimal("1.5") <= run.script.bill <= 3
    await client.send(run.id, Resume(budget_usd=20))
    done = await settle(run.id)
    spend = await client.cost(run.id)
    assert done.report.status == "verified" and not repeats(run.script)
    assert len(spend.unconfirmed) == 2 and run.script.bill <= spend.spent_usd <= 20
    assert {line.stage for line in spend.lines} >= {"plan", "research", "summarize", "check", "author"}


async def test_cut_streams_alone_cannot_overrun_the_cap(research):
    run = await research({"budget_usd": "0.6"}, bills_most=True, any=Cut())

    assert run.report.status == "paused" and "budget of $0.60" in run.report.reason
    assert len(run.script.calls) == 2 and run.script.bill <= run.report.cost_usd <= Decimal("0.6")


async def test_a_budget_too_small_for_one_request_makes_none(research):
    run = await research({"budget_usd": "0.01"})

    assert (run.report.status, run.script.calls) == ("paused", [])


async def test_a_request_that_must_stay_within_the_default_cap_is_cut_to_it(research):
    run = await research({"budget_usd": 500, "within_default_budget": True, "engine": "extractive"})

    assert run.of("run.accepted")[0].budget_usd == 10


async def test_answers_that_count_no_tokens_are_charged_in_full(research, client, monkeypatch):
    monkeypatch.setattr(Script, "charge", lambda self, call: {"input_tokens": 0, "output_tokens": 0})

    run = await research()

    assert len((await client.cost(run.id)).unconfirmed) == len(run.script.calls) > 0


async def test_nobody_can_give_a_run_more_than_the_ceiling(research, client):
    with pytest.raises(Refused, match=r"at most \$10,000"):
        await research({"budget_usd": 20_000})
    paused = await research({"budget_usd": "0.0001"})

    with pytest.raises(Refused, match="COPYDESK_MAX_RUN_BUDGET_USD"):
        await client.send(paused.id, Resume(budget_usd=20_000))
