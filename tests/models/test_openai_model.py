import logging
import os
import re
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest

from atc_core.clients import openai_completions, openai_server
from atc_core.clients.openai_server import Server, address_of, embed_texts, list_models
from atc_core.documents.document import Document, Example, Span
from atc_core.documents.scheme import load_scheme
from atc_core.documents.settings import RunSettings
from atc_core.models.llm.openai_chat import CONCURRENCY
from atc_core.pipeline.predictor import Predictor
from atc_core.prompting.prompts import estimate_tokens
from atc_core.selection.pool import Pool
from atc_core.support.errors import AtcError, Cancelled
from tests.helpers.stand_in_server import Reply, StandInServer, embedding_of

KEY = "sk-secret-0123456789"
GOOD = '{"AC1": "Claim", "AC2": "Claim", "AC3": "Claim", "AC4": "Claim"}'


def essay(number):
    text = f"Title {number}\n" + "A sentence that argues for something. " * 30
    return Document(text, tuple(Span.between(start, start + 20) for start in range(10, 400, 100)))


def vote(url, key="", cancel=None, on_progress=lambda _: None, **changes):
    pool = Pool(Example(str(number), essay(number), ("Claim",) * 4) for number in range(1, 11))
    settings = RunSettings(
        **{"model": "openai:stand-in", "server": url, "selector": "random", "n": 1} | changes
    )
    return Predictor(pool, load_scheme("essays"), settings, {settings.server: key}).vote(
        essay(0), cancel, on_progress
    )


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    for name in [
        name for name in os.environ if name.startswith("OPENAI_") or name.upper().endswith("_PROXY")
    ]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ATC_HOME", str(tmp_path))
    monkeypatch.setattr(openai_server, "FIRST_PAUSE", 0.001)
    monkeypatch.setattr(openai_completions, "_without_schemas", set())


@pytest.fixture
def server():
    with StandInServer() as running:
        yield running


def in_new_process(code):
    command = [sys.executable, "-c", f"from tests.models.test_openai_model import *\n{code}"]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True, timeout=30)


def test_sends_only_the_prompt_and_a_strict_schema(server):
    server.label = lambda name, _: "Claim" if name == "AC2" else "Premise"
    result = vote(server.url)
    (request,), (exchange,) = server.requests, result.ballots[0].exchanges
    assert [found.label for found in result.suggestions] == ["Premise", "Claim", "Premise", "Premise"]
    assert request.body.keys() == {"model", "messages", "response_format"}
    assert request.body["messages"] == [{"role": "user", "content": exchange.prompt}]
    assert request.body["response_format"]["json_schema"]["strict"]
    assert (exchange.prompt_tokens, exchange.cached) == (len(exchange.prompt) // 4, False)


def test_rounds_run_at_once_and_a_slow_one_does_not_hold_up_the_others_or_a_cancel(server):
    together, cancel = threading.Barrier(5, timeout=10), threading.Event()
    server.respond = lambda _: Reply({}, delay=60) if together.wait() == 0 else None
    started = time.monotonic()
    with pytest.raises(Cancelled):
        vote(server.url, n=5, cancel=cancel, on_progress=lambda r: len(r.ballots) == 4 and cancel.set())
    assert time.monotonic() - started < 10
    assert len(server.requests) == 5


def test_one_by_one_is_bounded_and_keeps_the_order(server):
    server.latency, server.label = 0.03, lambda name, _: "Claim" if name == "AC3" else "Premise"
    result = vote(server.url, n=5, one_by_one=True)
    assert [found.votes for found in result.suggestions] == [
        *[{"Premise": 5}] * 2,
        {"Claim": 5},
        {"Premise": 5},
    ]
    assert len(server.requests) == 20
    assert 1 < server.most_at_once <= CONCURRENCY


@pytest.mark.parametrize(
    ("reply", "requests", "reason"),
    [
        (Reply.error(401, f"Incorrect key {KEY}"), 1, "API key"),
        (Reply.error(403, f"Not for {KEY}"), 1, "denied"),
        (Reply.error(404, code="model_not_found"), 1, "does not have this model"),
        (Reply.error(429, code="insufficient_quota"), 1, "quota"),
        (Reply.error(429), 3, "Wait a minute"),
        (Reply.error(429, retry_after="3600"), 1, "3600 seconds"),
        (Reply.error(503, f"{'x' * 190}{KEY}"), 3, "error 503"),
        (Reply.error(400), 2, "rejected"),
        (Reply.error(400, code="context_length_exceeded"), 1, "Try k = 2"),
        (Reply.error(200, code="insufficient_quota"), 1, "quota"),
        (Reply("", 307, {"Location": "/elsewhere"}), 1, "address"),
        (Reply(f"<html>{KEY}</html>"), 3, "other than an answer"),
        (Reply({"choices": []}), 3, "other than an answer"),
        (Reply.chat(None, refusal="No."), 1, "refused"),
        (Reply.chat(GOOD, "length"), 1, "cut off"),
        (Reply.chat(GOOD, prompt_tokens=20), 1, "Even k = 0"),
        (Reply.chat(f"AC1: {KEY}"), 1, "none of"),
        (Reply.chat('{"AC1": "Claim"}'), 1, "1 of 4"),
    ],
)
def test_a_fault_abstains_without_the_key_and_is_not_cached(
    server, caplog, tmp_path, reply, requests, reason
):
    caplog.set_level(logging.DEBUG)
    server.respond = lambda _: reply
    result = vote(server.url, KEY)
    assert (any(result.suggestions), len(server.requests)) == (False, requests)
    assert reason in result.reasons[0]
    assert KEY[:9] not in repr(result) + caplog.text
    assert not list(tmp_path.glob("cache/replies/*"))


def test_an_unusable_reply_is_kept_for_reading(server):
    server.script = [Reply.chat("No idea.")]
    assert vote(server.url).ballots[0].exchanges[0].reply == "No idea."


def test_timeout_and_unreachable_server(monkeypatch):
    monkeypatch.setattr(openai_server, "CHAT_TIMEOUT", 0.05)
    with StandInServer(latency=60) as slow:
        assert "in time" in vote(slow.url).reasons[0]
    assert "Cannot reach" in vote(slow.url).reasons[0]


def test_waits_as_told_and_recovers(server):
    server.script = [Reply.error(500), Reply.error(429, retry_after="0.3")]
    started = time.monotonic()
    assert all(vote(server.url).suggestions)
    assert time.monotonic() - started >= 0.3


def test_a_lasting_fault_stops_one_by_one_early(server):
    result = vote(server.url, model="openai:absent", n=5, one_by_one=True)
    assert [len(ballot.votes) for ballot in result.ballots] == [4] * 5
    assert len(result.reasons) == 1
    assert len(server.requests) <= CONCURRENCY


def test_a_server_without_schemas_is_remembered(server):
    server.respond = lambda r: Reply.error(400, "No response_format") if "response_format" in r.body else None
    assert all(vote(server.url).suggestions)
    assert all(vote(server.url, k=1).suggestions)
    assert ["response_format" in request.body for request in server.requests] == [True, False, False]


@pytest.mark.parametrize("silently", [False, True])
def test_the_k_that_is_said_to_fit_does(server, silently):
    def overflow(request):
        if (needed := estimate_tokens(request.prompt)) <= 1300:
            return None
        message = f"The maximum context length is 1300 tokens. However, your messages resulted in {needed}."
        return Reply.chat(GOOD, prompt_tokens=1300) if silently else Reply.error(400, message)

    server.respond = overflow
    k = int(re.search(r"k = (\d) fits", vote(server.url).reasons[0])[1])
    assert all(vote(server.url, k=k).suggestions)
    assert estimate_tokens(vote(server.url, k=k + 1).ballots[0].exchanges[0].prompt) > 1300


def test_replies_are_cached_by_server_model_prompt_and_round(server):
    server.models = ("stand-in", "other")
    first = vote(server.url, k=0).ballots[0]
    again = vote(server.url, k=0, n=2).ballots
    assert again[0] == replace(first, exchanges=(replace(first.exchanges[0], cached=True),))
    vote(server.url, k=0, model="openai:other")
    vote(server.url, k=1)
    with StandInServer() as second:
        vote(second.url, k=0)
    assert (len(server.requests), len(second.requests)) == (4, 1)


def test_a_repeated_run_needs_no_key_or_sdk_and_an_exit_waits_for_no_request(server):
    vote(server.url, KEY)
    server.latency = 60
    in_new_process(
        f"assert all(vote({server.url!r}).suggestions) and 'openai' not in sys.modules\n"
        "sent = threading.Event()\n"
        "sys.addaudithook(lambda event, _: event == 'socket.connect' and sent.set())\n"
        f"with pytest.raises(Cancelled): vote({server.url!r}, k=1, cancel=sent)"
    )


def test_the_environments_secrets_go_only_to_its_address(server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", f"ambient-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: ambient-header")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with StandInServer() as typed:
        vote(typed.url), list_models(typed.url, KEY), embed_texts(["a"], "any", typed.url, "")
    assert "ambient" not in repr(typed.requests)
    keys = [request.headers["authorization"] for request in typed.requests]
    assert keys == ["Bearer no-key", f"Bearer {KEY}", "Bearer no-key"]
    vote("")
    assert {"Bearer ambient-API_KEY", "ambient-ORG_ID", "ambient-header"} <= {
        *server.requests[0].headers.values()
    }


def test_a_local_server_in_the_environment_needs_no_key(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert all(vote("").suggestions)


def test_openai_is_the_default_and_needs_a_key(monkeypatch):
    assert str(Server("", KEY).client().base_url) == "https://api.openai.com/v1/"
    monkeypatch.setattr(Server, "_connect", lambda _: 1 / 0)
    assert "needs an API key" in vote("").reasons[0]


def test_mistyped_addresses_and_keys(server):
    for address in ("localhost:11434", "http://", "http://127.0.0.1:port", KEY):
        with pytest.raises(AtcError, match="not a web address"):
            address_of(address)
    assert "Copy it again" in vote(server.url, f"“{KEY}”").reasons[0]
    assert all(vote(f" {server.url}/ ", "1\n").suggestions)


def test_lists_models_and_embeds_in_batches(server):
    texts = [str(number) for number in range(70)]
    assert list_models(server.url, "") == ["stand-in"]
    assert embed_texts(texts, "any", server.url, "") == [embedding_of(text) for text in texts]
    assert len(server.requests) == 3
    server.script = [Reply({"data": []})]
    with pytest.raises(AtcError, match="one embedding for each"):
        embed_texts(["a"], "any", server.url, "")
