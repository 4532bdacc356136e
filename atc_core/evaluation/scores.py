"""Scoring outcomes. The label set is the scheme's, and an abstention is wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

from atc_core.documents import LabelScheme
from atc_core.evaluation.records import Outcome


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
    # Rows are gold labels and columns predicted ones. The last of each is for no label.
    confusion: list[list[int]]


@dataclass(frozen=True)
class SpanScores:
    """Micro F1. A span counts only if both its edges are right."""

    exact_span_f1: float
    typed_span_f1: float


def scored_labels(scheme: LabelScheme) -> list[str]:
    return list(dict.fromkeys(map(scheme.fold, scheme.names)))


def folded(outcome: Outcome, scheme: LabelScheme) -> tuple[str, str]:
    """The gold and the predicted label as they are scored; empty for none."""
    gold, predicted = (scheme.fold(label) if label else "" for label in (outcome.gold, outcome.predicted))
    return gold, predicted


def score(outcomes: Sequence[Outcome], scheme: LabelScheme) -> Scores:
    from sklearn.metrics import accuracy_score, confusion_matrix, precision_recall_fscore_support

    names = scored_labels(scheme)
    truth, answers = zip(*(folded(outcome, scheme) for outcome in outcomes), strict=True)
    columns = precision_recall_fscore_support(truth, answers, labels=names, average=None, zero_division=0)
    labels = {
        name: LabelScore(float(precision), float(recall), float(f1), int(support))
        for name, precision, recall, f1, support in zip(names, *columns, strict=True)
    }
    return Scores(
        macro_f1=float(columns[2].mean()),
        accuracy=float(accuracy_score(truth, answers)),
        components=len(truth) - truth.count(""),
        abstentions=answers.count(""),
        labels=labels,
        confusion=confusion_matrix(truth, answers, labels=[*names, ""]).tolist(),
    )


def span_counts(outcomes: Sequence[Outcome], scheme: LabelScheme) -> tuple[int, int, int]:
    """Gold and found spans together, the matching pairs, and those whose types match too."""
    pairs = [folded(outcome, scheme) for outcome in outcomes]
    spans = sum(bool(gold) + bool(predicted) for gold, predicted in pairs)
    return spans, sum(all(pair) for pair in pairs), sum(gold == predicted != "" for gold, predicted in pairs)


def score_spans(outcomes: Sequence[Outcome], scheme: LabelScheme) -> SpanScores:
    spans, exact, typed = span_counts(outcomes, scheme)
    return SpanScores(2 * exact / spans, 2 * typed / spans)
