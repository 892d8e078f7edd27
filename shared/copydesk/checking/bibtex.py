"""The BibTeX files of a LaTeX or Pandoc document."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bibtexparser.entrypoint import parse_string
from pylatexenc.latex2text import LatexNodes2Text

from copydesk.checking.blocks import Block, InlineText
from copydesk.readers import Unreadable
from copydesk.readers.files import InputFile

_LATEX_NAMES = re.compile(r"^[^%\n]*?\\(?:bibliography|addbibresource)\{([^{}]+)\}", re.MULTILINE)
_FILE_NAME = re.compile(r"[\w./-]{1,200}\.bib\b")


def entries_for(text: str, folder: Path) -> Iterator[Block]:
    """Yield the entries of the files that a document names, or else of those beside it, as notes.

    Anyone may have written the document, so no hidden file is opened, and none outside its folder.
    """
    names = [name.strip() for listed in _LATEX_NAMES.findall(text) for name in listed.split(",")]
    named = [folder / f"{name.removesuffix('.bib')}.bib" for name in names or _FILE_NAME.findall(text)]
    for path in dict.fromkeys(named or sorted(folder.glob("*.bib"))):
        with suppress(OSError, ValueError, Unreadable):
            within = path.resolve().relative_to(folder.resolve())
            if "/." not in f"/{within.as_posix()}" and path.is_file():
                yield from _entries(InputFile(path.read_bytes()).text())


def _entries(bibtex: str) -> Iterator[Block]:
    speller = LatexNodes2Text()
    for entry in parse_string(bibtex).entries:
        fields = {field.key.lower(): str(field.value) for field in entry.fields}
        year = fields.get("year") or fields.get("date", "")[:4]
        words = speller.latex_to_text(f"{fields.get('author', '')} ({year}). {fields.get('title', '')}.")
        addresses = [fields.get(name, "") for name in ("url", "doi", "howpublished", "journal", "note")]
        is_arxiv = "arxiv" in f"{fields.get('archiveprefix')} {fields.get('eprinttype')}".lower()
        addresses += [f"arXiv:{fields.get('eprint')}"] * is_arxiv
        text = " ".join([*words.split(), *re.sub(r"\\url|[\\{}]", "", " ".join(addresses)).split()])
        yield Block("note", InlineText(text), lambda _: "", name=f"@{entry.key}")
