import pytest

from copydesk.checking import blocks, markdown
from copydesk.checking.claims import claims_in
from copydesk.checking.links import SourceSummary, match_reference
from copydesk.readers import read_document


def in_markdown(text):
    return [(claim.where, claim.statement) for claim in claims_in(markdown.blocks_of(text))]


def in_document(document, text=""):
    return [(claim.where, claim.statement) for claim in claims_in(blocks.blocks_of(document, text))]


def split(text):
    return [(where, each.text, *each.links) for where, each in in_markdown(text)]


def test_a_sentence_has_its_own_line_and_no_markup():
    text = "---\ntitle: T\n---\n# Plans\n\nThe **Team** plan\ncosts $49. It runs on `.NET` 8.\n\n    x = 1\n"

    assert split(text) == [("6", "The Team plan costs $49."), ("7", "It runs on .NET 8.")]


@pytest.mark.parametrize(
    "text",
    [
        "It costs $49.[^a] It is fast.\n\n[^a]: See https://a.example/p.",
        "It costs $49 [1]. It is fast.\n\n[1] https://a.example/p",
        "It costs $49 [1]. It is fast.\n\n## Sources\n\n1. Prices, <https://a.example/p>",
        "It [costs](https://a.example/p) $49. It is fast.",
        "It [costs][p] $49. It is fast.\n\n[p]: https://a.example/p",
        "It costs $49. [[1]](https://a.example/p) It is fast.",
        "It costs $49 ([source](https://a.example/p)). It is fast.",
        "It costs $49 (https://a.example/p). It is fast.",
    ],
)
def test_a_citation_goes_to_its_sentence_however_it_is_written(text):
    assert split(text) == [("1", "It costs $49.", "https://a.example/p"), ("1", "It is fast.")]


def test_a_table_cell_is_a_claim_about_its_row_and_column():
    text = "## 2.1 Prices\n\n| Plan | Cost | Seats |\n|---|---|---|\n| Team | $49 | - |\n| Pro | $99 | 20 |\n"

    assert split(text) == [("5", "Team, Cost: $49"), ("6", "Pro, Cost: $99"), ("6", "Pro, Seats: 20")]


@pytest.mark.parametrize(
    ("above", "corner"), [("", "Halden, $ million"), ("Results ($ in millions, except per share):", "")]
)
def test_a_cell_takes_the_scale_that_its_table_gives_once(above, corner):
    rows = "| Net sales | 14,694 |\n| Earnings per share | $0.71 |\n| Margin | 9% |\n"

    assert [text for _, text in split(f"{above}\n\n| {corner} | 2031 |\n|---|---|\n{rows}")] == [
        "Net sales, 2031: $14,694 million",
        "Earnings per share, 2031: $0.71",
        "Margin, 2031: 9%",
    ]


def test_a_page_gives_lines_and_links_too():
    html = (
        "<h1>Plans</h1>\n<p>It is fast.</p>\n<p>It costs $49 <a href='https://a.example/p'>a month</a>.</p>"
    )

    found = [
        (w, each.text, *each.links) for w, each in in_document(read_document("a.html", html.encode()), html)
    ]

    assert found == [("2", "It is fast."), ("3", "It costs $49 a month.", "https://a.example/p")]


def cited(text):
    return [(each.text, *each.links, *each.broken) for _, each in in_markdown(text)]


LIST = "\n\n## References\n\n1. https://a.example\n2. [Study](b.md)\n3. c.pdf\n"
A = "https://a.example"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is red. It is fast. [1]", [("It is red.", A), ("It is fast.", A)]),
        (
            "It is red[2]. It is old. It is fast[1].",
            [("It is red.", "b.md"), ("It is old.", A), ("It is fast.", A)],
        ),
        ("It is red [1] at night. It is fast.", [("It is red at night.", A), ("It is fast.",)]),
        ("It is red.\n\nIt is fast [1].", [("It is red.",), ("It is fast.", A)]),
        ("It is red [1-3].", [("It is red.", A, "b.md", "c.pdf")]),
        ("It is red [1], [3, p. 4].", [("It is red.", A, "c.pdf")]),
        ("It is red ([Source][2]).", [("It is red.", "b.md")]),
        ("It is red.\n\nSource: [2]", [("It is red.", "b.md")]),
        ("It calls `f(a[1])` or g().", [("It calls f(a[1]) or g().",)]),
        ("It is red [7].", [("It is red.", "It cites [7], which is not in the document's references.")]),
        ("| Plan | Cost | Source |\n|-|-|-|\n| Team | $4 | [3] |", [("Team, Cost: $4", "c.pdf")]),
    ],
)
def test_a_mark_stands_for_its_sentence_and_one_that_closes_a_paragraph_for_those_before(text, expected):
    assert cited(text + LIST) == expected


WORKS = """

**Works cited**

Müller, K., and Ray, T. (2021). Depot sizes. https://a.example

Ray, T. (2021). Van fleets. Fleet Review, 12(3), 4-9.
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It has 14 depots (Müller & Ray, 2021).", ("It has 14 depots.", A)),
        ("It has 14 depots (see Muller et al. 2021, p. 4).", ("It has 14 depots.", A)),
        ("Müller and Ray (2021) count 14 depots.", ("Müller and Ray count 14 depots.", A)),
        (
            "It has vans (Ray 2021).",
            ("It has vans.", "described:Ray, T. (2021). Van fleets. Fleet Review, 12(3), 4-9."),
        ),
        (
            "It has vans (Ray, 2019).",
            ("It has vans.", "It cites Ray (2019), which is not in the document's references."),
        ),
        ("It has vans (March 2021).", ("It has vans (March 2021).",)),
        ("It runs Quillon (2019) on vans.", ("It runs Quillon (2019) on vans.",)),
    ],
)
def test_an_author_and_a_year_lead_to_their_entry(text, expected):
    assert cited(text + WORKS) == [expected]


def test_labels_and_references_are_no_claims_and_what_follows_them_is():
    text = """# B2B results for 2024

Date: 3 March 2025

**Key points**

- **Links:**
  - Docs: <https://a.example/docs>
  - [The handbook](https://a.example/book)
- **Price:** $49 a month

Table 2: Prices by plan

## Sales rose 12%

## Sources

1. https://a.example

## Appendix

It has 14 depots.[^a]

[^a]: Two of them were closed in May.
"""

    assert [each for each, *_ in cited(text)] == [
        "Price: $49 a month",
        "Sales rose 12%",
        "It has 14 depots.",
        "Two of them were closed in May.",
    ]


@pytest.mark.parametrize(
    ("reference", "meant"),
    [
        ("Ray, T. (2021). Van fleets. Fleet Review, 12(3), 4-9.", ["vans.pdf"]),
        ("Ray (2021)", ["vans.pdf"]),
        ("Okoro (2020)", ["okoro2020.pdf"]),
        ("Brindle annual report 2023, p. 12", ["brindle-annual-report-2023.pdf"]),
        ("Brindle annual report 2019", []),
        ("Brindle annual report", []),
        ("Lind, P. (2021). Tomato growing.", []),
    ],
)
def test_a_reference_with_no_address_means_the_one_source_that_fits(reference, meant):
    covers = [
        SourceSummary("vans.pdf", ("vans", "Van fleets"), "By T. Ray, May 2021"),
        SourceSummary("okoro2020.pdf", ("okoro2020",)),
        *(
            SourceSummary(f"brindle-annual-report-{y}.pdf", (f"brindle-annual-report-{y}",))
            for y in (2023, 2024)
        ),
    ]

    assert match_reference(reference, covers) == meant


def test_a_very_long_footnote_mark_is_refused_with_the_limit():
    with pytest.raises(ValueError, match="longer than the limit"):
        [*in_markdown(f"The price is $5.[^{'a' * 200_000}]\n")]
