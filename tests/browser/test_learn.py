import sqlite3

from playwright.sync_api import expect

from atc_core.actions import model_catalog
from atc_core.actions.model_catalog import ModelEntry
from tests.browser.driving import choose, go_to
from tests.helpers.stand_in_server import StandInServer

HEADINGS = ["Zero-shot", "Finding neighbours", "Drawing the examples", "The prompt", "The vote", "The score"]


def test_the_walk_and_a_copied_link(app, page, browser):
    go_to(page, "Learn")
    choose(page, "Your label for passage 1", "Premise")
    page.get_by_text("Show the context", exact=True).click()
    expect(page.locator(".atc-reader mark")).to_have_count(3)
    for heading in HEADINGS:
        page.get_by_role("button", name="Next").click()
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
        if heading == "Zero-shot":
            expect(page.get_by_text("has nothing to learn from")).to_be_visible()
            page.get_by_label("Seed").fill("7")
            page.keyboard.press("Enter")
            page.wait_for_url("**seed=7*")
        elif heading == "Finding neighbours":
            page.get_by_text("Similar title", exact=True).click()
            expect(page.get_by_role("button", name="Download it")).to_be_visible()
            page.get_by_text("Random", exact=True).click()
            expect(page.locator(".atc-grid td").last).to_have_text("–")
        elif heading == "The prompt":
            page.get_by_text("Features (fts)").click()
            expect(page.locator(".atc-prompt")).to_contain_text("first in its paragraph")
        elif heading == "The vote":
            expect(page.locator(".atc-grid.votes")).to_contain_text("Round 5")
            link, votes = page.url, page.locator(".atc-grid.votes").inner_text()
    expect(page.get_by_text("Paper: GPT-4, in context")).to_be_visible()
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text("labels changed")).to_be_visible()
    page.goto(f"{app.url}/learn?step=curves&selector=length&texts=2&seeds=2")
    expect(page.get_by_text("No clear effect").first).to_be_visible(timeout=60_000)

    with browser.new_context() as elsewhere:
        other = elsewhere.new_page()
        other.goto(link)
        expect(other.locator(".atc-grid.votes")).to_have_text(votes, use_inner_text=True)
    assert not list(app.home.glob("hub/*"))
    with sqlite3.connect(app.home / "workspace.sqlite") as db:
        assert db.execute("SELECT count(*) FROM decisions").fetchone() == (0,)


def test_a_link_asks_no_remote_model_and_names_no_server(app, page, context):
    with StandInServer() as server:
        model = ModelEntry("model", "openai:stand-in", server.url)
        model_catalog.add(context, model)
        page.goto(f"{app.url}/learn?step=6&selector=length&n=2&model=openai:other&server={server.url}")
        expect(page.get_by_text("names a model or a text that is not here")).to_be_visible()
        page.goto(f"{app.url}/learn?step=6&selector=length&n=2")
        page.get_by_role("button", name="Switch to stand-in").click()
        page.wait_for_url(f"**model={model.token}*")
        page.reload()
        expect(page.get_by_text("takes about 2 requests")).to_be_visible()
        assert not server.requests and server.url.split(":")[2] not in page.url
        page.get_by_role("button", name="Ask the model").click()
        expect(page.locator(".atc-grid.votes")).to_contain_text("Round 2")
        assert len(server.requests) == 2
