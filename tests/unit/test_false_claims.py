import pytest

from copydesk_checker.judge_test.false_claims import falsehoods, misplaced
from tests.unit.readers.samples import read


@pytest.mark.parametrize(
    ("sentence", "false"),
    [
        ("Backups are encrypted at rest.", ["Backups are not encrypted at rest."]),
        ("Quillon has an audit log.", ["Quillon does not have an audit log."]),
        ("Quillon does not support webhooks.", ["Quillon supports webhooks."]),
        ("Revenue increased by 12% in 2024.", ["Revenue decreased by 12% in 2024."]),
        (
            "The plan costs $49 per month and includes 5 million jobs.",
            [
                "The plan does not cost $49 per month and includes 5 million jobs.",
                "The plan costs $5 per month and includes 49 million jobs.",
            ],
        ),
        (
            "Where a fee is due, the clerk shall send a bill or a notice.",
            ["Where a fee is due, the clerk shall not send a bill or a notice."],
        ),
        ("Builds may be slower at night.", ["Builds will be slower at night."]),
        ("The queue holds up to 500 jobs.", ["The queue holds at least 500 jobs."]),
        ("Der Tarif ist eine Pauschale für das Team.", ["Der Tarif ist keine Pauschale für das Team."]),
    ],
)
def test_a_plain_statement_is_negated_reversed_overstated_or_has_its_figures_swapped(sentence, false):
    assert [*falsehoods(sentence)] == false


@pytest.mark.parametrize(
    "sentence",
    [
        "Builds may not be slower at night.",
        "Some builds may be slower at night.",
        "Nothing is up to the clerk.",
        "Some queues are durable.",
        "The plan costs about $40 per month.",
        "If the disk is full, writes are refused.",
        "It is hosted in Europe.",
        "A replica is chosen as the leader.",
        "Messages that are rejected go to the archive.",
        "Operating costs rose sharply last year.",
        "Clusters of 3 nodes and of 5 nodes work well.",
        "The vendor says that backups are encrypted.",
        "New users do not have any tags.",
        "Neither has a speed advantage.",
        "Carriers accounted for 36% of receivables as of June 25, 2022.",
        "Is the plan free?",
        "The clerk shall usually send a bill, and may send two.",
        "Backups are encrypted at",
    ],
)
def test_nothing_is_made_of_a_sentence_whose_opposite_could_be_true(sentence):
    assert [*falsehoods(sentence)] == []


def from_table(markdown):
    rows = [each for each in read("accounts.md", markdown).passages if each.row]
    return [text for each in rows for text in misplaced(each.table, each.row)]


def test_a_rows_figure_is_given_for_another_period():
    table = "($ in millions)\n\n| | 2031 | 2030 |\n|---|---|---|\n| Net sales | $4,120 | $3,655 |"

    assert from_table(table) == [
        "Net sales was $3,655 million for 2031.",
        "Net sales was $4,120 million for 2030.",
    ]


@pytest.mark.parametrize(
    "table",
    [
        "| | 2031 | 2030 |\n|---|---|---|\n| Stores | 4,120 | 4,119 |",
        "| | 2031 | 2030 |\n|---|---|---|\n| Net loss | (80) | (12) |",
        "| | 2031 | 2031 |\n|---|---|---|\n| Stores | 40 | 12 |",
    ],
)
def test_nothing_is_made_of_cells_that_are_close_negative_or_not_told_apart_by_their_columns(table):
    assert from_table(table) == []
