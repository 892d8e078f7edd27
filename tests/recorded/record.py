"""Records what a release stores, for later releases to open.

In that release's checkout, with its Python and the oldest nats-server:

    PYTHONPATH=. python /path/to/record.py NAME [stopped|reviews|continued|sources]...

Record a set whenever a release changes what is stored, and keep the earlier ones. A bundle's `report.json`
is what later releases must still say of its run.
"""

import asyncio
import json
import sys
import tarfile
import tempfile
import threading
from pathlib import Path
from urllib.parse import urlsplit

from copydesk.contracts.ask import Ask
from copydesk.contracts.commands import AddAnswer, AddSources, Decide, Undo
from copydesk.contracts.request import Refresh, ResearchRequest, Statement
from tests import fake_model as model
from tests.chaos.rig import until
from tests.chaos.workload import Workload
from tests.fake_api import KEY, FakeApi
from tests.unit.readers.samples import pdf, put
from tests.workspace import EXAMPLES, Workspace

HERE = Path(__file__).parent
QUEUES = "Larkspur is a hosted job queue. Quillon is a self-hosted job queue. It has no audit log."
REVENUE = "Item (in millions of dollars),2024,2023\nRevenue,55,50\nNet income,12,9\n"
MEMO = (
    "Larkspur is a hosted job queue.",
    "Quillon is not a self-hosted job queue.",
    "Revenue was less than $55 million in 2024.",
    "Revenue was $50 million in 2023.",
    "Net income was $14 million in 2024.",
)
PAGE = """<title>Ferries</title><p>The Skua ferry costs $18 for each crossing.</p><p>(in thousands)</p>
<table><tr><th></th><th>2023</th><th>2022</th></tr>
<tr><td>Crossings</td><td>120</td><td>95</td></tr></table>"""


def record_stopped(name, workspace, api):
    """Leaves revised-1 verified, disputed-2 in review, capped-3 out of money and searching-4 in mid-call."""

    async def work():
        up, never = workspace.up(), threading.Event()
        async with workspace.connect() as client:
            workload = Workload(api, client)
            for kind, status in (("revised", "verified"), ("disputed", "needs_review"), ("capped", "paused")):
                assert (await client.wait((await workload.submit(kind)).id)).status == status
            first = len(workload.calls) + 1
            workload.gate = lambda _: len(workload.calls) > first and never.wait()
            await workload.submit("searching")
            await until(lambda: len(workload.calls) > first, "the task's second call has begun")
        workspace.kill(up)

    asyncio.run(work())
    _archive(workspace, f"{name}-stopped")


def record_reviews(name, workspace, api):
    """Reviewed, refreshed, asked and checked runs, with a bundle of each and a backup of all."""
    _bundle_all(workspace, asyncio.run(_review(workspace, api)))
    formats = [f"--format={name}" for name in ("md", "html", "docx", "pdf")]
    _run(workspace, "report", "accepted", "--bundle", "--publish", *formats, "--out", "bundles/published")
    _run(workspace, "backup", "backup.zip")
    _archive(workspace, f"{name}-reviews", "bundles", "backup.zip")


def record_continued(name, workspace, api):
    """The first release's runs, taken further by this one, so that their logs change format midway."""
    with tarfile.open(HERE / "format1-reviews.tar.xz") as archive:
        archive.extractall(workspace.data, filter="data")

    async def work():
        workspace.up()
        async with workspace.connect() as client:
            await _decide(client, "plain", claim="p1.c3", action="drop")
            await _decide(client, "accepted", claim="p1.c3", action="drop")
            await _decide(client, "failed", item="r1", action="accept")
            await _decide(client, "conflict", id="wrong", item="r1", action="accept")
            await _send(client, "conflict", Undo(decision="wrong"))
            await _send(client, "chosen", AddSources(sources=_prices(79)))
            return [view.run_id for view in await client.runs()]

    _bundle_all(workspace, asyncio.run(work()))
    _archive(workspace, f"{name}-continued", "bundles")


def record_sources(name, workspace, _api):
    """A finished run on files. The files are in the archive too."""
    _write_files(files := workspace.folder / "files")
    workspace.env["COPYDESK_COLLECTIONS"] = json.dumps({"kept": str(files / "kept")})
    sources = ["--source", files / "uploads", "--source", "collection:kept"]
    _run(workspace, "run", "What does a ferry cost?", *sources, "--engine", "extractive", "--id", "ferries")
    with tarfile.open(HERE / "sources" / f"{name}.tar.xz", "w:xz") as archive:
        archive.add(workspace.data / "jetstream", "data/jetstream", filter=_anonymous)
        archive.add(files, "files", filter=_anonymous)


async def _review(workspace, api):
    async def run(name, roles=None, **fields):
        question = f"{fields.pop('question', 'What does the Larkspur Team plan cost?')} ({name})"
        api.script(question, **(roles or {}))
        await client.wait(await client.submit(ResearchRequest(id=name, question=question, **fields)))

    def fail_the_log(call):
        return model.result(call, model.judge(call.prompt, lambda claim: "audit" in claim["text"]))

    workspace.up()
    async with workspace.connect() as client:
        queues = {
            "question": "Which job queue has no audit log?",
            "sources": [{"name": "q.md", "text": QUEUES}],
        }
        cut = {"plan": _plan, "polish": {"changes": [{"id": "p2.c3", "text": ""}]}}
        await run("polished", cut, **queues)
        await run("plain", pipeline="brief", **queues)
        for name in ("failed", "accepted"):
            await run(name, {"judge": fail_the_log}, pipeline="brief", **queues)
        await _decide(client, "accepted", item="r1", action="accept")
        await run("refreshed", {"judge": fail_the_log}, refresh=Refresh(of="accepted"), **queues)
        await run("conflict", pipeline="brief", sources=_prices(49, 59, 69), engine="extractive")
        await run("chosen", pipeline="brief", sources=_prices(49, 59))
        await _decide(client, "chosen", item="r1", action="choose", text="59.md")
        vendors = [
            {"name": str(path.relative_to(EXAMPLES / "vendors")), "text": path.read_text("utf-8")}
            for path in sorted((EXAMPLES / "vendors").glob("*/*"))
        ]
        demo = {"subjects": ["Larkspur", "Ottermill", "Quillon"], "sources": vendors, "engine": "extractive"}
        await run(
            "edited", question="Which job queue suits a small team?", pipeline="tech-comparison", **demo
        )
        cell = next(each for each in (await client.report("edited")).claims if each.basis)
        await _decide(client, "edited", claim=cell.basis[0], action="edit", text="It never loses a job.")

        await run("undone", {"judge": fail_the_log}, pipeline="brief", **queues)
        await _decide(client, "undone", id="wrong", item="r1", action="drop")
        await _send(client, "undone", Undo(decision="wrong", reason="It was the wrong sentence."))
        await run("overridden", pipeline="brief", sources=_prices(49))
        wording = {"text": "The Larkspur Team plan costs $14 per month.", "reason": "They told us so."}
        await _decide(client, "overridden", claim="p1.c2", action="edit", **wording)
        await run("awaiting", approve_plan=True, pipeline="brief", **queues)
        for name, engine in (("extended", "claude"), ("quoted", "extractive")):
            await run(name, pipeline="brief", engine=engine, sources=[*_prices(49), *queues["sources"]])
            await client.ask(name, Ask(id=f"{name}-answer", question="Which job queue has no audit log?"))
            await _send(client, name, AddAnswer(answer=f"{name}-answer"))
        await run(
            "repriced",
            refresh=Refresh(of="quoted"),
            engine="extractive",
            sources=[{**_prices(52)[0], "name": "49.md"}, *queues["sources"]],
        )
        memo = {
            "pipeline": "audit",
            "statements": [Statement(text=text) for text in MEMO],
            "sources": [*queues["sources"], {"name": "revenue.csv", "text": REVENUE}],
        }
        await run("checked", question="Check the memo", **memo)
        await run("checked-no-judge", question="Check the memo", engine="extractive", **memo)
        return [view.run_id for view in await client.runs() if view.status != "paused"]


async def _decide(client, run_id, **fields):
    if claim := fields.get("claim"):
        report = await client.report(run_id)
        fields["draft"] = report.drafts[report.claim[claim].part]
    await _send(client, run_id, Decide(by="reviewer", **fields))


async def _send(client, run_id, command):
    await client.send(run_id, command)
    await client.wait(run_id)


def _prices(*amounts):
    return [{"name": f"{n}.md", "text": f"The Larkspur Team plan costs ${n} per month."} for n in amounts]


def _plan(call):
    question = {"text": "Which job queue has no audit log?"}
    return {
        "parts": [
            {"title": f"The {n} SLA", "goal": "G", "questions": [question]} for n in ("99.9%", "B", "C")
        ]
    }


def _write_files(folder):
    lines = [
        "The Petrel ferry costs $41 for each crossing of the",
        "sound and it sails at the same hour on every day of",
    ]
    lines += [
        "the year unless the harbour master has closed the",
        "northern pier because of the wind or of the ice.",
    ]
    numbered = "".join(
        put(40, 700 - 14 * n, str(n + 7)) + put(72, 700 - 14 * n, each) for n, each in enumerate(lines)
    )
    for name in ("uploads", "kept"):
        (folder / name).mkdir(parents=True)
    (folder / "uploads" / "draft.pdf").write_bytes(pdf(numbered))
    (folder / "uploads" / "tern.md").write_text("The Tern ferry costs $29 for each crossing.")
    (folder / "kept" / "skua.html").write_text(PAGE)


def _run(workspace, *arguments):
    result = workspace.run(*arguments)
    assert result.returncode == 0, result.stderr


def _bundle_all(workspace, run_ids):
    for run_id in run_ids:
        _run(workspace, "report", run_id, "--bundle", "--out", f"bundles/{run_id}")


def _anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def _archive(workspace, name, *names):
    secrets = (KEY, urlsplit(workspace.url).username, workspace.folder, Path.cwd(), Path.home())
    workspace.__exit__()
    kept = [workspace.data / "jetstream", *(workspace.folder / name for name in names)]
    files = [file for path in kept for file in (path, *path.rglob("*")) if file.is_file()]
    stored = b"".join(file.read_bytes() for file in files)
    for secret in secrets:
        assert str(secret).encode() not in stored, "the store holds a secret or a path of this machine"
    with tarfile.open(HERE / f"{name}.tar.xz", "w:xz") as archive:
        for path in kept:
            archive.add(path, path.name, filter=_anonymous)


if __name__ == "__main__":
    recorders = {
        "stopped": record_stopped,
        "reviews": record_reviews,
        "continued": record_continued,
        "sources": record_sources,
    }
    for kind in sys.argv[2:] or recorders:
        with tempfile.TemporaryDirectory() as folder, FakeApi() as api, Workspace(folder, **api.env) as space:
            recorders[kind](sys.argv[1], space, api)
