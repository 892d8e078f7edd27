"""What a PDF shows and its text layer does not say: symbols, raised glyphs, forms, line numbers and scans."""

import io
import shutil

import pypdfium2
import pytest
import typst

from copydesk.readers import Unreadable
from tests.unit.readers.samples import PICTURE, pdf, put, read, saved, texts

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")


def assembled(content, *objects, fonts="", page="", catalog=""):
    """One page, with more objects numbered from 5. PDFium finds them without a table."""
    resources = f"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>{fonts}>>>>"
    parts = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R{resources}{page}>>",
        stream(content),
        *objects,
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(parts, 1))
    return f"%PDF-1.7\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def stream(content):
    return f"<</Length {len(content)}>>\nstream\n{content}\nendstream"


@pytest.mark.parametrize("code", [1, 2, 3, 12])
@pytest.mark.parametrize(("top", "shown"), [(300, "−"), (600, "\ufffd")])
def test_a_glyph_with_no_meaning_is_a_minus_if_it_is_a_bar_and_is_marked_if_not(code, top, shown):
    font = (
        f"/S<</Type/Font/Subtype/Type3/FontBBox[0 0 700 700]/FontMatrix[.001 0 0 .001 0 0]/FirstChar {code}"
        f"/LastChar {code}/Widths[600]/Encoding<</Differences[{code}/G1]>>/CharProcs<</G1 5 0 R>>>>"
    )
    glyph = stream(f"600 0 40 240 560 {top} d1 40 240 520 {top - 240} re f")
    line = (
        f"BT /F 10 Tf 72 700 Td (The vat stood at ) Tj /S 10 Tf <{code:02x}> Tj /F 10 Tf (7 degrees.) Tj ET"
    )
    document = read("a.pdf", assembled(line, glyph, fonts=font))
    assert document.text == f"The vat stood at {shown}7 degrees." and bool(document.warnings) == (
        shown != "−"
    )


def test_a_fonts_own_superscripts_do_not_fuse_and_old_style_digits_stay():
    source = 'A vat of 10#super[9] ml, 2,300#super[2] jars and #text(number-type: "old-style")[1986 lids].'
    assert texts("a.pdf", typst.compile(source.encode())) == [
        "A vat of 10^9 ml, 2,300 [2] jars and 1986 lids."
    ]


def test_a_filled_form_gives_each_value_with_its_label():
    def widget(y, more, left=220, right=400):
        return f"<</Type/Annot/Subtype/Widget/Rect[{left} {y - 4} {right} {y + 12}]{more}>>"

    labels = put(72, 700, "Vessel ........") + put(72, 670, "Crew:") + put(90, 640, "Insured")
    objects = [
        widget(700, "/FT/Tx/T(a)/V(Petrel)"),
        widget(670, "/Parent 10 0 R"),
        widget(640, "/FT/Btn/T(c)/V/Yes/AS/Yes/AP<</N<</Yes 4 0 R>>>>", 72, 84),
        widget(500, "/FT/Ch/Ff 131072/T(d)/TU(Flag)/V(NO)/Opt[[(NO)(Norway)]]"),
        widget(400, "/FT/Tx/T(e)/V(unseen)/F 2"),
        "<</FT/Tx/T(b)/V(14)/Kids[6 0 R]>>",
    ]
    form = "/AcroForm<</Fields[5 0 R 10 0 R 7 0 R 8 0 R 9 0 R]>>"
    data = assembled(labels, *objects, page="/Annots[5 0 R 6 0 R 7 0 R 8 0 R 9 0 R]", catalog=form)
    lines = [line for text in texts("a.pdf", data) for line in text.split("\n")]
    assert lines == ["Vessel: Petrel", "Crew: 14", "[ticked] Insured", "Flag: Norway"]


@pytest.mark.parametrize(("x", "every"), [(40, 1), (560, 1), (40, 5)])
def test_line_numbers_in_a_margin_are_not_the_texts_figures(x, every):
    lines = [
        "the herd was counted twice a year and came to",
        "218 animals in the spring of the year that we",
    ] * 8
    page = "".join(
        put(72, 700 - 14 * at, line) + (put(x, 700 - 14 * at, str(100 + at), 7) if at % every == 0 else "")
        for at, line in enumerate(lines)
    )
    assert texts("a.pdf", pdf(page)) == [" ".join(lines)]


def test_the_numbers_of_a_tables_rows_stay():
    rows = [f"Replace the filter of pump number {n} each week" for n in "ABCD"]
    page = "".join(
        put(40, 700 - 14 * at, str(at + 1)) + put(72, 700 - 14 * at, row) for at, row in enumerate(rows)
    )
    assert all(str(number) in read("a.pdf", pdf(page)).text for number in range(1, 5))


SENTENCE = "The harbour handled 4,170 containers in March."


def scan(kind):
    picture = pypdfium2.PdfDocument(pdf(put(72, 700, SENTENCE, 14)))[0].render(scale=2, crop=(0, 600, 0, 0))
    picture.to_pil().convert("L").save(data := io.BytesIO(), kind, resolution=144)
    return data.getvalue()


@needs_tesseract
def test_a_scanned_page_is_recognised_and_only_it_is_marked():
    both = pypdfium2.PdfDocument(pdf(put(72, 700, "This page was typed.")))
    both.import_pages(pypdfium2.PdfDocument(scan("PDF")))
    assert [(each.locator, each.text, each.recognised) for each in read("a.pdf", saved(both)).passages] == [
        ("page 1", "This page was typed.", False),
        ("page 2 (recognised text)", SENTENCE, True),
    ]


@needs_tesseract
def test_a_scan_that_is_a_picture_is_recognised():
    [passage] = read("a.tiff", scan("TIFF")).passages
    assert passage.text == SENTENCE and passage.recognised


def test_without_tesseract_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(Unreadable, match="apt install tesseract-ocr"):
        read("a.pdf", pdf(PICTURE))
    assert "apt install tesseract-ocr" in read("a.pdf", pdf(put(72, 700, "Typed."), PICTURE)).warnings[0]
