import pytest

from atc_core.documents.ballots import Vote
from atc_core.documents.settings import RunSettings
from atc_core.pipeline.predictor import Predictor
from atc_core.pipeline.results import tally
from atc_core.pipeline.samples import sample_examples
from atc_core.selection.pool import Pool
from atc_core.support.errors import AtcError
from tests.helpers.making import ESSAYS, annotated


def test_the_majority_wins_and_an_abstention_lowers_confidence():
    found = tally([Vote("Claim"), Vote("Premise"), Vote("Premise"), Vote(None, reason="timeout")])
    assert (found.label, found.votes, found.confidence, found.tie) == (
        "Premise",
        {"Claim": 1, "Premise": 2},
        0.5,
        False,
    )
    assert tally([Vote(None, reason="timeout")]) is None


def test_a_tie_goes_to_the_more_probable_label_then_to_the_earliest_round():
    unsure, sure = {"Claim": 0.6, "Premise": 0.4}, {"Claim": 0.1, "Premise": 0.9}
    found = tally([Vote.most_probable(unsure), Vote.most_probable(sure)])
    assert (found.label, found.tie, found.confidence) == ("Premise", True, 0.65)
    assert tally([Vote("Premise"), Vote("Claim")]).label == "Premise"


def test_identical_rounds_of_a_deterministic_model_cast_one_vote():
    settings = RunSettings(model="few-shot", selector="random")
    result = Predictor(Pool(sample_examples(ESSAYS)[:3]), ESSAYS, settings).vote(annotated().document)
    assert len(result.ballots) == 1
    assert "One vote" in result.remark


def test_the_builtin_model_does_not_learn_from_a_pool_of_the_document_itself():
    with pytest.raises(AtcError, match="no other document"):
        Predictor(Pool([annotated().as_example()]), ESSAYS, RunSettings()).vote(annotated().document)
