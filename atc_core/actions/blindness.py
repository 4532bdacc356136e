"""Blind work: what stays hidden, and which labels count as chosen without a suggestion."""

from collections.abc import Iterable, Mapping

from atc_core.actions.desk import Desk, Work
from atc_core.documents.ballots import Suggestion
from atc_core.documents.decisions import Decision
from atc_core.documents.document import Span
from atc_core.documents.edits import Add, SetLabel
from atc_core.workspace import offers, projects
from atc_core.workspace.assignments import assigned_blind
from atc_core.workspace.rows import Database


def is_blind(db: Database, desk: Desk, document_id: int) -> bool:
    return projects.get_habits(db, desk.seat).blind or (
        desk.in_team and assigned_blind(db, desk.seat, document_id)
    )


def hidden_keys(desk: Desk, work: Work) -> set[str]:
    """The components whose suggestions, imported labels and lines are withheld."""
    with desk.workspace.reading() as db:
        return work.draft.components.keys() - work.draft.decided if is_blind(db, desk, work.id) else set()


def note_seen(desk: Desk, work: Work, suggestions: Mapping[Span, Suggestion]) -> None:
    """Call it whenever a document is shown."""
    if work.offer.seen or not any(component.label for component in work.draft.shown(suggestions)):
        return
    with desk.workspace.reading() as db:
        blind = is_blind(db, desk, work.id)
    if not blind:
        mark_seen(desk, [work.id])


def mark_seen(desk: Desk, ids: Iterable[int]) -> None:
    with desk.workspace.writing() as db:
        for document_id in ids:
            if projects.project_of(db, document_id):
                offers.mark_seen(db, desk.seat, document_id)


def with_true_blindness(decision: Decision, work: Work, blind: bool) -> Decision:
    """The browser is not asked. Only the first choice is blind, since it uncovers the suggestion."""
    edit = decision.edit
    if not isinstance(edit, SetLabel | Add):
        return decision
    uncovered = decision.on_screen or any(
        isinstance(earlier.edit, SetLabel | Add)
        and earlier.edit.label
        and earlier.edit.component == edit.component
        for earlier in work.decisions
    )
    update = {"blind": blind and not work.offer.seen and not uncovered}
    return decision.model_copy(update={"edit": edit.model_copy(update=update)})
