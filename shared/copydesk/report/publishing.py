"""What is published: a settled report and its public links, with nothing of the work behind it."""

import re
from ipaddress import ip_address
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

from copydesk.contracts.draft import is_sound
from copydesk.contracts.report import Report
from copydesk.contracts.sources import Source
from copydesk.report.page import CannotRender

_HOST = re.compile(r"([\w-]+\.)+[^\W\d_][\w-]+")
_INSIDE = re.compile(
    r"\.(arpa|corp|home|internal|intranet|invalid|lan|local|localdomain|localhost|svc|test)$"
)
_CREDENTIAL = re.compile(r"(token|secret|password|signature|credential|apikey|(\b|_)(auth|key|sig|jwt))$")


class PublishRefused(CannotRender):
    """The report is not settled."""


def ensure_publishable(report: Report) -> None:
    """Raise `PublishRefused` unless the run is verified and no claim is in doubt."""
    doubted = [claim.id for claim in report.claims if not is_sound(claim.status)]
    if report.review:
        names = ", ".join(f"{item.id} ({item.kind})" for item in report.review[:5])
        more = f" and {len(report.review) - 5} more" if len(report.review) > 5 else ""
        cause = f"it has open items: {names}{more}. Settle them with: copydesk review {report.run_id}"
    elif report.status != "verified":
        cause = f"it is {report.status}, and only a verified run can be."
    elif doubted:
        cause = f"claim {doubted[0]} is {report.claim[doubted[0]].status}."
    else:
        return
    raise PublishRefused(f"{report.run_id} cannot be published: {cause}")


def link_to(source: Source) -> str:
    """A source's address as a link that no format can misread, or nothing if it is not on the web."""
    try:
        parts = urlsplit(source.address)
    except ValueError:
        return ""
    if not (source.address.lower().startswith(("http://", "https://")) and parts.hostname):
        return ""
    return "".join(
        each if each.isprintable() and each not in ' <>"`\\|' else quote(each) for each in source.address
    )


def is_public(source: Source) -> bool:
    """Whether the source came from the open web, or the user gave its public address.

    An address that holds a credential or names an inside host is never published.
    """
    from_the_web = not source.via if source.open_web is None else source.open_web
    if not (link_to(source) and (source.public_url or from_the_web)):
        return False
    parts = urlsplit(source.address)
    names = [name.lower() for name, _ in parse_qsl(f"{parts.query}&{parts.fragment}")]
    if "@" in parts.netloc or any(map(_CREDENTIAL.search, names)):
        return False
    host = str(parts.hostname).rstrip(".")
    try:
        return ip_address(host).is_global
    except ValueError:
        return bool(_HOST.fullmatch(host)) and not _INSIDE.search(host)


def has_title(source: Source) -> bool:
    """Whether the source has a real title, and not just its file's name."""
    path = PurePosixPath(source.uri)
    is_cut_from_address = source.title.endswith("…") and source.title[:-1] in source.uri
    return source.title not in ("", path.stem, path.name, source.uri) and not is_cut_from_address


def public_name(source: Source) -> str:
    """A source's title, or else its file's name. A private address gives none: any part may be a key."""
    if has_title(source):
        return source.title
    if "://" not in source.uri:
        return PurePosixPath(source.uri).name
    return PurePosixPath(urlsplit(source.address).path).name if is_public(source) else ""


def cited_sources(report: Report) -> list[Source]:
    cited = {citation.source for claim in report.claims for citation in claim.citations}
    return [source for source in report.sources if source.id in cited]


def private_sources(report: Report) -> list[Source]:
    """The cited sources that a reader of the published version cannot open."""
    return [source for source in cited_sources(report) if not is_public(source)]


def published_data(report: Report) -> dict[str, Any]:
    """The published `report.json`. Fields are named one by one, so that a new one is not published unseen."""
    ensure_publishable(report)
    public = {source.id for source in report.sources if is_public(source)}
    place = {"source", "locator", "passage"}
    kept = {"schema_version", "status", "title", "language", "as_of", "blocks"}
    kept |= {name for name in ("assumption", "preview") if getattr(report, name)}
    untested = report.judge_test and (report.judge_test.off or not report.judge_test.planted)
    return report.model_dump(mode="json", include=kept) | {
        **({"judge_tested": False} if untested else {}),
        "claims": [
            claim.model_dump(
                mode="json",
                include={
                    "id",
                    "part",
                    "kind",
                    "text",
                    "status",
                    "basis",
                    "quoted",
                    "reviewers_word",
                    "continues",
                },
            )
            | {
                "citations": [
                    citation.model_dump(include=place | {"quote"} if citation.source in public else place)
                    for citation in claim.citations
                ]
            }
            for claim in report.claims
        ],
        "sources": [
            source.model_dump(mode="json", include={"id", "sha256", "kind", "published", "retrieved_at"})
            | {"title": public_name(source), "uri": source.address if source.id in public else None}
            for source in cited_sources(report)
        ],
        "gaps": [gap.question for gap in report.gap_details],
    }
