"""Whatever a user types shows as typed. The `page` fixture fails on any request to another host."""

import json
from dataclasses import replace

from playwright.sync_api import expect

from atc_core.actions import editing, importing, model_catalog, projects
from atc_core.actions.model_catalog import ModelEntry
from atc_core.documents.annotations import AnnotatedText, Component
from atc_core.documents.document import Span
from atc_core.documents.scheme import scheme_of_labels
from tests.browser.driving import (
    components,
    download,
    go_to,
    press,
    sign_in,
    wait_for_votes,
    wait_until_saved,
)
from tests.helpers.making import decision, join
from tests.helpers.stand_in_server import Reply, StandInServer
from tests.helpers.working import QUICK

# The address is on loopback, where nothing listens.
NASTY = "=![](//127.0.0.1:9)<img/src=//127.0.0.1:9>{{1}}**a**/../$b$"


def test_every_text_that_a_user_controls(app, page, home):
    scheme = scheme_of_labels([NASTY, "Plain"])
    manager = projects.create_project(join(home, NASTY), NASTY, scheme)
    other = replace(join(home, "other"), project=manager.project)
    spans = [Span.between(0, len(NASTY)), Span.between(len(NASTY) + 2, len(NASTY) + 4)]
    marked = tuple(
        Component(f"T{n}", span, label)
        for n, (span, label) in enumerate(zip(spans, scheme.names, strict=True), 1)
    )
    importing.import_documents(
        manager, [AnnotatedText(NASTY + end, f"{NASTY}, so {end}.", marked) for end in "abc"], "check"
    )
    first = editing.find_position(manager).current.id
    for context, label in ((manager, NASTY), (other, "Plain")):
        editing.record(context, [decision(first + 2, "accept", labels={"T1": label, "T2": "Plain"})])
    importing.import_documents(
        manager, [AnnotatedText(NASTY + end, f"{NASTY}, so {end}!", marked) for end in "de"], "pool"
    )
    main = page.get_by_test_id("stMain")
    with StandInServer(respond=lambda *_: Reply.chat(NASTY)) as server:
        model = ModelEntry("model", f"openai:{NASTY}", server.url)
        model_catalog.add(manager, model)
        manager.save_settings(model.applied_to(QUICK).model_copy(update={"n": 1}))
        page.goto(app.url)
        sign_in(page, NASTY)
        expect(components(page).first).to_have_text(f"↓ {NASTY}{NASTY}")
        press(page, "c")
        page.keyboard.insert_text(NASTY)
        press(page, "\n")
        wait_until_saved(page)
        page.get_by_role("button", name="Ask the model").click()
        expect(page.get_by_text("No round gave a usable vote")).to_be_visible()
    page.get_by_role("tab", name="Prompt").click()
    expect(main.locator("code").last).to_have_text(NASTY)
    page.get_by_role("tab", name="Demonstrations").click()
    expect(page.locator(".atc-neighbours")).to_contain_text(NASTY)
    manager.save_settings(QUICK)
    for title in ("Models", "Projects", "Team", "Adjudicate"):
        go_to(page, title)
        page.wait_for_url(f"**/{title.lower()}?project=*")
        expect(main).to_contain_text(NASTY)
    go_to(page, "Evaluate")
    page.get_by_role("button", name="Run 1 evaluation").click()
    expect(main.locator(".atc-table")).to_contain_text(NASTY)
    page.goto(f"{app.url}/learn?corpus=project&step=6&selector=length")
    expect(main.locator(".atc-grid")).to_contain_text(NASTY)
    expect(page.get_by_role("button", name="Switch to")).to_contain_text(NASTY)
    go_to(page, "Annotate")
    wait_for_votes(page)
    go_to(page, "Export")
    page.get_by_role("combobox", name="Whose work").click()
    page.get_by_role("option", name=NASTY).click()
    record = json.loads(download(page, "JSONL").splitlines()[0])
    assert (record["text"], record["components"][0]["label"]) == (f"{NASTY}, so a.", NASTY)
    assert NASTY in json.dumps(record["notes"])
