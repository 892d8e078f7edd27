"""A value that the source has, though not as the claim has it."""

import pytest

from copydesk.rules import Evidence, examine
from tests.unit.rules.test_binding import examined

DATES = "The record date is May 6, 2031, and the payment date is May 27, 2031."
SHARES = "Orbis took 20 percent of our consolidated orders and 28 percent of orders in our Marine line."
STAFF = "At the end of 2031 and 2030, we had about 6,100 and 9,300 rowers, respectively, of whom 40 were new."
PORTS = "Ashport and Elmport handled 410 and 95 ships, respectively."
LIMIT = "The daemon has a default limit of 4096 sockets (512 on Windows), and each client uses one."
FEE = "The board set a mooring fee of $14 (compared with $12 last year)."
TERMS = "Her retirement falls on April 15, 2033. She will serve as harbour master until January 31, 2033."
CREW = "We had 350 full-time and 70 part-time rowers at home."
ACCOUNTS = """# Halden Mills annual report

## Consolidated Statements of Income

(in millions)

| | 2024 | 2023 |
|---|---|---|
| Disposals (gain) loss | $(194) | $53 |
| Provision/(benefit) for taxes on income | (71) | 570 |
| Expenses: | | |
| Fuel | 40 | 38 |
| Gain on yard transactions, net | (1,491) | (267) |

## Adjusted EBITDAR

(in millions)

| | 2024 | 2023 |
|---|---|---|
| Marine | $(203) | $25 |

## Adjustments

(in millions)

| | 2024 | 2023 |
|---|---|---|
| Disposals gain, net of tax | $189 | $40 |
"""


def raised(found):
    return [each.message for each in (*found.breaches, *found.doubts)]


@pytest.mark.parametrize(
    ("source", "false", "shown", "true"),
    [
        (DATES, "The record date is May 27, 2031.", "May 6, 2031", "Payment is due on May 27, 2031."),
        (SHARES, "Orbis took 28% of consolidated orders.", "20 percent", "Orbis took 28% of Marine orders."),
        (STAFF, "It had about 9,300 rowers in 2031.", "6,100", "It had about 9,300 rowers in 2030."),
        (CREW, "It had 70 full-time rowers at home.", "350", "It had 70 part-time rowers."),
        (PORTS, "Ashport handled 95 ships.", "410", "Elmport handled 95 ships."),
        (LIMIT, "The default limit is 512 sockets.", "4096", "On Windows the default limit is 512 sockets."),
        (LIMIT, "The limit is 4096 sockets on Windows.", "512", "The limit is 4096 sockets."),
        (FEE, "The board set a mooring fee of $12.", "$14", "The mooring fee was $12 a year earlier."),
        (
            TERMS,
            "She will serve as harbour master until April 15, 2033.",
            "January 31, 2033",
            "She retires on April 15, 2033.",
        ),
    ],
)
def test_a_value_in_the_place_of_its_neighbour_is_doubted(source, false, shown, true):
    found = examine(false, [Evidence(source)])

    assert not found.breaches and f"“{shown}”" in found.doubts[0].message
    assert not raised(examine(true, [Evidence(source)]))


def test_a_value_that_another_passage_states_rightly_is_not_doubted():
    evidence = [Evidence(DATES), Evidence("For bonds the record date is May 27, 2031.")]

    assert not raised(examine("The record date is May 27, 2031.", evidence))


@pytest.mark.parametrize(
    ("source", "word", "opposite"),
    [
        ("We had a $215 million {} on the sale of the yard.", "gain", "loss"),
        ("The weather had a 3% {} effect on catches.", "favorable", "unfavorable"),
        ("The pilot is paid {} $90,000.", "not less than", "not more than"),
        ("The shares were sold at a {} of 12%.", "discount", "premium"),
    ],
)
def test_a_figure_with_the_opposite_word_does_not_pass(source, word, opposite):
    evidence = [Evidence(source.format(word))]

    assert raised(examine(f"As reported; {source.format(opposite)}", evidence))
    assert not raised(examine(f"As reported; {source.format(word)}", evidence))


@pytest.mark.parametrize(
    "claim",
    [
        "Halden had a disposals loss of $194 million in 2024.",
        "The provision for taxes on income was an expense of $71 million in 2024.",
        "Marine generated adjusted EBITDAR of $203 million in 2024.",
    ],
)
def test_a_cell_in_brackets_is_not_its_opposite(claim):
    assert raised(examined(claim, ACCOUNTS))


@pytest.mark.parametrize(
    "claim",
    [
        "Halden had a disposals gain of $194 million in 2024.",
        "Halden had a gain on yard transactions of $1,491 million in 2024.",
        "Halden had a disposals loss of $53 million in 2023.",
    ],
)
def test_a_row_of_gains_and_losses_is_named_by_each_cells_sign(claim):
    assert not raised(examined(claim, ACCOUNTS))


def test_a_fall_in_a_column_with_no_period_is_no_rise():
    table = "# Halden\n\n| | Reported |\n|---|---|\n| Catches | (5)% |\n| Crews | 2% |\n"

    assert raised(examined("Catches rose 5%.", table))


def test_a_table_for_one_month_is_for_that_month():
    table = "# Halden\n\n| | November 2031 | October 2031 |\n|---|---|---|\n| Moorings | 3,062 | 2,900 |\n"

    assert examined("Moorings were 3,062 in November 2031.", table).bound
    assert examined("Moorings were 3,062 in October 2031.", table).breaches


def test_a_source_about_someone_else_contradicts_nothing():
    evidence = [Evidence("The stock award had a fair value of $74 million.", about="Halden Mills report")]

    [hers] = examine("Ms. Brook's stock award had a fair value of $2 million.", evidence).breaches
    [its] = examine("Halden's stock award had a fair value of $2 million.", evidence).breaches

    assert (hers.contradicts, its.contradicts) == (False, True)


def test_a_cell_with_neither_scale_nor_currency_is_only_doubted():
    found = examined("Net sales, 2024: 12,345")

    assert found.doubts and not found.breaches
    assert examined("Net sales, 2024: 11,870").breaches
