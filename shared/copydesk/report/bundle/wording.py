"""Whether a file says what the report says, however it is styled.

Its text must be made of the report's pieces, each whole, with none missing and nothing else. The claims are
one piece, with their citations and marks, so none can be moved and nothing can be put between two.
"""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, groupby, pairwise
from urllib.parse import unquote

from copydesk.report.bundle.readback import Reading
from copydesk.report.page import Block, Page, words
from copydesk.text import clip

# Spacing, bullets, invisible characters, and the emoji that a PDF may have had no font for.
_STYLING = re.compile("[\\s•\u00ad\u200b-\u200f\u2060\ufe00-\ufe0f\U0001f000-\U0001faff]+")
_FIGURE_OR_LATIN = re.compile(r"[0-9]+|[A-Za-z]{2,}")
_PAGE_NUMBER = re.compile(r"\d{1,4}")
_DISTINCTIVE_CHARS = 12

Panels = Mapping[str, Sequence[Block]]


def _bare(text: str) -> str:
    return _STYLING.sub("", unicodedata.normalize("NFKD", text))


class _Piece:
    """Text that must stand unbroken. Each part has a name to give when that part differs."""

    def __init__(self, parts: Iterable[tuple[str, str]]) -> None:
        named = [(name, _bare(text)) for name, text in parts]
        self.text = "".join(text for _, text in named)
        self._names = [name for name, _ in named]
        self._ends = list(accumulate(len(text) for _, text in named))

    def name_at(self, offset: int) -> str:
        return self._names[min(bisect_right(self._ends, offset), len(self._names) - 1)]


def difference(reading: Reading, page: Page, panels: Panels) -> str:
    """The first way in which the file departs from the page, or nothing."""
    required = [each for each in _pieces(page, panels) if each.text]
    contents = {_bare(text) for _, text in page.contents}
    fixed = {_bare(each) for each in (page.title, page.warning, "×", *map(page.labels, ("contents", "hint")))}
    return (
        _stray_links(reading, page, panels)
        or _walk(reading.text, required, fixed | contents, numbered=contents)
        or _stray_margins(reading, page)
    )


def can_be_read_back(page: Page) -> bool:
    """Text comes out of a PDF scrambled where it runs right to left or stacks marks on its letters."""
    letters = {each for block in (*page.head, *page.blocks) for each in _text(block)}
    return not any(unicodedata.bidirectional(each) in ("R", "AL", "NSM") for each in letters)


def rough_difference(reading: Reading, page: Page) -> str:
    """For a PDF that cannot be read back: its figures and Latin words, in any order."""

    def tokens(text: str) -> Counter[str]:
        return Counter(_FIGURE_OR_LATIN.findall(unicodedata.normalize("NFKC", text)))

    found = tokens(reading.text)
    expected = tokens(" ".join(map(_text, (*page.head, *page.blocks))))
    if missing := expected - found:
        return f"it lacks “{next(iter(missing))}”"
    listed = page.printed_contents
    extra = found - expected - tokens(" ".join([page.labels("contents"), *(text for _, text in listed)]))
    if extra.total() > len(listed) or not all(map(str.isdigit, extra)):
        return f"it has text that is not in the report: “{' '.join(list(extra)[:8])}”"
    return _stray_links(reading, page, {})


def _text(block: Block) -> str:
    return " ".join(map(words, block.lines))


def _pieces(page: Page, panels: Panels) -> Iterator[_Piece]:
    for body, blocks in groupby((*page.head, *page.blocks), key=lambda each: each.body):
        for group in [list(blocks)] if body else ([each] for each in blocks):
            yield _Piece(part for block in group for part in _parts(block))
    for claim, shown in panels.items():
        yield _Piece((f"the evidence for claim {claim}", _text(each)) for each in shown)


def _parts(block: Block) -> Iterator[tuple[str, str]]:
    kind, _, number = block.anchor.partition("-")
    name = f"{block.kind} {number}" if kind in ("ref", "item") else f"“{clip(_text(block), 50)}”"
    for span in (each for line in block.lines for each in line):
        name = f"claim {span.claim}" if span.claim else name
        yield name, span.text


def _walk(original: str, required: list[_Piece], optional: set[str], numbered: set[str]) -> str:
    text = _bare(original)
    by_letter = defaultdict(list)
    for each in sorted({*optional, *(piece.text for piece in required)} - {""}, key=len, reverse=True):
        by_letter[each[0]].append(each)
    following = {a.text: b.text for a, b in pairwise(required)}
    seen, starts, at, last = set(), [], 0, ""
    while at < len(text):
        starts.append(at)
        # Trying the next piece first keeps a report of thousands of claims linear.
        likely = following.get(last, "")
        options = [likely] if likely not in optional and likely and text.startswith(likely, at) else []
        found = next((each for each in options or by_letter[text[at]] if text.startswith(each, at)), "")
        if not found and last in numbered and (number := _PAGE_NUMBER.match(text, at)):
            found = number[0]
        if not found:
            return _explain(original, text, starts[-8:], required)
        seen.add(found)
        at, last = at + len(found), found
    return next((f"it lacks {each.name_at(0)}" for each in required if each.text not in seen), "")


def _explain(original: str, text: str, starts: list[int], required: list[_Piece]) -> str:
    """Blame the piece that gets furthest from any of the last places where one could have begun."""
    stuck = starts[-1]
    tries = (
        (start + _agreeing(text, start, piece.text), start, piece) for start in starts for piece in required
    )
    unfinished = [(end, start, piece) for end, start, piece in tries if end - start < len(piece.text)]
    end, start, piece = max(unfinished, key=lambda each: each[0], default=(0, 0, None))
    if piece and end >= stuck and end - start >= min(_DISTINCTIVE_CHARS, len(piece.text) // 2):
        return f"it differs at {piece.name_at(end - start)}, where it reads “{_around(original, end, 30)}”"
    return f"it has text that is not in the report: “{_around(original, stuck, 0)}”"


def _agreeing(text: str, start: int, piece: str) -> int:
    """How many of the piece's first characters the text has from there on."""
    unlike = (at for at, each in enumerate(piece) if text[start + at : start + at + 1] != each)
    return next(unlike, len(piece))


def _around(original: str, offset: int, before: int) -> str:
    at = bisect_right(list(accumulate(len(_bare(each)) for each in original)), offset)
    return clip(original[max(0, at - before) : at + 200], 70)


def _stray_links(reading: Reading, page: Page, panels: Panels) -> str:
    blocks = [*page.head, *page.blocks, *(each for shown in panels.values() for each in shown)]
    spans = (span for block in blocks for line in block.lines for span in line)
    expected = [unquote(each.link) for each in spans if each.link and not each.link.startswith("#")]
    found = [unquote(each) for each in reading.links]
    if stray := sorted({*found} - {*expected}):
        return f"it has a link that is not in the report: {clip(stray[0], 100)}"
    # A link that wraps in a PDF is several links.
    if [each for each, _ in groupby(found)] != [each for each, _ in groupby(expected)]:
        return "its links do not lead where its references say"
    return f"it has {reading.foreign}" if reading.foreign else ""


def _stray_margins(reading: Reading, page: Page) -> str:
    rows = ["".join(map(words, each.rows[0])) for each in page.blocks if each.kind == "table"]
    rest = _bare(reading.margins)
    for each in sorted(map(_bare, [page.title, page.warning, *rows]), key=len, reverse=True):
        rest = rest.replace(each, "")
    stray = any(map(str.isalpha, rest))
    return f"its margins have text that is not in the report: “{clip(rest, 70)}”" if stray else ""
