"""`best`: tunes the upper layers of an encoder on whole passages, and fits the built-in committee."""

import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig

from atc_core.models.committee.members import Member
from atc_core.models.finetuned.combined import member_files
from atc_core.models.finetuned.passage_network import PassageNetwork, open_encoder
from atc_core.models.finetuned.passages import Passage
from atc_core.models.hardware import device
from atc_core.models.pretrained import SAFELY, open_tokenizer
from atc_core.support import AtcError
from atc_core.training.base import TrainingInput, TrainingMethod

# Those whose layers can be run one by one.
_ARCHITECTURES = ("bert", "roberta", "xlm-roberta", "camembert")
# The last layers serve the pretraining task more than ours.
_SHARE_OF_LAYERS = 5 / 6
_HEAD_LEARNING_RATE = 1e-3
_CACHE_BYTES = 2 * 2**30


@dataclass
class _Batch:
    passage: Passage
    labels: list[int]
    frozen_states: Any = None


class Best(TrainingMethod[_Batch]):
    def __init__(self, inputs: TrainingInput) -> None:
        super().__init__(inputs)
        self._network = PassageNetwork(_encoder(inputs), open_tokenizer(inputs.base), inputs.scheme)
        self._batches = [
            _Batch(passage, [inputs.scheme.names.index(example.labels[c.index]) for c in passage.components])
            for example in inputs.pool.examples
            for passage in self._network.passages(example.document)
        ]
        self._cached_bytes = 0

    def start_training(self) -> list[dict[str, Any]]:
        return [
            {"params": self._network.tuned.train().parameters()},
            {"params": self._network.head.train().parameters(), "lr": _HEAD_LEARNING_RATE},
        ]

    def epoch(self, chance: random.Random) -> list[_Batch]:
        return self._batches

    def loss(self, batch: _Batch) -> Any:
        logits = self._network(self._frozen_states(batch).to(device()), batch.passage)
        return torch.nn.functional.cross_entropy(logits, torch.tensor(batch.labels, device=device()))

    def save(self, folder: Path) -> None:
        self._network.save(folder)
        for number, file in enumerate(member_files(folder), 1):
            file.write_bytes(
                Member(self.inputs.scheme, self.inputs.pool, self.inputs.options.seed, number).job()()
            )

    def _frozen_states(self, batch: _Batch) -> Any:
        if batch.frozen_states is not None:
            return batch.frozen_states
        states = self._network.frozen_states(batch.passage)
        if self._cached_bytes < _CACHE_BYTES:
            batch.frozen_states = states.cpu()
            self._cached_bytes += states.nbytes
        return states


def _encoder(inputs: TrainingInput) -> Any:
    config = AutoConfig.from_pretrained(inputs.base, **SAFELY)
    if config.model_type not in _ARCHITECTURES:
        raise AtcError(
            f"The method best needs an encoder of one of the types {', '.join(_ARCHITECTURES)}, and "
            f"{inputs.options.base} is of the type {config.model_type}. Choose another model or method."
        )
    config.num_hidden_layers = round(config.num_hidden_layers * _SHARE_OF_LAYERS)
    # Drawing so many random numbers is slow on a CPU.
    config.attention_probs_dropout_prob = 0.0
    return open_encoder(inputs.base, config=config)
