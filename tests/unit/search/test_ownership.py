from datetime import UTC, datetime

import pytest

from copydesk.contracts.sources import Source
from copydesk.sources.owners import owners


@pytest.mark.parametrize(
    ("uri", "owner"),
    [
        ("alder/limits.md", "Alder Cloud"),
        ("alder/birch-compared.md", "Alder Cloud"),
        ("cloud/birch/limits.md", "Birch"),
        ("acme/limits.md", ""),
        ("alder.md", ""),
    ],
)
def test_a_folder_may_have_one_word_of_its_subjects_name(uri, owner):
    source = Source(sha256="a" * 64, uri=uri, title="Limits", retrieved_at=datetime.now(UTC))

    assert owners([source], ["Alder Cloud", "Birch", "Acme Fir", "Acme Yew"]) == [owner]
