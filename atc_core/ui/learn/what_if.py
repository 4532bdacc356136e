"""Experiments on one text."""

from dataclasses import replace
from html import escape

import streamlit as st

from atc_core.actions.learn.teaching import corrupted, leaving_each_out
from atc_core.selection.selectors import SELECTORS
from atc_core.ui.learn import pictures
from atc_core.ui.learn.classroom import MOST_EXAMPLES, MOST_ROUNDS, Classroom
from atc_core.ui.widgets import say, say_each

_INSTRUCTIONS_LENGTH = 4000


def show(room: Classroom) -> None:
    experiments = {
        "settings": ("Other settings", _other_settings),
        "examples": ("Other examples", _other_examples),
        "without": ("Leave each out", _other_examples),
        "instructions": ("Other instructions", _other_instructions),
    }
    name = room.link.choose("what", list(experiments))
    st.segmented_control(
        "What if",
        experiments,
        format_func=lambda key: experiments[key][0],
        required=True,
        label_visibility="collapsed",
        **room.link.bind("what"),
    )
    experiments[name][1](room)


def _other_settings(room: Classroom) -> None:
    link, first = room.link, room.walk
    model = room.models[link.choose("model2", list(room.models), room.model.token)]
    second = replace(first, settings=model.applied_to(first.settings)).but(
        selector=link.choose("selector2", list(SELECTORS), first.settings.selector),
        k=link.number("k2", 0, MOST_EXAMPLES, 1),
        n=link.number("n2", 1, MOST_ROUNDS, first.settings.n),
    )
    settings = first.settings
    st.html(
        f"<p><b>A</b> is {escape(room.model.title)}, {SELECTORS[settings.selector].title.lower()}, k = "
        f"{settings.k}, n = {settings.n}.</p>"
    )
    columns = st.columns([3, 3, 2, 2])
    columns[0].selectbox(
        "B’s model", **link.among("model2", {token: m.title for token, m in room.models.items()})
    )
    columns[1].selectbox(
        "B’s selector", SELECTORS, format_func=lambda name: SELECTORS[name].title, **link.bind("selector2")
    )
    columns[2].number_input("B’s k", 0, MOST_EXAMPLES, **link.bind("k2"))
    columns[3].number_input("B’s n", 1, MOST_ROUNDS, **link.bind("n2"))
    if room.selector_is_ready(second.settings.selector):
        a = room.votes(first)
        b = a if second == first else room.votes(second, "second")
        if a and b:
            room.warn_if_incomplete(first, a)
            room.warn_if_incomplete(second, b)
            say_each("warning", "Why rounds abstained:", list(dict.fromkeys(a.reasons + b.reasons)))
            pictures.side_by_side(
                first.example, {"A": pictures.winners(a), "B": pictures.winners(b)}, room.corpus.scheme
            )


def _other_examples(room: Classroom) -> None:
    link, walk, scheme = room.link, room.walk, room.corpus.scheme
    ranking = {found.rank: found.example for found in walk.ranking()}
    drawn = walk.task.rounds[0]
    ranks = link.several("examples", list(ranking), drawn.ranks)[:MOST_EXAMPLES]
    wrong = link.choose("wrong", range(0, 101, 25))
    st.multiselect(
        "The examples of one round, in order. Their numbers are their ranks, the nearest first.",
        **link.among(
            "examples", {rank: f"{rank}. {room.title(example)}" for rank, example in ranking.items()}
        ),
    )
    size = walk.settings.k
    with st.container(horizontal=True, vertical_alignment="center"):
        for title, preset in (
            ("The nearest", list(ranking)[:size]),
            ("The farthest", list(ranking)[-size:]),
            ("Reverse the order", ranks[::-1]),
        ):
            st.button(title, on_click=link.go, args=["examples", preset])
        st.selectbox(
            "Wrong labels",
            range(0, 101, 25),
            format_func="{}% of their labels wrong".format,
            label_visibility="collapsed",
            width=270,
            **link.bind("wrong"),
        )
    chosen = corrupted([ranking[rank] for rank in ranks], wrong / 100, scheme, walk.settings.seed)
    leaving_out = link.choose("what", ["examples", "without"]) == "without"
    rounds = (chosen, *leaving_each_out(chosen)) if leaving_out else (tuple(drawn.examples), chosen)
    found = room.votes(replace(walk, by_hand=rounds))
    if not found or len(found.ballots) < len(rounds):
        return
    say_each("warning", "Why rounds abstained:", found.reasons)
    first, *others = ([vote.label for vote in ballot.votes] for ballot in found.ballots)
    if not leaving_out:
        pictures.side_by_side(walk.example, {"Round 1 as drawn": first, "Your examples": others[0]}, scheme)
        if not room.has_llm:
            st.caption("The order makes no difference to the few-shot learner. To an LLM it can.")
        return

    def moves(labels: pictures.Labels) -> str:
        changes = [
            f"{number}: {pictures.chip(before, scheme)} → {pictures.chip(after, scheme)}"
            for number, (before, after) in enumerate(zip(first, labels, strict=True), 1)
            if before != after
        ]
        return "<br>".join(changes) or "none"

    rows = [
        [pictures.clipped(f"{rank}. {room.title(example)}"), moves(labels)]
        for rank, example, labels in zip(ranks, chosen, others, strict=True)
    ]
    pictures.grid(["Without this example", "These components change"], rows)


def _other_instructions(room: Classroom) -> None:
    walk = room.walk
    original = walk.prompts[0].instructions
    edited = room.link.text("instructions", original, _INSTRUCTIONS_LENGTH)
    st.text_area(
        "The instructions. Click outside the box to run them.",
        height=170,
        max_chars=_INSTRUCTIONS_LENGTH,
        **room.link.bind("instructions"),
    )
    if not room.has_llm:
        say("info", "The few-shot learner reads no instructions, so this experiment needs an LLM.")
        room.offer_llms()
        return
    before = room.votes(walk)
    after = before if edited == original else room.votes(walk.but(instructions=edited), "second")
    if before and after:
        room.warn_if_incomplete(walk, before)
        room.warn_if_incomplete(walk, after)
        pictures.side_by_side(
            walk.example,
            {"Before": pictures.winners(before), "After": pictures.winners(after)},
            room.corpus.scheme,
        )
