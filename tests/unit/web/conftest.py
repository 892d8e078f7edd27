import pytest

from copydesk.readers import read_document
from copydesk_librarian.web import Fetcher
from tests.site import Site


async def read(name, data, media_type, base_url):
    return read_document(name, data, media_type=media_type, base_url=base_url)


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def intranet():
    """A second site, which the operator has not allowed."""
    with Site() as site:
        yield site


@pytest.fixture
def fetcher(site):
    return lambda **options: Fetcher(read, **{"allow_hosts": [site.host], "host_interval_s": 0, **options})


@pytest.fixture
def fetch(site, fetcher):
    async def fetch(target, **options):
        async with fetcher(**options) as opened:
            return await opened.fetch(site.url(target) if target.startswith("/") else target)

    return fetch
