"""What the SDK's messages leave out of a failed request, read from its CLI's own diagnostics."""

import re
from dataclasses import dataclass
from pathlib import Path

from copydesk.llm.billing import seconds_to_wait

DIAGNOSTICS = "debug.log"
_RETRY_AFTER = re.compile(r"< retry-after: (.*)", re.IGNORECASE)
_CONNECTION = re.compile(r"\[ERROR\] Connection error details: code=(\w+)")
_ERROR_CODE = re.compile(r'\[ERROR\] .*"error_code": ?"(\w+)"')
_ERROR_EVENT = re.compile(r'\[ERROR\] Error streaming .*"error": ?\{"type": ?"(\w+)"')
_NOT_CONNECTED = re.compile(
    r"ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|ConnectionRefused|FailedToOpenSocket"
    r"|\w*CERT\w*|UNABLE_TO_VERIFY\w*"
)


@dataclass
class Diagnostics:
    """The details of one failed request.

    If a later CLI words its output differently, nothing is found. The request is then charged in full and
    retried after the usual delay, so the cap still holds.
    """

    retry_after_s: float | None = None
    unconnected: str = ""
    """The system's code, if no connection was ever made."""
    error_code: str = ""
    error_event: str = ""
    """The type of an error that came within the stream."""

    def hear(self, line: str) -> None:
        """Read a line of the CLI's standard error. None is logged, since some hold the request's key."""
        if found := _RETRY_AFTER.match(line):
            self.retry_after_s = seconds_to_wait(found[1])

    def read(self, folder: Path) -> None:
        """Read the CLI's debug file, once the request has ended."""
        path = folder / DIAGNOSTICS
        said = path.read_text("utf-8", "replace") if path.exists() else ""
        codes = _CONNECTION.findall(said)
        self.unconnected = codes[0] if codes and all(map(_NOT_CONNECTED.fullmatch, codes)) else ""
        self.error_code = next(iter(_ERROR_CODE.findall(said)), "")
        self.error_event = next(iter(_ERROR_EVENT.findall(said)), "")
