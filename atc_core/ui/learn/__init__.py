"""The Learn page: a walk through the method, experiments, and curves."""

import streamlit as st

from atc_core.actions import ProjectContext
from atc_core.ui.editor import inbox
from atc_core.ui.learn import curves, selection_steps, voting_steps, what_if
from atc_core.ui.learn.classroom import Classroom
from atc_core.ui.widgets import errors_as_messages

_STEPS = {
    "1": ("1 Task", voting_steps.task),
    "2": ("2 Zero-shot", voting_steps.zero_shot),
    "3": ("3 Neighbours", selection_steps.neighbours),
    "4": ("4 Draw", selection_steps.draw),
    "5": ("5 Prompt", selection_steps.prompt),
    "6": ("6 Vote", voting_steps.vote),
    "7": ("7 Score", voting_steps.result),
    "what-if": ("What if", what_if.show),
    "curves": ("Curves", curves.show),
}


def render(context: ProjectContext) -> None:
    inbox.deliver_waiting_edits(context)
    room = Classroom(context)
    link, steps = room.link, list(_STEPS)
    step = link.choose("step", steps)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        st.segmented_control(
            "Step",
            steps,
            format_func=lambda name: _STEPS[name][0],
            required=True,
            label_visibility="collapsed",
            **link.bind("step"),
        )
        following = steps[(steps.index(step) + 1) % len(steps)]
        st.button("Next", type="primary", on_click=link.go, args=["step", following])
    with st.container(key="lesson"), errors_as_messages():
        # The first two steps use no selector.
        if step in steps[:2] or room.selector_is_ready(room.walk.settings.selector):
            _STEPS[step][1](room)
        else:
            room.choose_selector()
    link.write()
