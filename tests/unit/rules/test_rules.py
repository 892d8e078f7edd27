from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.readers import read_document
from copydesk.rules import Evidence, breaches, examine
from copydesk.text import sentences
from tests.unit.rules.planted import CASES
from tests.unit.rules.sources import excerpts


def evidence(source, context=""):
    """A source of the form `Name: value | Name: value` is read as a table's row."""
    fields = [field.split(": ", 1) for field in source.split(" | ")]
    if len(fields) < 2 or any(len(field) < 2 for field in fields):
        return Evidence(source, context)
    names, values = ("|".join(column) for column in zip(*fields, strict=True))
    [row] = read_document("table.md", f"|{names}|\n{'|-' * len(fields)}|\n|{values}|".encode()).passages
    return Evidence(row.text, context, row.table, row.row)


def broken(claim, source, context="", **options):
    return [breach.rule for breach in breaches(claim, [evidence(source, context)], **options)]


@pytest.mark.parametrize("case", [case for case in CASES if case.rule], ids=lambda case: case.claim)
def test_a_planted_error_breaks_its_rule(case):
    assert case.rule in broken(case.claim, case.source)


@pytest.mark.parametrize("case", [case for case in CASES if not case.rule], ids=lambda case: case.claim)
def test_a_faithful_claim_breaks_no_rule(case):
    assert broken(case.claim, case.source) == []


@pytest.mark.parametrize(
    ("claim", "source", "ours", "theirs"),
    [
        ("It costs $59.", "It has 60 seats and costs $49.", "$59", "$49"),
        (
            "It has nine engineers.",
            "It has 8 desks and seven engineers.",
            "nine engineers",
            "seven engineers",
        ),
        ("It ended on March 4, 2024.", "It ran from 1 May 2020 to 3 March 2024.", "March 4", "3 March 2024"),
        ("Version 2.10.4 is out.", "After 1.9.0 came 2.10.3.", "2.10.4", "2.10.3"),
        ('She said "a proven success".', 'She said "too early".', "a proven success", "too early"),
        ("See https://example.com/b.", "See https://example.com/a.", "example.com/b", "example.com/a"),
        ("Revenue is $5m.", "Firm: A | Revenue ($m): 4.5", "$5m", "4.5"),
    ],
)
def test_a_message_shows_both_values(claim, source, ours, theirs):
    [breach] = breaches(claim, [evidence(source)])
    assert ours in breach.message
    assert theirs in breach.message


def test_a_year_or_version_in_the_context_counts_as_stated():
    claim, source = "In 2024, version 2.10 shipped on March 3, 2024.", "It shipped on March 3."
    assert broken(claim, source, "Release 2.10 notes\n2024-03-05") == []
    assert set(broken(claim, source)) == {"date", "version"}


def test_a_long_source_gives_the_same_answers_as_a_short_one():
    padding = "\nThe rest of the page is about other things." * 100
    english = [case for case in CASES if case.source.isascii() and " the " in case.source]
    assert len(english) > 100
    for case in english:
        assert broken(case.claim, case.source + padding) == broken(case.claim, case.source), case.claim


def test_a_claim_with_too_many_figures_is_refused_unless_it_is_a_copy():
    series = "The series is " + ", ".join(map(str, range(101))) + "."
    [breach] = breaches(series, [Evidence("It is long.")])
    assert "the limit is 100" in breach.message
    assert broken(series, series) == []


def test_a_page_number_backs_no_figure():
    assert broken("It has 4 offices.", "It has offices.", "Report\npage 4") == ["figure"]


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The dose triples the risk.", "The risk is multiplied by three."),
        ("Pro is twice the price.", "Team costs $49 and Pro $98."),
        ("Invoices are payable within 30 days.", "Invoices are payable net 30."),
        ("It has two regions.", "It runs in Leeds and in York."),
        (
            "Sales were $5 million in Q3 2023.",
            "Sales were $5 million in the three months ended July 1, 2023.",
        ),
    ],
)
def test_numbers_in_words_and_steps_of_inference_break_no_rule(claim, source):
    assert broken(claim, source) == []


def test_a_sign_for_times_between_two_figures_is_not_the_first_ones_unit():
    assert broken("It holds 100 million vectors.", "Memory is 100M × 768 × 4 bytes.") == []
    assert broken("It is 3 times as fast.", "It is 3× faster on 2 nodes.") == []


def test_a_number_in_words_that_the_evidence_lacks_is_a_doubt():
    [doubt] = examine("It has two regions.", [Evidence("It runs in Leeds and in York.")]).doubts
    assert (doubt.rule, doubt.missing) == ("figure", "two regions")


def test_a_claim_may_repeat_the_figures_of_the_request():
    assert broken("It suits a team of 25.", "It suits teams.", given="We are 25 people.") == []
    assert broken("It suits a team of 25.", "It suits teams.") == ["figure"]


def test_figures_may_come_from_different_passages():
    assert (
        breaches("It costs $49 for 5 seats.", [Evidence("It costs $49."), Evidence("It has 5 seats.")]) == []
    )


def test_a_slice_that_cuts_a_figure_short_is_not_a_copy():
    assert broken("Norvane raised $4", "Norvane raised $4 million.") == ["figure"]


@pytest.mark.parametrize(
    ("language", "claim", "faithful"),
    [
        ("de", "Der Tarif kostet 1.234,50 $ pro Monat.", True),
        ("de", "Der Tarif kostet 1.234,50 $ pro Jahr.", False),
        ("German", "Sie hat 1.500 Kunden und sieben Ingenieure.", True),
        ("de-AT", "Sie hat acht Ingenieure.", False),
        ("de", "Sie hat 1,5 Kunden.", False),
        ("de", "Am 3. März 2024 erhielt sie rund 4,5 Millionen US-Dollar.", True),
        ("de", "Sie erhielt 4,5 Milliarden Dollar.", False),
        ("fr", "Elle a levé 4,5 millions de dollars le 3 mars 2024 et compte 1 500 clients.", True),
        ("es", "Recaudó 4,5 millones de dólares el 3 de marzo de 2024.", True),
        ("es", "Recaudó el dinero el 3 de mayo de 2024.", False),
        ("ja", "2024年3月3日に450万ドルを調達した。", True),
        ("ja", "45万ドルを調達した。", False),
        ("zh", "该公司融资450万美元，有七名工程师。", True),
        ("ru", "Компания привлекла 4,5 млн долларов 3 марта 2024 года.", True),
        ("no such language", "It has 1,500 customers.", True),
    ],
)
def test_a_claim_is_read_in_its_own_language(language, claim, faithful):
    source = (
        "The plan costs $1,234.50 a month. It has 1,500 customers and seven engineers. "
        "It raised $4.5 million on March 3, 2024."
    )
    assert (broken(claim, source, language=language) == []) == faithful


PIECES = sorted({word for case in CASES for word in f"{case.source} {case.claim}".split()})
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=40).map(" ".join)


@given(TEXTS, st.sampled_from(["en", "de", "fr", "ja"]))
def test_a_sentence_copied_from_its_evidence_breaks_no_rule(source, language):
    for sentence in sentences(source):
        assert broken(sentence, source, language=language) == []


@given(st.integers(3, 10**9), st.integers(1, 10**6), st.sampled_from(["${:,}", "{} ms", "{:,} users", "{}%"]))
def test_any_changed_value_is_caught(value, change, spelling):
    source = f"The count was {spelling.format(value)}."
    assert broken(f"It came to {spelling.format(value)}.", source) == []
    assert broken(f"It came to {spelling.format(value + change)}.", source) != []


@pytest.mark.parametrize(
    ("claim", "passage"),
    [
        ("It answers in 50–100ms.", "Specs\n50-100ms latency"),
        ("It serves 300 queries a second.", "Each unit serves\n300 queries a second"),
        ("Support is 24/7.", "On-call: 24/7/365"),
    ],
)
def test_a_figure_is_found_at_the_start_of_a_line_and_within_an_idiom(claim, passage):
    assert breaches(claim, [Evidence(passage)]) == []


def test_the_year_in_which_a_page_was_updated_counts_as_stated():
    [page] = excerpts("The gateway is in production.", updated=date(2024, 3, 13))

    assert breaches("The gateway was in production in 2024.", [Evidence.of(page)]) == []
    assert breaches("The gateway was in production in 2025.", [Evidence.of(page)]) != []
