"""Auditing a project's imported labels."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from pydantic import TypeAdapter

from atc_core.actions import Job, ProjectContext, blindness, jobs
from atc_core.actions.jobs import JobProgress
from atc_core.documents import Suggestion
from atc_core.documents.editing.draft import Draft
from atc_core.evaluation.audit import audit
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


@dataclass(frozen=True)
class AuditReport:
    documents: int
    components: int
    # The undecided labels that the model would change, the least believed first.
    suspects: list[Suspect]
    finished: datetime
    # Raise it with any change to these records, and convert the earlier ones on reading.
    format: Literal[1] = 1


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
    suspects, components = [], 0
    examples = [example for _, example in labelled]
    for done, findings in enumerate(audit(examples, context.scheme, job.cancel), 1):
        job.report(JobProgress(done, len(labelled)))
        components += len(findings)
        for finding in findings:
            opened, example = labelled[finding.example]
            label, span = example.labels[finding.component], example.document.spans[finding.component]
            if finding.suggestion.label == label:
                continue
            key = opened.draft.keys_by_id[opened.draft.as_decided().components[finding.component].id]
            if not opened.draft.is_decided(key):
                text, passage = span.text_in(opened.draft.text), blindness.passage(example.document, span)
                found = finding.suggestion, finding.belief, passage
                suspects.append(Suspect(opened.id, example.name, key, text, label, *found))
    suspects.sort(key=lambda suspect: suspect.belief)
    return AuditReport(len(labelled), components, suspects, datetime.now(UTC))


def reviewed_labels(context: ProjectContext, suspects: list[Suspect]) -> list[str]:
    """For each suspect: the label that the annotator has since chosen, “deleted”, or nothing."""
    with context.reading() as db:
        revisions = {entry.id: entry.revision for entry in listing.entries(db, context.scope, "all")}
        edited = {suspect.document_id for suspect in suspects if revisions.get(suspect.document_id)}
        drafts = {opened.id: opened.draft for opened in context.load(db, list(edited))}
    return [
        _review(drafts.get(suspect.document_id), suspect.key)
        if suspect.document_id in revisions
        else "deleted"
        for suspect in suspects
    ]


def _review(edited: Draft | None, key: str) -> str:
    if edited and key not in edited.components:
        return "deleted"
    return edited.components[key].label or "" if edited and edited.is_decided(key) else ""
