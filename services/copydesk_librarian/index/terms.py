"""The terms under which passages are indexed and looked up."""

import re
from collections.abc import Sequence
from itertools import pairwise

from copydesk.contracts.sources import Passage
from copydesk.text import fold, terms

_EXACT = "="
_COMPOUND = re.compile(r"\b[a-z0-9]++(?:[-_./‐‑–][a-z0-9]++)*+")
_CODE = re.compile(r"(?=.{4})(?:[a-z].*\d|\d.*[a-z].*\d)|(?=.{7})\d+(?:[-/]\d+)+$|\d+(?:\.\d+){2,}$")
_SETTING = re.compile(r"[a-z]{2,}(?:_[a-z]|\.[a-z]{2,}\.[a-z]{2})")
_PERIOD = re.compile(r"(?:(?:fy|cy|q[1-4]|h[12]|mid|pre|post)-?)+[-\dq]*|(?:19|20)\d\d[-/](?:19|20)?\d\d")
_YEAR = re.compile(r"\b(?:fy|cy)((?:19|20)\d\d)")
_HYPHEN = re.compile("[‐‑–]")
_OPTIONAL_HYPHEN = re.compile(r"(?<=[a-z])[-_](?=\d)")


def ids_in(text: str) -> list[str]:
    """The codes in a text, such as `QRX-4700`, `2016/679` and `max.poll.records`, each as one term."""
    words = [each for each in _COMPOUND.findall(fold(text)) if not (each.isalpha() or each.isdigit())]
    return [
        _EXACT + _OPTIONAL_HYPHEN.sub("", word)
        for word in (_HYPHEN.sub("-", each) for each in words)
        if (_CODE.match(word) or _SETTING.match(word)) and not _PERIOD.fullmatch(word)
    ]


def is_id(term: str) -> bool:
    return term.startswith(_EXACT)


def query_terms(query: str) -> list[str]:
    """A query's terms. `FY2024` also gives `2024`, which is how a table heads that column."""
    return list(dict.fromkeys([*terms(query), *_YEAR.findall(fold(query))]))


def pairs_of(words: Sequence[str]) -> list[str]:
    """Two-word phrases, so that `total assets` beats a table that has the two words apart."""
    return list(dict.fromkeys(f"{one} {other}" for one, other in pairwise(words) if (one + other).isalpha()))


def caption_of(first_row: Passage, above: Passage | None) -> str:
    """A table's title or, if it has none, the short line that stands right above it."""
    if first_row.table and first_row.table.title:
        return first_row.table.title
    is_caption = above and not above.table and above.locator == first_row.locator and len(above.text) <= 200
    return above.text if above and is_caption else ""
