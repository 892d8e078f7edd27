from decimal import Decimal

import pytest

from copydesk.contracts.budget import Usage
from copydesk.llm.prices import Prices
from copydesk.providers import can_search_the_web, surcharge
from copydesk.settings import Settings

BEDROCK, VERTEX = {"CLAUDE_CODE_USE_BEDROCK": "1"}, {"CLAUDE_CODE_USE_VERTEX": "1"}


@pytest.mark.parametrize(
    ("model", "geo", "environ", "usd"),
    [
        ("claude-opus-5-5", "global", {}, "0.40"),
        ("claude-opus-5-5", "us", {}, "0.44"),
        ("claude-opus-5-5", None, BEDROCK, "0.44"),
        ("us.anthropic.claude-opus-5-5", None, BEDROCK, "0.44"),
        ("global.anthropic.claude-opus-5-5", None, BEDROCK, "0.40"),
        ("claude-opus-5-5", None, {**VERTEX, "CLOUD_ML_REGION": "europe-west1"}, "0.44"),
        ("claude-opus-5-5", None, {**VERTEX, "CLOUD_ML_REGION": "global"}, "0.40"),
    ],
)
def test_a_regional_route_costs_a_tenth_more_once(model, geo, environ, usd):
    usage = Usage(input_tokens=100_000, surcharge=surcharge(model, geo, environ))

    assert Prices({}).cost(model, usage) == Decimal(usd)


def test_a_cloud_alone_cannot_search_the_web():
    assert not can_search_the_web(BEDROCK) and can_search_the_web({**BEDROCK, "ANTHROPIC_API_KEY": "k"})


def test_a_request_gets_the_time_that_its_tokens_need_unless_a_limit_is_set():
    assert [Settings().time_for(each) for each in (4_000, 24_000)] == [300, 675]
    assert Settings(agent_timeout_s=40).time_for(24_000) == 40


def test_the_judge_never_falls_back_to_the_editors_model_and_a_local_model_to_none():
    assert Settings(editor_model="claude-opus-4-8").fallback_of("checker") is None
    assert Settings(checker_fallback_model="claude-sonnet-5").fallback_of("checker") is None
    assert Settings(editor_model="smollm2").fallback_of("editor") is None
