"""Running a model over labelled documents that it has not learned from."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from time import perf_counter

from atc_core import __version__
from atc_core.documents import (
    AnnotatedText,
    Document,
    Example,
    Keys,
    LabelScheme,
    Range,
    RunSettings,
    Span,
    Suggestion,
    Usage,
)
from atc_core.documents.annotations import as_annotated, unlabelled
from atc_core.evaluation.arguments import edits_needed, link_counts
from atc_core.evaluation.records import Evaluation, Outcome, Recipe, ScoredDocument
from atc_core.models.links.teaching import taught_kinds
from atc_core.pipeline import Predictor, Result
from atc_core.pipeline.predicting import Prediction
from atc_core.pipeline.predictor import PATIENCE
from atc_core.selection import Pool
from atc_core.selection.pool import fold_of
from atc_core.support import AtcError, Cancelled, counted


@dataclass(frozen=True)
class Experiment:
    """Documents to score. With `cross_validated`, each fifth is predicted from the rest and the pool."""

    documents: Sequence[AnnotatedText]
    pool: Pool
    scheme: LabelScheme
    cross_validated: bool = False
    find_spans: bool = False
    keys: Keys = field(default_factory=dict, repr=False)
    owner: str = ""
    links: bool = False

    @cached_property
    def gold(self) -> list[Example]:
        """The documents whose every label is independent of a model's suggestions, with such links only."""
        independent = (d for d in self.documents if all(component.independent for component in d.components))
        return [example for document in independent if (example := document.as_example(independent=True))]

    @cached_property
    def _all_examples(self) -> Pool:
        return Pool([*self.pool.examples, *self.gold]) if self.cross_validated else self.pool

    def predictor(self, settings: RunSettings, document: Document | None = None) -> Predictor:
        pool = self._all_examples
        pool = pool.training_set_for(document) if document and self.cross_validated else pool
        return Predictor(pool, self.scheme, settings, self.keys, self.owner, self.links)

    def remote_usage(self, grid: Sequence[RunSettings]) -> Usage:
        """An estimate of what these runs would send to servers."""
        predictors, documents = map(self.predictor, grid), [example.document for example in self.gold]
        return sum((each.estimate(documents) for each in predictors if each.model.is_remote()), Usage())

    def recipe(self, settings: RunSettings) -> Recipe:
        """What identifies a run with these settings. Raises AtcError if it could not be scored fairly."""
        if not self.gold:
            raise AtcError(
                "There is nothing to score: no document has labels that are all imported or chosen blind. "
                "Add labelled documents, or annotate some with Blind ticked."
            )
        predictor = self.predictor(settings)
        if not predictor.model.runs_unattended():
            raise AtcError("A model that needs its replies pasted cannot be evaluated. Choose another.")
        if seen := [example.name for example in self.gold if predictor.model.has_seen(example.document)]:
            raise AtcError(
                f"The model was trained on {counted(len(seen), 'document')} of this set, such as {seen[0]}, "
                "so its score would mean nothing. Score it on documents that it has not seen."
            )
        return Recipe(
            settings=settings,
            scheme=self.scheme,
            cross_validated=self.cross_validated,
            find_spans=self.find_spans,
            links=self.links,
            test_set=tuple((example.name, example.whole_key) for example in self.gold),
            pool=tuple((example.name, example.whole_key) for example in self.pool.examples),
            sources=predictor.model.sources(),
            version=__version__,
        )

    def run(
        self,
        settings: RunSettings,
        cancel: threading.Event | None = None,
        on_document: Callable[[int], object] = lambda done: None,
    ) -> Evaluation:
        recipe, cancel, started = self.recipe(settings), cancel or threading.Event(), perf_counter()
        scored: dict[int, ScoredDocument] = {}
        usage, reasons, answered = Usage(), dict[str, None](), False
        unanswered = 0
        # Fold by fold, so that each fitted model is needed once.
        for index, example in sorted(enumerate(self.gold), key=lambda pair: fold_of(pair[1].document)):
            if cancel.is_set():
                raise Cancelled
            predictor, document = self.predictor(settings, example.document), example.document
            if self.find_spans:
                document = predictor.with_spans(document, cancel)
            result = predictor.vote(document, cancel)
            scored[index] = _scored_argument(example, result, self.scheme, self.find_spans, self.links)
            usage += Usage.of(result.ballots)
            reasons |= dict.fromkeys(result.reasons)
            unanswered += predictor.model.lacks_replies(result.ballots)
            answered = answered or bool(result.by_question)
            if predictor.model.reads_prompts() and reasons and not answered and len(scored) == PATIENCE:
                raise AtcError(
                    f"Stopped, since {PATIENCE} documents in a row got no votes. {next(iter(reasons))}"
                )
            on_document(len(scored))
        return Evaluation(
            recipe=recipe,
            documents=tuple(scored[index] for index in sorted(scored)),
            left_out=len(self.documents) - len(self.gold),
            usage=usage,
            seconds=perf_counter() - started,
            finished=datetime.now(UTC),
            reasons=tuple(reasons)[:5],
            unanswered=unanswered,
        )


def _scored_argument(
    example: Example, result: Result, scheme: LabelScheme, found_spans: bool, links: bool
) -> ScoredDocument:
    gold, blank = (
        as_annotated(example),
        unlabelled(example.name, replace(example.document, spans=result.spans)),
    )
    predicted = Prediction(blank, result, scheme).labelled
    asked = [kind for kind in scheme.link_kinds if links and kind in taught_kinds(example, scheme)]
    suggested = [kind for kind in asked if result.links and kind in result.links.kinds]
    figures = {
        "edits": edits_needed(predicted, gold, scheme, asked),
        "links": link_counts(predicted, gold, scheme, suggested),
    }
    if suggested and not found_spans:
        linked = Prediction(replace(gold, links=()), result, scheme, keep=True).labelled
        figures["links_given_labels"] = link_counts(linked, gold, scheme, suggested)
    suggestions = [component.suggestion for component in predicted.components]
    return scored_document(example, result.spans, suggestions).model_copy(update=figures)


def scored_document(
    example: Example, spans: Sequence[Span], suggestions: Sequence[Suggestion | None]
) -> ScoredDocument:
    """Pairs each gold span with the voted span that has the same edges."""
    text = example.document.text
    voted: dict[Range, list[Outcome]] = defaultdict(list)
    for span, found in zip(spans, suggestions, strict=True):
        predicted, confidence = (found.label, found.confidence) if found else (None, 0)
        voted[span.extent].append(
            Outcome(text=span.text_in(text), gold=None, predicted=predicted, confidence=confidence)
        )
    outcomes = [
        voted[span.extent].pop(0).model_copy(update={"gold": label})
        if voted[span.extent]
        else Outcome(text=span.text_in(text), gold=label, predicted=None)
        for span, label in zip(example.document.spans, example.labels, strict=True)
    ]
    spurious = [outcome for others in voted.values() for outcome in others if outcome.predicted]
    return ScoredDocument(
        name=example.name,
        key=example.key,
        outcomes=(*outcomes, *spurious),
        fingerprint=example.document.fingerprint,
    )
