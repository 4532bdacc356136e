"""Using a server from a workspace and from the command line: clicks, estimates, batches and keys."""

import json
import time

import pytest

from atc_core.actions import editing, model_catalog
from atc_core.actions.model_catalog import ModelEntry
from atc_core.actions.suggest import batches
from atc_core.actions.suggest.inspecting import inspect
from atc_core.actions.suggest.suggester import Suggester
from atc_core.documents.ballots import Price, Usage
from atc_core.documents.presets import presets
from atc_core.documents.settings import RunSettings
from atc_core.support.errors import AtcError
from tests.helpers.making import PRACTICE
from tests.helpers.stand_in_server import Reply, StandInServer
from tests.helpers.working import KEY, finished, remote, tallied


@pytest.fixture
def server():
    with StandInServer() as started:
        yield started


def test_nothing_is_sent_without_a_click_and_the_key_is_never_stored(context, server, home):
    suggester, opened = remote(context, server), editing.find_position(context).current
    assert suggester.votes(opened, being_read=True, wait=1).result is None
    assert len(finished(inspect(suggester, opened, None)).value.exchanges) == 5
    assert server.requests == []
    finished(suggester.start(opened))
    assert len(tallied(suggester.votes(opened, being_read=True))) == len(opened.draft.components)
    assert all(KEY in str(request.headers) for request in server.requests)
    assert not any(KEY.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_a_remote_embedder_also_waits_for_a_click(context, server):
    embedding = {"selector": "title", "embedder": "openai:stand-in", "embedder_server": server.url}
    suggester, opened = (
        remote(context, server, model="few-shot", **embedding),
        editing.find_position(context).current,
    )
    assert suggester.votes(opened, being_read=True, wait=1).result is None
    assert server.requests == []
    assert len(finished(suggester.start(opened)).value.neighbours) == 10
    assert {request.path for request in server.requests} == {"/v1/embeddings"}


@pytest.mark.parametrize("one_by_one", [False, True])
def test_the_estimate_is_near_what_a_batch_then_sends(context, server, one_by_one):
    suggester = remote(context, server, n=2, one_by_one=one_by_one)
    count, expected = batches.plan_batch(suggester)
    assert (count, server.requests) == (4, [])
    used = finished(batches.start_batch(suggester)).value.usage
    assert used.requests == expected.requests == len(server.requests)
    assert expected.prompt_tokens == pytest.approx(used.prompt_tokens, rel=0.2)


def test_a_stopped_batch_resumes_without_repeating_a_request(context):
    with StandInServer(latency=0.3) as server:
        suggester = remote(context, server, n=1)
        job = batches.start_batch(suggester)
        while len(server.requests) < 2:
            time.sleep(0.01)
        job.cancel.set()
        assert finished(job).error == "Stopped."
        time.sleep(0.6)
        assert 0 < batches.plan_batch(suggester)[0] < 4
        assert not finished(batches.start_batch(suggester)).error
        assert (batches.plan_batch(suggester)[0], len(server.requests)) == (0, 4)


def test_a_batch_gives_up_when_every_document_fails(context):
    with StandInServer(respond=lambda _: Reply.error(401, "Incorrect API key")) as server:
        job = finished(batches.start_batch(remote(context, server, n=1)))
    assert "in a row" in job.error
    assert len(job.value.failures) == len(server.requests) == 3


def test_pasted_replies_give_the_same_votes_as_the_server(context):
    def label(name, request):
        return ["MajorClaim", "Claim", "Premise"][(len(request.prompt) + int(name[2:])) % 3]

    opened = editing.find_position(context).current
    with StandInServer(label=label) as server:
        asked = finished(remote(context, server).start(opened)).value
    by_hand = Suggester(context, RunSettings(model="paste", selector="length"))
    waiting = by_hand.votes(opened, being_read=True, wait=30)
    assert not tallied(waiting)
    for ballot, blank in zip(asked.ballots, waiting.result.ballots, strict=True):
        assert blank.exchanges[0].prompt == ballot.exchanges[0].prompt
        [sent] = ballot.exchanges
        by_hand.paste_reply(opened, ballot.round, sent.prompt, 0, f"Sure!\n```json\n{sent.reply}\n```")
    assert tallied(by_hand.votes(opened, being_read=False)) == asked.by_question


def test_the_command_line_reports_usage_and_a_repeated_run_sends_nothing(atc, server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    options = [
        "--model",
        "openai:stand-in",
        "--preset",
        "essays-5nn-len-3ens",
        "-k",
        "2",
        "--price",
        "1",
        "4",
    ]
    command = ["predict", PRACTICE, *options, "--format", "jsonl", "--out", tmp_path / "out.jsonl"]
    status, _, errors = atc(*command)
    assert status == 0
    assert "Expect about 12 requests" in errors and "reported 12 requests" in errors and "costing" in errors
    assert all(r.prompt.count("</example>") == 2 and "| Class: " in r.prompt for r in server.requests)
    assert "reported 0 requests" in atc(*command)[2]
    assert len(server.requests) == 12


def test_cost():
    assert Usage(2, 3_000_000, 500_000).describe(Price(0.5, 4)).endswith("costing 3.50 at your price")
    assert "cost" not in Usage(2, 10, 5).describe(Price())


@pytest.mark.parametrize("name", presets())
def test_each_preset_is_valid_and_its_own(name):
    applied = {other: preset.applied_to(RunSettings()) for other, preset in presets().items()}
    assert RunSettings.model_validate(applied[name].model_dump()).prompt == "paper"
    assert list(applied.values()).count(applied[name]) == 1


def test_abstracts_are_scored_with_major_claims_as_claims(atc):
    options = ["--scheme", "abstracts", "--model", "few-shot", "--selector", "random", "-k", "1"]
    output = atc("evaluate", PRACTICE, "--pool", PRACTICE, *options, "--json")[1]
    assert list(json.loads(output)["labels"]) == ["Claim", "Premise"]


def test_an_address_with_a_secret_in_it_is_not_stored(context):
    with pytest.raises(AtcError, match="key field"):
        model_catalog.add(context, ModelEntry("model", "openai:x", "http://me:secret@127.0.0.1:9/v1"))
    assert model_catalog.added(context) == []
