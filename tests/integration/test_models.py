"""What every model promises, tested through each provider's real client library."""

import asyncio
import json
import socket
import subprocess
import sys
from dataclasses import replace

import pytest

from copydesk.contracts.budget import Usage
from copydesk.llm.billing import RequestFailed
from copydesk.llm.model import ModelRequest
from copydesk.llm.prices import Prices, Unpriced
from copydesk.llm.routing import AnyModel
from copydesk.service.job import TaskFailure
from copydesk.settings import Price
from tests.fake_api import KEY, REFUSAL, Cut, Hang, Prose, Status, Truncated

pytestmark = pytest.mark.system

KEYS = {
    "claude-opus-5-5": "ANTHROPIC_API_KEY",
    "openai:gpt-6.1-sol": "OPENAI_API_KEY",
    "google:gemini-3.8-flash": "GEMINI_API_KEY",
    "openrouter:openai/gpt-6.1-sol": "OPENROUTER_API_KEY",
    "ollama:llama3": "OLLAMA_API_KEY",
}
PRICES = Prices({"ollama:llama3": Price(input=0, output=0)})
SCHEMA = {"type": "object", "properties": {"rulings": {"type": "array", "items": {"type": "string"}}}}
ANSWER = {"rulings": ["Größe"]}
every_model = pytest.mark.parametrize("model", KEYS)


@pytest.fixture
def asking(api, monkeypatch, request, model):
    """Scripts an answer, with only this model's key set. Gives the script and the request."""
    for name, value in {**api.env, **api.other_env}.items():
        if name == KEYS[model] or name.endswith("_URL"):
            monkeypatch.setenv(name, value)

    def script(answer, **behaviour):
        question = request.node.name
        prompt = '{\n"request": ' + json.dumps({"question": question}) + "\n}"
        asked = ModelRequest(model, "Judge.", (prompt,), SCHEMA, 500, 60, 60)
        return api.script(question, any=answer, **behaviour), asked

    return script


async def send(request):
    await AnyModel().prepare(request.model)
    return await AnyModel().send(request)


async def failure_of(request):
    with pytest.raises(RequestFailed) as raised:
        await send(request)
    return raised.value


@every_model
async def test_one_request_within_its_reservation_is_priced_as_the_provider_bills_it(asking, model):
    script, request = asking(ANSWER, thinking=200)

    reply = await send(request)

    [call] = script.calls
    assert (reply.answer, call.body["max_tokens"]) == (ANSWER, 500)
    assert reply.usage.output_tokens == call.usage["output_tokens"] > 200
    assert PRICES.cost(model, reply.usage) == script.bill <= PRICES.worst_case(model, request.most)


@every_model
@pytest.mark.parametrize(("status", "kind"), [(401, "setup"), (429, "transient"), (500, "transient")])
async def test_a_refused_request_is_free_is_not_repeated_and_is_classed_by_status(
    asking, model, status, kind
):
    script, request = asking(Status(status, retry_after=7))

    failed = await failure_of(request)

    assert (failed.failure.kind, failed.status, failed.usage, len(script.calls)) == (kind, status, Usage(), 1)
    assert (KEYS[model] in failed.failure.message) == (status == 401)
    assert status != 429 or failed.failure.retry_after_s == 7


@every_model
@pytest.mark.parametrize(
    "answer", [Prose("Fine."), REFUSAL, Truncated()], ids=["prose", "refusal", "cut off"]
)
async def test_a_reply_with_no_answer_says_why_and_is_billed_once(asking, model, answer):
    script, request = asking(answer)

    reply = await send(request)

    assert not reply.answer and len(script.calls) == 1
    assert (reply.refused, reply.truncated) == (answer is REFUSAL, isinstance(answer, Truncated))
    assert PRICES.cost(model, reply.usage) == script.bill


@every_model
async def test_a_broken_stream_has_an_unknown_cost(asking):
    script, request = asking(Cut())

    failed = await failure_of(request)

    assert (failed.failure.kind, failed.usage, len(script.calls)) == ("transient", None, 1)


@every_model
async def test_a_request_ends_at_its_time_limit(asking):
    _, request = asking(Hang())

    failed = await failure_of(replace(request, timeout_s=1))

    assert (failed.failure.kind, failed.usage) == ("transient", None)
    assert "COPYDESK_AGENT_TIMEOUT_S" in failed.failure.message


@every_model
async def test_a_cancelled_request_ends(asking):
    script, request = asking(Hang())
    sending = asyncio.create_task(send(request))
    while not (script.calls or sending.done()):
        await asyncio.sleep(0.02)

    sending.cancel()
    await asyncio.wait([sending], timeout=20)

    assert sending.cancelled() and len(script.calls) == 1


@every_model
async def test_a_request_that_never_left_costs_nothing(asking, api, monkeypatch):
    _, request = asking(ANSWER)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        for name in {**api.env, **api.other_env}:
            if name.endswith("_URL"):
                monkeypatch.setenv(name, f"http://127.0.0.1:{unheard.getsockname()[1]}")

        failed = await failure_of(request)

    assert (failed.failure.kind, failed.usage) == ("transient", Usage())
    assert "could not be reached" in failed.failure.message


@pytest.mark.parametrize("model", [*KEYS][:-1])
async def test_another_providers_key_does_not_do(monkeypatch, model):
    for name in set(KEYS.values()) - {KEYS[model]}:
        monkeypatch.setenv(name, KEY)

    with pytest.raises(TaskFailure, match=f"Set {KEYS[model]}"):
        await AnyModel().prepare(model)


@pytest.mark.parametrize("model", ["ollama:llama3", "openrouter:openai/gpt-6.1-sol"])
async def test_openais_key_goes_to_no_other_provider(asking, monkeypatch, model):
    _, request = asking(ANSWER)
    monkeypatch.delenv(KEYS[model])
    monkeypatch.setenv("OPENAI_API_KEY", KEY)

    assert (await failure_of(request)).status == 401


@pytest.mark.parametrize("model", ["openai:gpt-6.1-sol"])
async def test_a_stream_that_falls_silent_ends(asking):
    _, request = asking(Hang())

    assert "COPYDESK_STREAM_IDLE_S" in (await failure_of(replace(request, idle_s=0.2))).failure.message


@pytest.mark.parametrize("model", ["openai:gpt-6.1-sol"])
async def test_an_account_with_no_credit_is_not_waited_for(asking):
    _, request = asking(Status(429, error_code="insufficient_quota"))

    failed = await failure_of(request)

    assert failed.failure.kind == "setup" and "Add credit" in failed.failure.message


@pytest.mark.parametrize("model", ["openrouter:openai/gpt-6.1-sol"])
async def test_openrouter_may_choose_no_host_that_costs_more_than_was_reserved(asking):
    script, request = asking(ANSWER)

    await send(request)

    assert script.calls[0].sent["provider"] == {"max_price": {"prompt": 2, "completion": 10}}


@pytest.mark.parametrize(
    "name", ["openai:claude-opus-5-5", "openrouter:openrouter/auto", "ollama:gpt-6.1-sol"]
)
def test_a_model_is_priced_only_by_its_own_provider(name):
    with pytest.raises(Unpriced, match=name):
        Prices({}).cost(name, Usage(input_tokens=1))


def test_a_worker_loads_no_client_library_until_a_role_uses_it():
    code = "import sys, copydesk.llm.routing, copydesk_checker.wiring; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout

    assert not {"pydantic_ai", "openai", "claude_agent_sdk"} & set(loaded.split())


def test_a_report_is_written_and_judged_with_no_anthropic_key(workspace, api, tmp_path):
    del workspace.env["ANTHROPIC_API_KEY"]
    workspace.env |= api.other_env
    workspace.env |= {
        "COPYDESK_EDITOR_MODEL": "openai:gpt-6.1-sol",
        "COPYDESK_CHECKER_MODEL": "google:gemini-3.8-flash",
    }
    script = api.script(question := "What does the Team plan cost, elsewhere?")
    (tmp_path / "prices.md").write_text("The Team plan costs $41 per month.")

    workspace.run(
        "run", question, "--pipeline", "brief", "--source", tmp_path / "prices.md", "--out", tmp_path / "out"
    )

    report = json.loads((tmp_path / "out" / "report.json").read_text())
    assert (report["status"], float(report["cost_usd"])) == ("verified", pytest.approx(float(script.bill)))
    assert {call.model for call in script.of("judge")} == {"gemini-3.8-flash"}
