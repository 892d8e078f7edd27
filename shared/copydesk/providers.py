"""Where a model call or a search goes, as far as that changes its key, its price or what it can do."""

import os
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

NO_CREDENTIALS = "The claude engine has no credentials. Set ANTHROPIC_API_KEY, or use --engine extractive."
_OTHER_CLOUDS = ("FOUNDRY", "ANTHROPIC_AWS")
REGIONAL = Decimal("0.1")
"""What a provider adds for keeping a request within one region."""
SEARXNG_HEADERS = {"Accept": "text/html,application/json", "Accept-Language": "en", "User-Agent": "Copydesk"}
"""Without these, SearXNG's limiter takes a request for a bot's."""


class Provider(NamedTuple):
    """A service other than Anthropic's, which a model's name can start with."""

    name: str
    key_variables: tuple[str, ...]
    url_variable: str
    default_url: str

    def key(self) -> str:
        return next(filter(None, map(os.environ.get, self.key_variables)), "")


PROVIDERS = (
    Provider("openai", ("OPENAI_API_KEY",), "OPENAI_BASE_URL", "https://api.openai.com/v1"),
    Provider(
        "google",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        "GOOGLE_GEMINI_BASE_URL",
        "https://generativelanguage.googleapis.com",
    ),
    Provider("openrouter", ("OPENROUTER_API_KEY",), "OPENROUTER_BASE_URL", "https://openrouter.ai/api/v1"),
    Provider("ollama", ("OLLAMA_API_KEY",), "OLLAMA_BASE_URL", "http://localhost:11434/v1"),
)


def provider_of(model: str) -> Provider | None:
    """The provider in a name such as `openai:gpt-5`. None means Claude, whose names can have colons too."""
    return next((provider for provider in PROVIDERS if model.startswith(f"{provider.name}:")), None)


def missing_credentials(*models: str) -> str:
    """Say which key to set for the first of these models that has none. Empty if all can be called."""
    for model in models:
        if (provider := provider_of(model)) is None:
            if not (can_search_the_web() or cloud() or any(map(_is_on, _OTHER_CLOUDS))):
                return NO_CREDENTIALS
        # A server of the user's own may need no key.
        elif not (provider.key() or provider.name == "ollama" or os.environ.get(provider.url_variable)):
            return f"{model} has no credentials. Set {provider.key_variables[0]}, or use --engine extractive."
    return ""


def _is_on(name: str, environ: Mapping[str, str] = os.environ) -> bool:
    return environ.get(f"CLAUDE_CODE_USE_{name.upper()}", "").lower() not in ("", "0", "false", "no", "off")


def cloud(environ: Mapping[str, str] = os.environ) -> str:
    """Name the cloud that serves the models: Bedrock, Vertex, or an empty string for any other API."""
    return next((name for name in ("Bedrock", "Vertex") if _is_on(name, environ)), "")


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
