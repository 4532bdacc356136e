"""The model and selector settings. They are stored, so they outlast a reload."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from atc_core.actions import model_shelf
from atc_core.actions.desk import Desk
from atc_core.actions.model_shelf import Role
from atc_core.actions.suggesting import Suggester
from atc_core.documents.presets import presets
from atc_core.documents.settings import MAX_DEMONSTRATIONS, MAX_ROUNDS, RunSettings
from atc_core.documents.wording import counted
from atc_core.errors import AtcError
from atc_core.models import kind_of
from atc_core.selection.selectors import SELECTORS
from atc_core.ui import batch
from atc_core.ui.api_keys import key_field, typed_keys
from atc_core.ui.widgets import by_id, mirroring

_LAYOUTS = {"compact": "Compact: tags in the text", "paper": "As in the papers"}


def suggester(desk: Desk) -> Suggester:
    return Suggester(desk, desk.settings(), dict(typed_keys()))


def _stored(
    desk: Desk, name: str, value: object, change: Callable[[RunSettings, Any], RunSettings]
) -> dict[str, Any]:
    """Widget arguments that show a stored value, and store each change."""
    return mirroring(
        f"setting {desk.project.id} {name}",
        value,
        lambda new: desk.save_settings(change(desk.settings(), new)),
    )


def model_settings(desk: Desk) -> None:
    settings = desk.settings()

    def bound(name: str) -> dict[str, Any]:
        return _stored(
            desk, name, getattr(settings, name), lambda old, value: old.model_copy(update={name: value})
        )

    with st.sidebar:
        _choose(desk, settings, "model")
        if (kind := kind_of(settings.model)).reads == "pool":
            these = "These" if kind.trained else "Apart from n, these"
            st.caption(f"It reads no prompt. {these} settings only drive the Prompt tab’s preview.")
        st.selectbox(
            "Demonstrations", SELECTORS, format_func=lambda name: SELECTORS[name].title, **bound("selector")
        )
        left, right = st.columns(2)
        left.number_input("Examples (k)", 0, MAX_DEMONSTRATIONS, **bound("k"))
        right.number_input("Votes (n)", 1, MAX_ROUNDS, **bound("n"))
        st.caption("Prompt includes")
        st.checkbox("Definitions and statistics", **bound("info"))
        st.checkbox("Full text", **bound("essay"))
        st.checkbox("Structural features", **bound("fts"))
        with st.expander("More settings"):
            _choose_preset(desk, settings)
            st.selectbox("Prompt layout", _LAYOUTS, format_func=_LAYOUTS.__getitem__, **bound("prompt"))
            st.checkbox("One component a prompt", **bound("one_by_one"))
            _choose(desk, settings, "embedder")
            st.number_input("Seed", step=1, help="The same seed draws the same examples.", **bound("seed"))
        batch.controls(suggester(desk))


def _choose(desk: Desk, settings: RunSettings, role: Role) -> None:
    current = model_shelf.chosen(desk, settings, role)
    known = model_shelf.choices(desk, role)
    ready = [choice for choice in known if choice.ready]
    options = {str(choice.identity): choice for choice in (*ready, current)}

    def use(option: str) -> None:
        # Another tab may have removed it since this list was drawn.
        if options[option].identity not in [choice.identity for choice in model_shelf.choices(desk, role)]:
            raise AtcError(f"That {role} has been removed. Choose another.")
        desk.save_settings(options[option].applied_to(desk.settings()))

    titles = {option: choice.title for option, choice in options.items()}
    st.selectbox(
        role.capitalize(), **by_id(f"setting {desk.project.id} {role}", titles, str(current.identity), use)
    )
    if current.remote:
        key_field(current.server, role)
    if waiting := len(known) - len(ready):
        st.caption(f"{counted(waiting, f'added {role}')} not downloaded yet: see Models.")


def _choose_preset(desk: Desk, settings: RunSettings) -> None:
    current = next(
        (name for name, preset in presets().items() if preset.applied_to(settings) == settings), None
    )
    st.selectbox(
        "A paper’s setting",
        presets(),
        index=None,
        format_func=lambda name: presets()[name].title,
        placeholder="Choose a row",
        **_stored(
            desk, "preset", current, lambda old, name: presets()[name].applied_to(old) if name else old
        ),
    )
