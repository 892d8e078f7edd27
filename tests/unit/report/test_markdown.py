import random

import pytest
from markdown_it import MarkdownIt

from copydesk.report import files
from tests.unit.report import samples
from tests.unit.report.samples import citation, claim, report, source

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
FRAGMENTS = [
    *"\\`*_[]()<>!#|~&;:-+=$@.\"' \n\ta1é語",
    *(
        "](",
        "![",
        "<b>",
        "<!--",
        "&amp;",
        "&#60;",
        "1. ",
        "1) ",
        "```",
        "---",
        "[1]",
        "[1]: ",
        "a@b.co",
        "://",
    ),
]


def markdown(made, **options):
    return files.render(made, "md", **options).decode()


def parsed(made):
    return [each for block in PARSER.parse(markdown(made)) for each in block.children or [block]]


def shape(tokens):
    return [each.type for each in tokens if each.type not in ("text", "code_inline")]


def references(made):
    return markdown(made).partition("## References\n\n")[2].partition("\n\n")[0].splitlines()


def citing(*locators, **fields):
    claims = [claim(n, "It is so.", citation(locator=each)) for n, each in enumerate(locators, 1)]
    blocks = [samples.block("paragraph", *range(1, len(claims) + 1))]
    plain = source(**{"uri": "a.md", "published": None, **fields})
    return report(claims=claims, blocks=blocks, sources=[plain], suggestions=[])


def test_a_report_has_its_claims_with_numbered_references_and_real_tables():
    text = markdown(report())

    assert text.startswith("# What Larkspur costs\n")
    assert "The Team plan costs $41 per month. [1] The contract ends in March. [2, p. 4]\n" in text
    assert "| Plan | Price |\n| --- | --- |\n| Team | $492 a year [calc. 1] |\n" in text
    assert references(report()) == [
        "1. *Larkspur pricing*. <https://larkspur.example.com/pricing> (published 2026-10-01)",
        "2. *board-papers/contract.pdf* (published 2026-10-01)",
    ]
    assert references(report(as_of="2026-11-09"))[0].endswith("(published 2026-10-01, retrieved 2026-11-05)")
    assert "Sources: 2 cited of 3 read. Gaps: 1. Suggestions: 1. Cost: $0.84." in text
    assert report().suggestions[0].problem not in text


def test_no_mixture_of_markup_changes_the_structure_or_loses_a_character():
    chance, expected = random.Random(8), shape(parsed(samples.saying("plain")))
    for _ in range(250):
        text = "".join(chance.choices(FRAGMENTS, k=chance.randint(1, 6)))
        if not text.strip():
            continue
        made = samples.saying(text, sources=[source(uri="a/b.md", title=text, kind="plain")])
        tokens = parsed(made)

        assert shape(tokens) == expected, repr(text)
        assert "".join(each.content for each in tokens).count(" ".join(text.split())) >= 20, repr(text)


@pytest.mark.parametrize("text", samples.HOSTILE)
def test_no_link_image_or_html_gets_through(text):
    for made, name in ((samples.saying(text), "md"), (samples.refreshed(text), "changes.md")):
        html = PARSER.render(files.render(made, name).decode())

        assert not any(each in html for each in ("<a ", "<img", "<script", "<!--", "<pre", "<s>", "\x1b"))


def test_addresses_that_github_would_link_unasked_are_broken_up():
    text = markdown(samples.saying("See https://a.example, www.b.example or c@d.example"))

    assert "See https\\://a.example, www\\.b.example or `c@d.example`" in text


@pytest.mark.parametrize(
    ("title", "locator", "expected"),
    [
        ("Guide", "Guide", "*Guide*. a.md"),
        ("Guide", "Guide > Limits", "*Guide*. a.md § Limits"),
        ("A vs. B", "A vs. B® > Myths", "*A vs. B*. a.md § Myths"),
        ("Pricing | Larkspur", "Pricing", "*Pricing \\| Larkspur*. a.md"),
        ("Guide", "Guide: first steps", "*Guide*. a.md § first steps"),
        ("Guide", "Guide > One > Two > Why?", "*Guide*. a.md § Why?"),
        ("a", "Limits", "*a.md* § Limits"),
    ],
)
def test_a_reference_says_nothing_twice(title, locator, expected):
    assert references(citing(locator, title=title)) == [f"1. {expected}"]


def test_a_files_one_reference_names_each_section_that_is_cited():
    made = citing("Guide", "Guide > Limits", "Guide > Tax", title="Guide")

    assert references(made) == ["1. *Guide*. a.md § Limits; Tax"]


def test_an_address_cannot_break_out_of_its_link():
    made = citing("", uri="https://a.example/x> <img src=y>|z")

    links = [each.attrs["href"] for each in parsed(made) if each.type == "link_open"]
    assert links == ["https://a.example/x%3E%20%3Cimg%20src=y%3E%7Cz"]
