"""What a person could have seen is not blind."""

from playwright.sync_api import expect

from atc_core.actions.importing import import_documents
from atc_core.documents import Question
from atc_core.documents.settings import RunSettings
from atc_core.pipeline.samples import sample_documents
from atc_core.workspace.projects import Preferences
from tests.browser.driving import (
    button,
    components,
    download,
    go_to,
    picker,
    press,
    shown,
    upload,
    wait_for_the_next_document,
    wait_for_votes,
    wait_until_saved,
)
from tests.helpers.making import BENCH_LINKS, BENCHES, ESSAYS, annotated, write_pair
from tests.helpers.working import add


def blind_flags(context, document_id):
    draft = context.find(document_id).draft
    return [draft.origins[Question(key)].blind for key in sorted(draft.decided)]


def test_blind_is_chosen_before_the_first_document_and_nothing_gives_labels_away(page, context, tmp_path):
    upload(page, write_pair(tmp_path, links=BENCH_LINKS))
    page.get_by_text("Blind: hide each suggestion").click()
    exported = download(page, "JSONL")
    expect(page.get_by_text("Left out: 4 components")).to_be_visible()
    assert b"Claim" not in exported and b"supports" not in exported
    go_to(page, "Annotate")
    expect(page.get_by_text("Blind: each component")).to_be_visible()
    for keys in ("js", "rk1", "dz", "mz"):
        press(page, keys)
        wait_until_saved(page)
        assert not {"Stance", "supports"} & set(page.locator(".alerts").inner_text().split())
        assert shown(page) == [""] * 4
    components(page).first.click()
    for text in ("one", " two"):
        press(page, ["c", "End"])
        page.keyboard.type(text)
        press(page, "\n")
        wait_until_saved(page)
    expect(page.get_by_label("Note", exact=True)).to_have_value("one two")
    for keys in ("1j", "2j", "3j", "1"):
        expect(page.get_by_role("tab", name="Votes")).to_have_count(0)
        press(page, keys)
        wait_until_saved(page)
    expect(page.get_by_role("tab", name="Votes")).to_be_visible()
    assert blind_flags(context, 5) == [True] * 4


def test_what_was_seen_while_the_server_was_away_is_not_blind(app, page, context):
    wait_for_the_next_document(page)
    app.kill()
    press(page, "l")
    expect(picker(page)).to_contain_text("2 of 4")
    assert all(shown(page))
    page.get_by_label("Blind").check()
    app.start()
    expect(page.get_by_text("do not count as blind")).to_be_visible()
    press(page, "3")
    wait_until_saved(page)
    assert blind_flags(context, 2) == [False]

    press(page, "l")
    expect(page.get_by_text("Blind: each component")).to_be_visible()
    wait_until_saved(page)
    app.kill()
    press(page, "3")
    page.get_by_label("Blind").uncheck()
    app.start()
    wait_until_saved(page)
    assert blind_flags(context, 3) == [True]


def test_a_document_that_was_only_sent_ahead_is_still_blind_after_a_reload(page, context):
    page.wait_for_timeout(1500)
    page.reload()
    wait_for_votes(page)
    page.wait_for_timeout(1500)
    go_to(page, "Documents")
    page.get_by_text("Blind: hide each suggestion").click()
    page.wait_for_timeout(1000)
    go_to(page, "Annotate")
    expect(page.get_by_text("do not count as blind")).to_be_visible()
    press(page, "l")
    expect(page.get_by_text("Blind: each component")).to_be_visible()


def test_a_text_that_was_among_the_demonstrations_is_not_blind(app, blank_page, context):
    page, later = blank_page, annotated(BENCHES.replace("Waiting", "Standing"), name="later")
    context.save_preferences(Preferences(blind=True))
    context.save_settings(RunSettings(selector="length"))
    import_documents(context, [later], "pool")
    import_documents(context, [later], "check")
    add(context)
    page.goto(app.url)
    expect(page.get_by_text("Blind: each component")).to_be_visible()
    press(page, "1j2j3j1")
    page.get_by_role("tab", name="Demonstrations").click()
    expect(page.locator(".atc-neighbours")).to_contain_text("later")
    page.get_by_role("tab", name="Essay").click()
    press(page, "\n")
    expect(page.get_by_text("do not count as blind")).to_be_visible()
    press(page, "1")
    wait_until_saved(page)
    assert (blind_flags(context, 6), blind_flags(context, 5)) == ([True] * 4, [False])


def test_audit_warns_first_and_its_report_outlasts_a_restart(app, blank_page, context):
    page = blank_page
    context.save_preferences(Preferences(blind=True))
    import_documents(context, sample_documents(ESSAYS, "pool")[:12], "check")
    page.goto(f"{app.url}/audit")
    expect(page.get_by_text("still to label 12 documents blind")).to_be_visible()
    button(page, "Audit the imported labels").click()
    expect(button(page, "anyway")).to_be_visible(timeout=90_000)
    expect(page.get_by_test_id("stDataFrame")).to_have_count(0)
    app.kill()
    app.start()
    page.reload()
    button(page, "anyway").click()
    button(page, "Show them").click()
    expect(page.get_by_test_id("stDataFrame")).to_be_visible()
