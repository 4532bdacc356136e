"""The Adjudicate page: the editor, with the annotators in the place of the votes."""

from functools import partial

import streamlit as st

from atc_core.actions.desk import Desk, Work
from atc_core.actions.editing import Place
from atc_core.actions.suggesting import Votes
from atc_core.documents.adjudication import Opinion
from atc_core.documents.annotations import Attribute, Relation
from atc_core.ui import editor_frame
from atc_core.ui.editor_data import Json, document_data
from atc_core.ui.editor_frame import Scene
from atc_core.ui.mailbox import Delivery
from atc_core.ui.notices import go_to, line_notices, notice
from atc_core.ui.shell import page
from atc_core.workspace.projects import ADJUDICATED


def render(desk: Desk) -> None:
    desk = desk.of(ADJUDICATED)
    editor_frame.show_editor(desk, partial(_compose, desk), _nothing_to_settle)


def _nothing_to_settle() -> None:
    st.title("Nothing to adjudicate")
    st.write("A document comes here when two people have finished it and disagree.")
    st.page_link(page("Team"), label="Assign documents with an overlap", icon=":material/group:")


def _compose(desk: Desk, delivery: Delivery) -> Scene:
    for command in delivery.commands:
        editor_frame.follow(command, desk)
    if not (place := editor_frame.find_place(desk, ahead=1)):
        return None
    views = [_view(place, work) for work in (place.current, *place.following)]
    data = {
        "poll": 0,
        "model": {"jury": True},
        "document": views[0],
        "following": next(iter(views[1:]), None),
    }
    return editor_frame.frame_data(desk, place) | data, lambda: None


def _view(place: Place, work: Work) -> Json:
    assert work.jury
    if not place.following and work.draft.finished:
        hint = notice("done", "No disagreement is left.", go_to("Export", "Export"))
    else:
        more = "" if work.jury.complete else " Not everybody has finished this document yet."
        hint = notice("hint", f"Press n for the next disagreement. Label it, or delete a span with d.{more}")
    view = document_data(work, Votes(), [*line_notices(work), hint], set(), {})
    opinions = work.jury.opinions()
    numbers = {component["key"]: number for number, component in enumerate(view["components"], 1)}
    for component in view["components"]:
        given = opinions.get(component["key"], {})
        component["votes"] = [_vote(name, given.get(name), numbers) for name in work.jury.versions]
        component["doubtful"] = not component["decided"]
    return view


def _vote(name: str, opinion: Opinion | None, numbers: dict[str, int]) -> Json:
    links = opinion.links if opinion else ()
    words = [f"{link.name} {link.value}" for link in links if isinstance(link, Attribute)]
    words += [
        f"{link.type} {numbers.get(link.target, 'a deleted span')}"
        for link in links
        if isinstance(link, Relation)
    ]
    return {
        "voter": name,
        "label": opinion.component.label if opinion else None,
        "links": ", ".join(sorted(words)),
    }
