"""Invented pairs of a claim and another source's passage. Model-written and model-labelled.

A line that starts with `!` conflicts with the claim above it, and one that starts with `=` does not.
Text before `::` is the source's title, with any headings after ` > `.
"""

import hashlib
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from copydesk.contracts.sources import Excerpt, Passage, Source

SUBJECTS = ("Norvane", "Quillon")

PAIRS, PARAPHRASED_PAIRS = (
    Path(__file__).with_name(name).read_text(encoding="utf-8")
    for name in ("disputes.txt", "paraphrased_disputes.txt")
)


class Pair(NamedTuple):
    cited: Excerpt
    other: Excerpt
    conflicts: bool

    @property
    def claim(self):
        return self.cited.passage.text


def excerpt(line, **source):
    heading, text = line.split(" :: ")
    title, _, locator = heading.partition(" > ")
    fields = {"sha256": hashlib.sha256(line.encode()).hexdigest(), "uri": "file.md", "title": title, **source}
    return Excerpt(
        id="1",
        passage=Passage(text=text, locator=locator, kind="row" if " | " in text else "prose"),
        source=Source(retrieved_at=datetime(2025, 1, 1, tzinfo=UTC), **fields),
    )


def pairs(lines):
    for line in lines.strip().splitlines():
        if not line.startswith(" "):
            cited = excerpt(line)
        else:
            mark, other = line.split(maxsplit=1)
            yield Pair(cited, excerpt(other), mark == "!")
