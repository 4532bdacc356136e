"""Auditing a project's imported labels and links."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from pydantic import TypeAdapter

from atc_core.actions import Job, OpenDocument, ProjectContext, blindness, jobs
from atc_core.actions.jobs import JobProgress
from atc_core.documents import Example, Question, Suggestion
from atc_core.documents.editing.draft import Draft
from atc_core.documents.questions import NONE, link_question, retargeted
from atc_core.evaluation.audit import Finding, audit
from atc_core.support import Cancelled
from atc_core.workspace import audits, listing
from atc_core.workspace.documents import identities
from atc_core.workspace.sightings import Sighting


@dataclass(frozen=True)
class Suspect:
    document_id: int
    document: str
    key: str
    text: str
    label: str
    suggestion: Suggestion
    belief: float
    passage: Sighting
    # For a link, its kind. `label` then has the document's answers, with targets by their numbers.
    link_kind: str | None = None

    @property
    def question(self) -> Question[str]:
        return Question(self.key) if self.link_kind is None else link_question(self.key, self.link_kind)


@dataclass(frozen=True)
class AuditReport:
    documents: int
    components: int
    # The undecided labels, and then links, that the model would change: the least believed first.
    suspects: list[Suspect]
    finished: datetime
    # Raise it with any change that the earlier records cannot be read under, and convert them on reading.
    format: Literal[1] = 1
    links: bool = False


_REPORT = TypeAdapter(AuditReport)


def find_audit(context: ProjectContext) -> Job | None:
    return jobs.find(("audit", context))


def stored_report(context: ProjectContext) -> AuditReport | None:
    """The latest report. Its suspects must pass `admit_suspects` before they are shown."""
    with context.reading("manager") as db:
        stored = audits.load_report(db, context.scope)
    return _REPORT.validate_json(stored) if stored else None


def count_still_blind(context: ProjectContext) -> int:
    """How many of the documents that an audit reads are still to be labelled blind."""
    with context.reading() as db:
        audited = [each for each in identities(db, context.project) if each.mode != "afresh" or each.in_pool]
    return blindness.count_still_blind(context, {found.fingerprint for found in audited})


def admit_suspects(context: ProjectContext, suspects: list[Suspect], anyway: bool = False) -> list[Suspect]:
    """The suspects that may be shown. `anyway` includes those still to be labelled blind."""
    withheld = blindness.admit_passages(context, [suspect.passage for suspect in suspects], anyway)
    return [suspect for suspect in suspects if suspect.passage not in withheld]


def start_audit(context: ProjectContext) -> Job:
    context.require("manager")

    def run(job: Job) -> AuditReport:
        report = _audit(context, job)
        with context.writing() as db:
            if job.cancel.is_set():
                raise Cancelled
            audits.save_report(db, context.scope, _REPORT.dump_json(report))
        return report

    return jobs.start(("audit", context), run, True, context.subjects)


def _audit(context: ProjectContext, job: Job) -> AuditReport:
    """Audits the labels as the user has corrected them."""
    with context.reading() as db:
        entries = listing.entries(db, context.scope, "all")
        # The types of a document to label afresh are only placeholders.
        loaded = context.load(db, [entry.id for entry in entries if entry.mode != "afresh" or entry.in_pool])
    labelled = [(opened, example) for opened in loaded if (example := opened.draft.as_decided().as_example())]
    suspects, components = list[Suspect](), 0
    examples = [example for _, example in labelled]
    links = context.suggests_links()
    for done, findings in enumerate(audit(examples, context.scheme, job.cancel, links), 1):
        job.report(JobProgress(done, len(labelled)))
        components += sum(finding.question.kind == "label" for finding in findings)
        found = (_suspect(finding, *labelled[finding.example]) for finding in findings if finding.disagrees)
        suspects += filter(None, found)
    suspects.sort(key=lambda suspect: (suspect.link_kind is not None, suspect.belief))
    return AuditReport(len(labelled), components, suspects, datetime.now(UTC), links=links)


def _suspect(finding: Finding, opened: OpenDocument, example: Example) -> Suspect | None:
    """None if the annotator has decided the question."""
    draft, question = opened.draft, finding.question
    component = draft.as_decided().components[question.component]
    key, is_label = draft.keys_by_id[component.id], question.kind == "label"
    # A link gives away the labels at both its ends.
    passage = (
        blindness.passage(example.document, component.span)
        if is_label
        else Sighting(opened.stored.fingerprint)
    )
    found = finding.suggestion, finding.belief, passage, None if is_label else question.link_kind
    suspect = Suspect(
        opened.id, example.name, key, component.span.text_in(draft.text), ", ".join(finding.given), *found
    )
    return None if suspect.question in draft.origins else suspect


def reviewed_answers(context: ProjectContext, suspects: list[Suspect]) -> list[str]:
    """For each suspect: the answer that the annotator has since given, “deleted”, or nothing."""
    with context.reading() as db:
        revisions = {entry.id: entry.revision for entry in listing.entries(db, context.scope, "all")}
        edited = {suspect.document_id for suspect in suspects if revisions.get(suspect.document_id)}
        drafts = {opened.id: opened.draft for opened in context.load(db, list(edited))}
    return [
        _review(drafts.get(suspect.document_id), suspect.question)
        if suspect.document_id in revisions
        else "deleted"
        for suspect in suspects
    ]


def _review(edited: Draft | None, question: Question[str]) -> str:
    if edited and question.component not in edited.components:
        return "deleted"
    if not edited or question not in edited.origins:
        return ""
    if question.kind == "label":
        return edited.components[question.component].label or ""
    keys = edited.keys_by_id
    numbers = {keys[component.id]: str(number) for number, component in enumerate(edited.shown({}), 1)}
    return ", ".join(retargeted(answer, numbers) or answer for answer in edited.lines().get(question, [NONE]))
