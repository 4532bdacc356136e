"""Labelling and scoring documents that are not in a workspace."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from atc_core.documents.annotations import AnnotatedText
from atc_core.documents.editing.draft import Draft
from atc_core.models.spans.finder import find_spans
from atc_core.pipeline.predictor import Predictor, Result
from atc_core.selection.pool import Pool
from atc_core.support.errors import AtcError


@dataclass(frozen=True)
class Prediction:
    given: AnnotatedText
    result: Result

    @property
    def failure(self) -> str:
        """Empty when every component has a suggestion."""
        ids = [
            c.id for c, found in zip(self.given.components, self.result.suggestions, strict=True) if not found
        ]
        if not ids:
            return ""
        which = "any component" if len(ids) == len(self.given.components) else ", ".join(ids)
        return f"{self.given.name}: no usable vote for {which}. {' '.join(self.result.reasons[:3])}"

    @property
    def labelled(self) -> AnnotatedText:
        """The model's labels in place of those that came in."""
        components = tuple(
            replace(
                component,
                label=found.label if found else None,
                source="suggested",
                suggestion=found,
                blind=False,
            )
            for component, found in zip(self.given.components, self.result.suggestions, strict=True)
        )
        return replace(self.given, components=components, before_suggestions=self.given.without_suggestions())


def pool_of(documents: Iterable[AnnotatedText]) -> Pool:
    return Pool(example for document in documents if (example := document.as_example()))


def with_spans(annotated: AnnotatedText, predictor: Predictor) -> AnnotatedText:
    """A text with no components gets the spans that the pool teaches."""
    if annotated.components:
        return annotated
    if not predictor.pool.without(annotated.document):
        raise AtcError(f"{annotated.name} has no components, and the pool has nothing to learn them from.")
    spans = find_spans(annotated.text, predictor.pool, predictor.scheme, threading.Event())
    return Draft(annotated, predictor.scheme, afresh=True, proposed=spans).with_suggestions({})


def predict(documents: Iterable[AnnotatedText], predictor: Predictor) -> Iterator[Prediction]:
    for annotated in documents:
        yield Prediction(annotated, predictor.vote(annotated.document))
