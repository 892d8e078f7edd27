"""Every format shows every word of its report, and is headed by what was really done."""

import json
import re
import unicodedata

import pytest

from copydesk.report import files
from copydesk.report.labels import Labels
from copydesk.report.page import words
from tests.rendered import read
from tests.unit.report import samples
from tests.unit.report.samples import block, citation, claim, report, unsettled

PAGES = ("md", "html", "pdf", "docx")
LANGUAGES = ("ar", "de", "en", "es", "fr", "hi", "ja", "zh-Hans")


def bare(text):
    """Without what a format may lay out differently: spaces, bullets, invisible marks and emoji."""
    styling = "[\\s•\u00ad\u200b-\u200f\u2060\ufe00-\ufe0f\U0001f000-\U0001faff]+"
    return re.sub(styling, "", unicodedata.normalize("NFKD", text))


def shown(made, name, **options):
    return bare(read(f"report.{name}", files.render(made, name, **options)).text)


def long_table():
    cells = [claim(n, f"Well-known cell {n} of the fire-and-forget kind", citation()) for n in range(1, 241)]
    return report(claims=cells, blocks=[block("table", *range(1, 241), columns=3)], suggestions=[])


@pytest.mark.parametrize("name", PAGES)
def test_a_rendering_has_every_line_of_its_report_in_order(name):
    for made in (
        unsettled(),
        long_table(),
        samples.saying(" ".join(samples.HOSTILE)),
        samples.in_language("de"),
    ):
        page, _ = files.compose(made, name, publish=False)
        rest = shown(made, name)
        for line in (bare(words(line)) for piece in (*page.head, *page.blocks) for line in piece.lines):
            assert line in rest
            rest = rest[rest.index(line) + len(line) :]


@pytest.mark.parametrize("language", ["ar", "he", "th"])
def test_a_pdf_in_a_script_that_reads_back_scrambled_still_has_its_figures(language):
    """It needs Debian's fonts-noto-core, and fails without a font for the script."""
    made = samples.in_language(language)

    assert "41" in made.claim["p1.c4"].text
    assert "41" in shown(made, "pdf") and "14" not in shown(made, "pdf")


@pytest.mark.parametrize("publish", [False, True])
@pytest.mark.parametrize("name", PAGES)
def test_an_extractive_report_is_headed_quoted_and_calls_itself_a_preview(name, publish):
    text = shown(report(engine="extractive"), name, publish=publish)

    assert "Quoted:" in text and bare("It offers the closest passages, not answers.") in text
    assert "Verified" not in text


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_heading_of_a_preview_is_in_the_reports_language(language):
    say, english = Labels(language), Labels()
    text = shown(report(engine="extractive", language=language), "html")

    assert bare(say("quoted")) in text and bare(say("preview")) in text and bare(say("verified")) not in text
    assert language == "en" or (say("quoted") != english("quoted") and say("preview") != english("preview"))


def test_a_preview_keeps_its_status_and_says_what_it_is_while_items_are_open():
    for publish in (False, True):
        data = json.loads(files.render(report(engine="extractive"), "json", publish=publish))
        assert (data["status"], data["preview"]) == ("verified", True)

    text = shown(report(**dict(unsettled()) | {"engine": "extractive"}), "md")
    assert bare("Needs review") in text and bare("This is a preview") in text


def test_a_judged_report_is_verified_and_no_preview():
    text = shown(report(), "md")

    assert "Verified:" in text and "Quoted:" not in text and "preview" not in text


@pytest.mark.parametrize(
    ("check", "said"), [("exact", "No model judged"), ("nli", "passed by a small local model")]
)
def test_a_check_with_no_judge_says_what_passed_its_claims(check, said):
    claims = [claim(1, "It is so.", citation()).model_copy(update={"checked_by": ("rules", check)})]
    made = report(
        engine="extractive", pipeline="audit", claims=claims, blocks=[block("paragraph", 1)], suggestions=[]
    )

    text = shown(made, "html")

    assert bare(said) in text and bare(Labels()(f"by_{check}")) in text and "preview" not in text
    assert (bare("Its meaning was not judged.") in text) is (check == "exact")
