"""Which sites a run may read, whose they are, and what a web search gave."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator

from copydesk.contracts.base import Contract


def host_of(url: str) -> str:
    """The host of a web address, in lower case and ASCII. Empty for anything else."""
    try:
        parts = urlsplit(url)
        host = parts.hostname if parts.scheme in ("http", "https") else None
        return (host or "").rstrip(".").encode("idna").decode()
    except ValueError:
        return ""


def domain_of(text: str) -> str:
    """Normalise a domain or a site's address: `https://www.Example.com/` gives `example.com`."""
    address = text.strip() if "://" in text else f"https://{text.strip().removeprefix('*.')}"
    host = host_of(address)
    if not re.fullmatch(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*", host) or urlsplit(address).path.strip("/"):
        raise ValueError("give a domain with no path, such as example.com")
    return host.removeprefix("www.")


Domain = Annotated[str, AfterValidator(domain_of)]
OfficialSites = dict[str, tuple[Domain, ...]]
"""By subject, the domains that speak for it."""


def is_within(url: str, domains: Iterable[str]) -> bool:
    """Whether an address is on one of these domains, or on a subdomain of one."""
    host = f".{host_of(url)}"
    return any(host.endswith(f".{domain}") for domain in domains)


class WebFilters(Contract):
    """The user's limits on the pages that a run finds for itself."""

    sites: tuple[str, ...] = ()
    exclude_sites: tuple[str, ...] = ()
    since: date | None = None

    def refusal(self, url: str, dated: date | None = None) -> str:
        """Why the page is left out, or an empty string if it may be read."""
        if is_within(url, self.exclude_sites) or (self.sites and not is_within(url, self.sites)):
            return f"the request leaves out the site {host_of(url)}"
        if self.since and dated and dated < self.since:
            return f"it is dated {dated}, and the request leaves out pages from before {self.since}"
        return ""


class WebResult(Contract):
    """A search result. It is an address to open, and never evidence."""

    url: str
    title: str = ""
    published: date | None = None
    snippet: str = ""


class WebSearch(Contract):
    query: str
    results: tuple[WebResult, ...] = ()
