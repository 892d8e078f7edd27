"""Planted conflicts found, and false ones raised on real documents.

python -m tests.benchmarks.conflicts FOLDER, where FOLDER has one subfolder of documents for each subject.
"""

import hashlib
import math
import re
import sys
import time
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

from copydesk.contracts.sources import Excerpt, Source
from copydesk.quantities.figures import Figure
from copydesk.readers import read_document
from copydesk.rules import figure_conflict
from copydesk.rules.conflicts.measures import statements
from copydesk.text import sentences, terms
from tests.unit.rules.disputes import PAIRS, PARAPHRASED_PAIRS, SUBJECTS, pairs

NEIGHBOURS = 20


def read_folder(folder):
    for path in sorted(each for each in folder.rglob("*") if each.is_file()):
        data = path.read_bytes()
        document = read_document(path.name, data)
        source = Source(
            sha256=hashlib.sha256(data).hexdigest(),
            uri=path.relative_to(folder).as_posix(),
            title=document.title,
            published=document.published,
            retrieved_at=datetime.now(UTC),
        )
        for position, passage in enumerate(document.passages):
            yield Excerpt(id=source.passage_id(position), passage=passage, source=source)


def planted(lines, subjects):
    found, totals = Counter(), Counter()
    for pair in pairs(lines):
        raised = figure_conflict(pair.claim, [pair.cited], pair.other, subjects=subjects) is not None
        totals[pair.conflicts] += 1
        found[pair.conflicts] += raised
        if raised != pair.conflicts:
            print("  false:" if raised else "  missed:", pair.claim, "/", pair.other.passage.text)
    return f"{found[True]}/{totals[True]} found, {found[False]}/{totals[False]} near misses raised"


def neighbours(excerpts):
    """Each sentence with a figure or date, its passage, and the most similar passages of other files."""
    holders = defaultdict(list)
    lengths = []
    for at, excerpt in enumerate(excerpts):
        words = set(terms(f"{excerpt.passage.text} {excerpt.context}"))
        lengths.append(len(words))
        for word in words:
            holders[word].append(at)
    for excerpt in excerpts:
        text, kind = excerpt.passage.text, excerpt.passage.kind
        for claim in {"prose": sentences(text), "row": [text], "code": []}[kind]:
            if statements(claim, row=kind == "row"):
                scores = Counter()
                for word in sorted(set(terms(claim))):
                    for at in holders[word]:
                        if excerpts[at].source != excerpt.source:
                            scores[at] += math.log(len(excerpts) / len(holders[word])) / (30 + lengths[at])
                yield claim, excerpt, [excerpts[at] for at, _ in scores.most_common(NEIGHBOURS)]


def changed(searched):
    """Each real sentence against a copy of it, in another source, with one whole number changed."""
    found = total = 0
    for claim, cited, _ in searched:
        read = statements(claim, row=cited.passage.kind == "row")
        figures = [
            each.value for each in read if isinstance(each.value, Figure) and each.value.digits.isdigit()
        ]
        # The digits of "x509" or "AMQP 0-9-1" are part of a name.
        once = [
            figure
            for figure in figures
            if claim.count(figure.digits) == 1
            and not re.search(rf"[\w./-]{figure.digits}|{figure.digits}-\d", claim)
        ]
        if once:
            text = claim.replace(once[0].digits, str(int(once[0].digits) * 3 + 11))
            passage = cited.passage.model_copy(update={"text": text})
            other = Excerpt(
                id="copy", passage=passage, source=cited.source.model_copy(update={"sha256": "0" * 64})
            )
            total += 1
            found += figure_conflict(claim, [cited], other) is not None
    return f"{found}/{total} found"


def main(folder):
    for subjects in (SUBJECTS, ()):
        print(f"planted, {len(subjects)} subjects named: {planted(PAIRS + PARAPHRASED_PAIRS, subjects)}")
    searched = list(neighbours(list(read_folder(folder))))
    print(f"{folder.name}, a sentence against its copy with one figure changed: {changed(searched)}")
    for subjects in (sorted(each.name for each in folder.iterdir() if each.is_dir()), []):
        raised = compared = 0
        started = time.process_time()
        for claim, cited, others in searched:
            for other in others:
                compared += 1
                if conflict := figure_conflict(claim, [cited], other, subjects=subjects):
                    raised += 1
                    print(f"  {conflict}\n    {cited.source.uri}: {claim[:300]}")
                    print(f"    {other.source.uri}: {other.passage.text[:300]}")
        rate = compared / (time.process_time() - started)
        print(f"{folder.name}, {len(subjects)} subjects named: {raised} raised")
        print(f"  in {len(searched)} claims and {compared} pairs, {rate:.0f} pairs a CPU second")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
