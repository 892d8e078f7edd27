"""Services in the test's own process, on a real server, and a model that answers them without the SDK."""

import asyncio
import contextlib
import json
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from copydesk.contracts.budget import Usage
from copydesk.llm.billing import RequestFailed, failure_kind
from copydesk.llm.model import ModelReply
from copydesk.service.app import Service
from copydesk_budget import wiring as budget
from copydesk_checker import wiring as checker
from copydesk_cli.launcher import nats_server
from copydesk_editor import wiring as editor
from copydesk_librarian import wiring as librarian
from copydesk_orchestrator import wiring as orchestrator
from tests.fake_api import Call, Cut, Hang, Prose, Status, Truncated


class ScriptedModel:
    """Answers from a `FakeApi`'s scripts and bills them, as its server does through the SDK."""

    def __init__(self, api):
        self._api = api

    async def prepare(self, model):
        """It needs no credentials."""

    async def send(self, request):
        body = {
            "model": request.model,
            "max_tokens": request.max_tokens,
            "system": request.system,
            "messages": [{"role": "user", "content": request.content}],
            "tools": [{"name": "StructuredOutput", "input_schema": request.schema}],
        }
        call = Call(json.dumps(body, ensure_ascii=False).encode())
        # In a thread, since a script may hold its answer back.
        script = await asyncio.to_thread(self._api.take, call)
        answer = call.answer
        if isinstance(answer, Status):
            message = f"The API refused {request.model} with status {answer.code}."
            raise RequestFailed(failure_kind(answer.code), message, Usage(), answer.code)
        tokens = script.charge(call)
        usage = Usage(
            cache_read_tokens=tokens.pop("cache_read_input_tokens"),
            cache_write_tokens=tokens.pop("cache_creation_input_tokens"),
            **tokens,
        )
        await asyncio.sleep(request.timeout_s if isinstance(answer, Hang) else script.delay_s)
        if isinstance(answer, Cut | Hang):
            raise RequestFailed("transient", f"The answer from {request.model} broke off.", None)
        call.finished = time.monotonic()
        return ModelReply(
            usage=usage,
            answer=json.loads(json.dumps(answer)) if isinstance(answer, dict) else None,
            refused=isinstance(answer, Prose) and answer.stop_reason == "refusal",
            truncated=isinstance(answer, Truncated),
        )


class Services:
    """Each keyword names a service and gives its wiring. They get a thread, as a test may block."""

    def __init__(self, settings, **wirings):
        self._settings = settings
        self._wirings = wirings
        self._started = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)
        self.named = {}

    def __enter__(self):
        self._thread.start()
        self._stop = self._started.result()
        return self

    def __exit__(self, *_):
        self._stop()
        self._thread.join()

    async def _serve(self):
        loop, done = asyncio.get_running_loop(), asyncio.Event()
        try:
            async with asyncio.TaskGroup() as group:
                for name, wire in self._wirings.items():
                    service = self.named[name] = Service(name, self._settings)
                    group.create_task(service.run_until(done, wire))
                    await service.ready.wait()
                self._started.set_result(lambda: loop.call_soon_threadsafe(done.set))
        except BaseException as error:
            if not self._started.done():
                self._started.set_exception(error)
            raise


def wirings(api):
    model = ScriptedModel(api)
    return {
        "orchestrator": orchestrator.wire,
        "budget": budget.wire,
        "librarian": librarian.wire,
        "editor": partial(editor.wire, model=model),
        "checker": partial(checker.wire, model=model),
    }


def services(workspace, api, *names):
    """The named services, or all five, on the server that is up for the workspace."""
    return Services(
        workspace.settings(),
        **{name: wire for name, wire in wirings(api).items() if name in names or not names},
    )


@contextlib.contextmanager
def whole_stack(workspace, api, *names):
    """The same, on a server that is started for them. The workspace's commands find it like any other."""
    with ThreadPoolExecutor(1) as thread:
        # A server dies with the thread that started it, and this one may already have an event loop.
        server = thread.submit(asyncio.run, nats_server.start(workspace.data)).result()
        try:
            with services(workspace, api, *names) as running:
                yield running
        finally:
            server.kill()
            server.wait()
