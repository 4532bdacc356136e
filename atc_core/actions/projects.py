"""Opening, making and removing projects."""

from dataclasses import replace
from pathlib import Path

from atc_core.actions import ProjectContext, jobs
from atc_core.actions.context import ALONE
from atc_core.actions.team.settling import settle_every_project
from atc_core.documents import LabelScheme
from atc_core.documents.scheme import load_scheme
from atc_core.pipeline.samples import sample_documents
from atc_core.support import AtcError, one_line
from atc_core.support.errors import UnknownProject
from atc_core.workspace import Database, projects
from atc_core.workspace.accounts import Person
from atc_core.workspace.database import get_fact, open_workspace, set_fact
from atc_core.workspace.documents import add_documents
from atc_core.workspace.projects import Project

# A migration sets this fact when the stored counts of disputes need a replay.
_UNCOUNTED = "disputes uncounted"


def open_project(folder: Path, project_id: int | None = None, person: Person = ALONE) -> ProjectContext:
    """Opens that project, or the one last chosen. A new workspace gets one with practice essays."""
    workspace = open_workspace(folder)
    with workspace.reading() as db:
        known = projects.list_projects(db)
        last_chosen, uncounted = get_fact(db, f"project of {person.id}"), get_fact(db, _UNCOUNTED)
    if uncounted or not known:
        with workspace.writing() as db:
            if get_fact(db, _UNCOUNTED):
                settle_every_project(db, workspace)
                set_fact(db, _UNCOUNTED, False)
            known = projects.list_projects(db) or [_start(db, "Essays", load_scheme("essays"))]
    by_id = {project.id: project for project in known}
    if project_id is not None and project_id not in by_id:
        raise UnknownProject("The project of this tab has been deleted, or is not in this workspace.")
    return ProjectContext(workspace, by_id.get(project_id or last_chosen, known[0]), person, person.id)


def all_projects(context: ProjectContext) -> list[Project]:
    with context.reading("annotator") as db:
        return projects.list_projects(db)


def choose_project(context: ProjectContext, project_id: int) -> None:
    """Makes it the project that this person's new tabs open in."""
    context.require("annotator", in_project=False)
    with context.writing() as db:
        set_fact(db, f"project of {context.person.id}", project_id)


def create_project(context: ProjectContext, name: str, scheme: LabelScheme) -> ProjectContext:
    with context.writing("manager") as db:
        project = _start(db, _free_name(db, name), scheme)
    choose_project(context, project.id)
    return replace(context, project=project)


def rename_project(context: ProjectContext, name: str) -> None:
    context.require("manager")
    if one_line(name) != context.project.name:
        with context.writing() as db:
            projects.rename_project(db, context.project.id, _free_name(db, name))


def choose_links(context: ProjectContext, suggested: bool) -> None:
    """Sets whether attributes and relations are suggested in the project. No decision changes."""
    with context.writing("manager") as db:
        projects.set_links(db, context.scope, suggested)


def delete_project(context: ProjectContext) -> None:
    """Deletes the project with its documents and everybody's decisions, and ends its jobs."""
    with context.writing("manager") as db:
        projects.delete_project(db, context.project.id)
    jobs.end([context.subject("project", context.project.id)], "the project was deleted")


def _start(db: Database, name: str, scheme: LabelScheme) -> Project:
    project = projects.add_project(db, name, scheme)
    add_documents(db, project, sample_documents(scheme, "practice"), "afresh", practice=True)
    return project


def _free_name(db: Database, typed: str) -> str:
    if not (name := one_line(typed)):
        raise AtcError("Give the project a name.")
    if any(project.name == name for project in projects.list_projects(db)):
        raise AtcError(f"There is a project named “{name}” already.")
    return name
