import pytest

from copydesk.rules import Evidence, breaches

SOURCE = Evidence(
    "Team costs $49 per month, Pro $98 per month and Lite $39 per month. Annual billing saves 15%. "
    "Revenue rose from $3 million to $4.5 million. Latency fell from 1.5 s to 300 ms. "
    "Churn went from 9% to 6%."
)


def broken(claim, *calculations, given=""):
    return [breach.rule for breach in breaches(claim, [SOURCE], calculations=calculations, given=given)]


@pytest.mark.parametrize(
    ("claim", "calculation"),
    [
        ("Pro is 2.5x the price.", "98 / 39"),
        ("Lite costs 20% less.", "(49 - 39) / 49 * 100"),
        ("Lite costs 20.4% less.", "1 - 39 / 49"),
        ("Team costs $588 a year.", "49 * 12"),
        ("Team costs $588 over 12 months.", "$49 × 12 = 588"),
        ("Team costs nearly $600 a year.", "49 * 12"),
        ("Team costs $10 more.", "49 - 39"),
        ("Team falls to $41.65.", "49 * (1 - 15%)"),
        ("Team falls to $41.65.", "49 * 0.85"),
        ("The mean is $62.", "(49 + 98 + 39) / 3"),
        ("Team costs $590 a year.", "49 * 12"),
        ("That is a gain of $1.5 million.", "4.5 - 3"),
        ("That is a gain of $1.5 million.", "4,500,000 - 3,000,000"),
        ("That is a rise of 50%.", "(4.5 - 3) / 3 * 100"),
        ("It is 5 times faster.", "1500 / 300"),
        ("It is 5 times faster.", "1.5 * 1000 / 300"),
        ("Churn fell 3 percentage points.", "9 - 6"),
    ],
)
def test_a_computed_figure_passes_only_with_its_calculation(claim, calculation):
    assert broken(claim, calculation) == []
    assert "figure" in broken(claim)


@pytest.mark.parametrize(
    ("claim", "calculation"),
    [
        ("Lite costs 25% less.", "(49 - 39) / 49 * 100"),
        ("Lite costs 10% less.", "49 - 39"),
        ("Team costs €588 a year.", "49 * 12"),
        ("Team costs $588 a month.", "49 * 12"),
        ("Team costs $580 a year.", "49 * 12"),
        ("Revenue rose by $1.5 billion.", "4.5 - 3"),
        ("Pro costs $2 more.", "98 / 49"),
        ("Pro costs 2% more.", "98 / 49"),
    ],
)
def test_a_result_licenses_only_the_figure_that_it_gives(claim, calculation):
    assert broken(claim, calculation) == ["figure"]


@pytest.mark.parametrize(
    ("calculation", "cause"),
    [
        ("59 * 12", "uses 59, but the source's nearest figure is $49"),
        ("12 * 100", "uses no figure from the source"),
        ("49 + 12", "adds or subtracts 12"),
        ("49 / (39 - 39)", "no finite result"),
        ("98 ** 98 ** 98", "no finite result"),
        ("(39 - 98) ** 1.5", "no finite result"),
        ("open('notes')", "not plain arithmetic"),
        ("49 *", "not plain arithmetic"),
        ("", "not plain arithmetic"),
        ("49 + " * 100 + "49", "longer than 200"),
    ],
)
def test_an_unsound_calculation_is_refused_with_its_cause(calculation, cause):
    [breach] = breaches("It is cheap.", [SOURCE], calculations=[calculation])
    assert breach.rule == "calculation"
    assert cause in breach.message


def test_an_operand_may_come_from_the_request_or_an_earlier_result():
    assert broken("That is $14,700 a year.", "49 * 25", "1225 * 12", given="We have 25 users.") == []
    assert "calculation" in broken("That is $14,700 a year.", "49 * 25", "1225 * 12")


def test_too_many_calculations_are_refused():
    assert broken("It is cheap.", *["49 * 12"] * 21) == ["calculation"]
