"""What `verify` falls back on for a file that another release rendered."""

import io
import re
from pathlib import Path

import docx
import pytest
from docx.shared import Pt

from copydesk.report import files
from copydesk.report.bundle import wording
from copydesk.report.bundle.readback import Illegible, read
from tests.unit.report import samples
from tests.unit.report.samples import block, citation, claim, report, source, unsettled

PAGES = ("md", "html", "pdf", "docx")


def difference(made, name, data):
    return wording.difference(read(f"report.{name}", data), *files.compose(made, name, publish=False))


def with_claim(made, key, **update):
    claims = tuple(each.model_copy(update=update) if each.id == key else each for each in made.claims)
    return report(**dict(made) | {"claims": claims})


def long_table():
    cells = [claim(n, f"Well-known cell {n} of the fire-and-forget kind", citation()) for n in range(1, 241)]
    return report(claims=cells, blocks=[block("table", *range(1, 241), columns=3)], suggestions=[])


@pytest.mark.parametrize("name", PAGES)
def test_a_rendering_reads_back_as_its_report(name):
    for made in (
        unsettled(),
        long_table(),
        samples.saying(" ".join(samples.HOSTILE)),
        samples.in_language("de"),
    ):
        assert difference(made, name, files.render(made, name)) == ""


def test_a_file_of_the_first_release_still_matches():
    """If this fails, a label or a reference was reworded, and the bundles that exist would not verify."""
    assert difference(unsettled(), "md", Path(__file__).with_name("first-release.md").read_bytes()) == ""


def test_other_styles_tags_line_breaks_and_orders_of_sections_still_match():
    made = unsettled()
    html = re.sub("(?s)<style>.*</style>|<nav.*</nav>", "", files.render(made, "html").decode())
    html = html.replace("<p", "<div").replace("</p>", "</div>").replace("mark", "b")
    head, *sections = files.render(made, "md").decode().split("\n## ")
    markdown = "\n### ".join([head, *reversed(sections)]).replace("**", "__").replace("[2] ", "[2]\n")
    document, saved = docx.Document(io.BytesIO(files.render(made, "docx"))), io.BytesIO()
    document.styles["Normal"].font.size = Pt(14)
    document.save(saved)

    assert difference(made, "html", html.encode()) == ""
    assert difference(made, "md", markdown.encode()) == ""
    assert difference(made, "docx", saved.getvalue()) == ""


@pytest.mark.parametrize("name", PAGES)
def test_a_changed_figure_mark_or_address_is_named(name):
    made = unsettled()
    moved = report(**dict(made) | {"sources": [source(uri="https://evil.example/"), *made.sources[1:]]})
    forgeries = {
        "claim p1.c9": with_claim(made, "p1.c9", text="$49.2 a year"),
        "claim p1.c4": with_claim(made, "p1.c4", status="supported"),
        "https://evil.example/": moved,
    }

    for named, forged in forgeries.items():
        assert named in difference(made, name, files.render(forged, name))


@pytest.mark.parametrize(
    ("name", "old", "new", "named"),
    [
        ("md", "| $492", "| -$492", "claim p1.c9"),
        ("md", "year [1]", "year [2]", "claim p1.c9"),
        ("md", "- Support is by email only. [1]\n", "", "claim p1.c10"),
        ("md", "## References", "Larkspur is the best.\n\n## References", "Larkspur is the best."),
        ("md", "## References", "99%\n\n## References", "99%"),
        ("md", "Support is by email only.", "~~Support is by email only.~~", "struck-out"),
        ("md", "**Needs review: do not publish this until the open items are settled.**", "", "Needs review"),
        ("md", "2. *board-papers", "4. *board-papers", "board-papers"),
        ("html", "Prices exclude tax. <mark", "Prices include tax. <mark", "the evidence for claim p1.c3"),
        ("html", "</main>", '<img src="data:,"></main>', "picture"),
        ("html", 'href="https://larkspur', 'href="https://evil.larkspur', "link that is not in the report"),
    ],
)
def test_an_edit_is_found_and_named(name, old, new, named):
    text = files.render(unsettled(), name).decode()
    assert old in text

    assert named in difference(unsettled(), name, text.replace(old, new).encode())


@pytest.mark.parametrize("language", ["ar", "he", "th"])
def test_a_pdf_whose_text_comes_out_scrambled_is_still_held_to_its_figures(language):
    made = samples.in_language(language)
    forged = with_claim(made, "p1.c4", text=made.claim["p1.c4"].text.replace("41", "14"))
    page, _ = files.compose(made, "pdf", publish=False)
    try:
        honest, altered = (read("report.pdf", files.render(each, "pdf")) for each in (made, forged))
    except files.CannotRender as error:
        pytest.skip(str(error))

    assert not wording.can_be_read_back(page)
    assert wording.rough_difference(honest, page) == ""
    assert wording.rough_difference(altered, page) == "it lacks “41”"


@pytest.mark.parametrize("name", PAGES)
def test_a_file_that_is_not_of_its_format_is_illegible(name):
    with pytest.raises(Illegible):
        read(f"report.{name}", b"" if name == "html" else b"\xff\xfe\x00broken")
