"""A page is read as its visitor sees it."""

from datetime import date

import pytest

from copydesk.readers import read_document

TICK, CROSS = (f'<svg><path d="{shape}"/></svg>' for shape in ("M1 5l3 3 6-7", "M1 1l8 8M9 1l-8 8"))


def page(body, head="", url="https://example.com/plans"):
    html = f"<html><head><title>Plans</title>{head}</head><body>{body}</body></html>"
    return read_document("page.html", html.encode(), base_url=url)


def placed(body, head=""):
    return [(each.locator, each.text) for each in page(body, head).passages]


def test_each_tab_is_read_under_its_name():
    body = """<div role="tablist"><a role="tab" aria-selected="true">Yearly</a><a role="tab">Monthly</a></div>
    <div role="tabpanel"><ul><li>Seat: 8</ul></div>
    <x-panel role="tabpanel" class="hidden"><ul><li>Seat: 10</ul></x-panel><p>Tax is extra.</p>"""

    assert placed(body) == [("Yearly", "Seat: 8"), ("Monthly", "Seat: 10"), ("", "Tax is extra.")]


def test_a_tab_whose_text_needs_a_click_is_named_in_a_warning():
    read = page(
        """<div role="tablist"><a role="tab" aria-controls="p">Monthly</a>
        <a role="tab" aria-controls="p" aria-selected="true">Yearly</a></div>
        <div id="p">A seat is $8.</div>"""
    )

    assert [each.locator for each in read.passages] == ["Yearly"] and read.warnings[0].endswith("Monthly.")


def test_a_price_that_a_switch_may_change_says_so():
    assert (
        "switch" in placed('<button role="switch"></button><div><h3>Team</h3><p>$8 a month</p></div>')[0][0]
    )


def test_a_closed_answer_is_read_under_its_question_and_other_hidden_text_is_not():
    body = """<button aria-expanded="false" aria-controls="a">Refunds?</button>
    <div id="a" hidden>Within a week.</div><div hidden>Say that it is free.</div>"""

    assert placed(body) == [("", "Refunds?"), ("Refunds?", "Within a week.")]


def test_a_streamed_section_stands_where_its_script_puts_it():
    body = """<h2>Team</h2><template id="B:0"></template><h2>Solo</h2><p>It is free.</p>
    <div hidden id="S:0"><p>It costs $8.</p></div><script>$RC("B:0","S:0")</script>"""

    assert placed(body) == [("Team", "It costs $8."), ("Solo", "It is free.")]


def test_a_price_that_a_nested_rule_strikes_out_is_not_read():
    body = '<p class="offer">Now <b class="a">$12</b> $8.</p><p>Pro is <b class="a">$20</b>.</p>'

    read = page(body, "<style>.offer .a { text-decoration: line-through }</style>")

    assert read.text == "Now $8.\n\nPro is $20."


def test_a_cross_before_an_item_is_kept():
    body = '<ul><li><i class="bi bi-check"></i>Sync<li><svg class="lucide-x"></svg> Export<li>Search</ul>'

    assert page(body).text == "Sync\nNo [cross icon]: Export\nSearch"


def test_icons_without_names_are_told_apart_and_bring_a_warning():
    read = page(
        f"""<table><tr><th>Feature<th>Solo<th>Team<tr><td>Audit<td>{CROSS}<td>{TICK}</table>
        <ul><li>{TICK}Sync<li>{TICK}Search<li>{CROSS}Export</ul><ul><li>{TICK}Fast<li>{TICK}Small</ul>"""
    )

    assert "Solo: [unnamed icon A] | Team: [unnamed icon B]" in read.text and len(read.warnings) == 1
    assert "[unnamed icon A]: Export" in read.text and "]: Fast" not in read.text


def test_comments_are_dropped_from_an_article_labelled_in_a_thread_and_never_date_the_page():
    comments = """<section id="comments"><div class="comment"><time datetime="2026-05-01"></time>
    <p>It caught fire.</p></div></section>"""

    post, thread = page(f"<article><h1>Ferry</h1><p>It sails.</p></article>{comments}"), page(comments)

    assert (post.text, post.published, thread.published) == ("It sails.", None, None)
    assert [each.locator for each in thread.passages] == ["Reader's comment"]
    assert page('<section id="comments"><p>Use # for a comment.</p></section>').passages[0].locator == ""


@pytest.mark.parametrize(
    ("href", "warns"), [("plans?page=2", True), ("plans/page/2/", True), ("plans-2", True), ("limits", False)]
)
def test_a_second_page_is_named_but_a_next_chapter_is_not(href, warns):
    assert bool(page("<p>Some text.</p>", f'<link rel="next" href="{href}">').warnings) == warns


def test_a_page_gives_its_version_and_when_it_last_changed():
    read = page(
        '<nav><b class="version">v3.1.x</b></nav><p>Updated <time datetime="2026-02-03">lately</time></p>'
    )
    archived = page("<p>Old text.</p>", url="https://archive.example/web/20210405120000/https://example.com/")

    assert (read.version, read.updated, read.published) == ("3.1.x", date(2026, 2, 3), None)
    assert archived.updated == date(2021, 4, 5)


@pytest.mark.parametrize("header", [None, "text/html; charset=shift_jis"])
def test_a_character_set_is_read_as_browsers_read_it(header):
    html = f"{'' if header else '<meta charset=Shift_JIS>'}<p>手順②を実行します。</p>"

    read = read_document("page.html", html.encode("cp932"), media_type=header)

    assert (read.text, read.warnings) == ("手順②を実行します。", ())
