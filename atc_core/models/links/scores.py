"""What models make of one document's links. It is stored with the votes, so a correction needs no model."""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from atc_core.documents import Document, LabelScheme
from atc_core.documents.questions import RELATIONS
from atc_core.models.links.teaching import Conventions
from atc_core.models.optimizing import Numbers
from atc_core.models.patterns import paragraphs_of


@dataclass(frozen=True)
class Table:
    """An array of half-precision numbers, in a form that JSON can hold."""

    shape: tuple[int, ...]
    content: str

    @classmethod
    def of(cls, numbers: Any) -> Table:
        return cls(numbers.shape, b64encode(numbers.astype("<f2").tobytes()).decode())

    @property
    def numbers(self) -> Numbers:
        return np.frombuffer(b64decode(self.content), "<f2").reshape(self.shape).astype(float)


@dataclass(frozen=True)
class LinkScores:
    """One voter's scores. A kind that it has not learned is missing."""

    # The weights of the features in `Structure`.
    structure: Table
    # By `candidates`' pair: a score for each label that the target may have, and one for each type.
    targets: Table | None
    types: Table | None
    # By attribute, then by component and answer.
    values: dict[str, Table]

    @property
    def kinds(self) -> set[str]:
        return {*self.values, *[RELATIONS] * bool(self.targets)}


@dataclass(frozen=True)
class LinkBallots:
    """All voters' scores, with the pool's conventions as they bear on the document."""

    voters: tuple[LinkScores, ...]
    # Whether the labels' votes are from the same voters, and may be decoded with their links.
    joint: bool
    reach: int
    crossing: bool
    dependent: tuple[str, ...]
    # For each paragraph, how many spans it has, and its part's patterns.
    sizes: tuple[int, ...]
    patterns: Table

    @classmethod
    def on(
        cls,
        document: Document,
        scheme: LabelScheme,
        usual: Conventions,
        voters: Sequence[LinkScores],
        joint: bool,
    ) -> LinkBallots:
        sizes, parts = paragraphs_of(document, scheme)
        patterns = Table.of(np.array(usual.patterns)[parts])
        return cls(
            tuple(voters), joint, usual.reach, usual.crossing, tuple(usual.dependent), tuple(sizes), patterns
        )

    @cached_property
    def kinds(self) -> frozenset[str]:
        """The kinds of link that can be suggested."""
        return frozenset(kind for voter in self.voters for kind in voter.kinds)

    @property
    def paragraphs(self) -> Any:
        """For each span, the number of its paragraph."""
        return np.arange(len(self.sizes)).repeat(self.sizes)
