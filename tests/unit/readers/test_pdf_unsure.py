"""A PDF's figures get no label, period or scale of which the reader cannot be sure."""

import pytest

from tests.unit.readers.samples import pdf, put, read
from tests.unit.readers.test_pdf_statements import line, rows

BODY = line(680, "Oslo", "11", "12", "13", "14") + line(666, "Bergen", "21", "22", "23", "24")
NAMES = line(694, "", "Vans", "Cars", "Buses", "Ships")
UNSURE = {
    "names that repeat": line(694, "", "Vans", "Cars", "Vans", "Cars") + BODY,
    "a group over only one of two": put(500, 709, "South")
    + "440 705 m 570 705 l S "
    + line(694, "", "Vans", "Cars", "Buses", "Cars")
    + BODY,
    "a column with no name": line(694, "", "Vans", "", "", "Ships") + BODY,
    "a scale over the last column": line(706, "", "", "", "", "in 000") + NAMES + BODY,
    "a chart's axis beside it": NAMES
    + line(680, "Oslo", "11", "12", "13")
    + line(673, "", "", "", "", "90")
    + line(660, "Bergen", "21", "22", "23")
    + line(645, "", "", "", "", "80")
    + line(630, "Alta", "31", "32", "33")
    + line(615, "", "", "", "", "70"),
    "a caption in its header": line(694, "Table 4. Ports", "Vans", "Cars", "Buses", "Ships") + BODY,
    "a chart": put(40, 715, "Figure 2. Traffic by port") + NAMES + BODY,
    "labels that repeat": NAMES
    + BODY
    + line(652, "Oslo", "31", "32", "33", "34")
    + line(638, "Bergen", "41", "42", "43", "44"),
    "a row with no figures": NAMES + BODY + line(652, "Alta") + line(638, "Molde", "41", "42", "43", "44"),
    "a figure that may span its row": NAMES + BODY + line(652, "Speed limit", "", "", "90"),
    "a group of columns": put(270, 709, "Road")
    + put(540, 709, "Sea")
    + "262 705 m 490 705 l S "
    + NAMES
    + BODY,
    "a section with no indent to end it": NAMES
    + line(680, "North")
    + line(666, "Bergen", "11", "12", "13", "14")
    + line(652, "South")
    + line(638, "Oslo", "21", "22", "23", "24")
    + line(624, "All", "32", "34", "36", "38"),
    "a label amid its rows": NAMES
    + line(680, "Oslo", "11", "12", "13", "14", indent=90)
    + line(669, "North")
    + line(658, "Bergen", "21", "22", "23", "24", indent=90),
    "a figure in a label": line(694, "", "2031", "2030")
    + line(680, "Oslo", "1.1", "1.2")
    + line(666, "Bergen 2.1", "", "2.2"),
    "a grand total under the last section": line(694, "", "2031", "2030")
    + line(680, "North:")
    + line(666, "Bergen", "110", "120")
    + line(652, "South:")
    + line(638, "Oslo", "210", "220")
    + line(624, "", "320", "340"),
    "a table of words beside it": line(706, "north", "Road", "Town", "Line", "Fjord")
    + put(130, 706, "green")
    + NAMES
    + put(40, 694, "south")
    + put(130, 694, "yellow")
    + BODY,
}


@pytest.mark.parametrize("page", UNSURE.values(), ids=UNSURE)
def test_a_table_whose_headers_or_labels_are_in_doubt_has_no_cells(page):
    document = read("a.pdf", pdf(page))

    assert not document.tables
    assert "Bergen" in next(each.text for each in document.passages if "table as printed" in each.locator)


def test_a_plain_grid_may_have_sections_whose_rows_are_indented():
    page = NAMES + line(680, "North") + line(666, "Alta", "11", "12", "13", "14", indent=12)
    page += line(652, "Bodo", "21", "22", "23", "24", indent=12) + line(638, "Oslo", "31", "32", "33", "34")

    assert [row.split(" | ")[0] for row in rows(page)] == ["North > Alta", "North > Bodo", "Oslo"]


def test_a_euro_sign_after_a_figure_shows_that_its_point_groups_thousands():
    table = read("a.html", b"<table><tr><th>Kit<th>Price<tr><td>A<td>6.362 &euro;<tr><td>B<td>$6.362</table>")

    assert [str(each.row.cells[0].amount) for each in table.passages] == ["6362", "6.362"]


def test_a_percent_sign_in_one_label_makes_no_percentage_of_another_row():
    page = NAMES + line(680, "Deaths (%)", "11", "12", "13", "14")
    page += line(666, "Incidence rate", "0.91", "0.92", "0.93", "0.94")

    assert "%" not in rows(page)[1]


def test_a_rate_is_a_percentage_only_if_one_is_printed():
    names = line(694, "", "Deaths", "Rate", "Cars", "Ships")

    assert rows(names + BODY)[0] == "Oslo | Deaths: 11 | Rate: 12 | Cars: 13 | Ships: 14"
    assert "Rate (%): 12" in rows(names + BODY + line(652, "All", "32", "34%", "36", "38"))[0]


def test_the_total_of_several_years_is_not_dated_by_the_title():
    years = line(680, "2030", "11", "12", "13", "14") + line(666, "2031", "21", "22", "23", "24")
    page = put(40, 715, "Traffic since 2030") + NAMES + years + line(652, "Total", "32", "34", "36", "38")

    assert rows(page)[-1].startswith("Total | Vans: 32")


def test_a_change_may_follow_each_pair_of_years():
    assert rows(line(694, "", "2031", "Change", "2030", "Change") + BODY)[0] == (
        "Oslo | 2031: 11 | Change: 12 | 2030: 13 | Change: 14"
    )


def test_each_piece_of_a_printed_table_has_its_scale_and_its_whole_header():
    page = put(40, 730, r"\(In thousands\)") + line(706, "Port", "Under 18", "Over 18", "Under 18", "Over 18")
    page += "".join(line(690 - 14 * at, f"Pier {'x' * at}", "11", "12", "13", "14") for at in range(30))

    pieces = [each.text for each in read("a.pdf", pdf(page)).passages if "table as printed" in each.locator]

    assert len(pieces) > 1
    assert all("(In thousands)" in piece and piece.count("Under 18") == 2 for piece in pieces)


def test_a_later_piece_of_a_printed_table_names_its_own_section_and_not_the_first():
    page = line(730, "Port", "Vans", "Cars", "Vans", "Cars") + line(716, "Cost") + line(660, "Book value")
    heights = [702, 688, 674, *range(646, 200, -14)]
    page += "".join(line(y, f"Pier {'x' * at}", "11", "12", "13", "14") for at, y in enumerate(heights))

    _, *later = [each.text for each in read("a.pdf", pdf(page)).passages]

    assert later and all("Book value\n…\n" in piece and "Cost" not in piece for piece in later)


def test_the_title_of_a_printed_table_does_not_date_the_next():
    page = put(40, 720, "Fleet in 2031") + UNSURE["names that repeat"]
    page += line(560, "", "Boats") + line(546, "Alta", "5") + line(532, "Bodo", "6")
    assert rows(page) == ["Alta | Boats: 5", "Bodo | Boats: 6"]


def test_a_headnote_that_opens_with_a_scale_gives_it():
    note = put(40, 720, "[In thousands. It covers all of the ports that sent us their counts. See the text]")
    assert "Oslo (in thousands)" in rows(note + NAMES + BODY)[0]


def test_a_caption_between_two_tables_is_the_upper_ones_where_the_last_table_has_one_below():
    lower = line(590, "", "Boats") + line(576, "Alta", "5") + line(562, "Bodo", "6")
    page = NAMES + BODY + put(40, 635, "Table 1: Roads") + lower + put(40, 530, "Table 2: Seas")

    titles = {each.text[:4]: each.table.title for each in read("a.pdf", pdf(page)).passages if each.table}

    assert (titles["Oslo"], titles["Alta"]) == ("Table 1: Roads", "Table 2: Seas")


@pytest.mark.parametrize(
    "pages",
    [
        [put(40, 730, "The table below follows the method of Ray et al. 2010 in all ports.") + NAMES + BODY],
        [put(40, 730, "Report for 2031"), put(40, 730, "Ports"), put(40, 720, "Fleet") + NAMES + BODY],
    ],
    ids=["a citation", "a cover"],
)
def test_a_year_that_is_not_the_tables_dates_nothing(pages):
    assert rows(*pages)[0] == "Oslo | Vans: 11 | Cars: 12 | Buses: 13 | Ships: 14"


def test_the_year_of_a_title_is_not_that_of_the_prior_years_column():
    page = put(40, 720, "Fleet in 2031") + line(694, "", "This year", "Prior year")
    page += line(680, "Oslo", "11", "12") + line(666, "Bergen", "21", "22")

    this, prior = next(each.row.cells for each in read("a.pdf", pdf(page)).passages if each.table)

    assert (this.period.year, prior.period) == (2031, None)


@pytest.mark.parametrize("size", [9, 16])
def test_a_running_head_is_no_locator(size):
    head = put(40, 760, "Harbour Board yearly review", size=size)
    cover = put(40, 600, "The ferry ran on every day of the year.")
    pages = [
        cover,
        *(head + put(40, 700, f"The {name} grew.") for name in ("crew", "fleet")),
        head + NAMES + BODY,
    ]
    pages = [head + pages[0], *pages[1:]] if size > 12 else pages

    passages = read("a.pdf", pdf(*pages)).passages

    later = [each for each in passages if not each.locator.startswith("page 1")]
    assert len(later) == 4
    assert not any("Harbour" in f"{each.locator} {each.text}" for each in later)


def test_an_address_that_wraps_is_whole():
    page = put(40, 700, "The full list of ports is kept at https://ports.example/") + put(
        40, 688, "lists/north.html and is free."
    )
    assert "https://ports.example/lists/north.html and" in read("a.pdf", pdf(page)).text
