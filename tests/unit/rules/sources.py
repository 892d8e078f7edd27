"""Small sources, read by the real readers."""

import hashlib
from datetime import UTC, datetime

from copydesk.contracts.sources import Source
from copydesk.readers import read_document
from copydesk.rules import Evidence
from copydesk.rules.cell_match import match_cells
from copydesk.rules.row_index import RowIndex
from copydesk.rules.sentence_match import match_sentence


def excerpts(text, name="brindle.md", **fields):
    document = read_document(name, text.encode())
    described = {"sha256": hashlib.sha256(text.encode()).hexdigest(), "uri": name, "title": document.title}
    source = Source(retrieved_at=datetime(2025, 1, 1, tzinfo=UTC), **described | fields)
    return source.excerpts(document)


def evidence(text, name="brindle.md"):
    return [*map(Evidence.of, excerpts(text, name))]


def exact_match(claim, text, name="brindle.md", before=""):
    """What a check with no judge finds, against the whole source."""
    found = excerpts(text, name)
    passages = [excerpt.passage for excerpt in found]
    _, rows = RowIndex(passages, range(len(passages))).match(claim, found[0].source) or (False, [])
    return match_sentence(claim, evidence(text, name), before) or match_cells(
        claim, [*map(Evidence.of, rows)]
    )


def finding(claim, text, name="brindle.md", before=""):
    match = exact_match(claim, text, name, before)
    return "unjudged" if match is None else "contradicted" if match.difference else "supported"
