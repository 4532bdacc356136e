import json
import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some

from atc_core.actions import editing, evaluating
from atc_core.actions.importing import import_documents
from atc_core.documents.scheme import load_scheme
from atc_core.evaluation import grids, intervals, tables
from atc_core.evaluation.confidence import judge_confidence
from atc_core.evaluation.experiments import Experiment
from atc_core.evaluation.records import Outcome, ScoredDocument
from atc_core.evaluation.scores import score, score_spans
from atc_core.models.few_shot.model import FewShot
from atc_core.pipeline.predicting import pool_of
from atc_core.pipeline.samples import sample_documents
from atc_core.selection.pool import Pool, fold_of
from atc_core.support.errors import AtcError, Cancelled
from tests.helpers.making import ESSAYS, POOL, PRACTICE, annotated, decision
from tests.helpers.working import QUICK, outcome

SAMPLES = sample_documents(ESSAYS, "pool")
SMALL = Experiment(SAMPLES[:8], pool_of(SAMPLES[8:20]), ESSAYS)


def outcomes(*triples):
    return [
        Outcome(text="", gold=gold, predicted=predicted, confidence=sure) for gold, predicted, sure in triples
    ]


@pytest.fixture(scope="module")
def run():
    return SMALL.run(QUICK)


def test_an_abstention_is_wrong_and_an_absent_label_still_counts():
    scores = score(outcomes(("Claim", "Claim", 1), ("Premise", "Premise", 1), ("Premise", None, 0)), ESSAYS)
    assert scores.macro_f1 == pytest.approx((0 + 1 + 2 / 3) / 3)
    assert (scores.accuracy, scores.abstentions, scores.confusion[2]) == (
        pytest.approx(2 / 3),
        1,
        [0, 0, 1, 1],
    )
    assert (
        score(
            outcomes(("MajorClaim", "Claim", 1), ("Premise", "Premise", 1)), load_scheme("abstracts")
        ).macro_f1
        == 1
    )


def test_span_scores_count_missed_and_spurious_spans():
    found = score_spans(
        outcomes(("Claim", "Claim", 1), ("Claim", "Premise", 1), ("Claim", None, 0), (None, "Claim", 1)),
        ESSAYS,
    )
    assert (found.exact_span_f1, found.typed_span_f1) == (pytest.approx(2 / 3), pytest.approx(1 / 3))


_label = some.sampled_from(ESSAYS.names)


@given(some.lists(some.tuples(_label, _label | some.none(), some.just(1)), min_size=1, max_size=12))
def test_the_bootstraps_macro_f1_is_scikit_learns(triples):
    documents = [ScoredDocument(name="", key="", outcomes=outcomes(triple)) for triple in triples]
    quick = intervals._macro_f1(np.ones(len(documents)), intervals._counts(documents, ESSAYS))
    assert quick == pytest.approx(score(outcomes(*triples), ESSAYS).macro_f1)


def test_equal_confidence_gives_no_credit_for_finding_errors():
    flat = judge_confidence(outcomes(("Claim", "Premise", 0.9), *[("Claim", "Claim", 0.9)] * 3), ESSAYS)
    assert flat.errors_found[25] == pytest.approx(0.25) and flat.calibration_error == pytest.approx(0.15)
    telling = judge_confidence(outcomes(("Claim", "Premise", 0.4), *[("Claim", "Claim", 0.9)] * 3), ESSAYS)
    assert telling.errors_found[25] == 1


def test_the_paired_test_tells_a_difference_from_none(run):
    low, high = intervals.macro_f1_interval(run)
    assert low < score(run.outcomes, ESSAYS).macro_f1 < high
    same, nothing = (
        intervals.compare(run, run),
        intervals.compare(run, SMALL.run(QUICK.model_copy(update={"k": 0}))),
    )
    assert (same.difference, same.p_value) == (0, 1)
    assert nothing.p_value < 0.02 and nothing.interval[1] < 0
    with pytest.raises(AtcError, match="same documents"):
        intervals.compare(run, replace(SMALL, documents=SAMPLES[:3]).run(QUICK))


def test_cross_validation_shows_no_model_a_documents_own_fold(monkeypatch):
    tasks, vote = [], FewShot.vote
    monkeypatch.setattr(
        FewShot, "vote", lambda self, task, cancel: tasks.append(task) or vote(self, task, cancel)
    )
    Experiment([*SAMPLES[:12], replace(SAMPLES[0], name="copy")], Pool(), ESSAYS, cross_validated=True).run(
        QUICK
    )
    assert len(tasks) == 13
    assert all(
        fold_of(task.document) not in {fold_of(e.document) for e in task.pool.examples} for task in tasks
    )


def test_a_stopped_grid_resumes_and_stores_what_repeats_it(either_database, context):
    store, cancel = evaluating.stored_evaluations(context), threading.Event()
    grid = grids.distinct(context.scheme, grids.varied(QUICK, {"k": [1, 2], "fts": [True, False]}))
    with pytest.raises(Cancelled):
        list(grids.run_grid(SMALL, grid, store, cancel, lambda done, total: done > 8 and cancel.set()))
    [first] = store.rows()
    list(grids.run_grid(SMALL, grid, store))
    assert len(store.rows()) == 2 and first in store.rows()
    stored = store.load(first)
    assert SMALL.run(stored.recipe.settings).documents == stored.documents


def test_a_project_scores_only_independent_labels(context):
    import_documents(context, SAMPLES[:3], "check")
    opened = editing.find_position(context).current
    editing.record(context, [decision(opened.id, "label", component="T1", label="Claim")])
    import_documents(context, [annotated("[Claim|One] and [Claim|two].")], "afresh")
    [key] = outcome(
        evaluating.start_evaluation(context, evaluating.experiment_on(context, False, False, {}), [QUICK])
    )
    stored = evaluating.stored_evaluations(context).find(key)
    assert ([d.name for d in stored.documents], stored.left_out) == ([d.name for d in SAMPLES[1:3]], 2)


def test_tables_keep_a_name_as_text():
    rows = [{"Model": "=1|<b>![x](y)", "Macro-F1": 0.5}]
    assert tables.as_markdown(rows).splitlines()[2] == r"| =1\|\<b\>!\[x\](y) | 0.5 |"
    assert "'=1|" in tables.as_csv(rows).decode()


def test_a_grid_and_a_comparison_on_the_command_line(atc, tmp_path):
    quick = [PRACTICE, "--model", "few-shot", "--selector", "random", "--runs", tmp_path / "runs"]
    status, output, _ = atc(
        "evaluate", *quick, "--grid", "k=1,3", "--json", "--table", tmp_path / "table.csv"
    )
    one, three = json.loads(output)
    assert (status, one["settings"]["k"], three["settings"]["k"]) == (0, 1, 3)
    assert "Published: GPT-4" in (tmp_path / "table.csv").read_text("utf-8")
    assert json.loads(atc("evaluate", *quick, "-k", "3", "--json")[1]) == three
    difference = json.loads(atc("compare", *(tmp_path / "runs").iterdir(), "--json")[1])["difference"]
    assert abs(difference) == pytest.approx(abs(one["macro_f1"] - three["macro_f1"]))
    assert "NAME=A,B" in atc("evaluate", POOL, "--grid", "colour=red")[2]
