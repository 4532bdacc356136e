"""A member of the built-in committee, and what it learns from."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from atc_core.documents import LabelScheme, digest
from atc_core.models.committee.voter import RECIPE, Voter, fit_voter
from atc_core.models.fitting import Fit
from atc_core.selection import Pool

# Of the cache. Raise it with any change to the features, learners or resampling.
VERSION = 5
SHARE_OF_POOL = 0.8


@dataclass(frozen=True)
class Member(Fit[Voter]):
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
        return partial(fit_voter, resample, self.scheme, chance.getrandbits(32))

    def load(self, model: bytes) -> Voter:
        return Voter(model, self.scheme)
