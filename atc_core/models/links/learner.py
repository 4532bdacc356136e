"""The model of links. Given the labels, it weighs each component's targets, types and attribute values."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from io import BytesIO

import numpy as np
from numpy.typing import NDArray

from atc_core.documents import Document, Example, LabelScheme
from atc_core.documents.document import Arc
from atc_core.documents.questions import RELATIONS
from atc_core.documents.scheme import AttributeRule
from atc_core.models.choices import Cases, Options, Weights, cases_of_rows, fit_choices, stacked
from atc_core.models.features.hashed import HASH_BITS, Hashed, Indices, joined
from atc_core.models.features.wording import wording_of
from atc_core.models.links.scores import LinkScores, Table
from atc_core.models.links.structure import EMPHASIS, candidates, structure_of
from atc_core.models.links.teaching import (
    Conventions,
    answers_to,
    taught_kinds,
    taught_relations,
    taught_values,
)
from atc_core.models.optimizing import Numbers

# Leans towards the rarer types and values, which a regularised model suggests too seldom.
RARITY_POWER = 0.15
# Bounds the time and memory of a fit, however large the pool.
MOST_COMPONENTS = 12_000
_STRUCTURE = slice(2**HASH_BITS, None)


def _for_each(features: Hashed, question: str, answers: Sequence[object]) -> Options:
    return stacked([Options(features.places(question, answer), features.values) for answer in answers])


def _with_structure(options: Options, numbers: Indices) -> Options:
    places = np.concatenate([options.places, numbers + _STRUCTURE.start], axis=-1)
    values = np.concatenate([options.values, np.full(numbers.shape, EMPHASIS, dtype=np.float32)], axis=-1)
    return Options(places, values)


def right_targets(
    relations: Sequence[Arc], size: int, sources: Indices, targets: Indices
) -> NDArray[np.bool_]:
    """Which of the pairs are right. For a source with no relation, that is the pair with itself."""
    linked = {source for source, _, _ in relations}
    pairs = [(s, t) for s, _, t in relations] + [(s, s) for s in range(size) if s not in linked]
    return np.isin(sources * size + targets, [source * size + target for source, target in pairs])


def _cases(example: Example, scheme: LabelScheme, usual: Conventions) -> Iterator[tuple[str, Cases]]:
    """What the example teaches, by the name of the question."""
    wording, structure = wording_of(example.document, scheme.first_line_is_title), structure_of(scheme)
    labels = np.array([scheme.names.index(label) for label in example.labels])
    for number, rule in enumerate(scheme.attributes):
        if (values := taught_values(example, rule)) is not None:
            asked, answers = np.flatnonzero(np.isin(example.labels, rule.on)), answers_to(rule)
            options = _for_each(wording.of_spans.of(asked), rule.name, answers)
            options = _with_structure(options, structure.of_values(labels[asked], number, len(answers)))
            yield "value", cases_of_rows(options, np.array(values)[asked, None] == np.array(answers))
    if (relations := taught_relations(example, scheme)) is None:
        return
    sources, targets = candidates(wording.paragraphs, usual.reach, usual.crossing)
    features, heads = wording.of_targets(sources, targets), np.arange(len(labels))
    for source, _, target in relations:
        heads[source] = target
    numbers = [
        structure.of_targets(labels, wording.paragraphs, sources, targets),
        structure.of_chain(labels, sources, targets, np.concatenate([[-1], heads])[sources]),
    ]
    options = _with_structure(
        Options(features.places("target", labels[targets]), features.values), np.hstack(numbers)
    )
    yield "target", Cases(options, sources, right_targets(relations, len(labels), sources, targets))
    if relations:
        sources, types, targets = map(np.array, zip(*relations, strict=True))
        features = joined(wording.of_spans.of(sources), wording.of_types(sources, targets))
        names = [rule.name for rule in scheme.relations]
        options = _with_structure(
            _for_each(features, "type", names), structure.of_types(labels, sources, targets)
        )
        yield "type", cases_of_rows(options, types[:, None] == np.array(names))


class _Asked:
    """A document's options, made once for all voters."""

    def __init__(self, document: Document, scheme: LabelScheme, reach: int, crossing: bool) -> None:
        self._wording, self._scheme = wording_of(document, scheme.first_line_is_title), scheme
        self.sources, self._targets = candidates(self._wording.paragraphs, reach, crossing)
        self.values = {
            rule.name: _for_each(self._wording.of_spans, rule.name, answers_to(rule))
            for rule in scheme.attributes
        }

    @cached_property
    def targets(self) -> Options:
        features = self._wording.of_targets(self.sources, self._targets)
        return _for_each(features, "target", range(len(self._scheme.labels)))

    @cached_property
    def types(self) -> tuple[Options, Options]:
        """Those of each source, and those of each pair."""
        names, of_pairs = (
            [r.name for r in self._scheme.relations],
            self._wording.of_types(self.sources, self._targets),
        )
        return _for_each(self._wording.of_spans, "type", names), _for_each(of_pairs, "type", names)


_asked = lru_cache(maxsize=4)(_Asked)


@dataclass(frozen=True)
class LinkModel:
    """A fitted model, which threads may share."""

    scheme: LabelScheme
    usual: Conventions
    weights: Weights
    # By kind of link that it has learned: what is added to the score of each type or value.
    leanings: dict[str, Numbers]

    @classmethod
    def fit(cls, examples: Sequence[Example], scheme: LabelScheme, usual: Conventions) -> LinkModel:
        """The order of the examples makes no difference."""
        teaching = sorted((e for e in examples if taught_kinds(e, scheme)), key=lambda e: e.whole_key)
        enough = np.cumsum([len(example.labels) for example in teaching]).searchsorted(MOST_COMPONENTS)
        teaching = teaching[: enough + 1]
        cases = [each for example in teaching for each in _cases(example, scheme, usual)]
        # The questions share no feature, and each is solved sooner by itself.
        weights = sum(
            fit_choices([each for name, each in cases if name == question], structure_of(scheme).size)
            for question in ("value", "target", "type")
        )
        return cls(scheme, usual, np.asarray(weights), _leanings(teaching, scheme))

    @classmethod
    def load(cls, model: bytes, scheme: LabelScheme) -> LinkModel:
        with np.load(BytesIO(model), allow_pickle=False) as arrays:
            leanings = {
                name.partition(" ")[2]: arrays[name] for name in arrays if name.startswith("leaning ")
            }
            return cls(
                scheme,
                Conventions.model_validate_json(arrays["usual"].tobytes()),
                arrays["weights"],
                leanings,
            )

    def as_bytes(self) -> bytes:
        """An archive of plain arrays in NumPy's format."""
        arrays = {f"leaning {kind}": leaning for kind, leaning in self.leanings.items()}
        usual, archive = np.frombuffer(self.usual.model_dump_json().encode(), dtype=np.uint8), BytesIO()
        np.savez_compressed(archive, allow_pickle=False, weights=self.weights, usual=usual, **arrays)
        return archive.getvalue()

    def scores(self, document: Document) -> LinkScores:
        structure = Table.of(self.weights[_STRUCTURE] * EMPHASIS)
        if not self.leanings:
            return LinkScores(structure, None, None, {})
        asked, weights = _asked(document, self.scheme, self.usual.reach, self.usual.crossing), self.weights
        values = {
            name: Table.of(options.scores(weights) + self.leanings[name])
            for name, options in asked.values.items()
            if name in self.leanings
        }
        if RELATIONS not in self.leanings:
            return LinkScores(structure, None, None, values)
        of_sources, of_pairs = (options.scores(weights) for options in asked.types)
        types = of_sources[asked.sources] + of_pairs + self.leanings[RELATIONS]
        return LinkScores(structure, Table.of(asked.targets.scores(weights)), Table.of(types), values)


def _leanings(examples: Sequence[Example], scheme: LabelScheme) -> dict[str, Numbers]:
    def leaning(given: Counter[str], answers: Sequence[str]) -> Numbers:
        # An answer that the pool never gives gains nothing.
        counts = np.array([given[answer] or given.total() + 1 for answer in answers])
        added: Numbers = -RARITY_POWER * np.log(counts)
        return added

    def values(rule: AttributeRule) -> Iterator[str]:
        for example in examples:
            answers = zip(example.labels, taught_values(example, rule) or (), strict=False)
            yield from (value for label, value in answers if label in rule.on)

    kinds = {kind for example in examples for kind in taught_kinds(example, scheme)}
    types = Counter(type_ for example in examples for _, type_, _ in example.relations or ())
    found = {rule.name: leaning(Counter(values(rule)), answers_to(rule)) for rule in scheme.attributes}
    found[RELATIONS] = leaning(types, [rule.name for rule in scheme.relations])
    return {kind: found[kind] for kind in sorted(kinds)}
