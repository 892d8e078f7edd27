"""A run of an earlier release is refreshed by today's readers, which read its files differently."""

import json
import tarfile
from pathlib import Path

import pytest

from copydesk.readers import read_document
from tests.in_process import whole_stack
from tests.workspace import Workspace

RECORDED = sorted(Path(__file__).parent.glob("sources/*.tar.xz"))


def cited(report):
    return [(each["passage"], each["quote"]) for claim in report["claims"] for each in claim["citations"]]


@pytest.mark.parametrize("recorded", RECORDED, ids=lambda path: path.name)
def test_only_a_file_that_has_changed_is_called_changed(recorded, tmp_path):
    with tarfile.open(recorded) as archive:
        archive.extractall(tmp_path, filter="data")
    uploads, kept = tmp_path / "files" / "uploads", tmp_path / "files" / "kept"

    def report(*command):
        result = workspace.run(*command, "--out", tmp_path / "out")
        assert result.returncode == 0, result.stderr
        return json.loads((tmp_path / "out" / "report.json").read_text())

    workspace = Workspace(tmp_path, COPYDESK_COLLECTIONS=json.dumps({"kept": str(kept)}))
    with whole_stack(workspace, api=None):
        old = report("report", "ferries", "--bundle")
        assert workspace.run("verify", tmp_path / "out").returncode == 0
        stored = "".join(each.read_text() for each in (tmp_path / "out" / "snapshots").iterdir())
        for file in (uploads / "draft.pdf", kept / "skua.html") if "format1" in recorded.name else ():
            assert read_document(file.name, file.read_bytes()).passages[-1].text not in stored

        same = report("refresh", "ferries", "--source", uploads)
        if "format1" in recorded.name:
            # That release kept no hash of a file, so one that now reads differently is checked once more.
            assert {each["change"] for each in same["changes"]["sources"]} == {"changed"}
            assert same["status"] == old["status"]
            old, same = same, report("refresh", same["run_id"], "--source", uploads)
        assert same["changes"]["sources"] == []
        assert cited(same) == cited(old) != []

        for file, price in ((uploads / "tern.md", "$29"), (kept / "skua.html", "$18")):
            file.write_text(file.read_text().replace(price, "$75"))
        new = report("refresh", same["run_id"], "--source", uploads)
        changes = {each["uri"]: each["change"] for each in new["changes"]["sources"]}
        assert changes == {"tern.md": "changed", "kept/skua.html": "changed"}
