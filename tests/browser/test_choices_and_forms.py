"""Things are chosen by id, and forms keep what was typed."""

import re
import signal

import pytest
from playwright.sync_api import expect

from atc_core.actions import editing, model_catalog, projects
from atc_core.actions.importing import import_documents
from atc_core.actions.model_catalog import ModelEntry
from atc_core.actions.team import managing
from atc_core.documents.settings import RunSettings
from atc_core.formats.reading import read_paths
from atc_core.models.finetuned.manifest import MANIFEST_FILE
from atc_core.workspace.projects import ADJUDICATED
from tests.browser.driving import (
    button,
    choose,
    components,
    go_to,
    press,
    sign_in,
    upload,
    wait_until_saved,
)
from tests.helpers.making import ESSAYS, decision, join, unzipped, write_pair
from tests.helpers.stand_in_server import StandInServer
from tests.helpers.working import NAMESAKES, add, entries, finish


def names(context):
    return [project.name for project in projects.all_projects(context)]


def rename(page, name):
    page.get_by_label("Name", exact=True).fill(name)
    page.keyboard.press("Enter")


@pytest.mark.parametrize("enter", [True, False])
def test_changes_outlast_leaving_the_page_while_the_server_is_busy(app, page, context, enter):
    go_to(page, "Projects")
    # The widgets' scripts come from the server.
    expect(page.get_by_label("Name", exact=True)).to_be_visible()
    expect(page.get_by_text("Suggest links")).to_be_visible()
    app.process.send_signal(signal.SIGSTOP)
    page.get_by_text("Suggest links").click()
    page.get_by_label("Name", exact=True).fill("Renamed")
    if enter:
        page.keyboard.press("Enter")
    go_to(page, "Export")
    app.process.send_signal(signal.SIGCONT)
    expect(page.get_by_role("heading", name="Export")).to_be_visible()
    assert (names(context), context.suggests_links()) == (["Renamed"], False)


def test_a_renamed_project_is_the_one_that_is_deleted(page, context):
    go_to(page, "Projects")
    page.get_by_label("Name of the new project").fill("Essays")
    page.get_by_text("My own labels").click()
    page.get_by_label("Labels, one a line").fill("Yes, No")
    page.get_by_text("Abstracts", exact=True).click()
    expect(page.get_by_label("Labels, one a line")).to_have_count(0)
    page.get_by_text("My own labels").click()
    expect(page.get_by_label("Labels, one a line")).to_have_value("Yes, No")
    button(page, "Create the project").click()
    expect(page.get_by_role("alert")).to_contain_text("already")
    page.get_by_label("Name of the new project").fill("Second")
    button(page, "Create the project").dblclick()
    expect(page.get_by_text("Made the project “Second”")).to_be_visible()

    go_to(page, "Projects")
    rename(page, "Essays")
    expect(page.get_by_role("alert")).to_contain_text("still named “Second”")
    expect(page.get_by_label("Name", exact=True)).to_have_value("Essays")
    rename(page, "Renamed")
    expect(page.get_by_role("alert")).to_have_count(0)
    button(page, "Delete this project").click()
    expect(page.get_by_role("dialog")).to_contain_text("“Renamed” with its 0 documents and 0 saved edits")
    button(page, "Delete for good").dblclick()
    expect(page.get_by_text("Deleted “Renamed”")).to_be_visible()
    assert names(context) == ["Essays"] and len(entries(context)) == 4


def test_a_tab_keeps_its_project_whatever_another_does(app, page, context, second_tab, tmp_path):
    own = projects.create_project(context, "Own", ESSAYS)
    page.reload()
    choose(page, "Project", "Own")
    other = second_tab(f"/projects?project={own.project.id}")
    rename(other, "Renamed")
    expect(other.get_by_role("combobox", name="Project")).to_have_value("Renamed")
    upload(page, write_pair(tmp_path, "first"))
    choose(other, "Project", "Essays")
    other.wait_for_url("**?project=1")
    page.reload()
    upload(page, write_pair(tmp_path, "second"))
    # Streamlit fetches a widget's code when it first shows one.
    expect(page.get_by_role("link", name="Start annotating")).to_be_visible()
    app.kill()
    app.start()
    expect(page.get_by_text("Added 1 document")).to_have_count(0)
    upload(page, write_pair(tmp_path, "third"))
    assert [entry.name for entry in entries(own)] == ["first", "second", "third"]

    projects.delete_project(own)
    page.locator("input[type=file]").first.set_input_files(write_pair(tmp_path, "fourth"))
    expect(page.get_by_role("alert")).to_contain_text("has been deleted")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("has been deleted")
    choose(page, "Project", "Essays")
    expect(page.get_by_text("In this project")).to_be_visible()
    assert len(entries(context, "all")) == 4


def test_the_back_button_leads_to_the_page_before(page):
    for title in ("Documents", "Export"):
        go_to(page, title)
        page.wait_for_url(f"**/{title.lower()}?project=1")
    page.go_back()
    expect(page.get_by_role("heading", name="Documents")).to_be_visible()
    page.go_back()
    expect(components(page).first).to_be_visible()


def test_the_first_of_two_namesakes_is_the_one_exported(app, blank_page, context):
    import_documents(context, NAMESAKES, "check")
    page = blank_page
    page.goto(f"{app.url}/export")
    page.get_by_text("One document").click()
    for name, word in (("essay (2)", b"Second"), ("essay", b"First")):
        choose(page, "Document", re.compile(f"^{re.escape(name)}$"))
        page.wait_for_timeout(700)
        with page.expect_download() as started:
            button(page, "Download").click()
        assert word in unzipped(started.value.path().read_bytes())[f"{name}.txt"]


def test_a_model_stays_chosen_beside_its_namesake_and_a_batch_outlasts_a_new_name(app, blank_page, context):
    page = blank_page
    with StandInServer(latency=3) as server:
        first, second = (ModelEntry("model", "openai:stand-in", url) for url in (server.url, server.url[:-3]))
        for model in (first, second):
            model_catalog.add(context, model)
        context.save_settings(first.applied_to(RunSettings(selector="length", n=1)))
        page.goto(app.url)
        page.get_by_text("Structural features").click()
        button(page, "Suggest for all documents").click()
        button(page, "Start").click()
        expect(button(page, "Stop").first).to_be_visible()
        assert (context.settings().server, context.settings().fts) == (first.server, True)
        go_to(page, "Projects")
        rename(page, "Renamed")
        go_to(page, "Annotate")
        expect(page.get_by_test_id("stSidebar").get_by_text("of 4 documents")).to_be_visible()
        assert names(context) == ["Renamed"]


def test_the_models_page_keeps_its_tab_asks_before_removing_and_knows_a_trained_folder(
    page, context, tmp_path
):
    go_to(page, "Models")
    page.get_by_role("tab", name="On a server").click()
    page.get_by_role("combobox", name="Model").fill("some-model")
    page.keyboard.press("Enter")
    button(page, "Add this server’s model").click()
    expect(button(page, "Remove")).to_be_visible()
    expect(page.get_by_role("tab", name="On a server")).to_have_attribute("aria-selected", "true")
    button(page, "Remove").click()
    expect(page.get_by_role("dialog")).to_contain_text("some-model")
    assert model_catalog.added(context)
    button(page, "Remove it").click()
    expect(page.get_by_text("Removed some-model")).to_be_visible()

    (tmp_path / MANIFEST_FILE).touch()
    page.get_by_role("tab", name="On this computer").click()
    page.get_by_label("Or any other").fill(str(tmp_path))
    button(page, "Add this model").click()
    expect(button(page, "Use", exact=True)).to_be_visible()
    assert model_catalog.added(context) == [ModelEntry("model", str(tmp_path))]


def test_a_split_that_is_uploaded_later_is_applied(app, blank_page, context, tmp_path):
    page, files = blank_page, [path for name in "ab" for path in write_pair(tmp_path, name)]
    import_documents(context, read_paths(files, ESSAYS).documents, "check")
    (tmp_path / "train-test-split.csv").write_text("ID;SET\na;TRAIN\nb;TEST\n")
    page.goto(f"{app.url}/documents")
    page.locator("input[type=file]").first.set_input_files(tmp_path / "train-test-split.csv")
    button(page, "Follow the split").dblclick()
    expect(page.get_by_text("1 moved to the pool")).to_be_visible()
    assert [entry.name for entry in entries(context)] == ["b"]


def test_the_team_page_keeps_passwords_and_choices_and_asks_first(app, blank_page, home):
    page, manager = blank_page, join(home, "manager")
    add(manager)
    page.goto(f"{app.url}/team")
    sign_in(page, "manager")
    page.get_by_text("People", exact=True).click()
    field = page.get_by_label("Names of new people")
    field.fill("first\nManager")
    button(page, "Make their accounts").click()
    expect(page.get_by_role("alert")).to_contain_text("already")
    expect(field).to_have_value("first\nManager")
    field.fill("first\nsecond")
    button(page, "Make their accounts").dblclick()
    expect(page.get_by_text("Made 2 accounts")).to_be_visible()
    passwords = page.locator(".atc-table").inner_text()
    choose(page, "An account", "second")
    button(page, "Close it").click()
    expect(page.get_by_role("dialog")).to_contain_text("second can then no longer sign in")
    assert page.locator(".atc-table").inner_text() == passwords
    assert not any(member.closed for member in managing.progress(manager))
    button(page, "Close the account").click()
    expect(page.get_by_text("The account of second is closed")).to_be_visible()
    button(page, "Dismiss the passwords").click()
    expect(page.locator(".atc-table")).to_have_count(0)

    page.get_by_text("Assign", exact=True).click()
    button(page, "Take back").click()
    expect(page.get_by_text("There is nothing to take back")).to_be_visible()
    page.get_by_test_id("stBaseButton-primary").dblclick()
    expect(page.get_by_text("Assigned 1 document.")).to_be_visible()
    button(page, "Take back").click()
    button(page, "Take them back").dblclick()
    expect(page.get_by_text("Took back 1 document.")).to_be_visible()


def test_a_disputed_stance_is_ruled_on_and_too_few_versions_take_their_own_click(app, blank_page, home):
    page, (manager, *annotators) = (
        blank_page,
        (join(home, name) for name in ("manager", "first", "second", "third")),
    )
    opened, judge = add(manager), manager.of(ADJUDICATED)
    managing.assign(manager, [context.person.id for context in annotators], 3, 0)
    editing.record(
        annotators[1], [decision(opened.id, "attribute", component="T2", name="Stance", value="Against")]
    )
    for context in annotators[:2]:
        finish(context, opened)
    page.goto(f"{app.url}/adjudicate")
    sign_in(page, "manager")
    expect(components(page).nth(1)).to_contain_text("disputed")
    press(page, "n2\n")
    expect(page.get_by_text("Rule on that first")).to_be_visible()
    button(page, "Against second").click()
    expect(button(page, "Settle on 2 of 3 versions")).to_be_visible()
    press(page, "\n")
    wait_until_saved(page)
    assert not judge.find(opened.id).draft.finished
    button(page, "Settle on 2 of 3 versions").click()
    expect(page.get_by_text("No disagreement is left")).to_be_visible()
    assert "Against" in str(judge.find(opened.id).draft.links)
