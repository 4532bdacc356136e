from playwright.sync_api import expect

from atc_core.actions.importing import import_documents
from tests.browser.driving import go_to
from tests.helpers.making import BENCHES, annotated


def test_a_run_is_stored_and_a_cell_of_its_confusion_matrix_opens_its_components(page, context):
    go_to(page, "Evaluate")
    expect(page.get_by_text("No runs yet")).to_be_visible()
    page.get_by_role("button", name="Run 1 evaluation").click()
    expect(page.get_by_text("builtin (n=5, seed=0) on 4 documents")).to_be_visible()
    page.reload()
    cell = page.locator(".st-key-cell-2-2 button")
    count = cell.inner_text()
    cell.click()
    expect(page.get_by_text(f"Premise, taken for Premise: {count} components")).to_be_visible()
    expect(page.get_by_text("It made no errors")).to_be_visible()
    import_documents(context, [annotated(BENCHES.replace("[Premise", "[MajorClaim"))], "check")
    page.get_by_role("button", name="Run 1 evaluation").click()
    expect(page.locator(".js-plotly-plot")).to_have_count(2)


def test_a_run_from_plain_text_reports_edits_and_keeps_the_choices(page):
    go_to(page, "Evaluate")
    page.get_by_text("Start from plain text").click()
    page.wait_for_timeout(500)
    page.get_by_role("button", name="Run 1 evaluation").click()
    expect(page.get_by_text("A document needs")).to_contain_text("to relations", timeout=60_000)
    expect(page.get_by_role("checkbox", name="Start from plain text")).to_be_checked()
