"""Ways to rank the pool for a document. A higher score is nearer."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from atc_core.documents.document import Document, one_line
from atc_core.documents.layout import title_of
from atc_core.documents.scheme import LabelScheme
from atc_core.documents.settings import RunSettings

Scorer = Callable[[Document, Sequence[Document], LabelScheme, RunSettings], list[float]]


@dataclass(frozen=True)
class Selector:
    title: str
    # What the score means to a reader; empty where it means nothing.
    measure: str
    score: Scorer


def _cosines(text: str, others: Sequence[str], settings: RunSettings) -> list[float]:
    from atc_core.selection.embeddings import embed, embed_collection

    cosines = embed_collection(tuple(others), settings.embedder) @ embed([text], settings.embedder)[0]
    # The last digits depend on the batch that a text was embedded in.
    return [round(float(cosine), 4) for cosine in cosines]


def by_title(
    query: Document, others: Sequence[Document], scheme: LabelScheme, settings: RunSettings
) -> list[float]:
    titles = [title_of(document.text, scheme.first_line_is_title) for document in (query, *others)]
    return _cosines(titles[0], titles[1:], settings)


def by_text(
    query: Document, others: Sequence[Document], _: LabelScheme, settings: RunSettings
) -> list[float]:
    return _cosines(one_line(query.text), [one_line(document.text) for document in others], settings)


def by_length(query: Document, others: Sequence[Document], _: LabelScheme, __: RunSettings) -> list[float]:
    return [1 / (1 + abs(len(document.spans) - len(query.spans))) for document in others]


def at_random(
    query: Document, others: Sequence[Document], _: LabelScheme, settings: RunSettings
) -> list[float]:
    chance = random.Random(f"selector {settings.seed} {query.fingerprint}")
    return [chance.random() for _ in others]


SELECTORS = {
    "title": Selector("Similar title", "cosine similarity of the titles", by_title),
    "text": Selector("Similar text", "cosine similarity of the texts", by_text),
    "length": Selector("Similar length", "1 ÷ (1 + the difference in number of components)", by_length),
    "random": Selector("Random", "", at_random),
}
