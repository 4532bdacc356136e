"""Getting votes on a project's documents without making the annotator wait."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

from atc_core.actions import jobs
from atc_core.actions.context import OpenDocument, ProjectContext
from atc_core.actions.jobs import Job
from atc_core.actions.model_catalog import check_allowed, subjects_of
from atc_core.actions.pooling import PoolSnapshot, current_pool, pool_size
from atc_core.actions.suggest import proposing
from atc_core.actions.suggest.currency import Currency, currency, will_do
from atc_core.actions.suggest.refitting import Refitter
from atc_core.documents.ballots import Suggestion
from atc_core.documents.document import Span, digest
from atc_core.documents.settings import Keys, RunSettings
from atc_core.models import ModelKind, kind_of
from atc_core.models.llm.paste import with_reply
from atc_core.pipeline.predictor import Predictor, Result
from atc_core.prompting.prompts import template_version
from atc_core.selection.selectors import embeds_remotely
from atc_core.support.errors import AtcError
from atc_core.workspace import offers, projects
from atc_core.workspace.leases import lease
from atc_core.workspace.projects import PoolVersion
from atc_core.workspace.rows import Database
from atc_core.workspace.runs import Run, list_runs, load_runs, save_run


@dataclass(frozen=True)
class VotingStatus:
    """What is known so far. While a job runs, the result may be partial, or an earlier one."""

    result: Result | None = None
    running: Job | None = None
    error: str = ""
    # They were made with a pool that the user has changed since.
    outdated: bool = False

    @property
    def suggestions(self) -> dict[Span, Suggestion]:
        return self.result.by_span if self.result else {}


@dataclass(frozen=True)
class Suggester:
    context: ProjectContext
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

    @property
    def subjects(self) -> list[Hashable]:
        return [*self.context.subjects, *subjects_of(self.context, self.settings)]

    @cached_property
    def _refitter(self) -> Refitter:
        return Refitter(
            self.context,
            self.key,
            lambda pool: Predictor(pool, self.context.scheme, self.settings).model.prepare(pool),
        )

    def prepare(
        self, opened: OpenDocument, *, being_read: bool, wait: float = 0
    ) -> tuple[OpenDocument, VotingStatus]:
        """A plain text first gets its spans, and then their votes."""
        opened = proposing.without_unseen_proposals(self.context, opened)
        if finding := proposing.propose(self.context, opened, being_read):
            if not finding.done.wait(wait) or finding.error:
                return opened, VotingStatus(running=finding if finding.running else None, error=finding.error)
            opened = self.context.find(opened.id) or opened
        return opened, self.votes(opened, being_read=being_read, wait=wait)

    def votes(self, opened: OpenDocument, *, being_read: bool, wait: float = 0) -> VotingStatus:
        """The stored votes if they still serve. Otherwise a local model starts on the document."""
        document = opened.draft.document
        # Before the stored run is read: a job that has ended by now has stored its own.
        job = jobs.find(self._job_key(opened))
        running = job and job.running
        with self.context.workspace.reading() as db:
            version = projects.pool_version(db, self.context.scope)
            run = load_runs(db, self.context.scope, [opened.id], self.key).get(opened.id)
        learned = self._refitter.ready_pool(version)
        wanted = learned.version if learned else version
        # An LLM's failure stands until a click. Another model may fare better with more to learn from.
        basis = None if self.kind.reads == "prompt" or self.kind.trained or self.needs_a_click else wanted
        failed = job and job.error and job.basis in (None, basis)
        due = not (run and self.will_do(run, opened, wanted, being_read)) and not self.has_nothing_to_learn(
            opened
        )
        if due and document.spans and not (self.needs_a_click or running or failed):
            job, running = self.start(opened, learned, basis), True
            job.done.wait(wait)
        if job and not (running or failed):
            job = None
        # Looked at first, since the job's value is final once it has ended.
        still_running = job if job and job.running else None
        error, partial = (job.error, job.value) if job else ("", None)
        if partial and (partial.ballots or not run):
            return VotingStatus(partial, still_running, error)
        outdated = bool(run and self.is_outdated(run.pool, version))
        # Old votes that were cheap to get are not worth keeping on screen once no new ones are coming.
        if not run or (outdated and not (still_running or self.kind.reads == "prompt" or self.needs_a_click)):
            return VotingStatus(None, still_running, error)
        return VotingStatus(run.result, still_running, error, outdated)

    def has_nothing_to_learn(self, opened: OpenDocument) -> bool:
        """An LLM can still vote zero-shot, and a trained model needs no pool."""
        if self.kind.reads == "prompt" or self.kind.trained:
            return False
        return pool_size(self.context).total <= (opened.stored.in_pool or opened.draft.finished)

    def _currency(self, made_with: PoolVersion, now: PoolVersion, complete: bool = True) -> Currency:
        return currency(made_with, now, complete, uses_pool=not self.kind.trained)

    def is_outdated(self, made_with: PoolVersion, now: PoolVersion) -> bool:
        return self._currency(made_with, now) == "outdated"

    def will_do(self, run: Run, opened: OpenDocument, now: PoolVersion, being_read: bool) -> bool:
        """False if the model should vote again."""
        state = self._currency(run.pool, now, set(opened.draft.document.spans) <= set(run.result.spans))
        if self.kind.by_hand and run.result.by_span:
            # Pasted replies go only on request, or when the prompts still to be copied hold deleted texts.
            return state != "outdated" or not (run.result.lacks_replies and self._has_lost_examples(run))
        return will_do(
            state, being_read or bool(opened.decisions) or self.kind.reads == "prompt" or self.needs_a_click
        )

    def _has_lost_examples(self, run: Run) -> bool:
        keys = {example.key for example in current_pool(self.context).pool.examples}
        return any(neighbour.key not in keys for neighbour in run.result.neighbours)

    def _ranking_stamp(self, db: Database) -> str:
        return f"{self.key} {projects.pool_version(db, self.context.scope).edition}"

    def update_doubts(self) -> None:
        """Call it before documents are listed with their doubt, which must be that of this model's votes."""
        scope = self.context.scope
        with self.context.workspace.reading() as db:
            if projects.get_ranked_by(db, scope) == self._ranking_stamp(db):
                return
        with self.context.workspace.writing() as db:
            now = projects.pool_version(db, scope)
            offers.clear_doubts(db, scope)
            for document_id, (made_with, doubt) in list_runs(db, scope, self.key).items():
                if not self.is_outdated(made_with, now):
                    offers.save_doubt(db, scope, document_id, doubt)
            if projects.exists(db, scope.project_id):
                projects.set_ranked_by(db, scope, self._ranking_stamp(db))

    def _store(self, db: Database, opened: OpenDocument, run: Run) -> None:
        scope = self.context.scope
        # It may have been deleted while the model voted.
        if projects.project_of(db, opened.id):
            save_run(db, scope, opened.id, self.key, run)
            outdated = self.is_outdated(run.pool, projects.pool_version(db, scope))
            if projects.get_ranked_by(db, scope).startswith(self.key) and not outdated:
                offers.save_doubt(db, scope, opened.id, run.doubt)

    def _job_key(self, opened: OpenDocument) -> Hashable:
        with self.context.workspace.reading() as db:
            edition = projects.pool_version(db, self.context.scope).edition
        return "vote", self.context, opened.id, self.key, edition

    def start(self, opened: OpenDocument, learned: PoolSnapshot | None = None, basis: object = None) -> Job:
        """The only way in which a remote model is asked."""

        def vote(job: Job) -> Result:
            if self.kind.reads != "prompt":
                return self._vote(opened, learned, job)
            # Another app process may be asking the model the same.
            with lease(
                self.context.workspace, f"vote {opened.id} {self.context.annotator} {self.key}", job.cancel
            ) as waited:
                with self.context.workspace.reading() as db:
                    run = load_runs(db, self.context.scope, [opened.id], self.key).get(opened.id)
                return run.result if waited and run else self._vote(opened, learned, job)

        about = [*self.subjects, self.context.subject("document", opened.id)]
        return jobs.start(self._job_key(opened), vote, True, about, basis)

    def _vote(self, opened: OpenDocument, learned: PoolSnapshot | None, job: Job) -> Result:
        snapshot = learned or current_pool(self.context)
        predictor = self.predictor(snapshot)
        if predictor.has_seen(opened.draft.document):
            raise AtcError("The chosen model was trained on this text, so it would only repeat its labels.")
        result = predictor.vote(opened.draft.document, job.cancel, job.report)
        with self.context.workspace.writing() as db:
            self._store(db, opened, Run(result, snapshot.version))
        if self.kind.reads == "pool" and not learned:
            self._refitter.has_learned(snapshot)
        return result

    def stop(self, opened: OpenDocument) -> None:
        for key in (proposing.job_key(self.context, opened), self._job_key(opened)):
            if job := jobs.find(key):
                job.cancel.set()

    def ask(self, opened: OpenDocument) -> None:
        """What a click on “Ask the model” or “Try again” does."""
        jobs.forget(proposing.job_key(self.context, opened))
        if opened.draft.components:
            self.start(opened)

    def paste_reply(
        self, opened: OpenDocument, round_number: int, prompt: str, index: int, reply: str
    ) -> None:
        """`prompt` is the one that was on screen, which is the round's prompt number `index`."""
        self.context.require("annotator")
        with self.context.workspace.writing() as db:
            run = load_runs(db, self.context.scope, [opened.id], self.key).get(opened.id)
            ballots = run.result.ballots[round_number - 1 : round_number] if run else ()
            if not run or [e.prompt for b in ballots for e in b.exchanges[index : index + 1]] != [prompt]:
                raise AtcError("The prompt has changed since it was shown. Copy it again.")
            ballot = with_reply(ballots[0], index, reply, self.context.scheme)
            self._store(db, opened, replace(run, result=run.result.with_ballot(ballot)))

    def predictor(self, snapshot: PoolSnapshot) -> Predictor:
        """Every use of a model or an embedder starts here."""
        check_allowed(self.context, self.settings)
        return Predictor(snapshot.pool, self.context.scheme, self.settings, self.keys, self.context.person.id)
