"""Finding the components of a plain text, as the pool's documents mark theirs."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from atc_core.documents import Document, LabelScheme, Span, digest
from atc_core.documents.layout import layout_of
from atc_core.models.fitting import Fit, fitted
from atc_core.models.spans.crf import Opinion, SpanCrf, fit
from atc_core.models.spans.tagger import Tagger, fit_tagger
from atc_core.models.spans.text import Paragraph, read_paragraphs
from atc_core.selection import Pool
from atc_core.support import Cancelled

# Raise this with any change to the words, boundaries, features or fitting, or stored models will be misread.
VERSION = 4
# In a smaller pool, of about 140 essays, the tagger makes the spans worse.
TAGGER_CHARACTERS = 280_000


@dataclass(frozen=True)
class SpanFinder:
    crf: SpanCrf
    first_line_is_title: bool
    second_opinion: Callable[[Paragraph], Opinion] | None = None

    def find(self, plain: Document, cancel: threading.Event) -> tuple[Span, ...]:
        """Spans in text order, each within a paragraph. Only a page's furniture breaks one."""
        spans: list[Span] = []
        for paragraph in read_paragraphs(plain, self.first_line_is_title):
            if cancel.is_set():
                raise Cancelled
            spans += self._spans(paragraph)
        return tuple(spans)

    def find_again(
        self, plain: Document, changed: Sequence[Span], kept: Sequence[Span], rejected: Sequence[Span]
    ) -> tuple[list[Span], list[Span]]:
        """The sentences that `changed` touch, and the spans in them beside those that a person has `kept`."""
        sentences, spans = [], []
        for paragraph in read_paragraphs(plain, self.first_line_is_title):
            if touched := [each for each in paragraph.sentences if any(map(each.overlaps, changed))]:
                sentences += touched
                found = self._spans(paragraph, kept, rejected)
                spans += [span for span in found if any(map(span.overlaps, touched))]
        return sentences, spans

    def _spans(
        self, paragraph: Paragraph, kept: Sequence[Span] = (), rejected: Sequence[Span] = ()
    ) -> list[Span]:
        opinion = self.second_opinion(paragraph) if self.second_opinion else None
        barred = [run for span in (*kept, *rejected) for run in paragraph.runs([span])]
        return list(map(paragraph.span, self.crf.runs(paragraph, opinion, paragraph.runs(kept), barred)))


def fitted_finder(pool: Pool, scheme: LabelScheme, cancel: threading.Event) -> SpanFinder | None:
    """None if there is nothing to learn from."""
    title = scheme.first_line_is_title
    if not any(layout_of(example.document, title).paragraphs for example in pool.examples):
        return None
    fits: list[Fit[Any]] = [_CrfFit(pool, title)]
    if sum(len(example.document.text) for example in pool.examples) >= TAGGER_CHARACTERS:
        fits.append(_TaggerFit(pool, title))
    models = dict(fitted(fits, cancel))
    if len(models) < len(fits):
        raise Cancelled
    return SpanFinder(models[0], title, models[1].opinion if len(fits) > 1 else None)


@dataclass(frozen=True)
class _SpanFit[Fitted](Fit[Fitted]):
    pool: Pool
    first_line_is_title: bool

    @cached_property
    def key(self) -> str:
        return digest(self.kind, VERSION, self.first_line_is_title, [e.key for e in self.pool.examples])

    @property
    def documents(self) -> list[Document]:
        return [example.document for example in self.pool.examples]


class _CrfFit(_SpanFit[SpanCrf]):
    kind = "span-finder"

    def job(self) -> Callable[[], bytes]:
        return partial(fit, self.documents, self.first_line_is_title)

    def load(self, model: bytes) -> SpanCrf:
        return SpanCrf.load(model)


class _TaggerFit(_SpanFit[Tagger]):
    kind = "span-tagger"

    def job(self) -> Callable[[], bytes]:
        return partial(fit_tagger, self.documents, self.first_line_is_title)

    def load(self, model: bytes) -> Tagger:
        return Tagger.load(model)
