"""Prompt tokens an essay, compact against the papers' layout.

    python -m benchmarks.prompt_tokens [ESSAYS POOL]

“Evaluated” is what the real decoder feeds to a local model, the answer's text included. Each essay starts
with an empty KV cache.
"""

import threading

import numpy as np

from atc_core.clients.hub import local_path
from atc_core.models.llm.decoder import Decoder, Logits, Tokens
from atc_core.models.llm.hf import Transformers
from benchmarks.llm_inputs import SCHEME, empty_workspace, parser_for, predictor_for, prompts_of
from tests.real_models.smollm import HF


class OnlyTokenizing(Transformers):
    def rewind(self, length: int) -> int:
        return length

    def feed(self, tokens: Tokens) -> Logits:
        return np.zeros(len(self._tokenizer), np.float32)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--model", default=HF, help="the hf: model whose tokenizer counts")
    arguments = parser.parse_args()
    engine = OnlyTokenizing(local_path(arguments.model, threading.Event()))
    engine.longest_context = 10**9
    sent, evaluated = {"paper": 0, "compact": 0}, {"paper": 0, "compact": 0}
    for layout in sent:
        predictor = predictor_for(arguments, model=arguments.model, prompt=layout)
        for essay in arguments.essays:
            decoder = Decoder(engine)
            for prompt in sorted(prompts_of(predictor, essay), key=lambda prompt: prompt.text):
                sent[layout] += decoder.answer(prompt, SCHEME.names).exchange.prompt_tokens
            evaluated[layout] += decoder.tokens_evaluated
    print(f"Mean of {len(arguments.essays)} essays, k = {arguments.k}, n = {arguments.n}")
    for name, tokens, target in (
        ("paper, sent", sent["paper"], ""),
        ("paper, evaluated", evaluated["paper"], ""),
        ("compact, sent", sent["compact"], "target <= 70%"),
        ("compact, evaluated", evaluated["compact"], "target <= 45%"),
    ):
        print(f"{name:20}{tokens / len(arguments.essays):8,.0f}{tokens / sent['paper']:8.1%}  {target}")


if __name__ == "__main__":
    with empty_workspace():
        main()
