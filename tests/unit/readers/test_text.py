import pickle
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.contracts.sources import MAX_FILE_BYTES, MAX_PASSAGE_CHARS
from copydesk.readers import SUFFIXES, Unreadable, split_passages
from tests.unit.readers.samples import located, read, texts

SAMPLES = {
    "a.txt": "Le café de Zürich coûte 5 € – “très cher”, déjà.\n\nIl a été fermé en août.\n",
    "a.csv": "Produit,Prix\nLa crème brûlée du café,5 €\nUn thé à la menthe fraîche,3 €\n",
    "a.md": "---\ntitle: Café\n---\n# Prix\n\nLa crème brûlée coûte 5 € – déjà.\n",
    "a.html": "<title>Café</title>\n<p>La crème brûlée coûte 5 € – déjà.</p>\n",
    "a.json": '{"café": "La crème brûlée coûte 5 € – déjà"}\n',
}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-8-sig"])
def test_a_file_saved_on_windows_reads_the_same_as_the_clean_one(name, encoding):
    clean = read(name, SAMPLES[name])
    assert "€" in clean.text
    assert read(name.upper(), SAMPLES[name].replace("\n", "\r\n").encode(encoding)) == clean


def test_a_guessed_code_page_is_named():
    text = "Цена подписки выросла в прошлом году на десять процентов."
    document = read("a.txt", text.encode("cp1251"))
    assert document.text == text
    assert "Windows-1251, a guess" in document.warnings[0]


def test_terminal_colours_are_dropped():
    assert texts("a.log", "\x1b[32m40 passed\x1b[0m") == ["40 passed"]


@pytest.mark.parametrize(
    "text", ["BMW sold 5 cars.", "MZ sold 5.", "ID3 sales rose.", "Page one.\f", "End.\x1a"]
)
def test_text_that_starts_like_a_picture_or_holds_a_control_code_is_text(text):
    document = read("a.txt", text)
    assert (document.text, document.warnings) == (text.strip("\f\x1a"), ())


@pytest.mark.parametrize(
    "table",
    [
        "Plan\tSeats\tPrice\nTeam\t5\t100\nPro\t10\t250\n",
        "Plan   Seats  Price\n-------------------\nTeam       5    100\nPro       10    250\n",
        "Plan  Seats  Price\n----  -----  -----\nTeam  5      100\nPro   10     250\n",
    ],
)
def test_a_table_in_plain_text_keeps_its_header(table):
    assert texts("a.txt", table) == [
        "Plan: Team | Seats: 5 | Price: 100",
        "Plan: Pro | Seats: 10 | Price: 250",
    ]


def test_figures_in_uneven_columns_get_no_header_and_stay_apart():
    table = "Plan   Seats   Price\nTeam   5       100\nPro            250\n"
    assert texts("a.txt", table) == ["Plan Seats Price\nTeam 5 | 100\nPro 250"]


def test_the_header_decides_the_format_and_the_character_set():
    page = "<p>Цена</p>".encode("koi8-r")
    assert texts("https://a.example/x.php?y=1.pdf", page, media_type="text/html; charset=KOI8-R") == ["Цена"]


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html", "a.csv"])
def test_backslashes_come_through_unchanged(name):
    line = r"Put \usepackage in C:\users\_new or \\server\share."
    assert texts(name, line) == [line]


def test_wrapped_lines_are_joined_and_a_list_stays_with_its_introduction():
    text = "Limits\n======\n\nThe broker accepts messages of up to one\n"
    text += "Megabyte. It needs:\n\n- four cores\n- a disk\n"
    assert located("a.txt", text) == [
        ("Limits", "The broker accepts messages of up to one Megabyte. It needs:\nfour cores\na disk")
    ]


def test_a_long_paragraph_is_cut_at_sentence_ends():
    text = " ".join(f"Dr. Lee measured {number}.5 ms in that run." for number in range(200))
    passages = split_passages(text, "answer")
    assert " ".join(passage.text for passage in passages) == text
    assert all(p.text.endswith("run.") and p.locator == "answer" for p in passages)


@given(
    st.lists(st.sampled_from(["word ", "Stop. ", "\n", "\n\n", "字。", "x" * 700, "7"]), max_size=200).map(
        "".join
    )
)
def test_splitting_loses_nothing_and_keeps_the_limit(text):
    passages = split_passages(text)
    assert all(0 < len(passage.text) <= MAX_PASSAGE_CHARS for passage in passages)
    assert "".join("".join(passage.text for passage in passages).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.html", b"<script>render()</script>", "empty"),
        ("a.doc", b"text", r"Unsupported.*\.docx"),
        ("a.txt", bytes(range(256)) * 4, "binary"),
        ("a.json", b'{"a": 1,\n"b": }', "corrupt at line 2"),
        *[(f"a.{suffix}", b"not really", "corrupt") for suffix in ("pdf", "docx", "pptx", "xlsx")],
    ],
)
def test_a_file_that_cannot_be_read_names_its_cause(name, data, cause):
    with pytest.raises(Unreadable, match=cause) as raised:
        read(name, data)
    assert str(pickle.loads(pickle.dumps(raised.value))) == raised.value.cause


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(Unreadable, match="too large"):
        read("a.txt", bytes(MAX_FILE_BYTES + 1))


def test_the_name_of_a_file_is_no_part_of_its_document():
    document = read("one.txt", "Same words.")
    assert document.title == ""
    assert pickle.loads(pickle.dumps(document)) == read("other/two.txt", "Same words.")
    assert {".txt", ".pdf"} <= SUFFIXES


def test_importing_the_package_loads_no_format_library():
    code = "import sys, copydesk.readers; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"lxml", "pypdfium2", "openpyxl", "pptx", "mammoth", "chardet"} & set(loaded.split())
