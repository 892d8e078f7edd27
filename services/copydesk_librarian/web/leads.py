"""What a web search gives: addresses to fetch, never evidence."""

from collections.abc import Iterable
from dataclasses import dataclass

from copydesk.text import clip


@dataclass(frozen=True)
class Lead:
    url: str
    title: str


@dataclass(frozen=True)
class SearchReply:
    """The leads of a paid search, and what it used."""

    leads: list[Lead]
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    searches: int
    inference_geo: str | None = None


class SearchFailed(Exception):
    """The search did not happen, which is not the same as finding nothing."""

    def __init__(
        self,
        cause: str,
        *,
        status: int | None = None,
        maybe_billed: bool = False,
        usage: SearchReply | None = None,
        error_code: str = "",
        retry_after_s: float | None = None,
    ) -> None:
        self.cause = clip(cause, 400)
        super().__init__(self.cause)
        self.status = status
        """The HTTP status that refused the request."""
        self.maybe_billed = maybe_billed
        self.error_code = error_code
        self.retry_after_s = retry_after_s
        self.usage = usage
        """What was billed, if the reply arrived whole."""


def web_leads(found: Iterable[tuple[str, str]]) -> list[Lead]:
    """The http(s) addresses among pairs of address and title, each once and in order."""
    leads: dict[str, Lead] = {}
    for url, title in found:
        if url.lower().startswith(("http://", "https://")):
            leads.setdefault(url, Lead(url, title or url))
    return list(leads.values())
