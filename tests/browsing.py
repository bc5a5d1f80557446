"""Fixtures for tests in a real browser. Each browser starts once for the whole run.

`page` is Chromium at a desktop's size, `phone` the same with a small touch screen, and `any_page`
runs a test on both. There a script error, a breach of the content policy or a request to another
host fails the test. `firefox` is for a short pass, with the few methods of `firefox.Firefox`.
"""

import os
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


def _program(variable, *names):
    for found in (os.environ.get(variable), *map(shutil.which, names)):
        if found:
            return found
    pytest.skip(f"needs {names[0]} on PATH, or its path in {variable}")


@pytest.fixture(scope="session")
def playwright():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=20_000)
    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="session")
def browser(playwright):
    program = _program("CHROMIUM", "chromium", "google-chrome")
    return playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture(scope="session")
def firefox_browser():
    from firefox import running

    with running(_program("FIREFOX", "firefox-esr", "firefox")) as tab:
        yield tab


@contextmanager
def _watched_page(browser, **options):
    page, faults = browser.new_page(**options), []

    def check_request(request):
        if request.url.startswith("http") and urlsplit(request.url).hostname != "127.0.0.1":
            faults.append(request.url)

    def check_message(message):
        if "Content Security Policy" in message.text.replace("-", " "):
            faults.append(message.text)

    page.set_default_timeout(20_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", check_request)
    page.on("console", check_message)
    yield page
    page.close()
    assert not faults


@pytest.fixture
def page(browser):
    with _watched_page(browser, **DESKTOP) as page:
        yield page


@pytest.fixture
def phone(browser):
    with _watched_page(browser, **PHONE) as page:
        yield page


@pytest.fixture
def firefox(firefox_browser):
    firefox_browser.errors.clear()
    yield firefox_browser
    firefox_browser.goto("about:blank")
    assert not firefox_browser.errors


@pytest.fixture(params=["page", "phone"])
def any_page(request):
    return request.getfixturevalue(request.param)


def assert_accessible(page):
    """The page as it now stands passes axe-core, and needs no sideways scrolling."""
    from axe_playwright_python.sync_playwright import Axe

    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
