"""Records reviewed runs as this version leaves them: python -m tests.recorded.record_reviews NAME

The archive has the data folder, and a bundle of each run. Its `report.json` is what later releases must give.
"""

import asyncio
import sys
import tempfile

from copydesk.contracts.commands import Decide
from copydesk.contracts.request import Refresh, ResearchRequest
from tests import fake_model as model
from tests.fake_api import FakeApi
from tests.recorded.record import archive
from tests.workspace import EXAMPLES, Workspace

QUEUES = "Larkspur is a hosted job queue. Quillon is a self-hosted job queue. It has no audit log."


def _prices(*amounts):
    return [{"name": f"{n}.md", "text": f"The Larkspur Team plan costs ${n} per month."} for n in amounts]


def _plan(call):
    question = {"text": "Which job queue has no audit log?"}
    return {
        "parts": [
            {"title": f"The {n} SLA", "goal": "G", "questions": [question]} for n in ("99.9%", "B", "C")
        ]
    }


async def _work(workspace, api):
    async def run(name, roles=None, **fields):
        question = f"{fields.pop('question', 'What does the Larkspur Team plan cost?')} ({name})"
        api.script(question, **(roles or {}))
        await client.wait(await client.submit(ResearchRequest(id=name, question=question, **fields)))

    async def decide(name, **fields):
        if claim := fields.get("claim"):
            fields["draft"] = (await client.report(name)).drafts[claim.partition(".")[0]]
        await client.send(name, Decide(by="reviewer", **fields))
        await client.wait(name)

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
        await decide("accepted", item="r1", action="accept")
        await run("refreshed", {"judge": fail_the_log}, refresh=Refresh(of="accepted"), **queues)
        await run("conflict", pipeline="brief", sources=_prices(49, 59, 69), engine="extractive")
        await run("chosen", pipeline="brief", sources=_prices(49, 59))
        await decide("chosen", item="r1", action="choose", text="59.md")
        vendors = [
            {"name": str(path.relative_to(EXAMPLES / "vendors")), "text": path.read_text("utf-8")}
            for path in sorted((EXAMPLES / "vendors").glob("*/*"))
        ]
        demo = {"subjects": ["Larkspur", "Ottermill", "Quillon"], "sources": vendors, "engine": "extractive"}
        await run(
            "edited", question="Which job queue suits a small team?", pipeline="tech-comparison", **demo
        )
        cell = next(each for each in (await client.report("edited")).claims if each.basis)
        await decide("edited", claim=cell.basis[0], action="edit", text="It never loses a job.")
        return [each.run_id for each in await client.runs()]


def record(name):
    with tempfile.TemporaryDirectory() as folder, FakeApi() as api:
        with Workspace(folder, **api.env) as workspace:
            for run_id in asyncio.run(_work(workspace, api)):
                workspace.run("report", run_id, "--bundle", "--out", f"bundles/{run_id}")
            every_format = [f"--format={each}" for each in ("md", "html", "docx", "pdf")]
            workspace.run(
                "report", "accepted", "--bundle", "--publish", *every_format, "--out", "bundles/published"
            )
        archive(workspace, name, "bundles")


if __name__ == "__main__":
    record(sys.argv[1])
