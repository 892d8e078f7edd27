"""What is supported or contradicted where no model judges."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.unit.rules.sources import exact_match, finding

TERMS = """# Brindle terms

Brindle may close an account after 30 days. Brindle bought Tarn in March 2024. The fault was not caused by
the move. Data is copied to all sites except Leeds. Revenue was $4.5 million in 2023. Teams get 2 vans and 3
drivers. Brindle has more than 120 depots. The Fleet plan is new. It costs $90 per month.

## Team

The plan costs $49 per month.

## Pro

The plan costs $99 per month.
"""
RESULTS = """# Brindle results

(in millions)

| | 2024 | 2023 |
|---|---|---|
| Total net sales | $12,345 | $11,870 |
| Net income (loss) | 1,204 | (310) |
| Purchases of vans | (947) | (870) |
| Sales (excluding Leeds) | 800 | 700 |
| Operating margin | 16.2% | 11.9% |
"""


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("Brindle may close an account after 30 days.", "supported"),
        ("brindle  bought Tarn in March 2024", "supported"),
        ("Brindle may close an Account after 30 days. Brindle bought Tarn in March 2024.", "supported"),
        ("Brindle may close an account after 60 days.", "contradicted"),
        ("Brindle may close an account after 30 hours.", "contradicted"),
        ("Brindle bought Tarn in May 2024.", "contradicted"),
        ("Revenue was $4.5 billion in 2023.", "contradicted"),
        ("Revenue was €4.5 million in 2023.", "contradicted"),
        ("Teams get 3 vans and 2 drivers.", "contradicted"),
        ("Brindle will close an account after 30 days.", "unjudged"),
        ("Tarn bought Brindle in March 2024.", "unjudged"),
        ("The fault was caused by the move.", "unjudged"),
        ("Data is copied to all sites.", "unjudged"),
        ("Brindle bought Tarn in 2024.", "unjudged"),
        ("Revenue was $4.5 million in 2022.", "unjudged"),
        ("Revenue was $3 million in 2022.", "unjudged"),
        ("Revenue was $1 million in Q4 2023.", "unjudged"),
        ("Revenue was €4.1 million in 2023.", "unjudged"),
        ("Teams get 4 vans and 6 drivers.", "unjudged"),
        ("Brindle has more than 100 depots.", "unjudged"),
        ("The plan costs $49 per month.", "unjudged"),
    ],
)
def test_only_a_whole_sentence_of_the_source_decides(claim, expected):
    assert finding(claim, TERMS) == expected


def test_a_pronoun_must_follow_the_same_sentence_as_in_the_source():
    assert finding("It costs $90 per month.", TERMS, before="The Fleet plan is new.") == "supported"
    assert finding("It costs $90 per month.", TERMS, before="The Team plan is old.") == "unjudged"


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("Net sales were $12,345 million in 2024.", "supported"),
        ("In fiscal 2024, Brindle's total net sales were $12.3 billion.", "supported"),
        ("Brindle reported net income of $1,204 million in FY24.", "supported"),
        ("Net income, 2023: $(310) million", "supported"),
        ("The operating margin for 2024 was 16.2%.", "supported"),
        ("Net sales rose 4.0% in 2024.", "supported"),
        ("Net sales rose by $475 million from 2023 to 2024.", "supported"),
        ("Net sales grew from $11.9 billion in 2023 to $12.3 billion in 2024.", "supported"),
        ("Net sales were $11,870 million in 2024.", "contradicted"),
        ("Net sales were $12,345 in 2024.", "contradicted"),
        ("Net sales fell 4.0% in 2024.", "contradicted"),
        ("Net sales rose 9.0% in 2024.", "contradicted"),
        ("Net sales were less than $12,345 million in 2024.", "unjudged"),
        ("Net sales could be $12,345 million in 2024.", "unjudged"),
        ("Organic net sales were $12,345 million in 2024.", "unjudged"),
        ("Tarn's net sales were $12,345 million in 2024.", "unjudged"),
        ("Net sales were €12,345 million in 2024.", "unjudged"),
        ("Net sales were $12,345 million a month in 2024.", "unjudged"),
        ("Net sales were $12,345 million.", "unjudged"),
        ("Net sales were $12,345 million in Q4 2024.", "unjudged"),
        ("Net sales were $12,345 million before 2024.", "unjudged"),
        ("Net sales were $10 billion in 2024.", "unjudged"),
        ("Net sales were $11.8 billion in 2023.", "unjudged"),
        ("Net income was $310 million in 2023.", "unjudged"),
        ("Purchases of vans were $947 million in 2024.", "unjudged"),
        ("Sales were $800 million in 2024.", "unjudged"),
        ("The operating margin rose 4.3% in 2024.", "unjudged"),
    ],
)
def test_only_a_sentence_that_states_a_cell_and_nothing_else_decides(claim, expected):
    assert finding(claim, RESULTS) == expected


def test_a_match_gives_its_arithmetic_or_both_values():
    assert exact_match("Net sales rose 4.0% in 2024.", RESULTS).arithmetic == (
        "(12345 - 11870) / 11870 * 100 = 4.002",
    )
    told = exact_match("Net sales were $9 million in 2024.", RESULTS).difference
    assert "“$9 million”" in told and "$12,345" in told and "Total net sales, 2024" in told


def table(header, *rows, above=""):
    lines = [header, "|".join("-" for _ in header.split("|")), *rows]
    return f"{above}\n\n" + "".join(f"|{line}|\n" for line in lines) + "\n"


@pytest.mark.parametrize(
    ("column", "when", "expected"),
    [
        ("2023/24", "in 2023/24", "supported"),
        ("2023/24", "in 2024", "unjudged"),
        ("2023/24", "in 2023", "unjudged"),
        ("H2 2024", "in H2 2024", "supported"),
        ("2H 2024", "in the second half of 2024", "supported"),
        ("H2 2024", "in H1 2024", "unjudged"),
        ("H2 2024", "in 2024", "unjudged"),
        ("March 2024", "in March 2024", "supported"),
        ("March 2024", "in April 2024", "unjudged"),
        ("Thirteen weeks ended May 4, 2024", "in the three months ended May 4, 2024", "supported"),
        ("Thirteen weeks ended May 4, 2024", "in 2024", "unjudged"),
        ("YTD 2024", "in 2024", "unjudged"),
        ("December 31, 2024", "at the end of 2024", "supported"),
        ("June 30, 2024", "at the end of 2024", "unjudged"),
        ("2024 forecast", "in 2024", "unjudged"),
        ("2024E", "in 2024", "unjudged"),
    ],
)
def test_the_period_must_be_the_cells_own(column, when, expected):
    assert finding(f"Revenue was $55 {when}.", table(f"Item|{column}", "Revenue|$55", "Costs|$9")) == expected


def test_a_year_that_the_source_names_for_its_start_is_left_to_a_judge():
    results = table("Item|Year ended January 28, 2023", "Revenue|$55", "Costs|$9")
    calendar = "Fiscal 2022 is the year that ended January 28, 2023.\n"

    assert finding("Revenue was $55 in fiscal 2023.", results) == "supported"
    assert finding("Revenue was $55 in fiscal 2023.", calendar + results) == "unjudged"


def test_a_label_that_several_tables_share_means_the_consolidated_statement_or_nothing():
    segments = "".join(
        table("Item|2024", f"Revenue|${amount}", "Costs|$1", above=f"## {name}")
        for name, amount in (("North", 30), ("South", 25))
    )
    whole = table("Item|2024", "Revenue|$55", "Costs|$2", above="## Consolidated Statements of Income")

    assert finding("Revenue was $30 in 2024.", segments) == "unjudged"
    assert finding("Revenue was $55 in 2024.", segments + whole) == "supported"
    assert finding("Revenue was $30 in 2024.", segments + whole) == "unjudged"
    assert finding("Revenue was $31 in 2024.", segments + whole) == "contradicted"


def test_every_word_that_sets_a_cell_apart_must_be_said():
    plans = table("Plan|Billing|Price", "Team|annual|$41", "Pro|monthly|$99")
    forecast = table("Item|2026", "Revenue|$48", "Costs|$9", above="## Forecast")

    assert finding("The annual Team plan price is $41.", plans) == "supported"
    assert finding("The Team plan price is $41.", plans) == "unjudged"
    assert finding("Revenue was $48 in 2026.", forecast) == "unjudged"


def test_a_table_under_a_subheading_decides_only_a_sentence_that_names_it():
    europe = table("Item|2024", "Revenue|$25", "Costs|$9", above="# Brindle\n\n## Europe")

    assert finding("Revenue was $25 in 2024.", europe) == "unjudged"
    assert finding("Revenue was $90 in 2024.", europe) == "unjudged"
    assert finding("Revenue in Europe was $25 in 2024.", europe) == "supported"


@pytest.mark.parametrize(
    "claim", ["Exports rose 3.0% in 2024.", "Exports fell 40% in 2024.", "Exports fell in 2024."]
)
@pytest.mark.parametrize(
    ("heading", "row"), [("Trade", "Exports|5.0%|3.0%"), ("Annual growth", "Exports|5.0|3.0")]
)
def test_a_change_is_never_read_from_a_table_of_rates(claim, heading, row):
    assert finding(claim, table("Item|2023|2024", row, "Wages|4.0|6.0", above=f"# {heading}")) == "unjudged"


def test_no_item_of_a_list_stands_without_its_lead_in():
    plan = "If the merger is approved:\n\n- The Leeds office will close.\n- The York office will move.\n"

    assert finding("The Leeds office will close.", plan) == "unjudged"
    assert finding("The York office will move.", plan) == "unjudged"


def test_a_round_number_is_not_contradicted_by_the_exact_one():
    survey = "The survey reached 4,870 homes.\n"

    assert finding("The survey reached 4,900 homes.", survey) == "unjudged"
    assert finding("The survey reached 4,700 homes.", survey) == "contradicted"


def test_a_table_with_a_row_for_each_year_is_read_too():
    series = "Year,Subscribers\n2022,1200\n2023,1500\n"

    assert finding("Brindle had 1,500 subscribers in 2023.", series, "brindle.csv") == "supported"
    assert finding("Subscribers rose 25% in 2023.", series, "brindle.csv") == "supported"
    assert finding("Subscribers were 1,200 in 2023.", series, "brindle.csv") == "contradicted"


SUPPORTED = [
    *("Brindle may close an account after 30 days.", "Brindle bought Tarn in March 2024."),
    *("The fault was not caused by the move.", "Revenue was $4.5 million in 2023."),
    *("Net sales were $12,345 million in 2024.", "Brindle reported net income of $1,204 million in 2024."),
    *("Net sales rose 4.0% in 2024.", "In 2023, the operating margin was 11.9%."),
    "Net sales grew from $11.9 billion in 2023 to $12.3 billion in 2024.",
]
NEGATIONS = ["not", "never", "no", "without", "except"]
HEDGES = ["could", "may", "will", "about", "under", "over", "nearly", "forecast", "adjusted", "only", "until"]


@st.composite
def altered(draw):
    words = draw(st.sampled_from(SUPPORTED)).removesuffix(".").split()
    original, place = [*words], st.integers(0, len(words) - 1)
    match draw(st.sampled_from(["negate", "hedge", "swap", "re-date"])):
        case "negate" if "not" in words:
            words.remove("not")
        case "negate":
            words.insert(draw(place), draw(st.sampled_from(NEGATIONS)))
        case "hedge":
            words.insert(draw(place), draw(st.sampled_from(HEDGES)))
        case "swap":
            swappable = [
                at for at, word in enumerate(words) if word[0] in "$0123456789" or word in ("Brindle", "Tarn")
            ]
            first, second = draw(st.permutations(swappable if len(swappable) > 1 else [1, -1]))[:2]
            words[first], words[second] = words[second], words[first]
        case "re-date":
            shift = draw(st.sampled_from([-2, -1, 1, 2]))
            words = [re.sub(r"20\d\d", lambda year: str(int(year[0]) + shift), word) for word in words]
    return (" ".join(words) + ".") if words != original else "Nothing changed."


@pytest.mark.parametrize("claim", SUPPORTED)
def test_the_sentences_that_are_altered_below_start_out_supported(claim):
    assert finding(claim, TERMS + RESULTS) == "supported"


@settings(max_examples=400, derandomize=True, deadline=None)
@given(altered())
def test_no_negated_hedged_swapped_or_redated_sentence_stays_supported(claim):
    assert finding(claim, TERMS + RESULTS) != "supported"


def test_a_scale_that_stands_below_its_table_withholds_the_unscaled_figure():
    table = "| Item | 2024 |\n|---|---|\n| Revenue | $55 |\n| Margin | 12% |\n\n"
    claims = ["Revenue was $55 in 2024.", "Revenue was $55 million in 2024.", "Margin was 12% in 2024."]

    noted = [finding(claim, f"{table}All amounts are in millions of dollars.") for claim in claims]

    assert noted == ["unjudged", "unjudged", "supported"]
    assert finding(claims[0], f"{table}A rival raised $5 million.") == "supported"
