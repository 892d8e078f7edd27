"""The keys under which passages are indexed and looked up."""

import re
from collections.abc import Sequence
from hashlib import blake2b
from itertools import pairwise

from copydesk.contracts.sources import Passage
from copydesk.text import fold, terms

HEADING = "#"
_EXACT = "="
_COMPOUND = re.compile(r"\b[a-z0-9]++(?:[-_./‐‑–][a-z0-9]++)*+")
_CODE = re.compile(r"(?=.{4})(?:[a-z].*\d|\d.*[a-z].*\d)|(?=.{7})\d+(?:[-/]\d+)+$|\d+(?:\.\d+){2,}$")
_SETTING = re.compile(r"[a-z]{2,}(?:_[a-z]|\.[a-z]{2,}\.[a-z]{2})")
_PERIOD = re.compile(r"(?:(?:fy|cy|q[1-4]|h[12]|mid|pre|post)-?)+[-\dq]*|(?:19|20)\d\d[-/](?:19|20)?\d\d")
_YEAR = re.compile(r"\b(?:fy|cy)((?:19|20)\d\d)")
_HYPHEN = re.compile("[‐‑–]")
_OPTIONAL_HYPHEN = re.compile(r"(?<=[a-z])[-_](?=\d)")
_PLACE = re.compile(r"\b(?:pages?|row) \d[\d-]*")


def ids_in(text: str) -> list[str]:
    """Codes such as `QRX-4700`, `2016/679` and `max.poll.records`, each as one key."""
    words = [each for each in _COMPOUND.findall(fold(text)) if not (each.isalpha() or each.isdigit())]
    return [
        _EXACT + _OPTIONAL_HYPHEN.sub("", word)
        for word in (_HYPHEN.sub("-", each) for each in words)
        if (_CODE.match(word) or _SETTING.match(word)) and not _PERIOD.fullmatch(word)
    ]


def query_terms(query: str) -> list[str]:
    """A table says 2024 where a question says FY2024."""
    return list(dict.fromkeys([*terms(query), *_YEAR.findall(fold(query))]))


def pairs_of(words: Sequence[str]) -> list[str]:
    """Neighbouring terms, by which `total assets` is told from a table that has both words apart."""
    return list(dict.fromkeys(f"{one} {other}" for one, other in pairwise(words) if (one + other).isalpha()))


def caption_of(first_row: Passage, above: Passage | None) -> str:
    """A table's title or, if it has none, the short line that stands right above it."""
    if first_row.table and first_row.table.title:
        return first_row.table.title
    is_caption = above and not above.table and above.locator == first_row.locator and len(above.text) <= 200
    return above.text if above and is_caption else ""


def without_place(locator: str) -> str:
    """Its headings, without the number of the page or the row."""
    return " > ".join(filter(None, (each.strip(" ,") for each in _PLACE.sub("", locator).split(" > "))))


def number_of(key: str) -> int:
    return int.from_bytes(blake2b(key.encode(errors="replace"), digest_size=8).digest())
