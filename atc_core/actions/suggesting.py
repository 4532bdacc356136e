"""Getting votes on a project's documents without making the annotator wait."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

from atc_core.actions import jobs, proposing
from atc_core.actions.desk import Desk, Work
from atc_core.actions.jobs import Job
from atc_core.actions.learning import Learner
from atc_core.actions.model_shelf import check_allowed
from atc_core.actions.pooling import PoolSnapshot, current_pool, pool_size
from atc_core.documents.ballots import Suggestion
from atc_core.documents.document import Document, Span, digest
from atc_core.documents.settings import Keys, RunSettings
from atc_core.errors import AtcError
from atc_core.models import ModelKind, kind_of
from atc_core.models.paste import with_reply
from atc_core.prompting.prompts import template_version
from atc_core.selection.selectors import embeds_remotely
from atc_core.voting import Ensemble, Result
from atc_core.workspace import projects
from atc_core.workspace.leases import lease
from atc_core.workspace.projects import PoolVersion
from atc_core.workspace.runs import Run, load_runs, save_run


@dataclass(frozen=True)
class Votes:
    """What is known so far. While a job runs, the result may be partial, or an earlier one."""

    result: Result | None = None
    running: Job | None = None
    error: str = ""

    @property
    def suggestions(self) -> dict[Span, Suggestion]:
        return self.result.by_span if self.result else {}


@dataclass(frozen=True)
class Suggester:
    desk: Desk
    settings: RunSettings
    keys: Keys = field(default_factory=dict, repr=False)

    @cached_property
    def kind(self) -> ModelKind:
        return kind_of(self.settings.model)

    @cached_property
    def needs_a_click(self) -> bool:
        """Text would leave the machine, and that may cost money."""
        return self.kind.remote or (self.kind.reads != "pool" and embeds_remotely(self.settings))

    @cached_property
    def key(self) -> str:
        """Leaves out the settings that this model does not read, so changing them costs nothing."""
        return digest(
            self.kind.settings_read(self.settings), self.kind.reads == "prompt" and template_version()
        )

    @cached_property
    def _learner(self) -> Learner:
        return Learner(
            self.desk,
            self.key,
            lambda pool: Ensemble(pool, self.desk.scheme, self.settings).model.prepare(pool),
        )

    def prepare(self, work: Work, *, being_read: bool, wait: float = 0) -> tuple[Work, Votes]:
        """A plain text first gets its spans, and then their votes."""
        if finding := proposing.propose(self.desk, work, being_read):
            if not finding.done.wait(wait) or finding.error:
                return work, Votes(running=finding if finding.running else None, error=finding.error)
            work = self.desk.find(work.id) or work
        return work, self.votes(work, being_read=being_read, wait=wait)

    def votes(self, work: Work, *, being_read: bool, wait: float = 0) -> Votes:
        """The stored votes if they still serve. Otherwise a local model starts on the document."""
        document = work.draft.document
        # Before the stored run is read: a job that has ended by now has stored its own.
        job = jobs.find(self._job_key(work))
        running = job and job.running
        with self.desk.workspace.reading() as db:
            version = projects.pool_version(db, self.desk.seat)
            run = load_runs(db, self.desk.seat, [work.id], self.key).get(work.id)
        learned = self._learner.ready_pool(version)
        keep = being_read or bool(work.decisions)
        stale = not run or not self._serves(run, document, learned.version if learned else version, keep)
        stale = stale and not self.has_nothing_to_learn(work)
        if stale and document.spans and not (self.needs_a_click or running or (job and job.error)):
            job, running = self.start(work, learned), True
            job.done.wait(wait)
        stored = run.result if run else None
        if job and (running or job.error):
            # Looked at first, since the job's value is final once it has ended.
            still_running = job if job.running else None
            partial: Result | None = job.value
            return Votes(
                partial if partial and (partial.ballots or not run) else stored, still_running, job.error
            )
        return Votes(stored)

    def has_nothing_to_learn(self, work: Work) -> bool:
        """An LLM can still vote zero-shot, and a trained model needs no pool."""
        if self.kind.reads == "prompt" or self.kind.trained:
            return False
        return pool_size(self.desk).total <= (work.stored.in_pool or work.draft.finished)

    def _serves(self, run: Run, document: Document, version: PoolVersion, keep: bool) -> bool:
        """Finishing documents never changes votes that were seen, or that took an LLM to get."""
        if self.kind.by_hand and run.result.by_span:
            return True
        lasting = keep or self.kind.reads == "prompt" or self.kind.trained
        return run.pool.serves(version, lasting) and set(document.spans) <= set(run.result.spans)

    def _job_key(self, work: Work) -> Hashable:
        with self.desk.workspace.reading() as db:
            edition = projects.pool_version(db, self.desk.seat).edition
        return "vote", self.desk, work.id, self.key, edition

    def start(self, work: Work, learned: PoolSnapshot | None = None) -> Job:
        """The only way in which a remote model is asked."""

        def vote(job: Job) -> Result:
            if self.kind.reads != "prompt":
                return self._vote(work, learned, job)
            # Another app process may be asking the model the same.
            with lease(
                self.desk.workspace, f"vote {work.id} {self.desk.annotator} {self.key}", job.cancel
            ) as waited:
                with self.desk.workspace.reading() as db:
                    run = load_runs(db, self.desk.seat, [work.id], self.key).get(work.id)
                return run.result if waited and run else self._vote(work, learned, job)

        return jobs.start(self._job_key(work), vote, again=True)

    def _vote(self, work: Work, learned: PoolSnapshot | None, job: Job) -> Result:
        snapshot = learned or current_pool(self.desk)
        ensemble = self.ensemble(snapshot)
        if ensemble.has_seen(work.draft.document):
            raise AtcError("The chosen model was trained on this text, so it would only repeat its labels.")
        result = ensemble.vote(work.draft.document, job.cancel, job.report)
        with self.desk.workspace.writing() as db:
            save_run(db, self.desk.seat, work.id, self.key, Run(result, snapshot.version))
        if self.kind.reads == "pool" and not learned:
            self._learner.has_learned(snapshot)
        return result

    def stop(self, work: Work) -> None:
        for key in (proposing.job_key(self.desk, work), self._job_key(work)):
            if job := jobs.find(key):
                job.cancel.set()

    def ask(self, work: Work) -> None:
        """What a click on “Ask the model” or “Try again” does."""
        jobs.forget(proposing.job_key(self.desk, work))
        if work.draft.components:
            self.start(work)

    def paste_reply(self, work: Work, round_number: int, index: int, reply: str) -> None:
        self.desk.require("annotator")
        with self.desk.workspace.writing() as db:
            run = load_runs(db, self.desk.seat, [work.id], self.key).get(work.id)
            if not run:
                raise AtcError("The settings have changed since that prompt was shown. Copy it again.")
            ballot = with_reply(run.result.ballots[round_number - 1], index, reply, self.desk.scheme)
            save_run(
                db, self.desk.seat, work.id, self.key, replace(run, result=run.result.with_ballot(ballot))
            )

    def ensemble(self, snapshot: PoolSnapshot) -> Ensemble:
        """Every use of a model or an embedder starts here."""
        check_allowed(self.desk, self.settings)
        return Ensemble(snapshot.pool, self.desk.scheme, self.settings, self.keys, self.desk.person.id)
