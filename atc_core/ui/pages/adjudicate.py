"""The Adjudicate page: the editor, with the annotators in the place of the votes."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial

import streamlit as st

from atc_core.actions import ProjectContext
from atc_core.actions.blindness import Cover
from atc_core.actions.editing import QueuePosition
from atc_core.actions.suggest.suggester import VotingStatus
from atc_core.documents import Question
from atc_core.documents.annotations import Attribute, Relation
from atc_core.documents.editing.adjudication import JuryDraft
from atc_core.documents.editing.jury import Answers, Jury
from atc_core.support import counted, listed
from atc_core.ui.editor import frame
from atc_core.ui.editor.frame import Scene
from atc_core.ui.editor.inbox import Delivery
from atc_core.ui.editor.notices import go_to, line_notices, notice
from atc_core.ui.editor.views import Json, document_data
from atc_core.ui.shell import page
from atc_core.workspace import ADJUDICATED


def render(context: ProjectContext) -> None:
    context = context.of(ADJUDICATED)
    frame.show_editor(context, partial(_compose, context), _nothing_to_settle)


def _nothing_to_settle() -> None:
    st.title("Nothing to adjudicate")
    st.write("A document comes here when two people have finished it and disagree.")
    st.page_link(page("Team"), label="Assign documents with an overlap", icon=":material/group:")


def _compose(context: ProjectContext, delivery: Delivery) -> Scene:
    for command in delivery.commands:
        frame.follow(command, context)
    if not (queue := frame.find_position(context, ahead=1)):
        return None
    following = queue.following[0] if queue.following and delivery.tab else None
    data = {
        "poll": 0 if delivery.tab else 250,
        "model": {"jury": True},
        "document": _view(queue, frame.admit(context, queue.current, VotingStatus())),
        "following": following
        and _view(queue, frame.admit(context, following, VotingStatus(), delivery.tab)),
    }
    return frame.frame_data(context, queue) | data, lambda: None


def _view(queue: QueuePosition, cover: Cover) -> Json:
    draft = cover.opened.draft
    assert isinstance(draft, JuryDraft)
    view = document_data(cover, VotingStatus(), [*line_notices(cover), _status(queue, draft)], {})
    numbers = {component["key"]: number for number, component in enumerate(view["components"], 1)}
    disputes, links = defaultdict(list), _links_in_words(draft.jury, numbers)
    for question, answers in draft.disputes.items():
        disputes[question.component].append(_dispute(question, answers, numbers))
    for component in view["components"]:
        key = component["key"]
        given = draft.jury.components.get(key, {})
        component["votes"] = [
            {"voter": name, "label": given[name].label if name in given else None}
            | {"links": ", ".join(sorted(links[name, key]))}
            for name in draft.jury.versions
        ]
        component["disputes"] = disputes[key]
        component["doubtful"] = not component["decided"] or bool(disputes[key])
    return view


def _status(queue: QueuePosition, draft: JuryDraft) -> Json:
    jury = draft.jury
    versions = f"{len(jury.versions)} of {counted(jury.expected, 'version')}"
    who = f"{listed(jury.awaited)} may still finish it" if jury.awaited else "nobody else is working on it"
    incomplete = "" if jury.complete else f" It has {versions}, and {who}."
    if draft.open_questions:
        return notice("hint", f"Press n for the next disagreement, and rule on it in the panel.{incomplete}")
    if not draft.finished:
        settle = {"title": f"Settle on {versions}", "edit": {"kind": "accept", "labels": {}}}
        return notice("info", f"This is not settled.{incomplete}", settle, go_to("Team", "Assign it"))
    if queue.following:
        return notice("done", f"Settled on {versions}. Press Enter for the next disagreement.")
    return notice("done", f"Settled on {versions}. No disagreement is left.", go_to("Export", "Export"))


def _links_in_words(jury: Jury, numbers: Mapping[str, int]) -> dict[tuple[str, str], list[str]]:
    """Each annotator's stances and relations, by their name and the component's key."""
    words = defaultdict(list)
    for name, links in jury.links.items():
        for link in links:
            if isinstance(link, Attribute):
                words[name, link.target].append(f"{link.name} {link.value}")
            elif isinstance(link, Relation):
                words[name, link.source].append(f"{link.type} {numbers.get(link.target, 'a deleted span')}")
    return words


def _dispute(question: Question[str], answers: Answers, numbers: Mapping[str, int]) -> Json:
    """Each answer that was given, with the edit that rules for it."""
    voters: dict[str | None, list[str]] = defaultdict(list)
    for name, values in answers.items():
        for value in values or [None]:
            voters[value].append(name)
    edit: Json = {"component": question.component}
    if question.target:
        title, field = f"Link to {numbers[question.target]}", "type"
        edit |= {"kind": "relation", "target": question.target}
    else:
        title, field = question.attribute, "value"
        edit |= {"kind": "attribute", "name": question.attribute}
    options = [
        {"text": "None" if value is None else value or "Yes", "voters": ", ".join(voters[value])}
        | {"edit": edit | {field: value}}
        for value in dict.fromkeys([*voters, None])
    ]
    return {"title": title, "about": question.target or question.attribute, "options": options}
