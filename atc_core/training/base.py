"""What a method is given, and what it gives the shared loop."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from atc_core.documents import LabelScheme
from atc_core.models.finetuned.manifest import TrainingOptions
from atc_core.selection import Pool


@dataclass(frozen=True)
class TrainingInput:
    """What a training needs. `options` have their defaults, and `base` holds the pretrained files."""

    pool: Pool
    scheme: LabelScheme
    options: TrainingOptions
    base: Path


class TrainingMethod[Batch](ABC):
    def __init__(self, inputs: TrainingInput) -> None:
        self.inputs = inputs

    @abstractmethod
    def start_training(self) -> list[dict[str, Any]]:
        """Switches dropout on. Returns the weights to change, as groups for torch's optimizer."""

    @abstractmethod
    def epoch(self, chance: random.Random) -> Sequence[Batch]:
        """The batches of one pass over the pool, which the loop then shuffles."""

    @abstractmethod
    def loss(self, batch: Batch) -> Any: ...

    @abstractmethod
    def save(self, folder: Path) -> None: ...
