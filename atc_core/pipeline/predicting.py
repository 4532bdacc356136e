"""Labelling texts that are not in a workspace, for the commands and the Python API."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from atc_core.documents import AnnotatedText, LabelScheme, Question
from atc_core.documents.annotations import Origin
from atc_core.documents.editing.draft import Draft
from atc_core.documents.editing.showing import with_suggestions
from atc_core.documents.layout import layout_of
from atc_core.documents.links import describe_kinds
from atc_core.documents.questions import link_question
from atc_core.pipeline.advice import advise
from atc_core.pipeline.predictor import Predictor
from atc_core.pipeline.results import Result
from atc_core.selection import Pool
from atc_core.support import AtcError, listed


@dataclass(frozen=True)
class Prediction:
    """A model's votes on a text. With `keep`, they fill only what the text lacks."""

    given: AnnotatedText
    result: Result
    scheme: LabelScheme
    keep: bool = False

    @classmethod
    def of(
        cls,
        given: AnnotatedText,
        predictor: Predictor,
        keep: bool = False,
        cancel: threading.Event | None = None,
    ) -> Prediction:
        vote = predictor.vote if needs_labels(given, keep) else predictor.vote_on_links
        return cls(given, vote(given.document, cancel), predictor.scheme, keep)

    @property
    def failure(self) -> str:
        """Says which components got no label, and why. Empty if all have one."""
        pairs = zip(self.given.components, self.result.suggestions, strict=True)
        if not (ids := [c.id for c, found in pairs if not (found or (self.keep and c.label))]):
            return ""
        which = "any component" if len(ids) == len(self.given.components) else ", ".join(ids)
        return f"{self.given.name}: no usable vote for {which}. {' '.join(self.result.reasons[:3])}"

    @property
    def unsuggested(self) -> set[str]:
        """The kinds of link that were asked for, and that the model has not learned."""
        return set(self.scheme.link_kinds) - self.result.links.kinds if self.result.links else set()

    @cached_property
    def labelled(self) -> AnnotatedText:
        """The text with the model's answers."""
        given = self.given
        if self.keep:
            draft = _with_all_decided(given, self.scheme)
        else:
            blank = tuple(replace(c, label=None, suggestion=None, blind=False) for c in given.components)
            kept = tuple(
                a for a in given.absences if not self.result.links or a.question.link_kind in self.unsuggested
            )
            draft = Draft(replace(given, components=blank, absences=kept), self.scheme, afresh=True)
        answered = with_suggestions(draft, advise(draft, self.result, links=True).suggestions)
        return replace(answered, before_suggestions=given.without_suggestions())


def needs_labels(given: AnnotatedText, keep: bool) -> bool:
    return not (keep and all(component.label for component in given.components))


def _with_all_decided(given: AnnotatedText, scheme: LabelScheme) -> Draft:
    """A draft in which each of the text's labels and links is a constraint."""
    draft = Draft(given, scheme, afresh=True)
    draft.origins |= {
        Question(c.id): Origin(c.source, c.suggestion, c.blind) for c in given.components if c.label
    }
    draft.origins |= {asked: next(iter(lines.values())).origin for asked, lines in draft.lines().items()}
    for absence in given.absences:
        question = absence.question
        for id_ in [question.component] if question.component else draft.components:
            draft.origins.setdefault(link_question(id_, question.link_kind), absence.origin)
    return draft


def unsuggested_notice(predictions: Iterable[Prediction], scheme: LabelScheme) -> str:
    """Says which kinds of link were left as they came, if any."""
    kinds = {kind for prediction in predictions for kind in prediction.unsuggested}
    what = describe_kinds(kinds, scheme)
    return (
        what
        and f"The model has had no example of {what}, so it suggests none. The input’s stay as they came."
    )


def layout_notice(documents: Iterable[AnnotatedText], scheme: LabelScheme) -> str:
    """Names the documents in which no paragraphs were found, if any."""
    names = [d.name for d in documents if layout_of(d.document, scheme.first_line_is_title).guessed]
    return (
        f"No paragraphs were found in {listed(names)}, so they were guessed, and the labels are less sure."
        if names
        else ""
    )


def pool_of(documents: Iterable[AnnotatedText]) -> Pool:
    return Pool(example for document in documents if (example := document.as_example()))


def with_spans(annotated: AnnotatedText, predictor: Predictor) -> AnnotatedText:
    """The text as it is or, if it has no components, with the spans that the pool teaches."""
    if annotated.components:
        return annotated
    if not (predictor.pool.without(annotated.document) or predictor.model.finds_spans()):
        raise AtcError(f"{annotated.name} has no components, and the pool has nothing to learn them from.")
    spans = predictor.with_spans(annotated.document).spans
    return with_suggestions(Draft(annotated, predictor.scheme, afresh=True, proposed=spans), {})
