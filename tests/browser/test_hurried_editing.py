"""An action applies once, to what the annotator was looking at."""

from playwright.sync_api import expect

from atc_core.documents.annotations import Note, Relation
from tests.browser.driving import (
    button,
    components,
    picker,
    press,
    shown,
    wait_for_votes,
    wait_until_saved,
)
from tests.helpers.working import add, entries


def edits(context):
    return [[each.edit.kind for each in context.find(entry.id).decisions] for entry in entries(context)]


def notes(context):
    return [link.text for link in context.find(1).draft.links if isinstance(link, Note)]


def settle_down(page):
    """Until the next document has been sent ahead."""
    page.wait_for_timeout(1500)


def test_an_undo_takes_back_this_tab_s_edit_and_never_one_before_a_refused_edit(page, second_tab):
    suggested = shown(page)
    other = second_tab()
    wait_for_votes(other)
    for tab, keys in ((page, "3"), (other, "j1"), (page, "fz"), (page, "z")):
        press(tab, keys)
        wait_until_saved(tab)
    assert shown(page)[:2] == [suggested[0], "MajorClaim"]
    page.keyboard.type("3sz")
    wait_until_saved(page)
    assert shown(page)[0] == "Premise"
    press(page, "s")
    expect(page.get_by_text("Stance goes only on")).to_be_visible()
    press(page, "z")
    wait_until_saved(page)
    assert shown(page)[0] == "Premise"


def test_no_key_reaches_a_document_that_was_not_on_screen(app, page, context):
    settle_down(page)
    press(page, "\n\n")
    wait_until_saved(page)
    expect(picker(page)).to_contain_text("2 of 4")
    settle_down(page)
    press(page, "3")
    settle_down(page)
    press(page, "\n3")
    expect(picker(page)).to_contain_text("3 of 4")
    settle_down(page)
    assert edits(context) == [["accept"], ["label", "accept"], ["label"], []]
    press(page, "zl")
    settle_down(page)
    expect(picker(page)).to_contain_text("4 of 4")
    app.kill()
    for key in "\n\n\n\n\nd1":
        press(page, key)
        page.wait_for_timeout(600)
    expect(page.get_by_text("the next document cannot open yet")).to_be_visible()
    app.start()
    wait_until_saved(page)
    assert edits(context)[2:] == [["label", "undo", "skip", "accept"], ["accept"]]


def test_a_double_click_acts_once(app, blank_page, context):
    opened, page = add(context), blank_page
    page.goto(app.url)
    wait_for_votes(page)
    page.get_by_text("Span, note and flag").click()
    components(page).nth(1).click()
    for name, count in (("Remove: ", 4), ("Merge with next", 3), ("Delete", 2), ("Undo", 3)):
        button(page, name).first.dblclick(delay=30)
        wait_until_saved(page)
        expect(components(page)).to_have_count(count)
    assert edits(context) == [["relation", "merge", "delete", "undo"]]
    assert not [link for link in context.find(opened.id).draft.links if isinstance(link, Relation)]


def test_a_double_click_leaves_one_document(page, context):
    for name in ("Accept the rest", "Skip"):
        settle_down(page)
        button(page, name).dblclick(delay=150)
        wait_until_saved(page)
    assert edits(context) == [["accept"], ["skip"], [], []]


def test_a_note_is_kept_as_typed(page, context):
    field = page.get_by_label("Note", exact=True)
    press(page, "c")
    page.keyboard.type("abc")
    button(page, "Flag").click()
    page.keyboard.type(" ghi ")
    wait_until_saved(page)
    page.keyboard.type("jkl mno", delay=120)
    expect(field).to_have_value("abc ghi jkl mno")
    page.keyboard.type("!")
    page.reload()
    wait_for_votes(page)
    wait_until_saved(page)
    assert notes(context) == ["abc ghi jkl mno!"]
    press(page, "jc")
    for word in ("one", " two"):
        page.keyboard.type(word)
        wait_until_saved(page)
    press(page, ["Enter", "z"])
    wait_until_saved(page)
    assert notes(context) == ["abc ghi jkl mno!"]


def test_a_click_that_slips_and_a_double_click_mean_the_component(page):
    count = components(page).count()
    premise = page.locator("[data-label=Premise]").first
    identity = premise.get_attribute("data-component")
    box = premise.evaluate("mark => [...mark.getClientRects()].at(-1).toJSON()")
    y = box["y"] + box["height"] / 2
    # Wherever it starts, some slip crosses the middle of a letter.
    for x in range(int(box["right"]) - 30, int(box["right"]) - 20, 2):
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 3, y)
        page.mouse.up()
        press(page, "2")
        page.wait_for_timeout(100)
    page.mouse.dblclick(box["right"] - 20, y)
    press(page, "2")
    wait_until_saved(page)
    expect(page.locator(f"[data-component={identity}]")).to_have_attribute("data-label", "Claim")
    assert components(page).count() == count


def test_editing_goes_on_undisturbed_while_the_server_is_away(app, page, context):
    press(page, "3")
    wait_until_saved(page)
    press(page, "c")
    app.kill()
    # Streamlit's dialog comes after several seconds.
    typed = "ddd 123 " * 12
    page.keyboard.type(typed, delay=130)
    expect(page.get_by_role("dialog")).to_have_count(0)
    app.start()
    page.keyboard.type(typed, delay=60)
    wait_until_saved(page)
    page.keyboard.type("end")
    press(page, "\n")
    wait_until_saved(page)
    assert notes(context) == [f"{typed}{typed}end"] and set(edits(context)[0]) == {"label", "note"}
    app.kill()
    press(page, "zz")
    assert shown(page)[0] == "MajorClaim"
    count = components(page).count()
    press(page, "jm")
    assert components(page).count() == count - 1


def test_other_keyboards(page):
    keyboard = page.context.new_cdp_session(page)

    def strike(key, code, modifiers=0):
        for kind in ("keyDown", "keyUp"):
            keyboard.send(
                "Input.dispatchKeyEvent", {"type": kind, "key": key, "code": code, "modifiers": modifiers}
            )
        wait_until_saved(page)

    suggested = shown(page)
    for key, code in (("ArrowDown", "Numpad2"), ("PageDown", "Numpad3"), ("End", "Numpad1")):
        strike(key, code)
    assert set(shown(page, "source")) == {"suggested"}
    for down, undo in (("о", "я"), ("ξ", "ζ")):
        strike(down, "KeyJ")
        strike("1", "Numpad1")
        assert shown(page) != suggested and shown(page, "source")[0] == "suggested"
        strike(undo, "KeyZ", modifiers=2)
        assert shown(page) == suggested


def test_edits_are_saved_after_a_restart_that_follows_a_click_in_the_sidebar(app, page, context):
    settle_down(page)
    page.get_by_text("Structural features").click()
    settle_down(page)
    app.kill()
    app.start()
    components(page).first.click()
    press(page, "3")
    wait_until_saved(page)
    assert edits(context)[0] == ["label"]
