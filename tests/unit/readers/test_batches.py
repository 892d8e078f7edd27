"""A long CSV file is read in batches, and must read as it would whole."""

import pytest

from copydesk.readers.files import InputFile
from copydesk.readers.text.delimited import read_in_parts


def rows(count, form="Part {n},{n},North"):
    return [form.format(n=n) for n in range(count)]


SHEETS = {
    "one table": ["Stock in 2024", "", "Item,Cost ($ in thousands),Site", *rows(10_100)],
    "no header": rows(10_100, "{n},{n}.5,7"),
    "sections": [
        "Item,Cost,Site",
        "Hardware:,,",
        *rows(3_000),
        "Software:,,",
        *rows(3_000),
        "Total software,9,North",
        *rows(4_100),
    ],
    "a table that starts late in a batch": [
        "Item,Cost,Site",
        *rows(4_900),
        "",
        "Town,Staff,Region",
        *rows(5_200, "Town {n},{n},West"),
        "",
        "Year,Rent,Owner",
        *rows(5, "Lease {n},{n},Ash"),
    ],
    "decimal commas shown only at the end": ["Item;Cost", *rows(10_100, "Part {n};1.250"), "Last;3,5"],
}


@pytest.mark.parametrize("lines", SHEETS.values(), ids=SHEETS)
def test_batches_give_the_passages_and_tables_of_one_reading(lines):
    original = InputFile("\n".join(lines).encode(), ".csv", "utf-8")

    [whole] = read_in_parts(original, batch_cells=10**9)
    parts = list(read_in_parts(original, batch_cells=1))

    joined = whole.model_copy(update={"passages": tuple(each for part in parts for each in part.passages)})
    assert len(parts) > 1
    assert [(each.locator, each.text) for each in joined.passages] == [
        (each.locator, each.text) for each in whole.passages
    ]
    assert joined.tables == whole.tables
