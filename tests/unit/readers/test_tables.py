"""What a grid means. Most cases are HTML, and the last shows that the format does not matter."""

import json
from datetime import date
from decimal import Decimal

import openpyxl
import pptx
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Alignment

from copydesk.contracts.sources import Passage, Snapshot
from copydesk.contracts.tables import MAX_TABLE_COLUMNS, signed_value
from copydesk.quantities.periods import period_of, periods_in
from copydesk.quantities.scales import note_in
from copydesk.readers.tables.cells import LONG_TABLE_ROWS
from copydesk.rules import Evidence, breaches
from tests.unit.readers.samples import read, saved, texts


def table(*rows):
    """Cells are parted by `|`. `text~3` spans three columns, and leading spaces indent."""

    def cell(text):
        text, _, span = text.partition("~")
        indent = len(text) - len(text.lstrip())
        return f'<td colspan="{span or 1}" style="padding:0 1pt 0 {indent * 6}pt">{text}</td>'

    return "<table>" + "".join(f"<tr>{''.join(map(cell, row.split('|')))}</tr>" for row in rows) + "</table>"


def rows_of(content, name="a.html"):
    return [passage.row for passage in read(name, content).passages if passage.row]


def row_texts(content, name="a.html"):
    return [passage.text for passage in read(name, content).passages if passage.row]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("$(1,250)", "-1250"),
        ("($1,250.5)", "-1250.5"),
        ("(8)%", "-8"),
        ("−3", "-3"),
        ("12,34,567", "1234567"),
        ("450 [2]", "450"),
        ("9.5E+02", "950"),
        ("１２．５", "12.5"),
        ("(5", None),
        ("—", None),
        ("5 years", None),
        ("1,23", None),
    ],
)
def test_a_cell_has_its_printed_sign(text, value):
    assert signed_value(text) == (value and Decimal(value))


def test_signs_in_cells_of_their_own_join_their_figure():
    page = table("|2031~3||Change~2", "Profit|$|(40|)||(8|)%", "Tax|7~2|||3|%")
    assert row_texts(page) == ["Profit | 2031: $(40) | Change: (8)%", "Tax | 2031: 7 | Change: 3%"]
    assert [cell.value for cell in rows_of(page)[0].cells] == [-40, -8]


def test_a_column_of_units_keeps_its_signs():
    assert texts("a.csv", "Item,Unit,Value\nFee,$,5\nRate,%,7\n")[0] == "Item: Fee | Unit: $ | Value: 5"


def test_a_column_has_the_path_of_its_headers():
    page = table(
        "|Three Months Ended~2|Nine Months Ended~2",
        "|MAY 2,|May 3,|May 2,|May 3,",
        "|2031|2030|2031|2030",
        "Sales|1|2|3|4",
    )
    (passage,) = read("a.html", page).passages
    assert passage.table.columns[3].path == ("Nine Months Ended", "May 2,", "2031")
    assert [(cell.period.end, cell.period.months) for cell in passage.row.cells] == [
        (date(2031, 5, 2), 3),
        (date(2030, 5, 3), 3),
        (date(2031, 5, 2), 9),
        (date(2030, 5, 3), 9),
    ]


def test_a_header_goes_on_beside_cells_that_span_its_rows():
    page = """<table><tr><td rowspan=3>Hedge<td colspan=2>Gain<tr><td colspan=2>Year ended June 30,
    <tr><td>2031<td>2030<tr><td>Swaps<td>5<td>6</table>"""
    assert row_texts(page) == [
        "Hedge: Swaps | Gain Year ended June 30, 2031: 5 | Gain Year ended June 30, 2030: 6"
    ]


@pytest.mark.parametrize(
    ("text", "scale", "currency", "shares"),
    [
        ("(In millions, except per share amounts)", 10**6, "", 10**6),
        ("(Dollars in thousands, except share data)", 10**3, "$", 1),
        ("(in millions, except shares, which are in thousands)", 10**6, "", 10**3),
        ("(profit in millions and shares in thousands)", 10**6, "", 10**3),
        ("$ and shares in millions", 10**6, "$", 10**6),
        ("(Millions of euros)", 10**6, "€", None),
        ("£'000", 10**3, "£", None),
        ("€bn", 10**9, "€", None),
        ("in Mio. €", 10**6, "€", None),
        ("TEUR", 10**3, "EUR", None),
    ],
)
def test_a_note_gives_the_scale(text, scale, currency, shares):
    assert note_in(text)[:3] == (scale, currency, shares)


@pytest.mark.parametrize(
    "text",
    ["Sales were $5 million.", "Used in millions of homes:", "Loans over $1,000", "Fees (5 million users)"],
)
def test_an_amount_is_no_scale(text):
    assert note_in(text) is None


@pytest.mark.parametrize(
    "page",
    [
        "<p>Sales were as follows (dollars in millions):</p>" + table("|2031|2030", "Vans|$40|$30"),
        "<h2>Sales</h2><p>(In millions)</p><p>(Unaudited)</p>" + table("|2031|2030", "Vans|$40|$30"),
        table("Sales, in millions~3", "|2031|2030", "Vans|$40|$30"),
        table("(Millions)|2031|2030", "Vans|$40|$30"),
        table("|2031|2030", "|(in millions)~2", "Vans|$40|$30"),
        "<p>Tabular amounts are in millions.</p><h2>Sales</h2>" + table("|2031|2030", "Vans|$40|$30"),
        table("(Millions)|2029|2028", "Cars|$1|$2") + table("|2031|2030", "Vans|$40|$30"),
    ],
)
def test_the_scale_is_found_wherever_it_stands(page):
    assert row_texts(page)[-1] == "Vans ($ in millions) | 2031: $40 | 2030: $30"
    assert rows_of(page)[-1].cells[0].amount == 40_000_000


def test_a_scale_does_not_reach_past_prose_or_a_heading():
    for between in ("<h2>Fees</h2>", "<p>Directors were paid these fees for the work of the year:</p>"):
        page = table("(Millions)|2031", "Cars|$1") + between + table("|2031", "Chair|$900")
        assert rows_of(page)[-1].cells[0].amount == 900


def test_a_scale_leaves_out_what_it_excepts():
    page = "<p>(In millions, except shares in thousands and per share amounts)</p>" + table(
        "|2031",
        "Net income|$1,900",
        "Dividends ($0.50 per share)|(70)",
        "Tax rate|21%",
        "Earnings per share:|",
        " Basic|$1.46",
        "Shares used in computing earnings per share:|",
        " Basic|1,301,000",
    )
    assert [(row.cells[0].amount, row.cells[0].unit) for row in rows_of(page)] == [
        (1_900_000_000, "$"),
        (-70_000_000, "$"),
        (21, "%"),
        (Decimal("1.46"), "$ per share"),
        (1_301_000_000, "shares"),
    ]


def test_a_percent_sign_holds_for_the_figures_beneath_it():
    page = table("(Millions)|Sales|Growth", "Vans|$40|5.0%", "Cars|30|2.5")
    assert row_texts(page)[1] == "Cars | Sales ($ in millions): 30 | Growth (%): 2.5"


def test_a_figure_that_the_scale_may_not_cover_has_none_and_a_warning_says_so():
    document = read(
        "a.html", "<h2>Fleet</h2>" + table("($ in millions)|2031", "Sales|$40", "Number of depots|310")
    )
    assert document.passages[-1].text == "Number of depots | 2031: 310"
    assert document.passages[-1].row.cells[0].amount is None
    (warning,) = document.warnings
    assert "scale may not cover" in warning and "Fleet" in warning


def test_a_section_ends_at_the_next_or_at_its_total():
    page = table(
        "|2031|2030",
        "North:||",
        "Total sales|1|2",
        "Profit|1|2",
        "South:||",
        "Profit|3|4",
        "Operating expenses:||",
        "Rent|5|6",
        "Total operating expenses|5|6",
        "Interest|7|8",
    )
    assert [row.path for row in rows_of(page)] == [
        ("North", "Total sales"),
        ("North", "Profit"),
        ("South", "Profit"),
        ("Operating expenses", "Rent"),
        ("Operating expenses", "Total operating expenses"),
        ("Interest",),
    ]


def test_sections_nest_and_end_by_their_indent():
    page = table("|2031", "Assets|", " Stock|", "  Tyres|1", " Cash|2", "Debt|3")
    assert row_texts(page) == [
        "Assets > Stock > Tyres | 2031: 1",
        "Assets > Cash | 2031: 2",
        "Debt | 2031: 3",
    ]


def test_a_record_with_empty_cells_is_no_section():
    assert texts("a.csv", "Firm,Staff\nAcme,\nInitech,7\n") == ["Firm: Acme", "Firm: Initech | Staff: 7"]


def test_a_second_block_has_its_own_period_and_the_first_one_s_columns():
    page = table(
        "(Millions)|June 30, 2031~2", "|Cost|Value", "Bonds|$1|$2", "|June 30, 2030~2", "Bonds|$3|$4"
    )
    assert row_texts(page)[-1] == "Bonds ($ in millions) | June 30, 2030 Cost: $3 | June 30, 2030 Value: $4"


def test_a_table_cut_by_a_page_break_keeps_its_header():
    page = table("(Millions)|2031|2030", "Vans|$1|$2") + '<p>14</p><hr style="page-break-after:always">'
    assert texts("a.html", page + table("Cars|3|4", "Buses|5|6"))[1:] == [
        "Cars ($ in millions) | 2031: 3 | 2030: 4",
        "Buses ($ in millions) | 2031: 5 | 2030: 6",
    ]


@pytest.mark.parametrize(
    ("text", "year", "end", "months"),
    [
        ("52 weeks ended 1 February 2031", 2031, date(2031, 2, 1), 12),
        ("2031 Six months ended Sept. 30", 2031, date(2031, 9, 30), 6),
        ("As of 12/31/2030", 2030, date(2030, 12, 31), 0),
        ("01/02/2031", 2031, None, None),
        ("Q3 FY31", 2031, None, 3),
        ("2030/31", 2031, None, None),
    ],
)
def test_a_period_has_what_its_words_state(text, year, end, months):
    period = period_of(text)
    assert (period.year, period.end, period.months) == (year, end, months)


def test_a_sentence_s_second_year_takes_after_its_first():
    found = periods_in("The 2040 Notes cost this in the years ended June 30, 2031 and 2030:")
    assert [(each.end, each.months) for each in found] == [(date(2031, 6, 30), 12), (date(2030, 6, 30), 12)]


def test_the_period_comes_from_the_sentence_above_or_the_corner():
    page = "<p>Stock as of June 30, 2031 was as follows:</p>" + table("|Cost|Value", "Tyres|1|2")
    assert row_texts(page) == ["Tyres (as of June 30, 2031) | Cost: 1 | Value: 2"]
    assert row_texts(table("Year ended June 30|2031", "Sales|5")) == ["Sales | Year ended June 30, 2031: 5"]


def test_what_stands_between_two_balances_is_for_the_time_between_them():
    page = table(
        "|Capital|Reserves", "Balance at June 30, 2030|1|2", "Profit|—|3", "Balance at June 30, 2031|1|5"
    )
    assert [(row.cells[1].period.end.year, row.cells[1].period.months) for row in rows_of(page)] == [
        (2030, 0),
        (2031, 12),
        (2031, 0),
    ]


def test_an_opening_balance_is_marked():
    opening, closing = rows_of(table("|2031", "Cash at beginning of year|1", "Cash at end of year|2"))
    assert (opening.cells[0].period.opening, closing.cells[0].period.opening) == (True, False)


@pytest.mark.parametrize(
    "rows",
    [
        ("|Leases", "2032|$5", "2033|6", "Thereafter|7"),
        ("|2032|2033|Thereafter", "Leases|$5|6|7"),
        ("Maturity|Principal", "March 1, 2035|$5", "March 1, 2040|6"),
        ("|June 30, 2031", "March 1, 2035|$5", "Notes due 2040|6"),
    ],
)
def test_a_due_date_is_not_the_period(rows):
    page = "<p>Payments as of June 30, 2031 are as follows:</p>" + table(*rows)
    assert {cell.period.end for row in rows_of(page) for cell in row.cells} == {date(2031, 6, 30)}


def test_a_column_that_compares_periods_has_none():
    (row,) = rows_of(table("|2031|2030|2031 vs. 2030", "Sales|5|4|1"))
    assert [cell.period and cell.period.year for cell in row.cells] == [2031, 2030, None]


def test_a_tag_gives_the_scale_and_the_period_but_not_the_sign():
    header = """<div style="display:none"><ix:header><ix:resources><xbrli:context id="c"><xbrli:period>
    <xbrli:startDate>2030-07-01</xbrli:startDate><xbrli:endDate>2031-06-30</xbrli:endDate></xbrli:period>
    </xbrli:context><xbrli:unit id="u"><xbrli:measure>iso4217:USD</xbrli:measure></xbrli:unit>
    </ix:resources></ix:header></div>"""
    tag = '<ix:nonFraction name="x:Payments" contextRef="c" unitRef="u" scale="6">9,100</ix:nonFraction>'
    (passage,) = read("a.html", header + table("|Group", f"Plant|({tag})")).passages
    (cell,) = passage.row.cells
    assert passage.text == "Plant (year ended June 30, 2031, $ in millions) | Group: (9,100)"
    assert (cell.amount, cell.period.months, cell.concept) == (-9_100_000_000, 12, "x:Payments")


@pytest.mark.parametrize(
    ("claim", "passes"),
    [
        ("Assets were $8,400 million in 2031.", True),
        ("Assets were $8.4 billion.", True),
        ("Assets were $7,900 million in 2030.", True),
        ("Assets were $8,400.", False),
        ("Assets were $8,400 thousand.", False),
        ("Assets were €7,900 million.", False),
        ("Assets grew by 6%.", True),
    ],
)
@pytest.mark.parametrize("growth", ["6%", "6"])
def test_the_rules_read_a_row_s_scale(claim, passes, growth):
    page = table(
        "(Millions)|Six Months Ended June 30, 2031|June 30, 2030|% change", f"Assets|$8,400|$7,900|{growth}"
    )
    [row] = [passage for passage in read("a.html", page).passages if passage.row]
    assert (not breaches(claim, [Evidence(row.text, table=row.table, row=row.row)])) is passes


def test_a_snapshot_stores_a_table_once_and_gives_every_row_its_own():
    document = read(
        "a.html", table("(Millions)|2031", "Vans|$1", "Cars|2") + "<h2>Staff</h2>" + table("|2030", "Oslo|3")
    )
    stored = Snapshot(**dict(document)).model_dump_json()
    opened = Snapshot.model_validate_json(stored)
    assert ["table" in each for each in json.loads(stored)["passages"]] == [True, False, True]
    assert opened.passages == document.passages and opened.model_dump_json() == stored
    assert [rows for _, rows in opened.tables] == [[0, 1], [2]]
    assert Passage.model_validate_json(opened.passages[1].model_dump_json()).row.cells[0].amount == 2_000_000


def test_a_snapshot_without_tables_opens():
    (passage,) = Snapshot.model_validate_json(
        '{"title":"","passages":[{"text":"a: 1","kind":"row"}]}'
    ).passages
    assert (passage.table, passage.row) == (None, None)


def test_a_long_table_stores_cells_only_where_its_text_would_mislead():
    lines = [
        "Depot,Note,Sales 2031 ($m)",
        *(f"D{at},,{at}" for at in range(LONG_TABLE_ROWS)),
        "Last,a | b,(5)",
    ]
    *plain, last = read("a.csv", "\n".join(lines)).passages
    assert not any(passage.stored_row for passage in plain)
    assert (plain[7].row.path, plain[7].row.cells[0].amount, plain[7].row.cells[0].period.year) == (
        ("D7",),
        7_000_000,
        2031,
    )
    assert [(cell.text, cell.value) for cell in last.row.cells] == [("a | b", None), ("(5)", -5)]


def test_a_very_wide_table_is_several_that_lose_no_cell():
    names = [f"site {at}" for at in range(150)]
    document = read("a.csv", f"Item,{','.join(names)}\nVans,{','.join(map(str, range(150)))}\n")
    cells = {
        each.table.columns[cell.column].name: cell.value
        for each in document.passages
        for cell in each.row.cells
    }
    assert cells == {name: at for at, name in enumerate(names)}
    assert max(len(each.columns) for each, _ in document.tables) == MAX_TABLE_COLUMNS


def workbook(*rows, name="Data"):
    book = openpyxl.Workbook()
    book.active.title = name
    for row in rows:
        book.active.append(row)
    return book


def test_tables_side_by_side_are_read_apart():
    book = workbook(
        ["Van", "Load", None, "Town", "Staff"], ["Small", 2, None, "Oslo", 9], [None, None, None, "Bergen", 4]
    )
    assert texts("a.xlsx", saved(book)) == [
        "Van: Small | Load: 2",
        "Town: Oslo | Staff: 9",
        "Town: Bergen | Staff: 4",
    ]


def test_an_empty_column_between_years_parts_nothing():
    assert texts("a.csv", "Item,2031,,2030,2029\nVans,1,,2,3\n") == [
        "Item: Vans | 2031: 1 | 2030: 2 | 2029: 3"
    ]


def test_a_list_folded_in_two_is_unfolded():
    assert texts("a.csv", "Town,Staff,Town,Staff\nOslo,9,Bergen,4\n") == [
        "Town: Oslo | Staff: 9",
        "Town: Bergen | Staff: 4",
    ]


def test_a_sheet_gives_its_name_s_scale_and_its_indents():
    book = workbook([None, "FY2031"], ["Sales"], ["Vans", 40], ["Tax", 3], name="P&L (€ thousands)")
    book.active["A3"].alignment = Alignment(indent=1)
    assert texts("a.xlsx", saved(book)) == [
        "Sales > Vans (€ in thousands) | FY2031: 40",
        "Tax (€ in thousands) | FY2031: 3",
    ]


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_left_out_with_a_warning(state):
    book = workbook(["Van", "Price"], ["Small", 20])
    old = book.create_sheet("Draft")
    old.append(["Van", "Price"])
    old.append(["Small", 15])
    old.sheet_state = state
    document = read("a.xlsx", saved(book))
    assert document.text == "Van: Small | Price: 20"
    assert document.warnings == ("Sheet Draft is hidden and was left out. Unhide it to have it read.",)


def test_raised_and_struck_parts_of_a_cell_make_no_false_figure():
    raised = CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "6"))
    struck = CellRichText(TextBlock(InlineFont(strike=True), "$49"), "$29")
    book = workbook(["Van", "Range", "Price"], ["Small", raised, struck])
    assert texts("a.xlsx", saved(book)) == ["Van: Small | Range: 10^6 | Price: $29"]


GRID = [["", "2031", "2030"], ["North:", "", ""], ["Profit", "$(40)", "$30"]]
LEAD = "Results ($ in millions)"


def slide():
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[5]).shapes
    shapes.title.text = LEAD
    cells = shapes.add_table(3, 3, 0, 2_000_000, 6_000_000, 1_000_000).table
    for row, line in enumerate(GRID):
        for column, text in enumerate(line):
            cells.cell(row, column).text = text
    return saved(deck)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", lambda: f"<p>{LEAD}</p>" + table(*map("|".join, GRID))),
        ("a.md", lambda: f"# {LEAD}\n\n| |2031|2030|\n|-|-|-|\n|North:| | |\n|Profit|$(40)|$30|"),
        ("a.csv", lambda: "\n".join([LEAD, *map(",".join, GRID)])),
        ("a.xlsx", lambda: saved(workbook([LEAD], *GRID))),
        ("a.pptx", slide),
    ],
)
def test_every_format_gives_the_same_row(name, content):
    assert row_texts(content(), name) == ["North > Profit ($ in millions) | 2031: $(40) | 2030: $30"]


@pytest.mark.parametrize("note", ["(In millions except par value)", "(Dollarsinmillions,exceptpersharedata)"])
def test_a_note_below_the_header_covers_every_section(note):
    page = table("June 30,|2031", f"{note}|", "Assets:|", "Cash|$1", "Debts:|", "Loans|2")
    assert row_texts(page)[-1] == "Debts > Loans ($ in millions) | June 30, 2031: 2"


def test_a_period_in_the_corner_ends_at_the_next_one():
    page = table("Fiscal 2031|Paid|Due", "Total|1|2", "Fiscal 2030||", "Total|3|4")
    assert [row.cells[0].period.year for row in rows_of(page)] == [2031, 2030]


def test_a_closing_balance_ends_its_section():
    page = table("|2031", "Reserves:|", "Profit|1", "Balance, end of year|2", "Total equity|3")
    assert rows_of(page)[-1].path == ("Total equity",)


def test_years_under_a_row_of_names_belong_to_the_header():
    assert texts("a.csv", "Fleet,,Plan\nItem,2031,2032\nVans,1,2\n") == [
        "Fleet Item: Vans | 2031: 1 | Plan 2032: 2"
    ]


def test_the_sum_of_amounts_per_share_stays_in_their_section_though_it_is_not_indented():
    content = table(
        "|2031|2030",
        "Earnings per common share, diluted:||",
        "  Continuing operations|$0.41|$1.72",
        "  Discontinued operations|0.02|0.01",
        "Net income|$0.43|$1.73",
        "Weighted-average shares|5,646|5,593",
    )

    assert [row.path for row in rows_of(content)[-2:]] == [
        ("Earnings per common share, diluted", "Net income"),
        ("Weighted-average shares",),
    ]


def test_the_day_that_closes_a_letter_dates_no_table_under_the_next_heading():
    grid = table("|2031|2030", "Net sales|$900|$800", "Net income|90|80")
    content = f"<p>Ashport</p><p>June 29, 2031</p><h2>Statements of Earnings</h2>{grid}"

    assert [cell.period.end for cell in rows_of(content)[0].cells] == [None, None]


@pytest.mark.parametrize(
    ("row", "scale", "unit"),
    [
        ("GBP/USD closing rate|1.2714", None, ""),
        ("Average exchange rate|0.9561", None, ""),
        ("Effect of exchange rates|(5)", 10**6, "$"),
        ("Effective tax rate|21.5", 1, "%"),
        ("EPS (US cents)|70.5", None, "per share"),
        ("Dividend per share, in pence|12", None, "per share"),
        ("Dividends paid (12 cents per share)|340", 10**6, "$"),
    ],
)
def test_an_exchange_rate_is_no_percentage_and_cents_are_no_dollars(row, scale, unit):
    (cell,) = rows_of(table("($ in millions)|2031", "Sales|$900", "Costs|700", "Tax|40", "Profit|160", row))[
        -1
    ].cells
    assert (cell.scale, cell.unit) == (scale, unit)


def test_a_row_of_units_in_the_middle_keeps_the_years():
    text = "| | 2031 | 2030 |\n|-|-|-|\n| Sales | 705 | 660 |\n"
    text += "| | Pence | Pence |\n| Dividend | 31.0 | 26.7 |\n"

    last = read("a.md", text.encode()).passages[-1]

    assert last.text == "Dividend | 2031 (Pence): 31.0 | 2030 (Pence): 26.7"
    assert [cell.period.year for cell in last.row.cells] == [2031, 2030]


def test_months_take_the_year_above_them_and_a_sheets_note_covers_all_of_its_tables():
    table = "Period,North,South\n2030,,\nDecember . . . .,5,6\n2031,,\nJanuary (p),7,8\n"
    text = f"(Thousands of Units.),,\nAdjusted,,\n{table},,\nNot adjusted,,\n{table}"

    rows = [each.row for each in read("a.csv", text.encode()).passages if each.row]

    assert [(row.path, row.cells[0].amount, row.cells[0].period.year) for row in rows] == 2 * [
        (("December 2030",), 5000, 2030),
        (("January 2031 (p)",), 7000, 2031),
    ]


def test_a_scale_that_is_not_understood_stays_in_the_text_and_gives_no_amount():
    text = "(R$ mil)\n\n| | 2031 | 2030 |\n|-|-|-|\n| Receita | 705 | 660 |\n"

    last = read("a.md", text.encode()).passages[-1]

    assert (last.text, last.row.cells[0].amount) == ("Receita (R$ mil) | 2031: 705 | 2030: 660", None)
