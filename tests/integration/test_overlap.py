"""Several commands on one data folder."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from copydesk_cli.launcher import one_process
from tests.fake_api import FakeApi
from tests.integration.conftest import PRICES, Held
from tests.workspace import alive, until

pytestmark = pytest.mark.system


def start(workspace, run_id, **env):
    (workspace.folder / "prices.md").write_text(PRICES)
    arguments = ["--pipeline", "brief", "--source", "prices.md", "--id", run_id]
    return workspace.start("run", question(workspace, run_id), *arguments, **env)


def question(workspace, run_id):
    return f"What does the Team plan cost, {run_id} of {workspace.folder.name}?"


def held_run(workspace, api, run_id):
    held = Held()
    script = api.script(question(workspace, run_id), write=held.answer)
    process = start(workspace, run_id, **api.env)
    until(lambda: script.of("write") or process.poll() is not None)
    assert process.poll() is None, process.output()
    return process, held, script


def services(workspace):
    return [
        each
        for each in workspace.processes()
        if "-m" in each.cmdline() and "copydesk_cli" not in each.cmdline()
    ]


def test_the_first_to_leave_cuts_no_call_and_a_reader_keeps_only_the_server(workspace, api):
    first, its_answer, _ = held_run(workspace, api, "first")
    second, held, script = held_run(workspace, api, "second")
    reader = workspace.start("events", "--follow")
    until(lambda: "run.accepted" in reader.output())
    editors = [each for each in services(workspace) if "copydesk_editor" in each.cmdline()]

    its_answer.release()
    assert first.wait() == 0, first.output()
    held.release()

    assert second.wait() == 0, second.output()
    assert len(editors) == 1 and [call.role for call in script.calls] == ["research", "write", "judge"]
    assert not services(workspace) and reader.poll() is None
    assert workspace.json("cost", "second")["unconfirmed"] == []
    reader.kill()
    until(lambda: not workspace.processes())
    assert [*(workspace.data / "stack").iterdir()] == []


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_pauses_only_its_own_commands_run(workspace, api, how):
    first, its_answer, its_script = held_run(workspace, api, "first")
    second, held, script = held_run(workspace, api, "second")

    first.send_signal(how)
    until(lambda: workspace.json("status", "first")["status"] == "paused")
    its_answer.release()
    first.wait()
    held.release()

    assert second.wait() == 0, second.output()
    until(lambda: not workspace.processes())
    assert [call.role for call in its_script.calls] == ["research", "write"]
    assert len(script.calls) == 3 and workspace.json("cost", "first")["unconfirmed"] == []


def held_check(workspace, api):
    held, draft = Held(), f"{workspace.folder.name}.md"
    script = api.script(f"Check {draft}", judge=held.answer)
    (workspace.folder / "prices.md").write_text(PRICES)
    (workspace.folder / draft).write_text("Team is priced at $41 a month.")
    process = workspace.start("check", draft, "--source", "prices.md", **api.env)
    until(lambda: script.of("judge") or process.poll() is not None)
    assert process.poll() is None, process.output()
    return process, held


def test_a_small_check_has_one_process_of_services_which_takes_no_other_commands_work(workspace, api):
    check, its_answer = held_check(workspace, api)
    [together] = [each for each in services(workspace) if one_process.__name__ in each.cmdline()]
    assert not any("copydesk_editor" in each.cmdline() for each in services(workspace))
    run, held, script = held_run(workspace, api, "beside")

    its_answer.release()
    assert check.wait() == 0, check.output()
    assert not alive([together])
    held.release()

    assert run.wait() == 0, run.output()
    assert [call.role for call in script.calls] == ["research", "write", "judge"]
    logged = map(json.loads, (workspace.data / "services.log").read_text().splitlines())
    own = [line for line in logged if line["pid"] == together.pid]
    assert not any(line["event"] == "task.started" and line["run_id"] == "beside" for line in own)
    stopped = [line["service"] for line in own if line["event"] == "service.stopping"]
    assert len(stopped) == 5 and {*stopped[3:]} == {"budget", "orchestrator"}
    until(lambda: not workspace.processes())


def test_documents_are_checked_side_by_side_and_ctrl_c_leaves_none_running(workspace, api):
    held, names = Held(), [f"{workspace.folder.name}-{n}.md" for n in range(3)]
    scripts = [api.script(f"Check {name}", judge=held.answer) for name in names[1:]]
    (workspace.folder / "prices.md").write_text(PRICES)
    for name in names:
        (workspace.folder / name).write_text("Team is priced at $41 a month.")
    check = workspace.start("check", *names, "--source", "prices.md", **api.env)
    until(lambda: all(script.of("judge") for script in scripts))

    check.send_signal(signal.SIGINT)

    assert check.wait() == 4, check.output()
    until(lambda: not workspace.processes())
    held.release()
    statuses = sorted(run["status"] for run in workspace.json("runs"))
    assert statuses == ["paused", "paused", "verified"]


def test_a_small_check_says_which_service_cannot_start(workspace):
    for name in ("draft.md", "prices.md", "mcp.json"):
        (workspace.folder / name).write_text(PRICES)

    done = workspace.run("check", "draft.md", "--source", "prices.md", COPYDESK_MCP_CONFIG="mcp.json")

    assert done.returncode == 2 and "The librarian cannot start." in done.stderr
    until(lambda: not workspace.processes())


ONE_FAILS_AND_ONE_LOSES_CANCELLATIONS = """
import asyncio, contextlib
from copydesk.service import app

async def run_until(service, done, wire):
    if service.name == "librarian":
        raise RuntimeError("It broke.")
    for _ in range(3):
        with contextlib.suppress(asyncio.CancelledError):
            await done.wait()

app.Service.run_until = run_until
app.serve_together({"editor": None, "librarian": None})
"""


def test_a_process_of_services_ends_with_any_one_of_them():
    done = subprocess.run(
        [sys.executable, "-c", ONE_FAILS_AND_ONE_LOSES_CANCELLATIONS],
        env={**os.environ, "COPYDESK_NATS_URL": "nats://127.0.0.1:1"},
        capture_output=True,
        text=True,
        timeout=30,
    )

    assert done.returncode == 1 and "It broke." in done.stderr


def test_each_command_spends_on_its_own_endpoint(workspace, api):
    first, held, script = held_run(workspace, api, "first")
    with FakeApi() as other:
        second = start(workspace, "second", **other.env)
        assert second.wait() == 0, second.output()
        roles = [call.role for call in other.default.calls]
    keyless = start(workspace, "third", ANTHROPIC_API_KEY="")
    assert keyless.wait() == 2 and "no credentials" in keyless.output()
    held.release()

    assert first.wait() == 0
    assert roles == [call.role for call in script.calls] == ["research", "write", "judge"]
    assert not any(question(workspace, "second") in call.text for call in api.default.calls)
    assert (
        json.loads((workspace.folder / "out" / "second" / "report.json").read_text())["status"] == "verified"
    )


def test_a_command_says_that_it_waits_for_a_frozen_server_and_ctrl_c_ends_it(workspace, api):
    process, held, _ = held_run(workspace, api, "first")
    [server] = [each for each in workspace.processes() if each.name() == "nats-server"]

    os.kill(server.pid, signal.SIGSTOP)
    until(lambda: "Waiting for the NATS server" in process.output())
    process.send_signal(signal.SIGINT)
    until(lambda: "Pausing" in process.output())
    process.send_signal(signal.SIGINT)

    assert process.wait(60) == 130
    held.release()
    until(lambda: not alive([server]) and not workspace.processes())
    assert not psutil.pid_exists(process.pid)
