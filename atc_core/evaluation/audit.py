"""Finding labels that are likely to be wrong, by predicting each document without it."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from atc_core.documents.ballots import Suggestion
from atc_core.documents.document import Example
from atc_core.documents.scheme import LabelScheme
from atc_core.documents.settings import RunSettings
from atc_core.pipeline.predictor import Predictor
from atc_core.selection.pool import Pool, fold_of
from atc_core.support.errors import AtcError


@dataclass(frozen=True)
class Finding:
    """`example` and `component` are indexes; `belief` is the probability of the label that it has."""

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
    predictor = Predictor(Pool(examples), scheme, RunSettings())
    for number in sorted(range(len(examples)), key=lambda number: fold_of(examples[number].document)):
        result = predictor.vote(examples[number].document, cancel)
        findings = []
        for index, (label, suggestion) in enumerate(
            zip(examples[number].labels, result.suggestions, strict=True)
        ):
            belief = fmean(
                (ballot.votes[index].probabilities or {}).get(label, 0) for ballot in result.ballots
            )
            findings += [Finding(number, index, suggestion, belief)] if suggestion else []
        yield findings
