"""`doctor` and `schemas`."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jsonschema
import pytest

from copydesk_cli.commands.schemas import asyncapi, json_schemas
from tests.deployment import ROOT
from tests.workspace import EXAMPLES, Workspace

pytestmark = pytest.mark.system

KEY = "sk-the-one-good-key"


class Remote(BaseHTTPRequestHandler):
    """The list of models, and a SearXNG with JSON turned off. It would refuse any paid call."""

    def do_GET(self):
        if self.path.startswith("/search"):
            status = 403
        elif KEY not in (self.headers["x-api-key"] or self.headers["Authorization"] or ""):
            status = 401
        else:
            status = 404 if "claude-typo" in self.path else 200
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(b'{"data": [], "has_more": false}')

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def remote():
    with ThreadingHTTPServer(("127.0.0.1", 0), Remote) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def findings(result, level):
    found = [each for each in json.loads(result.stdout) if each["level"] == level]
    return [f"{each['topic']}: {each['found']} {each['fix']}" for each in found]


def test_the_doctor_names_each_fault_with_its_fix(remote, tmp_path):
    (tmp_path / ".env").write_text("COPYDESK_DAILY_BUDGET=5\nCOPYDESK_CHECKER_MODEL=claude-typo\n")
    result = Workspace(tmp_path).run(
        "doctor",
        "--json",
        ANTHROPIC_BASE_URL=remote,
        ANTHROPIC_API_KEY=KEY,
        COPYDESK_SEARXNG_URL=remote,
        COPYDESK_COLLECTIONS=json.dumps({"vendors": str(EXAMPLES / "vendors"), "lost": str(tmp_path / "no")}),
    )

    assert len(findings(result, "problem")) == 3, result.stdout
    prices, collection, search = findings(result, "problem")
    assert result.returncode == 1 and KEY not in result.stdout + result.stderr
    assert "claude-typo has no price" in prices and "COPYDESK_PRICES" in prices
    assert "collection lost" in collection and "search.formats" in search
    warnings, well = " ".join(findings(result, "warning")), " ".join(findings(result, "ok"))
    assert "Write COPYDESK_DAILY_BUDGET_USD" in warnings and "confirm the model claude-typo" in warnings
    assert "accepts the key" in well and "collection vendors" in well and "claude-sonnet-5-5: $2.00" in well


def test_the_doctor_goes_on_without_a_server_and_finds_a_refused_key(remote, tmp_path):
    (tmp_path / "file").touch()
    result = Workspace(tmp_path).run(
        "doctor",
        "--json",
        ANTHROPIC_BASE_URL=remote,
        ANTHROPIC_API_KEY="sk-a-revoked-key",
        COPYDESK_DATA_DIR=str(tmp_path / "file/data"),
    )

    data, key = findings(result, "problem")
    assert "COPYDESK_DATA_DIR" in data and "refuses the key (401)" in key and "sk-a" not in result.stdout


def test_the_schemas_take_what_the_services_take(tmp_path):
    assert Workspace(tmp_path).run("schemas", "--out", "contracts").returncode == 0

    def accepts(name, message):
        schema = json.loads((tmp_path / f"contracts/{name}.schema.json").read_text())
        return jsonschema.Draft7Validator(schema).is_valid(message)

    assert accepts("request", {"question": "Why?", "web": True, "budget_usd": 5})
    assert not accepts("request", {"question": "Why?", "id": "a.b"}) and not accepts("request", {"web": True})
    assert accepts("command", {"type": "resume", "budget_usd": "2.50"})
    assert not accepts("command", {"budget_usd": 2}) and not accepts("command", {"type": "approve"})
    for schema in json_schemas().values():
        jsonschema.Draft7Validator.check_schema(schema)


def test_every_reference_in_the_asyncapi_document_leads_somewhere():
    document = asyncapi()

    for pointer in set(re.findall(r'"\$ref": "#/([^"]+)"', json.dumps(document))):
        found = document
        for step in pointer.split("/"):
            found = found[step]
    addresses = {each["address"] for each in document["channels"].values()}
    assert {"copydesk.requests", "copydesk.events.{run}", "copydesk.tasks.checker.{domain}"} <= addresses


def test_the_manual_lists_every_event_and_command():
    manual, schemas = (ROOT / "docs/reference/api.md").read_text(), json_schemas()

    for schema in (schemas["event"], schemas["command"]):
        members = [schema["definitions"][each["$ref"].rpartition("/")[2]] for each in schema["oneOf"]]
        types = [each["properties"]["type"]["const"] for each in members]
        assert [each for each in types if f"`{each}`" not in manual] == []
