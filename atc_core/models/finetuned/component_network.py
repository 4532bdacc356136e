"""A model trained by `featxt`: an encoder that classifies one component at a time."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification

from atc_core.documents import Document, LabelScheme
from atc_core.models.finetuned.feature_text import component_texts
from atc_core.models.finetuned.manifest import ModelManifest
from atc_core.models.hardware import device, mixed_precision
from atc_core.models.pretrained import open_network, open_tokenizer

BATCH = 16


class ComponentNetwork:
    """A classifier of components. `folder` holds a pretrained encoder, or a trained classifier."""

    def __init__(self, folder: Path, scheme: LabelScheme, features: bool) -> None:
        self.scheme = scheme
        self.features = features
        self.tokenizer = open_tokenizer(folder)
        self.classifier = open_network(
            AutoModelForSequenceClassification,
            folder,
            id2label=dict(enumerate(scheme.names)),
            label2id={name: number for number, name in enumerate(scheme.names)},
            # The encoder may come with a head for other labels.
            ignore_mismatched_sizes=True,
            dtype=torch.float32,
        ).to(device())

    @classmethod
    def load(cls, folder: Path, manifest: ModelManifest) -> ComponentNetwork:
        return cls(folder, manifest.scheme, manifest.options.features)

    def save(self, folder: Path) -> None:
        self.classifier.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def texts(self, document: Document) -> list[str]:
        return component_texts(document, self.scheme, self.features)

    def logits(self, texts: Sequence[str]) -> Any:
        inputs = self.tokenizer(list(texts), padding=True, truncation=True, return_tensors="pt")
        with mixed_precision():
            return self.classifier(**inputs.to(device())).logits.float()

    def probabilities(self, document: Document) -> list[list[float]]:
        texts = self.texts(document)
        with torch.inference_mode():
            logits = [self.logits(texts[start : start + BATCH]) for start in range(0, len(texts), BATCH)]
        return [row for rows in logits for row in rows.softmax(1).tolist()]
