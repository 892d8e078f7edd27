"""A PDF's page as a picture, with a passage marked on it. It runs in a reader process."""

import io
from collections.abc import Iterator, Sequence
from contextlib import closing
from difflib import SequenceMatcher
from typing import Any

from copydesk.contracts.sources import Passage
from copydesk.readers import Unreadable

_LONGEST_SIDE = 1_800
_MARKER = (255, 205, 40, 80)
_MARGIN = 2
_SHORTEST_MATCH = 12
_MOST_SKIPPED = 12
"""How many letters may stand between two cells of a row: room for a footnote's mark."""


def picture_of(data: bytes, number: int, marked: Sequence[Passage]) -> bytes:
    """Render a PDF's page as PNG, with the passages highlighted. Raises `Unreadable`."""
    # Imported here, so that the gateway's own process never loads them.
    import pypdfium2  # type: ignore[import-untyped]
    from PIL import ImageDraw

    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            if number > len(pdf):
                raise Unreadable(f"the PDF ends at page {len(pdf)}.")
            pdf.init_forms()
            page = pdf[number - 1]
            bitmap = page.render(scale=_LONGEST_SIDE / max(page.get_size()))
            picture, placed = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page)
            pen = ImageDraw.Draw(picture, "RGBA")
            for left, bottom, right, top in (box for passage in marked for box in _boxes(page, passage)):
                one = placed.to_bitmap(left - _MARGIN, top + _MARGIN)
                other = placed.to_bitmap(right + _MARGIN, bottom - _MARGIN)
                across, down = map(sorted, zip(one, other, strict=True))
                pen.rectangle((across[0], down[0], across[1], down[1]), _MARKER)
            picture.save(saved := io.BytesIO(), "PNG", compress_level=3)
    except pypdfium2.PdfiumError:
        raise Unreadable("it is corrupt.") from None
    return saved.getvalue()


def _boxes(page: Any, passage: Passage) -> Iterator[tuple[float, float, float, float]]:
    """Find the rectangles that a passage covers.

    Only letters and digits are compared, since the reader has joined lines and tidied signs.
    """
    text = page.get_textpage()
    printed = (text.get_text_range(at, 1) for at in range(text.count_chars()))
    kept = [(at, each) for at, each in enumerate(printed) if len(each) == 1 and each.isalnum()]
    letters = "".join(each for _, each in kept)
    if row := passage.row:
        spans = _row(letters, [*row.path[-1:], *(cell.text for cell in row.cells)])
    else:
        matcher = SequenceMatcher(None, letters, _letters(passage.text), autojunk=False)
        spans = [(at, at + size) for at, _, size in matcher.get_matching_blocks() if size >= _SHORTEST_MATCH]
    for start, end in spans:
        first, last = kept[start][0], kept[end - 1][0]
        yield from (text.get_rect(each) for each in range(text.count_rects(first, last - first + 1)))


def _row(letters: str, fields: Sequence[str]) -> list[tuple[int, int]]:
    """Find a table row among a page's letters. Nothing is returned unless it occurs exactly once."""
    wanted = [*filter(None, map(_letters, fields))]
    found, start = [], letters.find(wanted[0]) if wanted else -1
    while start >= 0:
        end = start
        for each in wanted:
            if (at := letters.find(each, end, end + _MOST_SKIPPED + len(each))) < 0:
                break
            end = at + len(each)
        else:
            found.append((start, end))
        start = letters.find(wanted[0], start + 1)
    return found if len(found) == 1 else []


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
