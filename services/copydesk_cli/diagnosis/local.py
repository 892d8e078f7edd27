"""The doctor's checks of settings, credentials, pipelines and sources."""

import difflib
import os
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from typing import NamedTuple

import httpx

from copydesk.pipelines import Definitions
from copydesk.providers import (
    SEARXNG_HEADERS,
    can_search_the_web,
    cloud,
    provider_of,
    searxng_advice,
    searxng_endpoint,
)
from copydesk.service.health import HealthReport, readable_collections
from copydesk.settings import Settings
from copydesk.text import counted

_PATIENCE_S = 10


class Finding(NamedTuple):
    level: str
    """`ok`, `warning` or `problem`."""
    topic: str
    found: str
    fix: str = ""


def misspelt_settings() -> Iterator[Finding]:
    """Warn of variables that are nearly a setting's name, since those are silently ignored."""
    known = [name.upper() for name in Settings.model_fields]
    for name in sorted(os.environ):
        short = name.removeprefix("COPYDESK_")
        if short != name and short not in known and not short.endswith("_PASSWORD"):
            for meant in difflib.get_close_matches(short, known, 1, 0.82):
                yield Finding("warning", "settings", f"{name} is no setting.", f"Write COPYDESK_{meant}.")


def pipelines(settings: Settings) -> tuple[set[str], Finding]:
    """Validate the pipelines and domains, and collect the models that they name."""
    try:
        definitions = Definitions(settings.pipelines_dir)
        found = [definitions.pipeline(name) for name in definitions.pipeline_files]
        domains = [definitions.domain(name) for name in definitions.domain_files]
    except ValueError as error:
        return set(), Finding(
            "problem", "pipelines", str(error), "Correct it, or unset COPYDESK_PIPELINES_DIR."
        )
    models = {model for strict in (*found, *domains) for model in _models_in(strict.model_dump())}
    return models, Finding(
        "ok", "pipelines", f"{counted(len(found), 'pipeline')} and their domains are valid."
    )


def _models_in(fields: object) -> Iterator[str]:
    if isinstance(fields, dict):
        if isinstance(fields.get("model"), str):
            yield fields["model"]
        fields = list(fields.values())
    if isinstance(fields, list | tuple):
        for each in fields:
            yield from _models_in(each)


async def credentials(settings: Settings, conditions: Sequence[HealthReport]) -> list[Finding]:
    """Check that the workers have credentials, and try any key that this command can see."""
    workers = [report for report in conditions if report.service in ("editor", "checker")]
    found = []
    without = sorted({report.service for report in workers if not report.has_credentials})
    if without or (not workers and settings.missing_credentials("editor", "checker")):
        whose = f"The {' and the '.join(without)}" if without else "This shell"
        found.append(
            Finding(
                "warning",
                "credentials",
                f"{whose}: no model credentials, so only --engine extractive works.",
                f"Set {_keys_of(settings, without)} in .env"
                + (", and restart the services." if without else "."),
            )
        )
    claude = {
        m for m in (*settings.models_of("editor"), *settings.models_of("checker")) if not provider_of(m)
    }
    if claude and can_search_the_web():
        found += await _try_key(claude)
    elif not found:
        found.append(Finding("ok", "credentials", "They are set, but cannot be tried from here."))
    if settings.editor_model == settings.checker_model:
        found.append(
            Finding(
                "warning",
                "models",
                f"{settings.editor_model} both writes and judges, so it may pass its own mistakes.",
                "Set COPYDESK_CHECKER_MODEL to another model.",
            )
        )
    return found


def _keys_of(settings: Settings, services: Sequence[str]) -> str:
    """Name the keys that the services' models need."""
    used = [
        provider_of(model) for each in services or ("editor", "checker") for model in settings.models_of(each)
    ]
    return " and ".join(sorted({each.key_variables[0] if each else "ANTHROPIC_API_KEY" for each in used}))


async def _try_key(models: set[str]) -> list[Finding]:
    """Try the key by looking up the models, which is free."""
    import anthropic  # Slow to load, and needed only with a key.

    async with anthropic.AsyncAnthropic(max_retries=0, timeout=_PATIENCE_S) as api:
        where = api.base_url.host
        try:
            await api.models.list(limit=1)
        except (anthropic.AuthenticationError, anthropic.PermissionDeniedError) as error:
            refused = f"{where} refuses the key ({error.status_code})."
            return [
                Finding("problem", "credentials", refused, "Set ANTHROPIC_API_KEY to a key that is in force.")
            ]
        except anthropic.APIConnectionError:
            fix = "Check ANTHROPIC_BASE_URL, the network and any proxy, and the key for stray characters."
            return [Finding("problem", "credentials", f"{where} cannot be reached.", fix)]
        except anthropic.APIError:
            untried = f"A key is set, but {where} lists no models, so it could not be tried."
            return [
                Finding("warning", "credentials", untried, "A run with --pipeline brief tries it cheaply.")
            ]
        found = [Finding("ok", "credentials", f"{where} accepts the key.")]
        for model in sorted(models):
            try:
                await api.models.retrieve(model)
            except anthropic.APIError:
                fix = "Check COPYDESK_EDITOR_MODEL, COPYDESK_CHECKER_MODEL and COPYDESK_PANEL_MODEL."
                found.append(
                    Finding("warning", "models", f"{where} does not confirm the model {model}.", fix)
                )
        return found


async def sources(settings: Settings, conditions: Sequence[HealthReport]) -> list[Finding]:
    librarians = [report.collections for report in conditions if report.service == "librarian"]
    found = []
    for collections in librarians or [readable_collections(settings)]:
        for name, readable in collections.items():
            fix = "Correct its folder in COPYDESK_COLLECTIONS, where the librarian runs."
            found.append(
                Finding("ok", "sources", f"The collection {name} can be read.")
                if readable
                else Finding("problem", "sources", f"The collection {name} is not a readable folder.", fix)
            )
    if settings.searxng_url:
        found.append(await _searxng(settings.searxng_url))
    elif can_search_the_web():
        found.append(Finding("ok", "sources", "--web uses Anthropic's search, which is paid."))
    elif cloud():
        fix = "Set COPYDESK_SEARXNG_URL, or ANTHROPIC_API_KEY for the search alone."
        found.append(Finding("warning", "sources", f"--web cannot search through {cloud()}.", fix))
    elif not any(report.has_credentials for report in conditions if report.service == "librarian"):
        fix = "Set COPYDESK_SEARXNG_URL or ANTHROPIC_API_KEY. Files and URLs need neither."
        found.append(Finding("warning", "sources", "--web has no search service.", fix))
    if (
        not librarians
        and not settings.fetch_proxy
        and (os.environ.get("HTTPS_PROXY") or os.environ.get("https_proxy"))
    ):
        fix = "If this network needs it, set COPYDESK_FETCH_PROXY too."
        found.append(Finding("warning", "sources", "Pages are not fetched through HTTPS_PROXY.", fix))
    if not librarians and not settings.contact:
        found.append(
            Finding(
                "ok", "sources", "Some sites, such as sec.gov, need an e-mail address in COPYDESK_CONTACT."
            )
        )
    if not librarians and find_spec("playwright") is None:
        fix = "Install Chromium and the `browser` extra."
        found.append(Finding("warning", "sources", "Pages that need JavaScript cannot be read.", fix))
    return list(dict.fromkeys(found))


async def _searxng(url: str) -> Finding:
    try:
        # As the librarian asks: with no proxy, and following no redirect.
        async with httpx.AsyncClient(timeout=_PATIENCE_S, trust_env=False, headers=SEARXNG_HEADERS) as http:
            reply = await http.get(searxng_endpoint(url), params={"q": "copydesk", "format": "json"})
    except (httpx.HTTPError, httpx.InvalidURL):
        fix = "Start it, or correct COPYDESK_SEARXNG_URL."
        return Finding("problem", "sources", f"SearXNG at {url} cannot be reached.", fix)
    if reply.is_success and "json" in reply.headers.get("content-type", ""):
        return Finding("ok", "sources", f"SearXNG at {url} answers.")
    advice = searxng_advice(reply.status_code)
    fix = f"{advice[0].upper()}{advice[1:]}."
    return Finding("problem", "sources", f"SearXNG at {url} gives no JSON (status {reply.status_code}).", fix)
