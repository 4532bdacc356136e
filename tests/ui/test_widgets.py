from streamlit.testing.v1 import AppTest

from atc_core.actions import model_catalog, projects
from atc_core.actions.model_catalog import ModelEntry
from atc_core.support.paths import APP_FOLDER
from tests.helpers.making import join


def setting_page():
    import streamlit as st

    from atc_core.ui.widgets.mirrored import hand_over_changes, mirroring

    def store(value):
        # Streamlit stops a run like this when the next click arrives.
        if st.session_state.pop("clicked again", False):
            st.stop()
        st.session_state.stored = value

    hand_over_changes()
    st.number_input("k", **mirroring("k", st.session_state.setdefault("stored", 5), store))


def test_a_change_is_stored_though_the_next_click_cuts_its_run_short():
    app = AppTest.from_function(setting_page).run()
    app.session_state["clicked again"] = True
    clicked = app.number_input[0].set_value(3).root.get_widget_states()
    app._run(clicked)
    assert app.session_state.stored == 5
    # The browser sends every widget's value with every click.
    app._run(clicked)
    assert (app.session_state.stored, app.number_input[0].value) == (3, 3)


def opened(title, context):
    app = AppTest.from_file(APP_FOLDER / "app.py", default_timeout=60)
    app.session_state.token = context.person.token
    return app.run().switch_page(f"pages/{title}.py").run()


def test_a_tab_left_open_does_not_undo_what_was_changed_in_another(home, cheap_hashes):
    context = join(home, "manager")
    model_catalog.add(context, ModelEntry("model", "openai:m", shared=True))
    models, names = opened("models", context), opened("projects", context)
    model_catalog.add(context, ModelEntry("model", "openai:m", shared=False))
    projects.rename_project(context, "Renamed")
    assert not models.run().checkbox[0].value
    assert names.run().text_input(key=f"Projects name {context.project.id}").value == "Renamed"
    assert not model_catalog.added(context)[0].shared
    models.checkbox[0].check().run()
    names.text_input(key=f"Projects name {context.project.id}").set_value("Again").run()
    assert model_catalog.added(context)[0].shared
    assert projects.all_projects(context)[0].name == "Again"
