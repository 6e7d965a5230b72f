import pytest
from browsers import chromium
from page_helpers import Picky, backend_with_page


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session, since Playwright keeps an event loop running in the tests' thread."""
    with chromium() as launched:
        yield launched


@pytest.fixture
def page_state(tmp_path):
    with backend_with_page(Picky(), tmp_path) as (opened, url):
        opened.url = url
        yield opened
