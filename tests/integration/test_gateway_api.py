"""The HTTP API and its guards, on the shared stack."""

import asyncio
import json
import re
import socket
import subprocess
import sys
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest

from copydesk_gateway import guard
from copydesk_gateway.app import create_app
from copydesk_gateway.backend import Backend
from tests.workspace import until

OLD = {"name": "prices.md", "text": "The Team plan costs $41 per month."}
NEW = {"name": "blog.md", "text": "The Team plan costs $47 per month."}


def link_in(process):
    """The address and the token that `copydesk up` printed."""
    return re.search(r"review desk is at (\S+)/\?token=(\S+)", process.output()).groups()


def caller(process):
    url, token = link_in(process)
    return httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=60)


def brief(**fields):
    return {
        "id": uuid.uuid4().hex[:12],
        "question": "What does the Team plan cost?",
        "pipeline": "brief",
        "engine": "extractive",
        "sources": [OLD],
        **fields,
    }


def rested(http, run_id):
    return until(lambda: (run := http.get(f"/api/runs/{run_id}").json())["status"] != "running" and run)


def finish(http, **fields):
    answer = http.post("/api/runs", json=brief(**fields))
    assert answer.status_code == 201, answer.text
    return rested(http, answer.json()["run_id"])["run_id"]


def events_in(lines):
    for line in lines:
        if line.startswith("id: "):
            sequence = line.removeprefix("id: ")
        elif line.startswith("data: "):
            yield sequence, json.loads(line.removeprefix("data: "))


@pytest.fixture(scope="module")
def http(stack):
    with caller(stack.process) as connected:
        yield connected


@pytest.fixture
def stranger(http):
    with httpx.Client(base_url=http.base_url, timeout=60) as connected:
        yield connected


@pytest.fixture(scope="module")
def verified(http):
    return finish(http)


def test_an_uploaded_file_becomes_a_report_whose_conflict_is_settled_and_then_published(http):
    upload = http.post("/api/uploads", params={"name": "blog.md"}, content=NEW["text"].encode("utf-16"))
    run = f"/api/runs/{finish(http, sources=[OLD, upload.json()])}"

    [item] = http.get(f"{run}/review").json()["review"]
    early = http.get(f"{run}/report.md", params={"publish": True})
    assert (item["kind"], early.status_code) == ("conflict", 409)
    assert item["id"] in early.json()["detail"]

    decision = {"item": item["id"], "action": "choose", "text": "blog.md", "by": "ada"}
    assert http.post(f"{run}/review", json=decision).json()["type"] == "review.decided"
    again = http.post(f"{run}/review", json=decision)
    assert again.status_code == 409 and "already decided by ada" in again.json()["detail"]
    assert rested(http, run.rpartition("/")[2])["status"] == "verified"
    published = http.get(f"{run}/report.md", params={"publish": True}).text
    assert "47" in published and "41" not in published


def test_events_arrive_live_and_resume_from_the_last_event_id_with_no_gap_or_repeat(http):
    path = f"/api/runs/{http.post('/api/runs', json=brief()).json()['run_id']}/events"
    with http.stream("GET", path) as stream:
        assert stream.headers["content-type"].startswith("text/event-stream")
        events = events_in(stream.iter_lines())
        seen = [next(events), next(events)]
    with http.stream("GET", path, params={"after": 0}, headers={"Last-Event-ID": seen[-1][0]}) as stream:
        events = events_in(stream.iter_lines())
        while seen[-1][1]["type"] != "run.stopped":
            seen.append(next(events))

    assert seen == list(events_in(http.get(path, params={"follow": False}).text.splitlines()))
    assert (seen[0][1]["type"], seen[-1][1]["status"]) == ("run.accepted", "verified")


def test_a_plan_is_read_edited_and_approved_with_a_new_budget_and_another_run_is_cancelled(http):
    first, second = (finish(http, approve_plan=True) for _ in range(2))
    plan = http.get(f"/api/runs/{first}/plan").json()
    plan["parts"][0]["title"] = "The price"

    assert http.post(f"/api/runs/{first}/resume", json={"plan": plan, "budget_usd": 12}).status_code == 200
    assert "already paused" in http.post(f"/api/runs/{second}/pause").json()["detail"]
    assert http.post(f"/api/runs/{second}/cancel").json()["status"] == "cancelled"

    run = rested(http, first)
    assert (run["status"], run["budget_usd"], run["parts"][0]["title"]) == ("verified", "12", "The price")
    assert http.post(f"/api/runs/{second}/resume").status_code == 409
    assert "no draft" in http.get(f"/api/runs/{second}/report.html").json()["detail"]


def test_a_refresh_links_its_changes_and_its_revisions_start_from_the_earlier_report(http, verified):
    run_id = finish(http, refresh={"of": verified}, sources=[{**OLD, "text": NEW["text"]}])

    changes = f"/api/runs/{run_id}/changes.html"
    assert changes in http.get(f"/runs/{run_id}").text and "47" in http.get(changes).text
    assert http.get(f"/api/runs/{verified}/changes.html").status_code == 409
    first, *later = http.get(f"/api/runs/{run_id}/revisions").json()
    assert first["title"] == f"As it stood in {verified}"
    assert NEW["text"] in [change["new"] for each in later for change in each["changes"]]


def test_a_repeated_id_gives_the_earlier_run(http, verified):
    again = http.post("/api/runs", json=brief(id=verified, question="Something else?"))

    assert again.json()["question"] == "What does the Team plan cost?"
    assert [each["run_id"] for each in http.get("/api/runs").json()].count(verified) == 1


@pytest.mark.parametrize(
    ("name", "start", "media_type"),
    [("html", b"<!doctype", "text/html"), ("pdf", b"%PDF", "application/pdf"), ("docx", b"PK", "word")],
)
def test_a_report_is_served_in_each_format_outside_the_desks_origin(http, verified, name, start, media_type):
    answer = http.get(f"/api/runs/{verified}/report.{name}")

    assert answer.content.lower().startswith(start.lower()) and media_type in answer.headers["content-type"]
    policy = answer.headers["content-security-policy"]
    assert policy.startswith("sandbox") and "allow-same-origin" not in policy


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (json.dumps(brief(question="?")), 422, "question: is empty"),
        (json.dumps(brief(sources=[{"path": "notes.md"}])), 422, "sources.0.path"),
        (json.dumps(brief(pipeline="nonesuch")), 422, "There is no pipeline nonesuch"),
        (json.dumps(brief(budget_usd=float("nan"))), 422, "budget_usd"),
        (json.dumps(brief(sources=[{"name": "a.md", "text": "\ud83d"}])), 422, "Unicode"),
        ('{"question": ', 422, "not JSON"),
    ],
    ids=["empty", "path", "pipeline", "nan", "surrogate", "cut"],
)
def test_a_bad_request_is_refused_with_its_cause(http, body, status, cause):
    answer = http.post("/api/runs", content=body, headers={"Content-Type": "application/json"})

    assert answer.status_code == status and cause in answer.json()["detail"]


def test_a_body_in_the_wrong_wrapping_is_told_the_right_one(http):
    assert "Content-Type" in http.post("/api/runs", data={"question": "Why?"}).json()["detail"]
    assert http.post("/api/uploads?name=a.md", files={"file": b"text"}).status_code == 415


@pytest.mark.parametrize("run_id", ["nonesuch", "*", "a.>", "a b"])
def test_a_run_that_does_not_exist_is_not_found_on_any_route(http, run_id):
    reads = ["", "/events", "/report", "/report.md", "/review", "/revisions", "/cost", "/plan"]

    assert {http.get(f"/api/runs/{run_id}{each}").status_code for each in reads} == {404}
    assert http.post(f"/api/runs/{run_id}/cancel").status_code == 404
    assert http.get(f"/runs/{run_id}").status_code == 404


def test_every_route_but_health_needs_the_token(http, stranger, verified):
    paths = http.get("/openapi.json").json()["paths"]
    routes = [(method, path) for path, methods in paths.items() for method in methods if path != "/healthz"]
    routes += [("get", "/"), ("get", "/openapi.json"), ("post", "/new"), ("get", "/runs/{run_id}")]

    assert len(routes) > 20
    for method, path in routes:
        url = path.format(run_id=verified, format="md", source_id="s1", number=1)
        assert stranger.request(method, url).status_code == 401, url
    assert stranger.get("/api/runs", headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert stranger.get("/", params={"token": "wröng"}).status_code == 401
    assert stranger.get("/healthz").json() == {"status": "ok"}


def test_the_openapi_document_describes_the_contracts_and_no_page_needs_a_cdn(http):
    document = http.get("/openapi.json").json()

    assert {"ResearchRequest", "Decide", "Report"} <= set(document["components"]["schemas"])
    assert document["paths"]["/api/runs"]["post"]["security"] == [{"HTTPBearer": []}]
    assert {http.get(path).status_code for path in ("/docs", "/redoc")} == {404}


def test_the_link_swaps_the_token_for_a_cookie_and_stays_on_this_site(stack, stranger):
    url, token = link_in(stack.process)

    answer = stranger.get(f"{url}//elsewhere.invalid/", params={"token": token, "offset": 1})

    assert (answer.status_code, answer.headers["location"]) == (303, "/elsewhere.invalid/?offset=1")
    cookie = answer.headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and token not in cookie
    assert stranger.get("/api/runs").status_code == 200
    behind_tls = stranger.get("/", params={"token": token}, headers={"X-Forwarded-Proto": "https"})
    assert "Secure" in behind_tls.headers["set-cookie"] and "Secure" not in cookie
    assert stack.process.output().count(token) == 1
    assert (stack.data / "gateway.token").stat().st_mode & 0o777 == 0o600


def test_a_signed_in_browser_changes_things_only_from_the_desks_own_origin(stack, stranger):
    url, token = link_in(stack.process)
    stranger.get("/", params={"token": token})

    def status(**headers):
        sent = {name.replace("_", "-"): value for name, value in headers.items()}
        return stranger.post("/name", data={"name": "Ada"}, headers=sent).status_code

    assert status(origin=url) == status(sec_fetch_site="same-origin") == 303
    assert status() == status(origin="null") == status(origin="http://127.0.0.1") == 403
    assert status(sec_fetch_site="same-site") == status(sec_fetch_site="cross-site", origin=url) == 403


@pytest.mark.parametrize(
    ("path", "megabytes"), [("/api/uploads?name=a", 100), ("/api/runs", 20), ("/new", 250)]
)
def test_a_body_past_its_limit_is_refused_before_it_is_sent(stack, path, megabytes):
    url, token = link_in(stack.process)
    head = f"POST {path} HTTP/1.1\r\nHost: desk\r\nAuthorization: Bearer {token}\r\nConnection: close\r\n"

    with socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=30) as connection:
        connection.sendall(f"{head}Content-Length: {megabytes * 2**20 + 1}\r\n\r\n".encode())
        answer = connection.makefile().read()

    assert answer.startswith("HTTP/1.1 413") and f"limit of {megabytes} MB" in answer


def test_a_body_that_declares_no_size_is_cut_off_at_the_limit(http):
    answer = http.post("/api/runs", content=(b" " * 2**20 for _ in range(21)))

    assert answer.status_code == 413 and "20 MB" in answer.json()["detail"]


@pytest.mark.parametrize(
    "fields",
    [{"keywords": [1] * 900_000}, {"sources": [{}] * 500_000}, dict.fromkeys(map(str, range(20_000)), 1)],
)
def test_a_body_of_countless_tiny_values_is_refused_before_it_is_parsed(http, fields):
    answer = http.post("/api/runs", json=brief(**fields))

    assert answer.status_code == 413 and "400,000 values" in answer.json()["detail"]


async def test_an_upload_that_stalls_is_cut_off(stack, client, monkeypatch):
    async def stalling():
        yield b"The start"
        await asyncio.Event().wait()

    monkeypatch.setattr(guard, "STALLED_S", 0.1)
    transport = httpx.ASGITransport(create_app(Backend(client, stack.settings(), launched=True), "token"))
    async with httpx.AsyncClient(transport=transport, headers={"Authorization": "Bearer token"}) as http:
        answer = await http.post("http://127.0.0.1/api/uploads?name=a", content=stalling())

    assert answer.status_code == 408


def test_the_published_download_has_a_name_of_its_own(http):
    address = f"/api/runs/{(run_id := finish(http))}/report.md"

    working, published = (
        http.get(address + query).headers["content-disposition"] for query in ("", "?publish=true")
    )

    assert run_id in working and run_id not in published


def test_the_python_example_in_the_docs_prints_a_verified_claim(stack):
    page = (Path(__file__).parents[2] / "docs" / "reference" / "api.md").read_text("utf-8")
    [example] = [
        each
        for each in re.findall(r"```python\n(.*?)```", page, re.DOTALL)
        if "client.submit" in each and "asyncio.run" in each
    ]

    done = subprocess.run(
        [sys.executable, "-c", example], env=stack.env, cwd=stack.folder, capture_output=True, text=True
    )

    assert done.stdout.startswith("verified") and "costs $41 per month" in done.stdout, done.stderr
    assert len([line for line in example.splitlines() if line]) == 10
