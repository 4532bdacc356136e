"""Typed API keys. They live in this browser session alone, each tied to one server."""

import streamlit as st

from atc_core.ui.widgets import mirroring


def typed_keys() -> dict[str, str]:
    keys: dict[str, str] = st.session_state.setdefault("api keys", {})
    return keys


def key_field(server: str, place: str) -> None:
    server = server.strip().rstrip("/")
    st.text_input(
        "API key",
        type="password",
        autocomplete="off",
        placeholder="If the server needs one" if server else "Or OPENAI_API_KEY",
        help="It is kept until you close or reload this tab, and is never stored.",
        **mirroring(
            f"key {place} {server}",
            typed_keys().get(server, ""),
            lambda key: typed_keys().update({server: key}),
        ),
    )
