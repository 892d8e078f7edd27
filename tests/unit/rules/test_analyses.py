"""What an analysis may take from the passages beneath its facts."""

from datetime import date

import pytest

from copydesk.contracts.context import SupportingClaim
from copydesk.contracts.draft import Claim
from copydesk.contracts.plan import Part
from copydesk.contracts.tasks import Brief
from copydesk.rules import Evidence, breaches
from copydesk.rules.claims import examine_claim
from tests.unit.rules.sources import excerpts

BRIEF = Brief(question="Is it liquid?", engine="claude", today=date(2032, 3, 1), words=200, given=())
FACT = SupportingClaim(id="p1.1", kind="fact", text="Cash stood at $412 million when the year closed.")
ROW = Evidence("Cash ($ in millions) | December 31, 2031: $412", about="Tarn Mills annual report")


def examined(text, kind="analysis"):
    claim = Claim(id="p1.2", kind=kind, text=text, basis=("p1.1",))
    part = Part(id="p1", title="Liquidity")
    return examine_claim(claim, cited=[], basis=[FACT], beneath=[ROW], brief=BRIEF, part=part)


@pytest.mark.parametrize("when", ["on December 31, 2031", "in 2031", "in FY2031"])
def test_a_date_that_only_the_passage_has_is_left_to_the_judge(when):
    assert not examined(f"So the mill was liquid {when}.").breaches


@pytest.mark.parametrize(
    ("when", "kind"), [("June 30, 2031", "analysis"), ("December 31, 2031", "judgement")]
)
def test_a_date_that_nothing_has_or_that_advice_brings_is_a_breach(when, kind):
    assert [each.rule for each in examined(f"Treat the mill as liquid on {when}.", kind).breaches] == ["date"]


@pytest.mark.parametrize(("kind", "rules"), [("analysis", []), ("judgement", []), ("fact", ["date"])])
def test_only_a_fact_needs_a_source_for_a_date_that_lies_ahead(kind, rules):
    assert [each.rule for each in examined("The loan is repaid in May 2033.", kind).breaches] == rules


def test_an_absence_may_bound_its_search_by_a_date_but_brings_no_figure():
    assert not examined("No change since May 2029 was found.", "absence").breaches
    assert examined("No reason for the 40% fall was found.", "absence").breaches


def test_a_claim_may_name_the_version_that_its_page_describes():
    cited = [*map(Evidence.of, excerpts("Tarn allows 64 queues.", version="3.1.x"))]

    assert not breaches("Tarn 3.1 allows 64 queues.", cited)
    assert breaches("Tarn 3.2 allows 64 queues.", cited)


@pytest.mark.parametrize(
    ("label", "text", "holds"),
    [
        ("Queues / Tarn 8", "64", True),
        ("Queues / Tarn 8.2", "Up to 64", True),
        ("Queues / Tarn 8", "65", False),
        ("Queues / Tarn 8", "8", False),
        ("Queues / 2029", "64", False),
    ],
)
def test_a_cell_answers_for_its_own_figure_and_its_period_but_not_for_a_labels_version(label, text, holds):
    [*_, row] = map(Evidence.of, excerpts("| Limit | 2031 |\n|---|---|\n| Queues | 64 |"))
    claim, part = Claim(id="p1.2", kind="fact", text=text, citations=("a:1",)), Part(id="p1", title="Limits")

    found = examine_claim(claim, cited=[row], basis=[], brief=BRIEF, part=part, block="table", label=label)

    assert (not found.breaches) == holds


@pytest.mark.parametrize(
    ("text", "for_the_judge"),
    [("Tarn 3.5 writes it.", True), ("Tarn 3.6 writes it.", False), ("It is $3.5.", False)],
)
def test_a_version_inside_an_identifier_is_left_to_the_judge(text, for_the_judge):
    claim = Claim(id="p1.2", kind="fact", text=text, citations=("a:1",))
    part, cited = Part(id="p1", title="Models", authored=True), [Evidence("Use tarn-3-5 to write it.")]

    [breach] = examine_claim(claim, cited=cited, basis=[], brief=BRIEF, part=part).breaches

    assert breach.in_words == for_the_judge


@pytest.mark.parametrize(
    ("figure", "stated", "for_the_judge"),
    [
        ("about 73%", "0.7318", True),
        ("73%", "0.7318", True),
        ("0.73", "0.7318", True),
        ("0.95", "95%", True),
        ("74%", "0.7318", False),
        ("7.3%", "0.7318", False),
        ("$0.73", "0.7318", False),
        ("73%", "$0.73", False),
        ("300%", "3", False),
    ],
)
def test_a_share_in_another_form_is_left_to_the_judge(figure, stated, for_the_judge):
    claim = Claim(id="p1.2", kind="fact", text=f"Its score is {figure}.", citations=("a:1",))
    part, cited = Part(id="p1", title="Scores", authored=True), [Evidence(f"It scored {stated} in all.")]

    [breach] = examine_claim(claim, cited=cited, basis=[], brief=BRIEF, part=part).breaches

    assert breach.in_words == for_the_judge
