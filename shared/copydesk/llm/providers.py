"""Where a model call or a search goes, as far as that changes its price or what it can do."""

import os
from collections.abc import Mapping
from decimal import Decimal

REGIONAL = Decimal("0.1")
"""What a provider adds for keeping a request within one region."""
SEARXNG_HEADERS = {"Accept": "text/html,application/json", "Accept-Language": "en", "User-Agent": "Copydesk"}
"""Without these, SearXNG's limiter takes a request for a bot's."""


def cloud(environ: Mapping[str, str] = os.environ) -> str:
    """Name the cloud that serves the models: Bedrock, Vertex, or an empty string for any other API."""
    for name in ("Bedrock", "Vertex"):
        if environ.get(f"CLAUDE_CODE_USE_{name.upper()}", "").lower() not in ("", "0", "false", "no", "off"):
            return name
    return ""


def surcharge(model: str, inference_geo: str | None, environ: Mapping[str, str] = os.environ) -> Decimal:
    """The share that regional inference adds to a price. Only the reply shows that it was US-only."""
    regions = [each for name, each in environ.items() if name.startswith("VERTEX_REGION_") and each]
    regional = {
        # The SDK calls a region's profile unless the name is the global one's.
        "Bedrock": not model.startswith("global."),
        "Vertex": {environ.get("CLOUD_ML_REGION"), *regions} != {"global"},
        "": inference_geo == "us",
    }
    return REGIONAL if regional[cloud(environ)] else Decimal(0)


def can_search_the_web(environ: Mapping[str, str] = os.environ) -> bool:
    """Whether there is a key for Anthropic's web search, which Bedrock and Vertex do not offer."""
    return bool(environ.get("ANTHROPIC_API_KEY") or environ.get("ANTHROPIC_AUTH_TOKEN"))


def searxng_endpoint(url: str) -> str:
    return url.rstrip("/").removesuffix("/search") + "/search"


def searxng_advice(status: int) -> str:
    """What to do about a SearXNG that answers with this status."""
    return {
        403: "add json to search.formats in its settings.yml",
        429: "set server.limiter to false in its settings.yml, as it allows four such searches an hour",
    }.get(status, "check COPYDESK_SEARXNG_URL")
