"""What `copydesk check` makes of labelled sentences, with no key and against the whole document.

python -m tests.benchmarks.findings SENTENCES.jsonl ... [--nli]

Each line has `document`, `claim` or `sentence`, `true`, and perhaps the `evidence` that decides it. A
document is looked for beside the file, in `documents` there, and in the folder above.
"""

import argparse
import json
import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from tests.workspace import Workspace

SHOWN = 3


def check(workspace, document, sentences, options):
    """For each sentence, its finding and the passages that are shown for it."""
    memo, out = workspace.folder / "memo.md", workspace.folder / "out"
    memo.write_text("\n\n".join(sentences), encoding="utf-8")
    (out / "report.json").unlink(missing_ok=True)
    done = workspace.run(
        "check", memo, "--source", document, "--engine", "extractive", "--out", out, *options
    )
    if done.returncode not in (0, 3):
        raise SystemExit(done.stderr)
    claims = {claim["text"]: claim for claim in json.loads((out / "report.json").read_text())["claims"]}
    unread = {"finding": "not read as one claim", "citations": []}
    return [claims.get(sentence, unread) for sentence in sentences]


def holds(passage, evidence):
    """Whether the passage has the evidence's words and numbers in order. A row has headers between."""
    said = iter(tokens(passage))
    return all(word in said for word in tokens(evidence))


def tokens(text):
    """A spreadsheet stores 14.2% as 0.142, and prints 1139 as 1,139."""
    text = re.sub(r"(?<=\d),(?=\d{3})", "", text.lower())
    text = re.sub(r"([\d.]+)%", lambda found: f"{float(found[1].strip('.')) / 100:.6g}", text)
    return re.findall(r"[^\W\d]+|\d+(?:\.\d*[1-9])?", re.sub(r"(?<=\d)\.0+\b", "", text))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path, nargs="+")
    parser.add_argument("--nli", action="store_true")
    arguments = parser.parse_args()
    by_document = defaultdict(list)
    for path in map(Path.resolve, arguments.sentences):
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            places = (
                folder / row["document"]
                for folder in (path.parent, path.parent / "documents", path.parents[1])
            )
            by_document[next(filter(Path.exists, places))].append((path.name, row))
    counts, shown = defaultdict(Counter), defaultdict(list)
    with tempfile.TemporaryDirectory() as home, Workspace(Path(home)) as workspace:
        workspace.up()
        for document, rows in by_document.items():
            sentences = [row.get("claim") or row["sentence"] for _, row in rows]
            found = check(workspace, document, sentences, ["--nli"] * arguments.nli)
            for (name, row), sentence, claim in zip(rows, sentences, found, strict=True):
                counts[name, row["true"]][claim["finding"]] += 1
                if claim["finding"] == ("contradicted" if row["true"] else "supported"):
                    print(f"Wrongly {claim['finding']}: {sentence}", flush=True)
                if row.get("evidence"):
                    shown[name].append(
                        any(holds(c["quote"], row["evidence"]) for c in claim["citations"][:SHOWN])
                    )
                    if not shown[name][-1]:
                        print(f"Evidence not shown: {sentence}", flush=True)
    for (name, true), count in sorted(counts.items()):
        print(f"{name}: {count.total()} {'true' if true else 'false'} sentences: {dict(count.most_common())}")
    for name, found in shown.items():
        print(f"{name}: the deciding passage is among the first {SHOWN} for {sum(found)} of {len(found)}")


if __name__ == "__main__":
    main()
