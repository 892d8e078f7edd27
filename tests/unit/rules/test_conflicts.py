import pytest

from copydesk.rules import figure_conflict
from copydesk.rules.conflicts import may_conflict
from tests.unit.rules.sources import excerpts

SUBJECTS = ("Norvane", "Quillon")
PRICE = "Norvane's Team plan costs $49 per month."


def conflict(claim, other, cited=None, **source):
    [ours], [theirs] = excerpts(cited or claim, "ours.md"), excerpts(other, "other.md", **source)
    return figure_conflict(claim, [ours], theirs, subjects=SUBJECTS)


@pytest.mark.parametrize(
    ("other", "conflicts"),
    [
        ("The Norvane Team plan costs $59 a month.", True),
        ("The Team plan costs $59/month and includes 5 seats.", True),
        ("Norvane's Team plan costs 49 dollars a month.", False),
        ("Norvane's Team plan costs about $50 a month.", False),
        ("Norvane's Business plan costs $99 per month.", False),
        ("Norvane's Team plan costs $490 per year.", False),
        ("Norvane's Team plan costs €45 per month.", False),
        ("Norvane's Team plan costs $41 per month, billed annually.", False),
        ("In 2019 Norvane's Team plan cost $29 per month.", False),
        ("Quillon's Team plan costs $59 per month.", False),
    ],
)
def test_only_the_same_words_with_another_value_conflict(other, conflicts):
    assert bool(conflict(PRICE, other)) == conflicts


@pytest.mark.parametrize(("when", "conflicts"), [("2023", True), ("2022", False), ("Q4 2023", False)])
def test_another_period_is_no_conflict(when, conflicts):
    found = conflict(
        "Norvane's revenue was $52 million in 2023.", f"Norvane's revenue was $14 million in {when}."
    )
    assert bool(found) == conflicts


def test_a_reworded_claim_is_disputed_through_the_sentence_that_it_cites():
    assert conflict("Teams pay $49 per month.", "The Team plan costs $59 per month.", cited=PRICE)


@pytest.mark.parametrize(("year", "conflicts"), [("2024", True), ("2023", False)])
def test_the_same_row_and_period_with_another_value_conflicts(year, conflicts):
    row = "| Item | {} |\n|---|---|\n| Revenue | ${} |"

    found = conflict("Takings for 2024 came in at $55.", row.format(year, 60), cited=row.format(2024, 55))

    assert bool(found) == conflicts


def test_the_sentence_shows_both_values_and_the_other_source():
    found = conflict(PRICE, "The Team plan costs $59 per month.", title="Review")
    assert found == "The claim says “$49 per month”, but “Review” says “$59 per month”."


def test_a_source_does_not_conflict_with_itself_or_its_copy():
    own, other = excerpts(PRICE)[0].source.sha256, "The Team plan costs $59 per month."
    assert conflict(PRICE, other, sha256=own) is None
    assert conflict(PRICE, other, copy_of=own) is None


@pytest.mark.parametrize(("folder", "conflicts"), [("norvane", True), ("quillon", False)])
def test_the_subject_may_be_named_only_in_the_address(folder, conflicts):
    assert bool(conflict(PRICE, "The Team plan costs $59 per month.", uri=f"{folder}/plans.md")) == conflicts


@pytest.mark.parametrize(
    ("other", "shown"),
    [
        ("You pay $55 a month for the Team tier.", True),
        ("Team is $49 a month.", False),
        ("Team has 5 seats.", False),
    ],
)
def test_another_value_of_the_same_kind_is_worth_showing_to_the_judge(other, shown):
    assert may_conflict(PRICE, other) == shown
