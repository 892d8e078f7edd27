"""Headings that are only styled text, and the title, date and kind that a cover gives."""

from datetime import date

import pytest

from copydesk_librarian.source_kinds import kind_of
from tests.unit.readers.samples import located, pdf, put, read


def page(*lines, title=""):
    """A line that starts with `*` is bold."""
    styled = (
        f'<span style="font-weight:700">{line[1:]}</span>' if line[0] == "*" else line for line in lines
    )
    return f"<title>{title}</title>" + "".join(f"<div>{line}</div>" for line in styled)


def locators(*lines):
    return [locator for locator, _ in located("a.html", page(*lines))]


def test_parts_items_and_notes_nest():
    assert locators(
        "*PART II",
        "*Item 8.Financial Statements",
        "*Notes to the Financial Statements",
        "*Note 3 – Leases",
        "We lease vans.",
        "*4. Debt",
        "*Bonds",
        "We owe little.",
        "*Item 9. Other Information",
        "There is none.",
    )[-3:] == [
        "PART II > Item 8. Financial Statements > Note 3 – Leases",
        "PART II > Item 8. Financial Statements > Note 4. Debt > Bonds",
        "PART II > Item 9. Other Information",
    ]


def test_a_heading_set_out_in_a_table_is_a_heading():
    heading = "<table><tr><td><td><tr><td><b>Item 2.</b><td><b>Properties</b></table>"
    assert located("a.html", f"{heading}<p>We own nine.") == [("Item 2. Properties", "We own nine.")]


@pytest.mark.parametrize(
    "line",
    [
        "Article 5 shall apply to lockers.",
        "Item 7 of this report has more",
        "Note 1: Prices exclude tax.",
        "Section 4 Operators must register",
        "Item 1. Business ........ 4",
    ],
)
def test_a_mention_is_no_heading(line):
    assert set(locators(line, "The rest follows.")) == {""}


def test_an_act_is_located_by_recital_article_and_paragraph():
    recital = "<table><tr><td><p>({})</p><td><p>Lockers matter.</p></table>"
    assert locators(
        "Whereas:",
        recital.format(1),
        recital.format(2),
        "HAVE ADOPTED THIS REGULATION:",
        "CHAPTER I",
        "General rules",
        "Article 1",
        "Scope",
        "1. It covers lockers.",
        "2. It covers no homes.",
    )[1:] == [
        "recital 1",
        "recital 2",
        "",
        "CHAPTER I General rules > Article 1 Scope > Article 1(1)",
        "CHAPTER I General rules > Article 1 Scope > Article 1(2)",
    ]


def test_a_contract_is_located_by_clause_and_section():
    assert locators("*7. Payment", "7.1 Fees are due monthly.", "7.2 Late fees bear interest.") == [
        "7. Payment > clause 7.1",
        "7. Payment > clause 7.2",
    ]
    assert locators("ARTICLE II", "LOANS", "Section 2.01 Commitments. Each lender lends.") == [
        "ARTICLE II LOANS > Section 2.01 Commitments"
    ]


def test_statements_after_the_last_item_are_not_located_in_it():
    found = locators("*Item 16. Summary", "None.", "*INDEX TO FINANCIAL STATEMENTS", "They follow.")
    assert found == ["Item 16. Summary", "INDEX TO FINANCIAL STATEMENTS"]


COVER = [
    "SECURITIES AND EXCHANGE COMMISSION",
    "FORM 10-Q",
    "For the quarterly period ended May 2, 2031",
    "Tarn Freight",
    "(Exact name of registrant as specified in its charter)",
    "The registrant has duly caused this report to be signed.",
    "Date: June 9, 2031",
]


@pytest.mark.parametrize("declared", ["", "0000012345-31-000007", "tarn-20310502", "report.htm"])
@pytest.mark.parametrize("suffix", ["html", "pdf"])
def test_a_cover_gives_the_title_the_date_and_the_kind(declared, suffix):
    drawn = "".join(put(72, 700 - 40 * at, line) for at, line in enumerate(COVER))
    content = (
        pdf(drawn, trailer=f"/Info<</Title({declared})>>")
        if suffix == "pdf"
        else page(*COVER, title=declared)
    )
    document = read(f"a.{suffix}", content)
    assert document.title == "Tarn Freight Form 10-Q for the quarterly period ended May 2, 2031"
    assert (document.published, kind_of("a", document)) == (date(2031, 6, 9), "filing")


def test_the_tags_name_a_filing():
    facts = {
        "DocumentType": "20-F",
        "EntityRegistrantName": "Tarn plc",
        "DocumentPeriodEndDate": "May 2, 2031",
    }
    lines = [f'<ix:nonNumeric name="dei:{name}">{value}</ix:nonNumeric>' for name, value in facts.items()]
    assert read("a.html", page(*lines, title="t-20310502")).title == "Tarn plc Form 20-F for May 2, 2031"


def test_an_act_is_named_and_dated_by_its_opening():
    lines = [
        "DIRECTIVE 2031/7 OF THE COUNCIL",
        "of 3 March 2031",
        "on lockers (Locker Directive)",
        "It binds.",
    ]
    document = read("a.html", page(*lines, title="L_1.xml"))
    assert document.title == "DIRECTIVE 2031/7 OF THE COUNCIL (Locker Directive)"
    assert (document.published, kind_of("a", document)) == (date(2031, 3, 3), "regulation")


def test_a_press_release_is_dated_by_its_dateline():
    document = read("a.pdf", pdf(put(72, 700, "Oslo, Norway, March 3, 2031 - Tarn today reported a profit.")))
    assert (document.published, kind_of("a", document)) == (date(2031, 3, 3), "press release")


def test_a_real_title_stays_and_prose_about_a_form_is_no_cover():
    assert read("a.html", page(*COVER, title="Tarn's spring quarter")).title == "Tarn's spring quarter"
    document = read("a.html", page("Tarn filed its Form 10-K late.", "It is sorry."))
    assert (document.title, document.published) == ("", None)


def test_large_type_makes_a_heading_that_ends_a_bold_one():
    page = (
        "<p><b>Item 8. Statements</b></p><p><b>Audit matters</b></p><p>None arose in the year.</p>"
        '<p><span style="font-size:22pt;font-weight:400">Balance sheets</span></p><p>Cash was $4.</p>'
    )

    assert read("a.html", page).passages[-1].locator == "Item 8. Statements > Balance sheets"
