"""OpenDocument and .xls files, and what Word and PowerPoint show without storing it as text."""

import io
import zipfile
from datetime import date

import docx
import pptx
import pytest
import xlwt
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from copydesk.readers import Unreadable
from tests.unit.readers.samples import located, read, saved, texts, zipped


def opendocument(kind, body, styles=""):
    spaces = " ".join(f'xmlns:{each}="urn:{each}"' for each in ("office", "text", "table", "style", "draw"))
    inner = f"<office:styles>{styles}</office:styles>"
    inner += f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return zipped({"content.xml": f"<office:content {spaces}>{inner}</office:content>"})


def test_an_opendocument_text_keeps_numbers_and_powers_and_drops_deleted_words():
    styles = """<style:style style:name="up">
    <style:text-properties style:text-position="super 58%"/></style:style>
    <text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="a"
    style:num-prefix="(" style:num-suffix=")" text:start-value="2"/></text:list-style>"""
    body = """<text:tracked-changes><text:p>It is free.</text:p></text:tracked-changes>
    <text:h text:outline-level="1">Tanks</text:h><text:list text:style-name="L"><text:list-item>
    <text:p>It holds<text:s/>10<text:span text:style-name="up">6</text:span> litres.</text:p>
    </text:list-item></text:list>"""
    assert located("a.odt", opendocument("text", body, styles)) == [("Tanks", "(b) It holds 10^6 litres.")]


@pytest.mark.parametrize(
    ("value", "shown", "expected"),
    [
        ("1234", "1.234", "1,234"),
        ("1.234", "1,234", "1.234"),
        ("-1234.5", "-1.234,50 €", "-1,234.50 €"),
        ("0.125", "12,5%", "12.5%"),
        ("-5", "5", "-5"),
    ],
)
def test_an_opendocument_figure_is_its_value_in_any_locale(value, shown, expected):
    def cell(text, more=""):
        return f"<table:table-cell {more}><text:p>{text}</text:p></table:table-cell>"

    rows = [cell("Plan") + cell("Sum"), cell("Team") + cell(shown, f'office:value="{value}"')]
    padding = '<table:table-row table:number-rows-repeated="1048570">'
    padding += '<table:table-cell table:number-columns-repeated="16384"/></table:table-row>'
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows) + padding
    data = opendocument("spreadsheet", f'<table:table table:name="Sums">{body}</table:table>')
    assert located("a.ods", data) == [("sheet Sums, row 2", f"Plan: Team | Sum: {expected}")]


def test_an_opendocument_slide_is_located_by_number_and_title():
    frames = [("outline", "It costs $41."), ("title", "Prices"), ("page-number", "1")]
    slide = "".join(
        f'<draw:frame draw:class="{kind}"><text:p>{text}</text:p></draw:frame>' for kind, text in frames
    )
    data = opendocument("presentation", f"<draw:page>{slide}</draw:page>")
    assert located("a.odp", data) == [("slide 1 > Prices", "It costs $41.")]


def test_an_old_workbook_shows_its_values_as_excel_does():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Prices")
    cells = [("Plan", "=Team", "General"), ("Rise", 0.125, "0.0%"), ("From", date(2024, 3, 5), "m/d/yy")]
    for column, (name, value, code) in enumerate(cells):
        sheet.write(0, column, name)
        sheet.write(1, column, value, xlwt.easyxf(num_format_str=code))
    assert located("a.xls", saved(book)) == [
        ("sheet Prices, row 2", "Plan: =Team | Rise: 12.5% | From: 2024-03-05")
    ]
    with pytest.raises(Unreadable, match="corrupt"):
        read("a.xls", saved(book)[:700])


@pytest.mark.parametrize(
    "export", ["Plan\tPrice\nTeam\t41", "<table><tr><th>Plan<th>Price<tr><td>Team<td>41</table>"]
)
def test_an_export_that_is_only_named_xls_is_read_as_what_it_is(export):
    assert texts("a.xls", export) == ["Plan: Team | Price: 41"]


def test_words_clauses_have_the_numbers_that_it_shows():
    document = docx.Document()
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/>'
        f'<w:numFmt w:val="{kind}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for at, (kind, text) in enumerate([("decimal", "%1."), ("decimal", "%1.%2"), ("lowerRoman", "(%3)")])
    )
    scheme, restart = (
        '<w:abstractNumId w:val="90"/>',
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>',
    )
    for xml in (
        f'<w:abstractNum {nsdecls("w")} w:abstractNumId="90">{levels}</w:abstractNum>',
        f'<w:num {nsdecls("w")} w:numId="90">{scheme}</w:num>',
        f'<w:num {nsdecls("w")} w:numId="91">{scheme}{restart}</w:num>',
    ):
        document.part.numbering_part.element.append(parse_xml(xml))
    for name, level in [(90, 0), (90, 1), (90, 2), (90, 2), (90, 0), (90, 1), (91, 0), (91, 0)]:
        numbering = document.add_paragraph("The buyer pays.")._p.get_or_add_pPr().get_or_add_numPr()
        numbering.get_or_add_ilvl().val, numbering.get_or_add_numId().val = level, name

    labels = read("a.docx", saved(document)).text.replace("The buyer pays.", "").split()
    assert labels == ["1.", "1.1", "(i)", "(ii)", "2.", "2.1", "7.", "8."]


def test_words_equations_and_symbol_font_are_spelled_out():
    def run(text):
        return f"<m:r><m:t>{text}</m:t></m:r>"

    fraction = f"<m:f><m:num>{run('a+b')}</m:num><m:den>{run('2')}</m:den></m:f>"
    power = f"<m:sSup><m:e>{run('10')}</m:e><m:sup>{run('-3')}</m:sup></m:sSup>"
    document = docx.Document()
    paragraph = document.add_paragraph("The dose is ")
    paragraph._p.append(parse_xml(f"<m:oMath {nsdecls('m')}>{fraction}{run('× ')}{power}</m:oMath>"))
    paragraph.add_run(" m").font.name = "Symbol"
    paragraph.add_run("g.")
    assert texts("a.docx", saved(document)) == ["The dose is (a+b)/2 × 10^-3 μg."]


@pytest.mark.parametrize(
    ("old", "new", "first"), [(b"barChart", b"bar3DChart", "11"), (b">11<", b">#N/A<", "#N/A")]
)
def test_a_chart_in_three_dimensions_or_with_a_gap_is_read(old, new, first):
    deck, data = pptx.Presentation(), CategoryChartData()
    data.categories = ["North", "South"]
    data.add_series("Sales", [11, 12])
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_chart(
        XL_CHART_TYPE.BAR_CLUSTERED, 0, 0, 9, 9, data
    )
    with zipfile.ZipFile(io.BytesIO(saved(deck))) as archive:
        edited = zipped({name: archive.read(name).replace(old, new) for name in archive.namelist()})
    assert texts("a.pptx", edited) == [f"North | Sales: {first}", "South | Sales: 12"]
