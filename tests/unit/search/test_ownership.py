from datetime import UTC, datetime

import pytest

from copydesk.bus.library import Catalogue
from copydesk.contracts.sources import Source
from copydesk.sources.owners import owners, site_owner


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


@pytest.mark.parametrize(
    ("url", "owner"),
    [
        ("https://docs.alder.io/birch-compared", "Alder"),
        ("https://maker.com/cloud", "Alder"),
        ("https://birch.dev/alder", "Birch"),
        ("https://forum.example/alder/birch", ""),
        ("https://alder.reviews.example/", ""),
        ("https://notmaker.com/", ""),
    ],
)
def test_on_the_web_ownership_goes_by_domain_alone(url, owner):
    assert site_owner(url, ["Alder", "Birch"], {"Alder": ("alder.io", "maker.com")}) == owner


@pytest.mark.parametrize(
    ("url", "owner"), [("https://docs.maker.com/limits", "Maker Cloud"), ("https://alder.io/limits", "Alder")]
)
def test_a_domain_of_two_subjects_is_that_of_the_one_that_it_names(url, owner):
    sites = {"Alder": ("alder.io", "maker.com"), "Maker Cloud": ("maker.com",)}

    assert site_owner(url, [*sites], sites) == owner


@pytest.mark.parametrize(
    ("pages", "newer"),
    [
        ({"a/v2.9/x": "X", "a/v2.10/x": "Y", "a/v1/x": "X"}, ["s2", None, "s2"]),
        ({"a/3.14/x": "X 3.14", "a/stable/x": "X"}, ["s2", None]),
        ({"book/1.2/intro": "Sums", "book/1.3/intro": "Products"}, [None, None]),
        ({"releases/v2.4/": "Notes", "releases/v2.5/": "Notes"}, [None, None]),
    ],
)
def test_the_newest_version_of_a_page_supersedes_the_others(pages, newer):
    catalogue = Catalogue("run")
    for at, (path, title) in enumerate(pages.items()):
        catalogue.add(
            Source(sha256=f"{at}" * 64, uri=f"https://alder.io/{path}", title=title, retrieved_at=0)
        )

    assert [each.superseded_by for each in catalogue.sources.values()] == newer
