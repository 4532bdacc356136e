"""Scoring predicted labels against gold ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from atc_core.documents.annotations import AnnotatedText
from atc_core.documents.scheme import LabelScheme


@dataclass(frozen=True)
class LabelScore:
    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True)
class Scores:
    macro_f1: float
    accuracy: float
    components: int
    abstentions: int
    labels: dict[str, LabelScore]


def score(gold: Sequence[str], predicted: Sequence[str | None], scheme: LabelScheme) -> Scores:
    """The average runs over all the scheme's labels, and an abstention is wrong."""
    from sklearn.metrics import accuracy_score, precision_recall_fscore_support

    names = list(dict.fromkeys(scheme.fold(name) for name in scheme.names))
    truth = [scheme.fold(label) for label in gold]
    answers = [scheme.fold(label) if label else "" for label in predicted]
    columns = precision_recall_fscore_support(truth, answers, labels=names, zero_division=0)
    labels = {
        name: LabelScore(float(precision), float(recall), float(f1), int(support))
        for name, precision, recall, f1, support in zip(names, *columns, strict=True)
    }
    macro_f1 = float(columns[2].mean())
    return Scores(macro_f1, float(accuracy_score(truth, answers)), len(truth), answers.count(""), labels)


@dataclass(frozen=True)
class SpanScores:
    """Micro F1. A span counts only if both its edges are right."""

    exact_span_f1: float
    typed_span_f1: float


def score_spans(
    gold: Sequence[AnnotatedText], found: Sequence[AnnotatedText], scheme: LabelScheme
) -> SpanScores:
    """The two lists have the same texts in the same order."""

    def f1(typed: bool) -> float:
        first, second = (
            Counter(
                (number, component.span.extent, typed and component.label and scheme.fold(component.label))
                for number, annotated in enumerate(documents)
                for component in annotated.components
            )
            for documents in (gold, found)
        )
        return 2 * (first & second).total() / max(1, first.total() + second.total())

    return SpanScores(f1(typed=False), f1(typed=True))
