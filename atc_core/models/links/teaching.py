"""What an example teaches about links under a scheme, and what is usual in a pool."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from atc_core.documents import Example, LabelScheme
from atc_core.documents.document import Arc
from atc_core.documents.questions import NONE, ON, RELATIONS
from atc_core.documents.scheme import AttributeRule
from atc_core.models.patterns import learn_patterns, paragraphs_of

# How many components away a target is looked for, whatever the pool shows.
_LEAST_REACH, _MOST_REACH = 12, 40
# A share of relations, or of a label's components, that is put down to slips.
_SLIPS = 0.02
_ENOUGH_COMPONENTS = 20


def answers_to(rule: AttributeRule) -> tuple[str, ...]:
    return (*(rule.values or (ON,)), NONE)


def taught_relations(example: Example, scheme: LabelScheme) -> list[Arc] | None:
    """Those of the scheme's types. None if the example says nothing about them."""
    if example.relations is None or not scheme.relations:
        return None
    known = [arc for arc in example.relations if scheme.relation(arc[1]) and arc[0] != arc[2]]
    return known if known or not example.relations else None


def taught_values(example: Example, rule: AttributeRule) -> list[str] | None:
    """Each component's answer. None if the example says nothing about the attribute."""
    values = dict(example.attributes).get(rule.name)
    return None if values is None else [NONE if value is None else value or ON for value in values]


def taught_kinds(example: Example, scheme: LabelScheme) -> set[str]:
    kinds = {rule.name for rule in scheme.attributes if taught_values(example, rule) is not None}
    return kinds if taught_relations(example, scheme) is None else kinds | {RELATIONS}


class Conventions(BaseModel):
    """What is usual in a pool's arguments."""

    # How many components away a target may be, and whether in another paragraph.
    reach: int
    crossing: bool
    # By label, the share of components with no relation. Empty if the pool teaches no relations.
    unlinked: list[float]
    # The labels whose components all have a relation.
    dependent: list[str]
    # As `learn_patterns` gives them.
    patterns: list[list[list[float]]]

    @classmethod
    def of(cls, examples: Sequence[Example], scheme: LabelScheme) -> Conventions:
        distances, crossing = [0], 0
        components: Counter[str] = Counter()
        linked: Counter[str] = Counter()
        for example in examples:
            if (relations := taught_relations(example, scheme)) is not None:
                sizes, _ = paragraphs_of(example.document, scheme)
                paragraphs = np.arange(len(sizes)).repeat(sizes)
                distances += [abs(target - source) for source, _, target in relations]
                crossing += sum(paragraphs[source] != paragraphs[target] for source, _, target in relations)
                components.update(example.labels)
                linked.update(example.labels[source] for source in {arc[0] for arc in relations})
        shares = {
            name: 1 - linked[name] / components[name] if components[name] else 0.5 for name in scheme.names
        }
        return cls(
            reach=int(np.clip(2 * np.quantile(distances, 1 - _SLIPS), _LEAST_REACH, _MOST_REACH)),
            crossing=bool(crossing > _SLIPS * len(distances)),
            unlinked=list(shares.values()) if components else [],
            dependent=[
                n for n, share in shares.items() if share < _SLIPS and components[n] >= _ENOUGH_COMPONENTS
            ],
            patterns=learn_patterns(examples, scheme).round(2).tolist(),
        )
