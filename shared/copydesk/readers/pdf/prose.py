"""A PDF's lines as paragraphs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from copydesk.readers.passages import ends_sentence, one_line
from copydesk.readers.pdf.columns import Line
from copydesk.readers.pdf.spans import Span
from copydesk.readers.text.plain import BULLET, NUMBERED

WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_LAST_WORD = re.compile(r"(?<![^\W\d_])[^\W\d_]+$")
_OPEN_ADDRESS = re.compile(r"https?://\S*$")
_REST_OF_ADDRESS = re.compile(r"(?!https?:|and/or)[a-z\d./~][\w.~-]*(?:/\S|\.[a-z]{2})")
_FIELD = re.compile(r"[A-Z][^:.]{0,30}: \S")


@dataclass
class Paragraph:
    lines: list[str]
    size: float
    is_open: bool = False
    """Whether its last line is full and ends no sentence, so that it may go on in the next column."""
    last_page: int | None = None
    is_bold: bool = False

    def text(self, vocabulary: set[str]) -> str:
        parts = self.lines[:1]
        for above, line in pairwise(self.lines):
            if _OPEN_ADDRESS.search(above) and _REST_OF_ADDRESS.match(line):
                pass  # An address keeps its hyphens, and takes no space.
            elif not above.endswith(("-", "–")) or above[-2:-1] in ("", " "):
                parts.append("\n")
            elif above[-1] == "-" and _is_broken_word(above[-40:-1], line, vocabulary):
                parts[-1] = above[:-1]
            parts.append(line)
        return one_line("".join(parts))


def _is_broken_word(above: str, line: str, vocabulary: set[str]) -> bool:
    """Whether the hyphen only breaks a word. How the document spells it elsewhere decides."""
    head, tail = _LAST_WORD.search(above), WORD.match(line)
    if not head or not tail:
        return False
    start, rest = head[0].lower(), tail[0].lower()
    if start + rest in vocabulary:
        return True
    is_compound = f"{start}-{rest}" in vocabulary or (len(start) > 3 and {start, rest} <= vocabulary)
    return tail[0][0].islower() and not is_compound


def paragraphs(lines: list[Line]) -> Iterator[Paragraph]:
    whole = [
        max(line, key=lambda span: len(span.text))._replace(
            text=" ".join(span.text for span in line),
            left=line[0].left,
            right=line[-1].right,
            is_bold=all(span.is_bold for span in line),
        )
        for line in lines
    ]
    whole = [line for line in whole if line.text.strip("-_=.*: ") not in ("", "x") or len(line.text) < 3]
    if not whole:
        return
    pitches = sorted((b.y - a.y) / b.size for a, b in pairwise(whole))
    usual = min(max(median_low(pitches[: len(pitches) // 2 + 1]), 1.1), 2.5) if len(pitches) > 1 else 1.3
    current = Paragraph([], whole[0].size)
    for at, line in enumerate(whole):
        current.is_bold = line.is_bold and (current.is_bold or not current.lines)
        current.lines.append(line.text)
        margin = max(near.right for near in whole[max(0, at - 4) : at + 5])
        following = whole[at + 1] if at + 1 < len(whole) else None
        if following and _runs_on(line, following, usual, margin, len(current.lines)):
            continue
        is_full = margin - line.right < 6 * line.size and line.right - line.left > 10 * line.size
        current.is_open = is_full and not ends_sentence(line.text)
        yield current
        current = Paragraph([], following.size if following else 0)


def _runs_on(line: Span, following: Span, usual: float, margin: float, count: int) -> bool:
    size = following.size
    if abs(line.size - size) > 0.1 * size or following.y - line.y > usual * size * 1.25:
        return False
    if BULLET.match(following.text) or following.text[0] in "[*":
        return False
    finished = ends_sentence(line.text) or line.text.endswith(":")
    if NUMBERED.match(following.text) and (finished or count == 1):
        return False
    if following.text[0].islower() and not finished:
        return True
    if line.is_bold != following.is_bold and (finished if following.is_bold else count == 1):
        return False
    if line.is_bold and following.is_bold and line.right - line.left < 28 * size:
        return False
    if count == 1 and line.text.isupper() and len(line.text) > 12 and not following.text.isupper():
        return False
    if _FIELD.match(following.text) and _FIELD.match(line.text):
        return False
    if finished and (
        following.left - line.left > 0.7 * size or (count > 1 and line.left - following.left > 0.7 * size)
    ):
        return False
    first_word = following.text.split()[0] if following.text[0] < "\u3000" else following.text[0]
    needed = (following.right - following.left) * (len(first_word) + 1) / len(following.text)
    return (
        line.right + needed + size * (0.5 if finished else 2) > margin and line.right - line.left > 10 * size
    )
