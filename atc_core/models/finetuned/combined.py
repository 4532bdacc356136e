"""A model trained by `best`: in every part, the network's view is combined with that of a built-in model."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from atc_core.documents import Document
from atc_core.models.committee.joint import JointVoter
from atc_core.models.committee.voter import Voter
from atc_core.models.finetuned.argument_network import ArgumentNetwork
from atc_core.models.finetuned.manifest import LINKS_FILE, SPANS_FILE, ModelManifest, from_another_version
from atc_core.models.finetuned.passage_network import PassageNetwork
from atc_core.models.links.learner import LinkModel
from atc_core.models.links.scores import LinkBallots, LinkScores, Table
from atc_core.models.links.structure import candidates
from atc_core.models.optimizing import Numbers
from atc_core.models.spans.crf import Opinion, SpanCrf
from atc_core.models.spans.finder import SpanFinder
from atc_core.models.spans.text import Paragraph

# By the version of the features that its members read. A trained folder cannot be fitted again, so a
# change to the features adds a version here, and keeps the code of the earlier ones.
VOTERS = {5: Voter, 6: JointVoter}
MEMBERS = 5
# The weights of the network and of the built-in model, in spans and in links.
SPAN_POWERS = 0.25, 0.6
LINK_WEIGHTS = 0.5, 0.6
# The committee rounds its probabilities, and a zero would be a veto.
_LEAST = 1e-5


def member_files(folder: Path, version: int = max(VOTERS)) -> list[Path]:
    return [folder / f"committee-v{version}-{number}.npz" for number in range(1, MEMBERS + 1)]


def open_combined(folder: Path, manifest: ModelManifest) -> Labeller:
    return (ArgumentReader if SPANS_FILE in manifest.checksums else Labeller)(folder, manifest)


class Labeller:
    """It gives labels, which is all that a folder of 0.2.0 can."""

    network_class = PassageNetwork
    network_weight = 0.5

    def __init__(self, folder: Path, manifest: ModelManifest) -> None:
        stored = [
            version for version in VOTERS if member_files(folder, version)[0].name in manifest.checksums
        ]
        if not stored:
            raise from_another_version(folder)
        voter, files = VOTERS[stored[0]], member_files(folder, stored[0])
        self._members = [voter(file.read_bytes(), manifest.scheme) for file in files]
        self._network = self.network_class.load(folder, manifest.scheme)
        self._scheme = manifest.scheme

    def probabilities(self, document: Document) -> list[list[float]]:
        by_committee = np.mean([member.probabilities(document).round(6) for member in self._members], axis=0)
        by_network = np.array(self._network.probabilities(document))
        product = by_network**self.network_weight * (by_committee + _LEAST) ** (1 - self.network_weight)
        shares: list[list[float]] = (product / product.sum(axis=1, keepdims=True)).tolist()
        return shares


class ArgumentReader(Labeller):
    """It finds spans and scores links too."""

    network_class = ArgumentNetwork
    # The epochs that spans need leave the network too sure of its labels.
    network_weight = 0.3
    _network: ArgumentNetwork

    def __init__(self, folder: Path, manifest: ModelManifest) -> None:
        super().__init__(folder, manifest)
        self._spans = SpanCrf.load((folder / SPANS_FILE).read_bytes())
        self._links = LinkModel.load((folder / LINKS_FILE).read_bytes(), manifest.scheme)

    def span_finder(self, plain: Document) -> SpanFinder:
        ends, tags = self._network.tagged(plain)

        def opinion(paragraph: Paragraph) -> Opinion:
            first_tokens = ends.searchsorted([start for start, _ in paragraph.ranges], "right")
            return Opinion(tags[first_tokens.clip(max=len(tags) - 1)], *SPAN_POWERS)

        return SpanFinder(self._spans, self._scheme.first_line_is_title, opinion if len(tags) else None)

    def score_links(self, document: Document) -> LinkBallots:
        own, usual = self._links.scores(document), self._links.usual
        ballots = LinkBallots.on(document, self._scheme, usual, [own], joint=True)
        theirs = self._network.link_opinion(
            document, *candidates(ballots.paragraphs, usual.reach, usual.crossing)
        )

        def mixed(by_network: Numbers | float, built_in: Table) -> Table:
            return Table.of(LINK_WEIGHTS[0] * by_network + LINK_WEIGHTS[1] * built_in.numbers)

        values = zip(self._scheme.attributes, theirs.values, strict=True)
        scores = LinkScores(
            mixed(0, own.structure),
            own.targets and mixed(theirs.targets, own.targets),
            own.types and mixed(theirs.types, own.types),
            {rule.name: mixed(its, own.values[rule.name]) for rule, its in values if rule.name in own.values},
        )
        return replace(ballots, voters=(scores,))
