"""A row as text that can be read alone."""

from collections.abc import Iterator

from copydesk.contracts.sources import MAX_PASSAGE_CHARS
from copydesk.readers.passages import pieces

LABEL_CHARS = 200
_LEAD_CHARS = 500


def row_texts(fields: list[tuple[str, str]]) -> Iterator[tuple[str, range]]:
    """The text, and which fields it holds. A long row comes in parts, each led by the first cell."""
    spelled = [f"{name}: {value}" if name else value for name, value in fields]
    if sum(map(len, spelled)) + 3 * (len(spelled) - 1) <= MAX_PASSAGE_CHARS:
        yield " | ".join(spelled), range(len(fields))
        return
    lead = spelled[0] if len(spelled[0]) <= _LEAD_CHARS and len(fields) > 1 else ""
    text, first, last = lead, 0, 0
    for at, (name, value) in list(enumerate(fields))[bool(lead) :]:
        for piece in pieces(value, MAX_PASSAGE_CHARS - len(lead) - len(name) - 5):
            field = f"{name}: {piece}" if name else piece
            if text != lead and len(text) + len(field) + 3 > MAX_PASSAGE_CHARS:
                yield text, range(first, last + 1)
                text, first = lead, at
            text, last = f"{text} | {field}" if text else field, at
    yield text, range(first, last + 1)
