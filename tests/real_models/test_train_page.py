import re

import pytest
from playwright.sync_api import expect, sync_playwright

from atc_core.actions import importing, pooling
from atc_core.pipeline.samples import sample_documents
from tests.browser.driving import App, launch_chromium, wait_for_votes
from tests.helpers.making import ESSAYS

pytestmark = pytest.mark.real_models


def test_a_model_trained_on_the_page_casts_one_vote_in_the_editor(context, home):
    importing.import_documents(context, sample_documents(ESSAYS, "pool")[:6], "pool")
    pooling.use_samples(context, False)
    with App(home) as app, sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page()
        page.goto(f"{app.url}/train")
        page.get_by_text("Features as text").click()
        expect(page.get_by_role("button", name="Download the training set")).to_be_visible(timeout=30_000)
        page.get_by_role("button", name="Start training").click()
        page.get_by_role("button", name="Annotate with it").wait_for(timeout=300_000)
        expect(page.locator(".scatterlayer .trace")).to_have_count(2, timeout=30_000)
        page.get_by_role("button", name="Annotate with it").click()
        wait_for_votes(page)
        expect(page.get_by_text("One vote only")).to_be_visible()
        expect(page.get_by_role("combobox", name="Model")).to_have_value(re.compile("featxt-"))
