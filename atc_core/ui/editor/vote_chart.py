"""The votes on each component, as a chart."""

from textwrap import shorten

import plotly.graph_objects as go

from atc_core.actions import OpenDocument
from atc_core.actions.suggest.suggester import VotingStatus
from atc_core.documents import LabelScheme
from atc_core.ui.widgets import say
from atc_core.ui.widgets.charts import plain, show_chart


def show_vote_chart(opened: OpenDocument, votes: VotingStatus, scheme: LabelScheme, links: bool) -> None:
    if not votes.result or not votes.result.by_question:
        say("info", "No votes yet. They appear here as the model’s rounds finish.")
        return
    components = opened.draft.shown(votes.advice(opened.draft, links).suggestions)
    text = opened.stored.imported.text
    rows = [
        plain(f"{number}. {shorten(component.span.text_in(text), 60, placeholder=' …')}")
        for number, component in enumerate(components, 1)
    ]
    figure = go.Figure()
    for name in scheme.names:
        counts = [c.suggestion.votes.get(name, 0) if c.suggestion else 0 for c in components]
        display = plain(scheme.display(name))
        figure.add_bar(
            name=display,
            y=rows,
            x=counts,
            text=[f"{display} {count}" if count else "" for count in counts],
            textposition="inside",
            textfont_color="white",
            orientation="h",
            marker_color=scheme.colour(name),
            hoverinfo="y+text",
        )
    rounds = len(votes.result.rounds)
    sureness = [f" {c.suggestion.confidence:.0%}" if c.suggestion else "" for c in components]
    figure.add_scatter(
        x=[rounds] * len(rows),
        y=rows,
        text=sureness,
        mode="text",
        textposition="middle right",
        hoverinfo="skip",
    )
    figure.update_traces(showlegend=False, selector={"type": "scatter"})
    show_chart(
        figure,
        barmode="stack",
        height=110 + 28 * len(rows),
        xaxis={
            "title": "Votes, then confidence in the winning label",
            "dtick": 1,
            "range": [0, rounds * 1.1],
        },
        yaxis={"range": [len(rows) - 0.5, -0.5]},
    )
