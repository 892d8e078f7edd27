"""The text of a scanned page, as Tesseract recognises it."""

import io
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from functools import cache
from statistics import mean, median
from typing import Any

from copydesk.contracts.sources import Passage
from copydesk.readers.html.markup import parse
from copydesk.readers.html.styles import Element
from copydesk.readers.passages import one_line
from copydesk.readers.pdf.spans import Span

DOTS_AN_INCH = 300
MAX_SCANNED_PAGES = 100
MARK = "(recognised text)"

_LONGEST_SIDE = 5_000
# Both leave time to store what was read before the librarian gives up on the file.
_FILE_LIMIT_S = 400
_PAGE_LIMIT_S = 60
_MOST_LANGUAGES = 4
_LEGIBLE = 60


class OcrReader:
    """Reads the scanned pages of one file, and remembers which they were."""

    def __init__(self) -> None:
        self._read: list[int] = []
        self._tried = 0
        self._deadline = time.monotonic() + _FILE_LIMIT_S
        self._is_spent = False

    def spans(self, page: Any, number: int) -> list[Span]:
        self._tried += 1
        self._is_spent = self._tried > MAX_SCANNED_PAGES or time.monotonic() > self._deadline
        spans = _recognised(page) if not self._is_spent and shutil.which("tesseract") else []
        self._read += [number] if spans else []
        return spans

    def marked(self, passage: Passage) -> Passage:
        """Mark a passage that was read by OCR.

        The mark is in the locator, so people and models both see it.
        """
        if not self._read or set(self._read).isdisjoint(passage.place.pages):
            return passage
        return passage.model_copy(update={"recognised": True, "locator": f"{passage.locator} {MARK}"})

    @property
    def advice(self) -> str:
        """What to do about the pages that are still unread."""
        if not shutil.which("tesseract"):
            return "For OCR, install Tesseract: `apt install tesseract-ocr` or `brew install tesseract`."
        if self._is_spent:
            return f"OCR reads at most {MAX_SCANNED_PAGES} pages of a file, in {_FILE_LIMIT_S} s. Split it."
        return f"OCR in {_languages()} found no legible text there."


def _recognised(page: Any) -> list[Span]:
    """Read a page by OCR, turning it if need be. A photograph or an illegible page gives nothing."""
    scale = min(DOTS_AN_INCH / 72, _LONGEST_SIDE / max(page.get_size()))
    picture = page.render(scale=scale, grayscale=True).to_pil()
    saved = io.BytesIO()
    picture.save(saved, "PPM")
    lines = _lines(saved.getvalue(), "3")
    if not _is_legible(lines) or sum("textangle" in _facts(line) for line in lines) > len(lines) / 2:
        turn = (
            _tesseract("-", "-", "--psm", "0", picture=saved.getvalue()).partition("Rotate: ")[2].split()[:1]
        )
        if turn and turn != ["0"]:
            picture.rotate(-int(turn[0]), expand=True).save(saved := io.BytesIO(), "PPM")
            lines = _lines(saved.getvalue(), "3")
    return list(_spans(lines, scale)) if _is_legible(lines) else []


def _tesseract(*arguments: str, picture: bytes = b"") -> str:
    """Run Tesseract and give its output, which is empty if it fails."""
    try:
        # Its threads cost more than they gain, and files are already read side by side.
        done = subprocess.run(
            ["tesseract", *arguments],
            input=picture,
            capture_output=True,
            timeout=_PAGE_LIMIT_S,
            env={**os.environ, "OMP_THREAD_LIMIT": "1"},
        )
    except subprocess.TimeoutExpired:
        return ""
    return done.stdout.decode(errors="replace")


@cache
def _languages() -> str:
    installed = [each for each in _tesseract("--list-langs").splitlines()[1:] if each not in ("osd", "snum")]
    return "+".join(installed) if 0 < len(installed) <= _MOST_LANGUAGES else "eng"


def _lines(picture: bytes, layout: str) -> list[Element]:
    options = (
        "--dpi",
        str(DOTS_AN_INCH),
        "--psm",
        layout,
        "-l",
        _languages(),
        "-c",
        "tessedit_create_hocr=1",
    )
    return list(
        parse(_tesseract("-", "-", *options, picture=picture)).xpath("//span[span[@class='ocrx_word']]")
    )


def _facts(node: Element) -> dict[str, list[float]]:
    """Parse an hOCR title, such as `bbox 1 2 3 4; x_wconf 96`."""
    facts = (each.split() for each in node.get("title", "").split(";") if each.strip())
    return {name: [float(value) for value in values] for name, *values in facts}


def _is_legible(lines: list[Element]) -> bool:
    words = [word for line in lines for word in line if any(map(str.isalnum, word.text or ""))]
    return len(words) > 2 and mean(_facts(word)["x_wconf"][0] for word in words) >= _LEGIBLE


def _spans(lines: list[Element], scale: float) -> Iterator[Span]:
    level = [(line, facts) for line in lines if "baseline" in (facts := _facts(line))]
    if not level:
        return
    widest = sorted((facts for _, facts in level), key=lambda facts: facts["bbox"][0] - facts["bbox"][2])
    skew = median(facts["baseline"][0] for facts in widest[:15])
    usual = median(facts["x_size"][0] for _, facts in level)
    order = 0
    for line, facts in level:
        start, _, _, bottom = facts["bbox"]
        y = bottom + facts["baseline"][1] - skew * start
        # Sizes are estimates, so only a line that is clearly larger or smaller keeps its own.
        size = facts["x_size"][0] if abs(facts["x_size"][0] / usual - 1) > 0.3 else usual
        spans: list[Span] = []
        for word in line:
            left, _, right, _ = (each + skew * y for each in _facts(word)["bbox"])
            text = one_line("".join(word.itertext()))
            # A ruled line is recognised as bars or underscores.
            if not text.strip("|_"):
                continue
            order += len(text) + 1
            if spans and left - spans[-1].right * scale < size * 0.9:
                spans[-1] = spans[-1]._replace(text=f"{spans[-1].text} {text}", right=right / scale)
            else:
                spans.append(Span(text, left / scale, right / scale, y / scale, size / scale, order))
        yield from spans
