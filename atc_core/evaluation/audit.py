"""Finding labels that are likely to be wrong, by predicting each document without it."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from atc_core.documents import Example, LabelScheme, Suggestion
from atc_core.pipeline import Predictor
from atc_core.selection import Pool
from atc_core.selection.pool import fold_of
from atc_core.support import AtcError


@dataclass(frozen=True)
class Finding:
    """A suggestion for a component, given by indexes. `belief` is the probability of its own label."""

    example: int
    component: int
    suggestion: Suggestion
    belief: float


def audit(
    examples: Sequence[Example], scheme: LabelScheme, cancel: threading.Event | None = None
) -> Iterator[list[Finding]]:
    """Yields each document's findings, one for each of its components."""
    if len({example.document.fingerprint for example in examples}) < 2:
        raise AtcError("An audit needs at least two labelled documents, and works best with fifty or more.")
    predictor = Predictor(Pool(examples), scheme)
    for number in sorted(range(len(examples)), key=lambda number: fold_of(examples[number].document)):
        result = predictor.vote(examples[number].document, cancel)
        findings = []
        for index, suggestion in enumerate(result.suggestions):
            label, votes = examples[number].labels[index], [ballot.votes[index] for ballot in result.ballots]
            belief = fmean((vote.probabilities or {}).get(label, 0) for vote in votes)
            findings += [Finding(number, index, suggestion, belief)] if suggestion else []
        yield findings
