import json
import re

import pytest

from atc_core.clients.openai_server import Server, list_models
from atc_core.documents.settings import RunSettings
from atc_core.pipeline.predictor import Predictor
from atc_core.pipeline.samples import sample_examples
from atc_core.selection.pool import Pool
from tests.helpers.making import ESSAYS, annotated
from tests.real_models.conftest import SERVER_CONTEXT

pytestmark = pytest.mark.real_models


def vote(server, **settings):
    settings = RunSettings(model="openai:smollm", server=server, selector="length", **settings)
    return Predictor(Pool(sample_examples(ESSAYS)), ESSAYS, settings).vote(annotated().document)


def test_the_server_lists_its_model(llama_server):
    assert list_models(llama_server, "") == ["smollm"]


def test_replies_follow_the_schema_and_a_repeated_run_sends_nothing(llama_server, monkeypatch):
    result = vote(llama_server, k=1, n=2)
    assert not result.reasons
    for ballot in result.ballots:
        (exchange,) = ballot.exchanges
        assert json.loads(exchange.reply) == {f"AC{i}": v.label for i, v in enumerate(ballot.votes, 1)}
        assert exchange.prompt_tokens > exchange.reply_tokens > 0
    monkeypatch.setattr(Server, "request", None)
    assert vote(llama_server, k=1, n=2).suggestions == result.suggestions


def test_an_overflow_names_the_context_and_a_k_that_fits(llama_server):
    result = vote(llama_server, k=5, n=1)
    assert not any(result.suggestions)
    assert f"{SERVER_CONTEXT:,} tokens" in result.reasons[0]
    k = int(re.search(r"k = (\d) fits", result.reasons[0])[1])
    assert k > 0
    assert not vote(llama_server, k=k, n=1).reasons
