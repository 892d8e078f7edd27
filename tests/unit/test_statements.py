import pytest

from copydesk.readers import read_document
from copydesk.statements import in_document, in_markdown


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


def test_a_page_gives_lines_and_links_too():
    html = (
        "<h1>Plans</h1>\n<p>It is fast.</p>\n<p>It costs $49 <a href='https://a.example/p'>a month</a>.</p>"
    )

    found = [
        (w, each.text, *each.links) for w, each in in_document(read_document("a.html", html.encode()), html)
    ]

    assert found == [("2", "It is fast."), ("3", "It costs $49 a month.", "https://a.example/p")]
