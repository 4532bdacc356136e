"""The probability of each link, given the labels and the links that people have decided."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from atc_core.documents import LabelScheme
from atc_core.models.choices import softmax
from atc_core.models.features.hashed import Indices
from atc_core.models.links.scores import LinkBallots, LinkScores
from atc_core.models.links.structure import candidates, structure_of
from atc_core.models.links.teaching import answers_to
from atc_core.models.optimizing import Numbers

# Far below any score, and still a number.
_FORBIDDEN = -1e4
# What is left of an answer that a person has decided against.
_RULED_OUT = 1e-9


@dataclass(frozen=True)
class RelationOdds:
    """By voter and source. Slot `s` of source `i` is target `i + s - reach`, and the middle one is none."""

    reach: int
    # By voter, source and slot.
    targets: Numbers
    # By voter, source, slot and type.
    types: Numbers


@cache
def _allowed_types(scheme: LabelScheme) -> NDArray[np.bool_]:
    """By the source's label, the target's and the type. The last row and column are for no label."""
    names = [*scheme.names, None]
    return np.array(
        [[[s in r.sources and t in r.targets for r in scheme.relations] for t in names] for s in names]
    )


def value_odds(voters: Sequence[LinkScores], scheme: LabelScheme, number: int, labels: Indices) -> Numbers:
    """For the scheme's attribute of that number: by voter, component and each of its `answers_to`."""
    rule = scheme.attributes[number]
    features = structure_of(scheme).of_values(labels, number, len(answers_to(rule)))
    scores = np.array(
        [v.values[rule.name].numbers + v.structure.numbers[features].sum(axis=-1) for v in voters]
    )
    scores[:, ~np.isin(labels, [scheme.names.index(name) for name in rule.on]), :-1] = _FORBIDDEN
    return softmax(scores)


def relation_odds(
    ballots: LinkBallots, scheme: LabelScheme, labels: Indices, decided: Mapping[int, Collection[int]]
) -> RelationOdds:
    """`decided` has the targets of some sources. A source with none is its own target.

    A decision bears on the other sources, and not on its own, whose odds stay a second opinion.
    """
    voters, structure = [voter for voter in ballots.voters if voter.targets], structure_of(scheme)
    sources, targets = candidates(ballots.paragraphs, ballots.reach, ballots.crossing)
    reach, pairs = int(abs(targets - sources).max()), np.arange(len(sources))
    weights = np.array([voter.structure.numbers for voter in voters])
    allowed = _allowed_types(scheme)[labels[sources], labels[targets]]
    of_types = np.array([voter.types.numbers for voter in voters if voter.types])
    of_types += weights[:, structure.of_types(labels, sources, targets)].sum(axis=-1)
    of_targets = np.array([v.targets.numbers[pairs, labels[targets].clip(0)] for v in voters if v.targets])
    of_targets += weights[:, structure.of_targets(labels, ballots.paragraphs, sources, targets)].sum(axis=-1)

    slots = targets - sources + reach
    scores = np.full((len(voters), len(labels), 2 * reach + 1), _FORBIDDEN)
    scores[:, sources, slots] = np.where(allowed.any(axis=1) | (sources == targets), of_targets, _FORBIDDEN)
    types = np.zeros((*scores.shape, len(scheme.relations)))
    types[:, sources, slots] = softmax(np.where(allowed, of_types, _FORBIDDEN))
    evidence = np.ones(scores.shape[1:])
    for source, chosen in decided.items():
        given = np.isin(np.arange(source - reach, source + reach + 1), list(chosen))
        evidence[source] = np.where(given, 1, _RULED_OUT)
    return RelationOdds(reach, _along_chain(scores, evidence, weights, scheme, labels), types)


def _along_chain(
    scores: Numbers, evidence: Numbers, weights: Numbers, scheme: LabelScheme, labels: Indices
) -> Numbers:
    """Forward-backward, since each component's target depends on that of the one before it."""
    voters, size, width = scores.shape
    sources, offsets = np.arange(size)[:, None, None], np.arange(width) - width // 2
    targets, previous = (sources + offsets).clip(0, size - 1), sources - 1 + offsets[:, None]
    features = structure_of(scheme).of_chain(labels, sources, targets, previous)[..., 0]
    steps = softmax(scores[:, :, None, :] + weights[:, features])
    forward, backward = np.zeros(scores.shape), np.ones(scores.shape)
    before = np.tile(offsets == 0, (voters, 1))
    for source in range(size):
        forward[:, source] = (before[:, None] @ steps[:, source])[:, 0]
        before = _normalised(forward[:, source] * evidence[source])
    for source in range(size - 1, 0, -1) if (evidence < 1).any() else ():
        after = backward[:, source] * evidence[source]
        backward[:, source - 1] = _normalised((steps[:, source] @ after[..., None])[..., 0])
    return _normalised(forward * backward)


def _normalised(odds: Numbers) -> Numbers:
    shares: Numbers = odds / odds.sum(axis=-1, keepdims=True)
    return shares
