"""A scan that was saved as a picture, read as a PDF of its pages."""

import io
import warnings

from PIL import Image, ImageOps, ImageSequence

from copydesk.contracts.sources import Document
from copydesk.readers.files import InputFile, Unreadable
from copydesk.readers.pdf import document
from copydesk.readers.pdf.ocr import DOTS_AN_INCH, MAX_SCANNED_PAGES

_LETTER_INCHES = 11


def read(original: InputFile) -> Document:
    saved = io.BytesIO()
    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            picture = Image.open(io.BytesIO(original.data), formats=["PNG", "JPEG", "TIFF"])
            if getattr(picture, "n_frames", 1) > MAX_SCANNED_PAGES:
                raise Unreadable(f"The scan is too large: the limit is {MAX_SCANNED_PAGES} pages. Split it.")
            for at, frame in enumerate(ImageSequence.Iterator(picture)):
                page = Image.new("RGBA", (upright := ImageOps.exif_transpose(frame)).size, "white")
                page.alpha_composite(upright.convert("RGBA"))
                # The resolution that a picture declares is rarely true, so it is taken for a page or less.
                dots = max(max(page.size) / _LETTER_INCHES, DOTS_AN_INCH / 2)
                page.convert("L").save(
                    saved, "PDF", append=at > 0, resolution=dots, quality=95, title="untitled"
                )
    except (Image.DecompressionBombWarning, Image.DecompressionBombError):
        raise Unreadable(
            f"The picture is too large: the limit is {Image.MAX_IMAGE_PIXELS:,} pixels."
        ) from None
    except (OSError, ValueError, SyntaxError):
        raise Unreadable("The picture is corrupt. Scan or export it again.") from None
    return document.read(InputFile(saved.getvalue(), warnings=original.warnings))
