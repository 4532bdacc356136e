"""A workspace stored by any released version opens whole. Every migration must pass this."""

import json
import sqlite3
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest

from atc_core.actions import evaluating, model_shelf, projects, signing_in, team
from atc_core.actions.suggesting import Suggester
from atc_core.formats.brat.writing import write_standoff
from atc_core.workspace import listing
from atc_core.workspace.database import FORMAT_VERSION, open_workspace
from atc_core.workspace.projects import ADJUDICATED
from atc_core.workspace.runs import load_runs
from tests.making import PASSWORD

STORED = Path(__file__).parent / "fixtures" / "workspaces"


def version_of(desk):
    found = {}
    with desk.workspace.reading() as db:
        entries = listing.entries(db, desk.seat, "all")
        works = desk.load(db, [entry.id for entry in entries])
        runs = load_runs(db, desk.seat, [entry.id for entry in entries], Suggester(desk, desk.settings()).key)
    for entry, work in zip(entries, works, strict=True):
        draft = work.draft
        found[entry.name] = {
            "state": [
                entry.mode,
                entry.in_pool,
                entry.finished,
                entry.skipped,
                entry.decided,
                work.offer.seen,
            ],
            "text": draft.text,
            "standoff": write_standoff(draft.as_decided(), desk.scheme),
            "sources": " ".join(f"{c.source}{'!' * c.blind}" for c in draft.as_decided().components),
            "marks": [sorted(draft.proposed), sorted(draft.flagged)],
            "edits": " ".join(decision.edit.kind for decision in work.decisions),
            "votes": [found.votes for found in runs[work.id].result.suggestions] if work.id in runs else [],
        }
    return {"habits": asdict(desk.habits()), "model": desk.settings().model, "documents": found}


def contents(home):
    workspace = open_workspace(home)
    person = signing_in.identify(workspace, signing_in.sign_in(workspace, "manager", PASSWORD), exposed=True)
    desk = projects.open_desk(home, 1, person)
    stored = evaluating.stored_evaluations(desk)
    found = {
        "projects": {project.name: project.scheme.names for project in projects.all_projects(desk)},
        "models": [
            [each.name, each.server, each.price.reply, each.shared] for each in model_shelf.added(desk)
        ],
        "guests": team.guests_welcome(desk),
        "evaluations": [[o.predicted for o in stored.load(id_).outcomes] for id_ in stored.rows()],
        "versions": {each.name: version_of(desk.of(each.id)) for each in team.members(desk)},
        "adjudicated": version_of(desk.of(ADJUDICATED)),
    }
    return json.loads(json.dumps(found))


def test_todays_format_has_its_stored_workspace():
    assert (STORED / FORMAT_VERSION / "workspace.sql").is_file()


@pytest.mark.parametrize("folder", sorted(STORED.glob("*/")), ids=lambda folder: folder.name)
def test_it_opens_whole(folder, home):
    home.mkdir()
    with closing(sqlite3.connect(home / "workspace.sqlite")) as db:
        db.executescript((folder / "workspace.sql").read_text("utf-8"))
    assert contents(home) == json.loads((folder / "expected.json").read_text("utf-8"))
