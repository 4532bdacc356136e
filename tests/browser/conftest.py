import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driving import App, launch_chromium, wait_for_votes

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="package")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def app(home, shared_cache):
    home.mkdir(exist_ok=True)
    # Spares each test the fitting of the same committee.
    (home / "cache").symlink_to(shared_cache, target_is_directory=True)
    # As on a fresh install, no model has been downloaded.
    with App(home, HF_HUB_CACHE=str(home / "hub")) as started:
        yield started
    assert "Traceback" not in started.log.read_text()


@pytest.fixture
def page(app, browser):
    """On the practice essay. A script error, or a request to another host, fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 860})
    opened = context.new_page()
    faults = []
    opened.on("pageerror", lambda error: faults.append(error))

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    context.route(lambda url: not url.startswith(app.url), refuse)
    opened.goto(app.url)
    wait_for_votes(opened)
    yield opened
    context.close()
    assert not faults


@pytest.fixture
def second_tab(page, app):
    def open_(address=""):
        tab = page.context.new_page()
        tab.goto(app.url + address)
        return tab

    return open_


@pytest.fixture
def blank_page(app, browser):
    """It has opened nothing yet, so a test can first fill the workspace."""
    with browser.new_context(viewport={"width": 1280, "height": 860}) as context:
        yield (opened := context.new_page())
        assert not opened.page_errors()
