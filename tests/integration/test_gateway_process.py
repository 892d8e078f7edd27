"""The gateway as a process: its port, its token, and what it says when the rest is down."""

import signal
import socket
from contextlib import closing
from urllib.parse import urlsplit

import httpx
import pytest

from copydesk_cli.launcher import nats_server
from tests.integration.test_gateway_api import brief, caller, link_in
from tests.workspace import descendants, until

pytestmark = pytest.mark.system


def service(process, name):
    return next(each for each in descendants(process) if f"copydesk_{name}" in each.cmdline())


def health(url):
    """Plain HTTP, so it spares each try the loading of certificates."""
    try:
        return httpx.get(f"{url}/healthz", timeout=30, verify=False).status_code
    except httpx.TransportError:
        return None


def test_a_second_stack_gets_its_own_desk_which_outlives_a_crash_and_tells_of_a_stalled_service(
    stack, workspace
):
    up = workspace.up("--editors", 0, "--checkers", 0, COPYDESK_SERVICE_PATIENCE_S="1")
    (url, token), (other_url, other_token) = link_in(up), link_in(stack.process)
    assert url != other_url and token != other_token and urlsplit(url).hostname == "127.0.0.1"

    crashed = service(up, "gateway")
    crashed.kill()
    until(lambda: not crashed.is_running() and health(url) == 200)

    with caller(up) as http:
        orchestrator = service(up, "orchestrator")
        orchestrator.suspend()
        answer = http.post("/api/runs", json=brief(id="late"))
        orchestrator.resume()
        assert answer.status_code == 504 and "queued as run late" in answer.json()["detail"]
        until(lambda: http.get("/api/runs/late").status_code == 200)

        with http.stream("GET", "/api/runs/late/events") as stream:
            lines = stream.iter_lines()
            assert next(lines).startswith("id: ")
            up.send_signal(signal.SIGTERM)
            assert up.wait() == 0
    assert "Traceback" not in up.output() and health(url) is None


async def test_health_fails_while_the_bus_is_down_and_the_log_never_has_the_token(workspace):
    token = "a token chosen by the operator"
    server = await nats_server.start(workspace.data)
    try:
        gateway = workspace.start("serve", "gateway", COPYDESK_GATEWAY_PORT="0", COPYDESK_GATEWAY_TOKEN=token)
        until(lambda: "service.ready" in gateway.output())
        url = gateway.output().partition('"url": "')[2].partition('"')[0]
        assert health(url) == 200
        assert httpx.get(url, params={"token": token}).status_code == 303

        server.kill()
        server.wait()
        until(lambda: health(url) == 503)
        answer = httpx.get(f"{url}/api/runs", headers={"Authorization": f"Bearer {token}"})
        assert answer.status_code == 503 and "NATS" in answer.json()["detail"]

        server = await nats_server.start(workspace.data)
        until(lambda: health(url) == 200)
    finally:
        server.kill()
        server.wait()
    assert "operator" not in gateway.output() and not (workspace.data / "gateway.token").exists()


@pytest.fixture
def busy_port():
    with closing(socket.create_server(("127.0.0.1", 0))) as taken:
        yield str(taken.getsockname()[1])


def test_a_port_that_was_asked_for_and_is_busy_ends_it_with_one_line(stack, busy_port):
    done = stack.run("serve", "gateway", COPYDESK_GATEWAY_PORT=busy_port)

    [line] = done.stderr.splitlines()
    assert done.returncode == 2 and busy_port in line and "COPYDESK_GATEWAY_PORT" in line
