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
        'Plan,Price\nTeam,"1.234,50"\nPro,"9,5"\n',
        '```csv\nPlan,Price\nTeam,"1,234.50"\nPro,9.5\n```\n',
        'Plan,Price\nTeam,"1,234.50"\nPlan,Price\nPro,9.5\n',
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(content):
    assert texts("a.csv", content) == ROWS


def test_a_title_above_the_header_goes_in_the_locator():
    found = located("a.csv", "List prices;\n\nPlan;Price\nTeam;1.234,50\nPro;9,5\n")
    assert found[1:] == [("row 4 > List prices", ROWS[0]), ("row 5 > List prices", ROWS[1])]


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


@pytest.mark.parametrize("gap", ["", "\n"])
def test_notes_above_the_header_are_not_taken_for_it(gap):
    content = f"Report,Sales\nExported,2025-03-04\n{gap}Plan,Price,Seats\nTeam,9,3\n"
    assert texts("a.csv", content) == [
        "Report | Sales",
        "Exported | 2025-03-04",
        "Plan: Team | Price: 9 | Seats: 3",
    ]


def test_groups_above_distinct_names_stay_with_their_own_columns():
    assert texts("a.csv", ",EU,,US,\nPlan,Price,Seats,Cost,Users\nTeam,1,2,3,4\n") == [
        "Plan: Team | EU Price: 1 | EU Seats: 2 | US Cost: 3 | US Users: 4"
    ]


def test_a_year_above_years_is_no_header():
    assert texts("a.csv", "Acme,2020\nInitech,1850\n") == ["Acme | 2020", "Initech | 1850"]
    assert texts("a.csv", "Firm,2020\nAcme,1850\nInitech,7\n")[0] == "Firm: Acme | 2020: 1850"


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("Price\n1.234,50\n9,5\n7\n", ["Price: 1,234.50", "Price: 9.5", "Price: 7"]),
        ("Plan;Nodes\nA;1,2\nB;1,2,3\n", ["Plan: A | Nodes: 1,2", "Plan: B | Nodes: 1,2,3"]),
        ("Plan;Fee\nA;9,5 €/mo\nB;1.200 €/mo\n", ["Plan: A | Fee: 9.5 €/mo", "Plan: B | Fee: 1,200 €/mo"]),
    ],
)
def test_a_column_shows_whether_its_commas_are_decimal(content, rows):
    assert texts("a.csv", content) == rows


def test_decimal_commas_in_one_column_do_not_settle_another_in_a_comma_file():
    document = read("a.csv", 'Plan,Price,Seats\nTeam,"9,5","1,200"\n')
    assert document.text == "Plan: Team | Price: 9.5 | Seats: 1,200"
    assert "1,200 in row 2 is ambiguous" in document.warnings[0]
