"""`copydesk check`."""

import json

import docx
import pytest

from tests import fake_model as model
from tests.site import Site, article
from tests.workspace import EXAMPLES

pytestmark = pytest.mark.system

MEMO = EXAMPLES / "check" / "memo.md"
PRICE = "The Team plan costs $49 per month."


def lines(result):
    return [json.loads(each) for each in result.stdout.splitlines()]


def test_each_planted_error_is_printed_with_its_line_its_claim_and_its_evidence(stack):
    result = stack.run("check", MEMO, "--source", EXAMPLES / "vendors", ANTHROPIC_API_KEY="")

    assert result.returncode == 3
    printed = [line.split(": ")[:2] for line in result.stdout.splitlines() if line.startswith(str(MEMO))]
    findings = {3: "contradicted", 9: "not_found", 6: "unjudged", 7: "unjudged", 10: "unjudged"}
    assert printed == [[f"{MEMO}:{number}", finding] for number, finding in findings.items()]
    assert "differs:  the claim has “45,000”" in result.stdout
    assert (
        "“$59 per month”" in result.stdout and "evidence: The Larkspur Team plan costs $49" in result.stdout
    )
    assert "6 claims checked: 5 problems." in result.stdout and "Meaning was not judged" in result.stdout


def test_a_documents_own_links_decide_its_evidence_and_open_no_file_outside_its_folder(stack, tmp_path):
    (tmp_path / "outside.md").write_text("The vault holds 9 keys.")
    (folder := tmp_path / "docs").mkdir()
    (folder / "terms.md").write_text("Refunds take 10 days.")
    with Site({"/": article("Plans", PRICE)}) as site:
        text = f"The [Team plan]({site.url('/')}) costs $49 per month. Refunds take 10 days [1].\n"
        (folder / "a.md").write_text(f"{text}\n## References\n\n1. terms.md\n")
        clean = stack.run("check", folder / "a.md", "--engine", "extractive")
    (folder / "b.md").write_text("The [vault](../outside.md) holds 9 keys.")

    leaky = stack.run("check", folder / "b.md", "--source", folder, "--engine", "extractive")

    assert (clean.returncode, clean.stdout.splitlines()[0]) == (0, "2 claims checked: 0 problems.")
    assert leaky.returncode == 3 and "outside.md" not in leaky.stdout


def test_claims_are_answered_line_by_line_by_the_rules_and_then_the_score_or_the_judge(stack, api, tmp_path):
    claims = [PRICE, "The Team plan costs $59 per month.", "Penguins adore volcanic weather."]
    rows = [{"id": f"c{n}", "claim": claim, "source": PRICE, "other": 1} for n, claim in enumerate(claims)]
    (tmp_path / "set.jsonl").write_text("\r\n".join(map(json.dumps, rows)) + "\r\n\r\n", "utf-8-sig")
    api.script(
        "Check set.jsonl",
        judge=lambda call: model.judge(call.prompt, lambda claim: claim["text"] in claims[:2]),
    )

    plain = stack.run("check", "--claims", tmp_path / "set.jsonl", "--engine", "extractive")
    judged = stack.run("check", "--claims", tmp_path / "set.jsonl")

    assert (plain.returncode, judged.returncode) == (0, 0)
    assert [(each["id"], each["supported"], each["rules"]) for each in lines(plain)] == [
        ("c0", True, []),
        ("c1", False, ["figure"]),
        ("c2", False, []),
    ]
    assert [each["finding"] for each in lines(plain)] == ["supported", "contradicted", "unjudged"]
    assert lines(plain)[0]["score"] > 0.5 > lines(plain)[2]["score"]
    assert [each["supported"] for each in lines(judged)] == [False, False, True]


def test_a_bad_line_is_named_before_anything_is_checked(workspace):
    (workspace.folder / "set.jsonl").write_text(
        '{"id": 1, "claim": "A.", "source": "A."}\n{"id": 2, "claim": "B."}\n'
    )

    result = workspace.invoke("check", "--claims", "set.jsonl")

    assert (result.returncode, result.stdout) == (2, "") and "line 2: source: Field required" in result.stderr


def test_each_citation_is_audited_and_a_baseline_lets_only_new_findings_fail(stack, tmp_path):
    (sources := tmp_path / "src").mkdir()
    (sources / "a.md").write_text("# Norvane review\n\nNorvane opened 14 depots in 2024. It leases its vans.")
    (sources / "b.md").write_text("# Orchards\n\nPears ripen best on a south wall.")
    claims = [
        "Norvane opened 14 depots in 2024 [3].",
        "Norvane leases its vans [7].",
        "Norvane opened 14 depots in 2024. Pears ripen best on a south wall. [2]",
        "Norvane opened 41 depots in 2024 [1].",
    ]
    listed = "\n\n## References\n\n[1] src/a.md\n[2] src/b.md\n[3] src/gone.md\n"
    (tmp_path / "memo.md").write_text("\n\n".join(claims) + listed)
    check = ["check", tmp_path, "--source", sources, "--engine", "extractive"]
    accepting = ["--baseline", tmp_path / "accepted.json"]

    plain = stack.run(*check, "--comments", tmp_path / "out" / "memo.docx", "--out", tmp_path / "out")
    first = stack.run(*check, *accepting, "--update-baseline", "--out", tmp_path / "out")
    (tmp_path / "memo.md").write_text("\n\n".join(reversed(claims)) + listed)
    (tmp_path / "new.md").write_text("Norvane opened 15 depots in 2024.")
    later = stack.run(*check, *accepting, "--out", tmp_path / "out", "--format", "json")

    printed = [line.split(": ")[:2] for line in plain.stdout.splitlines() if line.startswith(str(tmp_path))]
    assert [(place[-1], finding) for place, finding in printed] == [
        ("7", "contradicted"),
        ("5", "miscited"),
        ("1", "could_not_check"),
        ("3", "could_not_check"),
    ]
    assert (
        "1 contradicted, 1 miscited, 2 could_not_check, 0 not_found, 0 unjudged, 1 supported" in plain.stdout
    )
    assert len(docx.Document(tmp_path / "out" / "memo.docx").comments) == 4
    assert (plain.returncode, first.returncode, later.returncode) == (3, 0, 3)
    failing = [
        each for each in json.loads(later.stdout)["claims"] if each["blocking"] and not each["accepted"]
    ]
    assert [(each["document"], each["line"]) for each in failing] == [(str(tmp_path / "new.md"), 1)]


TERMS = (
    "Norvane may suspend an account that is overdue. Customers on the Fleet plan can export their trips. "
    "Norvane leases its vans. The delay was not caused by the new depot. Parcels are insured up to $500."
)
FALSE = "The delay was caused by the new depot."


@pytest.fixture
def memo(tmp_path):
    """The arguments that check a memo with one copied sentence and one that lost its `not`."""
    (tmp_path / "terms.md").write_text(f"{TERMS}\n\nThe new depot opened in May.\n\nA delay is refunded.")
    (tmp_path / "memo.md").write_text(f"Norvane leases its vans.\n\n{FALSE}")
    return ["check", tmp_path / "memo.md", "--source", tmp_path / "terms.md", "--engine", "extractive"]


def test_an_unjudged_claim_fails_and_stands_beside_its_closest_sentence_in_every_output(
    stack, memo, tmp_path
):
    closest = "The delay was not caused by the new depot."

    text = stack.run(*memo, "--out", tmp_path / "out", "--comments", tmp_path / "memo.docx")
    data = json.loads(stack.run(*memo, "--format", "json").stdout)
    [sarif] = json.loads(stack.run(*memo, "--format", "sarif").stdout)["runs"][0]["results"]

    [comment] = docx.Document(tmp_path / "memo.docx").comments
    report = (tmp_path / "out" / "report.md").read_text()
    for shown in (text.stdout, sarif["message"]["text"], comment.text, report):
        assert f"{closest} (terms.md" in shown and "the source has “not”" in shown
    assert [run.text for paragraph in comment.paragraphs for run in paragraph.runs if run.bold] == ["not"]
    assert (text.returncode, sarif["ruleId"], sarif["level"]) == (3, "unjudged", "error")
    assert "ANTHROPIC_API_KEY" in text.stdout and "--nli" in text.stdout
    copied, unjudged = data["claims"]
    assert (copied["finding"], unjudged["differences"]) == ("supported", {"claim": [], "source": ["not"]})
    assert len(unjudged["evidence"]) == 3 and unjudged["evidence"][0]["context"] == TERMS


def test_fail_on_makes_the_other_findings_notes(stack, memo):
    narrowed = stack.run(*memo, "--fail-on", "contradicted,miscited", "--format", "sarif")
    named = stack.run(*memo, "--fail-on", "contradicted", "--fail-on", "unjudged")
    wrong = stack.run(*memo, "--fail-on", "contradiction")

    assert [result["level"] for result in json.loads(narrowed.stdout)["runs"][0]["results"]] == ["note"]
    assert (narrowed.returncode, named.returncode, wrong.returncode) == (0, 3, 2)
    assert "--fail-on: choose one or more of contradicted" in wrong.stderr


def test_a_missing_baseline_is_an_error_and_one_of_the_last_release_still_accepts(stack, memo, tmp_path):
    path = tmp_path / "accepted.json"

    missing = stack.run(*memo, "--baseline", path)
    assert missing.returncode == 2 and "--update-baseline" in missing.stderr and not path.exists()

    entry = {"document": "memo.md", "text": FALSE, "finding": "not_found"}
    path.write_text(json.dumps({"schema_version": 1, "accepted": [entry]}))
    assert stack.run(*memo, "--baseline", path).returncode == 0


def test_documents_with_the_same_sources_have_them_read_once_and_get_the_same_findings(stack, tmp_path):
    (folder := tmp_path / "docs").mkdir()
    with Site({"/": article("Plans", PRICE)}) as site:
        linked = f"The [Team plan]({site.url('/')}) costs $49 per month."
        dead = f"The [Pro plan]({site.url('/gone')}) is free."
        text = "\n\n".join([linked, dead, MEMO.read_text()])
        for name in ("a.md", "b.md"):
            (folder / name).write_text(text)
        options = ("--source", EXAMPLES / "vendors", "--engine", "extractive", "--format", "json")
        result = stack.run("check", folder, *options)

    found = [{**each, "document": ""} for each in json.loads(result.stdout)["claims"]]
    assert found[:8] == found[8:]
    assert [each["finding"] for each in found[:3]] == ["supported", "could_not_check", "contradicted"]
    assert site.paths.count("/") == 1
