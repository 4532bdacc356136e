"""Decisions, and replaying them over an imported document."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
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
        # Each fitted when it was saved, but one stored decision must never lock a document.
        with suppress(AtcError):
            carry_out(decision, draft)
    return draft


def carry_out(decision: Decision, draft: Draft) -> None:
    draft.dropped_earlier = len(draft.dropped)
    decision.edit.apply(draft, decision.on_screen)


@dataclass(frozen=True)
class Step:
    time: datetime
    text: str
    undone: bool


def histories(decisions: Sequence[Decision]) -> dict[str, list[Step]]:
    """By component key, oldest first."""
    standing = set(map(id, in_force(decisions)[0]))
    found = defaultdict(list)
    for decision in decisions:
        for key, text in decision.edit.history().items():
            found[key].append(Step(decision.time, text, id(decision) not in standing))
    return found
