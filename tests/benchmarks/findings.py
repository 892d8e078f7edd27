"""How many true and false sentences `copydesk check` passes, with no model and against the whole document.

python -m tests.benchmarks.findings FILINGS_FOLDER [SENTENCES.jsonl ...]

Each line has `document`, `claim`, `true` and perhaps `kind`. A document is looked for in the folder's
`documents`, and then in the folder above.
By default the folder's `statements.jsonl` and `memos.jsonl` are read.
"""

import argparse
import json
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from tests.workspace import Workspace


def findings(workspace, document, claims):
    memo, out = workspace.folder / "memo.md", workspace.folder / "out"
    memo.write_text("\n\n".join(claims), encoding="utf-8")
    (out / "report.json").unlink(missing_ok=True)
    done = workspace.run("check", memo, "--source", document, "--engine", "extractive", "--out", out)
    if done.returncode not in (0, 3):
        raise SystemExit(done.stderr)
    found = {
        each["text"]: each.get("finding") for each in json.loads((out / "report.json").read_text())["claims"]
    }
    return [found.get(claim) or "not read as one claim" for claim in claims]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sentences", type=Path, nargs="*")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    by_document = defaultdict(list)
    for path in arguments.sentences or [folder / "statements.jsonl", folder / "memos.jsonl"]:
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            near = folder / "documents" / row["document"]
            by_document[near if near.exists() else folder.parent / row["document"]].append((path.name, row))
    counts = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as home, Workspace(Path(home)) as workspace:
        workspace.up()
        for document, rows in by_document.items():
            found = findings(workspace, document, [row["claim"] for _, row in rows])
            for (name, row), finding in zip(rows, found, strict=True):
                counts[name, row["true"]][finding] += 1
                if (finding == "supported") != row["true"]:
                    print(f"{finding}, and {str(row['true']).lower()}: {row['claim']}", flush=True)
    for (name, true), count in sorted(counts.items()):
        passed = f"{count['supported']} of {count.total()} {'true' if true else 'false'} sentences pass"
        print(f"{name}: {passed}; {dict(count.most_common())}")


if __name__ == "__main__":
    main()
