"""The model behind claude-agent-sdk, which is slow to load and large, and so is loaded on first use."""

import asyncio
import importlib

from copydesk.llm.model import ModelReply, ModelRequest
from copydesk.service.job import TaskFailure
from copydesk.settings import NO_CREDENTIALS, has_credentials


class ClaudeModel:
    async def prepare(self) -> None:
        if not has_credentials():
            raise TaskFailure("setup", NO_CREDENTIALS)
        # In a thread, since the import takes long enough to stall heartbeats.
        await asyncio.to_thread(importlib.import_module, "copydesk.llm.sdk")

    async def send(self, request: ModelRequest) -> ModelReply:
        from copydesk.llm import sdk

        return await sdk.send(request)
