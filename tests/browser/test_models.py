import json

from playwright.sync_api import expect

from tests.browser.driving import choose, components, go_to, shown, wait_for_votes, wait_until_saved
from tests.helpers.stand_in_server import Reply, StandInServer


def add_server(page, server):
    go_to(page, "Models")
    page.get_by_role("tab", name="On a server").click()
    page.get_by_label("Address").fill(server.url)
    page.keyboard.press("Enter")
    expect(page.get_by_placeholder("If the server needs one")).to_be_visible()
    page.get_by_placeholder("If the server needs one").fill("typed-secret-key")
    page.get_by_role("button", name="List its models").click()
    choose(page, "Model (1 listed)", "stand-in")
    page.get_by_role("button", name="Add this server’s model").click()
    page.get_by_role("button", name="Use", exact=True).click()
    expect(page.get_by_role("button", name="In use")).to_be_visible()


def test_add_a_server_test_it_ask_it_and_go_on_annotating_meanwhile(page):
    choose(page, "Demonstrations", "Similar length")
    with StandInServer() as server:
        add_server(page, server)
        page.get_by_role("button", name="Test").click()
        expect(page.get_by_text("It works")).to_be_visible()
        assert "typed-secret-key" in str(server.requests[-1].headers)
        server.requests.clear()

        go_to(page, "Annotate")
        expect(page.get_by_text("about 5 requests")).to_be_visible()
        assert set(shown(page)) == {""} and not server.requests
        server.script.append(Reply(**vars(Reply.chat("![x](http://127.0.0.1:9/x.png)")) | {"delay": 4}))
        page.get_by_role("button", name="Ask the model").click()
        expect(page.get_by_text("4 of 5 rounds done")).to_be_visible()
        page.keyboard.press("1")
        wait_until_saved(page)
        expect(page.get_by_text("Some rounds abstained")).to_be_visible()
        assert shown(page)[:2] == ["MajorClaim", "Premise"]
        page.get_by_role("button", name="Abstains").click()
        expect(page.locator("code").last).to_have_text("![x](http://127.0.0.1:9/x.png)")

        page.get_by_role("button", name="Try again").click()
        expect(page.get_by_text("Some rounds abstained")).to_be_hidden()
        page.get_by_role("button", name="Suggest for all documents").click()
        expect(page.get_by_role("dialog")).to_contain_text("about 15 requests")
        page.get_by_role("button", name="Start").click()
        expect(
            page.get_by_text("3 of 3 documents got votes. The server reported 15 requests")
        ).to_be_visible()
        assert len(server.requests) == 21


def test_copy_and_paste(page):
    choose(page, "Demonstrations", "Random")
    choose(page, "Model", "Copy and paste")
    page.get_by_role("button", name="Open round 1").click()
    prompt = page.get_by_test_id("stCode")
    copy = prompt.get_by_role("button", name="Copy to clipboard")
    expect(copy).to_be_visible()
    assert copy.evaluate("button => button.checkVisibility({opacityProperty: true})")
    prompt.locator("pre").click()
    assert page.evaluate("getSelection().toString()").strip() == prompt.locator("code").inner_text().strip()
    reply = {f"AC{number + 1}": "Claim" for number in range(components(page).count())}
    page.get_by_label("paste the reply here").fill(json.dumps(reply))
    page.get_by_role("button", name="Count this reply").click()
    expect(components(page).first).to_have_attribute("data-label", "Claim")
    page.reload()
    wait_for_votes(page)
    expect(page.get_by_text("4 to go")).to_be_visible()
    assert set(shown(page)) == {"Claim"}


def test_the_sidebar_offers_a_model_only_once_its_file_is_there(page, tmp_path):
    go_to(page, "Models")
    page.get_by_label("Or any other").fill(f'"{tmp_path / "mine.gguf"}"')
    page.get_by_role("button", name="Add this model").click()
    expect(page.get_by_text("Added to the list")).to_be_visible()
    expect(page.get_by_text("There is no file")).to_be_visible()
    go_to(page, "Annotate")
    expect(page.get_by_text("1 added model not downloaded yet")).to_be_visible()
    page.get_by_role("combobox", name="Model").click()
    expect(page.get_by_role("option", name="Copy and paste")).to_be_visible()
    expect(page.get_by_role("option", name="mine.gguf")).to_have_count(0)
    (tmp_path / "mine.gguf").touch()
    page.reload()
    page.get_by_role("combobox", name="Model").click()
    expect(page.get_by_role("option", name="mine.gguf")).to_be_visible()
