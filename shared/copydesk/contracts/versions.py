"""Telling which release a page describes, and which pages are versions of one another."""

import re
from collections.abc import Sequence

from copydesk.contracts.sources import Source

VERSION = re.compile(
    r"(?:v(?:ersion[-_ ]?)?(?=\d)|(?=\d{1,3}\.))(\d{1,4}(?:\.(?:\d{1,4}|x))*)", re.IGNORECASE
)
_FOLDER = re.compile(rf"/(?:{VERSION.pattern}|latest|stable|current)(?=/(?!index\.\w+$).)", re.IGNORECASE)
"""Never the address's last part: `/releases/2.4` and `/releases/2.5` are two documents."""
_UNNUMBERED = (float("inf"),)


def version_in(uri: str) -> str | None:
    """The version that a folder of the address names: `2.4.x` for `/docs/v2.4.x/limits`."""
    return next((found[1] for found in _FOLDER.finditer(f"/{uri}") if found[1]), None)


def without_version(uri: str) -> str:
    """The address less its version, which is where a site usually keeps the current page."""
    return _FOLDER.sub("", f"/{uri}")[1:]


def names_version(text: str, source: Source) -> bool:
    """Whether a text names the release that a source describes: `2.4` for `2.4.x`, or `v2` for `2`."""
    number = (source.version or "").replace(".x", "")
    lead = r"(?<![\d.$€£])" if "." in number else r"\bv(?:ersion )?"
    return bool(number) and re.search(rf"{lead}{re.escape(number)}(?!\d)", text, re.IGNORECASE) is not None


def are_versions(one: Source, other: Source) -> bool:
    """Whether two sources are the same page for different releases.

    A folder such as `1.2` may be a chapter, so it needs a `v` before it or else the same title.
    """
    if one.uri == other.uri or without_version(one.uri) != without_version(other.uri):
        return False
    folders = [found[0] for source in (one, other) for found in _FOLDER.finditer(f"/{source.uri}")]
    titles = [VERSION.sub("", source.title).lower().split() for source in (one, other)]
    return any(folder[1].isalpha() for folder in folders) or titles[0] == titles[1]


def newer_version(source: Source, others: Sequence[Source]) -> Source | None:
    """The newest version of the same page, if that is not the source itself."""
    newer = (each for each in others if are_versions(source, each) and _rank(each) > _rank(source))
    return max(newer, key=_rank, default=None)


def _rank(source: Source) -> tuple[float, ...]:
    """An address that names no version has the current page, even beside a preview's higher number."""
    version = version_in(source.uri)
    return tuple(int(part) for part in version.split(".") if part.isdecimal()) if version else _UNNUMBERED
