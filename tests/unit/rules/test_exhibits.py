import pytest

from copydesk.contracts.draft import Block, Claim
from copydesk.rules import Evidence
from copydesk.rules.charts import NotOneSeries, values_of
from copydesk.rules.code import block_breaches, inline_breaches

PASSAGES = [
    Evidence("Set flush.mode to always. min.copies is two by default, and the window is 2m."),
    Evidence("Compression can be lz4."),
]


@pytest.mark.parametrize(
    ("code", "faults"),
    [
        ("flush.mode = always\nmin.copies = 2", []),
        ('{\n  "window": "2m"  // the default\n}', []),
        ("window: <your window>", []),
        ("flush.mode = never", ["“never”"]),
        ("flush.modes = always", ["“flush.modes”"]),
        ("flush = always", ["“flush”"]),
        ("min.copies = 3", ["“3”"]),
        ("flush.mode = lz4", ["no passage has both"]),
        ("min.copies = 2  # survives 7 failures", ["“7"]),
    ],
)
def test_each_setting_and_value_of_a_listing_is_the_sources(code, faults):
    found = block_breaches(code, PASSAGES)

    assert len(found) == len(faults) and all(f in each.message for f, each in zip(faults, found, strict=True))


def test_only_what_stands_in_backticks_is_held_to_the_letter():
    assert not inline_breaches("Use `flush.mode=always` for safety.", PASSAGES)
    assert inline_breaches("Use `flushMode` for safety.", PASSAGES)


def test_a_method_may_be_named_without_its_object():
    passages = [Evidence("Call queue.drain() after you set flush.mode.")]

    assert not inline_breaches("Call `drain()` first.", passages)
    assert inline_breaches("Set `mode` first.", passages)


def chart(*cells, labels=("Norvane", "Quillon"), form="bars"):
    texts = ["", "Value", *(each for pair in zip(labels, cells, strict=True) for each in pair)]
    claims = (
        Claim(id=str(n), kind="absence" if t == "Not found" else "fact", text=t) for n, t in enumerate(texts)
    )
    return Block(kind="chart", claims=tuple(claims), columns=2, form=form)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (("$1.2 billion", "$950 million"), (1.2e9, 9.5e8)),
        (("$49 per month", "about $60 a month"), (49, 60)),
        (("$(310) million", "$12 million"), (-3.1e8, 1.2e7)),
        (("-3.5%", "4%"), (-3.5, 4)),
    ],
)
def test_cells_on_one_footing_give_their_amounts(cells, values):
    assert values_of(chart(*cells)) == pytest.approx(values)


@pytest.mark.parametrize(
    "cells",
    [
        ("$49", "€49"),
        ("$49 per month", "$490 per year"),
        ("$49 per user", "$49 per cluster"),
        ("$49 per month", "$41 per month, billed annually"),
        ("9 ms", "9%"),
        ("5,000 jobs per second", "5,000 bytes per second"),
        ("12 nodes", "12 regions"),
        ("up to 80,000", "60,000"),
        ("$49 to $59", "$60"),
        ("Fast", "$60"),
        ("Not found", "$60"),
    ],
)
def test_cells_that_differ_in_unit_or_basis_are_refused(cells):
    with pytest.raises(NotOneSeries):
        values_of(chart(*cells))


@pytest.mark.parametrize("labels", [("Q4 2023", "2024"), ("Norvane", "Quillon")])
def test_a_line_needs_periods_of_one_length(labels):
    assert values_of(chart("$4", "$5", labels=("FY2023", "FY2024"), form="line")) == (4, 5)
    with pytest.raises(NotOneSeries):
        values_of(chart("$4", "$5", labels=labels, form="line"))
