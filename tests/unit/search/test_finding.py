"""What a search shows, and in which order."""

from datetime import UTC, datetime
from types import SimpleNamespace

import numpy as np
import pytest

from copydesk.contracts.library import Read, Search
from copydesk.contracts.search import SearchRequest
from copydesk.contracts.sources import Document, Link, Passage, Source
from copydesk.llm.evidence import EvidencePool, Lookup, Lookups
from copydesk.llm.lookups import look_up, search
from copydesk_librarian.index.terms import ids_in
from copydesk_librarian.search.semantic import model_for

FILLER = "".join(
    f"## Note {n}\n\nThe mill at site {n} ground barley for the total village.\n\n" for n in range(300)
)
ACCOUNTS = f"""# Wrenfield Mills

{FILLER}
## Balance sheet

(in thousands of dollars)

| | Year ended June 30, 2024 | Year ended June 30, 2023 |
|---|---|---|
| Cash | 410 | 380 |
| Grain in store | 95 | 120 |
| Millstones | 700 | 720 |
| Total assets | 1,205 | 1,220 |

## Outlook

Harvests should improve.
"""
ROWS = ["ZKM-310,late crane" if n == 170 else f"ZKM-{n + 1000},cause unknown in bay 310" for n in range(300)]
TICKETS = "Ticket,Cause,Hours\n" + "".join(f"{row},{n}\n" for n, row in enumerate(ROWS))
VENDORS = {
    "alder/limits.md": "# Limits\n\nMessages are retained for nine days.\n\n# Name\n\nAlder, Alder, Alder.",
    "birch/alder-compared.md": "# Moving\n\nAlder has messages retained for one day. "
    "Alder retained few messages.",
    "birch/limits.md": "# Limits\n\nMessages are retained for two days.",
    "accounts.md": ACCOUNTS,
}


async def test_a_table_comes_whole_with_its_title_and_each_row_can_be_cited(stock):
    store = await stock({"accounts.md": ACCOUNTS})

    table = (await store.shown("total assets", chars=1_000)).extracts[0]

    assert table.text.splitlines()[:2] == [
        "Balance sheet",
        "Each column's name starts with: Year ended June 30,",
    ]
    assert [each.text.split()[0] for each in table.passages] == ["Cash", "Grain", "Millstones", "Total"]
    assert table.passages[-1].text == "Total assets ($ in thousands) | 2024: 1,205 | 2023: 1,220"
    [cited] = store.read(Read(run_id="", ids=[table.passages[-1].id])).excerpts
    assert cited.passage.row.cells[0].amount == 1_205_000


@pytest.mark.parametrize("chars", [1, 150, 400, 3_000])
async def test_queries_share_the_characters_and_never_exceed_them(stock, chars):
    store = await stock({"accounts.md": ACCOUNTS, "tickets.csv": TICKETS})

    shown = await store.shown("total assets", "cause unknown", "barley", chars=chars)

    text = "".join(each.text for each in shown.extracts)
    assert len(text) <= chars
    assert text or "none fits" in shown.notes[0]
    assert chars < 400 or all(each in text for each in ("Total assets", "cause unknown", "barley"))


@pytest.mark.parametrize("spelt", ["ZKM-310", "zkm310", "ZKM‑310"])
async def test_an_exact_id_ranks_first(stock, spelt):
    store = await stock({"tickets.csv": TICKETS, "bay.md": "The unknown cause in bay 310 puzzled ZKM staff."})
    query = f"What was the unknown cause of {spelt} in the bay?"

    [first, *_] = (await store.search(Search(run_id="", query=query))).excerpts
    [extract, *_] = (await store.shown(query)).extracts

    assert first.passage.text == "Ticket: ZKM-310 | Cause: late crane | Hours: 170"
    assert extract.text == f"Table (1 of 300 rows)\n{first.passage.text}"


def test_periods_measures_and_plain_compounds_are_no_ids():
    assert ids_in("In FY2024, Q3-2023 and 2022-2023 the 10-K gave a 12-month, year-on-year 3.5 rise.") == []
    assert len(ids_in("Set max.poll.records and ack_wait in v2.10, under 2016/679 and CVE-2024-1234.")) == 5


@pytest.mark.parametrize("how", [{"subject": "Alder"}, {}])
async def test_a_subjects_own_documents_come_first_and_a_rivals_are_marked(stock, how):
    store = await stock(VENDORS)
    query, subjects = "Alder messages retained", ("Alder", "Birch")

    shown = await store.shown(query, subjects=subjects, chars=500, **how)
    hits = [
        each.passage.text
        for each in (await store.search(Search(run_id="", query=query, subjects=subjects, **how))).excerpts
    ]

    marks = [(each.source, each.whose) for each in shown.extracts]
    assert marks[0] == ("alder/limits.md", "own") and ("birch/alder-compared.md", "rival") in marks
    assert hits[0] == "Messages are retained for nine days." and "Alder, Alder, Alder." not in hits
    assert ("Messages are retained for two days." in hits) is not bool(how)


async def test_a_page_about_the_subject_in_anothers_folder_is_not_its_own(stock):
    shown = await (await stock(VENDORS)).shown("messages retained", subject="Alder")

    assert {each.source: each.whose for each in shown.extracts} == {
        "alder/limits.md": "own",
        "birch/alder-compared.md": "other",
    }


async def test_many_pages_of_its_own_do_not_hide_what_contradicts_a_subject(stock):
    own = {f"alder/{n}.md": f"The monthly invoice {n} is sent by post." for n in range(20)}
    store = await stock({**own, "news.md": "Alder raised its monthly price."})

    hits = (await store.search(Search(run_id="", query="Alder monthly price", subject="Alder"))).excerpts

    assert [each.source.uri.startswith("alder/") for each in hits] == [True] * 5 + [False]


async def test_a_source_that_fits_is_shown_whole_beside_a_long_one(stock):
    memo = "# Lease\n\nThe rent is due in May.\n\n# Keys\n\nAsk the porter."
    shown = await (await stock({"memo.md": memo, "accounts.md": ACCOUNTS})).shown("rent due")

    assert [each.text for each in shown.extracts] == ["The rent is due in May.", "Ask the porter."]


async def test_an_outline_names_what_can_then_be_read(stock):
    pages = [
        Passage(text=f"Text of leaf {n}.", locator=f"page {n} > Part {'AB'[n > 2]}") for n in range(1, 5)
    ]
    store = await stock(
        {"accounts.md": ACCOUNTS, "b.pdf": Document(title="B", passages=pages), "t.csv": TICKETS}
    )

    async def read(name):
        return "\n".join(each.text for each in (await store.shown(read=[name], chars=4_000)).extracts)

    assert "Table: Balance sheet" in await read("s1") and await read("s1") == await read(
        "accounts.md outline"
    )
    assert await read("s2 outline") == "Part A (page 1)\nPart B (page 3)"
    assert await read("s1 outlook") == "Harvests should improve."
    assert "Millstones" in await read("s1 Table: Balance sheet")
    assert await read("s2 page 2") == "Text of leaf 2."
    assert await read("s2 Part A") == await read("s2 pages 1-2") == "Text of leaf 1.\nText of leaf 2."
    assert (await read("s2")).count("leaf") == 4
    assert "ZKM-310" in await read("s3 row 172")
    assert (await read("sources")).splitlines()[1] == "s2 b.pdf: B"
    assert "Harvests" in await read("s1 find harv") and "Harvests" not in await read("s1 find ha")
    assert "nothing called" in (await store.shown(read=["s1 Dividends"])).notes[0]


async def test_a_long_reading_says_how_to_go_on_and_leaves_nothing_out(stock):
    store = await stock({"t.csv": TICKETS})
    target, rows = "s1 rows 2-301", []

    while target:
        shown = await store.shown(read=[target], chars=5_000)
        rows += [line.id for each in shown.extracts for line in each.passages]
        target = "".join(note.split("`")[1] for note in shown.notes)

    assert [int(each.partition(":")[2]) for each in rows] == list(range(300))


async def test_an_agents_pool_shows_whole_tables_whose_words_they_are_and_an_outline(stock):
    store = await stock(VENDORS)

    async def look(wanted, **_):
        return await store.look(SearchRequest(wanted=wanted, subjects=library.subjects))

    async def read(ids):
        return {each.id: each for each in store.read(Read(run_id="", ids=ids)).excerpts}

    library = SimpleNamespace(services=(), subjects=("Alder", "Birch"), look=look, read=read)
    pool = EvidencePool(library, 20_000)
    lookups = [
        await search(pool, "assets"),
        await search(pool, "retained", subject="Alder"),
        *(await look_up(pool, [], [], ["s4"], room=10_000)).lookups,
    ]

    pool.lay_out(Lookups.model_validate_json(Lookups(lookups=lookups).model_dump_json()))

    shown = pool.take_new()
    accounts, own, rival = shown["sources"]
    assert accounts["passages"][0]["table"] == "Balance sheet" and len(accounts["passages"]) == 4
    assert shown["lookups"][0]["found"] == [accounts["passages"][3]["id"]]
    assert own["whose"].startswith("Alder's own") and "On Alder, it is a rival's word" in rival["whose"]
    assert "Outlook" in shown["outlines"][accounts["source"]]


class Senses:
    """Knows two meanings, and counts what it is given."""

    fingerprint = "01"
    calls = 0

    def __call__(self, text):
        self.calls += 1
        is_money = any(each in text.lower() for each in ("pay", "fee"))
        return np.array([is_money, not is_money], np.float32)


async def test_meaning_finds_what_shares_no_word_and_is_embedded_once(stock):
    files = {"terms.md": f"{FILLER}## Charges\n\nThe fee is nine pounds.\n\n## Staff\n\nCustomers like us."}
    question, cold, warm = "What do customers pay?", Senses(), Senses()

    plain = await (await stock(files)).shown(question)
    first = await (await stock(files, cold)).shown(question)
    store = await stock(files, warm)
    second = await store.shown(question)
    hits = (await store.search(Search(run_id="", query=question, limit=2))).excerpts

    assert "fee" not in "".join(each.text for each in plain.extracts)
    assert first == second and first.extracts[0].text == "The fee is nine pounds."
    assert cold.calls > 150 and warm.calls == 2
    assert [each.passage.text for each in hits] == ["Customers like us.", "The fee is nine pounds."]


async def test_a_question_that_a_table_of_figures_matches_goes_by_words(stock):
    store = await stock({"accounts.md": f"{ACCOUNTS}\n## Charges\n\nThe fee is nine pounds."}, Senses())

    shown = await store.shown("What did they pay for millstones?")

    assert shown.extracts[0].heading == "Balance sheet"


async def test_a_model_that_cannot_be_loaded_leaves_the_search_by_words_and_says_so(stock, tmp_path):
    shown = await (await stock(VENDORS, model=str(tmp_path))).shown("Where are the millstones?")

    assert "Millstones" in shown.extracts[0].text and "by words alone" in shown.notes[0]


def test_a_named_model_needs_the_extra_and_its_folder():
    assert model_for(None, ["no_such_module"]) is None and model_for("off", []) is None
    with pytest.raises(ValueError, match="semantic extra"):
        model_for("some/model", ["no_such_module"])
    with pytest.raises(ValueError, match="not a folder"):
        model_for("./no-such-folder", [])


def test_a_passage_is_shown_once_and_one_that_did_not_fit_can_be_read_later():
    source = Source(sha256="a" * 64, uri="a.md", title="A", retrieved_at=datetime.now(UTC))
    found = source.excerpts(Document(title="A", passages=[Passage(text=f"{n} " * 50) for n in range(9)]))
    pool = EvidencePool(None, 400)
    turns = []

    for excerpts in (found[:5], found[1:]):
        pool.lay_out(Lookups(lookups=[Lookup(asked="more", excerpts=excerpts)]))
        turns.append([each["id"] for each in pool.take_new()["sources"][0]["passages"]])

    assert turns == [["P1", "P2", "P3"], ["P4", "P5", "P6", "P7", "P8", "P9"]]


@pytest.mark.parametrize(("between", "shown"), [("\n", 20), (" is one more thing to read, and ", 6)])
def test_a_list_of_contents_shows_every_link_and_running_text_only_its_first(between, shown):
    links = [Link(text=f"Topic {n}", url=f"https://example.com/{n}") for n in range(20)]
    passage = Passage(text=between.join(link.text for link in links), links=links)
    source = Source(sha256="a" * 64, uri="a.md", title="A", retrieved_at=datetime.now(UTC))
    pool = EvidencePool(None, 10_000)

    pool.pin(source.excerpts(Document(title="A", passages=[passage])))

    assert pool.take_new()["sources"][0]["passages"][0]["links"] == [link.url for link in links[:shown]]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("月額料金", "基本プランの月額料金は千円です。"),
        ("요금", "요금은 천 원."),
        ('fee" OR NEAR(x*', "The fee is low."),
    ],
)
async def test_any_script_is_found_and_a_query_is_never_search_syntax(stock, query, found):
    text = "基本プランの月額料金は千円です。\n\n本社は東京。\n\n요금은 천 원.\n\nThe fee is low."

    hits = (await (await stock({"a.md": text})).search(Search(run_id="", query=query))).excerpts

    assert [hit.passage.text for hit in hits] == [found]


@pytest.mark.parametrize("sought", ["compat", "compatib", "Compatibility", "compatible", "3.0.1", "v3.0.1"])
async def test_a_word_is_found_by_any_start_or_form_and_a_version_as_written(stock, sought):
    store = await stock({"a.md": "Pod 3 has 0 of 1 in v3.0.12.\n\nCompatibility is kept in v3.0.1."})

    shown = await store.shown(read=[f"s1 find {sought}"], chars=1_000)

    assert [extract.text for extract in shown.extracts] == ["Compatibility is kept in v3.0.1."]


async def test_a_figure_in_any_row_finds_its_table(stock):
    shown = await (await stock({"accounts.md": ACCOUNTS})).shown("720", chars=1_000)

    assert shown.extracts[0].heading == "Balance sheet"
