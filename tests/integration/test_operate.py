"""Dead letters, deletion, and backup and restore, through the real command."""

import asyncio
import io
import json
import threading
import zipfile
from datetime import UTC, datetime

import pytest

from copydesk.bus import subjects
from copydesk.bus.connection import MAX_INLINE_BYTES, MissingBlob
from copydesk.client import BadInput, NoSuchRun, Refused
from copydesk.contracts.budget import ZERO
from copydesk.contracts.commands import Cancel
from copydesk.contracts.request import ResearchRequest
from copydesk.contracts.tasks import DeadLetter
from copydesk_budget.ledger import Ledger
from copydesk_cli.storage import backups, deletion, erasure, store
from tests.fake_api import Status
from tests.in_process import whole_stack
from tests.workspace import Workspace, until

pytestmark = pytest.mark.system

PRICES = "The Team plan costs $41 per month. The Team plan includes 1,200 build minutes."


@pytest.fixture(scope="module")
def stack(api, tmp_path_factory):
    """Its own, since these tests delete things."""
    folder = tmp_path_factory.mktemp("operate")
    (folder / "pipelines").mkdir()
    with (
        Workspace(folder, **api.env, COPYDESK_PIPELINES_DIR=str(folder / "pipelines")) as workspace,
        whole_stack(workspace, api),
    ):
        yield workspace


def request(run_id, *sources, **fields):
    return ResearchRequest(
        id=run_id,
        question=f"What does the Team plan cost, {run_id}?",
        sources=sources or [{"name": "prices.md", "text": PRICES}],
        **{"pipeline": "brief", "engine": "extractive", **fields},
    )


async def finish(client, asked):
    return await client.wait(await client.submit(asked))


async def everything(client):
    return b"".join([each.data for stream in store.STREAMS async for each in client.bus.read(stream, ">")])


async def test_a_rejected_request_is_listed_shown_and_replayed_once_its_cause_is_mended(stack, client):
    sent = request("mended", pipeline="late").model_dump_json().encode()
    await client.bus.js.publish(subjects.REQUESTS, sent)
    [letter] = until(lambda: stack.json("dead", "list", "mended"))
    assert "There is no pipeline late" in letter["reason"]
    assert stack.run("dead", "show", letter["number"]).stdout.encode() == sent

    (stack.folder / "pipelines/late.yaml").write_text("extends: brief\n")
    replayed = stack.run("dead", "replay", letter["number"])

    assert replayed.returncode == 0, replayed.stderr
    assert await store.dead_letters(client.bus) == {}
    async for _, event in client.events("mended", follow=True):
        if event.type == "run.stopped":
            break
    assert event.status == "verified"


async def test_replaying_a_dead_task_resumes_its_run_and_keeps_a_letter_that_has_none(api, stack, client):
    asked = request("revived", engine="claude")
    script = api.script(asked.question, any=Status(401))
    assert (await finish(client, asked)).status == "paused"
    for run_id in ("revived", "gone"):
        payload = await client.bus.put_blob(b"{}")
        letter = DeadLetter(subject=subjects.EDITOR_TASKS, reason="Crashed.", payload=payload, run_id=run_id)
        await client.bus.publish(subjects.DEAD, letter)
    script.roles.clear()

    replayed = stack.run("dead", "replay", "--all")

    assert replayed.returncode == 1 and "gone does not exist" in replayed.stderr
    assert [each.run_id for each in (await store.dead_letters(client.bus)).values()] == ["gone"]
    assert (await client.wait("revived")).status == "verified"


async def test_deleting_a_run_leaves_none_of_its_text_and_all_that_another_run_uses(stack, client):
    shared = await client.upload("prices.md", PRICES.encode())
    own = await client.upload("secret.md", b"The Team plan has the code name Marmalade.")
    large = {"name": "large.md", "text": "Marmalade. The Team plan costs little.".ljust(MAX_INLINE_BYTES)}
    await finish(client, request("old", shared, own, large))
    await finish(client, request("old-2", shared))
    waiting = await client.upload("next.md", b"Uploaded for a request that is still to come.")
    kept = await client.report("old-2")
    assert b"Marmalade" in await everything(client)

    assert "--now" in stack.run("delete", "old").stderr
    deleted = stack.run("delete", "old", "--now")

    assert deleted.returncode == 0, deleted.stderr
    assert b"Marmalade" not in await everything(client)
    with pytest.raises(NoSuchRun):
        await client.status("old")
    assert await client.report("old-2") == kept
    assert await client.bus.get_blob(shared.upload) and await client.bus.get_blob(waiting.upload)
    # The orchestrator still had the run in memory.
    await client.bus.publish(subjects.commands("old"), Cancel())
    async for each in client.events("old", follow=True):
        assert each.event.reason == "There is no run old."
        break


def holding(stack, words):
    """The data folder's files that have these words."""
    return [path for path in stack.data.rglob("*") if path.is_file() and words in path.read_bytes()]


async def test_deleting_leaves_no_trace_in_the_folder_of_a_question_a_reply_or_a_searched_file(stack, client):
    await finish(client, request("stays"))
    secret = {"name": "a.md", "text": "The Team plan costs $41 per month in Quokkaland."}
    await finish(
        client,
        request("private", secret, engine="claude").model_copy(
            update={"question": "What does the Team plan cost in Quokkaland?"}
        ),
    )
    await finish(client, request("stays-too"))
    (stack.folder / "searched.md").write_text("The wombat plan is secret.")
    assert "wombat" in stack.run("search", "secret", "--source", "searched.md").stdout
    assert holding(stack, b"Quokkaland") and holding(stack, b"wombat")
    kept = await client.runs(words="stays")

    assert stack.run("delete", "private", "--now").returncode == 0

    assert holding(stack, b"Quokkaland") == holding(stack, b"wombat") == []
    assert await client.runs(words="stays") == kept and len(kept) == 2


async def test_a_file_that_is_uploaded_again_outlasts_the_run_that_had_it(stack, client):
    data = b"The Team plan costs $43 per month."
    await finish(client, request("first-user", await client.upload("a.md", data)))
    again = await client.upload("a.md", data)

    assert "uploaded again" in stack.run("delete", "first-user", "--now").stderr
    assert (await finish(client, request("second-user", again))).status == "verified"

    assert stack.run("delete", "second-user", "--now").returncode == 0
    with pytest.raises(Refused, match="no longer stored"):
        await client.submit(request("third-user", again, {"name": "b.md", "text": PRICES}))


async def test_a_reused_id_inherits_no_folder(stack, client):
    def weekly(folder, price):
        (stack.folder / folder).mkdir()
        (stack.folder / folder / f"{folder}.md").write_text(f"The Team plan costs ${price} per month.")
        options = ("--pipeline", "brief", "--engine", "extractive", "--id", "weekly")
        assert stack.run("run", "What does the Team plan cost?", "--source", folder, *options).returncode == 0

    weekly("acme", 77)
    noted = (note := stack.data / "origins" / "weekly.json").read_bytes()
    stack.run("delete", "weekly", "--now")
    assert not note.exists()
    # As it would be if the run had been deleted from another machine.
    note.write_bytes(noted)
    weekly("globex", 55)

    assert stack.run("refresh", "weekly", "--id", "weekly-2").returncode == 0
    assert [source.uri for source in (await client.report("weekly-2")).sources] == ["globex.md"]


async def test_a_runs_answers_go_with_it_since_they_hold_its_sources(stack, client):
    await finish(client, request("asked", {"name": "a.md", "text": "The Team plan costs $41 in Numbatia."}))
    for earlier, answer in (("asked", "answer"), ("answer", "further")):
        assert stack.run("ask", earlier, "What does the Team plan cost?", "--id", answer).returncode == 0

    deleted = stack.run("delete", "asked", "--now")

    assert sorted(deleted.stdout.splitlines()) == ["answer: deleted", "asked: deleted", "further: deleted"]
    assert holding(stack, b"Numbatia") == [] and "Not erased" not in deleted.stderr


async def test_a_cache_that_was_not_cleared_fails_the_deletion(stack, client, monkeypatch):
    async def answer(ping):
        await ping.respond(b"ready")

    await finish(client, request("cached"))
    monkeypatch.setattr(erasure, "_CLEARING_S", 1)
    # A librarian that is up, and never confirms.
    deaf = await client.bus.client.subscribe(subjects.ping("librarian"), cb=answer)
    await client.bus.client.flush()

    deleted = await asyncio.to_thread(stack.invoke, "delete", "cached", "--now")

    await deaf.unsubscribe()
    assert deleted.returncode == 1 and "Not erased yet: the cache of 1 librarian" in deleted.stderr


async def test_a_deletion_says_so_when_queued_work_keeps_it_from_erasing_a_file(stack, client):
    waiting = await client.bus.js.publish("copydesk.tasks.nobody", b"{}")
    await finish(client, request("beside-work", {"name": "a.md", "text": f"{PRICES} So says Dunnartia."}))

    busy = stack.run("delete", "beside-work", "--now")
    await erasure.erase_one(client.bus, subjects.TASKS_STREAM, waiting.seq)
    idle = stack.run("delete", "--older-than", 36500)

    assert "Not erased yet" in busy.stderr and "Not erased" not in idle.stderr
    assert (busy.returncode, idle.returncode) == (1, 0)
    assert holding(stack, b"Dunnartia") == []


async def test_a_backup_that_a_deletion_overlaps_is_refused(stack, client):
    class Interrupted(io.BytesIO):
        def write(self, data):
            if not self.getvalue():
                assert stack.run("delete", "halved", "--now").returncode == 0
            return super().write(data)

    await finish(client, request("halved"))

    with pytest.raises(BadInput, match="being deleted"):
        await backups.save(client.bus, Interrupted())


async def test_a_blob_that_only_a_spilled_message_or_a_dead_letter_names_is_kept(client):
    inner, buried, loose = [await client.upload("a.md", each) for each in (b"inner", b"buried", b"loose")]
    await finish(client, request("spilt", {"name": "b.md", "text": PRICES.ljust(MAX_INLINE_BYTES)}, inner))
    payload = await client.bus.put_blob(request("buried", buried).model_dump_json().encode())
    await client.bus.publish(
        subjects.DEAD, DeadLetter(subject=subjects.REQUESTS, reason="No.", payload=payload)
    )

    swept = await deletion.sweep(client.bus, {inner.upload, buried.upload, loose.upload, payload}, set())

    assert (swept.files, swept.size) == (1, 5)
    with pytest.raises(MissingBlob):
        await client.bus.get_blob(loose.upload)


async def test_a_backup_in_mid_run_is_restored_and_resumed_without_repeating_a_finished_call(
    api, stack, client, workspace
):
    judging, backed_up = threading.Event(), threading.Event()

    def judge(call):
        judging.set()
        backed_up.wait(120)

    asked = request("midway", engine="claude")
    script = api.script(asked.question, judge=judge)
    await finish(client, request("before"))
    report = await client.report("before")
    await client.submit(asked)
    await asyncio.to_thread(judging.wait, 120)
    file = stack.folder / "backup.zip"
    saved, refused = stack.run("backup", file), stack.run("delete", "before", "midway", "--now")
    backed_up.set()
    await client.wait("midway")
    assert saved.returncode == 0 and file.stat().st_mode & 0o077 == 0, saved.stderr
    assert refused.returncode == 2 and "midway is running" in refused.stderr
    assert await client.report("before") == report
    calls = len(script.calls)

    restored = workspace.run("restore", file)
    assert "copydesk resume midway" in restored.stdout, restored.stderr
    with whole_stack(workspace, api):
        resumed = workspace.run("resume", "midway")

        assert resumed.returncode == 0, resumed.stderr
        assert [call.role for call in script.calls[calls:]] == ["judge"]
        async with workspace.connect() as copy:
            assert await copy.report("before") == report
            cost = await copy.cost("midway")
        again = workspace.run("restore", file)
    assert cost.spent_usd - cost.unconfirmed_usd == script.bill - script.calls[calls - 1].usd
    assert len(cost.unconfirmed) == 1
    assert "overwrites none" in again.stderr


async def test_deleting_every_old_run_does_not_lower_the_days_spend(api, stack, client):
    asked = request("unsettled", engine="claude", budget_usd="0.0001")
    assert (await finish(client, asked)).status == "paused"
    if not any([(await client.cost(each.run_id)).spent_usd for each in await client.runs()]):
        await finish(client, request("paid", engine="claude"))
    wrong = [{"text": "It costs $14.", "evidence": "It costs $41."}]
    assert (
        await finish(client, request("checked", pipeline="audit", statements=wrong))
    ).status == "needs_review"
    before, after = Ledger(client.bus), Ledger(client.bus)
    await before.open()

    unasked = stack.run("delete", "--older-than", 0, "--now")
    deleted = stack.run("delete", "--older-than", 0, "--now", "--yes")

    assert unasked.returncode == 2 and "--yes" in unasked.stderr
    assert [each.run_id for each in await client.runs()] == ["unsettled"], deleted.stderr
    await after.open()
    assert after.totals.days == before.totals.days and after.totals.days[datetime.now(UTC).date()] > ZERO
    assert (await after.statement("midway")).spent_usd == ZERO


@pytest.mark.parametrize("harm", ["cut short", "one byte changed", "another zip"])
async def test_a_damaged_backup_is_refused_before_the_server_is_touched(client, tmp_path, harm):
    file = tmp_path / "backup.zip"
    with file.open("wb") as output:
        manifest = await backups.save(client.bus, output)
    assert backups.inspect(file) == manifest
    data = bytearray(file.read_bytes())
    data[200] ^= harm == "one byte changed"
    file.write_bytes(data[:-100] if harm == "cut short" else data)
    if harm == "another zip":
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("manifest.json", json.dumps({"name": "something else"}))

    with pytest.raises(BadInput, match="is damaged"):
        backups.inspect(file)


async def test_a_message_that_the_server_kept_after_its_ack_does_not_hold_up_erasure(client):
    js = client.bus.js
    await js.add_stream(name="KEPT", subjects=["kept.*"])
    pulls = await js.pull_subscribe("kept.work", "worker")
    for text in (b"handled", b"waiting"):
        await js.publish("kept.work", text)
    [handled] = await pulls.fetch(1)
    await handled.ack_sync()

    emptied = await erasure.drop_handled(client.bus, "KEPT")

    state = (await js.stream_info("KEPT")).state
    await js.delete_stream("KEPT")
    assert (emptied, state.messages, state.first_seq) == (False, 1, 2)
