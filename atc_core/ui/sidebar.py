"""The model and selector settings. They are stored, so they outlast a reload."""

from typing import Any

import streamlit as st

from atc_core.actions.desk import Desk
from atc_core.actions.suggesting import Suggester
from atc_core.documents.settings import MAX_DEMONSTRATIONS, MAX_ROUNDS
from atc_core.models import MODELS, kind_of
from atc_core.selection.selectors import SELECTORS


def suggester(desk: Desk) -> Suggester:
    return Suggester(desk, desk.settings())


def model_settings(desk: Desk) -> None:
    settings = desk.settings()

    def bound(name: str) -> dict[str, Any]:
        """Widget arguments that show the stored setting and store each change."""
        key = f"setting {name}"
        st.session_state[key] = getattr(settings, name)

        def store() -> None:
            desk.save_settings(desk.settings().model_copy(update={name: st.session_state[key]}))

        return {"key": key, "on_change": store}

    with st.sidebar:
        st.selectbox(
            "Model",
            list(dict.fromkeys(["builtin", "few-shot", settings.model])),
            format_func=lambda model: MODELS[model].title if model in MODELS else model,
            **bound("model"),
        )
        if kind_of(settings.model).reads == "pool":
            st.caption(
                "It reads no prompt. Apart from n, the settings below only drive a preview in the Prompt tab."
            )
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
            st.number_input("Seed", step=1, help="The same seed draws the same examples.", **bound("seed"))
