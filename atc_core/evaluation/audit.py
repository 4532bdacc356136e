"""Finding labels and links that are likely to be wrong, by predicting each document without it."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from atc_core.documents import Example, LabelScheme, Question, Suggestion
from atc_core.documents.annotations import as_annotated
from atc_core.documents.editing.draft import Draft
from atc_core.documents.questions import NONE, retargeted, split_answer
from atc_core.models.links.teaching import taught_kinds
from atc_core.pipeline import Predictor, advise
from atc_core.pipeline.advice import Candidate
from atc_core.selection import Pool
from atc_core.selection.pool import fold_of
from atc_core.support import AtcError


@dataclass(frozen=True)
class Finding:
    """A suggestion beside an example's own answers, whose probability is `belief`.

    Answers name a relation's target by its number in the text, from 1.
    """

    example: int
    question: Question[int]
    given: tuple[str, ...]
    suggestion: Suggestion
    belief: float

    @property
    def disagrees(self) -> bool:
        return self.suggestion.label not in self.given


def audit(
    examples: Sequence[Example],
    scheme: LabelScheme,
    cancel: threading.Event | None = None,
    links: bool = False,
) -> Iterator[list[Finding]]:
    """Yields each document's findings: one for each label and, with `links`, each link that it teaches."""
    if len({example.document.fingerprint for example in examples}) < 2:
        raise AtcError("An audit needs at least two labelled documents, and works best with fifty or more.")
    predictor = Predictor(Pool(examples), scheme, links=links)
    for number in sorted(range(len(examples)), key=lambda number: fold_of(examples[number].document)):
        example = examples[number]
        draft, kinds = Draft(as_annotated(example), scheme, afresh=False), taught_kinds(example, scheme)
        advice, lines = advise(draft, predictor.vote(example.document, cancel), links), draft.lines()
        numbers = {key: str(index + 1) for index, key in enumerate(draft.components)}
        findings = []
        for question, suggestion in advice.suggestions.items():
            index = int(numbers[question.component]) - 1
            if question.kind == "label":
                given = [example.labels[index]]
                belief = fmean((vote.probabilities or {}).get(given[0], 0) for vote in advice.votes[question])
            elif question.link_kind in kinds and scheme.may_have(example.labels[index], question.link_kind):
                given = list(lines.get(question, [NONE]))
                belief = max(_belief(answer, suggestion, advice.candidates.get(question)) for answer in given)
            else:
                continue
            answers = tuple(retargeted(answer, numbers) or answer for answer in given)
            asked = Question(index, question.kind, question.attribute)
            findings.append(
                Finding(number, asked, answers, suggestion.with_targets(numbers) or suggestion, belief)
            )
        yield findings


def _belief(answer: str, suggestion: Suggestion, candidates: Sequence[Candidate] | None) -> float:
    """The probability of an answer about a link or, where that is not at hand, the most that it can be."""
    if answer == suggestion.label:
        return suggestion.confidence
    by_target = {split_answer(each.answer)[1]: each.probability for each in candidates or ()}
    return min(1 - suggestion.confidence, by_target.get(split_answer(answer)[1], 0) if candidates else 1)
