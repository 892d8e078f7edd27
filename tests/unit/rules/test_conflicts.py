import pytest

from copydesk.rules import figure_conflict
from tests.unit.rules.disputes import PAIRS, PARAPHRASED_PAIRS, SUBJECTS, excerpt, pairs

CITED = excerpt("Press release :: Norvane has 120 employees.")
CLAIM = CITED.passage.text


def raised(pair, subjects=SUBJECTS):
    return figure_conflict(pair.claim, [pair.cited], pair.other, subjects=subjects) is not None


@pytest.mark.parametrize("subjects", [SUBJECTS, ()])
@pytest.mark.parametrize("pair", list(pairs(PAIRS)), ids=lambda pair: pair.other.passage.text)
def test_only_another_value_for_the_same_thing_conflicts(pair, subjects):
    assert raised(pair, subjects) == pair.conflicts


def test_nine_in_ten_paraphrased_conflicts_are_found():
    planted = [pair for pair in pairs(PARAPHRASED_PAIRS) if pair.conflicts]
    assert sum(map(raised, planted)) >= 0.9 * len(planted)


def test_at_most_one_in_twenty_near_misses_is_raised():
    near = [pair for pair in pairs(PARAPHRASED_PAIRS) if not pair.conflicts]
    assert sum(map(raised, near)) <= 0.05 * len(near)


@pytest.mark.parametrize(
    ("claim", "other", "conflicts"),
    [
        ("A cluster needs at least 3 nodes.", "A cluster requires a minimum of five nodes.", True),
        ("Norvane has at least 30 employees.", "Norvane has 50 employees.", False),
    ],
)
def test_a_bound_conflicts_only_with_another_bound(claim, other, conflicts):
    found = figure_conflict(claim, [excerpt(f"Docs :: {claim}")], excerpt(f"Guide :: {other}"))
    assert (found is not None) == conflicts


def test_the_sentence_shows_both_values_and_the_other_source():
    conflict = figure_conflict(CLAIM, [CITED], excerpt("Filing :: Norvane has 85 employees."))
    assert conflict == "The claim says “120 employees”, but “Filing” says “85 employees”."


def test_a_source_does_not_conflict_with_itself_or_its_copy():
    line = "Filing :: Norvane has 85 employees."
    assert figure_conflict(CLAIM, [CITED], excerpt(line, sha256=CITED.source.sha256)) is None
    assert figure_conflict(CLAIM, [CITED], excerpt(line, copy_of=CITED.source.sha256)) is None


@pytest.mark.parametrize(("folder", "conflicts"), [("norvane", True), ("quillon", False)])
def test_the_subject_may_be_named_only_in_the_address(folder, conflicts):
    other = excerpt("About :: We have 85 employees.", uri=f"docs/{folder}/about.md")
    assert (figure_conflict(CLAIM, [CITED], other, subjects=SUBJECTS) is not None) == conflicts
