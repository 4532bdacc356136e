"""A model trained by `best`: the passage network's probabilities times those of the built-in committee."""

from pathlib import Path

import numpy as np

from atc_core.documents import Document
from atc_core.models.committee.voter import Voter
from atc_core.models.finetuned.manifest import ModelManifest, from_another_version
from atc_core.models.finetuned.passage_network import PassageNetwork

# By the version of the features that its members read. A trained folder cannot be fitted again, so a
# change to the features adds a version here, and keeps the code of the earlier ones.
VOTERS = {5: Voter}
MEMBERS = 5
NETWORK_WEIGHT = 0.5
# The committee rounds its probabilities, and a zero would be a veto.
_LEAST = 1e-5


def member_files(folder: Path, version: int = max(VOTERS)) -> list[Path]:
    return [folder / f"committee-v{version}-{number}.npz" for number in range(1, MEMBERS + 1)]


class Combined:
    def __init__(self, folder: Path, manifest: ModelManifest) -> None:
        stored = [
            version for version in VOTERS if member_files(folder, version)[0].name in manifest.checksums
        ]
        if not stored:
            raise from_another_version(folder)
        voter, files = VOTERS[stored[0]], member_files(folder, stored[0])
        self._members = [voter(file.read_bytes(), manifest.scheme) for file in files]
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
