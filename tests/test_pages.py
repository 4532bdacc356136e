"""Every page file, run on its own as after a deep link, with no browser."""

import pytest
from streamlit.testing.v1 import AppTest

from atc_core.actions import team
from atc_core.paths import APP_FOLDER
from atc_core.ui.shell import PAGES
from tests.making import join
from tests.test_workspace import QUICK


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
    for desk in (manager, annotator):
        desk.save_settings(QUICK)
    for_all = title in ("Annotate", "Documents", "Export", "Learn")
    assert outcome(title) == outcome(title, "a made-up token") == "sign in"
    assert outcome(title, annotator.person.token) == ("shown" if for_all else "refused")
    assert outcome(title, manager.person.token) == "shown"
    team.welcome_guests(manager, True)
    assert outcome(title) == ("shown" if title == "Learn" else "sign in")
