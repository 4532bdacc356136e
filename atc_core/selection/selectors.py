"""Ways to rank the pool for a document. A higher score is nearer."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from atc_core.documents import Document, Keys, LabelScheme, RunSettings
from atc_core.documents.layout import body_text, title_of


@dataclass(frozen=True)
class Query:
    document: Document
    scheme: LabelScheme
    settings: RunSettings
    keys: Keys = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Selector:
    title: str
    # What the score means to a reader; empty where it means nothing.
    measure: str
    score: Callable[[Query, Sequence[Document]], list[float]]
    embeds: bool = False


def _cosines(query: Query, others: Sequence[Document], part: Callable[[Document], str]) -> list[float]:
    from atc_core.selection.embeddings import Embedder, embed, embed_collection

    embedder = Embedder.of(query.settings, query.keys)
    pool = embed_collection(tuple(map(part, others)), embedder)
    # The last digits depend on the batch that a text was embedded in.
    return [round(float(cosine), 4) for cosine in pool @ embed([part(query.document)], embedder)[0]]


def by_title(query: Query, others: Sequence[Document]) -> list[float]:
    return _cosines(query, others, lambda document: title_of(document, query.scheme.first_line_is_title))


def by_text(query: Query, others: Sequence[Document]) -> list[float]:
    return _cosines(query, others, lambda document: body_text(document, query.scheme.first_line_is_title))


def by_length(query: Query, others: Sequence[Document]) -> list[float]:
    return [1 / (1 + abs(len(document.spans) - len(query.document.spans))) for document in others]


def at_random(query: Query, others: Sequence[Document]) -> list[float]:
    chance = random.Random(f"selector {query.settings.seed} {query.document.fingerprint}")
    return [chance.random() for _ in others]


SELECTORS = {
    "title": Selector("Similar title", "cosine similarity of the titles", by_title, embeds=True),
    "text": Selector("Similar text", "cosine similarity of the texts", by_text, embeds=True),
    "length": Selector("Similar length", "1 ÷ (1 + the difference in number of components)", by_length),
    "random": Selector("Random", "", at_random),
}


def embeds_remotely(settings: RunSettings) -> bool:
    return settings.k > 0 and SELECTORS[settings.selector].embeds and settings.embedder.startswith("openai:")
