"""Steps 1, 2, 6 and 7: the task, and the answers to it."""

from dataclasses import replace
from functools import partial
from html import escape

import plotly.graph_objects as go
import streamlit as st

from atc_core.documents import Suggestion
from atc_core.evaluation.experiments import scored_document
from atc_core.evaluation.scores import score
from atc_core.evaluation.tables import published
from atc_core.formats.highlights import highlight
from atc_core.ui.learn import pictures
from atc_core.ui.learn.classroom import Classroom
from atc_core.ui.learn.pictures import chip, heading
from atc_core.ui.widgets import mirroring, say, say_each
from atc_core.ui.widgets.charts import BLUE, GREY, plain, show_chart


def _answers(room: Classroom, with_context: bool) -> dict[int, str | None]:
    """The student's own labels. They stay in this browser's session."""
    answers: dict[int, str | None] = st.session_state.setdefault(
        f"answers {room.walk.example.key} {with_context}", {}
    )
    return answers


def task(room: Classroom) -> None:
    example, scheme = room.walk.example, room.corpus.scheme
    document, asked = example.document, room.walk.quiz()
    heading(
        "The task",
        f"These passages come from one {scheme.noun}. Give each its role in the argument. Then show the "
        "context and answer again.",
    )
    with_context = room.link.choose("context", [False, True])
    st.toggle("Show the context", **room.link.bind("context"))
    answers = _answers(room, with_context)
    left, right = st.columns(2, gap="medium")
    for index in asked:
        left.html(f'<p dir="auto">“{escape(document.spans[index].text_in(document.text))}”</p>')
        key = f"answer {example.key} {with_context} {index}"
        left.selectbox(
            f"Your label for passage {asked.index(index) + 1}",
            scheme.names,
            index=None,
            format_func=scheme.display,
            placeholder="Its role",
            label_visibility="collapsed",
            **mirroring(key, answers.get(index), partial(answers.__setitem__, index)),
        )
    with right:
        if with_context:
            marked = replace(document, spans=tuple(document.spans[index] for index in sorted(asked)))
            text = highlight(marked, [*map(answers.get, sorted(asked))], scheme)
            st.html(f'<div class="atc-reader" tabindex="0">{text}</div>')
        else:
            st.html(
                "".join(
                    f"<p>{chip(label.name, scheme)} {escape(label.definition)}</p>" for label in scheme.labels
                )
            )


def zero_shot(room: Classroom) -> None:
    walk = room.walk.but(k=0, n=1)
    heading(
        "Zero-shot", "First the model gets only the instructions and the question, with no solved example."
    )
    left, right = st.columns(2, gap="medium")
    with left:
        pictures.coloured_prompt(walk.prompts[0], with_bar=False)
    with right:
        if found := room.votes(walk):
            labels, scheme = pictures.winners(found), room.corpus.scheme
            say_each("warning", "What comes back: no answer.", found.reasons)
            for exchange in found.ballots[0].exchanges:
                st.code(exchange.reply, language=None, wrap_lines=True)
            if found.by_question:
                st.write(
                    f"It gets {pictures.right_answers(walk.example, labels, scheme)} of {len(labels)} right."
                )
        room.offer_llms()


def vote(room: Classroom) -> None:
    walk, scheme = room.walk, room.corpus.scheme
    heading(
        "The vote",
        "Each round labels every component, and the label with most votes wins. A tie goes to the more "
        "probable label, then to the earlier round. A round with no usable answer abstains.",
    )
    rounds = len(walk.task.rounds)
    counted = room.link.number("counted", 1, rounds, rounds)
    if rounds > 1:
        st.segmented_control(
            "Rounds counted",
            range(1, rounds + 1),
            format_func="After round {}".format,
            required=True,
            label_visibility="collapsed",
            **room.link.bind("counted"),
        )
    if everything := room.votes(walk):
        found = replace(everything, ballots=everything.ballots[:counted])
        rows = [
            [
                cell,
                *(chip(ballot.votes[index].label, scheme) for ballot in found.ballots),
                chip(won.label if won else None, scheme),
                _how(won, len(found.ballots)),
            ]
            for index, (cell, won) in enumerate(
                zip(pictures.component_cells(walk.example), found.suggestions, strict=True)
            )
        ]
        pictures.grid(
            ["Component", *(f"Round {ballot.round}" for ballot in found.ballots), "Winner", ""], rows, "votes"
        )
        say_each("warning", "Why rounds abstained:", found.reasons)
        if found.remark:
            say("info", found.remark)
    room.offer_llms()


def _how(won: Suggestion | None, rounds: int) -> str:
    if not won:
        return "<b>all abstained</b>"
    count = f"{won.votes[won.label]} of {rounds}"
    if won.tie:
        return f"<b>tie, {won.confidence:.0%} probable</b>"
    return count if won.votes[won.label] == rounds else f"<b>{count}</b>"


def result(room: Classroom) -> None:
    walk, scheme = room.walk, room.corpus.scheme
    example = walk.example
    origin = "are model-labelled" if room.corpus.model_labelled else "are this project’s"
    heading(
        "The score",
        "Macro-F1 averages the labels’ scores, so a rare label counts as much as a common one. The "
        f"reference labels {origin}, "
        f"and one {scheme.noun} is a tiny test: the papers scored 80 or more others.",
    )
    if not (found := room.votes(walk)):
        return
    room.warn_if_incomplete(walk, found)
    labels, asked = pictures.winners(found), walk.quiz()
    cells = pictures.component_cells(example)

    def own(with_context: bool, index: int) -> str:
        answer = _answers(room, with_context).get(index)
        return chip(answer, scheme) if answer else "–"

    rows = [
        [cells[i], own(False, i), own(True, i), chip(labels[i], scheme), chip(example.labels[i], scheme)]
        for i in asked
    ]
    pictures.grid(["From step 1", "You", "You, with context", "The vote", "Reference"], rows)
    first_round = replace(found, ballots=found.ballots[:1])
    ours = {}
    for name, each in (("One round", first_round), ("The vote", found)):
        right = pictures.right_answers(example, pictures.winners(each), scheme)
        outcomes = scored_document(example, each.spans, each.suggestions).outcomes
        ours[f"{name}: {right} of {len(labels)} right here"] = score(outcomes, scheme).macro_f1
    best: dict[str, float] = {}
    for row in sorted(published(scheme), key=lambda row: row["macro_f1"]):
        best[f"Paper: {row['model']}, {'in context' if 'preset' in row else 'fine-tuned'}"] = row["macro_f1"]
    figure = go.Figure()
    for scores, colour in ((ours, BLUE), (best, GREY)):
        figure.add_bar(
            y=[*map(plain, scores)],
            x=list(scores.values()),
            orientation="h",
            marker_color=colour,
            texttemplate="%{x:.2f}",
        )
    axes = {
        "xaxis": {"range": [0, 1], "title": "Macro-F1"},
        "yaxis": {"autorange": "reversed", "tickfont": {"size": 18}},
    }
    show_chart(figure, 290, "score", showlegend=False, font_size=18, **axes)
