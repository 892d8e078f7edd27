"""Figures against an invented annual report, through the lookup that a check of a whole document uses."""

from datetime import UTC, datetime

import pytest

from copydesk.contracts.sources import Source
from copydesk.readers import read_document
from copydesk.rules import Evidence, examine
from copydesk.rules.binding.assertions import read_sentence
from copydesk.rules.binding.rows import RowIndex

REPORT = """# Halden Mills annual report

## Consolidated Statements of Income

(in millions, except per-share amounts)

| | 2024 | 2023 |
|---|---|---|
| Net sales | $12,345 | $11,870 |
| Cost of sales | (6,642) | (6,635) |
| Gross profit | 5,703 | 5,235 |
| Research and development | 815 | 902 |
| Operating income | 1,996 | 1,410 |
| Net income (loss) | 1,204 | (310) |
| Diluted earnings per share | $1.46 | $(0.38) |

## Consolidated Balance Sheets

(in millions)

| | December 31, 2024 | December 31, 2023 |
|---|---|---|
| Investments | $640 | $512 |
| Inventories | 2,210 | 2,480 |
| Total assets | 20,450 | 19,900 |
| Total shareholders' equity | 8,180 | 7,300 |

## Consolidated Statements of Cash Flows

(in millions)

| | 2024 | 2023 |
|---|---|---|
| Inventories | $270 | $(95) |
| Purchases of property and equipment | (9,447) | (870) |

## Segments

Net sales by segment were as follows (in millions):

| | 2024 | 2023 |
|---|---|---|
| Consumer | $7,410 | $7,520 |
| Greater Nordics | 3,135 | 2,750 |
| Marine | 1,800 | 1,600 |

## Equity method investees

(in millions)

| | 2024 | 2023 |
|---|---|---|
| Total liabilities | $3,050 | $2,900 |
"""
QUARTER = """# Halden Mills quarterly report

(in millions)

| | Three Months Ended July 1, 2023 | Nine Months Ended July 1, 2023 |
|---|---|---|
| Net sales | $3,150 | $9,020 |
"""
WINTER = """# Halden Mills annual report

Fiscal 2022 ended on January 28, 2023.

(in millions)

| | January 28, 2023 | January 29, 2022 |
|---|---|---|
| Goodwill | $631 | $618 |
"""


def examined(claim, text=REPORT):
    document = read_document("report.md", text.encode())
    source = Source(sha256="a" * 64, uri="report.md", title=document.title, retrieved_at=datetime.now(UTC))
    excerpts = [Evidence.of(each) for each in source.excerpts(document)]
    positions = RowIndex(document.passages, excerpts[0].about).candidates(read_sentence(claim))
    return examine(claim, [excerpts[at] for at in positions])


@pytest.mark.parametrize(
    "claim",
    [
        "Halden Mills reported net sales of $12,345 million in fiscal 2024.",
        "Halden's top line was $12.3 billion in FY24, up from $11.9 billion a year earlier.",
        "Operating profit reached $2.0 billion in 2024.",
        "Revenue rose 4.0% to $12.3bn in 2024.",
        "Halden spent $815 million on R&D in 2024, down 9.6%.",
        "Halden posted a net loss of $310 million in 2023.",
        "Operating profit of $1,996 million increased 41.6% in 2024.",
        "Net sales were $12,345 million in 2024, a 4.0% increase from 2023.",
        "Diluted EPS was $1.46 in 2024.",
        "Capex was $9,447 million in 2024.",
        "Cost of goods sold rose by $7 million in 2024.",
        "Inventories stood at $2.21 billion as of December 31, 2024.",
        "Greater Nordics revenue grew 14% in 2024.",
        "Consumer sales were $7.41 billion and $7.52 billion in 2024 and 2023, respectively.",
        "Marine sales were about $1.8 billion.",
    ],
)
def test_a_true_sentence_is_tied_to_its_cells(claim):
    found = examined(claim)
    assert (found.breaches, found.doubts, found.bound) == ((), (), True)


@pytest.mark.parametrize(
    ("claim", "arithmetic"),
    [
        ("Net sales rose by 4.0% in 2024.", "(12345 - 11870) / 11870 * 100 = 4.002"),
        ("Inventories fell by $270 million in 2024.", "2210 - 2480 = -270"),
        ("Gross margin was 46.2% in 2024.", "5703 / 12345 * 100 = 46.197"),
        ("Gross margin rose 210 basis points in 2024.", "5703 / 12345 * 100 - 5235 / 11870 * 100 = 2.094"),
        ("Marine made up 14.6% of revenue in 2024.", "1800 / 12345 * 100 = 14.581"),
        ("Total assets were 2.5 times shareholders' equity in 2024.", "20450 / 8180 = 2.5"),
        ("Consumer and Marine together had sales of $9.21 billion in 2024.", "(7410 + 1800) = 9210"),
        ("Consumer sales were $5,610 million higher than Marine sales in 2024.", "7410 - 1800 = 5610"),
    ],
)
def test_the_wording_chooses_the_arithmetic_and_it_is_shown(claim, arithmetic):
    found = examined(claim)
    assert (found.bound, found.arithmetic) == (True, (arithmetic,))


@pytest.mark.parametrize(
    ("claim", "shown"),
    [
        ("Net sales were $11,870 million in 2024.", "“$12,345 million” (Net sales, 2024)"),
        ("Net sales were $12,345 in 2024.", "$12,345 million"),
        ("Net sales were €12,345 million in 2024.", "$12,345 million"),
        ("Operating income was $5,703 million in 2024.", "$1,996 million"),
        ("Total assets were $640 million at the end of 2024.", "$20,450 million"),
        ("Halden's inventories were $270 million in 2024.", "$2,210 million"),
        ("Marine sales were $7,410 million in 2024.", "$1,800 million"),
        ("Net income was $310 million in 2023.", "(310) million"),
        ("Halden posted a net loss of $1,204 million in 2024.", "$1,204 million"),
        ("Net sales fell by 4.0% in 2024.", "a fall of"),
        ("Consumer sales rose to $7.41 billion in 2024.", "after “$7,520 million”"),
        ("Net sales rose by 41.6% in 2024.", "= 4.002"),
        ("Net sales were $12.4 billion in 2024.", "$12,345 million"),
    ],
)
def test_another_value_for_the_same_thing_contradicts_and_the_message_names_the_cell(claim, shown):
    [breach] = examined(claim).breaches
    assert breach.contradicts and shown in breach.message


@pytest.mark.parametrize(
    "claim",
    [
        "Adjusted operating income was $1,996 million in 2024.",
        "Tarn's net sales were $12,345 million in 2024.",
        "Net sales were not $12,345 million in 2024.",
        "Net sales rose 4% in 2024.",
        "Operating income was $2 billion in 2024.",
        "Net sales were $11,870 million.",
        "Total liabilities were $3,050 million in 2024.",
    ],
)
def test_what_code_cannot_settle_is_a_doubt(claim):
    found = examined(claim)
    assert (found.breaches, len(found.doubts), found.bound) == ((), 1, False)


def test_a_price_list_binds_only_as_far_as_the_claim_names_its_column():
    prices = "# Plans\n\n| Plan | Monthly | Annual | Seats |\n|---|---|---|---|\n| Team | $49 | $490 | 5 |\n"
    assert not examined("Team costs $49.", prices).breaches
    assert "“5” (Team, Seats)" in examined("Team has 49 seats.", prices).breaches[0].message
    assert not examined("Team seats are $5.", prices).bound


def test_a_quarter_is_told_from_the_year_to_date():
    assert examined("Net sales were $3.15 billion in the third quarter of 2023.", QUARTER).bound
    [breach] = examined(
        "Net sales were $9,020 million in the three months ended July 1, 2023.", QUARTER
    ).breaches
    assert "$3,150 million" in breach.message
    assert not examined("Net sales were $3.15 billion in Q2 2023.", QUARTER).bound


def test_a_fiscal_year_is_the_one_that_the_company_means():
    assert examined("Goodwill was $631 million at the end of fiscal 2022.", WINTER).bound
    assert examined("Goodwill was $618 million at the end of fiscal 2022.", WINTER).breaches


def test_a_cell_whose_scale_is_unclear_is_a_doubt():
    document = read_document("report.md", QUARTER.encode())
    passage = document.passages[-1]
    unclear = passage.row.model_copy(
        update={"cells": tuple(each.model_copy(update={"scale": None}) for each in passage.row.cells)}
    )
    evidence = [Evidence(passage.text, table=passage.table, row=unclear)]

    found = examine("Net sales were $3,150 million in the three months ended July 1, 2023.", evidence)

    assert not found.breaches and "scale" in found.doubts[0].message


def test_a_figure_in_a_sentence_that_code_cannot_read_is_not_contradicted_by_a_cell():
    row = read_document("report.md", QUARTER.encode()).passages[-1]
    prose = "At home and abroad, sales and costs were $2,900 million and $800 million, respectively."
    evidence = [Evidence(row.text, table=row.table, row=row.row), Evidence(prose)]

    found = examine("Net sales were $2,900 million in the three months ended July 1, 2023.", evidence)

    assert (found.breaches, len(found.doubts)) == ((), 1)


def test_last_years_figure_from_the_same_sentence_contradicts():
    source = [Evidence("Sales were $12,345 million in 2024, compared with $11,870 million in 2023.")]

    [breach] = examine("Sales were $11,870 million in 2024.", source).breaches

    assert breach.contradicts and "$12,345 million" in breach.message
    assert examine("Sales were $11.9 billion in 2023.", source).bound


@pytest.mark.parametrize(
    ("claim", "source", "passes"),
    [
        ("The fund holds $12.3 billion.", "It now has $12,345 million.", True),
        ("The fund holds $10 billion.", "It now has $9,992 million.", False),
        ("It costs $50.", "It costs $49.99.", False),
        ("Uptime was 100%.", "Uptime was 99.95%.", False),
    ],
)
def test_only_a_magnitude_with_two_digits_rounds_with_no_hedge(claim, source, passes):
    assert (not examine(claim, [Evidence(source)]).breaches) == passes


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("There were four handgun checks for every long gun check.", "Handguns: 812. Long guns: 203."),
        ("It opened a depot in Q1 2024.", "It opened a depot in the three months ended December 30, 2023."),
        ("It books revenue under ASC 606.", "It books revenue when control passes."),
        ("Chilis were already grown in 1490.", "Chilis have been grown since 1200."),
        ("A loan falls due on June 30, 2033.", "Loans fall due in the years to June 30, 2032 through 2035."),
        ("The 2029 accounts were audited.", "We audited each of the three years ended June 30, 2031."),
        ("Cash flow halved.", "Cash flow was $405 million, after $800 million."),
        ("Cash rose in those six months.", "Cash | July 29, 2031: 398 | January 28, 2031: 379"),
        ("It is the mean of the three ratios.", "Give the 3 year mean."),
        ("Credits took off 0.9 percentage points.", "Credits | Rate: (0.9)%"),
        ("Boots fell 6% and sandals 19%.", "Boots | Change: -6%\nSandals | Change: -19%"),
    ],
)
def test_a_value_that_may_follow_is_a_doubt_and_no_breach(claim, source):
    found = examine(claim, [Evidence(source)])
    assert (found.breaches, len(found.doubts)) == ((), 1)


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("A loan falls due on June 30, 2036.", "Loans fall due in the years to June 30, 2032 through 2035."),
        ("The 2028 accounts were audited.", "We audited each of the three years ended June 30, 2031."),
        ("Cash flow halved.", "Cash flow was $705 million, after $800 million."),
        ("The lease runs for six months.", "It runs for nine months, from May 1, 2031 to January 31, 2032."),
        ("It has the three depots.", "It has two depots."),
        ("Sales rose 4 percentage points.", "Sales rose 4%."),
        ("Boots fell 6% and sandals rose 19%.", "Boots | Change: -6%\nSandals | Change: -19%"),
    ],
)
def test_a_value_just_beyond_what_may_follow_is_a_breach(claim, source):
    assert examine(claim, [Evidence(source)]).breaches


def test_a_figure_with_no_measure_of_its_own_may_have_that_of_any_earlier_clause():
    said = "Operating income was $1,996 million on net sales of $12,345 million in 2024, "
    said += "against {} on $11,870 million in 2023."

    assert not examined(said.format("$1,410 million")).breaches
    assert examined(said.format("$5,235 million")).breaches


def test_a_firm_and_a_form_are_no_figures():
    found = examine("3M's 10-K names a new auditor.", [Evidence("A new auditor was named.")])
    assert (found.breaches, found.doubts) == ((), ())
    assert examine("It has 3M users.", [Evidence("It has users.")]).breaches


def test_a_message_shows_no_value_of_another_measure():
    [breach] = examine(
        "It employs 61,500 people.", [Evidence("3M Company filed it under 20240928.")]
    ).breaches
    assert not breach.contradicts and breach.message.endswith("no figure for the same thing was found.")
    [breach] = examine("The Team plan has a staff of 140.", [Evidence("Plan: Team | Price: 49")]).breaches
    assert "49" not in breach.message
