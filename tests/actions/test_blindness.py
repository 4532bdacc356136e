"""What a person could have seen is not blind."""

import json
import time

import pytest

from atc_core.actions import auditing, blindness, editing, training
from atc_core.actions.exporting import affected_lines, count_withheld, export, export_everybody
from atc_core.actions.importing import delete_documents, import_documents
from atc_core.actions.suggest.inspecting import admit_inspection, admit_similar, find_similar, inspect
from atc_core.actions.suggest.suggester import Suggester, VotingStatus
from atc_core.actions.team import managing
from atc_core.documents import Question
from atc_core.documents.annotations import AnnotatedText
from atc_core.documents.settings import RunSettings
from atc_core.formats import EXPORTS
from atc_core.formats.files import InputFile
from atc_core.formats.reading import read_files
from atc_core.models.finetuned.manifest import TrainingOptions
from atc_core.pipeline.samples import sample_documents
from atc_core.ui.editor.notices import line_notices
from atc_core.ui.editor.views import document_data
from atc_core.workspace.projects import ADJUDICATED, Preferences
from tests.helpers.making import BENCH_LINKS, BENCHES, ESSAYS, annotated, decision, join
from tests.helpers.working import QUICK, add, entries, finish, outcome, tallied

TWIN = annotated(BENCHES.replace("Waiting", "Standing"), name="twin")


@pytest.fixture
def opened(context):
    context.save_preferences(Preferences(blind=True))
    return add(context)


def covered(context, opened, kind, **payload):
    """An edit from an editor that hides labels. Returns its refusals."""
    return editing.record(context, [decision(opened.id, kind, covered=True, **payload)])


def is_blind_choice(context, opened, key="T3", made_at=None):
    choice = decision(opened.id, "label", covered=True, component=key, label="Claim")
    assert not editing.record(context, [choice.model_copy(update={"made_at": made_at or time.time()})])
    return context.find(opened.id).draft.origins[Question(key)].blind


def sent_to_the_editor(context, opened, votes=None, similar=None):
    votes = votes or VotingStatus()
    [cover] = blindness.admit(context, [context.find(opened.id)], votes.advice(opened.draft).suggestions)
    return json.dumps(document_data(cover, votes, line_notices(cover), similar or {}))


def test_only_a_first_choice_with_the_labels_hidden_is_blind(either_database, context, opened):
    for key, label in [("T1", "Claim"), ("T1", "Claim"), ("T2", "Claim"), ("T2", "Premise"), ("T3", "Claim")]:
        covered(context, opened, "label", component=key, label=label)
    covered(context, opened, "undo")
    covered(context, opened, "label", component="T3", label="Premise")
    editing.record(context, [decision(opened.id, "label", component="T4", label="Claim", blind=True)])
    assert [c.blind for c in context.find(opened.id).draft.as_decided().components] == [
        True,
        False,
        False,
        False,
    ]


def test_nothing_hidden_is_sent_to_the_browser(context, opened):
    _, votes = Suggester(context, QUICK).prepare(opened, being_read=True, wait=30)
    similar = outcome(find_similar(context, opened))
    for blind in (True, False):
        context.save_preferences(Preferences(blind))
        sent = sent_to_the_editor(context, opened, votes, similar)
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
def test_an_edit_of_an_unlabelled_component_reveals_nothing(context, opened, kind, payload):
    said = " ".join(covered(context, opened, kind, **payload)) + sent_to_the_editor(context, opened)
    said += str(affected_lines(context, entries(context)))
    assert not [word for word in ("Claim", "claim", "Premise", "Stance", "supports") if word in said]
    assert not context.find(opened.id).draft.decided
    covered(context, opened, "undo")
    assert is_blind_choice(context, opened) and len(context.find(opened.id).draft.links) == 2


def test_words_that_were_uncovered_are_not_blind_under_another_component(context, opened):
    assert is_blind_choice(context, opened, "T2")
    covered(context, opened, "merge", component="T2", other="T3")
    covered(context, opened, "undo")
    assert not is_blind_choice(context, opened, "T3")
    covered(context, opened, "delete", component="T2")
    for key, span in (("again", opened.draft.components["T2"].span.extent), ("new", (22, 29))):
        covered(context, opened, "add", component=key, fragments=[span], label="Claim")
    assert [context.find(opened.id).draft.origins[Question(key)].blind for key in ("again", "new")] == [
        False,
        True,
    ]


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_withholds_what_is_still_hidden(context, opened, name):
    _, votes = Suggester(context, QUICK).prepare(opened, being_read=True, wait=30)
    assert tallied(votes) and is_blind_choice(context, opened, "T2")
    format_ = EXPORTS[name]
    content = export(Suggester(context, QUICK), [opened.id], format_)
    if format_.read or name == "brat":
        [back] = read_files([InputFile.of(f"out{format_.suffix}", content)], ESSAYS).documents
        assert [c.label for c in back.components] == ["Claim"]
        assert "supports" not in str(back.links)
    if name == "jsonl":
        assert b"supports" not in content and b"T3" not in content
    assert count_withheld(context, entries(context)) == 3 and is_blind_choice(context, opened)


def test_an_export_with_blind_off_counts_as_seen(context):
    opened = add(context)
    export(Suggester(context, QUICK), [opened.id], EXPORTS["brat"])
    context.save_preferences(Preferences(blind=True))
    assert not is_blind_choice(context, opened)


def test_a_text_that_was_seen_as_a_demonstration_is_not_blind(context, opened):
    import_documents(context, [annotated(name="copy in the pool")], "pool")
    twin = add(context, document=TWIN)
    inspection = outcome(inspect(Suggester(context, RunSettings(selector="length", k=50)), twin, None))
    admit_inspection(context, twin, inspection)
    assert not is_blind_choice(context, opened)


def test_similar_components_are_withheld_or_count_as_seen(context, opened):
    import_documents(context, [annotated(name="copy")], "pool")
    found = outcome(find_similar(context, add(context, document=TWIN)))

    def names():
        return {each.example.name for those in admit_similar(context, found).values() for each in those}

    assert "copy" not in names() and is_blind_choice(context, opened, "T1")
    context.save_preferences(Preferences())
    assert "copy" in names() and not is_blind_choice(context, opened, "T3")


def test_a_sighting_covers_every_copy_and_outlasts_a_deletion(context):
    sent_to_the_editor(context, seen := add(context))
    delete_documents(context, [seen.id])
    context.save_preferences(Preferences(blind=True))
    assert not is_blind_choice(
        context, add(context, document=annotated(BENCHES.replace(" ", "  "), name="copy"))
    )


def test_a_waiting_edit_is_judged_by_what_had_been_shown_when_it_was_made(either_database, context, opened):
    before = time.time()
    context.save_preferences(Preferences())
    sent_to_the_editor(context, opened)
    assert is_blind_choice(context, opened, "T1", made_at=before)
    context.save_preferences(Preferences(blind=True))
    assert not is_blind_choice(context, opened, "T2")
    assert not editing.record(
        context, [decision(opened.id, "attribute", component="T2", name="Stance", value="For")]
    )


def test_a_document_sent_ahead_counts_as_seen_until_its_tab_says_otherwise(context):
    opened = add(context)
    for tab in "ab":
        blindness.admit(context, [opened], {}, tab)
    blindness.note_unshown(context, opened.id, "a")
    assert not is_blind_choice(context, opened, "T1")
    blindness.note_unshown(context, opened.id, "b")
    assert is_blind_choice(context, opened, "T2")


def test_spans_that_were_found_before_blind_was_chosen_are_not_shown(context):
    opened = add(context, "afresh", AnnotatedText("plain", sample_documents(ESSAYS, "practice")[0].text))
    suggester = Suggester(context, QUICK)
    assert suggester.prepare(opened, being_read=False, wait=60)[0].draft.proposed
    context.save_preferences(Preferences(blind=True))
    assert not suggester.prepare(context.find(opened.id), being_read=True, wait=60)[0].draft.components


def test_ones_own_note_shows_on_a_hidden_component_and_spares_the_imported_one(context):
    context.save_preferences(Preferences(blind=True))
    opened = add(context, document=annotated(links=BENCH_LINKS + "#1\tAnnotatorNotes T3\tA weak premise\n"))
    for text in ("first", "first and more"):
        covered(context, opened, "note", component="T3", text=text)
    assert json.loads(sent_to_the_editor(context, opened))["components"][2]["notes"] == ["first and more"]
    context.save_preferences(Preferences())
    assert json.loads(sent_to_the_editor(context, opened))["components"][2]["notes"] == [
        "A weak premise",
        "first and more",
    ]


def test_an_audit_spoils_nothing_until_its_rows_are_asked_for(context):
    context.save_preferences(Preferences(blind=True))
    import_documents(context, sample_documents(ESSAYS, "pool")[:12], "check")
    assert auditing.count_still_blind(context) == 12
    first, second, *_ = suspects = outcome(auditing.start_audit(context)).suspects
    assert auditing.admit_suspects(context, suspects) == []
    assert is_blind_choice(context, context.find(first.document_id), first.key)
    assert auditing.admit_suspects(context, suspects, anyway=True) == suspects
    assert not is_blind_choice(context, context.find(second.document_id), second.key)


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
    opened = add(manager)
    finish(annotator, opened)
    assert is_blind_choice(manager, opened, "T1")
    managing.assign(manager, [annotator.person.id], 1, 0)
    look(manager)
    assert not is_blind_choice(manager, opened)
