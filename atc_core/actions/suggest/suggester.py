"""Getting votes on a project's documents without making the annotator wait."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

from atc_core.actions import Job, OpenDocument, ProjectContext, jobs
from atc_core.actions.model_catalog import check_allowed, subjects_of
from atc_core.actions.pooling import PoolSnapshot, current_pool, pool_size
from atc_core.actions.suggest import earlier_runs, proposing
from atc_core.actions.suggest.currency import Currency, currency, will_do
from atc_core.actions.suggest.refitting import Refitter
from atc_core.documents import Keys, RunSettings, digest
from atc_core.documents.editing.draft import Draft
from atc_core.models import create_model
from atc_core.models.base import Model
from atc_core.models.llm.paste import with_reply
from atc_core.pipeline import Advice, Predictor, Result, advise
from atc_core.prompting.prompts import template_version
from atc_core.support import AtcError, Cancelled
from atc_core.workspace import Database, PoolVersion, projects, proposals
from atc_core.workspace.leases import lease
from atc_core.workspace.runs import Run, list_runs, load_runs, save_run


@dataclass(frozen=True)
class VotingStatus:
    """A document's votes so far. While a job runs, the result may be partial, or an earlier one."""

    result: Result | None = None
    running: Job | None = None
    error: str = ""
    # They were made with a pool that the user has changed since.
    outdated: bool = False

    def advice(self, draft: Draft, links: bool = False) -> Advice:
        return advise(draft, self.result, links)


@dataclass(frozen=True)
class Suggester:
    context: ProjectContext
    settings: RunSettings
    keys: Keys = field(default_factory=dict, repr=False)

    @cached_property
    def model(self) -> Model:
        """The model, for asking what it can do. Votes come from `predictor`."""
        return create_model(self.context.scheme, self.settings)

    @cached_property
    def key(self) -> str:
        """Identifies stored votes. Settings that the model does not read are left out."""
        return digest(self.model.settings_read(), self.model.reads_prompts() and template_version())

    @cached_property
    def links(self) -> bool:
        """Whether links are suggested, and corrections steer the rest."""
        return self.context.suggests_links()

    @property
    def own_finder(self) -> proposing.OwnFinder | None:
        return proposing.OwnFinder(self.key, self.predictor) if self.model.finds_spans() else None

    def propose(self, opened: OpenDocument, being_read: bool) -> Job | None:
        return proposing.propose(self.context, opened, being_read, self.own_finder)

    @property
    def subjects(self) -> list[Hashable]:
        return [*self.context.subjects, *subjects_of(self.context, self.settings)]

    @cached_property
    def _refitter(self) -> Refitter:
        return Refitter(self.context, self.key, self.settings)

    def prepare(
        self, opened: OpenDocument, *, being_read: bool, wait: float = 0
    ) -> tuple[OpenDocument, VotingStatus]:
        """Finds a plain text's spans first, and then gets the votes."""
        opened = proposing.without_unseen_proposals(self.context, opened)
        if finding := self.propose(opened, being_read):
            if not finding.done.wait(wait) or finding.error:
                return opened, VotingStatus(running=finding if finding.running else None, error=finding.error)
            opened = self.context.find(opened.id) or opened
        return opened, self.votes(opened, being_read=being_read, wait=wait)

    def votes(self, opened: OpenDocument, *, being_read: bool, wait: float = 0) -> VotingStatus:
        """The stored votes if they are current. Otherwise a local model starts on the document."""
        document = opened.draft.document
        # Before the stored run is read: a job that has ended by now has stored its own.
        job = jobs.find(self._job_key(opened))
        running = job and job.running
        with self.context.reading() as db:
            version = projects.pool_version(db, self.context.scope)
            run = load_runs(db, self.context.scope, [opened.id], self.key).get(opened.id)
        is_other = run and (run.result.spans, run.result.layout) != (document.spans, document.layout_key)
        if run and self.links and is_other and not running:
            run = self._after_undo(opened, run)
        learned = self._refitter.ready_pool(version)
        wanted = learned.version if learned else version
        # An LLM's failure stands until a click. Another model may fare better with more to learn from.
        basis = wanted if self.model.is_quick() else None
        failed = job and job.error and job.basis in (None, basis)
        current = run and self.will_do(run, opened, wanted, being_read)
        due = not (current or self.has_nothing_to_learn(opened))
        if due and document.spans and not (self.model.sends_text() or running or failed):
            job, running = self.start(opened, learned, basis), True
            job.done.wait(wait)
        elif run and self.links and run.result.spans and not (run.result.links or running or failed):
            job, running = self._start_links(opened, run.result), True
            job.done.wait(wait)
        if job and not (running or failed):
            job = None
        # Looked at first, since the job's value is final once it has ended.
        still_running = job if job and job.running else None
        error, partial = (job.error, job.value) if job else ("", None)
        # A quick model's last votes stand in until it has redone them all.
        standing_in = still_running and self.links and self.model.is_quick()
        if partial and ((partial.ballots and not standing_in) or not run):
            return VotingStatus(partial, still_running, error)
        outdated = bool(run and self.is_outdated(run.pool, version))
        # Old votes that were cheap to get are not worth keeping on screen once no new ones are coming.
        if not run or (outdated and self.model.is_quick() and not still_running):
            return VotingStatus(None, still_running, error)
        return VotingStatus(run.result, still_running, error, outdated)

    def _after_undo(self, opened: OpenDocument, run: Run) -> Run:
        """The votes that these very spans had before, if any. A newer model might vote otherwise."""
        key = self.context, opened.id, self.key
        earlier_runs.keep(key, run)
        earlier = earlier_runs.find(key, opened.draft.document)
        if not earlier or earlier.pool.edition != run.pool.edition:
            return run
        with self.context.writing() as db:
            self._store(db, opened, earlier)
        return earlier

    def has_nothing_to_learn(self, opened: OpenDocument) -> bool:
        """Whether the model needs a pool, and the pool has no other document."""
        itself = opened.stored.in_pool or opened.draft.finished
        return self.model.is_quick() and pool_size(self.context).total <= itself

    def _currency(self, made_with: PoolVersion, now: PoolVersion, complete: bool = True) -> Currency:
        uses_pool = self.model.uses_pool() or (self.links and not self.model.has_own_links())
        return currency(made_with, now, complete, uses_pool)

    def is_outdated(self, made_with: PoolVersion, now: PoolVersion) -> bool:
        return self._currency(made_with, now) == "outdated"

    def will_do(self, run: Run, opened: OpenDocument, now: PoolVersion, being_read: bool) -> bool:
        """Whether the stored votes need no renewal."""
        document = opened.draft.document
        questions, complete = document.questions, run.result.covers(document)
        if self.links and self.model.is_quick() and questions:
            # A deleted span bears on the others too.
            complete = complete and bool(run.result.links) and questions == run.result.questions
        state = self._currency(run.pool, now, complete)
        if not self.model.runs_unattended() and run.result.by_question:
            # Pasted replies go only on request, or when the prompts still to be copied hold deleted texts.
            incomplete = self.model.lacks_replies(run.result.ballots)
            return not (state == "outdated" and incomplete and self._has_lost_examples(run))
        return will_do(state, being_read or bool(opened.decisions) or not self.model.is_quick())

    def _has_lost_examples(self, run: Run) -> bool:
        keys = {example.key for example in current_pool(self.context).pool.examples}
        return any(neighbour.key not in keys for neighbour in run.result.neighbours)

    def _ranking_stamp(self, db: Database) -> str:
        return f"{self.key} {projects.pool_version(db, self.context.scope).edition}"

    def update_doubts(self) -> None:
        """Makes each document's stored doubt that of this model's current votes."""
        scope = self.context.scope
        with self.context.reading() as db:
            if projects.get_ranked_by(db, scope) == self._ranking_stamp(db):
                return
        with self.context.writing() as db:
            now = projects.pool_version(db, scope)
            proposals.clear_doubts(db, scope)
            for document_id, (made_with, doubt) in list_runs(db, scope, self.key).items():
                if not self.is_outdated(made_with, now):
                    proposals.update_proposal(db, scope, document_id, doubt=doubt)
            if projects.exists(db, scope.project_id):
                projects.set_ranked_by(db, scope, self._ranking_stamp(db))

    def _store(self, db: Database, opened: OpenDocument, run: Run) -> None:
        scope = self.context.scope
        # It may have been deleted while the model voted.
        if projects.project_of(db, opened.id):
            save_run(db, scope, opened.id, self.key, run)
            outdated = self.is_outdated(run.pool, projects.pool_version(db, scope))
            if projects.get_ranked_by(db, scope).startswith(self.key) and not outdated:
                proposals.update_proposal(db, scope, opened.id, doubt=run.result.doubt)

    def _job_key(self, opened: OpenDocument) -> Hashable:
        edition = self.context.read(projects.pool_version).edition
        return "vote", self.context, opened.id, self.key, edition

    def start(self, opened: OpenDocument, learned: PoolSnapshot | None = None, basis: object = None) -> Job:
        """Starts a job that votes on the document. A remote model is asked only here."""

        def vote(job: Job) -> Result:
            if not self.model.reads_prompts():
                return self._vote(opened, learned, job)
            # Another app process may be asking the model the same.
            name = f"vote {opened.id} {self.context.annotator} {self.key}"
            with lease(self.context.workspace, name, job.cancel) as waited:
                run = self.context.read(load_runs, [opened.id], self.key).get(opened.id)
                return run.result if waited and run else self._vote(opened, learned, job)

        about = [*self.subjects, self.context.subject("document", opened.id)]
        return jobs.start(self._job_key(opened), vote, True, about, basis)

    def _start_links(self, opened: OpenDocument, voted: Result) -> Job:
        """Starts a job that adds links to votes which were cast without. It asks no LLM."""

        def add(job: Job) -> Result:
            document = replace(opened.draft.document, spans=voted.spans)
            links = self.predictor().vote_on_links(document, job.cancel).links
            with self.context.writing() as db:
                # A reply may have been pasted meanwhile.
                run = load_runs(db, self.context.scope, [opened.id], self.key).get(opened.id)
                if not run or run.result.spans != voted.spans:
                    raise Cancelled
                self._store(db, opened, run := replace(run, result=replace(run.result, links=links)))
            return run.result

        about = [*self.subjects, self.context.subject("document", opened.id)]
        return jobs.start(self._job_key(opened), add, True, about)

    def _vote(self, opened: OpenDocument, learned: PoolSnapshot | None, job: Job) -> Result:
        snapshot = learned or current_pool(self.context)
        predictor = self.predictor(snapshot)
        if predictor.model.has_seen(opened.draft.document):
            raise AtcError("The chosen model was trained on this text, so it would only repeat its labels.")
        result = predictor.vote(opened.draft.document, job.cancel, job.report)
        with self.context.writing() as db:
            self._store(db, opened, Run(result, snapshot.version))
        if not (learned or self.model.uses_demonstrations()):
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
        """Counts a reply to the round's prompt number `index`, if that is still `prompt`."""
        with self.context.writing("annotator") as db:
            run = load_runs(db, self.context.scope, [opened.id], self.key).get(opened.id)
            ballots = run.result.ballots[round_number - 1 : round_number] if run else ()
            if not run or [e.prompt for b in ballots for e in b.exchanges[index : index + 1]] != [prompt]:
                raise AtcError("The prompt has changed since it was shown. Copy it again.")
            ballot = with_reply(ballots[0], index, reply, self.context.scheme)
            self._store(db, opened, replace(run, result=run.result.with_ballot(ballot)))

    def predictor(self, snapshot: PoolSnapshot | None = None) -> Predictor:
        """The predictor on this pool or the current one, if the person may use its model."""
        check_allowed(self.context, self.settings)
        pool = (snapshot or current_pool(self.context)).pool
        return Predictor(
            pool, self.context.scheme, self.settings, self.keys, self.context.person.id, self.links
        )
