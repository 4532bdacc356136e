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
