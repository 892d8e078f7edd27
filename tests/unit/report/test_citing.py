from copydesk.contracts.report import ReportBlock
from copydesk.report import charts, files
from tests.unit.report.samples import block, citation, claim, report, source


def laid_out(claims, *blocks):
    sources = (source(1), source(2, "https://quillon.example.com/docs", "Quillon docs"))
    return report(claims=tuple(claims), blocks=blocks, sources=sources, review=(), suggestions=())


def test_a_page_is_one_reference_however_many_of_its_places_are_cited():
    places = [citation(n, locator=at) for n, at in ((1, "Plans"), (2, "Limits"), (1, "Tax"), (2, "Regions"))]

    page = files.render(laid_out([claim(1, "It is so.", *places)], block("paragraph", 1)), "md").decode()

    assert "It is so. [1][2]\n" in page and "Regions" not in page
    assert "1. *Larkspur pricing*. <" in page and "\n2. *Quillon docs*. <" in page and "\n3. " not in page


def test_a_reference_sets_a_pages_title_apart_from_its_site():
    sources = (source(1, "https://quillon.example.com/docs", "Limits | Quillon docs"),)
    made = report(
        claims=(claim(1, "It is so.", citation()),),
        blocks=(block("paragraph", 1),),
        sources=sources,
        review=(),
        suggestions=(),
    )

    assert "1. *Limits*, Quillon docs. <" in files.render(made, "md").decode()


def test_a_doubtful_cell_is_marked_in_its_chart_and_a_label_stays_text():
    texts = ["Plan", "Price", "<b>$x$</b>", "$41", "Pro", "$99"]
    claims = [
        claim(n, text, citation(), status="disputed" if n == 6 else "supported")
        for n, text in enumerate(texts, 1)
    ]
    drawn = ReportBlock(
        kind="chart", claims=tuple(each.id for each in claims), columns=2, form="bars", values=(41, 99)
    )
    made = laid_out([claim(7, "Prices"), *claims], block("caption", 7), drawn)

    [chart] = files.compose(made, "html", publish=False)[0].charts

    svg = charts.svg(chart)
    assert [each.doubt for each in chart.marks] == ["", "DISPUTED"]
    assert svg.count(charts.DOUBT_FILL) == 1 and ">DISPUTED<" in svg and "&lt;b&gt;$x$&lt;/b&gt;" in svg


def test_a_table_of_one_column_is_rendered_with_its_marks():
    cells = [claim(1, "Plan", kind="prose"), claim(2, "Team", citation()), claim(3, "Pro", citation(2))]

    page = files.render(laid_out(cells, block("table", 1, 2, 3, columns=1)), "md").decode()

    assert "| Plan |\n| --- |\n| Team [1] |\n| Pro [2] |\n" in page


def test_reasoning_from_its_own_paragraph_repeats_no_mark_but_the_verdict_and_a_figure_do():
    claims = [
        claim(1, "Choose it.", citation(), kind="analysis"),
        claim(2, "It is safe.", citation(), kind="analysis"),
        claim(3, "Quillon has backups.", citation(2)),
        claim(4, "That is $588 a year.", citation(2), citation(), kind="analysis"),
        claim(5, "Larkspur has backups.", citation()),
    ]

    made = laid_out(claims, block("paragraph", 1), block("paragraph", 2, 3, 4, 5))

    page = files.render(made, "md").decode()
    assert "Choose it. [1]\n\nIt is safe. Quillon has backups. [2] That is $588 a year. [1][2] Lark" in page


def test_a_cell_that_compares_two_subjects_cites_both():
    texts = ["Point", "Best", "Price"]
    claims = [claim(n, text, kind="prose") for n, text in enumerate(texts, 1)]
    claims.append(claim(4, "Quillon", citation(), citation(2), kind="analysis"))

    made = laid_out(claims, block("table", 1, 2, 3, 4, columns=2))

    assert "| Price | Quillon [1][2] |" in files.render(made, "md").decode()


def test_an_estimate_cites_the_worksheet_and_its_line_cites_the_rates():
    beneath = citation().model_copy(update={"indirect": True})
    claims = [
        claim(1, "Budget about $500.", beneath, kind="analysis", basis=("p1.c3",)),
        claim(2, "Cost", kind="prose"),
        claim(3, "A year is $492.", citation(), kind="analysis", calculations=("Year: $41 × 12 = $492",)),
    ]
    made = laid_out(claims, block("paragraph", 1), block("heading", 2, level=2), block("paragraph", 3))

    page = files.render(made, "md").decode()

    assert "Budget about $500. [calc. 1]\n" in page and "A year is $492. [calc. 1]\n" in page
    assert "1. Year: $41 × 12 = $492 [1]\n" in page
    assert "## References\n\n1. *Larkspur pricing*" in page


def test_a_passage_that_is_for_the_rest_of_a_sentence_stays_beside_it():
    other = citation(2).model_copy(update={"quote": "Logs are billed apart."})
    text, year = "A year is $492, without logs.", ("Year: $41 × 12 = $492",)
    made = laid_out(
        [claim(1, text, other, citation(), kind="analysis", calculations=year)], block("paragraph", 1)
    )

    page = files.render(made, "md").decode()

    assert "without logs. [1][calc. 1]\n" in page and "= $492 [2]\n" in page


def test_a_figure_that_only_has_a_results_digits_cites_no_line_and_has_none_printed():
    def resting(number, text, *citations, **more):
        return claim(number, text, *citations, kind="analysis", basis=("p1.c1", "p1.c2"), **more)

    claims = [
        claim(1, "Storage is $2.", citation(), kind="analysis", calculations=("Storage: $41 ÷ 20 = $2",)),
        claim(2, "That is 15 seats.", citation(), kind="analysis", calculations=("5 × 3 = 15",)),
        resting(3, "Test it in week 2."),
        resting(4, "It allows 15 logins, at $492 a year.", calculations=("Year: $41 × 12 = $492",)),
        resting(5, "So storage is about $2."),
    ]

    page = files.render(laid_out(claims, block("list", 1, 2, 3, 4, 5)), "md").decode()

    assert "- Test it in week 2.\n" in page and "- So storage is about $2. [calc. 1]\n" in page
    assert "5 × 3" not in page


def test_a_side_figure_that_uses_an_assumption_cites_its_line_and_not_the_vendor():
    worked = {"kind": "analysis", "calculations": ("$41 × 30 ÷ $41 = 30 seats",), "basis": ("p1.c1",)}
    claims = [
        claim(1, "I assume 30 people.", kind="assumption"),
        claim(2, "That is 30 seats", citation(), **worked),
    ]

    page = files.render(laid_out(claims, block("paragraph", 1, 2)), "md").decode()

    assert "That is 30 seats [calc. 1]\n" in page
    assert "1. $41 × 30 ÷ $41 = 30 seats [1]\n" in page


def test_a_heading_has_no_marks():
    claims = [claim(1, "It is dear", citation()), claim(2, "It costs $41.", citation())]

    page = files.render(laid_out(claims, block("heading", 1, level=2), block("paragraph", 2)), "md").decode()

    assert "## It is dear\n\nIt costs $41. [1]\n" in page


def test_a_price_is_printed_though_it_has_no_name_and_a_side_figure_is_not():
    claims = [
        claim(1, "A year is $492.", citation(), kind="analysis", calculations=("Year: $41 × 12 = $492",)),
        claim(2, "Two are $984.", citation(), kind="analysis", calculations=("$41 × 24 = $984",)),
        claim(3, "That is 15 seats.", citation(), kind="analysis", calculations=("5 × 3 = 15 seats",)),
    ]

    page = files.render(laid_out(claims, block("paragraph", 1, 2, 3)), "md").decode()

    assert "Two are $984. [calc. 2] That is 15 seats. [1]" in page and "5 × 3" not in page


def test_a_table_full_of_arithmetic_is_marked_once():
    cells = [claim(1, "Seats", kind="prose"), claim(2, "Price", kind="prose")]
    for seats in range(1, 6):
        total, at = f"${41 * seats}", 2 * seats
        worked = claim(at + 2, total, citation(), kind="analysis", calculations=(f"$41 × {seats} = {total}",))
        cells += [claim(at + 1, str(seats), kind="prose"), worked]

    page = files.render(laid_out(cells, block("worksheet", *range(1, 13), columns=2)), "md").decode()

    assert "| Seats [calc. 1–5] | Price |" in page and "| 2 | $82 |" in page


def test_a_conclusion_from_many_pages_shows_one_of_each_subjects():
    sources = tuple(
        source(n, f"https://{owner}.example.com/{n}", f"Page {n}").model_copy(update={"owner": owner})
        for n, owner in enumerate(["larkspur", "larkspur", "larkspur", "quillon"], 1)
    )
    saving = claim(1, "It saves $588.", *map(citation, (1, 2, 3, 4)), kind="analysis")
    made = report(
        claims=(saving,), blocks=(block("paragraph", 1),), sources=sources, review=(), suggestions=()
    )

    page = files.render(made, "md").decode()

    assert "It saves $588. [1][2]\n" in page and "1. *Page 1*" in page and "2. *Page 4*" in page


def test_a_conclusion_is_marked_with_the_sources_its_author_named_and_an_aside_with_none():
    beneath = citation(2).model_copy(update={"indirect": True})
    claims = [
        claim(1, "Choose it.", citation(), beneath, kind="analysis"),
        claim(2, "Quillon has backups.", citation(2)),
        claim(3, "Version 2.6 will do.", citation(2), citation(), kind="analysis", unmarked=True),
        claim(4, "Budget $588.", beneath, kind="analysis"),
    ]

    page = files.render(laid_out(claims, block("paragraph", 1), block("paragraph", 2, 3, 4)), "md").decode()

    assert "Choose it. [1]\n\nQuillon has backups. [2] Version 2.6 will do. Budget $588. [2]\n" in page
