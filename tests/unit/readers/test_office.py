import io
import struct
import zipfile
from datetime import datetime, timedelta

import pytest
from openpyxl import Workbook
from openpyxl.styles import Font
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

from copydesk.readers import Unreadable
from copydesk.readers.office.number_formats import shown
from tests.unit.readers.samples import located, read, saved, texts, zipped

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def docx(body, note=""):
    notes = f'<w:footnotes {W}><w:footnote w:id="2"><w:p>{run(note)}</w:p></w:footnote></w:footnotes>'
    return zipped(
        {
            "word/document.xml": f"<w:document {W}><w:body>{body}</w:body></w:document>",
            "word/footnotes.xml": notes,
        }
    )


def test_a_footnote_follows_its_paragraph_and_its_mark_joins_no_figure():
    body = f'<w:p>{run("Staff grew to 40")}<w:r><w:footnoteReference w:id="2"/></w:r>{run(".")}</w:p>'
    body += f"<w:p>{run('End.')}</w:p>"
    assert located("a.docx", docx(body, "With interns.")) == [
        ("", "Staff grew to 40."),
        ("footnote 1", "With interns."),
        ("", "End."),
    ]


def test_hidden_and_struck_words_are_left_out_and_breaks_part_figures():
    unseen = "".join(run("$49 ", f"<w:{style}/>") for style in ("vanish", "strike", "dstrike"))
    assert texts("a.docx", docx(f"<w:p>{unseen}{run('$29')}<w:r><w:cr/></w:r>{run('10')}</w:p>")) == [
        "$29\n10"
    ]


def test_a_word_table_keeps_its_unmarked_header():
    rows = "".join(
        "<w:tr>" + "".join(f"<w:tc><w:p>{run(cell)}</w:p></w:tc>" for cell in row) + "</w:tr>"
        for row in (["Plan", "Help", "SSO"], ["Team", "Email", "No"])
    )
    assert texts("a.docx", docx(f"<w:tbl>{rows}</w:tbl>")) == ["Plan: Team | Help: Email | SSO: No"]


def cell(*lines):
    return "<w:tc>" + "".join(f"<w:p>{run(line)}</w:p>" for line in lines) + "</w:tc>"


def test_figures_stacked_in_word_cells_meet_their_labels_under_a_bold_heading():
    head = cell("") + cell("2024") + cell("2025")
    stacks = (
        cell("", "Income", "Tax", "", "Gain") + cell("€", "900", "120") + cell("€", "950", "99", "", "71")
    )
    body = f"<w:p>{run('Mary', '<w:b/>')}</w:p><w:tbl><w:tr>{head}</w:tr><w:tr>{stacks}</w:tr></w:tbl>"
    assert located("a.docx", docx(body)) == [
        ("Mary", "Income | 2024: €900 | 2025: €950"),
        ("Mary", "Tax | 2024: 120 | 2025: 99"),
        ("Mary", "Gain | 2025: 71"),
    ]


def test_a_bold_figure_is_text_and_no_heading():
    body = f"<w:p>{run('Staff of 40', '<w:b/>')}</w:p><w:p>{run('It grew.')}</w:p>"
    assert located("a.docx", docx(body)) == [("", "Staff of 40\nIt grew.")]


def test_margin_comments_are_named_and_are_no_evidence():
    comment = f'<w:comment w:id="1"><w:p>{run("45?")}</w:p></w:comment>'
    parts = {
        "word/document.xml": f"<w:document {W}><w:body><w:p>{run('We are 40.')}</w:p></w:body></w:document>",
        "word/comments.xml": f"<w:comments {W}>{comment}</w:comments>",
    }
    document = read("a.docx", zipped(parts))
    assert document.text == "We are 40."
    assert document.warnings == ("Margin comments are not read, and the document has 1.",)


def test_slides_give_their_groups_tables_charts_and_notes():
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Pricing"
    group = slide.shapes.add_group_shape()
    for left, top, text in [(1, 2, "Team"), (5, 2, "Pro"), (1, 2.5, "$9"), (5, 2.5, "$20")]:
        group.shapes.add_textbox(Inches(left), Inches(top), Inches(2), Inches(0.5)).text = text
    table = slide.shapes.add_table(2, 2, 0, Inches(4), Inches(4), Inches(1)).table
    for cell, text in zip(table.iter_cells(), ["Plan", "Seats", "Team", "25"], strict=True):
        cell.text = text
    data = CategoryChartData(number_format="0%")
    data.categories = ["Q1"]
    data.add_series("Churn", [0.04])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, Inches(6), Inches(1), Inches(1), data)
    slide.notes_slide.notes_text_frame.text = "Prices rise in May."
    assert located("a.pptx", saved(deck)) == [
        ("slide 1 > Pricing", "Team\n$9"),
        ("slide 1 > Pricing", "Pro\n$20"),
        ("slide 1 > Pricing", "Plan: Team | Seats: 25"),
        ("slide 1 > Pricing > chart", "Q1 | Churn: 4%"),
        ("slide 1, notes", "Prices rise in May."),
    ]


def test_every_sheet_is_read_as_it_is_shown():
    book = Workbook()
    sheet = book.active
    for row in (["List prices"], [], ["Plan", "Price", "Growth", "Was"], ["Team", 1234.5, 0.125, 2000]):
        sheet.append(row)
    sheet.merge_cells("A1:D1")
    sheet["B4"].number_format, sheet["C4"].number_format = '"$"#,##0.00', "0.0%"
    sheet["D4"].font = Font(strike=True)
    book.create_sheet("Sums").append(["Total", 7, "=B1*2"])
    found = located("a.xlsx", saved(book))
    assert ("sheet Sheet, row 4 > List prices", "Plan: Team | Price: $1,234.50 | Growth: 12.5%") in found
    assert found[-1] == ("sheet Sums, row 1", "Total | 7")
    assert "no saved value" in read("a.xlsx", saved(book)).warnings[0]


def test_decimal_commas_typed_as_text_become_points_and_real_numbers_stay():
    book = Workbook()
    for row in (["Plan", "Price", "Growth", "Seats"], ["Team", "1.234,5", "0,125", 1200]):
        book.active.append(row)
    book.active["D2"].number_format = "#,##0"
    assert texts("a.xlsx", saved(book)) == ["Plan: Team | Price: 1,234.5 | Growth: 0.125 | Seats: 1,200"]


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (1200, "General", "1200"),
        (2.675, "0.00", "2.68"),
        (0.07, "0%", "7%"),
        (7, '0"%"', "7%"),
        (-1234, "#,##0_);[Red](#,##0)", "(1,234)"),
        (-5, "0;[Red]0", "-5"),
        (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$-"),
        (9.5, "#,##0.00\\ [$€-407]", "9.50 €"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (2_500, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "2.5K"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.5, "# ?/?", "1 1/2"),
        (501, "00000", "00501"),
        (datetime.fromisoformat("2025-03-04"), "mm-dd-yy", "2025-03-04"),
        (datetime.fromisoformat("2025-03-04"), "mmm-yy", "Mar 2025"),
        (datetime.fromisoformat("2025-03-04T15:30"), "d mmmm yyyy h:mm AM/PM", "4 March 2025 3:30 PM"),
        (timedelta(hours=30), "[h]:mm", "30:00"),
    ],
)
def test_a_value_follows_its_number_format(value, code, text):
    assert shown(value, code) == text


@pytest.mark.parametrize(
    ("name", "part", "megabytes", "limit"),
    [
        ("a.docx", "word/document.xml", 51, "50 MB of Word XML"),
        ("a.pptx", "ppt/slides/slide1.xml", 201, "200 MB of PowerPoint XML"),
        ("a.xlsx", "xl/worksheets/sheet1.xml", 401, "400 MB of Excel XML"),
        ("a.pptx", "ppt/media/image1.bmp", 1025, "1,024 MB"),
    ],
)
def test_an_archive_that_unpacks_too_large_is_refused_by_its_directory(name, part, megabytes, limit):
    archive = bytearray(zipped({part: "x"}))
    struct.pack_into("<I", archive, archive.index(b"PK\x01\x02") + 24, megabytes << 20)
    with pytest.raises(Unreadable, match=f"unpacks too large: the limit is {limit}"):
        read(name, bytes(archive))


@pytest.mark.parametrize("name", ["a.docx", "a.pptx", "a.xlsx"])
def test_an_encrypted_office_file_is_refused_as_one(name):
    with pytest.raises(Unreadable, match="encrypted"):
        read(name, b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"))


def test_a_row_beyond_the_last_that_excel_has_is_refused():
    book = Workbook()
    book.active.append(["Name", "Price"])
    with zipfile.ZipFile(io.BytesIO(saved(book))) as archive:
        parts = {
            name: archive.read(name).replace(b'row r="1"', b'row r="900000000"')
            for name in archive.namelist()
        }

    with pytest.raises(Unreadable, match="beyond 1,048,576"):
        read("far.xlsx", zipped(parts))
