"""The doctor's checks of the server, and of what only the services know."""

import asyncio
import shutil
from collections.abc import Sequence

from copydesk.bus import subjects
from copydesk.bus.access import is_denial
from copydesk.bus.connection import BUS_ERRORS, Bus, Unreachable
from copydesk.bus.replicas import replies
from copydesk.client import CopydeskError, NoServer, connect
from copydesk.contracts.budget import Quote, QuoteRequest, Usage
from copydesk.service.health import HealthReport
from copydesk.service.logs import redact
from copydesk.settings import Settings
from copydesk.text import counted
from copydesk_cli.diagnosis.local import Finding
from copydesk_cli.launcher.stack import Stack, attach
from copydesk_cli.storage import store

_SERVICES = ("orchestrator", "budget", "librarian", "editor", "checker")
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_LOW_DISK_BYTES = 10**9
_ANSWER_S = 8
_CONNECTING = {
    "authorization": "Check COPYDESK_NATS_USER and COPYDESK_NATS_PASSWORD, or the credentials in the URL.",
    "certificate": "Set COPYDESK_NATS_CA to the authority that signed it, and use a host name that it lists.",
    "secure connection": "Turn on the server's TLS, or use nats:// and unset COPYDESK_NATS_CA.",
    "pem files": "Correct those settings.",
}


async def examine(settings: Settings, models: set[str]) -> tuple[list[Finding], list[HealthReport]]:
    found: list[Finding] = []
    conditions: list[HealthReport] = []
    try:
        if settings.nats_url:
            # The launcher would wait for ever on a server without JetStream.
            async with connect(settings=settings) as client:
                if problem := await _jetstream(client.bus):
                    return [problem], []
        async with attach(settings) as stack:
            found += await _server(stack)
            answers = await asyncio.gather(*(_ask(stack.client.bus, service) for service in _SERVICES))
            conditions = [condition for each in answers for condition in each]
            if is_denial(stack.client.bus.client.last_error):
                fix = "Connect as the operator to check the services and the prices."
                return [*found, Finding("warning", "services", "This user may not ask them.", fix)], []
            if settings.nats_url or any(await asyncio.gather(*map(stack.is_shared, _SERVICES))):
                found += _services(conditions)
            else:
                # Another command's services work for that command alone.
                conditions = []
                found += await _start_unpaid(stack)
            known = [report.models for report in conditions] or [
                settings.models_of(service) for service in _SERVICES
            ]
            found += await _prices(stack.client.bus, models.union(*known))
    except NoServer as error:
        fixes = (fix for sign, fix in _CONNECTING.items() if sign in str(error).lower())
        found.append(
            Finding("problem", "server", str(error), next(fixes, "Start it, or correct COPYDESK_NATS_URL."))
        )
    except CopydeskError as error:
        found.append(Finding("problem", "server", str(error)))
    except BUS_ERRORS as error:
        fix = "Start the orchestrator, which creates the streams, and read the server's log."
        found.append(Finding("problem", "server", f"The server failed: {error}", fix))
    except OSError as error:
        fix = "Set COPYDESK_DATA_DIR to a folder that you can write to."
        found.append(
            Finding("problem", "data", f"{settings.data_dir} cannot be used: {error.strerror}.", fix)
        )
    return found, conditions


async def _jetstream(bus: Bus) -> Finding | None:
    try:
        await store.api(bus, f"STREAM.INFO.{subjects.EVENTS_STREAM}")
    except BUS_ERRORS as error:
        if getattr(error, "code", None) != 404:
            fix = "Enable JetStream for this account. In a cluster, most of the nodes must be up."
            return Finding("problem", "server", f"JetStream does not answer: {error}", fix)
    return None


async def _server(stack: Stack) -> list[Finding]:
    settings, bus = stack.settings, stack.client.bus
    version, address = bus.client.connected_server_version, bus.client.connected_url
    where = redact(stack.url).replace("[redacted]@", "") if settings.nats_url else settings.data_dir
    name = f"nats-server {version.major}.{version.minor}.{version.patch}"
    found = [Finding("ok", "server", f"{name} with JetStream, at {where}.")]

    def warn(topic: str, what: str, fix: str) -> None:
        found.append(Finding("warning", topic, what, fix))

    if (version.major, version.minor) < (2, 10):
        warn(
            "server",
            "It cannot sync each write, so a power cut can lose the last two minutes.",
            "For production, use 2.10 or later with `sync_interval: always`.",
        )
    if address and address.hostname not in _LOOPBACK and address.scheme == "nats" and not settings.nats_ca:
        warn("server", "The connection does not insist on TLS.", "Use a tls:// URL, with COPYDESK_NATS_CA.")
    infos = {stream: await store.api(bus, f"STREAM.INFO.{stream}") for stream in store.STREAMS}
    if thin := [
        each for each, info in infos.items() if info["config"]["num_replicas"] < settings.nats_replicas
    ]:
        warn(
            "streams",
            f"Fewer than {settings.nats_replicas} replicas: {', '.join(thin)}.",
            f"Raise each with `nats stream edit NAME --replicas {settings.nats_replicas}`.",
        )
    peers = [peer for info in infos.values() for peer in info.get("cluster", {}).get("replicas", ())]
    if offline := sorted({peer["name"] for peer in peers if peer.get("offline")}):
        warn("streams", f"Replicas are offline on {', '.join(offline)}.", "Bring those nodes back.")
    if dead := infos[subjects.DEAD_STREAM]["state"]["messages"]:
        warn("streams", f"{counted(dead, 'dead letter')}.", "See `copydesk dead list`.")
    if not settings.nats_url and (free := shutil.disk_usage(settings.data_dir).free) < _LOW_DISK_BYTES:
        warn("data", f"Only {free / 1e6:.0f} MB of disk is free.", "Try `copydesk delete --older-than 30`.")
    return found


async def _ask(bus: Bus, service: str) -> list[HealthReport]:
    """Collect the health report of each replica of a service."""
    answers = replies(bus, subjects.health(service), first_s=_ANSWER_S, next_s=0.5)
    return [HealthReport.model_validate_json(answer) async for answer in answers]


def _services(conditions: Sequence[HealthReport]) -> list[Finding]:
    found = []
    for service in _SERVICES:
        replicas = [report for report in conditions if report.service == service]
        if not replicas:
            fix = f"Start one with `copydesk serve {service}`."
            found.append(Finding("problem", "services", f"No {service} is answering.", fix))
        elif problems := dict.fromkeys(problem for report in replicas for problem in report.problems):
            fix = "Mend what it names; its log and the server's say more."
            found.append(
                Finding("problem", "services", f"The {service} cannot work. {' '.join(problems)}", fix)
            )
        else:
            found.append(Finding("ok", "services", f"{service}: {len(replicas)} up."))
    return found


async def _start_unpaid(stack: Stack) -> list[Finding]:
    """Start the services that can check settings at no cost: the budget for prices, the librarian for MCP."""
    await stack.need("budget")
    found = [Finding("ok", "services", "None is running; `copydesk run` starts them.")]
    if path := stack.settings.mcp_config:
        try:
            await stack.need("librarian")
        except CopydeskError as error:
            found.append(
                Finding("problem", "sources", str(error), "Correct it, or unset COPYDESK_MCP_CONFIG.")
            )
        else:
            found.append(Finding("ok", "sources", f"{path} is valid. Its servers were not called."))
    return found


async def _prices(bus: Bus, models: set[str]) -> list[Finding]:
    found = []
    for model in sorted(models):
        usd = []
        for usage in (Usage(input_tokens=10_000), Usage(output_tokens=10_000)):
            try:
                request = QuoteRequest(usage=((model, usage),))
                usd.append((await bus.ask(subjects.QUOTE, request, Quote, patience_s=0)).usd)
            except Unreachable:
                return [Finding("problem", "prices", "They cannot be checked.", "Start the budget service.")]
        if usd[0] is None or usd[1] is None:
            fix = (
                f'Check its name, or set COPYDESK_PRICES=\'{{"{model}": {{"input": 3, "output": 15}}}}\' '
                "for the budget service, in USD a million tokens."
            )
            found.append(Finding("problem", "prices", f"{model} has no price, so it would be refused.", fix))
        else:
            price = f"${usd[0] * 100:.2f} in and ${usd[1] * 100:.2f} out"
            found.append(Finding("ok", "prices", f"{model}: {price}, a million tokens."))
    return found
