"""A document's notes and its list of references, and what each leads to."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from copydesk.checking.blocks import Block, InlineText
from copydesk.checking.styles import Style, style_of
from copydesk.text import fold, mentions

DESCRIBED = "described:"
"""Starts a link that has no address, only the words in which a reference describes its source."""
URL = re.compile(r"https?://(?:[^\s<>()\[\]\"]|\([^\s<>()]*\))*(?:[^\s<>()\[\]\".,;:]|\([^\s<>()]*\))")

_LIST_HEADING = re.compile(
    r"(?:[\dA-Z]{1,3}[.)] |\d+ )?(?:references?(?: list)?|sources?(?: cited| used)?|citations|works cited"
    r"|bibliography|literature|further reading|(?:sources|notes) and (?:references|sources|notes)"
    r"|(?:foot|end)?notes|quellen|literatur(?:verzeichnis)?|références|referencias):?(?: \([^()]{1,40}\))?:?",
    re.IGNORECASE,
)
DOI = re.compile(r"\b10\.\d{4,9}/(?:[^\s()\[\]]|\([^\s()]*\))*[^\s.,;()\[\]]")
ARXIV = re.compile(r"(?i:arxiv[: ]{1,2}|\babs/)(\d{4}\.\d{4,5}(?:v\d+)?|[a-z-]+(?:\.[A-Z]{2})?/\d{7})")
_FILE = re.compile(
    r"(?<![\w./-])[\w./-]{1,200}\.(?:pdf|docx?|xlsx?|pptx|od[tsp]|html?|mdx?|txt|csv|json|rst|adoc|eml|epub)\b"
)
_AS_BEFORE = re.compile(r"(?:ibid|id|ebd)\b", re.IGNORECASE)
_BIBLIOGRAPHIC = re.compile(
    r"^(?:See|Cf|Sources?)\b|\bet al\b|\bpp?\. ?\d|\((?:19|20)\d\d[a-z]?\)|\bvol\.|\. \d{4}[a-z]?\. "
)
_OPENS_WITH_YEAR = re.compile(r"\(?\d{4}[a-z]?\)?\. ")
_WORK = re.compile(r"\. .*\b(?:19|20)\d\d|(?:19|20)\d\d\)?\. ")
_VERB = re.compile(r" (?:is|are|was|were|has|have|had|do|does|can|will|[a-z]+(?:ed|udes?)) ")


@dataclass
class Bibliography:
    by_name: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """What each mark leads to. A note that only remarks on the text leads nowhere."""
    entries: list[tuple[str, tuple[str, ...]]] = field(default_factory=list)
    style: Style = field(default_factory=Style)

    def named(self, name: str) -> tuple[str, ...] | None:
        """What a mark leads to. `[1]` and `[^1]` stand in for each other where only one is defined."""
        other = name[1:] if name.startswith("^") else f"^{name}"
        return self.by_name.get(name, self.by_name.get(other))

    def by_author(self, author: str, year: str, others: str = "") -> tuple[str, ...] | None:
        """Find the entry with this year and this first author. Among several, `others` decide."""
        names = [name for name in re.findall(r"[^\W\d_]+", others) if name[0].isupper()]
        named = [
            (sum(not mentions(text, name) for name in names), fold(text).find(fold(author)), targets)
            for text, targets in self.entries
            if year in text and mentions(text, author) and "," not in fold(text).partition(fold(author))[0]
        ]
        return min(named)[-1] if named else None


def split_references(paragraphs: Sequence[Block]) -> tuple[list[Block], list[Bibliography]]:
    """Separate a document's text from its references, and give each block the list that its marks mean.

    Where the numbering restarts, that is the list that follows the block.
    """
    text: list[Block] = []
    lists = [Bibliography()]
    owners: list[Bibliography] = []
    last: tuple[str, ...] = ()
    for block, is_reference in _rejoined(_with_roles(paragraphs)):
        if not is_reference:
            text.append(block)
            continue
        if block.name in lists[-1].by_name and len(owners) < len(text):
            lists.append(Bibliography())
        found = lists[-1]
        targets = last if _AS_BEFORE.match(block.words.text) else targets_of(block.words)
        # A title may have a verb, but a numbered work also has an author or a year set off by a full stop.
        if not targets and block.name and not block.name.startswith("^") and _WORK.search(block.words.text):
            targets = (DESCRIBED + block.words.text[:300],)
        if block.name:
            found.by_name[block.name] = found.by_name.get(block.name) or targets
        if targets:
            found.entries.append((block.words.text, last := targets))
        else:
            text.append(block)
        owners += [found] * (len(text) - len(owners))
    style = style_of(text, {name for found in lists for name in found.by_name if name.isdecimal()})
    # Only numbers restart. A key, a named note or an author means the same throughout.
    counts = Counter(name for found in lists for name in found.by_name)
    restarts = any(count > 1 for name, count in counts.items() if name.isdecimal())
    named = {name: targets for found in lists for name, targets in found.by_name.items()}
    shared = {name: targets for name, targets in named.items() if not (restarts and name.isdecimal())}
    entries = [entry for found in lists for entry in found.entries]
    for found in lists:
        found.by_name, found.entries, found.style = shared | found.by_name, entries, style
    return text, owners + [lists[-1]] * (len(text) - len(owners))


def _with_roles(paragraphs: Sequence[Block]) -> Iterator[tuple[Block, bool]]:
    """Say of each block whether it is a note or stands in a list of references."""
    listing = False
    for before, block in zip([None, *paragraphs], paragraphs, strict=False):
        if _LIST_HEADING.fullmatch(block.words.text.strip()):
            listing = True
            continue
        # A list that only a line of text announced ends at the next heading, or with its numbers.
        is_over = before and (before.about != block.about or (before.name and not block.name))
        listing = listing and block.kind != "heading" and not is_over
        listed = listing or any(map(_LIST_HEADING.fullmatch, block.about))
        yield block, block.kind == "note" or (listed and block.kind == "text")


def _rejoined(blocks: Iterable[tuple[Block, bool]]) -> list[tuple[Block, bool]]:
    """Join a reference's authors to its year, where a PDF's line break has parted them."""
    joined: list[tuple[Block, bool]] = []
    for block, is_reference in blocks:
        if is_reference and joined and joined[-1][1] and _OPENS_WITH_YEAR.match(block.words.text):
            first = joined.pop()[0]
            block = replace(first, words=replace(first.words, text=f"{first.words.text} {block.words.text}"))
        joined.append((block, is_reference))
    return joined


def addresses_in(text: str) -> list[str]:
    """Find the URLs in a text, or else the addresses of its arXiv ids, or else of its DOIs."""
    return (
        URL.findall(text)
        or [f"https://arxiv.org/pdf/{each}" for each in ARXIV.findall(text)]
        or [f"https://doi.org/{each}" for each in DOI.findall(text)]
    )


def targets_of(words: InlineText) -> tuple[str, ...]:
    """Find what a reference leads to: its URLs, else its files, else its words. A mere remark has none."""
    text = " ".join(words.text.split())
    linked = [link.target for link in words.links if not link.target.startswith("#")]
    found = [*linked, *URL.findall(text)] or addresses_in(text) or _FILE.findall(text)
    if found or (_VERB.search(text) and not _BIBLIOGRAPHIC.search(text) and "“" not in text):
        return tuple(dict.fromkeys(found))
    return (DESCRIBED + text[:300],) if text else ()
