"""Jupyter notebooks: their text, their code and the output that was saved with it."""

import json
from collections.abc import Iterator
from html import escape
from typing import Any

from copydesk.contracts.sources import Document
from copydesk.readers.files import InputFile, Unreadable
from copydesk.readers.html.converted import document_from, element
from copydesk.readers.text.markdown import markdown_html


def read(original: InputFile) -> Document:
    try:
        notebook = json.loads(original.text(), strict=False)
        cells = notebook["cells"]
        html = "".join(part for number, cell in enumerate(cells, 1) for part in _cell(cell, f"cell {number}"))
        shown = [output.get("data", {}) for cell in cells for output in cell.get("outputs", ())]
        title = str(notebook.get("metadata", {}).get("title", ""))
    except json.JSONDecodeError as error:
        raise Unreadable(f"The notebook is corrupt at line {error.lineno}: {error.msg}.") from None
    except (KeyError, TypeError, AttributeError):
        raise Unreadable("The file is not a notebook of format 4. Open it in Jupyter and save it.") from None
    if pictures := sum(map(_is_picture, shown)):
        original.warnings.append(f"Pictures are not read, and {pictures} of its outputs are pictures.")
    return document_from(html, original.base_url, title)


def _is_picture(data: dict[str, Any]) -> bool:
    return any(kind.startswith("image/") for kind in data)


def _cell(cell: dict[str, Any], label: str) -> Iterator[str]:
    source = "".join(cell["source"])
    is_text = cell["cell_type"] == "markdown"
    yield element("div", markdown_html(source) if is_text else element("pre", escape(source)), label=label)
    for output in cell.get("outputs", ()):
        yield element("div", _output(output), label=f"{label}, output")


def _output(output: dict[str, Any]) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        return "".join(data["text/html"])
    if "text/markdown" in data:
        return markdown_html("".join(data["text/markdown"]))
    if "ename" in output:
        return element("pre", escape(f"{output['ename']}: {output.get('evalue', '')}"))
    text = "" if _is_picture(data) else "".join(output.get("text") or data.get("text/plain", ""))
    # Columns that are set with spaces keep their meaning only as they stand.
    return element(
        "pre" if "  " in text else "p", escape(text).replace("\n", "\n" if "  " in text else "<br>")
    )
