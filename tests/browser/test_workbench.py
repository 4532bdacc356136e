import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from atc_core.formats.brat.reading import read_brat
from tests.browser.driving import (
    components,
    download,
    go_to,
    paste,
    press,
    shown,
    upload,
    wait_for_votes,
    wait_until_saved,
)
from tests.helpers.making import BENCH_LINKS, ESSAYS, unzipped, write_pair

PLAIN = """🐝 Bees in town

Many towns are paved. I believe that every town should keep bees.
First, cafe\u0301 gardens 🌻 grow better with bees nearby. One hive visits a million flowers a day.
In conclusion, towns should welcome bees."""

_BOX = """(article, words) => {
  const texts = document.createTreeWalker(article, NodeFilter.SHOW_TEXT);
  while (!texts.nextNode().data.includes(words));
  const range = new Range(), at = texts.currentNode.data.indexOf(words);
  range.setStart(texts.currentNode, at);
  range.setEnd(texts.currentNode, at + words.length);
  return range.getBoundingClientRect().toJSON();
}"""


def select(page, first_word, last_word):
    """With the mouse, from the middle of one word to the middle of another."""
    for word in (first_word, last_word):
        box = page.locator("article").evaluate(_BOX, word)
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.keyboard.down("Shift")
    page.keyboard.up("Shift")
    expect(page.get_by_text("Add the selected words as")).to_be_visible()


def component(page, words):
    return components(page).filter(has_text=words)


def exported(page, name):
    files = unzipped(download(page, "brat"))
    document = read_brat(name, files[f"{name}.txt"].decode(), files[f"{name}.ann"].decode(), ESSAYS)
    return document, {c.span.text_in(document.text): c for c in document.components}


def test_from_pasted_plain_text_to_brat_with_spans_a_stance_and_a_relation(links_off, page):
    paste(page, PLAIN, "bees")
    wait_for_votes(page)
    expect(page.get_by_text("Dotted spans are the model’s suggestions")).to_be_visible()
    select(page, "gardens", "better")
    press(page, "2")
    wait_until_saved(page)
    press(page, "[..s")
    wait_until_saved(page)
    select(page, "hive", "flowers")
    page.get_by_role("button", name="Premise", exact=True).click()
    page.get_by_role("button", name="supports…").click()
    component(page, "gardens").click()
    press(page, "c")
    page.keyboard.type("check 1 more")
    press(page, "\n")
    wait_until_saved(page)
    page.get_by_role("tab", name="Argument map").click()
    page.locator(".node").filter(has_text="gardens").click()
    expect(component(page, "gardens")).to_have_attribute("aria-current", "true")
    press(page, "\n")
    expect(page.get_by_text("Every document is finished")).to_be_visible()

    document, by_text = exported(page, "bees")
    claim, premise = (
        by_text["cafe\u0301 gardens 🌻 grow better with bees"],
        by_text["hive visits a million flowers"],
    )
    assert (claim.label, premise.label, by_text["every town should keep bees"].label) == (
        "Claim",
        "Premise",
        "MajorClaim",
    )
    assert document.standoff.splitlines()[-3:] == [
        f"A1\tStance {claim.id} For",
        f"R1\tsupports Arg1:{premise.id} Arg2:{claim.id}\t",
        f"#1\tAnnotatorNotes {premise.id}\tcheck 1 more",
    ]


def test_the_keyboard_alone_edits_spans_and_mends_lines_and_redo_outlives_a_reload(links_off, page, tmp_path):
    upload(page, write_pair(tmp_path, links=BENCH_LINKS))
    go_to(page, "Annotate")
    wait_for_votes(page)
    press(page, "j3")
    expect(page.get_by_text("A1: Stance For on component 2")).to_be_visible()
    press(page, ["!", "z"])
    wait_until_saved(page)
    page.reload()
    wait_for_votes(page)
    press(page, ["y", "j", "v", "ArrowRight", "ArrowRight", "x"])
    expect(components(page)).to_have_count(5)
    press(page, ["j", "2", "r", "k", "2", "v", "ArrowUp", "ArrowUp", "ArrowUp", "Shift+ArrowLeft", "3"])
    wait_until_saved(page)
    press(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("Merge with the next component")
    press(page, ["Escape"])
    document, by_text = exported(page, "benches")
    assert {text: c.label for text, c in by_text.items()} == {
        "Waiting is part of every": "Premise",
        "every stop needs a bench": "MajorClaim",
        "seats bring": "Premise",
        "older riders back": "Claim",
        "few people can stand for long": "Premise",
        "the town should pay for benches": "MajorClaim",
    }
    assert [(link.type, link.source, link.target) for link in document.links] == [
        ("supports", "T3", "T2"),
        ("attacks", "T5", "T2"),
    ]
    expect(page.get_by_text("benches: A1 Stance T2 For")).to_be_visible()


def test_blind_mode_uncovers_one_component_at_a_time_and_n_finds_doubt(page):
    expect(page.get_by_text("to check").first).to_be_visible()
    press(page, "n")
    expect(page.locator("[data-component][aria-current]")).to_contain_text("?")
    page.get_by_label("Blind").check()
    press(page, "l")
    expect(page.get_by_text("Blind: each component")).to_be_visible()
    assert set(shown(page)) == {""}
    expect(page.get_by_role("tab", name="Votes")).to_have_count(0)
    press(page, "3")
    expect(page.get_by_text("Chosen by you, blind.")).to_be_visible()
    expect(page.locator(".dots")).to_have_count(1)


def test_a_project_with_typed_labels(page):
    go_to(page, "Projects")
    page.get_by_label("Name of the new project").fill("Débats")
    page.get_by_text("My own labels").click()
    page.get_by_label("Labels, one a line").fill("Thèse, Contre argument")
    page.get_by_role("button", name="Create the project").click()
    expect(page.get_by_text("No documents yet")).to_be_visible()
    paste(page, "Il faut des bancs.", "bancs")
    expect(page.get_by_text("Select words, then press")).to_be_visible()
    press(page, ["v", "Shift+ArrowDown", "2"])
    wait_until_saved(page)
    assert unzipped(download(page, "brat"))["bancs.ann"] == b"T1\tContre_argument 0 17\tIl faut des bancs\n"


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_serious_in_the_editor(page, theme):
    page.emulate_media(color_scheme=theme)
    page.reload()
    wait_for_votes(page)
    for keys in ("1j2scx\nfjr", "rv", ["Escape", "g"], "?"):
        press(page, keys)
        wait_until_saved(page)
        violations = Axe().run(page, ".st-key-editor").response["violations"]
        assert [
            (v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")
        ] == []
