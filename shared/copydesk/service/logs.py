"""Structured logs on standard error: JSON, or colour on a terminal."""

import contextlib
import logging
import os
import re
import sys
from functools import lru_cache
from typing import TextIO, cast

import structlog
from structlog.typing import EventDict, WrappedLogger

_SECRET_NAME = re.compile(r"KEY|TOKEN(?!S)|SECRET|PASSWORD")
_URL_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]+(?=@)")


def redact(text: str) -> str:
    """Remove this process's secrets, and the credentials of any URL, from a text."""
    for secret in _secrets(len(os.environ)):
        text = text.replace(secret, "[redacted]")
    return _URL_CREDENTIALS.sub("[redacted]", text)


@lru_cache(maxsize=1)
def _secrets(variables: int) -> list[str]:
    """List the secret values in the environment. The count of variables is the cache's key."""
    return [value for name, value in os.environ.items() if len(value) >= 8 and _SECRET_NAME.search(name)]


class _Lossy:
    """A stream that drops what it cannot write, so that a full disk or a closed pipe stops no work."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> None:
        with contextlib.suppress(OSError):
            self._stream.write(text)

    def flush(self) -> None:
        with contextlib.suppress(OSError):
            self._stream.flush()


def configure(service: str, level: str) -> None:
    render = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()

    def finish(logger: WrappedLogger, method: str, event: EventDict) -> str:
        return redact(str(render(logger, method, {"service": service, "pid": os.getpid(), **event})))

    common: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        # Formatted here because the console's own tracebacks would show local variables.
        structlog.processors.format_exc_info,
    ]
    structlog.configure(
        processors=[*common, finish],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(cast(TextIO, _Lossy(sys.stderr))),
    )
    handler = logging.StreamHandler()
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(processor=finish, foreign_pre_chain=common))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
