"""Finding the files of a folder of sources, for the command line and for collections."""

import os
from collections.abc import Iterator
from pathlib import Path

from copydesk.contracts.sources import MAX_FILE_BYTES, MAX_FILES
from copydesk.readers.formats import unsupported
from copydesk.sources.skipped import is_clutter


class TooManyFiles(ValueError):
    def __init__(self) -> None:
        super().__init__(
            f"There are more than {MAX_FILES:,} files, the most for one run. Name a smaller folder."
        )


def files_in(folder: Path) -> list[Path]:
    """A folder's files in a fixed order, without hidden ones. Subfolders that cannot be opened are listed."""
    found: list[Path] = []
    for path in _walk(folder):
        found.append(path)
        if len(found) > MAX_FILES:
            raise TooManyFiles
    return found


def as_text(name: str) -> str:
    """Make a file's name valid text on one line, so that it can travel as JSON."""
    decoded = name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    return " ".join(decoded.splitlines())


def obstacle(path: Path, *, named: bool = False) -> str | None:
    """Why a file cannot be read, if that shows without opening it. `named` says it was given by itself."""
    if not path.is_file():
        return "it is not a file that can be opened"
    if cause := unsupported(path.name, named=named):
        return cause
    if path.stat().st_size > MAX_FILE_BYTES:
        return f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MB a file"
    return None if os.access(path, os.R_OK) else "there is no permission to read it"


def _walk(folder: Path) -> Iterator[Path]:
    unopened: list[OSError] = []
    for root, folders, names in os.walk(folder, onerror=unopened.append):
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        yield from (Path(root, name) for name in sorted(names) if not is_clutter(name))
    yield from (Path(error.filename) for error in unopened)
