"""Finding the files of a folder of sources, for the command line and for collections."""

import os
from collections.abc import Iterator
from pathlib import Path

from copydesk.contracts.sources import MAX_FILE_BYTES, MAX_FILES
from copydesk.readers import SUFFIXES

_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}


class TooManyFiles(ValueError):
    def __init__(self) -> None:
        super().__init__(
            f"There are more than {MAX_FILES:,} files, the most for one run. Name a smaller folder."
        )


def files_in(folder: Path) -> list[Path]:
    """In a fixed order, without hidden and lock files. A folder that cannot be opened is listed too."""
    found: list[Path] = []
    for path in _walk(folder):
        found.append(path)
        if len(found) > MAX_FILES:
            raise TooManyFiles
    return found


def obstacle(path: Path) -> str | None:
    """Why a file is not worth loading, if that shows without reading it."""
    if not path.is_file():
        return "it is not a file that can be opened"
    if path.suffix and path.suffix.lower() not in SUFFIXES:
        return f"{path.suffix} files cannot be read; save it as PDF, DOCX, XLSX, PPTX, CSV, HTML or text"
    if path.stat().st_size > MAX_FILE_BYTES:
        return f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MB a file"
    return None if os.access(path, os.R_OK) else "there is no permission to read it"


def _walk(folder: Path) -> Iterator[Path]:
    unopened: list[OSError] = []
    for root, folders, names in os.walk(folder, onerror=unopened.append):
        folders[:] = sorted(name for name in folders if not _skipped(name))
        yield from (Path(root, name) for name in sorted(names) if not _skipped(name))
    yield from (Path(error.filename) for error in unopened)


def _skipped(name: str) -> bool:
    return name.startswith((".", "~$")) or name.endswith(("~", ".lock")) or name.lower() in _SYSTEM_FILES
