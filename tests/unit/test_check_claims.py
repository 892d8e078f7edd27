import io

import docx
import pytest

from copydesk.checking import blocks, markdown, reading
from copydesk.checking.claims import claims_in
from copydesk.checking.findings import results_with_no_source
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


def in_file(name, text, folder=None):
    data = text if isinstance(text, bytes) else text.encode()
    return [(each.text, *each.links, *each.broken) for each in reading.read(name, data, folder).claims]


@pytest.mark.parametrize(
    "text",
    [
        "It sold 4.5 million in 2024.<sup>1</sup> It has 9 m<sup>2</sup> of glass<sup>2,3</sup>.",
        "It sold 4.5 million in 2024<sup>1</sup>. It has 9 m<sup>2</sup> of glass.²⁻³",
        "It sold 4.5 million in 2024 (1). It has 9 m^2 of glass (2, 3).",
        "It sold 4.5 million in 2024.1 It has 9 m^2 of glass.2,3",
        "It sold 4.5 million in 2024 [1: 12]. It has 9 m^2 of glass [2]–[3].",
        "It sold 4.5 million in 2024 [cite: 1]. It has 9 m^2 of glass【2†L4-L9】【3†source】.",
    ],
)
def test_numbers_cite_in_the_documents_own_style_and_figures_stay(text):
    assert cited(text + LIST) == [
        ("It sold 4.5 million in 2024.", A),
        ("It has 9 m^2 of glass.", "b.md", "c.pdf"),
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "It runs Quillon 2.1 Pro at 3.2 GHz.",
        "It has three (3) doors.",
        "It needs (1) vans, (2) depots and (3) staff.",
    ],
)
def test_a_number_is_no_mark_where_the_document_cites_otherwise(sentence):
    assert cited(f"It is red [1].\n\n{sentence}{LIST}")[1] == (sentence,)


def test_a_decimal_stays_whole_among_bare_marks():
    text = "It is red.1 It runs Quillon 2.1 Pro at 3.2 GHz.2"

    assert cited(text + LIST)[1] == ("It runs Quillon 2.1 Pro at 3.2 GHz.", "b.md")


def test_raised_numbers_in_word_and_on_a_page_are_followed():
    word = docx.Document()
    word.add_paragraph("It is red.").add_run("2").font.superscript = True
    word.add_heading("References")
    word.add_paragraph("1. a.pdf")
    word.add_paragraph("2. b.pdf")
    word.save(saved := io.BytesIO())
    page = "<p>It is red.<sup><a href='#r2'>2</a></sup><h2>References</h2><ol><li>a.pdf<li>b.pdf</ol>"

    assert in_file("a.docx", saved.getvalue()) == in_file("a.html", page) == [("It is red.", "b.pdf")]


def test_a_mark_that_links_to_its_note_is_followed_whatever_its_number():
    page = """<p>It is red.<sup id=b><a href="#x">[n 1]</a></sup> It is fast.<sup><a href="#y">[1]</a></sup>
    <h2>Notes</h2><ol><li id=x><a href="#b">^</a> a.pdf</ol><h2>References</h2><ol><li id=y>b.pdf</ol>"""

    assert in_file("a.html", page) == [("It is red.", "a.pdf"), ("It is fast.", "b.pdf")]


def test_a_coauthor_is_not_taken_for_the_first_author_and_several_years_are_several_works():
    works = "\n\n## References\n\nVos, I., Eke, T. (2020). a.pdf\n\nVos, I. (2021a). b.pdf"
    works += "\n\nVos (2021b). c.pdf"

    assert cited(f"It is red (Vos, 2020, 2021a,b). It is old (Eke et al., 2020).{works}") == [
        ("It is red.", "a.pdf", "b.pdf", "c.pdf"),
        ("It is old.", "It cites Eke et al. (2020), which is not in the document's references."),
    ]


def test_a_raised_footnote_and_a_reference_of_the_same_number_are_told_apart():
    page = """<p>It is red.<sup>1</sup> It is fast [1].<p><sup>1</sup> a.pdf
    <h2>References</h2><p>[1] Ina Vos.<p>2021. Connected vans are faster."""

    assert in_file("a.html", page) == [
        ("It is red.", "a.pdf"),
        ("It is fast.", "described:Ina Vos. 2021. Connected vans are faster."),
    ]


def test_numbering_that_restarts_means_the_list_that_follows():
    text = "It is red.[1]\n\nSources:\n[1] a.pdf\n[2] c.pdf\n\n"
    text += "# Speed\n\nIt is fast.[1][2]\n\nSources:\n[1] b.pdf\n"

    assert cited(text) == [
        ("It is red.", "a.pdf"),
        ("It is fast.", "b.pdf", "It cites [2], which is not in the document's references."),
    ]


@pytest.mark.parametrize(
    "token",
    [
        " \ue200cite\ue202turn0search3\ue201",
        " citeturn2view0",
        " :contentReference[oaicite:0]{index=0}",
        "【4:0†source】",
        "[web:12]",
        '<span style="display:none">[^9]</span>',
    ],
)
def test_a_chat_exports_leftovers_are_neither_claims_nor_figures(token):
    assert cited(f"It is red.{token}") == [("It is red.",)]


@pytest.mark.parametrize(
    ("mark", "address"),
    [
        ("(doi:10.1000/a(1)b)", "https://doi.org/10.1000/a(1)b"),
        ("[arXiv:2101.00001v2]", "https://arxiv.org/pdf/2101.00001v2"),
        (f"([Fleet News]({A}))", A),
    ],
)
def test_an_address_in_brackets_is_a_citation(mark, address):
    assert cited(f"It is red {mark}.") == [("It is red.", address)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tex", "It is red~\\citep[p.~4]{vos:21, eke}. It is old \\cite{gone}.\n\\bibliography{works}"),
        ("a.md", "It is red [see @vos:21, p. 4; @eke]. It is old [@gone]."),
    ],
)
def test_a_key_leads_to_its_bibtex_entry(tmp_path, name, text):
    (tmp_path / "works.bib").write_text(
        '@book{vos:21, Author = {V{\\"o}s, I.}, title = {{Van} fleets}, year = 2021}\n'
        "@misc{eke, title = {Depots}, doi = {10.1000/x\\_1}}"
    )

    assert in_file(name, text, tmp_path) == [
        ("It is red.", "described:Vös, I. (2021). Van fleets.", "https://doi.org/10.1000/x_1"),
        ("It is old.", "It cites [@gone], which is not in the document's references."),
    ]


def test_a_bibtex_file_outside_the_documents_folder_is_not_opened(tmp_path):
    (tmp_path / "paper").mkdir()
    (tmp_path / "works.bib").write_text("@book{vos, title = {Private notes}}")

    [claim] = in_file("a.tex", "It is red \\cite{vos}.\\bibliography{../works}", tmp_path / "paper")

    assert "not in the document's references" in claim[1]


def test_text_in_components_and_html_is_checked_at_its_own_line():
    text = """+++
weight = 3
+++
{{< figure src="a.png" width="600" >}}
<Steps>
  <Step title="Vans">
      It has 14 vans.
  </Step>
</Steps>

<div>
<p>It has 3 depots.</p>
</div>
"""
    found = reading.read("a.mdx", text.encode()).claims

    assert [(each.where, each.text) for each in found] == [
        ("7", "It has 14 vans."),
        ("12", "It has 3 depots."),
    ]


@pytest.mark.parametrize(
    ("name", "text", "gap"),
    [
        ("a.md", "It is red." + LIST, "no citation of them was found"),
        ("a.tex", "It is red. \\input{results}", "It includes other files"),
    ],
)
def test_what_is_left_unchecked_fails_the_check(name, text, gap):
    result = results_with_no_source(reading.read(name, text.encode()))[-1]

    assert (result.finding, result.fails, gap in result.problem) == ("could_not_check", True, True)


@pytest.mark.parametrize(
    ("rows", "wrong"),
    [
        ("Vans 10 4; Cars 20 5; Total 35 9", ["The table's own figures add up to 30, not 35."]),
        (
            "Vans $1.2m 4; Cars $2.2m 5; Total_cost $4.4m 9",
            ["The table's own figures add up to 3.4m, not $4.4m."],
        ),
        ("Vans 10.4 -; Cars 20.4 5; Total 30.9 5", []),
        ("Vans 10 $4; Cars 20 $16; Total 30 $12", []),
        ("Sales 10 4; Profit 2 1; Total_assets 90 80", []),
        ("Vans 10 4; of_which_new 5 2; Cars 20 5; Less_scrapped 6 3; Total 24 6", []),
        ("A 10 1; B 20 2; Subtotal 30 3; C 10 4; D 40 5; Subtotal 50 9; Total 80 12", []),
    ],
)
def test_a_stated_total_is_added_up(rows, wrong):
    body = "".join(f"| {row.replace(' ', ' | ').replace('_', ' ')} |\n" for row in rows.split("; "))

    found = in_markdown(f"| | 2031 | 2030 |\n|-|-|-|\n{body}")

    assert [each.miscounted for _, each in found if each.miscounted] == wrong


def test_a_column_of_totals_is_added_up_too():
    found = in_markdown(
        "| | North | South | Total |\n|-|-|-|-|\n| Vans | 10 | 20 | 40 |\n| Cars | 5 | 6 | 11 |"
    )

    assert [each.text for _, each in found if each.miscounted] == ["Vans, Total: 40"]


def test_works_in_one_bracket_may_be_parted_by_commas():
    [(text, *links)] = cited("It has vans (Müller and Ray 2021, Ray 2021)." + WORKS)
    assert (text, links[0], len(links)) == ("It has vans.", A, 2)


def test_the_second_author_tells_two_works_of_one_name_and_year_apart():
    works = "\n\n## References\n\nAl Ray and Bo Lund. 2021. Vans. https://b.example\n\n"
    works += f"Cecily Ray and Di Holm. 2021. Depots. {A}"
    assert cited("Ray and Holm (2021) count 14 depots." + works) == [("Ray and Holm count 14 depots.", A)]


@pytest.mark.parametrize("name", ["[2101.00001] Depots of 2021 - Fleet Review", ""])
def test_the_title_of_a_page_that_a_chat_quotes_is_no_part_of_the_claim(name):
    address = f"{A}/p#:~:text=depots"
    assert cited(f"It has 14 depots ([{name}]({address})).") == [("It has 14 depots.", address)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('It met a "plateau" 1, and fell.', ('It met a "plateau", and fell.', A)),
        ("The **Red Van** 1 is new.", ("The Red Van is new.", A)),
        ("It has (in all) 2 depots.", ("It has (in all) 2 depots.",)),
        ("Its depots fell to 2, and rose.", ("Its depots fell to 2, and rose.",)),
        ("**Depots:** 2", ("Depots: 2",)),
    ],
)
def test_a_bare_mark_within_a_sentence_counts_only_after_a_closed_phrase(text, expected):
    assert cited(f"It is red.1 It is big.2\n\n{text}{LIST}")[-1] == expected


def test_a_sections_number_is_no_bare_mark():
    assert cited(f"It is red.1 It is big.2\n\n## 3.1 It has 14 depots{LIST}")[-1] == ("It has 14 depots",)


def test_a_list_of_references_may_have_a_remark_beside_its_name():
    text = f"It has vans (Ray 2021).\n\n**References:** (selected)\n\n- Ray (2021). Vans. {A}"
    assert cited(text) == [("It has vans.", A)]


def test_an_escaped_latex_address_is_plain():
    source = rb"\begin{document}It is red \cite{a}.\begin{thebibliography}{1}"
    source += rb"\bibitem{a} Ray. \url{https://a.example/van\_fleets}\end{thebibliography}\end{document}"
    assert reading.read("a.tex", source).claims[0].links == (f"{A}/van_fleets",)
