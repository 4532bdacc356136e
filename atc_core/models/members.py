"""A member of the built-in committee: what it learns from, and how."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from atc_core.documents.document import digest
from atc_core.documents.scheme import LabelScheme
from atc_core.models.crf import Crf, Recipe, fit
from atc_core.models.features import Emphasis
from atc_core.models.fitting import Fit
from atc_core.selection.pool import Pool

# Raise this with any change to the features, states or resampling, or stored members will be misread.
VERSION = 3
RECIPE = Recipe(
    Emphasis(place=1, size=1, overlap=1, context=0.8, content=0.5), l2=2, iterations=50, detailed=True
)
SHARE_OF_POOL = 0.8


@dataclass(frozen=True)
class Member(Fit[Crf]):
    kind = "committee"

    scheme: LabelScheme
    pool: Pool
    seed: int
    number: int

    @cached_property
    def key(self) -> str:
        # Not the whole scheme: a new colour or definition is no reason to fit again.
        scheme = self.scheme.names, self.scheme.first_line_is_title
        return digest(VERSION, repr(RECIPE), scheme, self.pool.key, self.seed, self.number)

    def job(self) -> Callable[[], bytes]:
        chance = random.Random(f"member {self.seed} {self.number}")
        resample = chance.sample(self.pool.examples, max(1, int(len(self.pool) * SHARE_OF_POOL)))
        return partial(fit, resample, self.scheme, RECIPE)

    def load(self, model: bytes) -> Crf:
        return Crf(model, self.scheme, RECIPE)
