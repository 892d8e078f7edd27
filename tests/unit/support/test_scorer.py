import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk_checker.support import THRESHOLD, Scorer
from copydesk_checker.support.signals import signals
from copydesk_checker.support.weights import fitted_weights

SOURCE = (
    "Quillon opened its Lisbon office in September 2021. The office has twelve desks. "
    "Its Starter plan costs $1,500 a year and stores 20 GB. Churn fell by 8% in the 3rd quarter."
)
score = Scorer().score


@pytest.mark.parametrize(
    "claim",
    [
        "In Sept 2021 Quillon opened an office in Lisbon.",
        "There are 12 desks in the office.",
        "The Starter plan is 1500 dollars a year.",
        "The plan stores 20GB.",
        "Churn was falling by 8 percent.",
    ],
)
def test_a_faithful_rewording_passes(claim):
    assert score(claim, [SOURCE]) > THRESHOLD


@pytest.mark.parametrize(
    "claim",
    [
        "Penguins huddle for warmth.",
        "Quillon was bought by Harrowgate after a lawsuit.",
        "Quillon opened its Lisbon office with a grant from the European Investment Bank.",
    ],
)
def test_a_claim_that_says_what_the_source_does_not_fails(claim):
    assert score(claim, [SOURCE]) < THRESHOLD


def test_a_missing_name_costs_more_than_a_missing_common_word():
    assert score("Quillon opened its Porto office.", [SOURCE]) < score(
        "Quillon opened its main office.", [SOURCE]
    )


def test_words_scattered_over_a_long_page_count_for_less():
    words = ["brokers", "replicate", "partitions", "synchronously"]
    padding = " lorem" * 200 + " "
    claim = "Partitions replicate synchronously between brokers."
    assert score(claim, [padding.join(words)]) < THRESHOLD < score(claim, [" ".join(words) + padding])


def test_passages_support_a_claim_together():
    claim = "Quillon encrypts backups and rotates signing keys."
    passages = ["Quillon encrypts all backups.", "It rotates its signing keys."]
    assert score(claim, passages) > max(THRESHOLD, *(score(claim, [each]) for each in passages))


@pytest.mark.parametrize(
    ("source", "faithful", "unrelated"),
    [
        ("该公司去年在上海开设了新的研发中心。", "公司在上海开设了研发中心。", "企鹅靠拥挤取暖。"),
        ("Компания открыла новый офис весной.", "Весной компания открыла офис.", "Пингвины живут на юге."),
    ],
)
def test_other_scripts_are_compared_too(source, faithful, unrelated):
    assert score(unrelated, [source]) < THRESHOLD < score(faithful, [source])


@pytest.mark.parametrize(
    ("claim", "passages"), [("", [SOURCE]), ("...", ["..."]), ("It rains.", []), ("It rains.", [" "])]
)
def test_nothing_to_compare_scores_zero(claim, passages):
    assert score(claim, passages) == 0


@pytest.mark.parametrize("claim", ["It is what it is.", "It may often\nhelp.", "Prices START at $5 (net)."])
def test_a_copy_passes_whatever_the_model_says(claim):
    source = f"First things first. {' '.join(claim.lower().split())} That is all."
    assert score(claim, [source]) > THRESHOLD
    assert fitted_weights()["nli"].score(signals(claim, [source], lambda *_: -20.0)) > THRESHOLD


def test_part_of_a_word_is_no_copy():
    assert score("Safe.", ["Unsafe."]) < THRESHOLD


def test_a_model_that_rules_a_claim_out_outweighs_any_overlap():
    def scored(log_odds):
        found = signals("In 2021 Quillon opened its Lisbon office.", [SOURCE], lambda *_: log_odds)
        return fitted_weights()["nli"].score(found)

    assert scored(-8.0) < THRESHOLD < scored(6.0)


def test_every_signal_has_a_weight():
    for mode, entailment in [("overlap", None), ("nli", lambda *_: 0.0)]:
        assert signals("It rains.", [SOURCE], entailment).keys() == {
            "copied",
            *fitted_weights()[mode].signals,
        }


@given(st.text(), st.lists(st.text(), max_size=3))
def test_any_text_scores_from_zero_to_one(claim, passages):
    assert 0 <= score(claim, passages) <= 1


@given(st.text().filter(lambda text: any(map(str.isalnum, text))), st.text())
def test_any_copy_passes(claim, other):
    assert score(claim, [f"{other}.\n{claim}\n.{other}"]) > THRESHOLD
