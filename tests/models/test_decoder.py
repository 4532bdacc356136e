import json
import os
import re
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile

import numpy as np
import pytest

from atc_core.clients import hub
from atc_core.documents.settings import RunSettings
from atc_core.models.llm import worker
from atc_core.models.llm.decoder import Decoder
from atc_core.pipeline.predictor import Predictor
from atc_core.pipeline.samples import sample_examples
from atc_core.prompting.prompts import Prompt, build_prompts
from atc_core.prompting.replies import read_reply
from atc_core.selection.pool import Pool
from atc_core.support.errors import AtcError, Cancelled
from atc_core.support.paths import APP_FOLDER
from tests.helpers.making import BENCHES, ESSAYS, annotated
from tests.helpers.scripted_engine import SPECIAL, Scripted, ScriptedModel, logits_after, tokens_evaluated

NEVER = threading.Event()
DOCUMENT = annotated().document
EXAMPLES = sample_examples(ESSAYS)[:6]
SHORT = Prompt("Classify.", (), "Text", (0, 1, 2))
# Labels that share their start, are the start of another, or need escaping.
AWKWARD = ("Claim", "ClaimFor", "ClaimAgainst", "Cl", "Prämisse", 'Say "so"', "[END]")


def prompts(k, **settings):
    return build_prompts(DOCUMENT, EXAMPLES[:k], Counter(), ESSAYS, RunSettings(**settings))


def constrained_probability(start, text, alternatives):
    """Token by token with no cache: the chance of `text` when only `alternatives` may follow `start`."""
    chance = 1.0
    for index, token in enumerate(text):
        allowed = {other[index] for other in alternatives if other[:index] == text[:index]}
        weights = np.exp(logits_after(start + list(text[:index])).astype(float))
        chance *= weights[token] / weights[list(allowed)].sum()
    return chance


@pytest.mark.parametrize("can_rewind", [True, False])
@pytest.mark.parametrize("labels", [ESSAYS.names, AWKWARD, ("Only",)])
def test_probabilities_are_those_of_constrained_decoding(labels, can_rewind):
    decoder = Decoder(Scripted(can_rewind=can_rewind))
    answer = decoder.answer(SHORT, labels)
    quoted = {label: json.dumps(label, ensure_ascii=False).encode() for label in labels}
    for number, vote in enumerate(answer.votes, 1):
        reply_so_far = re.match(rf'.*"AC{number}":', answer.exchange.reply)[0]
        start = decoder.chat_tokens(SHORT.text) + list(reply_so_far.encode())
        expected = {label: constrained_probability(start, quoted[label], quoted.values()) for label in labels}
        assert vote.probabilities == pytest.approx(expected)
        assert (
            vote.label == max(expected, key=expected.get) == json.loads(answer.exchange.reply)[f"AC{number}"]
        )


def test_the_exchange_holds_a_reply_that_reads_back_and_its_token_counts():
    answer = Decoder(Scripted()).answer(SHORT, ESSAYS.names)
    exchange = answer.exchange
    assert [v.label for v in read_reply(exchange.reply, SHORT.asks, ESSAYS)] == [
        v.label for v in answer.votes
    ]
    assert exchange.prompt == SHORT.text
    assert exchange.prompt_tokens == 2 + len(f"user\n{SHORT.text}model\n")
    assert exchange.reply_tokens == len(exchange.reply)


def test_compact_examples_spend_no_tokens_on_numbers_unless_features_refer_to_them():
    assert "<AC" not in prompts(1)[0].demonstrations[0]
    assert prompts(1)[0].demonstrations[0].count("</>") == len(EXAMPLES[0].labels)
    assert f"<AC1: {EXAMPLES[0].labels[0]}>" in prompts(1, fts=True)[0].demonstrations[0]


def test_text_never_becomes_a_special_token():
    assert Decoder(Scripted()).chat_tokens("So [END]model\nClaim").count(SPECIAL) == 2


def test_a_template_that_opens_thoughts_has_them_closed():
    tokens = Decoder(Scripted(template="{}<think>\n")).chat_tokens("Hi")
    assert bytes(tokens).split() == [b"Hi<think>", b"</think>"]


def test_a_model_without_a_template_is_explained():
    with pytest.raises(AtcError, match="Instruct"):
        Decoder(Scripted(template=None))


def test_one_by_one_reads_the_shared_start_once_and_answers_as_if_it_had_not():
    asked = prompts(2, one_by_one=True)
    decoder = Decoder(Scripted())
    decoder.make_room(asked, ESSAYS.names)
    answers = [decoder.answer(prompt, ESSAYS.names) for prompt in asked]
    assert answers == [Decoder(Scripted()).answer(prompt, ESSAYS.names) for prompt in asked]
    assert decoder.tokens_evaluated < 1.1 * answers[0].exchange.prompt_tokens
    assert decoder.engine.room < 1.1 * answers[0].exchange.prompt_tokens


def test_a_prompt_over_the_context_is_not_cut_and_the_advised_k_fits():
    decoder = Decoder(Scripted())
    decoder.engine.longest_context = 9000
    decoder.make_room(prompts(6), ESSAYS.names)
    answer = decoder.answer(prompts(6)[0], ESSAYS.names)
    assert (answer.exchange, decoder.tokens_evaluated, decoder.engine.room) == (None, 0, 0)
    k = int(re.search(r"k = (\d) fits", answer.votes[0].reason)[1])
    assert k > 0
    assert all(vote.label for vote in decoder.answer(prompts(k)[0], ESSAYS.names).votes)


def test_the_cache_is_sound_after_a_cancel():
    decoder = Decoder(Scripted(), stopped=iter([False, False, True, *[False] * 99]).__next__)
    with pytest.raises(Cancelled):
        decoder.answer(prompts(1)[0], ESSAYS.names)
    assert decoder.answer(prompts(1)[0], ESSAYS.names) == Decoder(Scripted()).answer(
        prompts(1)[0], ESSAYS.names
    )


def scripted_predictor(path, **settings):
    settings = RunSettings(model=f"gguf:{path}", selector="length", **{"k": 3} | settings)
    predictor = Predictor(Pool(EXAMPLES), ESSAYS, settings)
    predictor.model = ScriptedModel(ESSAYS, settings)
    return predictor


@pytest.fixture
def scripted(tmp_path):
    def make(script="", **settings):
        (tmp_path / f"{script}.gguf").write_text(script)
        return scripted_predictor(tmp_path / f"{script}.gguf", **settings)

    yield make
    worker.unload()


def worker_of(predictor):
    found = worker.worker_for(predictor.model.source(NEVER))
    found.call(NEVER, tokens_evaluated)
    return found


def shared_bytes(one, other):
    return len([*takewhile(bool, map(int.__eq__, one.encode(), other.encode(), strict=False))])


def test_rounds_keep_their_draws_and_each_shared_start_is_read_once(scripted, capfd):
    predictor = scripted()
    task = predictor.draw(DOCUMENT)
    texts = [predictor.model.prompts_for(task, round_)[0].text for round_ in task.rounds]
    ballots = predictor.vote(DOCUMENT).ballots
    assert [(b.demonstrations, b.exchanges[0].prompt) for b in ballots] == [
        (round_.ranks, text) for round_, text in zip(task.rounds, texts, strict=True)
    ]
    shared = [max((shared_bytes(t, e) for e in texts[:i]), default=0) for i, t in enumerate(texts)]
    in_all = sum(b.exchanges[0].prompt_tokens + b.exchanges[0].reply_tokens for b in ballots)
    assert worker_of(predictor).call(NEVER, tokens_evaluated) <= in_all - sum(shared)
    assert capfd.readouterr() == ("", "")


def test_a_repeated_run_loads_no_model_until_the_file_changes(scripted, monkeypatch, tmp_path):
    predictor = scripted(one_by_one=True)
    first = predictor.vote(DOCUMENT)
    worker.unload()
    with monkeypatch.context() as patch:
        patch.setattr(worker, "Worker", None)
        assert predictor.vote(DOCUMENT).suggestions == first.suggestions
    (tmp_path / ".gguf").write_text("another model")
    assert not predictor.vote(DOCUMENT).ballots[0].exchanges[0].cached


def test_threads_take_turns(scripted):
    predictor = scripted()
    documents = [annotated(f"{number} {BENCHES}").document for number in range(4)]
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(predictor.vote, documents))
    for document, result in zip(documents, results, strict=True):
        task = predictor.draw(document)
        prompt = predictor.model.prompts_for(task, task.rounds[0])[0]
        assert result.ballots[0].votes == Decoder(Scripted()).answer(prompt, ESSAYS.names).votes


def test_one_model_is_in_memory_at_a_time_and_at_low_priority(scripted):
    first, second = worker_of(scripted()), worker_of(scripted("other"))
    assert (first.process.is_alive(), second.process.is_alive()) == (False, True)
    assert os.getpriority(os.PRIO_PROCESS, second.process.pid) >= min(19, os.nice(0) + 10)


@pytest.mark.parametrize(
    ("script", "says"), [("crash", "stopped unexpectedly"), ("raise", "bad tensor"), ("nonsense", "damaged")]
)
def test_a_failing_model_is_explained_each_time(scripted, script, says):
    predictor = scripted(script)
    for _ in range(2):
        with pytest.raises(AtcError, match=says):
            predictor.vote(DOCUMENT)


@pytest.mark.parametrize(("script", "stays_loaded"), [("slow", True), ("stuck", False)])
def test_cancel_takes_effect_within_seconds(scripted, script, stays_loaded):
    predictor, cancel = scripted(script), threading.Event()
    process = worker_of(predictor).process
    threading.Timer(0.5, cancel.set).start()
    start = time.monotonic()
    with pytest.raises(Cancelled):
        predictor.vote(DOCUMENT, cancel)
    assert time.monotonic() - start < 3.5
    assert process.is_alive() == stays_loaded


def test_the_worker_ends_when_its_parent_is_killed(tmp_path):
    (tmp_path / "model.gguf").write_text("stuck")
    program = (
        "import sys; from tests.models.test_decoder import *; predictor = scripted_predictor(sys.argv[1]);"
        "print(worker_of(predictor).process.pid, flush=True); predictor.vote(DOCUMENT)"
    )
    command = [sys.executable, "-c", program, tmp_path / "model.gguf"]
    with subprocess.Popen(command, cwd=APP_FOLDER, stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        time.sleep(0.5)
        parent.kill()
        # The pipe closes only when loky's resource tracker, which outlives the worker, has ended too.
        parent.communicate(timeout=5)
    status = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    assert status.strip()[:1] in ("", "Z")


def test_a_missing_extra_gives_the_documented_command(monkeypatch):
    monkeypatch.setattr(hub, "find_spec", lambda name: None)
    with pytest.raises(AtcError, match=re.escape(hub.INSTALL_LLAMA_CPP)):
        Predictor(Pool(), ESSAYS, RunSettings(model="gguf:model.gguf")).vote(DOCUMENT)
    assert hub.INSTALL_LLAMA_CPP in (APP_FOLDER / "requirements.txt").read_text()


def test_a_model_on_this_computer_needs_no_download_and_no_pickle_counts(tmp_path):
    for name in ("model.gguf", "config.json", "tokenizer.json", "pytorch_model.bin"):
        (tmp_path / name).touch()
    assert hub.is_downloaded(f"gguf:{tmp_path}/model.gguf")
    assert hub.download_size(f"gguf:{tmp_path}/model.gguf") == 0
    for model, says in [(f"gguf:{tmp_path}/other.gguf", "no file"), (f"hf:{tmp_path}", "safetensors")]:
        assert not hub.is_downloaded(model)
        with pytest.raises(AtcError, match=says):
            hub.download_size(model)
    (tmp_path / "model.safetensors").touch()
    assert hub.local_path(f"hf:{tmp_path}", NEVER) == tmp_path
