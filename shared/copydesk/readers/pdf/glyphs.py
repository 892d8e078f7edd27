"""What a glyph shows, where the text layer says something else or nothing."""

import ctypes
import re
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium  # type: ignore[import-untyped]

SYMBOL_FONT = re.compile(rb"symbol|math|greek|pi\b|pi[-A-Z]|\bAdv|\+Adv|[CM][MT]SY", re.IGNORECASE)


class Ink(NamedTuple):
    """The box that a glyph really covers, in ems above its baseline."""

    bottom: float
    top: float
    width: float

    @property
    def is_minus(self) -> bool:
        height = self.top - self.bottom
        return 0 < height < 0.13 and self.width > 4 * height and 0.15 < self.bottom < 0.45

    @property
    def is_raised(self) -> bool:
        """For a digit or a sign: whether it is one of the font's own superscript forms."""
        height = self.top - self.bottom
        is_small = self.bottom > 0.22 and 0.25 < height < 0.62
        return self.top < 1.1 and (is_small or (self.bottom > 0.47 and 0 < height < 0.13))


class Inks:
    """Measures the glyphs of one text page."""

    def __init__(self, text_page: Any) -> None:
        self._page = text_page
        self._sides = [ctypes.c_double() for _ in range(4)]

    def at(self, index: int, angle: int, baseline: float, size: float) -> Ink:
        """`baseline` is measured upwards, once the text has been turned level."""
        pdfium.FPDFText_GetCharBox(self._page, index, *self._sides)
        left, right, bottom, top = (side.value for side in self._sides)
        match angle:
            case 90:
                left, right, bottom, top = bottom, top, -right, -left
            case 180:
                bottom, top = -top, -bottom
            case 270:
                left, right, bottom, top = bottom, top, left, right
            case _ if angle:
                return Ink(0, 1, 1)
        return Ink((bottom - baseline) / size, (top - baseline) / size, (right - left) / size)
