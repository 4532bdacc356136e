"""Steps 3 to 5: from the pool to the prompts."""

from html import escape

import plotly.graph_objects as go
import streamlit as st

from atc_core.actions.blindness import admit_texts
from atc_core.documents import Example
from atc_core.documents.layout import body_text, title_of
from atc_core.prompting.prompts import Prompt, estimate_tokens
from atc_core.selection.embeddings import Embedder
from atc_core.selection.maps import MAX_POINTS, project
from atc_core.selection.selectors import SELECTORS
from atc_core.ui.learn import pictures
from atc_core.ui.learn.classroom import MOST_EXAMPLES, MOST_ROUNDS, Classroom
from atc_core.ui.learn.pictures import clipped, heading
from atc_core.ui.widgets import say
from atc_core.ui.widgets.charts import BLUE, GREY, ORANGE, plain, show_chart

_LOADING = "Comparing the texts. The first time, the embedding model has to load."


def neighbours(room: Classroom) -> None:
    walk, scheme = room.walk, room.corpus.scheme
    settings, selector = walk.settings, SELECTORS[walk.settings.selector]
    heading(
        "Finding neighbours",
        "Solved examples help, but only a few fit in a prompt. A selector ranks the pool and keeps the 2k "
        f"= {2 * settings.k} nearest to our {scheme.noun}. Switch selectors and watch them change.",
    )
    room.choose_selector()
    with st.spinner(_LOADING):
        ranking = walk.ranking()[:MAX_POINTS]
    left, right = st.columns([5, 4])
    # The list first, since the map may have to wait for the embedder.
    with right:
        rows = [
            [
                clipped(f"{n.rank}. {room.title(n.example)}"),
                f"{n.similarity:.2f}" if selector.measure else "–",
            ]
            for n in ranking[: 2 * settings.k]
        ]
        pictures.grid([f"Near “{room.title(walk.example)[:34]}…”", "Score"], rows)
    with left:
        _map(room, [found.example for found in ranking])


def _map(room: Classroom, ranked: list[Example]) -> None:
    settings, scheme, ours = room.walk.settings, room.corpus.scheme, room.walk.example
    by_title = room.has_embedder and settings.selector != "text"
    # In an order of their own, so that the map stays still when the selector changes.
    shown = sorted([ours, *ranked], key=lambda example: example.key)
    texts = tuple(
        (title_of if by_title else body_text)(e.document, scheme.first_line_is_title) for e in shown
    )
    with st.spinner(_LOADING):
        points = project(texts, Embedder(settings.embedder) if room.has_embedder else None)
    places = dict(zip(shown, points, strict=True))
    figure, kept = go.Figure(), 2 * settings.k
    for name, examples, marker, numbers in (
        ("The rest of the pool", ranked[kept:], {"color": GREY, "size": 11, "opacity": 0.6}, None),
        ("Neighbours", ranked[:kept], {"color": BLUE, "size": 28, "opacity": 1}, list(range(1, kept + 1))),
        (f"Our {plain(scheme.noun)}", [ours], {"color": ORANGE, "size": 30, "symbol": "star"}, None),
    ):
        figure.add_scatter(
            name=name,
            x=[places[example][0] for example in examples],
            y=[places[example][1] for example in examples],
            mode="markers+text",
            marker=marker,
            text=numbers,
            textfont={"color": "white", "size": 16},
            hovertext=[plain(room.title(example)) for example in examples],
            hoverinfo="text",
        )
    show_chart(figure, 370, "map", xaxis_visible=False, yaxis_visible=False, legend_font_size=17)
    source = (
        f"embeddings of the {'titles' if by_title else 'texts'}"
        if room.has_embedder
        else "word counts, until the embedder is downloaded"
    )
    st.caption(f"The map flattens {source}, so its distances are rough.")


def draw(room: Classroom) -> None:
    k, n = room.walk.settings.k, room.walk.settings.n
    task = room.walk.task
    heading(
        "Drawing the examples",
        f"Each of n = {n} rounds draws k = {k} of the {len(task.neighbours)} neighbours at random. So the "
        "rounds see different examples and can err in different ways, which is what makes a vote worth "
        "holding.",
    )
    left, right = st.columns(2, gap="large")
    left.slider("k, the examples in a round", 1, MOST_EXAMPLES, **room.link.bind("k", ["examples"]))
    right.slider("n, the rounds", 1, MOST_ROUNDS, **room.link.bind("n", ["counted"]))
    rows = [
        [
            clipped(f"{found.rank}. {room.title(found.example)}"),
            *("●" if found.rank in round_.ranks else "·" for round_ in task.rounds),
        ]
        for found in room.walk.ranking()[: 2 * k]
    ]
    pictures.grid(["Neighbour", *(f"Round {round_.number}" for round_ in task.rounds)], rows, "draws")
    if task.remark:
        say("info", task.remark)


def prompt(room: Classroom) -> None:
    link, prompts = room.link, room.walk.prompts
    number = link.number("round", 1, len(prompts), 1)
    other = link.number("against", 0, len(prompts), 0)
    chosen, rounds_shown = (prompts[number - 1], [room.walk.task.rounds[n - 1] for n in (number, other) if n])
    admit_texts(room.context, (example.document.fingerprint for r in rounds_shown for example in r.examples))
    heading(
        "The prompt",
        "A round’s prompt is the instructions, its solved examples and the question: about "
        f"{estimate_tokens(chosen.text):,} tokens. "
        + (
            "The model learns from nothing else."
            if room.has_llm
            else "An LLM would read this; the few-shot learner gets only the examples."
        ),
    )
    rounds = range(1, len(prompts) + 1)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.toggle("Definitions (info)", **link.bind("info"))
        st.toggle("Full text (essay)", **link.bind("full"))
        st.toggle("Features (fts)", **link.bind("fts"))
        st.selectbox(
            "Round",
            rounds,
            format_func="Round {}".format,
            label_visibility="collapsed",
            width=130,
            **link.bind("round"),
        )
        st.selectbox(
            "Compare",
            [0, *rounds],
            format_func=lambda against: f"Compared with round {against}" if against else "Not compared",
            label_visibility="collapsed",
            width=210,
            **link.bind("against"),
        )
    if other:
        _difference(prompts[other - 1], chosen, other, number)
    else:
        pictures.coloured_prompt(chosen)


def _difference(before: Prompt, after: Prompt, first: int, second: int) -> None:
    old, new = ([text for _, _, text in pictures.prompt_parts(each)] for each in (before, after))
    *shared, question = [
        ("same", "In both", text) if text in old else ("added", f"+ Round {second} only", text)
        for text in new
    ]
    lines = [
        *shared,
        *(("removed", f"− Round {first} only", text) for text in old if text not in new),
        question,
    ]
    parts = "".join(
        f'<details class="{kind}"><summary><b>{verdict}</b>{clipped(" ".join(text.split()[:30]))}</summary>'
        f"<pre>{escape(text)}</pre></details>"
        for kind, verdict, text in lines
    )
    st.html(f'<div class="atc-prompt">{parts}</div>')
