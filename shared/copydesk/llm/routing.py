"""The models that a worker can call. A client library is large, and so is loaded on first use."""

import asyncio
import importlib

from copydesk.llm.model import Model, ModelReply, ModelRequest
from copydesk.providers import missing_credentials, provider_of
from copydesk.service.job import TaskFailure


class ClaudeModel:
    """Claude, through claude-agent-sdk."""

    async def prepare(self, model: str) -> None:
        await _load(model, "copydesk.llm.sdk")

    async def send(self, request: ModelRequest) -> ModelReply:
        from copydesk.llm import sdk

        return await sdk.send(request)


class DirectModel:
    """Another provider's model, through pydantic-ai's direct requests."""

    async def prepare(self, model: str) -> None:
        await _load(model, "copydesk.llm.direct", f"pydantic_ai.models.{model.partition(':')[0]}")

    async def send(self, request: ModelRequest) -> ModelReply:
        from copydesk.llm import direct

        return await direct.send(request)


class AnyModel:
    """Chooses between the two by the model's name."""

    async def prepare(self, model: str) -> None:
        await _route(model).prepare(model)

    async def send(self, request: ModelRequest) -> ModelReply:
        return await _route(request.model).send(request)


def _route(model: str) -> Model:
    return DirectModel() if provider_of(model) else ClaudeModel()


async def _load(model: str, *modules: str) -> None:
    if advice := missing_credentials(model):
        raise TaskFailure("setup", advice)
    for module in modules:
        # In a thread, since the import takes long enough to stall heartbeats.
        await asyncio.to_thread(importlib.import_module, module)
