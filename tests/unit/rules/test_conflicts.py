import pytest

from copydesk.rules import figure_conflict
from tests.unit.rules.disputes import MORE_PAIRS, PAIRS, SUBJECTS, UNSEEN_PAIRS, excerpt, pairs

CITED = excerpt("Press release :: Norvane has 120 employees.")
CLAIM = CITED.passage.text


def raised(pair, subjects=SUBJECTS):
    return figure_conflict(pair.claim, [pair.cited], pair.other, subjects=subjects) is not None


@pytest.mark.parametrize("subjects", [SUBJECTS, ()])
@pytest.mark.parametrize("pair", list(pairs(PAIRS)), ids=lambda pair: pair.other.passage.text)
def test_only_another_value_for_the_same_thing_conflicts(pair, subjects):
    assert raised(pair, subjects) == pair.conflicts


def test_nine_in_ten_paraphrased_conflicts_are_found():
    planted = [pair for lines in (MORE_PAIRS, UNSEEN_PAIRS) for pair in pairs(lines) if pair.conflicts]
    assert sum(map(raised, planted)) >= 0.9 * len(planted)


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
