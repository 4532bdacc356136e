"""Gathering the votes and similar components for the editor, without making it wait."""

import threading
from dataclasses import dataclass, replace

from atc_core.actions import Job, OpenDocument
from atc_core.actions.editing import QueuePosition
from atc_core.actions.suggest import chores
from atc_core.actions.suggest.inspecting import find_similar
from atc_core.actions.suggest.refitting import refits
from atc_core.actions.suggest.suggester import Suggester, VotingStatus

# How long a page may wait for a quick model, rather than show a text and then its votes.
_FIRST_WAIT_SECONDS = 4
_WAIT_SECONDS = 0.15
# One page at a time works ahead. On a busy server the others put that off, so that saving comes first.
_working_ahead = threading.Lock()
_TURN_SECONDS = 0.05


@dataclass(frozen=True)
class Prepared:
    """The models' part of one screen. `ahead` and `similar` are empty while `postponed`."""

    suggester: Suggester
    queue: QueuePosition
    votes: VotingStatus
    ahead: list[tuple[OpenDocument, VotingStatus]]
    similar: Job | None
    postponed: bool
    refits: int
    # The jobs that are still to end, each with what it had reported.
    awaited: list[tuple[Job, object]]
    # The chores that were running. Their end may bring new votes, a new order or a failure.
    chores: list[Job]
    # The spans have changed since `similar` was started.
    lacks_similar: bool = False

    @property
    def voting(self) -> list[Job]:
        return [job for job, _ in self.awaited if job is not self.similar]

    @property
    def holds_good(self) -> bool:
        no_news = all(job.running and job.value is value for job, value in self.awaited)
        chore_ended = not all(job.running for job in self.chores)
        nothing_to_add = self.refits == refits[self.suggester.context] and not (chore_ended or self.postponed)
        return no_news and not self.votes.running and (nothing_to_add or _working_ahead.locked())

    def reloaded(self) -> Prepared | None:
        """A copy with the open document's latest decisions, and new votes if its spans have changed.

        None if more than that has changed, or if the votes take long.
        """
        context, before = self.suggester.context, self.queue.current.draft
        context.require("annotator")
        opened = context.find(self.queue.current.id) if self.holds_good else None
        if not opened or opened.draft.finished != before.finished:
            return None
        now = replace(self, queue=replace(self.queue, current=opened))
        if opened.draft.document == before.document:
            return now
        if opened.draft.finished or not self.suggester.model.is_quick():
            return None
        votes = self.suggester.votes(opened, being_read=True, wait=_WAIT_SECONDS)
        return None if votes.running else replace(now, votes=votes, lacks_similar=True)


def prepare(suggester: Suggester, queue: QueuePosition, *, arriving: bool, being_read: bool) -> Prepared:
    """Gets votes on the open document and, unless the user is just arriving, on the next ones."""
    refitted = refits[suggester.context]
    wait = _FIRST_WAIT_SECONDS if arriving and not suggester.model.uses_demonstrations() else _WAIT_SECONDS
    opened, votes = suggester.prepare(queue.current, being_read=being_read, wait=wait)
    ahead: list[tuple[OpenDocument, VotingStatus]] = []
    similar = None
    if not (postponed := arriving or not _working_ahead.acquire(timeout=_TURN_SECONDS)):
        try:
            ahead = [] if votes.running else _prepare_ahead(suggester, queue)
            similar = find_similar(suggester.context, opened)
            similar.done.wait(_WAIT_SECONDS / 2)
        finally:
            _working_ahead.release()
    running = [found.running for _, found in ((opened, votes), *ahead) if found.running]
    awaited = [(job, job.value) for job in (*running, *([similar] if similar and similar.running else []))]
    queue, behind = replace(queue, current=opened), chores.running(suggester.context)
    return Prepared(suggester, queue, votes, ahead, similar, postponed, refitted, awaited, behind)


def _prepare_ahead(suggester: Suggester, queue: QueuePosition) -> list[tuple[OpenDocument, VotingStatus]]:
    """Gets votes on the next documents one at a time, so that the nearest is ready first."""
    ahead: list[tuple[OpenDocument, VotingStatus]] = []
    for opened in queue.following:
        ahead.append(suggester.prepare(opened, being_read=False, wait=_WAIT_SECONDS))
        if ahead[-1][1].running or ahead[-1][1].error:
            break
    return ahead
