import asyncio
import itertools
import json
import shutil
import threading
from dataclasses import dataclass

import pytest

from copydesk.contracts.request import ResearchRequest
from tests import fake_model as model
from tests.fake_api import FakeApi
from tests.in_process import services
from tests.workspace import EXAMPLES, Workspace

PRICES = (
    "The Team plan costs $41 per month. The Team plan includes 1,200 build minutes. Support answers by email."
)
_numbers = itertools.count(1)


def writing(*sentences):
    return {"heading": "Findings", "paragraphs": [{"sentences": list(sentences)}]}


def judging(fails):
    return lambda call: model.result(call, model.judge(call.prompt, fails))


def texts(call):
    """The draft's claims that a judge was asked about."""
    return [claim["text"] for claim in model.drafted(call.prompt)]


class Held:
    """An answer that the fake keeps back until the test lets it go."""

    def __init__(self):
        self._arrived, self._released = threading.Event(), threading.Event()

    def answer(self, call):
        self._arrived.set()
        self._released.wait()

    async def arrival(self):
        assert await asyncio.to_thread(self._arrived.wait, 90)

    def release(self):
        self._released.set()


@pytest.fixture
def held():
    yield (answer := Held())
    answer.release()


@pytest.fixture(scope="session")
def api():
    with FakeApi() as fake:
        yield fake


def _furnished(api, folder):
    shutil.copytree(EXAMPLES / "pipelines", folder / "pipelines")
    (folder / "pipelines" / "panel.yaml").write_text(
        "extends: brief\ndomains: [facts, grammar, style, seo]\n"
    )
    hasty = "extends: brief\nstages: [{name: research, timeout_s: 1}, write]\n"
    (folder / "pipelines" / "hasty.yaml").write_text(hasty)
    for name, stages in {
        "polished": "research, write, polish",
        "stitched": "research, write, stitch",
        "finished": "research, write, stitch, polish",
        "priced": "plan, research, write",
    }.items():
        (folder / "pipelines" / f"{name}.yaml").write_text(f"extends: brief\nstages: [{stages}]\n")
    # These have their parts checked apart, and a summary that rests on them, as earlier releases' runs do.
    for name in ("general", "tech-comparison"):
        stages = "plan, research, summarize, structure, write, stitch, polish"
        definition = f"extends: {name}\nfollow_ups: 2\nstages: [{stages}]\n"
        (folder / "pipelines" / f"{name}-in-parts.yaml").write_text(definition)
    env = {
        **api.env,
        "COPYDESK_PIPELINES_DIR": str(folder / "pipelines"),
        "COPYDESK_COLLECTIONS": json.dumps(
            {"vendors": str(EXAMPLES / "vendors"), "dossier": str(EXAMPLES / "dossier")}
        ),
        "COPYDESK_ALLOW_HOSTS": "127.0.0.1,docs.wrenbox.localhost,finch.localhost,forum.localhost",
    }
    return Workspace(folder, **env)


@pytest.fixture(scope="session")
def stack(api, tmp_path_factory):
    """One `copydesk up`, which most tests share. Its editor, checker and model are in this process."""
    with _furnished(api, tmp_path_factory.mktemp("stack")) as workspace:
        workspace.process = workspace.up("--editors", 0, "--checkers", 0)
        with services(workspace, api, "editor", "checker"):
            yield workspace


@pytest.fixture(scope="session")
def sdk_stack(api, tmp_path_factory):
    """A `copydesk up` whose model calls go through the real SDK, for the tests that are marked `sdk`."""
    with _furnished(api, tmp_path_factory.mktemp("sdk-stack")) as workspace:
        workspace.process = workspace.up()
        yield workspace


@pytest.fixture
def workspace(api, tmp_path):
    """A workspace of the test's own, with nothing running."""
    with Workspace(tmp_path, **api.env) as own:
        yield own


@pytest.fixture
def used_stack(request):
    return request.getfixturevalue("sdk_stack" if request.node.get_closest_marker("sdk") else "stack")


@pytest.fixture
async def client(used_stack):
    async with used_stack.connect() as connected:
        yield connected


@dataclass
class Finished:
    id: str
    script: object
    report: object
    events: list

    def of(self, event_type):
        return [each for each in self.events if each.type == event_type]

    def claim(self, words):
        return next(each for each in self.report.claims if words in each.text)


@pytest.fixture
def settle(client):
    """Wait for a run to come to rest, and read it."""

    async def read(run_id, script=None):
        await client.wait(run_id)
        events = [each.event async for each in client.events(run_id)]
        return Finished(run_id, script, await client.report(run_id), events)

    return read


@pytest.fixture
def research(api, client, settle):
    """Run a request, by default a brief on PRICES. Other keywords script the fake."""

    async def run(request=None, **behaviour):
        fields = {"pipeline": "brief", "sources": [{"name": "prices.md", "text": PRICES}], **(request or {})}
        # The fake knows a run by its question, so each gets its own run of question marks.
        question = fields.get("question", "What does the Team plan cost") + "?" * next(_numbers)
        script = api.script(question, **behaviour)
        return await settle(await client.submit(ResearchRequest(**{**fields, "question": question})), script)

    return run
