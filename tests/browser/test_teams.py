import pytest
from playwright.sync_api import expect

from atc_core.actions import editing
from atc_core.actions.team import managing
from tests.browser.driving import (
    App,
    components,
    download,
    go_to,
    press,
    shown,
    sign_in,
    wait_for_votes,
    wait_until_saved,
)
from tests.helpers.making import decision, join, unzipped
from tests.helpers.working import add, finish


def test_a_server_that_others_can_reach_serves_only_instructions_until_it_has_an_account(app, browser):
    with browser.new_context() as context:
        page = context.new_page()
        # Chromium takes this name to loopback itself, but it is not a loopback Host.
        page.goto(f"http://class.localhost:{app.port}/documents")
        expect(page.get_by_text("atc account add")).to_be_visible()
        expect(page.get_by_role("link", name="Documents")).to_have_count(0)


def test_signing_in_by_role_and_a_disagreement_settled(app, page, home):
    manager, first, second = (join(home, name) for name in ("manager", "first", "second"))
    opened = add(manager)
    editing.record(second, [decision(opened.id, "label", component="T3", label="Claim")])
    finish(second, opened)
    press(page, "3")
    expect(page.get_by_text("not signed in any more")).to_be_visible()

    managing.welcome_guests(manager, True)
    page.goto(f"{app.url}/team")
    page.get_by_role("link", name="Go to the lesson as a guest").click()
    expect(page.get_by_role("heading", name="The task")).to_be_visible()
    go_to(page, "Annotate")
    sign_in(page, "first")
    wait_for_votes(page)
    assert shown(page)[2] == "Premise"
    press(page, "\n")
    wait_until_saved(page)
    page.goto(f"{app.url}/adjudicate")
    expect(page.get_by_role("alert")).to_have_text("Only a manager may do that.")
    page.get_by_role("button", name="Account").click()
    page.get_by_role("button", name="Sign out").click()
    sign_in(page, "manager")

    go_to(page, "Team")
    page.get_by_text("Agreement", exact=True).click()
    expect(page.get_by_role("row", name="All labels")).to_contain_text("0.600")
    go_to(page, "Adjudicate")
    expect(components(page).nth(2)).to_contain_text("Premise / Claim")
    press(page, "n2")
    expect(page.get_by_text("No disagreement is left")).to_be_visible()
    assert b"T3\tClaim" in unzipped(download(page, "brat"))["benches.ann"]
    assert first.find(opened.id).draft.components["T3"].label == "Premise"


@pytest.fixture
def app_on_postgres(postgres, home, shared_cache):
    home.mkdir(exist_ok=True)
    (home / "cache").symlink_to(shared_cache, target_is_directory=True)
    with App(home, ATC_DATABASE_URL=postgres.new_database()) as started:
        yield started


def test_edits_wait_while_the_database_is_down(app_on_postgres, postgres, browser):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(app_on_postgres.url)
        wait_for_votes(page)
        press(page, "3j")
        postgres.stop()
        try:
            press(page, "3j1")
            expect(page.get_by_text("Not saved yet")).to_be_visible()
            expect(page.get_by_text("The database cannot be used")).to_be_visible()
        finally:
            postgres.start()
        wait_until_saved(page)
        expect(page.get_by_text("The database cannot be used")).to_have_count(0)
        page.evaluate("localStorage.clear()")
        page.reload()
        wait_for_votes(page)
        assert shown(page)[:3] == ["Premise", "Premise", "MajorClaim"]
