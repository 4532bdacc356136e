"""A model trained by `best`: the passage network's probabilities times those of the built-in committee."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from atc_core.documents.document import Document
from atc_core.documents.scheme import LabelScheme
from atc_core.models.committee import members
from atc_core.models.finetuned.manifest import ModelManifest, from_another_version
from atc_core.models.finetuned.passage_network import PassageNetwork
from atc_core.selection.pool import Pool

MEMBERS = 5
NETWORK_WEIGHT = 0.5
# The committee rounds its probabilities, and a zero would be a veto.
_LEAST = 1e-5


def committee(
    folder: Path, scheme: LabelScheme, pool: Pool, seed: int
) -> Iterator[tuple[members.Member, Path]]:
    """Each member and its file. Members of another version read other features, so it is in the name."""
    for number in range(1, MEMBERS + 1):
        file = folder / f"committee-v{members.VERSION}-{number}.npz"
        yield members.Member(scheme, pool, seed, number), file


class Combined:
    def __init__(self, folder: Path, manifest: ModelManifest) -> None:
        stored = list(committee(folder, manifest.scheme, Pool(), manifest.options.seed))
        if any(file.name not in manifest.checksums for _, file in stored):
            raise from_another_version(folder)
        self._members = [member.load(file.read_bytes()) for member, file in stored]
        self._network = PassageNetwork.load(folder, manifest.scheme)
        self._labels = manifest.scheme.names

    def probabilities(self, document: Document) -> list[list[float]]:
        by_member = [
            [[(vote.probabilities or {})[label] for label in self._labels] for vote in member.votes(document)]
            for member in self._members
        ]
        by_committee = np.mean(by_member, axis=0) + _LEAST
        by_network = np.array(self._network.probabilities(document))
        product = by_network**NETWORK_WEIGHT * by_committee ** (1 - NETWORK_WEIGHT)
        shares: list[list[float]] = (product / product.sum(axis=1, keepdims=True)).tolist()
        return shares
