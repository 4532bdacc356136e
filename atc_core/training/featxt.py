"""`featxt`, the first paper's method: one example for each component."""

import random
from pathlib import Path
from typing import Any

import torch

from atc_core.models.finetuned.component_network import BATCH, ComponentNetwork
from atc_core.models.hardware import device
from atc_core.training.base import TrainingInput, TrainingMethod

# Texts and their labels' numbers.
_Batch = list[tuple[str, int]]


class FeaTxt(TrainingMethod[_Batch]):
    def __init__(self, inputs: TrainingInput) -> None:
        super().__init__(inputs)
        self._network = ComponentNetwork(inputs.base, inputs.scheme, inputs.options.features)
        self._examples = [
            (text, inputs.scheme.names.index(label))
            for example in inputs.pool.examples
            for text, label in zip(self._network.texts(example.document), example.labels, strict=True)
        ]

    def start_training(self) -> list[dict[str, Any]]:
        return [{"params": self._network.classifier.train().parameters()}]

    def epoch(self, chance: random.Random) -> list[_Batch]:
        # Texts of about one length need little padding.
        ordered = sorted(self._examples, key=lambda example: len(example[0]) * chance.uniform(0.9, 1.1))
        return [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]

    def loss(self, batch: _Batch) -> Any:
        texts, labels = zip(*batch, strict=True)
        logits = self._network.logits(texts)
        return torch.nn.functional.cross_entropy(logits, torch.tensor(labels, device=device()))

    def save(self, folder: Path) -> None:
        self._network.save(folder)
