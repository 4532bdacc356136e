"""Python's end of the browser's outbox (assets/editor/outbox.js)."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import streamlit as st
from pydantic import ValidationError

from atc_core.actions import editing
from atc_core.actions.desk import Desk
from atc_core.documents.decisions import Decision
from atc_core.paths import ASSETS
from atc_core.ui.text import say
from atc_core.workspace.database import StorageError

_IMPORT = re.compile(r'^import .* from "\./(.+)";\n', re.MULTILINE)


@dataclass
class Delivery:
    """`stamp` names the message that this answers; it is empty until the browser has sent one."""

    stamp: str = ""
    acknowledged: list[str] = field(default_factory=list)
    commands: list[dict[str, Any]] = field(default_factory=list)
    refusal: str = ""


def receive(desk: Desk, key: str) -> Delivery:
    """Saves the edits in the component's latest message, and returns the commands not seen before."""
    message = (st.session_state.get(key) or {}).get("message") or {}
    delivery = Delivery(message.get("stamp", ""))
    handled: dict[str, int] = st.session_state.setdefault("handled", {})
    items = message.get("items", [])
    new = [item for item in items if item["sequence"] > handled.get(item["client"], 0)]
    decisions, refusals = [], []
    for item in new:
        try:
            decisions += [] if "command" in item else [Decision.model_validate(item)]
        except ValidationError:
            refusals.append("An edit could not be understood. Reload the page.")
    try:
        refusals += editing.record(desk, decisions) if decisions else []
    except StorageError as error:
        # With no answer the browser keeps its edits, and tries again in a second.
        return Delivery(refusal=str(error))
    handled |= {item["client"]: item["sequence"] for item in new}
    delivery.acknowledged = [f"{item['client']}:{item['sequence']}" for item in items]
    delivery.commands = [item["command"] for item in new if "command" in item]
    delivery.refusal = " ".join(dict.fromkeys(refusals))
    return delivery


def mount(name: str, desk: Desk, delivery: Delivery, data: dict[str, Any]) -> None:
    answer = {
        "scope": f"{desk.workspace.id}:{desk.annotator}",
        "answers": delivery.stamp,
        "acknowledged": delivery.acknowledged,
        "refusal": delivery.refusal,
    }
    _component(name)(key=name, data=data | answer, on_message_change=lambda: None)


def deliver_waiting_edits(desk: Desk, must_report: bool = False) -> bool:
    """For pages without the editor. With `must_report`, True means that the browser holds no unsaved edit."""
    delivery = receive(desk, "courier")
    for command in delivery.commands:
        if command.get("id"):
            editing.open_document(desk, command["id"])
    mount("courier", desk, delivery, {"mustReport": must_report})
    if delivery.refusal:
        say("warning", delivery.refusal)
    return bool(delivery.stamp)


def _component(name: str) -> Callable[..., object]:
    script, styles = _sources(name)
    return st.components.v2.component(f"atc_{name}", js=script, css=styles)


@cache
def _sources(name: str) -> tuple[str, str | None]:
    """Streamlit takes one script, so the modules are joined, each after those that it imports."""
    modules: dict[str, str] = {}

    def include(file_name: str) -> None:
        source = (ASSETS / "editor" / file_name).read_text(encoding="utf-8")
        for imported in _IMPORT.findall(source):
            include(imported)
        modules.setdefault(file_name, _IMPORT.sub("", source))

    include(f"{name}.js")
    styles = ASSETS / "editor" / f"{name}.css"
    return "\n".join(modules.values()), styles.read_text(encoding="utf-8") if styles.exists() else None
