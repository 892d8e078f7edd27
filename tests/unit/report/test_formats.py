import base64
import hashlib
import io
import json
import re
import subprocess
import sys
from dataclasses import replace
from string import Formatter
from typing import get_args

import docx
import lxml.html
import pypdfium2
import pytest
import yaml
from jinja2 import UndefinedError

from copydesk.contracts.draft import ClaimStatus
from copydesk.contracts.events import RestStatus
from copydesk.contracts.review import ItemKind
from copydesk.contracts.verdict import Severity
from copydesk.report import files, html, markdown, pdf
from copydesk.report import word as word_file
from copydesk.report.highlights import highlighted
from copydesk.report.labels import Labels, asset
from copydesk.report.page import plain
from copydesk.report.publishing import is_public, private_sources
from copydesk.report.view import ReportView
from tests.rendered import read
from tests.unit.report import samples
from tests.unit.report.samples import report, source, unsettled

PAGES = ("md", "html", "pdf", "docx")


def reading(made, name, **options):
    return read(files.file_name(name), files.render(made, name, **options))


def text_of(made, name, **options):
    return " ".join(reading(made, name, **options).text.split())


def tree(made, name="html", **options):
    return lxml.html.document_fromstring(files.render(made, name, **options).decode())


def word(made):
    return docx.Document(io.BytesIO(files.render(made, "docx")))


@pytest.mark.parametrize("name", PAGES)
def test_open_items_come_first_and_mark_their_claims_and_what_rests_on_them(name):
    text = text_of(unsettled(), name)

    order = [
        "Needs review: do not publish",
        "r1 (conflict, major)",
        "The Team plan costs $45 per month.",
        "per month. [1] [DISPUTED: r1] The contract ends in March. [2, p. 4] [UNSUPPORTED: r2]",
        "$492 a year [calc. 1] [DISPUTED: r1]",
    ]
    assert sorted(order, key=text.index) == order


@pytest.mark.parametrize("name", ["html", "pdf", "docx"])
def test_markup_and_escape_sequences_stay_text(name):
    for text in samples.HOSTILE:
        found = reading(samples.saying(text), name)

        assert (found.links, found.foreign) == ([], "")
        assert "".join(found.text.split()).count("".join(plain(text).split())) >= 20
        assert not re.search("[\x00\x07\x1b\u202e]", found.text)


def test_the_page_allows_only_its_own_style_and_script():
    page = tree(samples.saying(samples.HOSTILE[0]))

    [policy] = page.xpath("//meta[@http-equiv='Content-Security-Policy']/@content")
    assert policy.startswith("default-src 'none';") and "unsafe" not in policy
    for tag in ("style", "script"):
        [element] = page.iter(tag)
        digest = base64.b64encode(hashlib.sha256(element.text.encode()).digest()).decode()
        assert f"{tag}-src 'sha256-{digest}';" in policy
    assert page.xpath("//@src | //@style | //@*[starts-with(name(), 'on')]") == []


def test_every_claim_is_one_element_and_every_link_in_the_page_has_a_target():
    made = unsettled()
    page = tree(made)

    shown = [(each.get("data-claim"), each.text) for each in page.xpath("//*[@data-claim]")]
    assert shown == [(each.id, each.text) for each in made.claims]
    assert {each[1:] for each in page.xpath("//@href") if each[0] == "#"} <= set(page.xpath("//@id"))


def test_evidence_says_which_checks_were_passed_and_shows_both_sides_of_a_conflict():
    settled, disputed = tree(report()), tree(unsettled()).get_element_by_id("evidence-p1.c3")

    assert "independent model" in settled.get_element_by_id("evidence-p1.c3").text_content()
    accepted = settled.get_element_by_id("evidence-p1.c10").text_content()
    assert "A person accepted" in accepted and "independent model" not in accepted
    assert "41 * 12 = 492" in settled.get_element_by_id("evidence-p1.c9").text_content()
    assert len(disputed.xpath(".//blockquote")) == 2 and "Checks passed" not in disputed.text_content()


@pytest.mark.parametrize(
    ("claim", "passage", "expected"),
    [
        (samples.PRICE, samples.PASSAGE, [samples.PRICE]),
        ("Team costs $41 monthly.", "A team is small. The Team plan costs $41.", ["Team", "costs $41"]),
        ("It reached 4,900 jobs.", "It reached 4,500 jobs.", ["reached", "jobs"]),
        ("Fuel fell 4% at 2 depots.", "Fuel fell by 4%. It is new. Only 2 use it.", ["Fuel fell by 4%", "2"]),
        ("月額は41ドルです", "料金は月額41ドル。税別。", ["月額41ドル"]),
        ("Unrelated words.", samples.PASSAGE, []),
    ],
)
def test_the_supporting_words_are_highlighted(claim, passage, expected):
    spans = highlighted(passage, [claim])

    assert "".join(each.text for each in spans) == passage
    assert [each.text for each in spans if each.style == "mark"] == expected


def test_the_pdf_has_an_outline_and_repeats_its_warning_in_the_footer():
    data = files.render(unsettled(), "pdf")

    outline = [(each.level, each.get_title()) for each in pypdfium2.PdfDocument(data).get_toc()]
    assert outline[:3] == [(0, "Open items"), (0, "Findings"), (1, "Side by side")]
    assert "Needs review" in read("report.pdf", data).margins


def test_a_pdf_is_refused_if_no_font_has_its_letters_but_not_for_an_emoji():
    assert "rocket" in text_of(samples.saying("rocket \U0001fae8"), "pdf")
    with pytest.raises(files.CannotRender, match="No font on this machine has “\U00018b00"):
        files.render(samples.saying("\U0001fae8 rocket \U00018b00"), "pdf")


def test_the_word_file_has_heading_styles_a_table_and_linked_references():
    document = word(report())

    styles = {each.text: each.style.name for each in document.paragraphs}
    assert [styles[each] for each in ("What Larkspur costs", "Findings", "Side by side")] == [
        "Title",
        "Heading 1",
        "Heading 2",
    ]
    [table] = document.tables
    assert [cell.text for row in table.rows for cell in row.cells] == [
        "Plan",
        "Price",
        "Team",
        "$492 a year [calc. 1]",
    ]
    body = document.element
    assert {"ref_1", "ref_2", "worksheet"} == set(body.xpath("//w:hyperlink/@w:anchor"))
    assert {"ref_1", "ref_2", "worksheet"} <= set(body.xpath("//w:bookmarkStart/@w:name"))


@pytest.mark.parametrize("name", files.FORMATS)
def test_the_same_report_gives_the_same_bytes_and_no_trace_of_today(name):
    data = files.render(unsettled(), name)

    assert data == files.render(unsettled().model_validate_json(files.render(unsettled(), "json")), name)
    if name == "pdf":
        assert pypdfium2.PdfDocument(data).get_metadata_value("CreationDate").startswith("D:20261105")
    if name == "docx":
        assert word(unsettled()).core_properties.modified.date() == report().as_of


def test_the_default_formats_load_neither_typst_nor_the_word_library(tmp_path):
    (tmp_path / "in.json").write_bytes(files.render(report(), "json"))
    program = (
        "import sys, pathlib; from copydesk.report import files; here = pathlib.Path();"
        "made = files.Report.model_validate_json((here / 'in.json').read_bytes());"
        "print(*files.write(made, here), *{'typst', 'docx'} & set(sys.modules))"
    )

    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)

    assert done.stdout.split() == ["report.md", "report.json", "report.html"]


@pytest.mark.parametrize("language", ["ar", "de", "es", "fr", "hi", "ja", "zh-Hans"])
def test_a_translation_has_every_label_with_its_blanks(language):
    def blanks(name):
        labels = yaml.safe_load(asset(f"labels/{name}.yaml")).items()
        return {key: sum(each[1] is not None for each in Formatter().parse(text)) for key, text in labels}

    assert blanks(language) == blanks("en")


@pytest.mark.parametrize(
    ("language", "references", "rtl"),
    [
        ("de_CH", "Quellenverzeichnis", False),
        ("zh", "参考文献", False),
        ("zh-TW", "References", False),
        ("AR-eg", "المراجع", True),
        ("he", "References", True),
        ("pa-Arab", "References", True),
        ("xx", "References", False),
    ],
)
def test_labels_and_direction_follow_the_language(language, references, rtl):
    labels = Labels(language)

    assert (labels("references"), labels.rtl) == (references, rtl)


def test_a_right_to_left_report_turns_only_its_latin_sentences_around():
    made = samples.in_language("ar")
    page, english = tree(made), tree(report(language="ar"))

    assert (page.get("lang"), page.get("dir")) == ("ar", "rtl")
    assert page.xpath("//*[@data-claim='p1.c3']/../@dir") == []
    assert english.xpath("//*[@data-claim='p1.c3']/../@dir") == ["ltr"]
    body = word(made).element
    assert body.xpath("//w:bidiVisual") and not body.xpath("//w:p[not(w:pPr/w:bidi)]")


@pytest.mark.parametrize("name", files.FORMATS)
def test_the_published_version_has_public_links_and_none_of_the_workings(name):
    data = files.render(report(), name, publish=True)
    text = data.decode() if name in ("json", "html") else read(f"report.{name}", data).text

    for kept in ("What Larkspur costs", "2026-11-05", "https://larkspur.example.com/pricing", "contract.pdf"):
        assert kept in text
    working = (
        "run-7731",
        "0.84",
        "Verified",
        "reviewer",
        "Name the currency",
        "Should we renew",
        "larkspur sla",
    )
    private = (samples.SECRET, "board-papers", "layoffs", "scan.pdf")
    assert [each for each in (*working, *private) if each in text] == []


def test_a_published_extractive_report_still_says_that_no_model_judged_it():
    assert "No model wrote or judged" in text_of(report(engine="extractive"), "md", publish=True)


@pytest.mark.parametrize(("quoted", "said"), [(False, True), (True, False)])
def test_the_notice_does_not_call_a_reviewers_words_a_quotation(quoted, said):
    claims = [each.model_copy(update={"quoted": quoted}) for each in report().claims]
    text = text_of(report(engine="extractive", claims=claims), "md", publish=True)
    assert ("wording that a reviewer wrote" in text) is said


@pytest.mark.parametrize(
    ("made", "cause"),
    [
        (unsettled(), r"r1 \(conflict\), r2 \(unsupported\)"),
        (report(status="paused"), "it is paused"),
        (report(claims=unsettled().claims), "p1.c3 is disputed"),
    ],
)
def test_an_unsettled_report_is_not_published_in_any_format(made, cause, tmp_path):
    for name in files.FORMATS:
        with pytest.raises(files.PublishRefused, match=cause):
            files.write(made, tmp_path / "out", [name], publish=True)

    assert not (tmp_path / "out").exists()


def test_only_an_open_web_address_is_public():
    public = [
        "https://example.com/a?page=2&author=x",
        "http://93.184.216.34/",
        "https://bücher.example.org/ä",
    ]
    private = [
        *("notes.md", "file:///etc/hosts", "javascript:alert(1)", "mcp://brain/1", "http://[broken"),
        *("http://localhost:8000/", "http://10.0.0.5/", "http://[::1]/", "http://127.1/", "http://wiki/"),
        *("https://wiki.corp./", "https://a.internal/", "https://me:pw@example.com/"),
        *("https://example.com/?X-Amz-Signature=1", "https://example.com/?api_key=1"),
    ]

    assert [each for each in public + private if is_public(source(uri=each))] == public
    assert [each.uri for each in private_sources(report())] == ["board-papers/contract.pdf"]


def test_a_web_address_alone_does_not_make_a_source_public():
    address = "https://wiki.example.com/plans"

    assert is_public(source(uri=address, open_web=True))
    assert is_public(source(uri="plans.md", open_web=False, public_url=address))
    assert not is_public(source(uri=address, open_web=False))
    assert not is_public(source(uri=address, via="wiki"))


@pytest.mark.parametrize(
    ("uri", "title"),
    [
        ("https://wiki.example.com/share/KEY9f3a?token=1", "KEY9f3a?token=1"),
        ("mcp://wiki/KEY9f3a", "KEY9f3a"),
        (f"https://wiki.example.com/KEY9f3a{'x' * 300}", f"KEY9f3a{'x' * 192}…"),
    ],
    ids=["a share link", "a store's own id", "a long address"],
)
def test_no_part_of_a_private_address_names_an_untitled_source_for_readers(uri, title):
    made = report(sources=(source(uri=uri, title=title, via="wiki"), *report().sources[1:]))

    published = {name: text_of(made, name, publish=True) for name in set(files.FORMATS) - {"json"}}
    published["json"] = files.render(made, "json", publish=True).decode()

    assert "Untitled document" in published["md"] and "KEY9f3a" not in "".join(published.values())


def test_a_refresh_gets_a_page_of_changes_with_old_beside_new(tmp_path):
    made = samples.refreshed()

    written = [each.name for each in files.write(made, tmp_path, ["json"])]

    assert written == ["report.json", "changes.md", "changes.html"]
    changes = (tmp_path / "changes.md").read_text("utf-8")
    assert "| The Team plan costs **$39** per month. | The Team plan costs **$41** per month. |" in changes
    assert "**Vanished:** old.md" in changes
    page = tree(made, "changes.html")
    assert (page.xpath("//del/text()"), page.xpath("//ins/text()")) == (
        ["$39", "Trials last a week."],
        ["$41"],
    )
    assert list(files.render_all(made, ["md"], publish=True)) == ["report.md"]
    assert json.loads(files.render(made, "json"))["changes"]["unchanged"] == 9


@pytest.mark.parametrize("name", ["changes.md", "rtf"])
def test_a_format_that_the_report_does_not_have_is_a_value_error(name):
    with pytest.raises(ValueError, match=r"not a refresh|no format rtf"):
        files.render(report(), name)


def test_every_status_kind_and_severity_has_a_label():
    names = {name for each in (ClaimStatus, RestStatus, ItemKind, Severity) for name in get_args(each)}

    assert names - set(yaml.safe_load(asset("labels/en.yaml"))) == set()


def test_a_block_of_an_unknown_kind_is_rendered_by_no_format():
    page = ReportView(report()).page()
    page = replace(page, blocks=(replace(page.blocks[-1], kind="chart"),))
    day = report().as_of

    for draw, error in (
        (lambda: markdown.render(page), AssertionError),
        (lambda: word_file.render(page, day), AssertionError),
        (lambda: html.render(page, {}), UndefinedError),
        (lambda: pdf.render(page, day), Exception),
    ):
        with pytest.raises(error, match=r"chart|kind_of_block"):
            draw()
