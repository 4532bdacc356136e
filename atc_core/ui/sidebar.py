"""The model and selector settings. They are stored, so they outlast a reload."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from atc_core.actions import ProjectContext, model_catalog
from atc_core.actions.model_catalog import ModelUse
from atc_core.actions.suggest.suggester import Suggester
from atc_core.documents import RunSettings
from atc_core.documents.presets import presets
from atc_core.documents.settings import MAX_DEMONSTRATIONS, MAX_ROUNDS
from atc_core.selection.selectors import SELECTORS
from atc_core.support import AtcError, counted
from atc_core.ui import batch
from atc_core.ui.api_keys import key_field, typed_keys
from atc_core.ui.widgets import by_id, mirroring

_LAYOUTS = {"compact": "Compact: tags in the text", "paper": "As in the papers"}


def suggester(context: ProjectContext) -> Suggester:
    return Suggester(context, context.settings(), dict(typed_keys()))


def _stored(
    context: ProjectContext, name: str, value: object, change: Callable[[RunSettings, Any], RunSettings]
) -> dict[str, Any]:
    """Widget arguments that show a stored value, and store each change."""
    return mirroring(
        f"setting {context.project.id} {name}",
        value,
        lambda new: context.save_settings(change(context.settings(), new)),
    )


def model_settings(context: ProjectContext) -> None:
    settings = context.settings()

    def bound(name: str) -> dict[str, Any]:
        return _stored(
            context, name, getattr(settings, name), lambda old, value: old.model_copy(update={name: value})
        )

    with st.sidebar:
        _choose(context, settings, "model")
        if note := suggester(context).model.settings_note:
            st.caption(note)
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
            _choose_preset(context, settings)
            st.selectbox("Prompt layout", _LAYOUTS, format_func=_LAYOUTS.__getitem__, **bound("prompt"))
            st.checkbox("One component a prompt", **bound("one_by_one"))
            _choose(context, settings, "embedder")
            st.number_input("Seed", step=1, help="The same seed draws the same examples.", **bound("seed"))
        batch.controls(suggester(context))


def _choose(context: ProjectContext, settings: RunSettings, role: ModelUse) -> None:
    current = model_catalog.chosen(context, settings, role)
    known = model_catalog.choices(context, role)
    ready = [entry for entry in known if entry.is_ready(context.scheme)]
    options = {str(entry.identity): entry for entry in (*ready, current)}

    def use(option: str) -> None:
        # Another tab may have removed it since this list was drawn.
        if options[option].identity not in [entry.identity for entry in model_catalog.choices(context, role)]:
            raise AtcError(f"That {role} has been removed. Choose another.")
        context.save_settings(options[option].applied_to(context.settings()))

    titles = {option: entry.title for option, entry in options.items()}
    st.selectbox(
        role.capitalize(), **by_id(f"setting {context.project.id} {role}", titles, str(current.identity), use)
    )
    if current.remote:
        key_field(current.server, role)
    if waiting := len(known) - len(ready):
        st.caption(f"{counted(waiting, f'added {role}')} not downloaded yet: see Models.")


def _choose_preset(context: ProjectContext, settings: RunSettings) -> None:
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
            context, "preset", current, lambda old, name: presets()[name].applied_to(old) if name else old
        ),
    )
