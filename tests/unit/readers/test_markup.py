from datetime import date

import pytest

from copydesk.contracts.sources import MAX_PASSAGE_CHARS, Link
from tests.unit.readers.samples import located, read, texts

SITE_MARKDOWN = """---
title: "Limits: a guide"
date: 2025-03-04
---
<!--
Licensed under the Apache License.
-->
import Tabs from '@theme/Tabs';

# Queues {#queues}

{% hint style="info" %}
A **queue** holds [messages](https://a.example/m)
for `{% raw %}` and <name>.
{% endhint %}

:::note
The size is 2*3*4 and costs ~~$49~~ $29.[^1]
:::

<Tabs>
<TabItem value="a" label="With bash">
```bash
import x from 'y';
```
</TabItem>
</Tabs>

[^1]: Billed yearly.
"""


def test_markdown_of_documentation_sites_leaves_no_debris():
    document = read("a.md", SITE_MARKDOWN)
    assert (document.title, document.published) == ("Limits: a guide", date(2025, 3, 4))
    assert [(passage.kind, passage.text) for passage in document.passages] == [
        ("prose", "A queue holds messages for {% raw %} and <name>."),
        ("prose", "The size is 2*3*4 and costs $29."),
        ("prose", "With bash"),
        ("code", "import x from 'y';"),
        ("prose", "Billed yearly."),
    ]
    assert {passage.locator for passage in document.passages} == {"Queues"}


def test_a_heading_with_nothing_under_it_becomes_text():
    assert located("a.md", "# News\n## We bought Initech\n## Next\nMore soon.") == [
        ("News > We bought Initech", "We bought Initech"),
        ("News > Next", "More soon."),
    ]


@pytest.mark.parametrize(("name", "price"), [("h3", "h2"), ("div", "div"), ("h2", "p")])
def test_each_pricing_card_is_a_passage_with_its_name_and_price(name, price):
    plans = [("Team", "<s>$49</s><span>$</span><span>29</span>/mo"), ("Pro", "$99"), ("Max", "Contact us")]
    cards = "".join(
        f"<div class='plan'><{name}>{plan}</{name}><{price}>{cost}</{price}><ul><li>SSO</li></ul></div>"
        for plan, cost in plans
    )
    found = located("a.html", f"<h1>Pricing</h1><div>{cards}</div><p>Prices exclude tax.</p>")
    assert [text for _, text in found[:3]] == ["Team\n$29/mo\nSSO", "Pro\n$99\nSSO", "Max\nContact us\nSSO"]
    assert found[3] == ("Pricing", "Prices exclude tax.")


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("10<sup>6</sup> or 10⁶", "10^6 or 10^6"),
        ("$20<sup>1</sup> a seat", "$20 a seat"),
        ("3<sup>1</sup>/<sub>2</sub> days", "3 1/2 days"),
        ("H<sub>2</sub>O, and 9 t CO<sub>2</sub>e", "H2O, and 9 t CO2e"),
        ("CO<sub>2</sub>500 t", "CO2 500 t"),
        ("<p>€<br>25,884<p>34,000<p>5,177", "€\n25,884\n34,000\n5,177"),
        ("$19<sup>99</sup>", "$19.99"),
        ("4,500<sup>2</sup> users", "4,500 [2] users"),
        ("45<sup><a href='#n'>2</a></sup> users", "45 users"),
        ("<span>$29</span><span>10 users</span>", "$29 10 users"),
        ("<span style='text-decoration: line-through'>$49</span> $29", "$29"),
        ("<style>.yearly{display:none}</style><b class='yearly'>$290</b><b hidden>$5</b> $29", "$29"),
        ("<b class='hidden md:block'>$29</b><b class='hidden'>$5</b>", "$29"),
        ("<nav>Home</nav>$29<footer><a href='/x'>Jobs</a><p>© 2025 Acme</p></footer>", "$29"),
    ],
)
def test_typography_and_unseen_elements_make_no_false_figure(html, text):
    assert texts("a.html", html) == [text]


def test_rows_keep_their_header_across_spans():
    table = """<table><tr><th colspan=3>List prices<tr><th rowspan=2>Plan<th colspan=2>Price<tr><th>EU<th>US
    <tr><td rowspan=2>Team<td>€9<td>$10<tr><td colspan=2>On request</table>"""
    assert located("a.html", table)[1:] == [
        ("List prices", "Plan: Team | Price EU: €9 | Price US: $10"),
        ("List prices", "Plan: Team | Price EU: On request | Price US: On request"),
    ]


def test_labels_and_figures_stacked_in_cells_are_paired():
    table = "<table><tr><th><th>2024<tr><td>Income<br>Tax<td>€<br>900<br>120</table>"
    assert texts("a.html", table) == ["Income | 2024: €900", "Tax | 2024: 120"]


def test_each_part_of_a_long_row_keeps_its_subject_and_header():
    parts = texts("a.md", f"| Key | Use |\n|-|-|\n| ttl | {'It expires messages. ' * 150} |")
    assert len(parts) > 1
    assert all(part.startswith("Key: ttl | Use: It") and len(part) <= MAX_PASSAGE_CHARS for part in parts)


def test_links_are_absolute_and_stay_on_their_passage():
    page = "<p>See <a href='../jobs#top'>our <b>jobs</b></a>.<p>Or <a href='mailto:a@a.example'>write</a>."
    first, second = read("a.html", page, base_url="https://a.example/about/us").passages
    assert (first.links, second.links) == ((Link(text="our jobs", url="https://a.example/jobs"),), ())


@pytest.mark.parametrize(
    ("html", "published"),
    [
        ("<meta property='article:published_time' content='2025-03-04T23:00:00-08:00'>", date(2025, 3, 4)),
        (
            '<script type="application/ld+json">{"@graph":[{"datePosted":"2025-03-04"}]}</script>',
            date(2025, 3, 4),
        ),
        ("<div><time>March 4, 2025</time></div>", date(2025, 3, 4)),
        ("<div>Updated <time datetime='2025-03-04'></time></div>", None),
        ("<div><time>2025-03-04</time></div><div><time>2024-01-01</time></div>", None),
        ("<meta name='date' content='03/04/2025'>", None),
    ],
)
def test_only_the_pages_own_date_is_its_publication_date(html, published):
    assert read("a.html", f"{html}<p>News.</p>").published == published


def test_text_after_many_unclosed_tags_is_kept():
    assert texts("a.html", "<font>" * 1500 + "Deep.</body></html><p>Late.</p>") == ["Deep.", "Late."]


@pytest.mark.parametrize(
    "table",
    [
        "<table><tr><td>Plan<td>Price<tr><td>Team<td>$9<tr><td>Pro<td>$20</table>",
        """<div role=table><div role=row><b role=columnheader>Plan</b><b role=columnheader>Price</b></div>
        <div role=rowgroup><div role=row><div role=cell>Team</div><div role=cell>$9</div></div>
        <div role=row><div role=cell>Pro</div><div role=cell>$20</div></div></div></div>""",
    ],
)
def test_a_table_without_header_tags_keeps_its_header(table):
    assert texts("a.html", table) == ["Plan: Team | Price: $9", "Plan: Pro | Price: $20"]


def test_cells_wrapped_in_another_element_are_not_lost():
    table = (
        "<table><tr><th>Plan</th><th>Price</th></tr><tr><form><td>Team</td><td>$9</td></form></tr></table>"
    )
    assert read("a.html", table).text.split() == ["Plan", "Price", "Team", "$9"]


def test_an_unlabelled_mark_in_a_cell_is_named_after_its_icon():
    table = """<table><tr><th>Feature<th>Free<th>Team<th>Pro<tr><td>SSO <i class="fa fa-info"></i>
    <td><i class="fa fa-xmark"></i><td><svg class="icon-check"></svg><td><img src="/img/tick.svg"></table>"""
    assert texts("a.html", table) == [
        "Feature: SSO | Free: No [cross icon] | Team: Yes [check icon] | Pro: Yes [check icon]"
    ]


def test_a_year_that_starts_a_line_is_no_list_marker():
    assert texts("a.md", "2019. Founded\n2024. Sold") == ["2019. Founded\n2024. Sold"]
    assert texts("a.md", "1. Founded\n2. Sold") == ["Founded\nSold"]


def test_code_and_pictures_inside_html_leave_no_debris():
    assert texts("a.md", "<figure>\n![Use](use.png)\nOpen `Add a\npolicy`.\n</figure>") == [
        "Open Add a policy."
    ]


def test_a_definition_is_located_by_its_term():
    page = "<h2>Roles</h2><dl><dt>porter<dd><p>Opens the gate.<dt>clerk<dd><p>Keeps the keys.</dl>"
    page += "<p>Ask at the desk."
    where = {each.text: each.locator for each in read("a.html", page).passages}
    assert where["Opens the gate."] == "Roles > porter"
    assert where["Keeps the keys."] == "Roles > clerk"
    assert where["Ask at the desk."] == "Roles"
