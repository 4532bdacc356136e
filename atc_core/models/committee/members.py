"""A member of the built-in committee, and what it learns from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from atc_core.documents import LabelScheme, digest
from atc_core.models.committee.joint import JointVoter, fit_joint_voter
from atc_core.models.committee.voter import RECIPE
from atc_core.models.fitting import Fit, resampled
from atc_core.selection import Pool

# Of the cache. Raise it with any change to the features, learners or resampling.
VERSION = 6


@dataclass(frozen=True)
class Member(Fit[JointVoter]):
    kind = "committee"

    scheme: LabelScheme
    pool: Pool
    seed: int
    number: int

    @cached_property
    def key(self) -> str:
        return digest(VERSION, repr(RECIPE), self.scheme.rules_key, self.pool.key, self.seed, self.number)

    def job(self) -> Callable[[], bytes]:
        resample, seed = resampled(self.pool.examples, self.seed, self.number)
        return partial(fit_joint_voter, resample, self.scheme, seed)

    def load(self, model: bytes) -> JointVoter:
        return JointVoter(model, self.scheme)
