"""Line numbers in a margin, which are not figures of the text."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from copydesk.readers.pdf.spans import Span

_FEWEST = 3
_PROSE_EMS = 10


def without_margin_numbers(spans: list[Span]) -> list[Span]:
    """Drafts and legal papers number every line or every fifth, on the left, the right or both."""
    numbers = [span for span in spans if span.text.isdecimal() and len(span.text) < 5]
    prose = [span for span in spans if span.right - span.left > _PROSE_EMS * span.size]
    if len(numbers) < _FEWEST or len(prose) < _FEWEST:
        return spans
    dropped = {
        span for column in _columns(numbers) if _numbers_lines(column, spans, prose) for span in column
    }
    return [span for span in spans if span not in dropped]


def _columns(numbers: list[Span]) -> Iterator[list[Span]]:
    """Numbers that stand one above the other and count up by one step."""
    stacks: list[list[Span]] = []
    for number in sorted(numbers, key=lambda span: span.y):
        for stack in stacks:
            step = int(number.text) - int(stack[-1].text)
            steps = (1, 5, 10) if len(stack) == 1 else (int(stack[1].text) - int(stack[0].text),)
            if number.left < stack[-1].right and stack[-1].left < number.right and step in steps:
                stack.append(number)
                break
        else:
            stacks.append([number])
    return (stack for stack in stacks if len(stack) >= _FEWEST)


def _numbers_lines(column: list[Span], spans: list[Span], prose: list[Span]) -> bool:
    """In a list or a table a number starts an entry. In a margin, sentences run on from one to the next."""
    top, bottom, size = column[0].y - column[0].size, column[-1].y + column[-1].size / 2, column[0].size
    left, right = min(each.left for each in column), max(each.right for each in column)
    beside = [span for span in spans if top < span.y < bottom and span not in column]
    if any(span.left < right and left < span.right for span in beside):
        return False
    sides = (
        [each for each in prose if top < each.y < bottom and (each.left > right) == after]
        for after in (True, False)
    )
    for side in filter(None, sides):
        gaps = {each: max(each.left - right, left - each.right) for each in side}
        lines = sorted(
            (each for each in side if gaps[each] < min(gaps.values()) + 15 * size), key=lambda s: s.y
        )
        step = int(column[1].text) - int(column[0].text)
        numbered = (len(column) - 1) * step + 1
        if not 0.5 * numbered <= len(lines) <= 1.1 * numbered + 1 or len(lines) < _FEWEST:
            continue
        run_on = sum(
            below.text[0].islower() and above.text[-1] not in ".;" for above, below in pairwise(lines)
        )
        is_wide = median(each.right - each.left for each in lines) > 1.5 * _PROSE_EMS * size
        if run_on >= max(2, 0.3 * len(lines)) and is_wide:
            return True
    return False
