"""One evaluation as it is stored: what came out, and everything needed to repeat it."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from atc_core.documents import LabelScheme, RunSettings, Usage, digest
from atc_core.support import counted

# By kind of link, then by type or value: how many are right, and how many are gold or predicted.
LinkCounts = dict[str, dict[str, tuple[int, int]]]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Outcome(_Frozen):
    """One component. `gold` is None for a spurious span, and `predicted` for a missed one or no vote."""

    text: str
    gold: str | None
    predicted: str | None
    confidence: float = 0


class ScoredDocument(_Frozen):
    name: str
    # Changes with its text, spans or labels.
    key: str
    outcomes: tuple[Outcome, ...]
    # Of its text, for the record of who has seen which labels.
    fingerprint: str = ""
    edits: dict[str, int] = {}
    # Each for the kinds that the document scores and the model suggests.
    links: LinkCounts = {}
    links_given_labels: LinkCounts = {}


class Recipe(_Frozen):
    """All that decides a run. Equal recipes give equal results, if the model is deterministic."""

    settings: RunSettings
    scheme: LabelScheme
    cross_validated: bool
    find_spans: bool
    links: bool = False
    # The name and key of each document.
    test_set: tuple[tuple[str, str], ...]
    pool: tuple[tuple[str, str], ...]
    # The user's own prompt templates, and the files of a trained model.
    sources: dict[str, str]
    version: str

    @property
    def key(self) -> str:
        return digest(self.model_dump(mode="json"))


class Evaluation(_Frozen):
    # Raise it with any change that the earlier records cannot be read under, and convert them on reading.
    format: Literal[1] = 1
    recipe: Recipe
    documents: tuple[ScoredDocument, ...]
    left_out: int
    usage: Usage
    seconds: float
    finished: datetime
    # Why rounds abstained.
    reasons: tuple[str, ...] = ()
    # The documents for which a request got no reply. None in a run that did not count them.
    unanswered: int | None = None

    @property
    def incomplete(self) -> str:
        """Why the score says little about the model. Empty if every request got a reply."""
        if self.unanswered is None:
            return "INCOMPLETE: some rounds gave no vote" if self.reasons else ""
        total = counted(len(self.documents), "document")
        return f"INCOMPLETE: requests failed for {self.unanswered:,} of {total}" if self.unanswered else ""

    @property
    def outcomes(self) -> list[Outcome]:
        return [outcome for document in self.documents for outcome in document.outcomes]
