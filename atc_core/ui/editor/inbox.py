"""Python's end of the browser's outbox (assets/editor/outbox.js)."""

import secrets
import time
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from pydantic import ValidationError

from atc_core.actions import ProjectContext, blindness, editing
from atc_core.actions.context import GUEST
from atc_core.actions.suggest import steering
from atc_core.documents.editing.decisions import Decision
from atc_core.support.errors import SignedOut
from atc_core.ui.widgets import say
from atc_core.ui.widgets.scripts import show_component
from atc_core.workspace import ADJUDICATED
from atc_core.workspace.database import StorageError

# After these the same edits may yet be saved, so the browser must keep them.
PASSING = (StorageError, SignedOut)


@dataclass
class Delivery:
    """One message from the browser. `stamp` names it, and is empty until one has come."""

    stamp: str = ""
    items: list[dict[str, Any]] = field(default_factory=list)
    # The version of the editor's data that the browser has.
    holds: str | None = None
    decisions: list[Decision] = field(default_factory=list)
    commands: list[dict[str, Any]] = field(default_factory=list)
    refusal: str = ""
    trouble: str = ""

    @property
    def tab(self) -> str:
        """The id of the browser tab that sent it."""
        return self.stamp.partition(":")[0][:64]


def receive(context: ProjectContext, key: str) -> Delivery:
    """Saves the edits in the component's latest message, and returns the commands not seen before."""
    message = (st.session_state.get(key) or {}).get("message") or {}
    # After a restart, or when somebody else has signed in, a tab repeats its last message.
    if (message.get("scope"), message.get("session")) != (_scope(context), session_id()):
        return Delivery()
    delivery = Delivery(message["stamp"], message["items"], message.get("holds"))
    handled: dict[str, int] = st.session_state.setdefault("handled", {})
    refusals, received = [], time.time()
    for item in delivery.items:
        if item["sequence"] <= handled.get(item["client"], 0):
            continue
        try:
            if "command" in item:
                delivery.commands.append(item["command"])
                if item["command"].get("name") == "unshown":
                    blindness.note_unshown(context, int(item["command"]["document"]), item["client"])
            else:
                delivery.decisions.append(_decision(item, message["now"], received))
        except ValidationError:
            refusals.append("An edit could not be understood. Reload the page.")
    refusals += steering.record(context, delivery.decisions)
    delivery.refusal = " ".join(dict.fromkeys(refusals))
    return delivery


def _decision(item: dict[str, Any], sent: float, received: float) -> Decision:
    """Parses an edit, and dates it by how long it has waited, since the browser's clock may be wrong."""
    decision = Decision.model_validate(item)
    waited = max(0, sent - decision.time.timestamp())
    return decision.model_copy(update={"made_at": received - waited})


def session_id() -> str:
    return str(st.session_state.setdefault("session", secrets.token_hex(8)))


def _scope(context: ProjectContext) -> str:
    return f"{context.workspace.id}:{context.person.id}:{context.annotator}"


def mount(name: str, key: str, context: ProjectContext, delivery: Delivery, data: dict[str, Any]) -> None:
    """Draws the component and acknowledges the delivery. Unacknowledged items come again."""
    handled: dict[str, int] = st.session_state.setdefault("handled", {})
    for item in delivery.items:
        handled[item["client"]] = max(item["sequence"], handled.get(item["client"], 0))
    answer = {
        "scope": _scope(context),
        "session": session_id(),
        "answers": delivery.stamp,
        "acknowledged": [f"{item['client']}:{item['sequence']}" for item in delivery.items],
        "refusal": delivery.refusal,
        "trouble": delivery.trouble,
    }
    show_component(name, key, data | answer)


def deliver_waiting_edits(context: ProjectContext, must_report: bool = False) -> bool:
    """Saves edits that wait in the browser. With `must_report`, True means that none is left."""
    contexts = [] if context.person == GUEST else [context]
    if context.in_team and context.is_manager and context.annotator != ADJUDICATED:
        contexts.append(context.of(ADJUDICATED))
    # As a fragment, a report that changes nothing on the page does not redraw it.
    deliver = _deliver if must_report else st.fragment(_deliver)
    reported = [deliver(each, f"courier-{number}", must_report) for number, each in enumerate(contexts)]
    return all(reported)


def _deliver(context: ProjectContext, key: str, must_report: bool) -> bool:
    try:
        delivery = receive(context, key)
        for command in delivery.commands:
            if isinstance(command.get("id"), int):
                editing.open_document(context, command["id"])
    except PASSING as error:
        delivery = Delivery(trouble=str(error))
    mount("courier", key, context, delivery, {"mustReport": must_report})
    if problem := delivery.refusal or delivery.trouble:
        say("warning", problem)
    elif delivery.decisions and not must_report:
        st.rerun()
    return bool(delivery.stamp)
