"""All that the gateway offers, and refresh, with each service under its own NATS user."""

import httpx
import pytest

from copydesk.client import tokens
from tests.deployment import SERVICES, Deployment
from tests.integration.test_gateway_api import NEW, OLD, finish, rested
from tests.integration.test_permissions import allowed
from tests.unit.readers.samples import pdf, put

pytestmark = pytest.mark.system


@pytest.fixture(scope="module")
def deployed(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("team"), tls=True) as stack:
        stack.start_server()
        stack.launch("orchestrator")
        stack.launch(*SERVICES[1:])
        yield stack


@pytest.fixture(scope="module")
def http(deployed):
    url = f"http://127.0.0.1:{deployed.ports['gateway']}"
    with httpx.Client(base_url=url, timeout=60, trust_env=False) as connected:
        unknown = {"Authorization": f"Bearer cdk_{'0' * 16}_{'0' * 40}"}
        assert connected.get("/api/me", headers=unknown).status_code == 401
        token = deployed.run("token", "add", "Ada", **deployed.login("operator")).stdout.strip()
        connected.headers["Authorization"] = f"Bearer {token}"
        connected.event_hooks["response"] = [lambda answer: answer.raise_for_status()]
        yield connected


@pytest.fixture(scope="module")
def run_id(http):
    support = http.post("/api/uploads?name=help.pdf", content=pdf(put(72, 700, "Support answers by email.")))
    return finish(http, sources=[OLD, support.json()])


def test_a_report_is_searched_asked_added_to_and_bundled(deployed, http, run_id):
    run = f"/api/runs/{run_id}"
    found, *_ = http.post(f"{run}/search", json={"queries": ["email"]}).json()["extracts"]
    borrowed = http.post("/api/search", json={"queries": ["email"], "sources": [{"run": run_id}]}).json()
    answer = http.post(f"{run}/ask", json={"question": "How does support answer?"}).json()

    assert borrowed["extracts"][0]["text"] == found["text"] and answer["status"] == "verified"
    assert http.post(f"{run}/answers", json={"answer": answer["run_id"]}).json()["by"] == "Ada"
    assert rested(http, run_id)["status"] == "verified"
    assert "in the report" in http.get(f"/runs/{run_id}/ask").text
    assert "Page 1" in http.get(f"/runs/{run_id}/evidence/{found['passages'][0]['id']}").text
    assert http.get(f"{run}/sources/s2/pages/1.png").content.startswith(b"\x89PNG")
    assert http.get(f"{run}/bundle.zip").content.startswith(b"PK")
    assert "Violation" not in deployed.server_log


def test_a_document_is_checked_against_an_earlier_runs_sources(deployed, http, run_id):
    order = {"document": NEW, "sources": [{"run": run_id}], "engine": "extractive"}
    checked = rested(http, http.post("/api/checks", json=order).json()["run_id"])["run_id"]

    assert http.get(f"/api/runs/{checked}/findings").json()["claims"][0]["finding"] == "contradicted"
    assert http.get(f"/api/runs/{checked}/comments.docx").content.startswith(b"PK")
    assert "Violation" not in deployed.server_log


def test_a_report_is_refreshed_through_the_gateway_and_by_the_command(deployed, http, run_id):
    started = http.post(f"/api/runs/{run_id}/refresh", json={"sources": [{**OLD, "text": NEW["text"]}]})
    refreshed = rested(http, started.json()["run_id"])

    assert refreshed["status"] == "verified", refreshed["reason"]
    assert "47" in http.get(f"/api/runs/{refreshed['run_id']}/changes.html").text
    for options in (["--dry-run"], []):
        done = deployed.run("refresh", run_id, *options, **deployed.login("reviewer"))
        assert done.returncode == 0, done.stderr
    assert "Violation" not in deployed.server_log


def test_a_token_outlives_the_gateway(deployed, http):
    deployed.kill(deployed.running["gateway"])
    deployed.launch("gateway")

    assert http.get("/api/me").json() == {"name": "Ada", "role": "reviewer"}


@pytest.mark.parametrize("user", ["requester", "reviewer", *SERVICES])
async def test_only_the_operator_issues_tokens(deployed, http, user):
    assert await allowed(deployed, user, publish=[f"$KV.{tokens.BUCKET}.{tokens.key_of('Eve')}"]) == []
