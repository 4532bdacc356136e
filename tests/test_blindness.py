"""What a person could have seen is not blind."""

import json
import time

import pytest

from atc_core.actions import auditing, blindness, editing, team, training
from atc_core.actions.exporting import affected_lines, count_withheld, export, export_everybody
from atc_core.actions.importing import delete_documents, import_documents
from atc_core.actions.inspecting import admit_inspection, admit_similar, find_similar, inspect
from atc_core.actions.samples import sample_documents
from atc_core.actions.suggesting import Suggester, Votes
from atc_core.documents.annotations import AnnotatedText
from atc_core.documents.settings import RunSettings
from atc_core.formats import EXPORTS
from atc_core.formats.files import InputFile
from atc_core.formats.reading import read_files
from atc_core.models.record import TrainingOptions
from atc_core.ui.editor_data import document_data
from atc_core.ui.notices import line_notices
from atc_core.workspace.projects import ADJUDICATED, Habits
from tests.making import BENCH_LINKS, BENCHES, ESSAYS, annotated, decision, join
from tests.test_workbench import entries, outcome
from tests.test_workspace import QUICK, add, finish

TWIN = annotated(BENCHES.replace("Waiting", "Standing"), name="twin")


@pytest.fixture
def work(desk):
    desk.save_habits(Habits(blind=True))
    return add(desk)


def covered(desk, work, kind, **payload):
    """An edit from an editor that hides labels. Returns its refusals."""
    return editing.record(desk, [decision(work.id, kind, covered=True, **payload)])


def is_blind_choice(desk, work, key="T3", made_at=None):
    choice = decision(work.id, "label", covered=True, component=key, label="Claim")
    assert not editing.record(desk, [choice.model_copy(update={"made_at": made_at or time.time()})])
    return desk.find(work.id).draft.components[key].blind


def sent_to_the_editor(desk, work, votes=None, similar=None):
    votes = votes or Votes()
    [cover] = blindness.admit(desk, [desk.find(work.id)], votes.suggestions)
    return json.dumps(document_data(cover, votes, line_notices(cover), similar or {}))


def test_only_a_first_choice_with_the_labels_hidden_is_blind(either_database, desk, work):
    for key, label in [("T1", "Claim"), ("T1", "Claim"), ("T2", "Claim"), ("T2", "Premise"), ("T3", "Claim")]:
        covered(desk, work, "label", component=key, label=label)
    covered(desk, work, "undo")
    covered(desk, work, "label", component="T3", label="Premise")
    editing.record(desk, [decision(work.id, "label", component="T4", label="Claim", blind=True)])
    assert [c.blind for c in desk.find(work.id).draft.as_decided().components] == [True, False, False, False]


def test_nothing_hidden_is_sent_to_the_browser(desk, work):
    _, votes = Suggester(desk, QUICK).prepare(work, being_read=True, wait=30)
    similar = outcome(find_similar(desk, work))
    for blind in (True, False):
        desk.save_habits(Habits(blind))
        sent = sent_to_the_editor(desk, work, votes, similar)
        assert {word in sent for word in (*ESSAYS.names, "Stance", "supports")} == {not blind}


@pytest.mark.parametrize(
    ("kind", "payload"),
    [
        ("attribute", {"component": "T2", "name": "Stance", "value": "Against"}),
        ("attribute", {"component": "T3", "name": "Stance", "value": "For"}),
        ("relation", {"component": "T3", "target": "T2", "type": "attacks"}),
        ("relation", {"component": "T1", "target": "T2", "type": "attacks"}),
        ("delete", {"component": "T2"}),
        ("merge", {"component": "T2", "other": "T3"}),
        ("merge", {"component": "T1", "other": "T2"}),
        ("mend", {}),
    ],
)
def test_an_edit_of_an_unlabelled_component_reveals_nothing(desk, work, kind, payload):
    said = " ".join(covered(desk, work, kind, **payload)) + sent_to_the_editor(desk, work)
    said += str(affected_lines(desk, entries(desk)))
    assert not [word for word in ("Claim", "claim", "Premise", "Stance", "supports") if word in said]
    assert not desk.find(work.id).draft.decided
    covered(desk, work, "undo")
    assert is_blind_choice(desk, work) and len(desk.find(work.id).draft.links) == 2


def test_words_that_were_uncovered_are_not_blind_under_another_component(desk, work):
    assert is_blind_choice(desk, work, "T2")
    covered(desk, work, "merge", component="T2", other="T3")
    covered(desk, work, "undo")
    assert not is_blind_choice(desk, work, "T3")
    covered(desk, work, "delete", component="T2")
    for key, span in (("again", work.draft.components["T2"].span.extent), ("new", (22, 29))):
        covered(desk, work, "add", component=key, fragments=[span], label="Claim")
    assert [desk.find(work.id).draft.components[key].blind for key in ("again", "new")] == [False, True]


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_withholds_what_is_still_hidden(desk, work, name):
    _, votes = Suggester(desk, QUICK).prepare(work, being_read=True, wait=30)
    assert votes.suggestions and is_blind_choice(desk, work, "T2")
    format_ = EXPORTS[name]
    content = export(Suggester(desk, QUICK), [work.id], format_)
    if format_.read or name == "brat":
        [back] = read_files([InputFile.of(f"out{format_.suffix}", content)], ESSAYS).documents
        assert [c.label for c in back.components] == ["Claim"]
        assert "supports" not in str(back.links)
    if name == "jsonl":
        assert b"supports" not in content and b"T3" not in content
    assert count_withheld(desk, entries(desk)) == 3 and is_blind_choice(desk, work)


def test_an_export_with_blind_off_counts_as_seen(desk):
    work = add(desk)
    export(Suggester(desk, QUICK), [work.id], EXPORTS["brat"])
    desk.save_habits(Habits(blind=True))
    assert not is_blind_choice(desk, work)


def test_a_text_that_was_seen_as_a_demonstration_is_not_blind(desk, work):
    import_documents(desk, [annotated(name="copy in the pool")], "pool")
    twin = add(desk, document=TWIN)
    inspection = outcome(inspect(Suggester(desk, RunSettings(selector="length", k=50)), twin, None))
    admit_inspection(desk, twin, inspection)
    assert not is_blind_choice(desk, work)


def test_similar_components_are_withheld_or_count_as_seen(desk, work):
    import_documents(desk, [annotated(name="copy")], "pool")
    found = outcome(find_similar(desk, add(desk, document=TWIN)))

    def names():
        return {each.example.name for those in admit_similar(desk, found).values() for each in those}

    assert "copy" not in names() and is_blind_choice(desk, work, "T1")
    desk.save_habits(Habits())
    assert "copy" in names() and not is_blind_choice(desk, work, "T3")


def test_a_sighting_covers_every_copy_and_outlasts_a_deletion(desk):
    sent_to_the_editor(desk, seen := add(desk))
    delete_documents(desk, [seen.id])
    desk.save_habits(Habits(blind=True))
    assert not is_blind_choice(desk, add(desk, document=annotated(BENCHES.replace(" ", "  "), name="copy")))


def test_a_waiting_edit_is_judged_by_what_had_been_shown_when_it_was_made(either_database, desk, work):
    before = time.time()
    desk.save_habits(Habits())
    sent_to_the_editor(desk, work)
    assert is_blind_choice(desk, work, "T1", made_at=before)
    desk.save_habits(Habits(blind=True))
    assert not is_blind_choice(desk, work, "T2")
    assert not editing.record(
        desk, [decision(work.id, "attribute", component="T2", name="Stance", value="For")]
    )


def test_a_document_sent_ahead_counts_as_seen_until_its_tab_says_otherwise(desk):
    work = add(desk)
    for tab in "ab":
        blindness.admit(desk, [work], {}, tab)
    blindness.note_unshown(desk, work.id, "a")
    assert not is_blind_choice(desk, work, "T1")
    blindness.note_unshown(desk, work.id, "b")
    assert is_blind_choice(desk, work, "T2")


def test_spans_that_were_found_before_blind_was_chosen_are_not_shown(desk):
    work = add(desk, "afresh", AnnotatedText("plain", sample_documents(ESSAYS, "practice")[0].text))
    suggester = Suggester(desk, QUICK)
    assert suggester.prepare(work, being_read=False, wait=60)[0].draft.proposed
    desk.save_habits(Habits(blind=True))
    assert not suggester.prepare(desk.find(work.id), being_read=True, wait=60)[0].draft.components


def test_ones_own_note_shows_on_a_hidden_component_and_spares_the_imported_one(desk):
    desk.save_habits(Habits(blind=True))
    work = add(desk, document=annotated(links=BENCH_LINKS + "#1\tAnnotatorNotes T3\tA weak premise\n"))
    for text in ("first", "first and more"):
        covered(desk, work, "note", component="T3", text=text)
    assert json.loads(sent_to_the_editor(desk, work))["components"][2]["notes"] == ["first and more"]
    desk.save_habits(Habits())
    assert json.loads(sent_to_the_editor(desk, work))["components"][2]["notes"] == [
        "A weak premise",
        "first and more",
    ]


def test_an_audit_spoils_nothing_until_its_rows_are_asked_for(desk):
    desk.save_habits(Habits(blind=True))
    import_documents(desk, sample_documents(ESSAYS, "pool")[:12], "check")
    assert auditing.count_still_blind(desk) == 12
    first, second, *_ = suspects = outcome(auditing.start_audit(desk)).suspects
    assert auditing.admit_suspects(desk, suspects) == []
    assert is_blind_choice(desk, desk.find(first.document_id), first.key)
    assert auditing.admit_suspects(desk, suspects, anyway=True) == suspects
    assert not is_blind_choice(desk, desk.find(second.document_id), second.key)


@pytest.mark.parametrize(
    "look",
    [
        lambda manager: export_everybody(manager, EXPORTS["brat"]),
        lambda manager: export(Suggester(manager.of(ADJUDICATED), QUICK), [5], EXPORTS["jsonl"]),
        lambda manager: blindness.admit(manager.of(ADJUDICATED), [manager.of(ADJUDICATED).find(5)], {}),
        lambda manager: training.training_set(manager, TrainingOptions(method="lora")),
    ],
    ids=["everybody’s", "adjudicated", "adjudicating", "training set"],
)
def test_a_manager_who_has_seen_another_version_is_not_blind(home, cheap_hashes, look):
    manager, annotator = join(home, "manager"), join(home, "annotator")
    work = add(manager)
    finish(annotator, work)
    assert is_blind_choice(manager, work, "T1")
    team.assign(manager, [annotator.person.id], 1, 0)
    look(manager)
    assert not is_blind_choice(manager, work)
