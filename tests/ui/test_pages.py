"""Every page file, run on its own as after a deep link, with no browser."""

import subprocess
import sys
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from atc_core.actions import editing, jobs, projects
from atc_core.actions.team import managing
from atc_core.actions.training import Training
from atc_core.support.paths import APP_FOLDER
from atc_core.ui.shell import PAGES
from tests.helpers.making import annotated, decision, join
from tests.helpers.working import QUICK, add


def outcome(title, token=""):
    app = AppTest.from_file(APP_FOLDER / "app.py", default_timeout=60)
    app.session_state.token = token
    app.query_params["selector"] = "length"
    app.run().switch_page(f"pages/{title.lower()}.py").run()
    assert not app.exception
    errors = [element.proto.body for element in app.get("html") if 'role="alert"' in element.proto.body]
    if errors:
        return "refused" if "Only a manager" in errors[0] else errors[0]
    return "sign in" if [heading.value for heading in app.title] == ["Sign in"] else "shown"


def test_no_page_file_is_missing_from_the_table_of_roles():
    assert {path.stem for path in (APP_FOLDER / "pages").glob("*.py")} == {title.lower() for title in PAGES}


@pytest.mark.parametrize("title", PAGES)
def test_a_page_shows_only_to_its_roles(title, home, cheap_hashes):
    manager, annotator = join(home, "manager"), join(home, "annotator")
    for context in (manager, annotator):
        context.save_settings(QUICK)
    for_all = title in ("Annotate", "Documents", "Export", "Learn")
    assert outcome(title) == outcome(title, "a made-up token") == "sign in"
    assert outcome(title, annotator.person.token) == ("shown" if for_all else "refused")
    assert outcome(title, manager.person.token) == "shown"
    managing.welcome_guests(manager, True)
    assert outcome(title) == ("shown" if title == "Learn" else "sign in")


def test_a_training_s_outcome_shows_only_in_its_own_project(context):
    def buttons():
        app = AppTest.from_file(APP_FOLDER / "app.py", default_timeout=60)
        return [button.label for button in app.run().switch_page("pages/train.py").run().button]

    context.save_settings(QUICK)
    jobs.start(
        ("train", context.workspace), lambda _: Training(context.project.id, folder=Path("m"))
    ).done.wait()
    assert "Annotate with it" in buttons()
    projects.create_project(context, "Other", context.scheme).save_settings(QUICK)
    assert buttons() == ["Start training"]


def test_the_first_page_loads_no_heavy_library(home):
    script = f"""
import sys
from streamlit.testing.v1 import AppTest
assert not AppTest.from_file({str(APP_FOLDER / "app.py")!r}, default_timeout=60).run().exception
print(*sys.modules)
"""
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "atc_core.models.committee.model" in (modules := set(loaded.stdout.split()))
    assert not modules & {"pandas", "sklearn", "scipy", "torch", "openai"}


def test_export_counts_one_document_or_all_and_says_what_is_lost(context):
    opened = add(context)
    add(context, document=annotated(name="other"))
    editing.record(context, [decision(opened.id, "delete", component="T3")])
    editing.record(context, [decision(opened.id, "label", component="T1", label="MajorClaim")])
    editing.open_document(context, opened.id)
    app = AppTest.from_file(APP_FOLDER / "app.py", default_timeout=60).switch_page("pages/export.py").run()
    app.radio[1].set_value("csv")
    for scope, figures in (("queue", ["0 of 2", "1", "6"]), ("one", ["0 of 1", "1", "2"])):
        app.radio[0].set_value(scope).run()
        assert [metric.value for metric in app.metric] == figures
        notes = " ".join(element.proto.body for element in app.get("html"))
        assert "benches: R1 supports" in notes and "left out: 1 attribute" in notes
