"""People's tokens, and what each role may do on every route."""

import asyncio
import contextlib
import json
import re
import uuid

import httpx
import pytest
from fastapi.routing import iter_route_contexts

from copydesk.client import tokens
from copydesk.contracts.commands import Cancel, Resume
from copydesk_cli.storage import store
from copydesk_gateway.app import create_app
from copydesk_gateway.auth import CallersBackend
from copydesk_gateway.backend import Backend
from tests.integration.test_gateway_api import NEW, OLD, brief, caller, events_in, finish, link_in, rested

pytestmark = pytest.mark.system

OPEN_TO_ALL = {"/healthz", "/signed-out"}
READERS_POST = {"/api/runs/{run_id}/search", "/sign-out"}


def issue(stack, name, role):
    done = stack.run("token", "add", name, "--role", role)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def holder(stack, token):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx.Client(base_url=link_in(stack.process)[0], headers=headers, timeout=60)


@contextlib.asynccontextmanager
async def replica(app, token):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    transport = httpx.ASGITransport(app)
    async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1", headers=headers) as http:
        yield http


@pytest.fixture(scope="module")
def issued(stack):
    made = {role: issue(stack, f"Ada {role}", role) for role in ("reader", "reviewer", "admin")}
    made["revoked"] = issue(stack, "Gone", "admin")
    assert stack.run("token", "revoke", "gone").returncode == 0
    forged = f"{made['admin'][:-40]}{made['reader'][-40:]}"
    return made | {"forged": forged, "nobody": "", "owner": link_in(stack.process)[1]}


@pytest.fixture(scope="module")
def people(stack, issued):
    with contextlib.ExitStack() as blocked_decision_page:
        yield {
            role: blocked_decision_page.enter_context(holder(stack, token)) for role, token in issued.items()
        }


@pytest.fixture(scope="module")
def verified(people):
    return finish(people["owner"])


@pytest.fixture
def app(stack, client):
    """Another replica, in this process."""
    return create_app(Backend(client, stack.settings(), launched=True), link_in(stack.process)[1])


def routes_of(app):
    found = [(m, each.path) for each in iter_route_contexts(app.routes) for m in each.methods or ()]
    assert len(found) > 50 and ("POST", "/runs/{run_id}/decide") in found
    return found


def url_of(path, run_id):
    values = {"run_id": run_id, "format": "md", "source_id": "s1"}
    return re.sub(r"\{(\w+)\}", lambda name: values.get(name[1], "1"), path) + "?follow=false"


@pytest.mark.parametrize("role", ["nobody", "forged", "revoked", "reader", "reviewer", "admin", "owner"])
async def test_every_route_answers_each_role_as_it_should(people, app, role):
    wrong = {}
    for method, path in routes_of(app):
        status = people[role].request(method, url_of(path, "nonesuch")).status_code
        people[role].cookies.clear()
        expected = None
        if role in ("nobody", "forged", "revoked") and path not in OPEN_TO_ALL:
            expected = 401
        elif role == "reader" and method not in ("GET", "HEAD") and path not in READERS_POST:
            expected = 403
        if (status if status in (401, 403) or status >= 500 else None) != expected:
            wrong[method, path] = status

    assert wrong == {}


async def test_a_reader_who_tries_every_route_on_a_report_reads_it_and_changes_nothing(
    people, app, client, verified
):
    async def positions():
        written = (store.RUNS, store.BLOBS, "COPYDESK_INBOX", "COPYDESK_EVENTS", "COPYDESK_LEDGER")
        return [(await client.bus.js.stream_info(each)).state.last_seq for each in written]

    before = await positions()
    answers = {(m, path): people["reader"].request(m, url_of(path, verified)) for m, path in routes_of(app)}

    assert [key for key, each in answers.items() if each.status_code >= 500] == []
    assert [path for (m, path), each in answers.items() if m == "GET" and each.status_code == 403] == []
    assert await positions() == before
    assert (
        people["reader"].post(f"/api/runs/{verified}/search", json={"queries": ["plan"]}).json()["extracts"]
    )


async def test_a_route_that_knows_nothing_of_roles_is_bound_by_them(people, issued, app):
    @app.get("/careless/{run_id}")
    async def careless(backend: CallersBackend, run_id: str, usd: int = 0):
        return await backend.client.send(run_id, Resume(budget_usd=usd) if usd else Cancel(by="Mallory"))

    path = f"/careless/{finish(people['owner'], approve_plan=True)}"
    async with replica(app, issued["reader"]) as reader, replica(app, issued["reviewer"]) as reviewer:
        assert (await reader.get(path)).status_code == 403
        assert (await reviewer.get(path, params={"usd": 11})).status_code == 403
        assert (await reviewer.get(path)).json()["by"] == "Ada reviewer"


@pytest.mark.parametrize("way", ["json", "form"])
def test_a_decision_carries_the_tokens_name_whatever_the_request_says(people, way):
    run_id, reviewer = finish(people["owner"], sources=[OLD, NEW]), people["reviewer"]
    [item] = reviewer.get(f"/api/runs/{run_id}/review").json()["review"]
    said = {"item": item["id"], "action": "choose", "text": "blog.md", "by": "Mallory"}
    headers = {"Cookie": "copydesk-name=Mallory"}

    if way == "json":
        reviewer.post(f"/api/runs/{run_id}/review", json=said, headers=headers)
    else:
        reviewer.post(f"/runs/{run_id}/decide", data=said, headers=headers)

    rested(reviewer, run_id)
    decisions = reviewer.get(f"/api/runs/{run_id}/report").json()["decisions"]
    assert [each["by"] for each in decisions] == ["Ada reviewer"]
    assert reviewer.get("/api/me").json() == {"name": "Ada reviewer", "role": "reviewer"}


def test_only_an_admin_raises_a_budget_by_any_way(people, verified):
    waiting = finish(people["owner"], approve_plan=True, budget_usd=2)
    poor = finish(people["owner"], engine="claude", budget_usd="0.001")
    more, file = {"budget_usd": "10.01"}, ("a.md", OLD["text"])
    asked = {"question": "What does it cost?", **more}
    ways = {
        "/api/runs": {"json": brief(**more)},
        f"/api/runs/{verified}/ask": {"json": asked},
        f"/api/runs/{verified}/refresh": {"json": more},
        "/api/checks": {"json": {"document": OLD, "sources": [NEW], **more}},
        "/new": {"data": asked, "files": {"files": file}},
        "/check": {"data": more, "files": {"files": file, "document": ("b.md", NEW["text"])}},
        f"/runs/{verified}/ask": {"data": asked},
        f"/runs/{verified}/refresh": {"data": more},
        f"/api/runs/{waiting}/resume": {"json": {"budget_usd": 3}},
        f"/runs/{poor}/resume": {"data": {"budget_usd": 3}},
        f"/runs/{waiting}/plan": {"data": {"budget_usd": 3, "p1.title": "Price", "p1.0.text": "How much?"}},
    }

    for path, body in ways.items():
        answer = people["reviewer"].post(path, **body)
        assert answer.status_code == 403 and "Only an admin" in answer.json()["detail"], path
    raised = people["admin"].post(f"/api/runs/{waiting}/resume", json={"budget_usd": 30})
    assert (raised.json()["budget_usd"], raised.json()["by"]) == ("30", "Ada admin")

    rested(people["admin"], waiting)
    budgets = [people[each].post(f"/api/runs/{waiting}/refresh").json() for each in ("reviewer", "admin")]
    assert [rested(people["admin"], each["run_id"])["budget_usd"] for each in budgets] == ["10", "30"]


def test_a_reviewer_starts_and_resumes_within_the_budget(people):
    run_id = finish(people["reviewer"], approve_plan=True, budget_usd=4)

    assert people["reviewer"].post(f"/api/runs/{run_id}/resume", json={"budget_usd": 4}).status_code == 200
    assert rested(people["reviewer"], run_id)["status"] == "verified"


async def test_a_revocation_ends_a_stream_and_a_cookie_on_every_replica_for_good(stack, app, verified):
    name = f"Leaver {uuid.uuid4().hex}"
    token = issue(stack, name, "reviewer")
    with holder(stack, "") as browser:
        browser.get("/", params={"token": token})
        assert token[-40:] not in str(browser.cookies)
        async with replica(app, "") as elsewhere:
            elsewhere.cookies.update(dict(browser.cookies))
            assert (await elsewhere.get("/api/me")).json()["name"] == name

            with browser.stream("GET", f"/api/runs/{verified}/events") as stream:
                events = events_in(stream.iter_lines())
                next(events)
                await asyncio.to_thread(stack.run, "token", "revoke", name)
                assert [*events][-1][1]["type"] == "run.stopped"

            issue(stack, name, "reviewer")
            assert (await elsewhere.get("/api/me")).status_code == browser.get("/").status_code == 401


@pytest.mark.parametrize("role", ["reviewer", "owner"])
async def test_signing_out_ends_that_cookie_on_every_replica_and_no_other(stack, app, issued, role):
    with holder(stack, "") as browser, holder(stack, "") as phone:
        for device in (browser, phone):
            device.get("/", params={"token": issued[role]})
        assert "Sign out" in browser.get("/").text
        async with replica(app, "") as copied:
            copied.cookies.update(dict(browser.cookies))
            assert (await copied.get("/api/me")).status_code == 200

            browser.post("/sign-out", headers={"Sec-Fetch-Site": "same-origin"})

            assert (await copied.get("/api/me")).status_code == 401
        assert phone.get("/api/me").status_code == 200


def test_a_wrong_token_is_refused_even_in_a_browser_that_is_signed_in(stack, issued):
    with holder(stack, "") as browser:
        browser.get("/", params={"token": issued["admin"]})

        assert browser.get("/", params={"token": issued["revoked"]}).status_code == 401
        assert browser.get("/api/me", headers={"Authorization": "Bearer wrong"}).status_code == 401


def test_a_run_records_who_started_it_whatever_the_request_says(people):
    run_id = finish(people["reviewer"], by="Someone else")
    refreshed = people["admin"].post(f"/api/runs/{run_id}/refresh").json()

    assert people["reader"].get(f"/api/runs/{run_id}").json()["by"] == "Ada reviewer"
    assert refreshed["by"] == "Ada admin"


async def test_only_hashes_are_stored_and_a_restore_revives_them_only_if_asked(
    stack, client, issued, workspace
):
    stored = b"".join([each.data async for each in client.bus.read(f"KV_{tokens.BUCKET}", ">")])
    assert b"Ada admin" in stored and issued["admin"][-40:].encode() not in stored

    assert stack.run("backup", workspace.folder / "all.zip").returncode == 0
    assert "are revoked" in workspace.run("restore", "all.zip", COPYDESK_DATA_DIR="plain").stdout
    listed = json.loads(workspace.run("token", "list", "--json", COPYDESK_DATA_DIR="plain").stdout)
    assert listed and all(grant["revoked_at"] for grant in listed)
    assert "work again" in workspace.run("restore", "all.zip", "--with-tokens").stdout

    with caller(workspace.up("--editors", 0, "--checkers", 0)) as http:
        asked = {role: {"Authorization": f"Bearer {issued[role]}"} for role in ("reader", "revoked")}
        assert http.get("/api/me", headers=asked["reader"]).json()["role"] == "reader"
        assert http.get("/api/me", headers=asked["revoked"]).status_code == 401


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["add", "ADA  reader"], "already has a token"),
        (["add", " "], "Give the person's name"),
        (["add", "A\u202eda"], "Give the person's name"),
        (["revoke", "Nobody"], "no token for Nobody"),
    ],
)
def test_a_name_that_is_taken_unfit_or_unknown_is_refused(stack, issued, words, cause):
    done = stack.run("token", *words)

    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr


def test_the_list_shows_roles_and_revocations_and_no_hash(stack, issued):
    listed = {each["name"]: each for each in stack.json("token", "list")}

    assert listed["Gone"]["revoked_at"] and not listed["Ada reader"]["revoked_at"]
    assert listed["Ada reader"]["role"] == "reader" and "sha256" not in listed["Gone"]
