import pytest

from tests.unit.readers.samples import located, pdf, put, read

EDGES = (330, 410, 490, 570)


def line(y, label, *cells, indent=0):
    """A label, and cells set right at the edges. A `$` stands apart, at its column's left."""
    page = put(40 + indent, y, label.replace("(", r"\(").replace(")", r"\)")) if label else ""
    for edge, cell in zip(EDGES, cells, strict=False):
        if cell.startswith("$"):
            page, cell = page + put(edge - 66, y, "$"), cell[1:]
        page += put(edge - 6 * len(cell), y, cell) if cell else ""
    return page


def centred(x, y, text):
    return put(x - 3 * len(text), y, text)


def rows(*pages):
    return [passage.text for passage in read("a.pdf", pdf(*pages)).passages if passage.table]


def test_a_statement_keeps_its_scale_its_wrapped_dates_and_their_groups():
    page = centred(306, 750, "STATEMENT OF INCOME") + centred(
        306, 738, "(In thousands, except per share data)"
    )
    page += centred(345, 712, "Three Months Ended") + centred(505, 712, "Six Months Ended")
    page += line(700, "", "May 2,", "May 3,", "May 2,", "May 3,") + line(
        689, "", "2031", "2030", "2031", "2030"
    )
    page += line(675, "Sales:") + line(661, "Vans", "$1,100", "$900", "$2,300", "$(40)", indent=10)
    page += line(647, "Earnings per share", "$1.10", "$0.90", "$2.30", "$0.40")
    assert rows(page) == [
        "Sales > Vans ($ in thousands) | Three Months Ended May 2, 2031: $1,100"
        " | Three Months Ended May 3, 2030: $900"
        " | Six Months Ended May 2, 2031: $2,300 | Six Months Ended May 3, 2030: $(40)",
        "Earnings per share | Three Months Ended May 2, 2031: $1.10 | Three Months Ended May 3, 2030: $0.90"
        " | Six Months Ended May 2, 2031: $2.30 | Six Months Ended May 3, 2030: $0.40",
    ]


def test_a_rule_under_a_group_shows_how_far_it_reaches():
    page = put(270, 712, "2031") + put(540, 712, "2030") + "262 708 m 490 708 l S 502 708 m 570 708 l S "
    page += line(697, "", "Vans", "Cars", "Buses", "Ships") + line(683, "Fuel", "1", "2", "3", "4")
    assert rows(page) == ["Fuel | 2031 Vans: 1 | 2031 Cars: 2 | 2031 Buses: 3 | 2030 Ships: 4"]


def test_a_name_that_is_centred_in_height_keeps_to_its_column():
    page = line(706, "", "", "June") + line(700, "", "2029", "", "2031") + line(694, "", "", "2030")
    assert rows(page + line(678, "Fuel", "1", "2", "3")) == ["Fuel | 2029: 1 | June 2030: 2 | 2031: 3"]


def test_a_label_that_wraps_is_one_label_wherever_its_figures_stand():
    page = (
        line(700, "", "2031", "2030")
        + line(686, "Cash paid for plant and")
        + line(675, "Equipment", "1", "2")
    )
    page += line(661, "Gain on the sale", "3", "4") + line(650, "of depots")
    assert rows(page) == [
        "Cash paid for plant and Equipment | 2031: 1 | 2030: 2",
        "Gain on the sale of depots | 2031: 3 | 2030: 4",
    ]


def test_a_footnote_mark_drawn_apart_cuts_no_table_and_is_no_figure():
    page = (
        line(700, "(Millions)", "2031", "2030") + line(686, "Rent", "$1", "$2") + line(672, "Fuel", "3", "4")
    )
    page += line(658, "Tax", "5", "6") + put(65, 676, "(a)", size=6) + put(331, 662, "(1)", size=6)
    assert rows(page)[1:] == [
        "Fuel (a) ($ in millions) | 2031: 3 | 2030: 4",
        "Tax ($ in millions) | 2031: 5 [1] | 2030: 6",
    ]


def test_figures_set_close_together_or_behind_dots_are_parted():
    page = line(700, "", "2031", "2030") + line(686, "Rent" + "." * 30, "1,000", "2,000")
    page += put(40, 672, "Fuel") + put(300, 672, "3,000 $ 10,004,000")
    assert rows(page) == ["Rent | 2031: 1,000 | 2030: 2,000", "Fuel | 2031: 3,000 | 2030: $10,004,000"]


def test_a_table_that_crosses_pages_is_one_table():
    first = (
        put(40, 130, "(In millions)")
        + line(110, "", "2031", "2030")
        + line(96, "North:")
        + line(82, "Rent", "$1", "$2")
    )
    for header in ("", line(714, "", "2031", "2030")):
        document = read(
            "a.pdf", pdf(first, header + line(700, "Fuel", "3", "4") + line(686, "Tax", "5", "6"))
        )
        ((_, positions),) = document.tables
        last = document.passages[positions[-1]]
        assert (last.locator, last.text) == ("page 2", "North > Tax ($ in millions) | 2031: 5 | 2030: 6")


def test_a_header_with_other_years_starts_another_table():
    page = line(700, "", "2031", "2030") + line(686, "Rent", "1", "2")
    assert (
        rows(page + line(660, "", "2029", "2028") + line(646, "Rent", "3", "4"))[1]
        == "Rent | 2029: 3 | 2028: 4"
    )


def test_figures_under_no_header_are_kept_as_printed_and_a_warning_names_the_page():
    document = read("a.pdf", pdf(line(700, "Rent", "1", "2") + line(686, "Fuel", "3", "4")))
    assert document.text.split() == ["Rent", "1", "2", "Fuel", "3", "4"]
    assert not document.tables
    (warning,) = document.warnings
    assert "kept as printed text (page 1)" in warning


def test_an_item_reaches_over_pages_and_a_bold_line_does_not():
    first = (put(40, 700, "Item 2.") + put(110, 700, "Properties") + put(40, 670, "Depots")).replace(
        "/F ", "/B "
    )
    data = pdf(first + put(40, 650, "We own nine."), put(40, 700, "Four are leased."))
    assert located("a.pdf", data) == [
        ("page 1 > Item 2. Properties > Depots", "We own nine."),
        ("page 2 > Item 2. Properties", "Four are leased."),
    ]


def test_a_small_digit_beside_a_figure_is_a_mark_and_no_column():
    page = line(700, "", "2031", "2030") + line(686, "Rent", "100", "200") + line(672, "Fuel", "300", "400")
    assert rows(page + put(341, 688, "1", size=5))[0] == "Rent | 2031: 100 [1] | 2030: 200"


def test_rows_of_words_above_the_first_figures_are_no_header():
    page = (
        line(700, "", "Oslo", "Bergen")
        + line(683, "Fuel", "Diesel", "Petrol")
        + line(666, "Tyres", "Summer", "Winter")
    )
    assert rows(page + line(649, "Vans", "10", "20"))[-1] == "Vans | Oslo: 10 | Bergen: 20"


def test_a_digit_that_ends_a_wrapped_name_is_no_figure():
    page = line(700, "", "Opening", "Net", "Level", "Closing") + line(
        689, "", "balance", "gains", "3", "balance"
    )
    assert rows(page + line(675, "Bonds", "10", "20", "30", "60")) == [
        "Bonds | Opening balance: 10 | Net gains: 20 | Level 3: 30 | Closing balance: 60"
    ]


def test_a_table_with_several_figures_in_a_cell_is_kept_as_printed_and_has_no_cells():
    page = put(40, 730, "Table 1: Fleet") + line(700, "", "Vans", "Cars") + line(686, "North", "11", "12")
    page += line(672, "South", "21 22", "23") + line(658, "West", "31", "32")

    document = read("a.pdf", pdf(page))

    [table] = [each for each in document.passages if each.locator == "page 1 > table as printed"]
    caption, header, *body = table.text.split("\n")
    assert (caption, header.split(), body[1].split()) == (
        "Table 1: Fleet",
        ["Vans", "Cars"],
        ["South", "21", "22", "23"],
    )
    assert abs(header.index("Cars") - body[2].index("32")) < 4
    assert not document.tables
    assert "kept as printed text (page 1)" in document.warnings[0]


@pytest.mark.parametrize(("rise", "expected"), [(26, "Staff: 1,200"), (-18, "1,200: Staff")])
def test_a_headline_figure_takes_its_own_tiles_label(rise, expected):
    tiles = [(680, "Sales", "$48 million"), (600, "Staff", "1,200"), (520, "Growth", "12%")]
    page = "".join(put(60, y + rise, label) + put(60, y, figure, size=24) for y, label, figure in tiles)

    assert expected in read("a.pdf", pdf(page)).text.split("\n")


def test_two_columns_with_hanging_indents_are_read_one_after_the_other():
    def entry(x, y, name):
        lines = [
            f"{name} wrote a long study of",
            "vans and depots in the north and",
            "of what they cost to run there.",
        ]
        return "".join(put(x + 12 * bool(at), y - 12 * at, text) for at, text in enumerate(lines))

    names = [["Abel", "Brun", "Cole", "Dahl"], ["Eke", "Falk", "Gray", "Holm"]]
    page = "".join(
        entry(50 + 270 * side, 700 - 45 * at - 17 * side, name)
        for side in (0, 1)
        for at, name in enumerate(names[side])
    )

    document = read("a.pdf", pdf(page))

    rest = "wrote a long study of vans and depots in the north and of what they cost to run there."
    assert document.text.split() == " ".join(f"{name} {rest}" for side in names for name in side).split()
