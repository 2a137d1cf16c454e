"""Headless Chromium."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.programs import require


@contextmanager
def chromium():
    options = {"executable_path": require("chromium"), "args": ["--disable-background-networking"]}
    with sync_playwright() as playwright, playwright.chromium.launch(**options) as browser:
        yield browser
