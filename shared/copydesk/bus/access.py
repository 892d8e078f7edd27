"""The credentials and TLS settings for a NATS connection."""

import ssl
from typing import Any
from urllib.parse import urlsplit

import nats.errors

from copydesk.contracts.base import is_name
from copydesk.settings import Settings


class Forbidden(nats.errors.Error):
    """The server does not let this user do that, so trying again cannot help."""

    def __str__(self) -> str:
        subject = str(self.args[0]).partition('"')[2].partition('"')[0]
        return f"this NATS user is not permitted to use {subject}. Connect as one who is."


def is_denial(error: Exception | None) -> bool:
    return "permissions violation" in str(error)


def credentials(url: str, settings: Settings) -> dict[str, Any]:
    """Build the authentication options for `nats.connect`. Credentials in the URL win over the settings."""
    server = urlsplit(url.split(",")[0])
    options: dict[str, Any] = {}
    user = server.username if server.password else None
    if settings.nats_user and not server.username:
        user = settings.nats_user
        password = settings.nats_password.get_secret_value() if settings.nats_password else ""
        options |= {"user": user, "password": password}
    if user and is_name(user):
        # With a prefix of its own, a user can be kept from hearing the replies to others.
        options["inbox_prefix"] = f"_INBOX.{user}"
    if settings.nats_ca or settings.nats_cert:
        options["tls"] = _tls(settings)
    return options


def _tls(settings: Settings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.nats_ca)
        if settings.nats_cert:
            context.load_cert_chain(settings.nats_cert, settings.nats_cert_key)
    except OSError as error:
        names = "COPYDESK_NATS_CA, COPYDESK_NATS_CERT and COPYDESK_NATS_CERT_KEY"
        raise ValueError(f"{names} must name readable PEM files: {error}") from error
    return context
