"""Which cells of a row the desk marks for a claim."""

import pytest

from copydesk_gateway.surroundings import cells_meant
from tests.unit.readers.samples import read

QUARTER, YEAR_BEFORE, NINE_MONTHS = 1, 2, 3
TABLE = """
| Product | Three Months Ended July 1, 2023 | Three Months Ended June 25, 2022 | Nine Months Ended July 1, 2023 |
|---|---|---|---|
| Tents | $410 | $380 | $1,150 |
| Stoves | $90 | $75 | $260 |
"""  # noqa: E501


@pytest.mark.parametrize(
    ("claim", "marked"),
    [
        ("Tent sales were $410 in the three months ended July 1, 2023.", {QUARTER}),
        ("Tent sales were $380 in the three months ended July 1, 2023.", {QUARTER}),
        ("Tent sales were $1,150 in the three months ended July 1, 2023.", {QUARTER}),
        ("Tent sales were $999 in 2022.", {YEAR_BEFORE}),
        ("Tent sales were $1,150 in 2023.", {NINE_MONTHS}),
        ("Tent sales were $410 in 2023, up from $380.", {QUARTER, YEAR_BEFORE}),
        ("Tent sales were $380.", {YEAR_BEFORE}),
        ("Tents sold well in 2023.", set()),
    ],
)
def test_the_marked_cell_is_of_the_period_that_the_claim_names(claim, marked):
    row = next(each for each in read("sales.md", TABLE).passages if "Tents" in each.text)

    assert cells_meant(row, claim) == marked


@pytest.mark.parametrize(
    ("claim", "marked"),
    [
        ("Team costs $14.", {1}),
        ("Team costs $99.", {1}),
        ("Team has 41 seats.", {2}),
        ("Team has 14 seats.", {2}),
    ],
)
def test_a_wrong_figure_marks_the_cell_that_it_should_have_come_from(claim, marked):
    table = "| Plan | Price | Seats |\n|---|---|---|\n| Team | $41 | 14 |\n| Solo | $9 | 1 |"
    row = next(passage for passage in read("plans.md", table).passages if "Team" in passage.text)

    assert cells_meant(row, claim) == marked
