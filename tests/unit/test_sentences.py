import pytest

from copydesk.text import sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["Das Werk öffnete am 7. Mai 2019.", "Es kostete ca. 4,2 Mrd. Euro inkl. MwSt. und Zoll."],
        ["Im 2. Quartal lag der Absatz bei 5 Tsd. Stück.", "Der Gewinn betrug 12 Mio.", "Das war gut."],
        ["Es gilt gem. Art. 3 Abs. 2 seit dem 1. April.", "Es endete 2024.", "Kunden blieben aus."],
        ["The score fell to 3.", "April was worse.", "Install the gem.", "Rails loads it."],
        ["Nobody was in at 5.", "Staff left."],
    ],
)
def test_a_sentence_ends_at_no_german_ordinal_or_abbreviation(expected):
    assert sentences(" ".join(expected)) == expected
