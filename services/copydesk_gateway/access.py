"""How a route gets at the office."""

from typing import Annotated

from fastapi import Depends, Request

from copydesk.client import NoServer
from copydesk_gateway.office import Office

BUS_DOWN = "The NATS server cannot be reached. Try again when it is back."


async def _office(request: Request) -> Office:
    office: Office = request.app.state.office
    # What is published during an outage is buffered, and would be sent after the caller was told no.
    if not office.client.bus.client.is_connected:
        raise NoServer(BUS_DOWN)
    return office


TheOffice = Annotated[Office, Depends(_office)]
