"""Auditing a project's imported labels."""

from dataclasses import dataclass

from atc_core.actions import jobs
from atc_core.actions.blindness import mark_seen
from atc_core.actions.desk import Desk
from atc_core.actions.jobs import Job, Share
from atc_core.documents.annotations import Component
from atc_core.documents.ballots import Suggestion
from atc_core.documents.draft import Draft
from atc_core.evaluation.audit import audit
from atc_core.workspace import listing


@dataclass(frozen=True)
class Suspect:
    document_id: int
    document: str
    component: Component
    text: str
    suggestion: Suggestion
    belief: float


@dataclass(frozen=True)
class AuditReport:
    documents: int
    components: int
    # Where the model would choose another label, the least believed label first.
    suspects: list[Suspect]


def find_audit(desk: Desk) -> Job | None:
    return jobs.find(("audit", desk))


def start_audit(desk: Desk) -> Job:
    desk.require("manager")

    def run(job: Job) -> AuditReport:
        with desk.workspace.reading() as db:
            entries = listing.entries(db, desk.seat, "all")
            # The types of a document to label afresh are only placeholders.
            works = desk.load(db, [entry.id for entry in entries if entry.mode != "afresh" or entry.in_pool])
        labelled = [(work, example) for work in works if (example := work.stored.imported.as_example())]
        suspects, components = [], 0
        for done, findings in enumerate(
            audit([example for _, example in labelled], desk.scheme, job.cancel), 1
        ):
            job.report(Share(done, len(labelled)))
            components += len(findings)
            for finding in findings:
                stored = labelled[finding.example][0].stored
                name, component = stored.imported.name, stored.imported.components[finding.component]
                if finding.suggestion.label != component.label:
                    text = component.span.text_in(stored.imported.text)
                    suspects.append(
                        Suspect(stored.id, name, component, text, finding.suggestion, finding.belief)
                    )
        # The report shows their suggestions.
        mark_seen(desk, {suspect.document_id for suspect in suspects})
        return AuditReport(len(labelled), components, sorted(suspects, key=lambda suspect: suspect.belief))

    return jobs.start(("audit", desk), run, again=True)


def reviewed_labels(desk: Desk, suspects: list[Suspect]) -> list[str]:
    """What the annotator has since made of each: a label, “deleted”, or nothing yet."""
    with desk.workspace.reading() as db:
        revisions = {entry.id: entry.revision for entry in listing.entries(db, desk.seat, "all")}
        edited = {suspect.document_id for suspect in suspects if revisions.get(suspect.document_id)}
        drafts = {work.id: work.draft for work in desk.load(db, list(edited))}
    return [
        _review(drafts.get(suspect.document_id), suspect.component.id)
        if suspect.document_id in revisions
        else "deleted"
        for suspect in suspects
    ]


def _review(edited: Draft | None, key: str) -> str:
    if edited and key not in edited.components:
        return "deleted"
    return edited.components[key].label or "" if edited and key in edited.decided else ""
