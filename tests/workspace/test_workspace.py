import csv
import io
import json
import os

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from atc_core.actions import editing, pooling
from atc_core.actions.exporting import export
from atc_core.actions.importing import delete_documents, import_documents, likely_purpose
from atc_core.actions.projects import open_project
from atc_core.actions.suggest.suggester import Suggester
from atc_core.documents.settings import RunSettings
from atc_core.formats import FORMATS
from atc_core.pipeline.samples import sample_documents
from atc_core.support.errors import AtcError
from atc_core.workspace import listing, tables
from atc_core.workspace.database import FORMAT_VERSION, Workspace
from tests.helpers.making import BENCH_LINKS, BENCHES, ESSAYS, annotated, decision, unzipped
from tests.helpers.working import QUICK, add, finish, tallied

pytestmark = pytest.mark.usefixtures("either_database")


def labels(context):
    return [(c.label, c.source) for c in editing.find_position(context).current.draft.shown({})]


def test_the_migrations_make_todays_tables(context):
    with context.workspace.reading() as db:
        migrations = MigrationContext.configure(db)
        assert compare_metadata(migrations, tables.metadata) == []
        assert migrations.get_current_revision() == FORMAT_VERSION


def test_a_workspace_from_a_newer_version_is_refused(context, home):
    with context.workspace.writing() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = 'future'")
    with pytest.raises(AtcError, match="newer"):
        Workspace(home, os.environ.get("ATC_DATABASE_URL", ""))


def test_the_same_files_twice_add_nothing_but_equal_texts_under_other_names_are_kept(context):
    assert import_documents(context, [annotated(), annotated(name="twin")], "check").added == 2
    again = import_documents(context, [annotated()], "check")
    assert (again.added, again.already_there) == (0, 1)
    assert import_documents(context, [annotated()], "pool").repurposed == 1
    assert pooling.pool_size(context).own == 1


def test_a_changed_document_leaves_the_decisions_on_the_earlier_one(context):
    first = add(context)
    editing.record(context, [decision(first.id, "label", component="T3", label="Claim")])
    assert import_documents(context, [annotated(BENCHES + "More.")], "check").changed == ["benches"]
    files = unzipped(export(Suggester(context, QUICK), [first.id, first.id + 1], FORMATS["brat"]))
    assert b"T3\tClaim" in files["benches.ann"] and b"T3\tPremise" in files["benches (2).ann"]


def test_one_type_for_all_spans_means_label_afresh():
    assert likely_purpose([annotated()]) == "check"
    assert likely_purpose([annotated("[Claim|One] and [Claim|two].")]) == "afresh"


def test_a_decision_counts_once_however_often_it_is_sent_and_undo_is_a_decision(context):
    opened = add(context)
    sent = [decision(opened.id, "label", component="T3", label=label) for label in ("Claim", "MajorClaim")]
    sent.append(decision(opened.id, "undo"))
    for batch in (sent[:1], sent, sent):
        assert not editing.record(context, batch)
    assert labels(context)[2] == ("Claim", "corrected")
    assert len(editing.find_position(context).current.decisions) == 3


def test_a_decision_that_does_not_fit_is_refused_and_the_others_are_saved(context):
    opened = add(context)
    batch = [
        decision(opened.id, "label", component=key, label=label)
        for key, label in [("T1", "Aside"), ("T2", "Claim")]
    ]
    assert len(editing.record(context, [*batch, decision(999, "undo")])) == 2
    assert labels(context)[:2] == [("MajorClaim", "imported"), ("Claim", "accepted")]


def test_exports_never_pass_off_a_suggestion_as_a_decision(context):
    opened = add(context, "afresh", annotated(BENCHES.replace("MajorClaim", "Premise"), BENCH_LINKS))
    suggester = Suggester(context, QUICK)
    suggested = list(tallied(suggester.votes(opened, being_read=True, wait=30)).values())
    assert suggested[0].label == "MajorClaim"
    edits = [("T3", "MajorClaim", suggested[2]), ("T4", suggested[3].label, suggested[3])]
    editing.record(
        context,
        [decision(opened.id, "label", {k: seen}, component=k, label=label) for k, label, seen in edits],
    )

    brat, jsonl, table = (export(suggester, [opened.id], FORMATS[name]) for name in ("brat", "jsonl", "csv"))
    expected = opened.stored.imported.standoff.replace("T3\tPremise", "T3\tMajorClaim").replace(
        "T4\tPremise", f"T4\t{suggested[3].label}"
    )
    assert unzipped(brat)["benches.ann"].decode() == expected
    for rows in (
        json.loads(jsonl)["components"],
        list(csv.DictReader(io.StringIO(table.decode("utf-8-sig")))),
    ):
        assert [row["source"] for row in rows] == ["suggested", "suggested", "corrected", "accepted"]
        assert rows[0]["label"] == "MajorClaim"


def test_finished_documents_join_the_pool_and_leave_it_on_undo_or_deletion(context):
    opened = add(context)
    sizes = [len(pooling.current_pool(context).pool)]
    for step in (
        lambda: finish(context, opened),
        lambda: editing.record(context, [decision(opened.id, "undo")]),
        lambda: finish(context, opened),
        lambda: delete_documents(context, [opened.id]),
    ):
        step()
        sizes.append(len(pooling.current_pool(context).pool))
    assert [size - sizes[0] for size in sizes] == [0, 1, 0, 1, 0]


def test_the_samples_leave_at_fifty_documents_of_ones_own_unless_switched_on(context):
    own = sample_documents(ESSAYS, "pool")
    import_documents(context, own[:49], "pool")
    assert pooling.pool_size(context).samples
    import_documents(context, own[:50], "pool")
    assert len(pooling.current_pool(context).pool) == 50
    pooling.use_samples(context, True)
    assert len(pooling.current_pool(context).pool) == 50 + len(own)


def test_the_builtin_model_runs_no_selector(context, monkeypatch):
    monkeypatch.setattr("atc_core.models.base.find_neighbours", None)
    votes = Suggester(context, RunSettings()).votes(add(context), being_read=True, wait=60)
    assert [sum(suggestion.votes.values()) for suggestion in tallied(votes).values()] == [5] * 4


def test_search_ignores_case_and_takes_wildcards_as_text(context):
    import_documents(context, [annotated("Été\n[Claim|100% SÛR]."), annotated(name="other")], "check")
    with context.workspace.reading() as db:
        found = [
            listing.totals(db, context.scope, "all", words).documents
            for words in ("% sûr", "%", "_", "' OR 1")
        ]
    assert found == [1, 1, 0, 0]


def test_deleted_practice_essays_stay_deleted(context, home):
    with context.workspace.reading() as db:
        ids = [entry.id for entry in listing.entries(db, context.scope, "all")]
    delete_documents(context, ids)
    assert editing.find_position(open_project(home)) is None
