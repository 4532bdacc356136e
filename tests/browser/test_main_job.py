import json
import random
import sqlite3

from playwright.sync_api import expect

from tests.browser.driving import (
    choose,
    components,
    download,
    go_to,
    picker,
    press,
    shown,
    upload,
    wait_for_votes,
    wait_until_saved,
)
from tests.helpers.making import BENCH_LINKS, ESSAYS, brat_pair, unzipped, write_pair


def test_upload_correct_restart_export(app, page, tmp_path):
    files = write_pair(tmp_path, "one", links=BENCH_LINKS) + write_pair(tmp_path, "two", links=BENCH_LINKS)
    upload(page, files)
    go_to(page, "Annotate")
    wait_for_votes(page)
    assert shown(page, "source") == ["imported"] * 4
    components(page).nth(2).click()
    page.get_by_role("button", name="Claim", exact=False).filter(has_not_text="Major").first.click()
    expect(components(page).nth(2).locator(".tag.moved")).to_contain_text("For")
    expect(page.get_by_role("button", name="Stop")).to_have_count(0, timeout=60_000)
    page.get_by_role("button", name="Accept the rest").click()
    expect(picker(page)).to_have_text("2 of 2 · two")
    press(page, "3")
    wait_until_saved(page)

    app.kill()
    app.start()
    page.reload()
    expect(picker(page)).to_have_text("2 of 2 · two")
    assert shown(page) == ["Premise", "Claim", "Premise", "MajorClaim"]
    text, standoff = (content.encode() for content in brat_pair(links=BENCH_LINKS))
    assert unzipped(download(page, "brat")) == {
        "one.txt": text,
        "one.ann": standoff.replace(b"T3\tPremise", b"T3\tClaim") + b"A2\tStance T3 For\n",
        "two.txt": text,
        "two.ann": standoff.replace(b"T1\tMajorClaim", b"T1\tPremise"),
    }
    expect(page.get_by_text("3 unreviewed components")).to_be_visible()


def test_quick_keys_are_all_saved_even_with_a_reload_at_once(app, page):
    chance = random.Random(1)
    digits = [chance.choice("123") for _ in range(components(page).count())]
    assert len(digits) == 15
    press(page, "j".join(digits) + "k")
    page.reload()
    wait_for_votes(page)
    wait_until_saved(page)
    assert shown(page) == [ESSAYS.names[int(digit) - 1] for digit in digits]
    with sqlite3.connect(app.home / "workspace.sqlite") as db:
        assert db.execute("SELECT count(*) FROM decisions").fetchone() == (15,)


def test_edits_made_while_the_server_is_down_reach_an_export_opened_by_a_deep_link(app, page):
    app.kill()
    press(page, "3j1")
    expect(page.get_by_text("Not saved yet")).to_be_visible()
    page.goto("about:blank")
    app.start()
    page.goto(f"{app.url}/export")
    first = json.loads(download(page, "JSONL").splitlines()[0])["components"]
    assert [(c["label"], c["source"]) for c in first[:2]] == [
        ("Premise", "corrected"),
        ("MajorClaim", "corrected"),
    ]


def test_keys_follow_enter_to_the_next_essay_and_undo_leads_back(page):
    suggested = shown(page)
    press(page, "3z")
    wait_until_saved(page)
    assert (shown(page), set(shown(page, "source"))) == (suggested, {"suggested"})
    press(page, "\nz")
    wait_until_saved(page)
    expect(picker(page)).to_have_text("1 of 4 · late-libraries")
    assert set(shown(page, "source")) == {"suggested"}
    press(page, "\n3")
    wait_until_saved(page)
    expect(picker(page)).to_contain_text("2 of 4")
    assert shown(page, "source")[:2] == ["corrected", "suggested"]


def test_the_preview_switches_to_few_shot_and_settings_persist(page):
    choose(page, "Demonstrations", "Similar length")
    page.get_by_label("Examples (k)").fill("3")
    page.get_by_label("Examples (k)").press("Enter")
    page.get_by_role("tab", name="Demonstrations").click()
    expect(page.get_by_text("reads no prompt and no demonstrations")).to_be_visible()
    expect(page.locator(".atc-neighbours details")).to_have_count(6)
    page.get_by_role("button", name="Switch to few-shot").click()
    expect(page.get_by_text("The few-shot learner is fitted")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Round 2").click()
    expect(page.locator("code")).to_contain_text("<AC1>town libraries")
    assert page.locator("code").inner_text().count("</example>") == 3
    assert set(shown(page, "source")) == {"suggested"}
    page.get_by_role("tab", name="Votes").click()
    expect(page.locator(".barlayer .trace")).to_have_count(3)
    go_to(page, "Evaluate")
    expect(page.get_by_text("No runs yet")).to_be_visible()
    expect(page.get_by_label("Examples (k)")).to_have_value("3")


def test_pasted_markup_shows_as_typed_and_a_broken_paste_is_kept(page):
    markup = "<img src=http://127.0.0.1:9/a.png> ![b](http://127.0.0.1:9/b.png) **c** 🐝"
    text, standoff = brat_pair(f"{markup}\n\nSo [Claim|{markup}], as [Premise|it is].")
    go_to(page, "Documents")
    page.get_by_role("tab", name="Paste").click()
    page.get_by_label("The text (.txt)").fill(text)
    page.get_by_label("Its annotations (.ann)").fill(standoff.replace("**c**", "**d**"))
    page.get_by_role("button", name="Read the pasted text").click()
    expect(page.get_by_role("alert")).to_contain_text(f"has “{markup}” there")
    page.get_by_label("Its annotations (.ann)").fill(standoff)
    page.get_by_role("button", name="Read the pasted text").click()
    page.get_by_role("button", name="Add 1 document").click()
    page.get_by_role("link", name="Start annotating").click()
    expect(page.get_by_role("heading", name=markup)).to_be_visible()
    expect(components(page).first).to_contain_text(markup)
    go_to(page, "Documents")
    expect(page.get_by_text("In this project")).to_be_visible()
    expect(page.get_by_text("Added 1 document")).to_have_count(0)


def test_a_click_on_the_text_leaves_the_focus_in_the_editor(page):
    page.locator("article h2").click()
    expect(page.locator(".editor")).to_be_focused()


def test_search_and_delete(page):
    go_to(page, "Documents")
    page.get_by_placeholder("Search names and texts").fill("TOWN LIBRARIES")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Delete all 1 listed").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("No document matches")).to_be_visible()
    go_to(page, "Annotate")
    expect(picker(page)).to_contain_text("1 of 3")
