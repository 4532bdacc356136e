"""Decisions, and replaying them over an imported document."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from pydantic import BaseModel, ConfigDict, Field

from atc_core.documents.ballots import Suggestion
from atc_core.documents.draft import Draft
from atc_core.documents.edits import Edit, Undo
from atc_core.errors import AtcError


class Decision(BaseModel):
    """Client and sequence identify it, so a browser may send it any number of times."""

    model_config = ConfigDict(frozen=True)

    document_id: int = Field(ge=0, lt=2**31)
    client: str = Field(max_length=64)
    sequence: int = Field(ge=0, lt=2**31)
    time: datetime = Field(default_factory=lambda: datetime.now(UTC))
    edit: Edit
    on_screen: dict[str, Suggestion] = {}


def in_force(decisions: Sequence[Decision]) -> tuple[list[Decision], list[Decision]]:
    """Those that stand, and the undone ones that can be redone."""
    standing: list[Decision] = []
    undone: list[Decision] = []
    for decision in decisions:
        if isinstance(decision.edit, Undo):
            source, target = (standing, undone) if decision.edit.kind == "undo" else (undone, standing)
            if source:
                target.append(source.pop())
        else:
            standing.append(decision)
            undone.clear()
    return standing, undone


def replay(draft: Draft, decisions: Sequence[Decision]) -> Draft:
    for decision in in_force(decisions)[0]:
        assert not isinstance(decision.edit, Undo)
        # Each fitted when it was saved, but one stored decision must never lock a document.
        with suppress(AtcError):
            decision.edit.apply(draft, decision.on_screen)
    return draft
