"""The private hosts that an operator has listed in `COPYDESK_ALLOW_HOSTS`."""

from collections.abc import Collection, Iterable
from urllib.parse import urlsplit


def is_listed(host: str, port: int, allow_hosts: Iterable[str]) -> bool:
    name = host.lower().rstrip(".")
    spellings = {name, f"[{name}]", f"[{name}]:{port}" if ":" in name else f"{name}:{port}"}
    return any(entry.strip().lower().rstrip(".") in spellings for entry in allow_hosts)


def is_on_listed_host(url: str, allow_hosts: Collection[str]) -> bool:
    try:
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
        return is_listed((parts.hostname or "").encode("idna").decode(), port, allow_hosts)
    except ValueError:
        return False
