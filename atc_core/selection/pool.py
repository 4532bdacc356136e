"""The labelled documents to learn from. This is the one place that keeps a document from teaching itself."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from atc_core.documents import Document, Example, LabelScheme, digest

FOLDS = 5


def fold_of(document: Document) -> int:
    return int(document.fingerprint, 16) % FOLDS


def one_sided(examples: Iterable[Example], scheme: LabelScheme) -> str:
    """Says that all components have one label, if so. A model fitted on them would always give it."""
    labels = {label for example in examples for label in example.labels}
    return f"every component is {scheme.display(*labels)}" if len(labels) == 1 < len(scheme.names) else ""


class Pool:
    def __init__(self, examples: Iterable[Example] = ()) -> None:
        # Sorted by content, so that neither file names nor the order of loading change a result.
        self.examples = tuple(sorted(examples, key=lambda example: example.whole_key))
        self._fingerprints = {example.document.fingerprint for example in self.examples}
        self._without_fold: dict[int, Pool] = {}

    def __len__(self) -> int:
        return len(self.examples)

    @cached_property
    def key(self) -> str:
        return digest([example.whole_key for example in self.examples])

    @cached_property
    def label_counts(self) -> Counter[str]:
        return Counter(label for example in self.examples for label in example.labels)

    def without(self, document: Document) -> Pool:
        """The pool without `document` and its copies, from which its demonstrations may be drawn."""
        if document.fingerprint not in self._fingerprints:
            return self
        return Pool(e for e in self.examples if e.document.fingerprint != document.fingerprint)

    @staticmethod
    def admitted(examples: Iterable[Example], document: Document) -> list[Example]:
        """The examples in their order, without `document` and its copies."""
        return [example for example in examples if example.document.fingerprint != document.fingerprint]

    def training_set_for(self, document: Document) -> Pool:
        """The pool to fit on. For a document in it, its whole fold is left out, so five fits serve all."""
        if document.fingerprint not in self._fingerprints:
            return self
        fold = fold_of(document)
        if fold not in self._without_fold:
            self._without_fold[fold] = Pool(e for e in self.examples if fold_of(e.document) != fold)
        rest = self._without_fold[fold]
        return rest if len(rest.label_counts) > 1 else self.without(document)
