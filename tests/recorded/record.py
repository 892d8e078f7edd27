"""Records a data folder as this version leaves it: python -m tests.recorded.record NAME

Record one for each release that changes what is stored, on the oldest nats-server, and keep the earlier ones.
"""

import asyncio
import sys
import tarfile
import tempfile
import threading
from pathlib import Path
from urllib.parse import urlsplit

from tests.chaos.rig import until
from tests.chaos.workload import Workload
from tests.fake_api import KEY, FakeApi
from tests.workspace import Workspace

HERE = Path(__file__).parent


async def _work(workspace, api):
    """Leaves revised-1 verified, disputed-2 in review, capped-3 out of money and searching-4 in mid-call."""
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


def _anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def archive(workspace, name, *folders):
    kept = [workspace.data / "jetstream", *(workspace.folder / each for each in folders)]
    stored = b"".join(each.read_bytes() for folder in kept for each in folder.rglob("*") if each.is_file())
    for private in (KEY, urlsplit(workspace.url).username, workspace.folder, HERE.parents[1], Path.home()):
        assert str(private).encode() not in stored, "the store holds a secret or a path of this machine"
    with tarfile.open(HERE / f"{name}.tar.xz", "w:xz") as packed:
        for folder in kept:
            packed.add(folder, folder.name, filter=_anonymous)


def record(name):
    with tempfile.TemporaryDirectory() as folder, FakeApi() as api, Workspace(folder, **api.env) as workspace:
        asyncio.run(_work(workspace, api))
        archive(workspace, name)


if __name__ == "__main__":
    record(sys.argv[1])
