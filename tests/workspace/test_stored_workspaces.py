"""A workspace stored by any released version opens whole. Every migration must pass this."""

import json
import sqlite3
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest

from atc_core.actions import auditing, editing, evaluating, model_catalog, projects
from atc_core.actions.exporting import export
from atc_core.actions.suggest.suggester import Suggester
from atc_core.actions.team import managing, signing_in
from atc_core.documents.annotations import ArgumentLink
from atc_core.formats import FORMATS
from atc_core.formats.brat.writing import write_standoff
from atc_core.workspace import listing
from atc_core.workspace.database import FORMAT_VERSION, open_workspace
from atc_core.workspace.documents import identities
from atc_core.workspace.projects import ADJUDICATED
from atc_core.workspace.runs import load_runs
from atc_core.workspace.sightings import WHOLE_TEXT, links_of, sightings_of
from tests.helpers.making import PASSWORD, decision

STORED = Path(__file__).parents[1] / "fixtures" / "workspaces"


def version_of(context):
    found = {}
    with context.workspace.reading() as db:
        entries = listing.entries(db, context.scope, "all")
        loaded = context.load(db, [entry.id for entry in entries])
        runs = load_runs(
            db, context.scope, [entry.id for entry in entries], Suggester(context, context.settings()).key
        )
    for entry, opened in zip(entries, loaded, strict=True):
        draft = opened.draft
        found[entry.name] = {
            "state": [
                entry.mode,
                entry.in_pool,
                entry.finished,
                entry.skipped,
                entry.decided,
                opened.proposal.opened,
            ],
            "text": draft.text,
            "standoff": write_standoff(draft.as_decided(), context.scheme),
            "sources": " ".join(f"{c.source}{'!' * c.blind}" for c in draft.as_decided().components),
            "marks": [sorted(draft.proposed), sorted(draft.flagged)],
            "edits": " ".join(decision.edit.kind for decision in opened.decisions),
            "votes": [found.votes for found in runs[opened.id].result.suggestions]
            if opened.id in runs
            else [],
        }
    return {
        "habits": asdict(context.preferences()),
        "model": context.settings().model,
        "documents": found,
    }


def restored(name, home):
    """The manager's context in that stored workspace."""
    home.mkdir()
    with closing(sqlite3.connect(home / "workspace.sqlite")) as db:
        db.executescript((STORED / name / "workspace.sql").read_text("utf-8"))
    workspace = open_workspace(home)
    person = signing_in.identify(workspace, signing_in.sign_in(workspace, "manager", PASSWORD), exposed=True)
    return projects.open_project(home, 1, person)


def seen_by(person, context):
    with context.workspace.reading() as db:
        names = {found.fingerprint: found.name for found in identities(db, context.project)}
        seen = sightings_of(db, person.id, names)
    return {
        names[text]: sorted([s.first_letter, s.end_letter, s.tab] for s in those - {links_of(text)})
        for text, those in seen.items()
        if those - {links_of(text)}
    }


def contents(context):
    stored, audit = evaluating.stored_evaluations(context), auditing.stored_report(context)
    found = {
        "projects": {project.name: project.scheme.names for project in projects.all_projects(context)},
        "models": [
            [each.name, each.server, each.price.reply, each.shared] for each in model_catalog.added(context)
        ],
        "guests": managing.guests_welcome(context),
        "evaluations": [[o.predicted for o in stored.load(id_).outcomes] for id_ in stored.rows()],
        "versions": {each.name: version_of(context.of(each.id)) for each in managing.members(context)},
        "adjudicated": version_of(context.of(ADJUDICATED)),
        "seen": {each.name: seen_by(each, context) for each in managing.members(context)},
        "links": context.suggests_links(),
        "audit": audit and [[each.document, each.key, each.suggestion.label] for each in audit.suspects],
    }
    return json.loads(json.dumps(found))


def test_todays_format_has_its_stored_workspace():
    assert (STORED / FORMAT_VERSION / "workspace.sql").is_file()


@pytest.mark.parametrize("name", sorted(folder.name for folder in STORED.glob("*/")))
def test_it_opens_whole(name, home):
    context, expected = restored(name, home), json.loads((STORED / name / "expected.json").read_text("utf-8"))
    if name == "1":
        # Version 0.2.0 settled two disputed relations with no ruling. Now each needs one.
        assert managing.settlement(context).disputed == 1
        for source, type_ in (("A22-54/1", "attacks"), ("A143-172/1", None)):
            ruling = decision(5, "relation", component=source, target="A104-133/1", type=type_)
            assert not editing.record(
                context.of(ADJUDICATED), [ruling.model_copy(update={"client": "today"})]
            )
        ruled, line = expected["adjudicated"]["documents"]["benches"], "R2\tattacks Arg1:T5 Arg2:T2\t\n"
        ruled["edits"] += " relation relation"
        ruled["standoff"] = ruled["standoff"].replace(line, "") + line
    found = contents(context)
    assert {part: found[part] for part in expected} == expected


@pytest.mark.parametrize("name", ["1", "2"])
def test_an_earlier_project_suggests_no_links_and_its_accepts_confirm_none(name, home):
    context = restored(name, home)
    assert not context.suggests_links()
    for person in managing.members(context):
        with context.reading() as db:
            ids = [entry.id for entry in listing.entries(db, context.of(person.id).scope, "finished")]
            versions = [opened.draft.as_decided() for opened in context.of(person.id).load(db, ids)]
        assert not any(absence.origin.source == "accepted" for each in versions for absence in each.absences)
        links = [link for each in versions for link in each.links if isinstance(link, ArgumentLink)]
        assert "accepted" not in {link.origin.source for link in links}


def test_the_links_of_format_3_keep_their_origins_and_suggestions(home):
    context = restored("3", home)
    expected = json.loads((STORED / "3" / "links.jsonl").read_text("utf-8"))
    [opened] = [entry.id for entry in context.read(listing.entries, "all") if entry.name == expected["name"]]
    assert json.loads(export(Suggester(context, context.settings()), [opened], FORMATS["jsonl"])) == expected


def test_the_layout_of_format_3_is_the_files_with_the_annotators_edits(home):
    opened = restored("3", home).find(14)
    assert [block.kind for block in opened.stored.imported.blocks] == ["heading"]
    assert [block.start for block in opened.draft.blocks] == [0, 14, 34, 68]


def test_what_format_1_had_shown_still_counts_as_seen(home):
    seen = contents(restored("1", home))["seen"]
    assert seen["first"]["plain"] == seen["manager"]["benches"] == [[0, WHOLE_TEXT, ""]]
    assert not seen["second"]
