"""Finding the components of a plain text, as the pool's documents mark theirs."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from atc_core.documents.document import Span, digest
from atc_core.documents.scheme import LabelScheme
from atc_core.errors import Cancelled
from atc_core.models.fitting import Fit, fitted
from atc_core.models.token_crf import PARAMETERS, TokenCrf, fit
from atc_core.models.token_features import describe_tokens
from atc_core.selection.pool import Pool

# Raise this with any change to the tokens, features or states, or stored models will be misread.
VERSION = 1


def find_spans(text: str, pool: Pool, scheme: LabelScheme, cancel: threading.Event) -> tuple[Span, ...]:
    """Unbroken spans in text order, each within a paragraph. `pool` must not hold `text` itself."""
    crfs = [crf for _, crf in fitted([_Finder(pool, scheme.first_line_is_title)], cancel)]
    spans: list[Span] = []
    for sentences in describe_tokens(text, scheme.first_line_is_title):
        if cancel.is_set():
            raise Cancelled
        spans += crfs[0].spans(sentences)
    return tuple(spans)


def prepare_span_finder(pool: Pool, scheme: LabelScheme) -> None:
    """Fits ahead, so that `find_spans` answers at once."""
    if pool:
        find_spans("", pool, scheme, threading.Event())


@dataclass(frozen=True)
class _Finder(Fit[TokenCrf]):
    kind = "span-finder"

    pool: Pool
    first_line_is_title: bool

    @cached_property
    def key(self) -> str:
        return digest(self.kind, VERSION, PARAMETERS, self.first_line_is_title, self.pool.key)

    def job(self) -> Callable[[], bytes]:
        return partial(fit, [example.document for example in self.pool.examples], self.first_line_is_title)

    def load(self, model: bytes) -> TokenCrf:
        return TokenCrf(model)
