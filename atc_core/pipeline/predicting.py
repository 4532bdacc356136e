"""Labelling texts that are not in a workspace, for the commands and the Python API."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from atc_core.documents import AnnotatedText
from atc_core.documents.editing.draft import Draft
from atc_core.pipeline.predictor import Predictor
from atc_core.pipeline.results import Result
from atc_core.selection import Pool
from atc_core.support import AtcError


@dataclass(frozen=True)
class Prediction:
    given: AnnotatedText
    result: Result

    @property
    def failure(self) -> str:
        """Says which components got no suggestion, and why. Empty if all have one."""
        ids = [
            c.id for c, found in zip(self.given.components, self.result.suggestions, strict=True) if not found
        ]
        if not ids:
            return ""
        which = "any component" if len(ids) == len(self.given.components) else ", ".join(ids)
        return f"{self.given.name}: no usable vote for {which}. {' '.join(self.result.reasons[:3])}"

    @property
    def labelled(self) -> AnnotatedText:
        """The text with the model's labels in place of those that it came with."""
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
    """The text as it is or, if it has no components, with the spans that the pool teaches."""
    if annotated.components:
        return annotated
    if not predictor.pool.without(annotated.document):
        raise AtcError(f"{annotated.name} has no components, and the pool has nothing to learn them from.")
    spans = predictor.with_spans(annotated.text).spans
    return Draft(annotated, predictor.scheme, afresh=True, proposed=spans).with_suggestions({})
