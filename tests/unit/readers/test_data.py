import pytest

from copydesk.readers import Unreadable
from tests.unit.readers.samples import located, read, texts

ROWS = ["Plan: Team | Price: 1,234.50", "Plan: Pro | Price: 9.5"]


@pytest.mark.parametrize(
    "content",
    [
        'Plan,Price\nTeam,"1,234.50"\nPro,9.5\n',
        "Plan;Price\nTeam;1.234,50\nPro;9,5\n",
        "sep=;\nPlan;Price\nTeam;1.234,50\nPro;9,5",
        "Plan\tPrice\nTeam\t1,234.50\nPro\t9.5\n",
        '\n,Plan, Price,\n,,,\n,Team, "1,234.50",\n\n,Pro,9.5,\n',
        'Plan,Price\nTeam,"1,234.50"\nPlan,Price\nPro,9.5\n',
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(content):
    assert texts("a.csv", content) == ROWS


def test_a_title_above_the_header_goes_in_the_locator():
    found = located("a.csv", "Prices, 2025;\n\nPlan;Price\nTeam;1.234,50\nPro;9,5\n")
    assert found[1:] == [("row 4 > Prices, 2025", ROWS[0]), ("row 5 > Prices, 2025", ROWS[1])]


def test_groups_above_the_header_and_units_below_it_are_part_of_it():
    content = ",2023,,2024,\nPlan,Q1,Q2,Q1,Q2\n,$m,$m,$m,$m\nTeam,1,2,3,4\n"
    assert texts("a.csv", content) == [
        "Plan: Team | 2023 Q1 ($m): 1 | 2023 Q2 ($m): 2 | 2024 Q1 ($m): 3 | 2024 Q2 ($m): 4"
    ]


def test_a_second_table_gets_its_own_header():
    assert texts("a.csv", "Plan,Price\nTeam,9\n\nRegion,Staff\nEU,40\n")[1] == "Region: EU | Staff: 40"


def test_a_first_row_of_figures_is_no_header():
    assert texts("a.csv", "Team,9\nPro,20\n") == ["Team | 9", "Pro | 20"]


def test_a_number_that_reads_two_ways_is_kept_and_named():
    document = read("a.csv", "Plan;Price\nTeam;1.234\n")
    assert document.text == "Plan: Team | Price: 1.234"
    assert "1.234 in row 2 is ambiguous" in document.warnings[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Plan,Price\nTeam,1,234\n", "ambiguous: row 2"),
        ('Plan,Price\n"Team,9\nPro,20\n', "row 2 is never closed"),
    ],
)
def test_a_csv_whose_cells_cannot_be_told_apart_is_refused(content, cause):
    with pytest.raises(Unreadable, match=cause):
        read("a.csv", content)


def test_json_objects_are_rows_with_their_numbers_as_written():
    content = '{"name": "Acme", "plans": [{"version": 1.10, '
    content += '"price": {"usd": 9}, "sso": false, "tags": ["a", "b"]}]}'
    assert located("a.json", content) == [
        ("", "name: Acme"),
        ("Acme > plans > item 1", "version: 1.10 | price.usd: 9 | sso: false | tags: a; b"),
    ]


def test_json_lines_are_records():
    assert located("a.jsonl", '{"a": 1}\n{"a": 2}\n') == [("item 1", "a: 1"), ("item 2", "a: 2")]
