"""The labelled documents to learn from. This is the one place that keeps a document from teaching itself."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from atc_core.documents.document import Document, Example, digest
from atc_core.documents.scheme import LabelScheme

FOLDS = 5


def fold_of(document: Document) -> int:
    return int(document.fingerprint, 16) % FOLDS


def one_sided(examples: Iterable[Example], scheme: LabelScheme) -> str:
    """Says so if all components have one label. A model fitted on them would be sure of anything."""
    labels = {label for example in examples for label in example.labels}
    return f"every component is {scheme.display(*labels)}" if len(labels) == 1 < len(scheme.names) else ""


class Pool:
    def __init__(self, examples: Iterable[Example] = ()) -> None:
        # Sorted by content, so that neither file names nor the order of loading change a result.
        self.examples = tuple(sorted(examples, key=lambda example: example.key))
        self._fingerprints = {example.document.fingerprint for example in self.examples}
        self._without_fold: dict[int, Pool] = {}

    def __len__(self) -> int:
        return len(self.examples)

    @cached_property
    def key(self) -> str:
        return digest([example.key for example in self.examples])

    @cached_property
    def label_counts(self) -> Counter[str]:
        return Counter(label for example in self.examples for label in example.labels)

    def without(self, document: Document) -> "Pool":
        """What may be shown as demonstrations for `document`: all but itself and its copies."""
        if document.fingerprint not in self._fingerprints:
            return self
        return Pool(e for e in self.examples if e.document.fingerprint != document.fingerprint)

    @staticmethod
    def admitted(examples: Iterable[Example], document: Document) -> list[Example]:
        """The same rule for demonstrations that were chosen by hand, in their order."""
        return [example for example in examples if example.document.fingerprint != document.fingerprint]

    def training_set_for(self, document: Document) -> "Pool":
        """Leaves out the whole fold of a document that is in the pool, so that five fits serve them all."""
        if document.fingerprint not in self._fingerprints:
            return self
        fold = fold_of(document)
        if fold not in self._without_fold:
            self._without_fold[fold] = Pool(e for e in self.examples if fold_of(e.document) != fold)
        rest = self._without_fold[fold]
        return rest if len(rest.label_counts) > 1 else self.without(document)
