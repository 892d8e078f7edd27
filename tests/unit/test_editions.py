import pytest

from copydesk.contracts.sources import Passage
from copydesk_librarian.editions import says_the_same


def reading(*texts, locator=""):
    return [Passage(text=text, locator=locator, kind="row" if " | " in text else "prose") for text in texts]


OLD = reading(
    "Results\nSales did not fall.", "in millions", "Sales | 2023: $ | 2023: 120 | 2022: (95 | 2022: )"
)
PROSE, ROW = "Sales did not fall.", "Sales (in millions) | 2023: $120 | 2022: (95)"


def test_other_headings_labels_and_cuts_are_the_readers_doing():
    assert says_the_same(OLD, reading(PROSE, ROW, locator="page 1 > Results"))


@pytest.mark.parametrize(
    "new",
    [
        ("Sales did fall.", ROW),
        (PROSE, ROW.replace("(95)", "95")),
        (PROSE, ROW.replace("120", "121")),
        (PROSE, ROW.replace("2022", "2021")),
        (PROSE, ROW.replace("millions", "billions")),
        (PROSE, "Sales (in millions) | 2023: (95) | 2022: $120"),
        (PROSE, "Sales (in millions) | 2022: $120 | 2023: (95)"),
        (PROSE, ROW, "Costs rose."),
    ],
)
def test_another_word_figure_sign_or_order_is_a_change(new):
    assert not says_the_same(OLD, reading(*new, locator="page 1 > Results"))
