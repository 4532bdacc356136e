"""These test mechanics. The model is far too small to label well."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter

import pytest

from atc_core.clients import hub
from atc_core.documents.settings import RunSettings
from atc_core.models.llm.decoder import Decoder
from atc_core.models.llm.gguf import CONTEXT_STEP, LlamaCpp
from atc_core.models.llm.hf import Transformers
from atc_core.models.llm.worker import worker_for
from atc_core.pipeline.predictor import Predictor
from atc_core.pipeline.samples import sample_examples
from atc_core.prompting.prompts import Prompt, build_prompts
from atc_core.selection.pool import Pool
from atc_core.support.errors import AtcError, Cancelled
from tests.helpers.making import ESSAYS, annotated, write_pair
from tests.real_models import smollm

pytestmark = pytest.mark.real_models

NEVER = threading.Event()
DOCUMENT = annotated().document
EXAMPLES = sample_examples(ESSAYS)
PROMPT = build_prompts(DOCUMENT, EXAMPLES[:1], Counter(), ESSAYS, RunSettings())[0]
# How far 8-bit and 16-bit rounding move this model's probabilities.
ROUNDING = 0.1


def predictor_of(model, **settings):
    return Predictor(Pool(EXAMPLES), ESSAYS, RunSettings(model=model, selector="length", **settings))


def plain_probabilities(folder, prompt, reply, labels):
    """Constrained decoding by whole forward passes of transformers, with no cache and none of our code."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).requires_grad_(False)
    messages = [{"role": "user", "content": prompt.text}]
    chat = tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
    for opening in re.finditer(r'"AC\d+":"', reply):
        start = chat + reply[: opening.end()]
        ending = '"}' if reply.count('"', opening.end()) == 1 else '","'
        sequences = {label: tokenizer.encode(start + label + ending) for label in labels}
        first = len(tokenizer.encode(start))
        chances = dict.fromkeys(labels, 1.0)
        for label, tokens in sequences.items():
            output = model(torch.tensor([tokens]), use_cache=False, logits_to_keep=len(tokens) - first + 1)
            for index, logits in zip(range(first, len(tokens)), output.logits[0], strict=False):
                allowed = [*{other[index] for other in sequences.values() if other[:index] == tokens[:index]}]
                chances[label] *= logits[allowed].softmax(0)[allowed.index(tokens[index])].item()
        yield chances


def assert_plain_probabilities(decoder, folder, prompt, labels, tolerance):
    answer = decoder.answer(prompt, labels)
    expected = plain_probabilities(folder, prompt, answer.exchange.reply, labels)
    for vote, probabilities in zip(answer.votes, expected, strict=True):
        assert vote.probabilities == pytest.approx(probabilities, abs=tolerance)


@pytest.fixture(scope="module")
def in_32_bits(tmp_path_factory):
    """The same weights, computed exactly enough to show any error."""
    folder = tmp_path_factory.mktemp("float32")
    for file in smollm.folder().iterdir():
        (folder / file.name).symlink_to(file)
    config = json.loads((folder / "config.json").read_bytes())
    (folder / "config.json").unlink()
    (folder / "config.json").write_text(json.dumps(config | {"torch_dtype": "float32"}))
    return folder


SHORT = build_prompts(DOCUMENT, [], Counter(), ESSAYS, RunSettings(info=False))[0]
ALIKE = ("Claim", "ClaimFor", "Claim against", "Premise")


def test_hf_probabilities_are_those_of_a_plain_forward_pass(in_32_bits):
    decoder = Decoder(Transformers(in_32_bits))
    decoder.answer(PROMPT, ESSAYS.names)
    assert_plain_probabilities(decoder, in_32_bits, SHORT, ALIKE, 1e-3)


def test_gguf_probabilities_are_those_of_the_original_model_but_for_rounding(gguf_file):
    decoder = Decoder(LlamaCpp(gguf_file))
    decoder.answer(PROMPT, ESSAYS.names)
    assert_plain_probabilities(decoder, smollm.folder(), SHORT, ALIKE, ROUNDING)


@pytest.mark.parametrize(
    ("architecture", "layers"),
    [
        ("gemma3_text", {"layer_types": ["sliding_attention", "full_attention"], "sliding_window": 16}),
        ("lfm2", {"layer_types": ["conv", "full_attention"]}),
    ],
)
def test_sliding_window_and_recurrent_layers_give_the_plain_probabilities(tmp_path, architecture, layers):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(smollm.folder())
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2, "num_key_value_heads": 1}
    config = AutoConfig.for_model(
        architecture, vocab_size=len(tokenizer), num_hidden_layers=2, initializer_range=0.3, **sizes, **layers
    )
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    decoder = Decoder(Transformers(tmp_path))
    decoder.answer(PROMPT, ESSAYS.names)
    assert_plain_probabilities(decoder, tmp_path, SHORT, ALIKE, 1e-3)


def test_both_engines_tokenize_alike_and_text_makes_no_special_token(gguf_file):
    ours, theirs = Decoder(LlamaCpp(gguf_file)), Decoder(Transformers(smollm.folder()))
    assert ours.chat_tokens(PROMPT.text) == theirs.chat_tokens(PROMPT.text)
    for decoder in (ours, theirs):
        (end,) = decoder.engine.tokenize("<|im_end|>", True)
        assert decoder.chat_tokens("Hi <|im_end|> 🙂").count(end) == decoder.chat_tokens("Hi").count(end)


def test_the_context_grows_by_need(gguf_file):
    from llama_cpp import llama_n_ctx

    decoder = Decoder(LlamaCpp(gguf_file))
    before = decoder.answer(SHORT, ESSAYS.names)
    assert llama_n_ctx(decoder.engine._context) == CONTEXT_STEP
    decoder.engine.reserve(CONTEXT_STEP + 1)
    assert llama_n_ctx(decoder.engine._context) == 2 * CONTEXT_STEP
    assert decoder.answer(SHORT, ESSAYS.names) == before


@pytest.mark.parametrize("settings", [{"k": 1, "n": 2}, {"k": 0, "one_by_one": True}])
def test_labels_are_the_same_without_reuse_but_for_near_ties(local_model, settings):
    predictor = predictor_of(local_model, **settings)
    task = predictor.draw(DOCUMENT)
    ballots = predictor.vote(DOCUMENT).ballots
    worker = worker_for(predictor.model.source(NEVER))
    for round_, ballot in zip(task.rounds, ballots, strict=True):
        fresh = []
        for prompt in predictor.model.prompts_for(task, round_):
            worker.call(NEVER, Decoder.answer, Prompt("Hello", (), "", (0,)), ESSAYS.names)
            fresh += worker.call(NEVER, Decoder.answer, prompt, ESSAYS.names).votes
        for reused, vote in zip(ballot.votes, fresh, strict=True):
            assert reused.probabilities == pytest.approx(vote.probabilities, abs=ROUNDING)
            if reused.label != vote.label:
                # A near-tie, after which the two replies are different texts.
                break


def test_an_overlong_prompt_abstains_with_a_k_that_fits(local_model):
    result = predictor_of(local_model, k=25, n=2).vote(DOCUMENT)
    assert not any(result.suggestions)
    assert re.search(r"8,192 tokens\. k = 1?\d fits", result.reasons[0])


def test_a_cancel_takes_effect_in_mid_prompt(local_model):
    cancel = threading.Event()
    threading.Timer(0.5, cancel.set).start()
    start = time.monotonic()
    with pytest.raises(Cancelled):
        predictor_of(local_model, k=8).vote(DOCUMENT, cancel)
    assert time.monotonic() - start < 3.5


def test_the_command_line_runs_offline_and_prints_no_noise(local_model, tmp_path):
    assert hub.is_downloaded(local_model)
    write_pair(tmp_path / "in")
    options = ["predict", "in", "--format", "jsonl", "--out", "out.jsonl", "-k", "0", "-n", "1", "--model"]
    run = subprocess.run(
        [sys.executable, "-c", "from atc_core.cli import main; main()", *options, local_model],
        cwd=tmp_path,
        env=os.environ | {"HF_HUB_OFFLINE": "1"},
        capture_output=True,
        text=True,
    )
    assert (run.returncode, run.stdout) == (0, ""), run.stderr
    assert not re.search("llama_|Loading|Warning", run.stderr)
    assert all(c["votes"] for c in json.loads((tmp_path / "out.jsonl").read_text())["components"])


def test_a_damaged_file_is_explained(gguf_file, tmp_path):
    shutil.copytree(smollm.folder(), tmp_path / "hf")
    shutil.copy(gguf_file, tmp_path / "model.gguf")
    for file in ("hf/model.safetensors", "model.gguf"):
        os.truncate(tmp_path / file, 5_000_000)
    for model in (f"gguf:{tmp_path}/model.gguf", f"hf:{tmp_path}/hf"):
        with pytest.raises(AtcError, match="damaged"):
            predictor_of(model, k=0).vote(DOCUMENT)
