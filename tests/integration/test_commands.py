"""The `copydesk` command, as a user runs it."""

import asyncio
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import nats
import pytest

from copydesk.settings import Settings
from copydesk_cli.launcher import nats_server
from copydesk_cli.launcher.stack import attach
from tests.fake_api import KEY, Hang
from tests.integration.conftest import PRICES
from tests.workspace import EXAMPLES, Workspace, alive, descendants, until

pytestmark = pytest.mark.system

VENDORS = EXAMPLES / "vendors"


def brief(workspace, question, *more):
    (workspace.folder / "prices.md").write_text(PRICES)
    return "run", question, "--pipeline", "brief", "--source", "prices.md", "--out", "out", *more


def report(workspace):
    return json.loads((workspace.folder / "out" / "report.json").read_text("utf-8"))


@pytest.mark.parametrize(
    ("arguments", "env", "reason"),
    [
        (["run", "Why?", "--source", "missing.md"], {}, "no file or folder missing.md"),
        (["run", "  ", "--source", VENDORS], {}, "question: is empty"),
        (["run", "Why?"], {}, "nothing to read"),
        (
            ["run", "Why?", "--source", VENDORS, "--budget", "-1"],
            {},
            "budget_usd: Input should be greater than 0",
        ),
        (["run", "Why?", "--source", VENDORS, "--pipeline", "nope"], {}, "no pipeline nope. Choose from"),
        (["run", "Why?", "--source", VENDORS, "--id", "a.b>"], {}, "id: use up to 64 letters"),
        (["run", "Why?", "--source", VENDORS], {"ANTHROPIC_API_KEY": ""}, "Set ANTHROPIC_API_KEY"),
        (["run", "--request", EXAMPLES / "README.md"], {}, "is not a JSON object"),
        (["runs"], {"COPYDESK_SLOTS": "many"}, "slots: Input should be a valid integer"),
        (["status", "nope"], {}, "There is no run nope"),
    ],
)
def test_bad_input_gets_one_line_and_exit_code_2(workspace, arguments, env, reason):
    result = workspace.invoke(*arguments, **env)

    assert (result.returncode, result.stdout) == (2, "")
    assert reason in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("arguments", "content", "reason"),
    [
        (["check", "--claims"], "", "given has no claims"),
        (["check", "--claims"], '{"id": 1, "claim": " ", "source": ""}', "line 1: claim: is empty"),
        (["check", "--source", VENDORS], "", "given has no sentences"),
        (["run", "--request"], "", "given is not a JSON object. Invalid JSON"),
    ],
)
def test_an_empty_file_is_named(workspace, arguments, content, reason):
    (workspace.folder / "given").write_text(content)

    result = workspace.invoke(*arguments, "given")

    assert result.returncode == 2 and reason in result.stderr and result.stderr.count("\n") == 1


def test_a_nats_server_that_is_too_old_is_named(workspace):
    old = workspace.folder / "nats-server"
    old.write_text("#!/bin/sh\necho 'nats-server: v2.1.0'\n")
    old.chmod(0o755)

    result = workspace.invoke("runs", PATH=str(workspace.folder))

    assert result.returncode == 2 and "not nats-server 2.9 or later. Install it" in result.stderr


def test_a_run_with_no_key_writes_a_report_in_any_locale_and_leaves_no_process(workspace):
    (workspace.folder / "notes.md").write_text("The β build of the Team plan costs €41 per month.", "utf-8")
    arguments = [
        "run",
        "What does the Team plan cost?",
        "--source",
        "notes.md",
        "--source",
        VENDORS,
        "--id",
        "r",
    ]
    process = workspace.start(
        *arguments, "--engine", "extractive", "--out", "out", ANTHROPIC_API_KEY="", LC_ALL="C", PYTHONUTF8="0"
    )
    until(lambda: "run.accepted" in process.output())
    family = descendants(process)

    assert process.wait() == 0, process.output()
    until(lambda: not alive(family))
    text = (workspace.folder / "out" / "report.md").read_text("utf-8")
    assert "The β build" in text and "No model wrote or judged" in text and "## References" in text
    assert [each["run_id"] for each in workspace.json("runs")] == ["r"]
    assert workspace.json("status", "r")["status"] == report(workspace)["status"] == "verified"
    assert workspace.run("resume", "r", "--out", "again", ANTHROPIC_API_KEY="").returncode == 0
    assert (workspace.folder / "again" / "report.md").read_text("utf-8") == text
    assert (workspace.data / "stack.json").stat().st_mode & 0o077 == 0


def test_after_sigkill_of_the_whole_stack_resume_finishes_the_run(workspace, api):
    hangs = iter([Hang()])
    script = api.script("What is the Team plan's price?", judge=lambda call: next(hangs, None))
    process = workspace.start(*brief(workspace, "What is the Team plan's price?", "--id", "r"))
    until(lambda: script.of("judge"))

    workspace.kill(process)
    result = workspace.run("resume", "r", "--out", "out")

    assert result.returncode == 0, result.stderr
    assert [call.role for call in script.calls] == ["research", "write", "judge", "judge"]
    cost = workspace.json("cost", "r")
    assert float(cost["cost_usd"]) >= script.bill and len(cost["unconfirmed"]) == 1


def test_ctrl_c_pauses_the_run_and_cancel_ends_it(workspace, api):
    script = api.script("What is the Team plan's cost?", write=Hang())
    process = workspace.start(*brief(workspace, "What is the Team plan's cost?", "--id", "r"))
    until(lambda: script.of("write"))
    family = descendants(process)

    process.send_signal(signal.SIGINT)
    until(lambda: "run.stopped" in process.output())
    process.send_signal(signal.SIGINT)

    assert process.wait() == 4 and "copydesk resume r" in process.output()
    until(lambda: not alive(family))
    assert workspace.run("cancel", "r").stdout == "r: cancelled\n"
    assert workspace.run("resume", "r").returncode == 1 and len(script.calls) == 2


def test_a_model_with_no_price_pauses_the_run_before_any_request(workspace, api):
    script = api.script("What will the Team plan cost?")
    (workspace.folder / ".env").write_text("COPYDESK_EDITOR_MODEL=mystery\r\n", "utf-8-sig")

    result = workspace.run(*brief(workspace, "What will the Team plan cost?"))

    assert result.returncode == 4 and "mystery has no known price" in result.stderr and not script.calls


async def test_a_plain_client_submits_and_three_checkers_share_the_work(workspace, api):
    api.script("What does the Team plan include?", delay_s=1)
    up = workspace.up("--checkers", "3", COPYDESK_SLOTS="1")
    following = workspace.start("events", "--follow")
    request = {
        "question": "What does the Team plan include?",
        "pipeline": "brief",
        "sources": [{"text": PRICES}],
    }
    audit = {**request, "statements": [{"text": "It costs $41.", "evidence": PRICES}] * 160}
    connection = await nats.connect(workspace.url)

    for payload in (
        b"not json",
        *(json.dumps(each).encode() for each in [{**request, "id": "a"}] * 2 + [audit]),
    ):
        await connection.publish("copydesk.requests", payload)
    await connection.drain()
    await asyncio.to_thread(until, lambda: following.output().count("run.stopped") == 2)

    assert "request.rejected" in following.output() and "Invalid JSON" in following.output()
    events = [json.loads(line) for line in workspace.run("events", "a", "--json").stdout.splitlines()]
    assert Counter(each["type"] for each in events)["run.accepted"] == 1
    assert (events[0]["type"], events[-1]["status"], events[-1]["schema_version"]) == (
        "run.accepted",
        "verified",
        1,
    )
    logs = [json.loads(line) for line in up.output().splitlines() if line.startswith("{")]
    checks = [each for each in logs if each["event"] == "task.finished" and each["service"] == "checker"]
    assert len({each["pid"] for each in checks}) == 3
    assert all(each["run_id"] and each["part"] and each["attempt"] and each["task_id"] for each in checks)
    assert KEY not in up.output() and workspace.url not in up.output()


def test_submit_returns_an_id_and_a_later_resume_does_the_work(workspace):
    queued = workspace.run(
        "submit", "What does Larkspur cost?", "--source", VENDORS, "--engine", "extractive"
    )

    assert queued.returncode == 0 and "No worker is running" in queued.stderr
    assert workspace.json("status", queued.stdout.strip())["status"] == "running"
    assert workspace.run("resume", queued.stdout.strip(), "--out", "out").returncode == 0
    assert any("$49" in claim["text"] for claim in report(workspace)["claims"])


BRIEF = (
    "What does the Team plan cost?",
    "--source",
    EXAMPLES / "vendors",
    "--pipeline",
    "brief",
    "--engine",
    "extractive",
)


def test_a_run_whose_reader_has_left_still_writes_its_report(workspace):
    pipe = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    words = [sys.executable, "-m", "copydesk_cli", "run", *BRIEF, "--out", "out"]
    with subprocess.Popen(words, cwd=workspace.folder, env=workspace.env, **pipe) as command:
        command.stdout.readline()
        command.stdout.close()

    assert command.returncode == 0 and (workspace.folder / "out" / "report.md").exists()


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_backup_by_root_leaves_the_folder_its_owners():
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        Path(folder).chmod(0o755)
        workspace.data.mkdir()
        os.chown(workspace.data, 12_345, 12_345)
        # Where that user can run it.
        shutil.copy(nats_server.find()[0], folder)

        done = workspace.run("backup", "all.zip", PATH=folder)

        assert done.returncode == 0, done.stderr
        assert {path.stat().st_uid for path in workspace.data.rglob("*")} == {12_345}


async def test_the_store_is_on_the_disk_before_a_command_ends(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))

    async with attach(Settings(data_dir=tmp_path)) as stack:
        await stack.client.upload("a.md", b"Keep me.")
        synced.clear()

    [block] = [path for path in tmp_path.rglob("*.blk") if b"Keep me." in path.read_bytes()]
    assert (
        block.stat().st_ino in synced or '"sync_interval": "always"' in (tmp_path / "nats.conf").read_text()
    )


def test_deleting_a_run_takes_its_sources_names_out_of_the_log(workspace):
    (workspace.folder / "layoffs.pdf").write_bytes(b"Not a PDF")
    workspace.run("run", *BRIEF, "--source", "layoffs.pdf", "--id", "gone")
    assert "layoffs" in (log := workspace.data / "services.log").read_text()

    assert workspace.run("delete", "gone", "--now").returncode == 0

    assert "layoffs" not in log.read_text()
