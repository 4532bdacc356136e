"""A conditional random field over a paragraph's tokens, which says where spans begin and end."""

import tempfile
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

import pycrfsuite

from atc_core.documents.document import Document, Range, Span
from atc_core.documents.layout import index_at
from atc_core.models.token_features import Sentence, describe_tokens

THRESHOLD = 0.3
PARAMETERS = {
    "c1": 0.0,
    "c2": 1.0,
    "max_iterations": 50,
    "feature.possible_transitions": True,
    "feature.minfreq": 0,
}

FIRST, INSIDE, LAST, ALONE = _IN_SPAN = "first", "inside", "last", "alone"


def fit(documents: Sequence[Document], first_line_is_title: bool) -> bytes:
    """A model in crfsuite's own format."""
    trainer = pycrfsuite.Trainer(params=PARAMETERS, verbose=False)
    for document in documents:
        marked = _apart(document.spans)
        for sentences in describe_tokens(document.text, first_line_is_title):
            trainer.append(_features(sentences), list(_states(sentences, marked)))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model"
        trainer.train(str(path))
        return path.read_bytes()


def _features(sentences: Sequence[Sentence]) -> list[list[str]]:
    return [features for sentence in sentences for features in sentence.features]


def _apart(spans: Sequence[Span]) -> list[Range]:
    """A chain can learn neither gaps nor overlaps: gaps are closed, and the earlier, longer span wins."""
    kept: list[Range] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not kept or kept[-1][1] <= span.start:
            kept.append(span.extent)
    return kept


def _states(sentences: Sequence[Sentence], marked: Sequence[Range]) -> Iterator[str]:
    """Outside the spans, a lead-in differs from what trails a span and from a sentence that has none."""

    def owner(token: Range) -> int | None:
        index = index_at(marked, token[1] - 1)
        return index if index >= 0 and token[0] < marked[index][1] else None

    owners = [None, *(owner(token) for sentence in sentences for token in sentence.tokens), None]
    end = 1
    for sentence in sentences:
        start, end = end, end + len(sentence.tokens)
        owned = [at for at in range(start, end) if owners[at] is not None]
        for at in range(start, end):
            before, own, after = owners[at - 1 : at + 2]
            if own is not None:
                yield (
                    (INSIDE if own == after else LAST) if own == before else FIRST if own == after else ALONE
                )
            elif not owned:
                yield "unmarked"
            else:
                yield "lead-in" if at < owned[0] else "sequel" if at > owned[-1] else "link"


class TokenCrf:
    """A fitted model, which threads may share."""

    def __init__(self, model: bytes) -> None:
        # The tagger reads these bytes in place, without keeping them alive.
        self._model = model
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(model)
        self._known_states = set(self._tagger.labels())
        self._tagging = threading.Lock()

    def spans(self, sentences: Sequence[Sentence]) -> list[Span]:
        """The probable spans of one paragraph. Of two that overlap, the more probable stays."""
        tokens = [token for sentence in sentences for token in sentence.tokens]
        free, spans = [True] * len(tokens), []
        for _, first, last in sorted(_candidates(self._marginals(_features(sentences))), reverse=True):
            if all(free[first : last + 1]):
                free[first : last + 1] = [False] * (last + 1 - first)
                spans.append(Span.between(tokens[first][0], tokens[last][1]))
        return sorted(spans, key=lambda span: span.extent)

    def _marginals(self, features: list[list[str]]) -> dict[str, list[float]]:
        marginals = {state: [0.0] * len(features) for state in _IN_SPAN}
        if known := self._known_states.intersection(_IN_SPAN):
            with self._tagging:
                self._tagger.set(features)
                for state in known:
                    marginals[state] = [self._tagger.marginal(state, at) for at in range(len(features))]
        return marginals


def _candidates(marginals: dict[str, list[float]]) -> Iterator[tuple[float, int, int]]:
    """The probability, first token and last token of each span that reaches the threshold."""
    inside, ending = marginals[INSIDE], marginals[LAST]
    for first, still_open in enumerate(marginals[FIRST]):
        if marginals[ALONE][first] >= THRESHOLD:
            yield marginals[ALONE][first], first, first
        for last in range(first + 1, len(inside)):
            if still_open < THRESHOLD:
                break
            ends_here = still_open * ending[last] / (inside[last] + ending[last] or 1)
            if ends_here >= THRESHOLD:
                yield ends_here, first, last
            still_open -= ends_here
