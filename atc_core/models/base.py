"""The one interface behind which every model stands."""

import threading
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from atc_core.documents.ballots import Ballot, Vote
from atc_core.documents.document import Document
from atc_core.documents.scheme import LabelScheme
from atc_core.documents.settings import RunSettings
from atc_core.selection.pool import Pool
from atc_core.selection.rounds import Round


@dataclass(frozen=True)
class Task:
    """A document with all its rounds. `pool` never holds the document or a copy of it."""

    document: Document
    pool: Pool
    rounds: tuple[Round, ...]


class Model(ABC):
    """Making one is instant: it loads, fits and connects only when it has to vote."""

    def __init__(self, scheme: LabelScheme, settings: RunSettings, api_key: str = "") -> None:
        self.scheme = scheme
        self.settings = settings
        self.api_key = api_key

    @property
    def target(self) -> str:
        """What follows the colon in `openai:ID`."""
        return self.settings.model.partition(":")[2]

    def by_kin(self, vote: Vote) -> Vote:
        """Labels that are scored as one, such as two kinds of claim, add up their shares first."""
        shares = vote.probabilities or {}
        kin: dict[str, float] = defaultdict(float)
        for label, share in shares.items():
            kin[self.scheme.fold(label)] += share
        return Vote(max(shares, key=lambda label: (kin[self.scheme.fold(label)], shares[label])), shares)

    def prepare(self, pool: Pool) -> None:  # noqa: B027
        """Does ahead of time whatever slow work the first vote on this pool would do."""

    @abstractmethod
    def vote(self, task: Task, cancel: threading.Event) -> Iterator[Ballot]:
        """Yields one ballot a round, as each finishes, and stops soon after `cancel` is set.

        A round that fails abstains with its reason. `AtcError` means that no round could run at all.
        """
