"""A folder that a released version trained gives the same labels in every later one."""

import json
import sys
from pathlib import Path

import pytest

from atc_core import api

STORED = Path(__file__).parents[1] / "fixtures" / "trained"


@pytest.mark.parametrize("expected", sorted(STORED.glob("*.json")), ids=lambda path: path.stem)
def test_it_labels_as_it_did(expected):
    labelled = api.predict(
        api.samples("practice"), settings=api.Settings(model=str(expected.with_suffix("")))
    )
    for document, before in zip(labelled, json.loads(expected.read_text()).values(), strict=True):
        labels, confidences = zip(*before, strict=True)
        assert tuple(c.label for c in document.components) == labels
        # Processors differ in how they round bfloat16.
        assert [c.suggestion.confidence for c in document.components] == pytest.approx(confidences, abs=0.01)


def test_without_torch_the_built_in_model_works_and_the_others_say_why_not(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "torch", None)
    texts, pool = api.samples("practice")[:1], api.samples()[:3]
    assert api.predict(texts, pool)[0].components[0].suggestion
    for model in (str(STORED / "best-0.2.0"), "hf:owner/name", "few-shot"):
        selector = "title" if model == "few-shot" else "length"
        with pytest.raises(api.AtcError, match="needs PyTorch"):
            api.predict(texts, pool, api.Settings(model=model, selector=selector, embedder="owner/unloaded"))
    with pytest.raises(api.AtcError, match="needs PyTorch"):
        api.train(pool, tmp_path / "model")
