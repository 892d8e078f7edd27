"""From a model's Markdown to claims."""

import pytest

from copydesk.llm.evidence import EvidencePool
from copydesk_editor.claude.markdown import read_draft
from copydesk_editor.claude.sentences import Claims
from tests.unit.rules.sources import excerpts

PASSAGES = excerpts("Team costs $41.\n\nPro costs $90.\n\n| Item | 2024 |\n|---|---|\n| Sales | $5 |")


def read(markdown):
    pool = EvidencePool(None, 10_000)
    pool.pin(PASSAGES)
    return read_draft(f"# Title\n\n{markdown}", "p1", Claims([], pool, questions=["p1.q1"]), "en")


def claims(markdown):
    return [*read(markdown).claims.values()][1:]


def cited(claim):
    return [f"P{int(passage[-1]) + 1}" for passage in claim.citations]


def test_a_mark_belongs_to_the_sentence_that_it_follows_on_either_side_of_the_full_stop():
    team, pro, verdict = claims("Team costs $41 [P1]. Pro costs $90. [P2] **Take Team**, then. [from P1, P2]")

    assert [(claim.text, claim.kind, cited(claim)) for claim in (team, pro, verdict)] == [
        ("Team costs $41.", "fact", ["P1"]),
        ("Pro costs $90.", "fact", ["P2"]),
        ("Take Team, then.", "analysis", ["P1", "P2"]),
    ]
    assert (verdict.basis, verdict.bold) == ((team.id, pro.id), "Take Team")


def test_an_unmarked_sentence_is_held_to_its_paragraphs_passages():
    _, reasoned, alone = claims("Team costs $41 [P1]. That is cheap.\n\nNext come the limits.")

    assert (reasoned.kind, cited(reasoned), alone.kind) == ("analysis", ["P1"], "prose")


def test_brackets_and_signs_that_are_no_marks_stay_text():
    [claim] = claims("Set `a_b[0]` to <name> [sic] in C:\\users [P1].")

    assert claim.text == "Set `a_b[0]` to <name> [sic] in C:\\users."


def test_a_cell_is_named_for_the_figure_before_its_mark():
    [claim] = claims("Sales lost $5 in FY2024 [P3 @ 2024 @ FY2024 @ negative].")

    [cell] = claim.cells
    assert (cell.figure, cell.column, cell.period, cell.negative) == ("$5", "2024", "FY2024", True)


def test_advice_lasts_until_the_next_heading_of_its_level():
    draft = read(
        "## Next [advice]\n\n1. Try it.\n2. Team costs $41 [P1].\n\n"
        "## Gaps\n\nNo limit was found. [gap p1.q1]"
    )

    kinds = [claim.kind for claim in draft.claims.values()]
    assert (
        kinds == ["prose", "judgement", "judgement", "fact", "prose", "absence"] and draft.blocks[2].ordered
    )


@pytest.mark.parametrize(
    ("markdown", "problem"),
    [
        ("Nothing. [gap p7.q7]", "not the id of a question"),
        ("Costs [caption]\n\nNo table.", "no table follows"),
    ],
)
def test_text_that_cannot_be_a_draft_is_refused_with_the_cause(markdown, problem):
    with pytest.raises(ValueError, match=problem):
        read(markdown)


@pytest.mark.parametrize("label", ["Search on example.com", 'The "Team" plan', "The `team` setting"])
def test_a_label_with_an_address_a_quotation_or_a_setting_is_held_to_its_rows_passages(label):
    draft = read(f"| Use | State |\n|-|-|\n| {label} | Removed [P1] |\n| Chat | On [P1] |")

    cited = {claim.text: bool(claim.citations) for claim in draft.claims.values()}
    assert (cited[label], cited["Chat"]) == (True, False)


def test_a_gap_that_also_cites_keeps_its_passage():
    draft = read("- Team costs $41, and no limit was found. [P1; gap p1.q1]")

    claim = [*draft.claims.values()][-1]
    assert (claim.kind, len(claim.citations)) == ("analysis", 1)


def test_a_figure_rests_on_the_assumption_or_the_result_that_it_uses_wherever_that_stands():
    verdict, seats, bill, year = claims(
        "Budget about $9,800 a year [W].\n\nI assume 20 seats [assumed].\n\n"
        "Team comes to $820 [P1; = 20 seats*$41 = $820]. That is $9,840 a year [= $820*12 = $9,840]."
    )

    assert (seats.kind, bill.calculations) == ("assumption", ("20 seats×$41 = $820",))
    assert (verdict.basis, bill.basis, year.basis) == ((year.id,), (seats.id,), (bill.id,))


def test_two_results_cannot_vouch_for_each_other():
    first, second = claims("It is $500 [= $250 × 2 = $500].\n\nHalf is $250 [= $500 ÷ 2 = $250].")

    assert (first.basis, second.basis) == ((second.id,), ())


def test_a_small_count_rests_on_a_result_only_if_it_names_the_same_thing():
    nodes, bill, size = claims(
        "You need 4 nodes [= 2 × 2 = 4 nodes]. They cost $164 [P1; = 4 nodes × $41 = $164].\n\n"
        "A record has 28 bytes [= 7 × 4 = 28 bytes]."
    )

    assert (bill.basis, size.basis) == ((nodes.id,), ())


@pytest.mark.parametrize(
    "markdown",
    [
        "Extras are about $2 [P1; = $41 × 5% = $2.05].\n\nTwo seats cost $82 [P1; = 2 × $41 = $82].",
        "You need 12 nodes [= 3 × 4 = 12 nodes].\n\nA year costs $492 [P1; = $41 × 12 months = $492].",
        "I assume 41 bytes [assumed].\n\nTwo seats cost $82 [P1; = $41 × 2 = $82].",
        "I assume 3 months [assumed].\n\nWait for 3.0 [from P1].",
        "Ten seats cost $410 [P1; = 10 × $41 = $410].\n\nA server costs roughly $390 [from P2].",
    ],
)
def test_the_same_digits_on_another_thing_tie_no_claims_together(markdown):
    assert claims(markdown)[-1].basis == ()


def test_of_two_results_with_one_figure_a_sentence_rests_on_the_one_that_it_speaks_of():
    seats, _, verdict = claims(
        "That is $82 [P1; = Seats: 2 × $41 = $82].\n\nSupport is $82 [P2; = $90 − 8 = $82].\n\n"
        "Your seats come to $82 [W]."
    )

    assert verdict.basis == (seats.id,)


@pytest.mark.parametrize("rounded", ["about $490", "about $500", "$490", "over $450"])
def test_a_rounded_figure_rests_on_the_result_that_it_rounds(rounded):
    year, verdict = claims(f"A year is $492 [P1; = $41 × 12 = $492].\n\nBudget {rounded} [W].")

    assert verdict.basis == (year.id,)


def test_a_small_number_in_words_ties_no_claims_together():
    _, reasoned = claims("I assume one filter and 20 seats [assumed].\n\nOnly one plan fits [from P1].")

    assert reasoned.basis == ()


def test_a_headings_number_ties_it_to_no_figure():
    *_, heading = claims("Searches are $5 [P1; = $41 ÷ 8 = $5].\n\n## 5. Operations")

    assert (heading.text, heading.basis) == ("5. Operations", ())


def test_a_bold_label_joins_its_sentence_and_arithmetic_borrows_no_passage():
    team, year, verdict, pro = claims(
        "**Team.** It costs $41 [P1]. That is 12 bills [= 1 × 12 = 12].\n\n**Take Pro.** [from P2] It is $90."
    )

    assert (team.text, team.bold, cited(team)) == ("Team. It costs $41.", "Team.", ["P1"])
    assert (cited(year), verdict.text, pro.text) == ([], "Take Pro.", "It is $90.")


def test_a_figure_in_another_unit_is_no_use_of_a_result():
    _, nodes = claims("Reads cost $82 [P1; = $41 × 2 = $82].\n\nSo you need 82 GB [from P2].")

    assert nodes.basis == ()


def test_an_operand_with_a_unit_does_not_rest_on_a_price_with_the_same_digits():
    bill, size = claims(
        "It is $45 [P1; = $41 + $4 = $45].\n\nIt needs 90 bytes [P2; = 2 × 45 bytes = 90 bytes]."
    )

    assert bill.id not in size.basis


def test_a_small_operand_with_a_unit_does_not_rest_on_a_cell_with_the_same_number():
    table = "| Size | Nodes |\n|-|-|\n| Small | 4 [= 3 + 1 = 4] |"

    size, *_ = claims(f"It needs 164 bytes [P1; = 41 × 4 bytes = 164 bytes].\n\n{table}")

    assert size.basis == ()


def test_a_count_of_things_does_not_rest_on_a_measure_with_the_same_digits():
    _, load = claims("Aim for 300 ms [assumed].\n\nThat is 600 in all [P1; = 2 × 300 records = 600].")

    assert load.basis == ()
