"""What is known of a running service. Its queues write it, and its health checks read it."""

import asyncio
from collections import Counter

from copydesk.bus.connection import Bus
from copydesk.settings import Settings


class ServiceState:
    bus: Bus

    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self.settings = settings
        self.ready = asyncio.Event()
        self.stopping = asyncio.Event()
        self.streams: dict[str, str] = {}
        """The stream of each queue that the service pulls from."""
        self.active: Counter[str] = Counter()
        """By queue: how many messages are being handled."""
        self.last_handled: dict[str, float] = {}
