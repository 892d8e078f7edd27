"""XML, YAML, notebooks and files with no extension."""

import json

import pytest

from copydesk.readers import Unreadable
from tests.unit.readers.samples import located, read, texts


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yaml", "plans:\n- {name: Team, version: 1.10, country: NO}\n- {name: Pro, version: 2}"),
        ("a.yml", "plans:\n- &t {name: Team, version: 1.10, country: NO}\n- {<<: *t, name: Pro}"),
        ("a.xml", "<p1><plan name='Team'><version>1.10</version><country>NO</country></plan><plan/></p1>"),
    ],
)
def test_a_record_is_a_row_with_its_values_as_written(name, content):
    assert texts(name, content)[0] == "name: Team | version: 1.10 | country: NO"


def test_yamls_keywords_have_one_spelling_unless_quoted():
    assert texts("a.yaml", "a: TRUE\nb: Null\nc: 'TRUE'") == ["a: true | c: TRUE"]


def test_a_yaml_tag_is_not_run():
    assert texts("a.yaml", "job: !!python/name:os.getcwd here") == ["job: here"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.yaml", "a: [1,\nb: }", "line 2"),
        ("a.yaml", "a: &a [*a]", "nests too deeply"),
        (
            "a.yaml",
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "aliases",
        ),
        ("a.xml", "<a>\n<b></a>", "line 2"),
        ("a.ipynb", '{"worksheets": []}', "format 4"),
        ("core", b"\x7fELF\x02\x01\x01" + bytes(200), "binary"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_file_that_cannot_be_read_names_the_cause(name, content, cause):
    with pytest.raises(Unreadable, match=cause):
        read(name, content)


def test_an_xml_entity_opens_no_file(tmp_path):
    (secret := tmp_path / "private.txt").write_text("swordfish")
    with pytest.raises(Unreadable, match="Entity 'x' not defined"):
        read("a.xml", f'<!DOCTYPE a [<!ENTITY x SYSTEM "{secret.as_uri()}">]><a>&x;</a>')


def test_xml_prose_keeps_its_titles_entities_and_formulas():
    power = '<math xmlns="http://www.w3.org/1998/Math/MathML"><msup><mn>10</mn><mn>6</mn></msup></math>'
    book = f"""<?xml version="1.0" encoding="ISO-8859-2"?><!DOCTYPE book [<!ENTITY it "Łódź">]>
    <book><title>Guide</title><sec><title>Tanks</title>
    <para>&it;&nbsp;holds <em>all</em> {power} litres.</para>
    </sec></book>"""
    assert located("a.xml", book.encode("iso-8859-2")) == [("Guide > Tanks", "Łódź holds all 10^6 litres.")]


def test_a_notebook_gives_its_text_code_and_saved_output():
    table = "<table><tr><th>Plan</th><th>Users</th></tr><tr><td>Team</td><td>12</td></tr></table>"
    outputs = [{"text": ["mean 4.5\n"]}, {"data": {"text/html": [table]}}, {"data": {"image/png": "AAAA"}}]
    cells = [
        {"cell_type": "markdown", "source": ["# Trial\n", "It ran for *nine* days."]},
        {"cell_type": "code", "source": "show()", "outputs": outputs},
    ]
    document = read("a.ipynb", json.dumps({"cells": cells}))

    assert [each.text for each in document.passages] == [
        "It ran for nine days.",
        "show()",
        "mean 4.5",
        "Plan: Team | Users: 12",
    ]
    assert document.passages[2].locator == "Trial > cell 2, output" and "Pictures" in document.warnings[0]


@pytest.mark.parametrize("name", ["README", "LICENSE-2.0", "Minutes 3. May"])
def test_a_file_with_no_extension_is_text(name):
    assert texts(name, "It costs 41 € a month.\r\n".encode("utf-16")) == ["It costs 41 € a month."]
