"""How well tables are read without their tags: `python -m tests.benchmarks.xbrl FOLDER`.

Each HTML filing is read with its inline XBRL tags removed, and the tags are the answer key.

- A cell counts when it holds one tagged figure in digits and no words. One that the reader loses is wrong.
- Its figure is right when the magnitude, the printed sign and the scale all are.
- Its period is right when its last day is within a week of the tag's, or else its fiscal year is the tag's,
  and any length that both state is the same. An opening balance is compared with the day before the period.
"""

import argparse
import re
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from copydesk.readers import read_document

DIGITS = re.compile(r"\d[\d,]*(?:\.\d+)?|\.\d+")
FIGURE = re.compile(rf"[-−($€£\s]*({DIGITS.pattern})[)%\s]*(?:\(\w\)\s*)*")
SLACK = timedelta(days=7)


class Truth(NamedTuple):
    value: Decimal
    scale: int
    end: date
    months: int


def printed_cells(root):
    """The digits of each cell that is a figure, in order, with what its tag says if it has one."""
    contexts = {}
    for context in root.iter("xbrli:context"):
        days = [
            date.fromisoformat(each.text.strip())
            for each in context.iter("xbrli:startdate", "xbrli:enddate", "xbrli:instant")
        ]
        contexts[context.get("id")] = days[-1], round((days[-1] - days[0]).days / 30.4)
    for cell in root.iter("td"):
        if not (found := FIGURE.fullmatch(text := "".join(cell.itertext()))):
            continue
        tag, truth = next(cell.iter("ix:nonfraction"), None), None
        if tag is not None:
            value = Decimal(found[1].replace(",", ""))
            negative = re.search("[-−(]", text[: found.start(1)])
            scale = 10 ** max(0, int(tag.get("scale", 0)))
            truth = Truth(-value if negative else value, scale, *contexts[tag.get("contextref")])
        yield found[1], truth


def fiscal_offset(root):
    """What to add to the year in which a fiscal year ends to get its name."""
    named = {tag.get("name"): "".join(tag.itertext()) for tag in root.iter("ix:nonnumeric")}
    ends = re.search(r"\d{4}", named["dei:DocumentPeriodEndDate"])
    return int(named["dei:DocumentFiscalYearFocus"]) - int(ends[0]) if ends else 0


def period_is_right(period, truth, offset):
    if period.months and truth.months and period.months != truth.months:
        return False
    end = truth.end
    if period.opening:
        end += timedelta(days=round((period.months or 12) * 30.4))
    return abs(period.end - end) <= SLACK if period.end else period.year == end.year + offset


def measure(path, show):
    html = path.read_text()
    root = etree.fromstring(html.encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True))
    bare = re.sub(r"</?ix:[^>]*>", "", re.sub(r"(?s)<ix:header>.*?</ix:header>", "", html))
    read = [
        (DIGITS.search(cell.text)[0], cell, passage)
        for passage in read_document(path.name, bare.encode()).passages
        for cell in (passage.row.cells if passage.row else ())
        if cell.value is not None
    ]
    printed, offset = list(printed_cells(root)), fiscal_offset(root)
    matcher = SequenceMatcher(None, [each[0] for each in printed], [each[0] for each in read], autojunk=False)
    pairs = {a + step: b + step for a, b, size in matcher.get_matching_blocks() for step in range(size)}
    counts = Counter()
    for at, (_, truth) in enumerate(printed):
        if not truth:
            continue
        _, cell, passage = read[pairs[at]] if at in pairs else (None, None, None)
        figure = bool(cell) and (cell.value, cell.scale) == truth[:2]
        dated = bool(cell and cell.period)
        period = dated and period_is_right(cell.period, truth, offset)
        counts.update(cells=1, figure=figure, period=period, wrong=int(dated and not period))
        if show and not (figure and period):
            fault = "lost" if not cell else "figure" if not figure else "wrong" if dated else "undated"
            print(fault, *truth, passage and passage.table.title[:60], passage and passage.text, sep="\t")
    return counts


def report(name, counts):
    shares = (f"{counts[key] / counts['cells']:.2%}" for key in ("figure", "period", "wrong"))
    print(
        "{}: {:,} cells, figure right {}, period right {}, period wrong {}".format(
            name, counts["cells"], *shares
        )
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="a pattern that the file's name must hold")
    parser.add_argument("--show", action="store_true", help="print each cell that is not right")
    options = parser.parse_args()
    total = Counter()
    for path in sorted(options.folder.glob("*.html")):
        if re.search(options.only, path.name):
            report(path.name, counts := measure(path, options.show))
            total.update(counts)
    report("all", total)


if __name__ == "__main__":
    main()
