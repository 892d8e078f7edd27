import pytest

from copydesk.readers import Unreadable
from tests.unit.readers.samples import PICTURE, located, pdf, put, read, texts


def grid(rows, top=700, pitch=16):
    return "".join(
        put(72 + 110 * column, top - pitch * line, cell)
        for line, row in enumerate(rows)
        for column, cell in enumerate(row)
        if cell
    )


@pytest.mark.parametrize(("page", "cause"), [(None, "corrupt"), (PICTURE, "scan")])
def test_an_unreadable_page_is_named_and_the_others_are_kept(page, cause):
    data = pdf(put(72, 700, "Revenue rose."), page, put(72, 700, "Costs fell."))
    assert located("a.pdf", data) == [("page 1", "Revenue rose."), ("page 3", "Costs fell.")]
    (warning,) = read("a.pdf", data).warnings
    assert "Page 2" in warning and cause in warning


def test_a_scan_is_refused_as_one():
    with pytest.raises(Unreadable, match=r"scan.*OCR"):
        read("a.pdf", pdf(PICTURE, PICTURE))


def test_an_encrypted_pdf_is_refused_as_one():
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<01><01>]"
    with pytest.raises(Unreadable, match="encrypted"):
        read("a.pdf", pdf(put(72, 700, "Secret."), trailer=lock))


def test_a_space_that_its_font_calls_a_line_feed_still_parts_two_words():
    encoding = "<</BaseEncoding/WinAnsiEncoding/Differences[95/uni000A]>>"
    data = pdf(put(72, 700, "Current_assets_rose."), encoding=encoding)
    assert texts("a.pdf", data) == ["Current assets rose."]


def test_a_broken_word_is_rejoined_and_a_compound_keeps_its_hyphen():
    lines = ["The broker keeps every acknow-", "ledged write on a disk-", "based log."]
    page = grid([[line] for line in lines], pitch=12) + put(72, 600, "It is disk-based.")
    assert texts("a.pdf", pdf(page))[0] == "The broker keeps every acknowledged write on a disk-based log."


@pytest.mark.parametrize("drawn_across", [False, True])
def test_columns_are_read_one_after_the_other(drawn_across):
    left = [
        "The first column starts here and",
        "goes on for a number of lines so",
        "that it reaches the foot and then",
    ]
    right = [
        "runs into the second column which",
        "carries the very same sentence on",
        "until it comes to its own end.",
    ]
    cells = [
        (x, 700 - 12 * at, line) for x, lines in ((72, left), (320, right)) for at, line in enumerate(lines)
    ]
    cells = sorted(cells, key=lambda cell: -cell[1]) if drawn_across else cells
    assert texts("a.pdf", pdf("".join(put(*cell) for cell in cells))) == [" ".join(left + right)]


def test_a_sentence_that_crosses_pages_stays_whole_without_the_page_number():
    first = put(72, 100, "In the last quarter the price was") + put(300, 40, "1")
    second = put(72, 700, "raised to $40.") + put(300, 40, "2")
    assert located("a.pdf", pdf(first, second)) == [
        ("pages 1-2", "In the last quarter the price was raised to $40.")
    ]


def test_a_sparse_table_keeps_its_columns_and_its_header_on_the_next_page():
    first = grid([["Plan", "2030", "2031"], ["Free", "", "$0"], ["Team", "$25", ""]])
    second = grid([["Pro", "$50", "$90"], ["Max", "", "$200"]])
    assert texts("a.pdf", pdf(first, second)) == [
        "Plan: Free | 2031: $0",
        "Plan: Team | 2030: $25",
        "Plan: Pro | 2030: $50 | 2031: $90",
        "Plan: Max | 2031: $200",
    ]


def test_figures_set_right_stay_under_their_header_beside_an_empty_ruled_column():
    page = grid([["State", "May 2031", "June 2031", "July 2031"]])
    page += "".join(
        put(72, y, name) + put(270, y, "7") + put(490, y, "9") for y, name in ((684, "Ohio"), (668, "Utah"))
    )
    page += "".join(f"{x} 660 m {x} 712 l S " for x in (178, 288, 398))
    assert texts("a.pdf", pdf(page))[-1] == "State: Utah | May 2031: 7 | July 2031: 9"


def test_a_wrapped_cell_stays_in_its_row():
    rows = [
        ["Plan", "Support", "Price"],
        ["Free", "Forum and", "$0"],
        ["", "wiki only", ""],
        ["Team", "Email", "$9"],
    ]
    assert (
        texts("a.pdf", pdf(grid(rows, pitch=12)))[0]
        == "Plan: Free | Support: Forum and wiki only | Price: $0"
    )


def test_raised_and_struck_figures_make_no_false_figure():
    page = put(72, 700, "It handles 10") + put(150, 704, "6", size=6) + put(160, 700, "messages.")
    page += put(72, 650, "Now $49 $29 a month.") + "96 653 m 114 653 l S "
    assert (
        " ".join(texts("a.pdf", pdf(page))).replace("\n", " ") == "It handles 10^6 messages. Now $29 a month."
    )


def test_a_page_set_sideways_reads_the_same():
    table = grid([["Plan", "Seats", "Price"], ["Team", "25", "$9"]], top=500)
    assert texts("a.pdf", pdf(f"0 1 -1 0 612 0 cm {table}")) == ["Plan: Team | Seats: 25 | Price: $9"]


def borders(heights):
    level = "".join(f"68 {y} m 398 {y} l S " for y in heights)
    return level + "".join(f"{x} {heights[-1]} m {x} {heights[0]} l S " for x in (68, 178, 288, 398))


def test_ruled_cells_that_wrap_or_are_centred_stay_in_their_row():
    page = borders([712, 695, 620, 590]) + grid([["Feature", "Use", "Limit"]])
    page += grid([["", word] for word in ("Keeps an", "append-", "only log", "for", "Replay")], 682, 12)
    page += grid([["Streams", "", "5 GB"]], 652) + grid(
        [["Audit", "Who did", "30"], ["log", "what", "days"]], 608, 12
    )
    assert texts("a.pdf", pdf(page)) == [
        "Feature: Streams | Use: Keeps an append-only log for Replay | Limit: 5 GB",
        "Feature: Audit log | Use: Who did what | Limit: 30 days",
    ]


def test_rows_that_share_one_ruled_band_stay_apart():
    rows = [["State", "2030", "2031"], ["Ohio", "1", "5"], ["Utah", "2"], ["Iowa", "3"], ["Guam", "4"]]
    assert texts("a.pdf", pdf(borders([712, 695, 663, 631]) + grid(rows)))[:2] == [
        "State: Ohio | 2030: 1 | 2031: 5",
        "State: Utah | 2030: 2",
    ]


def test_a_heading_parts_two_tables():
    page = grid([["Free", "Team", "Pro"], ["$0/mo", "$29/mo", "$99/mo"]]) + put(72, 660, "Staff", size=16)
    page += grid([["Site", "Desks", "Cars"], ["Oslo", "40", "2"]], top=640)
    assert texts("a.pdf", pdf(page)) == [
        "Free: $0/mo | Team: $29/mo | Pro: $99/mo",
        "Staff",
        "Site: Oslo | Desks: 40 | Cars: 2",
    ]


def test_two_columns_of_words_have_a_header_only_where_it_is_bold():
    head, body = grid([["Plan", "Help"]]), grid([["Free", "Forum"], ["Team", "Email"]], top=684)
    assert texts("a.pdf", pdf(head.replace("/F ", "/B ") + body))[0] == "Plan: Free | Help: Forum"
    assert texts("a.pdf", pdf(head + body))[:2] == ["Plan | Help", "Free | Forum"]


def test_an_underlined_link_does_not_end_its_row():
    rows = [["Plan", "Help", "Price"], ["Free", "Forum and", "$0"], ["", "wiki", ""], ["Team", "Email", "$9"]]
    page = grid(rows, pitch=12) + "182 686.5 m 236 686.5 l S "
    assert texts("a.pdf", pdf(page))[0] == "Plan: Free | Help: Forum and wiki | Price: $0"


def test_a_group_name_that_shares_a_ruled_band_with_its_columns_heads_both():
    page = put(270, 700, "2031") + grid(
        [["Plan", "EU", "US"], ["Free", "1", "2"], ["Team", "3", "4"]], top=684
    )
    page += "".join(f"68 {y} m 398 {y} l S " for y in (712, 679, 663, 647)) + put(72, 700, "Our")
    page += "".join(f"{x} 647 m {x} {695 if x == 288 else 712} l S " for x in (68, 178, 288, 398))
    assert texts("a.pdf", pdf(page))[-1] == "Our Plan: Team | 2031 EU: 3 | 2031 US: 4"


def test_a_bold_line_after_a_caption_heads_a_new_table():
    heads = (grid([["Plan", "Help"]]) + grid([["Plan", "Login"]], top=630)).replace("/F ", "/B ")
    body = grid([["Free", "Forum"]], top=684) + put(72, 660, "Access") + grid([["Free", "Password"]], top=614)
    assert texts("a.pdf", pdf(heads + body))[-1] == "Plan: Free | Login: Password"
