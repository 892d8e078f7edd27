"""What every paid request leaves behind."""

from copydesk.contracts.base import Message
from copydesk.contracts.budget import Usage


class Receipt(Message):
    """A finished paid request, as stored."""

    usage: Usage
    hold_id: str = ""
