"""The neural half of `best`: an encoder reads a passage, and an LSTM the components of each paragraph."""

from collections.abc import Sequence
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_file, save_file
from torch import nn
from transformers import AutoModel

from atc_core.documents import Document, LabelScheme
from atc_core.documents.layout import body_of
from atc_core.models.finetuned.passages import HINTS, Passage, cut_passages
from atc_core.models.hardware import device, fast_dtype, mixed_precision
from atc_core.models.pretrained import open_network, open_tokenizer

_HEAD_FILE = "head.safetensors"
_TUNED_LAYERS = 4
HEAD_WIDTH = 256


def open_encoder(folder: Path, **settings: object) -> Any:
    # On passages this short, plain attention trains faster than a CPU's fused kernel.
    plain = {"attn_implementation": "eager", "add_pooling_layer": False, "dtype": torch.float32}
    return open_network(AutoModel, folder, **plain, **settings)


class Head(nn.Module):  # type: ignore[misc]
    """The layers that are not pretrained."""

    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        self.token_hints = nn.Embedding(HINTS, width)
        self.component_hints = nn.Embedding(HINTS, HEAD_WIDTH)
        # At first, the encoder's upper layers get just what they were pretrained on.
        nn.init.zeros_(self.token_hints.weight)
        nn.init.normal_(self.component_hints.weight, std=0.3)
        self.narrow = nn.Linear(2 * width, HEAD_WIDTH)
        self.paragraph = nn.LSTM(HEAD_WIDTH, HEAD_WIDTH // 2, bidirectional=True)
        self.decide = nn.Linear(2 * HEAD_WIDTH, labels)
        self.dropout = nn.Dropout(0.1)

    def forward(self, states: Any, passage: Passage) -> Any:
        """A row for each component: what it says by itself, and in the company of its paragraph."""
        components = passage.components
        words = _means(states, [component.words for component in components])
        lead_ins = _means(states, [component.lead_in for component in components])
        alone = nn.functional.gelu(self.narrow(self.dropout(torch.cat([words, lead_ins], 1))))
        alone = alone + self.component_hints(indices([component.hint for component in components]))
        sizes = [len(list(group)) for _, group in groupby(components, lambda component: component.paragraph)]
        in_company = torch.cat([self.paragraph(paragraph)[0] for paragraph in alone.split(sizes)])
        return self.dropout(torch.cat([alone, in_company], 1))


class PassageNetwork(nn.Module):  # type: ignore[misc]
    """An encoder and its head. The lower layers are frozen, so training runs them once a passage."""

    def __init__(self, encoder: Any, tokenizer: Any, scheme: LabelScheme) -> None:
        super().__init__()
        self.scheme = scheme
        self.tokenizer = tokenizer
        self.encoder = encoder.requires_grad_(False).to(fast_dtype())
        self.tuned.float().requires_grad_(True)
        self.head = Head(encoder.config.hidden_size, len(scheme.names))
        self.to(device()).eval()

    @classmethod
    def load(cls, folder: Path, scheme: LabelScheme) -> Self:
        network = cls(open_encoder(folder), open_tokenizer(folder), scheme)
        network.head.load_state_dict(load_file(folder / _HEAD_FILE))
        return network

    def save(self, folder: Path) -> None:
        self.encoder.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        save_file({name: value.cpu() for name, value in self.head.state_dict().items()}, folder / _HEAD_FILE)

    @property
    def tuned(self) -> Any:
        return self.encoder.encoder.layer[-_TUNED_LAYERS:]

    def passages(self, document: Document) -> list[Passage]:
        body = body_of(document, self.scheme.first_line_is_title)
        found = self.tokenizer(body.document.text, add_special_tokens=False, return_offsets_mapping=True)
        room = self.tokenizer.model_max_length - 2
        return cut_passages(body, found["input_ids"], found["offset_mapping"], room)

    def frozen_states(self, passage: Passage) -> Any:
        tokens = [self.tokenizer.cls_token_id, *passage.tokens, self.tokenizer.sep_token_id]
        states = self.encoder.embeddings(input_ids=indices(tokens)[None])
        for layer in self.encoder.encoder.layer[:-_TUNED_LAYERS]:
            states = layer(states)
        return states

    def token_states(self, frozen_states: Any, hints: Sequence[int]) -> Any:
        states = frozen_states + self.head.token_hints(indices([0, *hints, 0]))
        with mixed_precision():
            for layer in self.tuned:
                states = layer(states)
        return states[0, 1:-1].float()

    def probabilities(self, document: Document) -> list[list[float]]:
        with torch.inference_mode():
            logits = [
                self.head.decide(self.head(self.token_states(self.frozen_states(p), p.hints), p))
                for p in self.passages(document)
                if p.components
            ]
        return [row for rows in logits for row in rows.softmax(1).tolist()]


def indices(numbers: Sequence[int]) -> Any:
    return torch.tensor(numbers, dtype=torch.long, device=device())


def _means(states: Any, groups: Sequence[Sequence[int]]) -> Any:
    """The mean state of each group of tokens, which is zero for an empty group."""
    starts = [0, *accumulate(map(len, groups[:-1]))]
    positions = [position for group in groups for position in group]
    return nn.functional.embedding_bag(indices(positions), states, indices(starts), mode="mean")
