"""A text's layout in the editor, and files as people save them on the Documents page."""

import json
import textwrap

from playwright.sync_api import expect

from tests.browser.driving import (
    button,
    choose,
    components,
    download,
    go_to,
    paste,
    press,
    wait_for_votes,
    wait_until_saved,
)
from tests.helpers.making import CASES

TITLE, *PARAGRAPHS = (CASES / "layouts/extras/clean.txt").read_text().splitlines()
REFERENCE = "Alder, J. (2019). Fares and families. Town Press."
TYPED = "\n".join(["Pupil A", "12 March 2024", TITLE, *(textwrap.fill(p, 60) for p in PARAGRAPHS), REFERENCE])


def offer(page, name, content):
    go_to(page, "Documents")
    file = {"name": name, "mimeType": "text/csv", "buffer": content}
    page.locator("input[type=file]").first.set_input_files([file])


def test_wrapped_lines_flow_and_marking_a_block_moves_the_suggestions(page):
    paste(page, TYPED, "typed")
    paragraphs, asides = page.locator("article .paragraph"), page.locator("article .aside")
    expect(asides).to_have_text(["Pupil A", "12 March 2024", REFERENCE])
    wait_for_votes(page)
    expect(paragraphs).to_have_count(4)
    expect(asides.locator(".mark")).to_have_count(0)
    found = components(page).count()

    paragraphs.nth(2).locator(".block-handle").click()
    page.get_by_role("menuitem", name="Not body").click()
    expect(asides).to_have_count(4)
    expect(asides.locator(".mark")).to_have_count(0)
    wait_until_saved(page)
    page.reload()
    asides.nth(2).locator(".block-handle").click()
    page.get_by_role("menuitem", name="Make it body").click()
    expect(components(page)).to_have_count(found)
    press(page, "z")
    expect(asides).to_have_count(4)
    wait_until_saved(page)
    record = json.loads(download(page, "JSONL"))
    assert (record["text"], record["layout"][5]["kind"]) == (TYPED, "note")


def test_guessed_paragraphs_say_so_and_one_key_sets_or_removes_a_break(page):
    paste(page, (CASES / "layouts/paragraphs/one-paragraph.txt").read_text(), "one")
    paragraphs, notice = page.locator("article .paragraph"), page.get_by_text("No paragraphs were found")
    expect(notice).to_be_visible()
    expect(paragraphs).to_have_count(4)
    components(page).nth(3).locator(".chip").click()
    press(page, "b")
    expect(paragraphs.nth(2)).to_contain_text("For example")
    expect(paragraphs).to_have_count(5)
    expect(notice).to_have_count(0)
    press(page, "b")
    expect(paragraphs).to_have_count(4)
    press(page, "h")
    expect(page.get_by_text("That block has components")).to_be_visible()


def test_the_upload_asks_which_column_and_lets_the_encoding_be_changed(page, context):
    rows = [f'Žák {n},"Příliš drahé. {text}","{text.upper()}"' for n, text in enumerate(PARAGRAPHS[:3])]
    offer(page, "class.csv", "\n".join(["Pupil,Draft,Final", *rows]).encode("cp1250"))
    expect(page.get_by_text("the texts may be in")).to_be_visible()
    choose(page, "Texts", "2: Draft")
    expect(button(page, "Add 3 documents")).to_be_visible()
    choose(page, "Encoding", "Central European")
    expect(page.get_by_text("Read as windows-1250")).to_be_visible()
    expect(page.get_by_role("row").nth(1)).to_contain_text("Žák 0Příliš drahé.")
    button(page, "Add 3 documents").click()
    expect(page.get_by_text("Added 3 documents")).to_be_visible()
    assert (context.find(5).name, context.find(5).draft.text) == ("Žák 0", f"Příliš drahé. {PARAGRAPHS[0]}")
