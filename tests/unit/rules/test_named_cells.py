import pytest

from copydesk.contracts.draft import NamedCell
from copydesk.rules import examine
from tests.unit.rules.sources import evidence
from tests.unit.rules.test_exact_match import RESULTS

ROWS = [passage for passage in evidence(RESULTS) if passage.row]
SALES, INCOME = ROWS[:2]


def broken(claim, *cells, language="en"):
    named = [NamedCell(**cell) for cell in cells]
    return [violation.rule for violation in examine(claim, ROWS, cells=named, language=language).breaches]


@pytest.mark.parametrize(
    ("figure", "year", "column", "expected"),
    [
        ("12,3 Milliarden Dollar", "2024", "2024", []),
        ("11,9 Milliarden Dollar", "2024", "2024", ["cell"]),
        ("11,9 Milliarden Dollar", "2024", "2023", ["cell"]),
        ("12,3 Milliarden Dollar", "2024", "2025", ["cell"]),
        ("12.345 Dollar", "2024", "2024", ["cell", "figure"]),
    ],
)
def test_a_named_cell_is_compared_in_any_language(figure, year, column, expected):
    cell = {"figure": figure, "passage": SALES.id, "column": column, "period": f"im Jahr {year}"}

    assert broken(f"Der Umsatz lag im Jahr {year} bei {figure}.", cell, language="de") == expected


def test_a_negative_cell_needs_a_minus_or_words_that_give_one():
    cell = {"figure": "$310 million", "passage": INCOME.id, "column": "2023"}

    assert broken("Brindle earned $310 million in 2023.", cell) == ["cell"]
    assert broken("Brindle lost $310 million in 2023.", cell | {"negative": True}) == []


def test_a_figure_that_stands_only_under_another_year_must_have_its_cell_named():
    claim = "Sales for 2024 were up on the $11.9 billion of a year earlier."

    assert broken(claim) == ["cell"]
    assert broken(claim, {"figure": "$11.9 billion", "passage": SALES.id, "column": "2023"}) == []


def test_a_name_that_an_edit_left_behind_excuses_nothing():
    cell = {"figure": "$12.3 billion", "passage": SALES.id, "column": "2024"}

    assert broken("The top line for 2024 was $11.9 billion.", cell) == ["cell"]


def test_a_label_can_be_named_and_a_percentile_is_no_percentage():
    [row] = evidence("| Users | 99 percent latency (ms) |\n|-|-|\n| 5000 | 76 |")
    named = [("5,000", "Users"), ("76 ms", "99 percent latency (ms)")]

    def problems(claim, named):
        cells = [NamedCell(figure=figure, passage=row.id, column=column) for figure, column in named]
        return [violation.message for violation in examine(claim, [row], cells=cells).breaches]

    assert problems("With 5,000 users it took 76 ms.", named) == []
    assert "5000" in problems("With 76 users it was slow.", [("76", "Users")])[0]
