import json
from dataclasses import replace

import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from atc_core.actions import auditing, editing, pooling, projects
from atc_core.actions.exporting import affected_lines
from atc_core.actions.importing import import_documents
from atc_core.actions.suggest import batches, chores
from atc_core.actions.suggest.inspecting import find_similar
from atc_core.actions.suggest.suggester import Suggester
from atc_core.documents.annotations import AnnotatedText
from atc_core.documents.scheme import scheme_of_typed_labels
from atc_core.documents.settings import RunSettings
from atc_core.documents.text.words import stems
from atc_core.formats.brat.reading import read_brat
from atc_core.pipeline.samples import sample_documents
from atc_core.selection.pool import Pool
from atc_core.selection.similar import similar_components
from atc_core.support.errors import AtcError
from atc_core.workspace.database import Workspace
from atc_core.workspace.projects import Preferences
from tests.helpers.making import BENCH_LINKS, BENCHES, ESSAYS, PRACTICE, annotated, decision
from tests.helpers.working import QUICK, add, entries, finish, outcome, tallied


def test_a_plain_text_gets_spans_that_no_refit_moves_while_it_is_read(context):
    [first, second, *_] = sample_documents(ESSAYS, "practice")
    opened = add(context, "afresh", AnnotatedText("plain", first.text))
    suggester = Suggester(context, RunSettings())
    opened, votes = suggester.prepare(opened, being_read=True, wait=60)
    assert len(set(opened.draft.document.spans) & set(first.document.spans)) > len(first.components) / 2
    assert tallied(votes).keys() == set(opened.draft.document.questions)
    assert entries(context)[0].proposed == len(opened.draft.components)
    finish(context, add(context, "check", second))
    for _ in range(2):
        later, later_votes = suggester.prepare(context.find(opened.id), being_read=True, wait=60)
        assert (later.proposal, tallied(later_votes)) == (opened.proposal, tallied(votes))
        for job in chores.running(context):
            outcome(job)


def test_predict_finds_spans_in_a_lone_text_and_evaluate_scores_them(atc, tmp_path):
    (tmp_path / "lone.txt").write_bytes(next(PRACTICE.glob("*.txt")).read_bytes())
    assert atc("predict", tmp_path / "lone.txt", "--format", "jsonl", "--out", tmp_path / "out.jsonl")[0] == 0
    components = json.loads((tmp_path / "out.jsonl").read_text())["components"]
    assert {c["label"] for c in components} == set(ESSAYS.names) and {c["source"] for c in components} == {
        "suggested"
    }
    scores = json.loads(atc("evaluate", PRACTICE, "--find-spans", "--json")[1])
    assert 0.5 < scores["typed_span_f1"] <= scores["exact_span_f1"]


def test_the_queue_puts_doubt_first_and_skipped_documents_last(either_database, context):
    context.save_preferences(Preferences(by_doubt=True))
    outcome(batches.start_batch(Suggester(context, QUICK)))
    queue = entries(context)
    assert [e.doubt for e in queue] == sorted((e.doubt for e in queue), reverse=True)
    assert [e.id for e in queue] != sorted(e.id for e in queue)
    editing.record(context, [decision(queue[0].id, "skip")])
    place = editing.find_position(context, queue[2].id, ahead=3)
    assert [opened.id for opened in place.following] == [queue[i].id for i in (1, 3, 0)]
    assert [e.id for e in entries(context, "skipped")] == [queue[0].id]


def test_similar_components_never_come_from_the_document_itself(context):
    twin = annotated(BENCHES.replace("Waiting", "Standing"), name="twin")
    import_documents(context, [annotated(name="copy"), twin], "pool")
    found = list(outcome(find_similar(context, add(context))).values())
    assert [(each[0].example.name, each[0].label) for each in found] == [
        ("twin", c.label) for c in twin.components
    ]
    assert "copy" not in {similar.example.name for each in found for similar in each}


def test_the_audit_finds_a_flipped_label_drops_it_once_corrected_and_outlasts_a_restart(context, home):
    first, *others = sample_documents(ESSAYS, "pool")[:25]
    flipped = next(c.id for c in first.components[4:] if c.label == "Premise")
    standoff = first.standoff.replace(f"{flipped}\tPremise", f"{flipped}\tMajorClaim")
    import_documents(context, [read_brat("flipped", first.text, standoff, ESSAYS), *others], "check")
    top = outcome(auditing.start_audit(context)).suspects[0]
    assert (top.document, top.key) == ("flipped", flipped)
    editing.record(context, [decision(top.document_id, "label", component=flipped, label="Premise")])
    assert auditing.reviewed_answers(context, [top]) == ["Premise"]
    again = outcome(auditing.start_audit(context))
    assert (top.document_id, flipped) not in [(each.document_id, each.key) for each in again.suspects]
    restarted = replace(context, workspace=Workspace(home))
    assert auditing.stored_report(restarted) == again and again.suspects


def test_projects_keep_their_own_documents_and_an_edit_finds_its_project(either_database, context, home):
    opened = add(context, document=annotated(links=BENCH_LINKS))
    other = projects.create_project(context, "论文", scheme_of_typed_labels("论点, 论据"))
    assert not entries(other, "all") and not pooling.pool_size(other).total
    assert projects.open_project(home).project == other.project
    assert not editing.record(other, [decision(opened.id, "delete", component="T3")])
    assert affected_lines(context, entries(context)).dropped == ["benches: R1 supports Arg1:T3 Arg2:T2"]
    with pytest.raises(AtcError, match="already"):
        projects.rename_project(other, "Essays")
    projects.delete_project(other)
    assert projects.open_project(home).project == context.project


def test_a_new_scheme_in_another_language_learns_from_the_first_finished_text(context):
    context = projects.create_project(context, "论文", scheme_of_typed_labels("论点, 论据"))
    suggester = Suggester(context, RunSettings())
    texts = ["我认为学校需要花园。因为孩子喜欢植物。", "我认为城市需要公园。因为居民喜欢散步。"]
    import_documents(context, [AnnotatedText(str(n), text) for n, text in enumerate(texts)], "afresh")
    first, second = (entry.id for entry in entries(context))
    opened, votes = suggester.prepare(context.find(second), being_read=False, wait=60)
    assert not (opened.draft.components or votes.error)
    marks = [
        decision(first, "add", component=label, label=label, fragments=[span])
        for label, span in (("论点", (3, 9)), ("论据", (12, 18)))
    ]
    assert not editing.record(context, [*marks, decision(first, "accept", labels={})])
    opened, votes = suggester.prepare(context.find(second), being_read=True, wait=60)
    assert [c.label for c in opened.draft.shown(votes.advice(opened.draft).suggestions)] == ["论点", "论据"]


def test_similarity_is_scikit_learn_s_tf_idf_cosine():
    asked, *others = (document.as_example() for document in sample_documents(ESSAYS, "pool")[:6])
    own, pooled = (
        [span.text_in(e.document.text) for e in examples for span in e.document.spans]
        for examples in ([asked], others)
    )
    vocabulary = sorted({stem for text in own + pooled for stem in stems(text)})
    tf_idf = TfidfVectorizer(analyzer=stems, vocabulary=vocabulary, sublinear_tf=True).fit(pooled)
    expected = (tf_idf.transform(own) @ tf_idf.transform(pooled).T).toarray().max(axis=1)
    found = [each[0].similarity if each else 0 for each in similar_components(asked.document, Pool(others))]
    assert found == pytest.approx([cosine * (cosine >= 0.08) for cosine in expected], abs=0.01)
    assert similar_components(annotated("Title\nSo [Claim|?!]").document, Pool(others)) == [[]]
