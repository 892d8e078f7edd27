"""A document's notes and its list of references, and what each leads to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from copydesk.checking.blocks import Block, InlineText
from copydesk.text import fold, mentions

DESCRIBED = "described:"
"""Starts a link that has no address, only the words in which a reference describes its source."""
URL = re.compile(r"https?://(?:[^\s<>()\[\]\"]|\([^\s<>()]*\))*(?:[^\s<>()\[\]\".,;:]|\([^\s<>()]*\))")

_LIST_HEADING = re.compile(
    r"(?:[\dA-Z]{1,3}[.)] |\d+ )?(?:references?(?: list)?|sources?(?: cited| used)?|citations|works cited"
    r"|bibliography|literature|further reading|(?:sources|notes) and (?:references|sources|notes)"
    r"|(?:foot|end)?notes|quellen|literatur(?:verzeichnis)?|références|referencias):?",
    re.IGNORECASE,
)
_DOI = re.compile(r"\b10\.\d{4,9}/\S*[^\s.,;]")
_FILE = re.compile(
    r"(?<![\w./-])[\w./-]{1,200}\.(?:pdf|docx?|xlsx?|pptx|od[tsp]|html?|mdx?|txt|csv|json|rst|adoc|eml|epub)\b"
)
_AS_BEFORE = re.compile(r"(?:ibid|id|ebd)\b", re.IGNORECASE)
_BIBLIOGRAPHIC = re.compile(r"^(?:See|Cf|Sources?)\b|\bet al\b|\bpp?\. ?\d|\((?:19|20)\d\d[a-z]?\)|\bvol\.")
_VERB = re.compile(r" (?:is|are|was|were|has|have|had|do|does|can|will|[a-z]+(?:ed|udes?)) ")


@dataclass
class Bibliography:
    by_name: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """What each mark leads to. A note that only remarks on the text leads nowhere."""
    entries: list[tuple[str, tuple[str, ...]]] = field(default_factory=list)

    def by_author(self, author: str, year: str) -> tuple[str, ...] | None:
        """Find the entry with this author and year. Of several, take the one that names the author first."""
        named = [
            (fold(text).find(fold(author)), targets)
            for text, targets in self.entries
            if year in text and mentions(text, author)
        ]
        return min(named)[1] if named else None


def split_references(paragraphs: Sequence[Block]) -> tuple[list[Block], Bibliography]:
    """Separate a document's text from its notes and its list of references."""
    text: list[Block] = []
    found = Bibliography()
    last: tuple[str, ...] = ()
    listing = False
    for before, each in zip([None, *paragraphs], paragraphs, strict=False):
        if _LIST_HEADING.fullmatch(each.words.text.strip()):
            listing = True
            continue
        # A list that only a line of text announced ends at the next heading.
        listing = listing and each.kind != "heading" and (before is None or before.about == each.about)
        listed = listing or any(map(_LIST_HEADING.fullmatch, each.about))
        if each.kind in ("heading", "row") or not (listed or each.kind == "note"):
            text.append(each)
            continue
        targets = last if _AS_BEFORE.match(each.words.text) else targets_of(each.words)
        if each.name:
            found.by_name[each.name] = found.by_name.get(each.name) or targets
        if targets:
            found.entries.append((each.words.text, last := targets))
        else:
            text.append(each)
    return text, found


def targets_of(words: InlineText) -> tuple[str, ...]:
    """Find what a reference leads to: its URLs, else its files, else its words. A mere remark has none."""
    text = " ".join(words.text.split())
    addresses = [*(each.target for each in words.links), *URL.findall(text)]
    found = addresses or [f"https://doi.org/{each}" for each in _DOI.findall(text)] or _FILE.findall(text)
    if found or (_VERB.search(text) and not _BIBLIOGRAPHIC.search(text) and "“" not in text):
        return tuple(dict.fromkeys(found))
    return (DESCRIBED + text[:300],) if text else ()
