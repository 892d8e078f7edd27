"""Records a finished run on files, as a release leaves it: python -m tests.recorded.record_sources NAME

Run it with that release first on PYTHONPATH. Its files are in the archive too, beside the store.
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.recorded.record import HERE, _anonymous
from tests.unit.readers.samples import pdf, put
from tests.workspace import Workspace

PAGE = """<title>Ferries</title><p>The Skua ferry costs $18 for each crossing.</p><p>(in thousands)</p>
<table><tr><th></th><th>2023</th><th>2022</th></tr>
<tr><td>Crossings</td><td>120</td><td>95</td></tr></table>"""


def _write_files(folder):
    lines = [
        "The Petrel ferry costs $41 for each crossing of the",
        "sound and it sails at the same hour on every day of",
    ]
    lines += [
        "the year unless the harbour master has closed the",
        "northern pier because of the wind or of the ice.",
    ]
    numbered = "".join(
        put(40, 700 - 14 * n, str(n + 7)) + put(72, 700 - 14 * n, each) for n, each in enumerate(lines)
    )
    for name in ("uploads", "kept"):
        (folder / name).mkdir(parents=True)
    (folder / "uploads" / "draft.pdf").write_bytes(pdf(numbered))
    (folder / "uploads" / "tern.md").write_text("The Tern ferry costs $29 for each crossing.")
    (folder / "kept" / "skua.html").write_text(PAGE)


def record(name):
    with tempfile.TemporaryDirectory() as folder:
        _write_files(files := Path(folder, "files"))
        with Workspace(folder, COPYDESK_COLLECTIONS=json.dumps({"kept": str(files / "kept")})) as workspace:
            sources = ["--source", files / "uploads", "--source", "collection:kept"]
            ran = workspace.run(
                "run", "What does a ferry cost?", *sources, "--engine", "extractive", "--id", "ferries"
            )
            assert ran.returncode == 0, ran.stderr
        (HERE / "sources").mkdir(exist_ok=True)
        with tarfile.open(HERE / "sources" / f"{name}.tar.xz", "w:xz") as archive:
            archive.add(workspace.data / "jetstream", "data/jetstream", filter=_anonymous)
            archive.add(files, "files", filter=_anonymous)


if __name__ == "__main__":
    record(sys.argv[1])
