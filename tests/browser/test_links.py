"""The whole argument in the editor."""

import re

import pytest
from playwright.sync_api import expect

from atc_core.documents.annotations import Attribute, Relation
from atc_core.formats.brat.reading import read_brat
from tests.browser.driving import (
    button,
    components,
    download,
    go_to,
    paste,
    picker,
    press,
    shown,
    wait_for_votes,
    wait_until_saved,
)
from tests.helpers.linking import ferries
from tests.helpers.making import ESSAYS, unzipped


def tags(page, number):
    return components(page).nth(number - 1).locator(".tag")


def drag(page, handle, x, y):
    handle.hover()
    page.mouse.down()
    page.mouse.move(x, y, steps=4)
    page.mouse.up()


def point_before(page, words):
    return page.locator("article").evaluate(
        """(essay, words) => {
            const walker = document.createTreeWalker(essay, NodeFilter.SHOW_TEXT);
            while (!walker.nextNode().data.includes(words));
            const [range, node] = [new Range(), walker.currentNode];
            range.setStart(node, node.data.indexOf(words));
            range.setEnd(node, node.data.indexOf(words) + 1);
            const { left, top, height } = [...range.getClientRects()].at(-1);
            return [left + 1, top + height / 2];
        }""",
        words,
    )


def focus(page, number):
    components(page).nth(number - 1).locator(".chip").click()


@pytest.fixture
def essay(page):
    """A pasted text with its suggested argument."""
    paste(page, ferries().text, "ferries")
    expect(picker(page)).to_contain_text("ferries")
    expect(tags(page, 7)).to_contain_text("supports 8", timeout=90_000)
    expect(button(page, "Stop")).to_have_count(0, timeout=60_000)
    assert shown(page) == [component.label for component in ferries().components]
    return page


def test_a_pasted_text_becomes_a_corrected_tree_in_brat(essay):
    page = essay
    drag(page, tags(page, 5), *point_before(page, "hotel shifts"))
    expect(tags(page, 5)).to_have_text(re.compile(r"✎ → \w+ 3"))
    other_type = "attacks" if "supports" in tags(page, 5).inner_text() else "supports"
    press(page, "t")
    expect(tags(page, 5)).to_have_text(f"✎ → {other_type} 3")
    focus(page, 4)
    press(page, "r")
    expect(page.locator(".choice.target").first).to_have_attribute("aria-pressed", "true")
    letter = components(page).nth(4).locator(".chip kbd").inner_text()
    press(page, letter)
    drag(page, components(page).nth(3).locator(".handle.end > span"), *point_before(page, " such a job"))
    focus(page, 2)
    press(page, "sp")
    focus(page, 6)
    press(page, "2")
    expect(tags(page, 7)).to_contain_text("↻")
    expect(tags(page, 7)).to_contain_text("supports 6")
    focus(page, 8)
    press(page, "3")
    expect(tags(page, 8)).to_contain_text("supports 6")
    wait_until_saved(page)
    press(page, "\n")
    expect(page.get_by_text("Every document is finished")).to_be_visible()
    files = unzipped(download(page, "brat"))
    read = read_brat("ferries", files["ferries.txt"].decode(), files["ferries.ann"].decode(), ESSAYS)
    number = {component.id: at for at, component in enumerate(read.components, 1)}
    assert read.components[3].span.text_in(read.text) == "my cousin had to refuse"
    assert {(number[k.source], k.type, number[k.target]) for k in read.links if isinstance(k, Relation)} == {
        (3, "supports", 2),
        (4, "supports", 5),
        (5, other_type, 3),
        (7, "supports", 6),
        (8, "supports", 6),
    }
    assert {number[k.target]: k.value for k in read.links if isinstance(k, Attribute)} == {
        2: "Against",
        6: "For",
    }


def test_an_enter_right_after_a_correction_stays_if_the_redo_moves_anything_and_undo_restores_all(page):
    expect(button(page, "Stop")).to_have_count(0, timeout=60_000)
    before = page.locator("article").text_content()
    focus(page, 9)
    page.keyboard.press("3")
    page.keyboard.press("Enter")
    expect(page.get_by_text("so that document stays open")).to_be_visible()
    expect(picker(page)).to_contain_text("1 of 4")
    expect(page.locator("article .moved").first).to_be_visible()
    press(page, "zz")
    expect(page.locator("article")).to_have_text(before)
    focus(page, 2)
    page.keyboard.press("s")
    page.keyboard.press("Enter")
    expect(picker(page)).to_contain_text("2 of 4")


def test_focus_lights_up_the_family_and_n_visits_a_doubtful_link(page):
    expect(button(page, "Stop")).to_have_count(0, timeout=60_000)
    page.set_viewport_size({"width": 1500, "height": 900})
    focus(page, 9)
    numbers = "marks => marks.map(mark => parseInt(mark.textContent.replace(/^\\D+/, '')))"
    for area in ("article", ".outline"):
        assert page.locator(f"{area} .parent").evaluate_all(numbers) == [1, 14]
        assert page.locator(f"{area} .child").evaluate_all(numbers) == [6, 7, 8]
    expect(page.locator(".outline")).to_be_visible()
    unsure = page.locator(".mark:not(.doubtful):has(.tag.doubtful)").first.get_attribute("data-key")
    visited = set()
    for _ in range(8):
        press(page, "n")
        visited.add(page.locator("article [aria-current]").get_attribute("data-key"))
    assert unsure in visited


def test_a_further_link_keeps_the_suggested_one_and_both_go_with_one_undo(page):
    focus(page, 3)
    press(page, "r+2b")
    wait_until_saved(page)
    expect(tags(page, 3)).to_have_text(["✎ → supports 2", "✎ → attacks 4"])
    press(page, "z")
    wait_until_saved(page)
    expect(tags(page, 3)).to_have_text(["→ supports 2"])
    press(page, "r0")
    wait_until_saved(page)
    page.reload()
    expect(tags(page, 3)).to_have_text(["✎ no link"])


def test_an_edge_goes_to_any_character_when_asked(page):
    press(page, "w,,")
    wait_until_saved(page)
    page.reload()
    expect(components(page).first).to_contain_text("into the eveni")
    expect(components(page).first).not_to_contain_text("evenin")


def test_with_links_off_the_editor_shows_none_and_they_are_made_by_hand(page):
    go_to(page, "Projects")
    page.get_by_text("Suggest links").click()
    go_to(page, "Annotate")
    wait_for_votes(page)
    expect(page.locator(".tag")).to_have_count(0)
    expect(page.locator(".outline")).to_be_hidden()
    press(page, "jjrj2")
    wait_until_saved(page)
    expect(button(page, "Remove: attacks 4")).to_be_visible()
