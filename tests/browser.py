"""Opens a page from disk in the system's Chromium, which may reach no network."""

import shutil
from contextlib import contextmanager
from importlib.util import find_spec

import pytest

CHROMIUM = shutil.which("chromium")
needs_chromium = pytest.mark.skipif(
    not (CHROMIUM and find_spec("playwright")), reason="needs Chromium and playwright"
)


@contextmanager
def opened(url, **settings):
    """A playwright page. An error in one of its scripts fails the test."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser, errors = playwright.chromium.launch(executable_path=CHROMIUM), []
        page = browser.new_context(offline=True, **settings).new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        yield page
        browser.close()
    assert not errors, errors


def shown_page(url):
    """The page's HTML once its scripts have run."""
    with opened(url) as page:
        return page.content()
