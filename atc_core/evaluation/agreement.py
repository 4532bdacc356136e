"""How far annotators agree: on the types of spans that they share, and on the spans themselves."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import isfinite
from statistics import fmean

from atc_core.documents.annotations import AnnotatedText, Component
from atc_core.documents.document import Span
from atc_core.documents.scheme import LabelScheme
from atc_core.support.errors import AtcError

# One span's labels, by annotator.
Ratings = dict[str, str]


@dataclass(frozen=True)
class Coefficients:
    """None where a coefficient is undefined, as when everybody always chose the same label."""

    cohen_kappa: float | None
    fleiss_kappa: float | None
    krippendorff_alpha: float | None


@dataclass(frozen=True)
class TypeAgreement(Coefficients):
    components: int
    # Fleiss' kappa needs the same number of raters on each: it takes those with the commonest number.
    fleiss_components: int
    # That label against all others.
    labels: dict[str, Coefficients]
    # Over all pairs of annotators; the earlier one's label gives the row.
    confusion: list[list[int]]


@dataclass(frozen=True)
class Agreement:
    """A component is blind if everybody chose its label blind, and assisted otherwise."""

    documents: int
    overall: TypeAgreement | None
    blind: TypeAgreement | None
    assisted: TypeAgreement | None
    # Over all pairs, on the documents that both have.
    span_f1: float | None
    typed_span_f1: float | None
    # The documents that no figure covers, by name, each with the reason.
    left_out: dict[str, str]


def agreement(versions: Mapping[str, Sequence[AnnotatedText]], scheme: LabelScheme) -> Agreement:
    """Documents are matched by name. A model's unconfirmed suggestion is nobody's rating."""
    by_document: dict[str, dict[str, AnnotatedText]] = defaultdict(dict)
    left_out = {}
    for annotator, documents in versions.items():
        for document in documents:
            if annotator in by_document[document.name]:
                left_out[document.name] = f"{annotator} has several documents of this name"
            by_document[document.name][annotator] = document
    for name, found in by_document.items():
        if len(found) == 1:
            left_out.setdefault(name, f"only {next(iter(found))} has it")
    shared = {name: found for name, found in by_document.items() if name not in left_out}
    items: dict[object, dict[str, Component]] = defaultdict(dict)
    marked = same_span = same_type = 0
    for name, found in shared.items():
        if len({document.text.rstrip() for document in found.values()}) > 1:
            raise AtcError(
                f"The text of {name} differs between the annotators, so its spans cannot be compared."
            )
        own = {
            who: {
                _trimmed(c.span, document.text): c
                for c in document.components
                if c.label and c.source != "suggested"
            }
            for who, document in found.items()
        }
        for annotator, components in own.items():
            for span, component in components.items():
                items[name, span][annotator] = component
        for first, second in combinations(own.values(), 2):
            marked += len(first) + len(second)
            same_span += 2 * len(first.keys() & second.keys())
            same_type += 2 * sum(
                first[span].label == second[span].label for span in first.keys() & second.keys()
            )

    def on_types(*blind: bool) -> TypeAgreement | None:
        chosen = (
            item for item in items.values() if len(item) > 1 and all(c.blind for c in item.values()) in blind
        )
        return type_agreement(
            [{who: c.label or "" for who, c in item.items()} for item in chosen], scheme.names
        )

    span_f1, typed_span_f1 = (same_span / marked, same_type / marked) if marked else (None, None)
    return Agreement(
        len(shared), on_types(True, False), on_types(True), on_types(False), span_f1, typed_span_f1, left_out
    )


def _trimmed(span: Span, text: str) -> Span:
    """White space at an edge makes no other span."""
    fragments = []
    for start, end in span.fragments:
        words = text[start:end]
        if words.strip():
            fragments.append((end - len(words.lstrip()), start + len(words.rstrip())))
    return Span(tuple(fragments)) if fragments else span


def type_agreement(items: Sequence[Ratings], labels: Sequence[str]) -> TypeAgreement | None:
    if not items:
        return None
    pairs = Counter(pair for item in items for pair in combinations(item.values(), 2))
    by_label = {
        label: _coefficients(
            [{who: label if chosen == label else "" for who, chosen in item.items()} for item in items],
            [label, ""],
        )
        for label in labels
    }
    return TypeAgreement(
        **vars(_coefficients(items, labels)),
        components=len(items),
        fleiss_components=max(Counter(map(len, items)).values()),
        labels=by_label,
        confusion=[[pairs[row, column] for column in labels] for row in labels],
    )


def _coefficients(items: Sequence[Ratings], labels: Sequence[str]) -> Coefficients:
    """With more than two annotators, Cohen's kappa is the mean over the pairs."""
    import krippendorff
    import numpy as np
    from sklearn.metrics import cohen_kappa_score
    from statsmodels.stats.inter_rater import fleiss_kappa

    counts = np.array([[list(item.values()).count(label) for label in labels] for item in items])
    if np.count_nonzero(counts.sum(axis=0)) < 2:
        return Coefficients(None, None, None)
    by_pair = defaultdict(list)
    for item in items:
        for pair in combinations(item, 2):
            by_pair[pair].append([labels.index(item[who]) for who in pair])
    raters = Counter(map(len, items)).most_common(1)[0][0]
    with warnings.catch_warnings(action="ignore"):
        kappas = [
            kappa for both in by_pair.values() if isfinite(kappa := cohen_kappa_score(*np.transpose(both)))
        ]
        fleiss = float(fleiss_kappa(counts[counts.sum(axis=1) == raters]))
        alpha = float(krippendorff.alpha(value_counts=counts, level_of_measurement="nominal"))
    return Coefficients(fmean(kappas) if kappas else None, fleiss if isfinite(fleiss) else None, alpha)


def coefficient_rows(found: TypeAgreement) -> list[tuple[str, ...]]:
    """As they are shown: the header, all labels together, then each."""
    named = [("All labels", found), *found.labels.items()]
    rows = [(name, *map(shown, (c.cohen_kappa, c.fleiss_kappa, c.krippendorff_alpha))) for name, c in named]
    return [("", "Cohen’s κ", "Fleiss’ κ", "Krippendorff’s α"), *rows]


def shown(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"
