from hypothesis import given
from hypothesis import strategies as st

from copydesk_checker.support.premise import premise

PADDING = " ".join(f"Gardens number {n} need water through the summer." for n in range(60))


def test_short_passages_are_read_whole():
    assert premise("It rains.", ["The sky\nis grey.", "It rains."]) == "The sky is grey. It rains."


def test_distant_sentences_that_each_cover_a_part_are_chosen_in_their_order():
    page = f"{PADDING} Keys rotate monthly. {PADDING} Quillon encrypts backups. {PADDING}"
    chosen = premise("Quillon encrypts backups and rotates keys monthly.", [page])
    assert 0 <= chosen.find("Keys rotate monthly.") < chosen.find("Quillon encrypts backups.")


def test_a_repeated_point_does_not_crowd_out_the_rest_of_the_claim():
    repeats = " ".join(f"Quillon encrypts backups in region {n}." for n in range(40))
    assert "Keys rotate." in premise("Quillon encrypts backups and rotates keys.", [repeats, "Keys rotate."])


def test_the_end_of_a_page_without_full_stops_is_found():
    assert "encrypts backups" in premise(
        "It encrypts backups.", ["lorem ipsum " * 500 + "it encrypts backups"]
    )


@given(st.text(), st.text(min_size=1), st.integers(1, 300))
def test_the_premise_is_bounded_however_long_the_page(claim, text, repeats):
    assert len(premise(claim * 20, [text * repeats])) <= 1500
