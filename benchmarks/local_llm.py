"""One essay on a local LLM, against the plain way: python -m benchmarks.local_llm [ESSAYS POOL] [--model M]

The essay is the one of median length. The plain way sends the same demonstrations in the papers' layout, in
random order as drawn, and may write as many tokens as a complete answer has. Each way runs in a process of
its own at the same priority, and is timed after its model has loaded.
"""

import argparse
import random
import threading
import time
from dataclasses import replace
from functools import partial

from loky import ProcessPoolExecutor, cpu_count

from atc_core.documents.document import Document
from atc_core.models.llm.decoder import Decoder
from atc_core.models.llm.worker import unload, worker_for
from atc_core.pipeline.predictor import Predictor
from atc_core.pipeline.results import Result
from atc_core.prompting.prompts import Prompt
from atc_core.support.processes import stay_in_background
from benchmarks import in_workers
from benchmarks.llm_inputs import (
    SCHEME,
    empty_workspace,
    load_average,
    of_median_length,
    parser_for,
    predictor_for,
    prompts_of,
)
from tests.real_models.smollm import HF, gguf_file

NEVER = threading.Event()
# Shares next to nothing with a real prompt, so it empties the KV cache.
HELLO = Prompt("Hello", (), "", (0,))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--model", action="append", help="gguf:PATH or hf:ID; by default SmolLM2 as both")
    parser.add_argument("--context", type=int, default=8192, help="for plain create_chat_completion")
    arguments = parser.parse_args()
    essay = of_median_length(arguments.essays)
    for model in arguments.model or [f"gguf:{gguf_file()}", HF]:
        print(f"{model}: {len(essay.spans)} ACs, k = {arguments.k}, n = {arguments.n}, {cpu_count()} cores")
        compare(arguments, model, essay)


def compare(arguments: argparse.Namespace, model: str, essay: Document) -> None:
    ours = predictor_for(arguments, model=model)
    wall, our_cpu, result = time_ours(ours, essay)
    compare_without_reuse(ours, essay, result)
    unload()
    start = time.perf_counter()
    cached = all(exchange.cached for ballot in ours.vote(essay).ballots for exchange in ballot.exchanges)
    print(f"  repeated run: {time.perf_counter() - start:.2f} s, {'no' if cached else 'NEW'} requests")

    path = ours.model.source(NEVER).path
    chat = partial(in_workers.chat_completion, path, arguments.context)
    baselines = {
        "gguf": [
            ("create_chat_completion", partial(chat, False), 5),
            ("+ flash attention", partial(chat, True), 3),
        ],
        "hf": [("generate", partial(in_workers.generate, path), 3)],
    }
    texts = plain_prompts(predictor_for(arguments, model=model, prompt="paper"), essay)
    limit = max(ballot.exchanges[0].reply_tokens for ballot in result.ballots)
    for name, load, target in baselines[model.partition(":")[0]]:
        with ProcessPoolExecutor(1, initializer=stay_in_background) as process:
            plain, cpu, read, written = process.submit(in_workers.timed, load, texts, limit).result()
        ratio = f"ours is {plain / wall:.2f}x as fast, {cpu / our_cpu:.2f}x by CPU (target >= {target}x)"
        report(name, plain, cpu, f"{read:,} tokens sent, {written} written; {ratio}")


def time_ours(ours: Predictor, essay: Document) -> tuple[float, float, Result]:
    # Loads the embedder and embeds the pool, which the plain way is not charged for either.
    ours.draw(essay)
    start = time.perf_counter()
    call(ours, Decoder.answer, HELLO, SCHEME.names)
    print(f"  starting the worker and loading the model: {time.perf_counter() - start:.1f} s")
    worker_cpu, evaluated = call(ours, in_workers.usage)
    wall, cpu = time.perf_counter(), time.process_time() + worker_cpu
    result = ours.vote(essay)
    wall = time.perf_counter() - wall
    assert not result.reasons, result.reasons
    worker_cpu, evaluated_since = call(ours, in_workers.usage)
    cpu = time.process_time() + worker_cpu - cpu
    report("ours", wall, cpu, f"{evaluated_since - evaluated:,} tokens evaluated")
    return wall, cpu, result


def compare_without_reuse(ours: Predictor, essay: Document, result: Result) -> None:
    pairs = []
    for ballot, prompt in zip(result.ballots, prompts_of(ours, essay), strict=True):
        call(ours, Decoder.answer, HELLO, SCHEME.names)
        pairs += zip(ballot.votes, call(ours, Decoder.answer, prompt, SCHEME.names).votes, strict=True)
    same = sum(reused.label == fresh.label for reused, fresh in pairs)
    gap = max(
        abs(a.probabilities[label] - b.probabilities[label]) for a, b in pairs for label in SCHEME.names
    )
    print(f"  without KV reuse: {same} of {len(pairs)} labels the same; probabilities within {gap:.3f}")


def plain_prompts(paper: Predictor, essay: Document) -> list[str]:
    chance = random.Random(0)
    return [
        replace(prompt, demonstrations=chance.sample(prompt.demonstrations, len(prompt.demonstrations))).text
        for prompt in prompts_of(paper, essay)
    ]


def call(ours: Predictor, function, *arguments):
    worker = worker_for(ours.model.source(NEVER))
    return worker.call(NEVER, function, *arguments)


def report(name: str, wall: float, cpu: float, remark: str) -> None:
    print(f"  {name:24}{wall:6.1f} s wall {cpu:6.1f} s CPU, load {load_average()}; {remark}", flush=True)


if __name__ == "__main__":
    with empty_workspace():
        main()
