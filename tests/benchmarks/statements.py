"""Whether PDF statements keep their periods and scale: `python -m tests.benchmarks.statements FOLDER`.

The pages are those of the folder's `questions.jsonl` that are headed as a financial statement. The answer key
is made from poppler's `pdftotext -layout`, which shares no code with the reader: the years in the header, the
scale named above the figures, and each line that ends in one figure for each year.

A page is right when every such line is a row whose cells have those years and that scale, and whose text says
both. Figures with decimals and counts of shares need only the year.
"""

import argparse
import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

from copydesk.readers import read_document

TITLE = re.compile(
    r"(?im)^\s*(?:\S+ )?(?:condensed )?(?:consolidated )?(?:balance shee ?ts?|income statements?"
    r"|statements? of (?:cash flow ?s|earnings|income|operations|financial position))\b.{0,30}$"
)
YEAR = re.compile(r"\b20\d\d\b")
FIGURE = re.compile(r"\(?\d[\d,]*(?:\.\d+)?|[—–-]")
ROW = re.compile(r"(?<!\s)(?:\s++\$?\s*+(?:\(?\d[\d,]*+(?:\.\d+)?(?: ?\))?|[—–-]))++\s*$")
SCALES = {"thousand": 10**3, "million": 10**6}


def answer_key(path, page):
    """The years, the scale's name and each row's figures, or nothing if the page is no statement."""
    command = ["pdftotext", "-layout", "-f", str(page), "-l", str(page), str(path), "-"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    lines = [line for line in printed.splitlines() if line.strip()]
    if not TITLE.search("\n".join(lines[:10])):
        return None
    top = max(
        (at for at, line in enumerate(lines[:14]) if re.search(r"20\d\d(?:,? {2,}.*)?20\d\d\s*$", line)),
        default=0,
    )
    years = [int(year) for year in YEAR.findall(lines[top])]
    scale = re.search("|".join(SCALES), " ".join(lines[: top + 3]).lower())
    rows, in_shares = [], False
    for line in lines[top + 1 :]:
        figures = FIGURE.findall(tail[0])[-len(years) :] if (tail := ROW.search(line)) else []
        mentions_shares = re.search(r"(?i)\bshares\b", line) is not None
        if len(figures) == len(years) and not all(map(YEAR.fullmatch, figures)):
            rows.append((line, figures, in_shares or mentions_shares))
        else:
            in_shares = mentions_shares and re.search(r"(?i)average|computing|calculation", line) is not None
    return (years, scale[0], rows) if top and scale and rows else None


def is_right(passage, figures, years, scale, counts_shares):
    cells = passage.row.cells
    if [FIGURE.search(cell.text)[0] for cell in cells if FIGURE.search(cell.text)] != figures:
        return False
    for cell, year in zip(cells, years, strict=False):
        if not cell.period or cell.period.year != year or str(year) not in passage.text:
            return False
        is_money = cell.value is not None and not counts_shares and not re.search(r"\.\d\d", cell.text)
        if is_money and not (cell.scale == SCALES[scale] and scale in passage.text.lower()):
            return False
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="a pattern that the file's name must hold")
    options = parser.parse_args()
    pages = defaultdict(set)
    for line in (options.folder / "questions.jsonl").read_text().splitlines():
        question = json.loads(line)
        pages[question["document"]].update(each["page"] for each in question["evidence"])
    results, rows_right, rows_seen = [], 0, 0
    for name in sorted(filter(re.compile(options.only).search, pages)):
        path = options.folder / "documents" / name
        keys = {page: key for page in sorted(pages[name]) if (key := answer_key(path, page))}
        passages = read_document(name, path.read_bytes()).passages if keys else ()
        for page, (years, scale, rows) in keys.items():
            own = [each for each in passages if each.table and each.locator.split(" > ")[0] == f"page {page}"]
            wrong = [
                line
                for line, figures, shares in rows
                if not any(is_right(each, figures, years, scale, shares) for each in own)
            ]
            results.append(not wrong)
            rows_right, rows_seen = rows_right + len(rows) - len(wrong), rows_seen + len(rows)
            print(f"{name} page {page}: {len(rows) - len(wrong)} of {len(rows)} rows", flush=True)
            print(*(f"    {' '.join(line.split())}\n" for line in wrong[:5]), sep="", end="")
    print(f"{sum(results)} of {len(results)} pages and {rows_right:,} of {rows_seen:,} rows are right")


if __name__ == "__main__":
    main()
