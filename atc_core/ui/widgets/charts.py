"""The look that all Plotly charts share."""

from html import escape
from typing import Any

import plotly.graph_objects as go
import streamlit as st

BLUE, ORANGE, GREY = "#2f74c0", "#d9730d", "#8a8f98"


def plain(text: str) -> str:
    """Escapes a text for Plotly, which reads its labels as HTML."""
    return escape(text, quote=False)


def show_chart(figure: go.Figure, height: int = 300, key: str | None = None, **layout: Any) -> None:
    legend = {"orientation": "h", "yanchor": "bottom", "y": 1, "traceorder": "normal"}
    figure.update_layout(
        {"height": height, "margin": {"t": 30, "b": 0, "l": 0, "r": 10}, "legend": legend} | layout
    )
    st.plotly_chart(figure, config={"displayModeBar": False}, key=key)
