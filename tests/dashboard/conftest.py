import pytest
from playwright.sync_api import expect

from tests.dashboard.tab import Tab
from tests.support.api import Api
from tests.support.browser import chromium

expect.set_options(timeout=30_000)


# Playwright holds the thread's event loop, so it must not outlast the module.
@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def tab(browser):
    """Fails the test on any script, console or content-policy error."""
    with browser.new_context() as context:
        tab = Tab(context.new_page())
        yield tab
        assert tab.errors == []


@pytest.fixture
def api(service, name):
    return Api(service.http, name)
