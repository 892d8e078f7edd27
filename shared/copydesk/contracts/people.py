"""Who may use the gateway, and for what."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import StringConstraints

from copydesk.contracts.base import Message, Sha256

Role = Literal["reader", "reviewer", "admin"]


class Grant(Message):
    """A person's token, as it is stored."""

    name: Annotated[str, StringConstraints(min_length=1, max_length=100)]
    """What their decisions go on record under."""
    role: Role
    sha256: Sha256
    """Of the token, which is random and long enough to need no salt."""
    issued_at: datetime
    revoked_at: datetime | None = None
