"""The one error that readers raise."""


class Unreadable(Exception):
    """A file that cannot be read. The message is its cause, on one line, for a person."""

    def __init__(self, cause: str) -> None:
        self.cause = " ".join(cause.split())
        super().__init__(self.cause)
