"""What `check` does around its runs: links, the baseline, SARIF and margin comments."""

import json

import docx
import pytest

from copydesk.checking.differences import closest_sentences, compare
from copydesk.checking.document import CheckedDocument
from copydesk.checking.findings import ClaimResult, gravest_first
from copydesk.client import BadInput
from copydesk.contracts.request import Statement
from copydesk_cli.checking import documents, output
from copydesk_cli.checking.baseline import Baseline
from copydesk_cli.checking.documents import LocalLinks, write_comments
from copydesk_cli.inputs.details import with_details
from copydesk_cli.inputs.requests import find_sources
from tests.unit.readers.samples import zipped


def problem(text, position=0, document="memo.md", **fields):
    known = {"line": 3, "locator": "", "finding": "contradicted", "blocking": True, "problem": "It is 14."}
    return ClaimResult(document=str(document), position=position, text=text, **known | fields)


def furnish(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize(
    ("link", "names", "why"),
    [
        ("https://b.example/guide/limits/#top", ("guide/limits.md",), ""),
        ("https://b.example/guide", ("guide/index.md",), ""),
        ("https://b.example/news", ("https://b.example/news",), ""),
        ("limits.md", ("guide/limits.md",), ""),
        ("near%20by.md", ("near by.md",), ""),
        ("described:Ray, T. (2021). Van fleets of Europe.", ("paper.md",), ""),
        ("described:Lind (1999)", (), "no source that was given"),
        ("gone.md", (), "no such source"),
        ("memo.md", (), "no such source"),
        ("../outside.md", (), "outside the document's folder"),
    ],
)
def test_a_link_leads_to_its_source_or_says_why_not(tmp_path, link, names, why):
    plain = ["outside.md", "own/memo.md", "own/near by.md", "site/guide/limits.md", "site/guide/index.md"]
    furnish(tmp_path, dict.fromkeys(plain, "Text.") | {"site/paper.md": "# Van fleets of Europe\n\nText."})
    sources = with_details(find_sources([str(tmp_path / "site")]), None, None, ["https://b.example/"])

    document = CheckedDocument.of_statements("memo.md", [Statement(text="It is.", links=(link,))])

    [followed] = LocalLinks(tmp_path / "own/memo.md", sources).resolve(document).claims

    assert followed.links == names and [why in each for each in followed.broken] == [True] * bool(why)


def test_a_folder_gives_its_documents_without_its_sources_or_an_earlier_output(tmp_path):
    furnish(tmp_path, dict.fromkeys(["a.md", "b/c.html", "data.csv", "src/d.md", "out/report.md"], "Text."))
    sources = find_sources([str(tmp_path / "src")])

    found = documents.find_documents([tmp_path, tmp_path / "a.md"], sources, [tmp_path / "out"])

    assert found == [tmp_path / "a.md", tmp_path / "b/c.html"]


def test_a_baseline_accepts_a_sentence_wherever_it_moves_and_nothing_else(tmp_path):
    memo, other, path = tmp_path / "memo.md", tmp_path / "other.md", tmp_path / "ci" / "baseline.json"
    Baseline(path).record([memo, other], [problem("It has 41.", document=each) for each in (memo, other)])
    Baseline.read(path).record([other], [])
    now = [
        problem("It has 41.", document=memo, finding="miscited"),
        problem("It has 41.", document=memo, line=90),
        problem("It has 41.", document=memo, line=91),
        problem("It has 42.", document=memo),
        problem("It has 41.", document=other),
    ]

    assert [each.fails for each in Baseline.read(path).applied(now)] == [True, False, True, True, True]


def test_a_file_that_is_no_baseline_is_refused(tmp_path):
    furnish(tmp_path, {"package.json": '{"name": "site"}'})

    with pytest.raises(BadInput, match="is not a baseline"):
        Baseline.read(tmp_path / "package.json")


def test_sarif_has_each_open_finding_with_its_place_and_no_link_of_the_documents(capsys):
    claims = [
        problem("It is old.", finding="not_found", blocking=False, line=1),
        problem("See [it](https://a.example).", document="my memo.md"),
        problem("It is known.", accepted=True),
        problem("It is true.", finding="supported", blocking=False, problem=""),
    ]

    output.show("sarif", claims, [])

    [run] = json.loads(capsys.readouterr().out)["runs"]
    places = [each["locations"][0]["physicalLocation"] for each in run["results"]]
    assert [(each["ruleId"], each["level"]) for each in run["results"]] == [
        ("contradicted", "error"),
        ("not_found", "note"),
    ]
    assert [(p["artifactLocation"]["uri"], p["region"]["startLine"]) for p in places] == [
        ("my%20memo.md", 3),
        ("memo.md", 1),
    ]
    assert "](" not in run["results"][0]["message"]["text"]


def commented(path):
    """The words that each comment is anchored to."""
    body = docx.Document(path).element.body
    return [
        "".join(body.xpath(f".//w:t[preceding::w:commentRangeStart[@w:id={n}]][following::w:commentRangeEnd[@w:id={n}]]/text()"))
        for n in body.xpath(".//w:commentRangeStart/@w:id")
    ]  # fmt: skip


async def test_a_word_document_comes_back_whole_with_a_comment_on_the_very_sentence(tmp_path):
    original = docx.Document()
    original.add_paragraph("It has 41 depots.")
    paragraph = original.add_paragraph("It is old. It has ")
    paragraph.add_run("41").bold = True
    paragraph.add_run(" depots [9]. It is red.")
    for cell, text in zip(
        original.add_table(2, 3)._cells, ["Plan", "Cost", "Help", "Team", "$94", "Email"], strict=True
    ):
        cell.text = text
    original.save(tmp_path / "memo.docx")
    manuscript = await documents.read(tmp_path / "memo.docx")

    write_comments(manuscript, [problem("", 2), problem("", 4, problem="Not <b>\x07")], tmp_path / "out.docx")

    marked = docx.Document(tmp_path / "out.docx")
    assert commented(tmp_path / "out.docx") == ["It has 41 depots", "94"]
    assert [each.text for each in marked.comments] == [
        "contradicted: It is 14.",
        "contradicted: Not <b>\ufffd",
    ]
    assert [each.text for each in marked.paragraphs] == [each.text for each in original.paragraphs]
    assert [each.text for each in marked.paragraphs[1].runs if each.bold] == ["41"]


async def test_markdown_is_set_out_in_word_for_its_comments(tmp_path):
    furnish(
        tmp_path,
        {"memo.md": "# Memo\n\nIt is old. It has **41**\ndepots.\n\n| Plan | Cost |\n|-|-|\n| Team | $94 |"},
    )
    manuscript = await documents.read(tmp_path / "memo.md")

    write_comments(manuscript, [problem("", 1), problem("", 2)], tmp_path / "out.docx")

    assert commented(tmp_path / "out.docx") == ["It has 41 depots", "94"]


async def test_words_footnotes_are_citations_unless_they_only_remark(tmp_path):
    w = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    notes = ["See https://a.example/p.", "Ibid.", "Two of them were closed in May."]
    said = ["It has 14 depots.", " It has vans.", " It is old."]
    body = "".join(
        f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r><w:r><w:footnoteReference w:id="{n}"/></w:r>'
        for n, text in enumerate(said, 2)
    )
    listed = "".join(
        f'<w:footnote w:id="{n}"><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:footnote>'
        for n, text in enumerate(notes, 2)
    )
    parts = {
        "word/document.xml": f"<w:document {w}><w:body><w:p>{body}</w:p></w:body></w:document>",
        "word/footnotes.xml": f"<w:footnotes {w}>{listed}</w:footnotes>",
    }
    (tmp_path / "memo.docx").write_bytes(zipped(parts))

    manuscript = await documents.read(tmp_path / "memo.docx")

    assert [(s.text, *s.links, *s.broken) for s in manuscript.document.claims] == [
        ("It has 14 depots.", "https://a.example/p"),
        ("It has vans.", "https://a.example/p"),
        ("It is old.",),
        ("Two of them were closed in May.",),
    ]


def test_unjudged_claims_come_after_graver_ones_and_lowest_score_first():
    claims = [problem(f"{score}", finding="unjudged", score=score) for score in (0.9, 0.1, 0.5)]

    ordered = gravest_first([*claims, problem("missing", finding="not_found", score=1)])

    assert [claim.text for claim in ordered] == ["missing", "0.1", "0.5", "0.9"]


@pytest.mark.parametrize(
    ("claim", "quote", "differing"),
    [
        ("It costs $1,200.", "it costs $1,500", [["$1,200"], ["$1,500"]]),
        ("It can fly.", "It can't fly.", [["can"], ["can't"]]),
        ("It grew 4%.", "It grew -4%.", [[], ["-"]]),
        ("製品は安全です", "製品は安全ではない", [["す"], ["はない"]]),
    ],
)
def test_the_words_that_differ_are_marked_and_no_text_is_lost(claim, quote, differing):
    sides = compare(claim, quote)

    assert [[text for text, differs in side if differs] for side in sides] == differing
    assert ["".join(text for text, _ in side) for side in sides] == [claim, quote]


def test_a_long_passage_is_cut_to_the_sentences_that_the_claim_draws_on():
    wanted = "Norvane opened a depot in Leeds. It employs forty drivers."
    passage = f"{'Pears ripen best on a south wall. ' * 4}{wanted} Plums need less sun."

    assert closest_sentences("Norvane's Leeds depot employs forty drivers.", passage) == wanted
