"""The compose file's stack, each service under its own NATS user and over TLS, as an operator watches it."""

import asyncio
import hashlib
import json
import signal
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jsonschema
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from copydesk.bus import subjects
from copydesk.contracts.request import ResearchRequest
from copydesk_cli.commands.schemas import json_schemas
from tests import fake_model
from tests.deployment import SERVICES, Deployment
from tests.fake_api import KEY
from tests.workspace import until

pytestmark = pytest.mark.system

PRICES = "The Team plan costs $41 per month. The Team plan includes 1,200 build minutes."
QUESTION = "What does the deployed Team plan cost?"


class Collector(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["Content-Length"])))
        for each in sent.resource_spans:
            service = next(a.value.string_value for a in each.resource.attributes if a.key == "service.name")
            self.server.spans += [(service, span) for scope in each.scope_spans for span in scope.spans]
        self.send_response(200 if self.path == "/v1/traces" else 404)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def collector():
    with ThreadingHTTPServer(("127.0.0.1", 0), Collector) as server:
        server.spans = []
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def deployed(api, collector, tmp_path_factory):
    dotenv = {**api.env, "COPYDESK_OTLP_URL": f"http://127.0.0.1:{collector.server_port}"}
    folder = tmp_path_factory.mktemp("compose")
    with Deployment(folder, tls=True, dotenv=dotenv, OTEL_BSP_SCHEDULE_DELAY="100") as stack:
        stack.start_server()
        stack.launch("orchestrator")
        stack.launch(*SERVICES[1:])
        yield stack


@pytest.fixture(scope="module")
def script(api, deployed):
    """A reviewer's run on an uploaded file, whose first draft has a wrong figure."""
    script = api.script(
        QUESTION,
        write=lambda call: json.loads(json.dumps(fake_model.write(call.prompt)).replace("$41", "$47")),
    )

    async def run():
        async with deployed.connect("reviewer") as client:
            upload = await client.upload("prices.md", PRICES.encode())
            await client.submit(
                ResearchRequest(id="one", question=QUESTION, pipeline="brief", sources=[upload])
            )
            await client.wait("one")

    asyncio.run(run())
    return script


def samples(deployed, service):
    families = text_string_to_metric_families(deployed.get(service, "/metrics").text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


async def test_a_run_passes_with_each_service_under_its_own_user(deployed, script):
    async with deployed.connect("requester") as client:
        report = await client.report("one")

    assert (report.status, report.cost_usd) == ("verified", script.bill)
    assert any("$41" in claim.text for claim in report.claims)
    assert [name for name in SERVICES if not deployed.passes_its_check(name)] == []
    assert "Violation" not in deployed.server_log


async def test_what_is_on_the_bus_matches_the_published_schemas(deployed, script):
    schemas = json_schemas()
    streams = {
        "event": subjects.EVENTS_STREAM,
        "ledger-entry": subjects.LEDGER_STREAM,
        "catalogue-entry": subjects.SOURCES_STREAM,
        "run": f"KV_{subjects.RUNS_BUCKET}",
    }
    async with deployed.connect() as client:
        for name, stream in streams.items():
            messages = [json.loads(each.data) async for each in client.bus.read(stream, ">")]
            assert messages
            for message in messages:
                jsonschema.Draft7Validator(schemas[name]).validate(message)
        report = await client.report("one")
    jsonschema.Draft7Validator(schemas["report"]).validate(report.model_dump(mode="json"))


def test_the_metrics_count_attempts_and_spend(deployed, script):
    until(lambda: samples(deployed, "orchestrator").get(("copydesk_runs_stopped_total", "verified")))
    runs, money = samples(deployed, "orchestrator"), samples(deployed, "budget")

    attempts = {key[1:]: value for key, value in runs.items() if key[0] == "copydesk_attempts_total"}
    assert attempts == {("1", "pass"): 0, ("1", "fail"): 1, ("2", "pass"): 1}
    assert runs["copydesk_escalations_total", "part"] == runs["copydesk_backlog", "checker-facts"] == 0
    spent = sum(value for key, value in money.items() if key[0] == "copydesk_spend_usd_total")
    assert spent == pytest.approx(float(script.bill)) == money["copydesk_spend_today_usd",]
    assert samples(deployed, "checker")["copydesk_handled_seconds_count", "checker-facts"] == 2
    assert not [key for key in (*runs, *money) if "one" in key]


def test_a_service_serves_the_asyncapi_document_of_what_it_answers(deployed):
    answer = deployed.get("budget", "/asyncapi.json")

    assert (
        answer.headers["content-type"] == "application/json"
        and deployed.password("budget") not in answer.text
    )
    addresses = {each["address"] for each in answer.json()["channels"].values()}
    assert addresses == {subjects.RESERVE, subjects.SETTLE, subjects.QUOTE}


def test_a_run_is_one_trace_through_every_service(collector, script):
    def whole():
        ids = {span.span_id for _, span in collector.spans}
        calls = [span for _, span in collector.spans if span.name.startswith("call ")]
        return len(calls) == len(script.calls) and all(
            s.parent_span_id in {b"", *ids} for _, s in collector.spans
        )

    until(whole)

    spans = {span.span_id: span for _, span in collector.spans}
    assert {span.trace_id for span in spans.values()} == {hashlib.sha256(b"one").digest()[:16]}
    assert {service for service, _ in collector.spans} == {f"copydesk-{name}" for name in SERVICES[:-1]}
    span = next(each for each in spans.values() if "claude-opus-5-5" in str(each.attributes))
    ancestry = []
    while span := spans.get(span.parent_span_id):
        ancestry.append(span.name.split()[0])
    assert ancestry == ["budget.settle", "checker.facts", "run"]
    assert "Team plan" not in str(collector.spans)


def test_the_doctor_asks_the_services_and_shows_no_secret(api, deployed, script):
    calls = len(script.calls), len(api.default.calls)

    result = deployed.run("doctor", **deployed.environment("cli"))

    assert result.returncode == 0, result.stdout + result.stderr
    assert "checker: 1 up." in result.stdout and "claude-opus-5-5: $4.00 in and $20.00 out" in result.stdout
    assert KEY not in result.stdout and deployed.password("operator") not in result.stdout
    assert (len(script.calls), len(api.default.calls)) == calls


async def test_the_backlog_shows_tasks_that_no_checker_has_taken(deployed, script):
    deployed.running["checker"].send_signal(signal.SIGSTOP)
    try:
        async with deployed.connect() as client:
            for _ in range(3):
                await client.bus.js.publish(subjects.checker_tasks("legal"), b"{}")
            assert samples(deployed, "orchestrator")["copydesk_backlog", "checker-legal"] == 3
            await client.bus.js.purge_stream(subjects.TASKS_STREAM)
    finally:
        deployed.running["checker"].send_signal(signal.SIGCONT)
    assert samples(deployed, "orchestrator")["copydesk_backlog", "checker-legal"] == 0


async def test_a_worker_is_unhealthy_while_the_store_takes_no_writes(deployed, script):
    async with deployed.connect() as client:
        config = (await client.bus.js.stream_info(f"KV_{subjects.WORK_BUCKET}")).config
        await client.bus.js.update_stream(config.evolve(max_msg_size=1))
        page = deployed.get("editor", "/healthz")
        await client.bus.js.update_stream(config)

    assert page.status_code == 503 and "JetStream does not store messages" in page.text
    assert deployed.get("editor", "/healthz").status_code == 200


def test_a_worker_that_cannot_work_fails_its_check_but_is_not_restarted_for_others_faults(deployed, script):
    deployed.kill(deployed.running["budget"])
    until(lambda: "The budget service, which it needs" in deployed.get("checker", "/healthz").text)
    assert not deployed.passes_its_check("editor") and deployed.passes_its_check("orchestrator")

    deployed.kill(deployed.server)
    until(lambda: "not connected" in deployed.get("orchestrator", "/healthz").text)
    assert deployed.get("editor", "/livez").status_code == 200
