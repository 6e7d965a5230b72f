import pytest
from browsers import chromium
from paged import Picky, paged


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session, since Playwright keeps an event loop running in the tests' thread."""
    with chromium() as launched:
        yield launched


@pytest.fixture
def studio(tmp_path):
    with paged(Picky(), tmp_path) as (opened, url):
        opened.url = url
        yield opened
