"""How far annotators agree: on spans, and on the types and links of those that they share."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations
from math import isfinite
from statistics import fmean
from typing import Any

from atc_core.documents import AnnotatedText, Component, LabelScheme, Range, Span
from atc_core.documents.layout import body_of
from atc_core.documents.questions import NONE, RELATIONS
from atc_core.evaluation.arguments import kind_name, lines_of
from atc_core.support import AtcError

# One span's labels, by annotator.
Ratings = dict[str, str]


@dataclass(frozen=True)
class Coefficients:
    """Measures of agreement. One is None if undefined, as when everybody always chose one label."""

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
class LinkAgreement(Coefficients):
    """The coefficients are over the shared spans that may have the attribute, or over their pairs.

    A pair counts if it is within a paragraph or somebody has linked it. `f1` is over all links.
    """

    f1: float | None
    items: int


@dataclass(frozen=True)
class Agreement:
    """All the figures. A component counts as blind if everybody chose its label blind."""

    documents: int
    overall: TypeAgreement | None
    blind: TypeAgreement | None
    assisted: TypeAgreement | None
    # Over all pairs, on the documents that both have.
    span_f1: float | None
    typed_span_f1: float | None
    # By kind of link, over the documents in which at least two have settled it.
    links: dict[str, LinkAgreement]
    # The documents that no figure covers, by name, each with the reason.
    left_out: dict[str, str]


def agreement(versions: Mapping[str, Sequence[AnnotatedText]], scheme: LabelScheme) -> Agreement:
    """Compares annotators' documents, matched by name. Unconfirmed suggestions are ignored."""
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
    links = {
        kind_name(kind): its
        for kind in scheme.link_kinds
        if (its := _on_links(shared.values(), kind, scheme))
    }
    groups = on_types(True, False), on_types(True), on_types(False)
    return Agreement(len(shared), *groups, span_f1, typed_span_f1, links, left_out)


def _on_links(
    documents: Iterable[Mapping[str, AnnotatedText]], kind: str, scheme: LabelScheme
) -> LinkAgreement | None:
    items: list[Ratings] = []
    marked = same = compared = 0
    for found in documents:
        versions = {who: _trimmed_text(text) for who, text in found.items() if kind in text.settled_kinds()}
        given = {
            who: {ends: answer for its, answer, ends in sorted(lines_of(text, scheme)) if its == kind}
            for who, text in versions.items()
        }
        for first, second in combinations(given.values(), 2):
            marked += len(first) + len(second)
            same += 2 * len(first.items() & second.items())
            compared += 1
        linked = {ends for theirs in given.values() for ends in theirs}
        ratings: dict[tuple[Range, ...], Ratings] = defaultdict(dict)
        for who, text in versions.items():
            for ends in _linkable(text, kind, scheme, linked):
                ratings[ends][who] = given[who].get(ends, NONE)
        items += [item for item in ratings.values() if len(item) > 1]
    if not compared:
        return None
    answers = sorted({answer for item in items for answer in item.values()})
    coefficients = _coefficients(items, answers) if items else Coefficients(None, None, None)
    return LinkAgreement(**vars(coefficients), f1=same / marked if marked else None, items=len(items))


def _linkable(
    text: AnnotatedText, kind: str, scheme: LabelScheme, linked: Collection[tuple[Range, ...]]
) -> list[tuple[Range, ...]]:
    """The spans, or their pairs, on which this annotator has had a say about that kind of link."""
    if kind != RELATIONS:
        return [(c.span.extent,) for c in text.components if scheme.may_have(c.label, kind)]
    paragraphs = defaultdict(list)
    for component, place in zip(
        text.components, body_of(text.document, scheme.first_line_is_title).places, strict=True
    ):
        paragraphs[place.paragraph].append(component.span.extent)
    spans = {component.span.extent for component in text.components}
    near = {pair for paragraph in paragraphs.values() for pair in permutations(paragraph, 2)}
    return sorted(near.union(ends for ends in linked if spans.issuperset(ends)))


def _trimmed_text(text: AnnotatedText) -> AnnotatedText:
    return replace(
        text, components=tuple(replace(c, span=_trimmed(c.span, text.text)) for c in text.components)
    )


def _trimmed(span: Span, text: str) -> Span:
    """The span without white space at its edges."""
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
    """The three coefficients. With more than two annotators, Cohen's is the mean over pairs."""
    import numpy as np
    from sklearn.metrics import cohen_kappa_score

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
    kappa = fmean(kappas) if kappas else None
    usual = counts[counts.sum(axis=1) == raters]
    return Coefficients(kappa, _beyond_chance(usual, 0), _beyond_chance(counts, 1))


def _beyond_chance(counts: Any, drawn: int) -> float | None:
    """One minus the observed over the expected disagreement. `counts` has one row for each item.

    Fleiss' kappa expects ratings drawn with replacement (`drawn` is 0), and Krippendorff's alpha without (1).
    """
    raters, total = counts.sum(axis=1), counts.sum()
    observed = ((raters**2 - (counts**2).sum(axis=1)) / (raters - 1)).sum()
    expected = (total**2 - (counts.sum(axis=0) ** 2).sum()) / (total - drawn)
    return float(1 - observed / expected) if expected else None


def coefficient_rows(found: TypeAgreement) -> list[tuple[str, ...]]:
    """A table: the header, then all labels together, then each label."""
    named = [("All labels", found), *found.labels.items()]
    rows = [(name, *map(shown, (c.cohen_kappa, c.fleiss_kappa, c.krippendorff_alpha))) for name, c in named]
    return [("", "Cohen’s κ", "Fleiss’ κ", "Krippendorff’s α"), *rows]


def link_rows(found: Agreement) -> list[tuple[str, ...]]:
    """A table: the header, then each kind of link."""
    rows = [
        (kind, *map(shown, (each.cohen_kappa, each.fleiss_kappa, each.krippendorff_alpha, each.f1)))
        for kind, each in found.links.items()
    ]
    return [("", "Cohen’s κ", "Fleiss’ κ", "Krippendorff’s α", "F1"), *rows]


def shown(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"
