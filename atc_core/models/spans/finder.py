"""Finding the components of a plain text, as the pool's documents mark theirs."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from atc_core.documents import Document, LabelScheme, Span, digest
from atc_core.documents.text.layout import find_blocks
from atc_core.models.fitting import Fit, fitted
from atc_core.models.spans.crf import SpanCrf, fit
from atc_core.models.spans.text import read_paragraphs
from atc_core.selection import Pool
from atc_core.support import Cancelled

# Raise this with any change to the words, boundaries, features or fitting, or stored models will be misread.
VERSION = 4


def find_spans(text: str, pool: Pool, scheme: LabelScheme, cancel: threading.Event) -> tuple[Span, ...]:
    """Unbroken spans in text order, each within a paragraph. Nothing is learned from `text` or a copy."""
    crf = _fitted_on(pool.training_set_for(Document(text)), scheme, cancel)
    spans: list[Span] = []
    for paragraph in read_paragraphs(text, scheme.first_line_is_title):
        if cancel.is_set():
            raise Cancelled
        if crf:
            spans += map(paragraph.span, crf.runs(paragraph))
    return tuple(spans)


def prepare_span_finder(pool: Pool, scheme: LabelScheme) -> None:
    """Fits the model ahead of time, so that `find_spans` answers at once."""
    _fitted_on(pool, scheme, threading.Event())


def _fitted_on(pool: Pool, scheme: LabelScheme, cancel: threading.Event) -> SpanCrf | None:
    """The fitted model. None if there is nothing to learn from, or after `cancel`."""
    title = scheme.first_line_is_title
    if not any(find_blocks(example.document.text, title)[1] for example in pool.examples):
        return None
    return next((crf for _, crf in fitted([_Finder(pool, title)], cancel)), None)


@dataclass(frozen=True)
class _Finder(Fit[SpanCrf]):
    kind = "span-finder"

    pool: Pool
    first_line_is_title: bool

    @cached_property
    def key(self) -> str:
        return digest(self.kind, VERSION, self.first_line_is_title, self.pool.key)

    def job(self) -> Callable[[], bytes]:
        return partial(fit, [example.document for example in self.pool.examples], self.first_line_is_title)

    def load(self, model: bytes) -> SpanCrf:
        return SpanCrf.load(model)
