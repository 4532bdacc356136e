"""Decisions, and replaying them over an imported document."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from math import inf

from pydantic import BaseModel, ConfigDict, Field

from atc_core.documents import Suggestion
from atc_core.documents.editing.draft import Draft
from atc_core.documents.editing.edits import Edit, Undo
from atc_core.support import AtcError


class Decision(BaseModel):
    """One saved edit. Its client and sequence identify it, so it may be sent any number of times."""

    model_config = ConfigDict(frozen=True)

    document_id: int = Field(ge=0, lt=2**31)
    client: str = Field(max_length=64)
    sequence: int = Field(ge=0, lt=2**31)
    time: datetime = Field(default_factory=lambda: datetime.now(UTC))
    edit: Edit
    on_screen: dict[str, Suggestion] = {}
    # These two decide whether a choice was blind, and are not stored. `covered`: the editor was hiding
    # labels. `made_at`: when, by the server's clock, since an edit may wait long for its delivery.
    covered: bool = Field(default=False, exclude=True)
    made_at: float = Field(default=inf, exclude=True)

    @property
    def id(self) -> str:
        return f"{self.client}:{self.sequence}"


def in_force(decisions: Sequence[Decision]) -> tuple[list[Decision], list[Decision]]:
    """The decisions that stand, and the undone ones that can be redone."""
    standing: dict[str, Decision] = {}
    undone: dict[str, Decision] = {}
    redoable: list[str] = []
    for decision in decisions:
        edit = decision.edit
        if not isinstance(edit, Undo):
            standing[decision.id] = decision
            redoable.clear()
        elif edit.kind == "undo":
            if (target := edit.target or next(reversed(standing), "")) in standing:
                undone[target] = standing.pop(target)
                redoable.append(target)
        elif (target := edit.target or next(reversed(redoable), "")) in undone:
            standing[target] = undone.pop(target)
            redoable = [other for other in redoable if other != target]
    return list(standing.values()), [undone[target] for target in redoable]


def replay(draft: Draft, decisions: Sequence[Decision]) -> Draft:
    """Applies the standing decisions. One that no longer fits is listed in `draft.unapplied`."""
    draft.replaying = True
    for decision in in_force(decisions)[0]:
        try:
            carry_out(decision, draft)
        except AtcError as error:
            what = next(iter(decision.edit.history().values()), decision.edit.kind)
            draft.unapplied[decision.id] = f"“{what}”, of {decision.time:%Y-%m-%d %H:%M} UTC: {error}"
    draft.conclude()
    draft.replaying = False
    return draft


def carry_out(decision: Decision, draft: Draft) -> None:
    draft.begin_edit()
    decision.edit.apply(draft, decision.on_screen)


@dataclass(frozen=True)
class Step:
    time: datetime
    text: str
    undone: bool


def histories(decisions: Sequence[Decision]) -> dict[str, list[Step]]:
    """Each component's edits, oldest first, by its key."""
    standing = set(map(id, in_force(decisions)[0]))
    found = defaultdict(list)
    for decision in decisions:
        for key, text in decision.edit.history().items():
            found[key].append(Step(decision.time, text, id(decision) not in standing))
    return found
