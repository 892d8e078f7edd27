"""Fetching pages and finding them."""

from copydesk_librarian.web.addresses import FetchFailed
from copydesk_librarian.web.anthropic_search import AnthropicSearch
from copydesk_librarian.web.fetcher import Fetcher, Page, Read
from copydesk_librarian.web.search import SearchFailed, SearchReply, Searxng

__all__ = [
    "AnthropicSearch",
    "FetchFailed",
    "Fetcher",
    "Page",
    "Read",
    "SearchFailed",
    "SearchReply",
    "Searxng",
]
