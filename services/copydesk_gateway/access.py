"""How a route gets at the backend."""

from typing import Annotated

from fastapi import Depends, Request

from copydesk.client import NoServer
from copydesk_gateway.backend import Backend

BUS_DOWN = "The NATS server cannot be reached. Try again when it is back."


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    # What is published during an outage is buffered, and would be sent after the caller was told no.
    if not backend.client.bus.client.is_connected:
        raise NoServer(BUS_DOWN)
    return backend


TheBackend = Annotated[Backend, Depends(_backend)]
