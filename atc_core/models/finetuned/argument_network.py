"""The network of `best`: on one encoder, it finds spans and gives their labels, attributes and relations."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import nn

from atc_core.documents import Document, LabelScheme
from atc_core.documents.layout import body_of
from atc_core.models.features.hashed import Indices
from atc_core.models.finetuned.passage_network import HEAD_WIDTH, PassageNetwork, indices
from atc_core.models.finetuned.passages import Passage
from atc_core.models.hardware import device
from atc_core.models.links.teaching import answers_to
from atc_core.models.optimizing import Numbers

HEADS_FILE = "argument-heads.safetensors"
_FARTHEST = 8


class ArgumentHeads(nn.Module):  # type: ignore[misc]
    """The layers for spans and links."""

    def __init__(self, width: int, scheme: LabelScheme) -> None:
        super().__init__()
        self.labels = len(scheme.labels)
        self.values = [len(answers_to(rule)) for rule in scheme.attributes]
        self.tag = nn.Sequential(nn.Dropout(0.1), nn.Linear(width, 3))
        self.source, self.target = (nn.Linear(2 * HEAD_WIDTH, HEAD_WIDTH) for _ in range(2))
        self.distance = nn.Embedding(2 * _FARTHEST + 1, HEAD_WIDTH)
        nn.init.normal_(self.distance.weight, std=0.5)
        self.pair = nn.Sequential(
            nn.GELU(), nn.Dropout(0.1), nn.Linear(2 * HEAD_WIDTH, self.labels + len(scheme.relations))
        )
        self.value = nn.Linear(2 * HEAD_WIDTH, max(1, sum(self.values)))

    def of_pairs(self, components: Any, sources: Indices, targets: Indices) -> tuple[Any, Any]:
        """For each pair, a score for each label that its target may have, and one for each type."""
        own = self.source(components)[indices(sources.tolist())]
        theirs = self.target(components)[indices(targets.tolist())]
        distance = self.distance(
            indices(((targets - sources).clip(-_FARTHEST, _FARTHEST) + _FARTHEST).tolist())
        )
        scores = self.pair(torch.cat([own + theirs + distance, own * theirs], 1))
        return scores[:, : self.labels], scores[:, self.labels :]

    def of_values(self, components: Any) -> Sequence[Any]:
        """For each of the scheme's attributes, a score for each component and answer."""
        return self.value(components).split(self.values, 1) if self.values else []


@dataclass(frozen=True)
class LinkOpinion:
    """The network's part of a `LinkScores`."""

    targets: Numbers
    types: Numbers
    values: list[Numbers]


class ArgumentNetwork(PassageNetwork):
    def __init__(self, encoder: Any, tokenizer: Any, scheme: LabelScheme) -> None:
        super().__init__(encoder, tokenizer, scheme)
        self.heads = ArgumentHeads(encoder.config.hidden_size, scheme).to(device()).eval()
        # A text is read once, however often its spans change.
        self._read = lru_cache(maxsize=16)(self._token_states)
        self.tagged = lru_cache(maxsize=8)(self._tagged)

    @classmethod
    def load(cls, folder: Path, scheme: LabelScheme) -> Self:
        network = super().load(folder, scheme)
        network.heads.load_state_dict(load_file(folder / HEADS_FILE))
        return network

    def save(self, folder: Path) -> None:
        super().save(folder)
        save_file({name: value.cpu() for name, value in self.heads.state_dict().items()}, folder / HEADS_FILE)

    def _token_states(self, tokens: tuple[int, ...], hints: tuple[int, ...]) -> Any:
        return self.token_states(self.frozen_states(Passage(list(tokens), [], [], [])), hints)

    def _components(self, document: Document) -> Any:
        passages = (passage for passage in self.passages(document) if passage.components)
        return torch.cat([self.head(self._read(tuple(p.tokens), tuple(p.plain_hints)), p) for p in passages])

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def _tagged(self, plain: Document) -> tuple[Indices, Numbers]:
        """Each token's end in the text, and the log probabilities of its `Passage.tags`."""
        passages = self.passages(plain)
        rewriting = body_of(plain, self.scheme.first_line_is_title).rewriting
        ends = [rewriting.to_original(end, is_end=True) for p in passages for _, end in p.offsets]
        scores = torch.cat(
            [self.heads.tag(self._read(tuple(p.tokens), tuple(p.plain_hints))) for p in passages]
        )
        return np.array(ends), _numbers(scores.log_softmax(1))

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def probabilities(self, document: Document) -> list[list[float]]:
        rows: list[list[float]] = self.head.decide(self._components(document)).softmax(1).tolist()
        return rows

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def link_opinion(self, document: Document, sources: Indices, targets: Indices) -> LinkOpinion:
        components = self._components(document)
        of_targets, of_types = map(_numbers, self.heads.of_pairs(components, sources, targets))
        return LinkOpinion(of_targets, of_types, list(map(_numbers, self.heads.of_values(components))))


def _numbers(tensor: Any) -> Numbers:
    numbers: Numbers = tensor.cpu().double().numpy()
    return numbers
