"""The committee that votes on links for `builtin`, and for every model that has no links of its own."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from atc_core.documents import Document, Example, LabelScheme, digest
from atc_core.models.fitting import Fit, fitted, resampled
from atc_core.models.links.learner import LinkModel
from atc_core.models.links.scores import LinkBallots
from atc_core.models.links.teaching import Conventions, taught_kinds
from atc_core.selection import Pool
from atc_core.support import Cancelled

# Of the cache. Raise it with any change to the features, the learner or the resampling.
VERSION = 1


def _fit(examples: Sequence[Example], scheme: LabelScheme, seed: int, number: int) -> bytes:
    teaching = [example for example in examples if taught_kinds(example, scheme)]
    resample, _ = resampled(teaching, seed, number)
    return LinkModel.fit(resample, scheme, Conventions.of(examples, scheme)).as_bytes()


@dataclass(frozen=True)
class LinkMember(Fit[LinkModel]):
    kind = "links"

    scheme: LabelScheme
    pool: Pool
    seed: int
    number: int

    @cached_property
    def key(self) -> str:
        return digest(self.kind, VERSION, self.scheme.rules_key, self.pool.key, self.seed, self.number)

    def job(self) -> Callable[[], bytes]:
        return partial(_fit, self.pool.examples, self.scheme, self.seed, self.number)

    def load(self, model: bytes) -> LinkModel:
        return LinkModel.load(model, self.scheme)


def link_committee(
    pool: Pool, scheme: LabelScheme, seed: int, size: int, cancel: threading.Event
) -> list[LinkModel]:
    members = dict(fitted([LinkMember(scheme, pool, seed, number + 1) for number in range(size)], cancel))
    if len(members) < size:
        raise Cancelled
    return [members[index] for index in range(size)]


def ballots_of(models: Sequence[LinkModel], document: Document, joint: bool) -> LinkBallots:
    """The scores of models that share their conventions."""
    voters = [model.scores(document) for model in models]
    return LinkBallots.on(document, models[0].scheme, models[0].usual, voters, joint)
