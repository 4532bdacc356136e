"""`best`: tunes the upper layers of an encoder on whole passages, and fits the built-in models."""

import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from transformers import AutoConfig

from atc_core.documents import Example
from atc_core.models.committee.members import Member
from atc_core.models.features.hashed import Indices
from atc_core.models.finetuned.argument_network import ArgumentNetwork
from atc_core.models.finetuned.combined import member_files
from atc_core.models.finetuned.manifest import LINKS_FILE, SPANS_FILE
from atc_core.models.finetuned.passage_network import indices, open_encoder
from atc_core.models.finetuned.passages import Passage
from atc_core.models.hardware import device
from atc_core.models.links.learner import LinkModel
from atc_core.models.links.structure import candidates
from atc_core.models.links.teaching import Conventions, answers_to, taught_relations, taught_values
from atc_core.models.pretrained import SAFELY, open_tokenizer
from atc_core.models.spans import crf
from atc_core.support import AtcError
from atc_core.training.base import TrainingInput, TrainingMethod

# Those whose layers can be run one by one.
_ARCHITECTURES = ("bert", "roberta", "xlm-roberta", "camembert")
# The last layers serve the pretraining task more than ours.
_SHARE_OF_LAYERS = 5 / 6
_HEAD_LEARNING_RATE = 1e-3
_CACHE_BYTES = 2 * 2**30
# What each part's loss counts, beside that of the labels.
_SPAN_WEIGHT, _TARGET_WEIGHT, _VALUE_WEIGHT = 3.0, 0.5, 0.3


@dataclass
class _Batch:
    passage: Passage
    example: Example
    frozen_states: Any = None


class Best(TrainingMethod[_Batch]):
    def __init__(self, inputs: TrainingInput) -> None:
        super().__init__(inputs)
        self._network = ArgumentNetwork(_encoder(inputs), open_tokenizer(inputs.base), inputs.scheme)
        self._usual = Conventions.of(inputs.pool.examples, inputs.scheme)
        self._batches = [
            _Batch(passage, example)
            for example in inputs.pool.examples
            for passage in self._network.passages(example.document)
            if passage.tokens
        ]
        self._cached_bytes = 0

    def start_training(self) -> list[dict[str, Any]]:
        heads = [*self._network.head.train().parameters(), *self._network.heads.train().parameters()]
        return [
            {"params": self._network.tuned.train().parameters()},
            {"params": heads, "lr": _HEAD_LEARNING_RATE},
        ]

    def epoch(self, chance: random.Random) -> list[_Batch]:
        return self._batches

    def loss(self, batch: _Batch) -> Any:
        network, passage = self._network, batch.passage
        states = network.token_states(self._frozen_states(batch).to(device()), passage.plain_hints)
        loss = _SPAN_WEIGHT * cross_entropy(network.heads.tag(states), indices(passage.tags))
        if not passage.components:
            return loss
        components = network.head(states, passage)
        labels = np.array(
            [self.inputs.scheme.names.index(batch.example.labels[c.index]) for c in passage.components]
        )
        loss += cross_entropy(network.head.decide(components), indices(labels.tolist()))
        return loss + self._value_loss(batch, components) + self._relation_loss(batch, components, labels)

    def _value_loss(self, batch: _Batch, components: Any) -> Any:
        example, loss = batch.example, 0.0
        for rule, scores in zip(
            self.inputs.scheme.attributes, self._network.heads.of_values(components), strict=True
        ):
            values, answers = taught_values(example, rule), answers_to(rule)
            right = {
                row: answers.index(values[each.index])
                for row, each in enumerate(batch.passage.components)
                if values and example.labels[each.index] in rule.on and values[each.index] in answers
            }
            if right:
                loss += _VALUE_WEIGHT * cross_entropy(
                    scores[indices(list(right))], indices(list(right.values()))
                )
        return loss

    def _relation_loss(self, batch: _Batch, components: Any, labels: Indices) -> Any:
        """Over the relations within the passage."""
        scheme, own = self.inputs.scheme, batch.passage.components
        if (taught := taught_relations(batch.example, scheme)) is None:
            return 0.0
        size, relations = len(own), [(s - own[0].index, type_, t - own[0].index) for s, type_, t in taught]
        sources, targets = candidates(
            np.array([c.paragraph for c in own]), self._usual.reach, self._usual.crossing
        )
        of_targets, of_types = self._network.heads.of_pairs(components, sources, targets)
        rows = {pair: row for row, pair in enumerate(zip(sources.tolist(), targets.tolist(), strict=True))}
        heads = {source: source for source in range(size)} | {s: t for s, _, t in relations}
        right = {source: target for source, target in heads.items() if (source, target) in rows}
        table = of_targets.new_full((size, size), -torch.inf)
        chosen = of_targets.gather(1, indices(labels[targets].tolist())[:, None])[:, 0]
        table[indices(sources.tolist()), indices(targets.tolist())] = chosen
        loss = (
            _TARGET_WEIGHT * cross_entropy(table[indices(list(right))], indices(list(right.values())))
            if right
            else 0.0
        )
        names = [rule.name for rule in scheme.relations]
        if types := {rows[s, t]: names.index(type_) for s, type_, t in relations if (s, t) in rows}:
            loss += _VALUE_WEIGHT * cross_entropy(
                of_types[indices(list(types))], indices(list(types.values()))
            )
        return loss

    def save(self, folder: Path) -> None:
        self._network.save(folder)
        pool, scheme, seed = self.inputs.pool, self.inputs.scheme, self.inputs.options.seed
        for number, file in enumerate(member_files(folder), 1):
            file.write_bytes(Member(scheme, pool, seed, number).job()())
        (folder / SPANS_FILE).write_bytes(
            crf.fit([e.document for e in pool.examples], scheme.first_line_is_title)
        )
        (folder / LINKS_FILE).write_bytes(LinkModel.fit(pool.examples, scheme, self._usual).as_bytes())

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
