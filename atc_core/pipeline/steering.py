"""Decoding the labels again from their votes, with what people have decided as constraints."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from atc_core.documents import LabelScheme, Suggestion, Vote
from atc_core.documents.questions import RELATIONS
from atc_core.models.base import by_kin
from atc_core.models.choices import softmax
from atc_core.models.links.scores import LinkBallots
from atc_core.models.optimizing import Numbers
from atc_core.models.patterns import pull
from atc_core.pipeline.results import Result, tally

# The votes reflect the patterns already, so they count for less where the patterns are applied to them.
_TEMPER = 0.6
# A vote that has no probabilities leaves this much for the other labels.
_BARE_DOUBT = 0.1
_LEAST = 1e-6


@dataclass(frozen=True)
class KnownLabels:
    """What is given about a result's components, by their indices."""

    decided: Mapping[int, str]
    # Labels that came with a file to check. They stay on screen, and steer nothing.
    imported: Mapping[int, str]
    # Those that have been deleted since the vote.
    gone: Collection[int]
    # The labels that a component's given links leave it.
    allowed: Mapping[int, Collection[str]]


def steered_labels(
    result: Result, ballots: LinkBallots, scheme: LabelScheme, known: KnownLabels
) -> tuple[list[list[Vote]], list[Suggestion | None]]:
    """Each component's votes and suggestion.

    Voters that score the links too cast their votes again. Any other model's votes stay as they were cast,
    and only in a paragraph with a decision may their suggestion change.
    """
    votes = [[ballot.votes[index] for ballot in result.ballots] for index in range(len(result.questions))]
    suggestions, paragraphs = list(result.suggestions), ballots.paragraphs
    touched = np.isin(paragraphs, paragraphs[[*known.decided, *known.gone, *known.allowed]])
    fixed = {*known.decided, *known.gone}
    free = {index: found for index, found in enumerate(suggestions) if found and index not in fixed}
    moving = [index for index in free if touched[index]]
    if not (movable := list(free) if ballots.joint else moving):
        return votes, suggestions
    shares = np.array([[_shares(vote, scheme) for vote in ballot.votes] for ballot in result.ballots])
    if moving:
        shares[:, moving] = _given(shares, ballots, scheme, known)[:, moving]
    voted = np.array([[bool(vote.label) for vote in ballot.votes] for ballot in result.ballots])[..., None]
    mean, rooting = (
        (shares * voted).sum(axis=0) / voted.sum(axis=0).clip(1),
        _Rooting(ballots, scheme, known, movable),
    )
    if ballots.joint:
        for index in _cast_again(votes, shares, moving, rooting, scheme):
            suggestions[index] = tally(votes[index])
    else:
        for index in moving:
            if (likeliest := _vote(mean[index], scheme).label) and likeliest != free[index].label:
                suggestions[index] = _overruled(free[index], likeliest, mean[index], scheme)
    for index, label in rooting.roots(
        [found.label if found else None for found in suggestions], mean
    ).items():
        suggestions[index] = _overruled(suggestions[index] or free[index], label, mean[index], scheme)
    return votes, suggestions


def _cast_again(
    votes: list[list[Vote]], shares: Numbers, moving: Sequence[int], rooting: _Rooting, scheme: LabelScheme
) -> set[int]:
    """Changes `votes`, which are by component and voter. Returns the components whose votes may differ."""
    changed = set(moving)
    for voter, its in enumerate(shares):
        for index in moving:
            if votes[index][voter].label:
                votes[index][voter] = _vote(its[index], scheme)
        for index, label in rooting.roots([each[voter].label for each in votes], its).items():
            votes[index][voter] = replace(votes[index][voter], label=label)
            changed.add(index)
    return changed


def _shares(vote: Vote, scheme: LabelScheme) -> list[float]:
    if vote.probabilities:
        return [vote.probabilities.get(name, 0) for name in scheme.names]
    doubt = _BARE_DOUBT if vote.label else 1
    return [(name == vote.label) * (1 - doubt) + doubt / len(scheme.names) for name in scheme.names]


def _vote(shares: Numbers, scheme: LabelScheme) -> Vote:
    return by_kin(Vote(None, dict(zip(scheme.names, shares.round(6).tolist(), strict=True))), scheme)


def _overruled(found: Suggestion, label: str, shares: Numbers, scheme: LabelScheme) -> Suggestion:
    return Suggestion(label, found.votes, round(float(shares[scheme.names.index(label)]), 6))


def _given(shares: Numbers, ballots: LinkBallots, scheme: LabelScheme, known: KnownLabels) -> Numbers:
    """The shares, moved by how differently each paragraph's other components pull once some are known."""
    # A label that a voter has never learned stays impossible, unless the links leave no other.
    scores = np.log(shares + _LEAST) - 50 * (shares == 0) * (shares.max(axis=(0, 1)) == 0)
    before = softmax(_TEMPER * scores)
    for index, labels in known.allowed.items():
        scores[:, index, ~np.isin(scheme.names, list(labels))] -= 1000
    after, patterns = softmax(_TEMPER * scores), ballots.patterns.numbers
    for index, label in known.decided.items():
        after[:, index] = np.array(scheme.names) == label
    after[:, list(known.gone)] = 0
    shift = pull(after, ballots.sizes, patterns) - pull(before, ballots.sizes, patterns)
    return softmax(scores + shift)


class _Rooting:
    """Gives each argument a root. Where all its components must lead to another, they could only circle."""

    def __init__(
        self, ballots: LinkBallots, scheme: LabelScheme, known: KnownLabels, free: Sequence[int]
    ) -> None:
        self._scheme, self._known, self._dependent = scheme, known, ballots.dependent
        self._free = set(free) - known.imported.keys()
        ends = [sum(ballots.sizes)] if ballots.crossing else np.cumsum(ballots.sizes).tolist()
        self._arguments = [
            [index for index in range(start, end) if index not in known.gone]
            for start, end in zip([0, *ends], ends, strict=False)
            if RELATIONS in ballots.kinds
        ]

    def roots(self, labels: Sequence[str | None], shares: Numbers) -> dict[int, str]:
        """For each argument without a root, the likeliest one with its label."""
        known, found = self._known, dict[int, str]()
        for argument in self._arguments:
            shown = (known.decided.get(i) or known.imported.get(i) or labels[i] for i in argument)
            if all(label in self._dependent for label in shown):
                options = [
                    (shares[index, number], index, name)
                    for index in self._free.intersection(argument)
                    for number, name in enumerate(self._scheme.names)
                    if name not in self._dependent and name in known.allowed.get(index, [name])
                ]
                found |= {index: name for share, index, name in sorted(options)[-1:] if share > 0}
        return found
