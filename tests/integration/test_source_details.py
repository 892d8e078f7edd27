"""What a user says of a source, the files of an archive, and the lines for those that are skipped."""

import json

import pytest

from copydesk.contracts.request import SourceRef
from tests.unit.readers import samples

PRICE = "The Team plan costs $41 per month."
URL = "https://example.com/prices?year=2024"


def test_a_title_date_and_address_reach_the_published_report_its_bundle_and_its_refresh(stack, tmp_path):
    (file := tmp_path / "0001-23.md").write_text(f"---\ntitle: Draft\ndate: 2020-01-01\n---\n{PRICE}")
    details = ["--source-title", f"{file}=Price list", "--source-date", "2024-03-05", "--source-url", URL]
    asked = ["What does the Team plan cost?", "--source", file, "--engine", "extractive", "--id", "stated"]
    assert stack.run("run", *asked, *details, "--out", tmp_path / "a").returncode == 0

    stack.run(
        "report", "stated", "--out", bundle := tmp_path / "b", "--publish", "--bundle", "--format", "md"
    )
    text = (bundle / "report.md").read_text()
    assert all(each in text for each in ("*Price list*", URL, "2024-03-05")) and "0001-23" not in text
    assert stack.run("verify", bundle).returncode == 0

    manifest = bundle / "manifest.json"
    manifest.write_text(manifest.read_text().replace("example.com", "example.org"))
    assert "the address of s1 is not its snapshot's" in stack.run("verify", bundle).stdout

    stack.run("refresh", "stated", "--source-title", "Prices", "--out", tmp_path / "c")
    report = json.loads((tmp_path / "c" / "report.json").read_text())
    [source] = report["sources"]
    assert (source["title"], source["published"], source["public_url"]) == ("Prices", "2024-03-05", URL)
    assert report["changes"]["sources"] == []


@pytest.mark.parametrize("wrong", [{"published": 2024}, {"published": "03/05/2024"}, {"public_url": "a.pdf"}])
def test_a_date_or_an_address_that_could_be_misread_is_refused(wrong):
    with pytest.raises(ValueError, match=r"YYYY-MM-DD|https://"):
        SourceRef(name="a.md", text=PRICE, **wrong)


def test_each_file_of_an_archive_is_a_source_and_the_skipped_ones_share_a_line(stack, tmp_path):
    pictures = {f"{n}.gif": "GIF89a" for n in range(40)}
    (file := tmp_path / "docs.zip").write_bytes(
        samples.zipped({"a.rst": PRICE, "README": "Ask us.", **pictures})
    )

    result = stack.run("run", "Team plan", "--source", file, "--engine", "extractive", "--out", tmp_path)

    report = json.loads((tmp_path / "report.json").read_text())
    assert [each["uri"] for each in report["sources"]] == ["docs.zip/README", "docs.zip/a.rst"]
    assert len(report["unread"]) == 40
    for shown in (result.stderr, (tmp_path / "report.md").read_text()):
        assert shown.count(".gif files cannot") == 1 and "and 37 more" in shown
