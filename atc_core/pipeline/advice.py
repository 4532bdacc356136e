"""A draft's suggestions: its document's votes, decoded with the decisions as constraints.

It depends on nothing else, so an undo restores the earlier suggestions, and no model is asked.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from atc_core.documents import Question, Span, Suggestion, Vote
from atc_core.documents.annotations import ArgumentLink, Relation
from atc_core.documents.editing.draft import Draft
from atc_core.documents.editing.showing import answered_by_file
from atc_core.documents.links import broken_rule
from atc_core.documents.questions import NONE, RELATIONS, link_question, relation_answer, split_answer
from atc_core.models.links.scores import LinkBallots
from atc_core.models.links.structure import NO_LABEL
from atc_core.models.links.teaching import answers_to
from atc_core.models.optimizing import Numbers
from atc_core.pipeline.linking import relation_odds, value_odds
from atc_core.pipeline.results import Result, tally
from atc_core.pipeline.steering import KnownLabels, steered_labels


class Candidate(NamedTuple):
    """A possible answer to a question about a relation."""

    answer: str
    probability: float


@dataclass(frozen=True)
class Advice:
    """All of it is by questions that name components by their keys."""

    suggestions: dict[Question[str], Suggestion] = field(default_factory=dict)
    # For a label, in the order of the result's ballots.
    votes: dict[Question[str], Sequence[Vote]] = field(default_factory=dict)
    # For a relation: none, and each target with its likelier type, the likeliest first.
    candidates: dict[Question[str], list[Candidate]] = field(default_factory=dict)
    # The kinds of link that are suggested.
    kinds: frozenset[str] = frozenset()


def advise(draft: Draft, result: Result | None, links: bool) -> Advice:
    """Without `links`, it is just the tally of each span's label."""
    if not result:
        return Advice()
    if links and result.links:
        return _Decoder(draft, result, result.links).advice
    columns, advice = {span: column for column, span in enumerate(result.spans)}, Advice()
    for key, component in draft.components.items():
        if (column := columns.get(component.span)) is not None:
            advice.votes[Question(key)] = [ballot.votes[column] for ballot in result.ballots]
            if found := result.suggestions[column]:
                advice.suggestions[Question(key)] = found
    return advice


def _matched(draft: Draft, spans: Sequence[Span]) -> dict[int, str]:
    """The key of each voted span that is still there. One with new edges stands in until the next vote."""
    waiting = defaultdict(list)
    for key, component in draft.components.items():
        waiting[component.span].append(key)
    keys = {index: waiting[span].pop(0) for index, span in enumerate(spans) if waiting[span]}
    moved = [(span, key) for span, those in waiting.items() for key in those]
    overlaps = (
        (max(old.start, new.start) - min(old.end, new.end), index, key)
        for index, old in enumerate(spans)
        if index not in keys
        for new, key in moved
    )
    for gap, index, key in sorted(overlaps):
        if gap < 0 and index not in keys and key not in keys.values():
            keys[index] = key
    return dict(sorted(keys.items()))


class _Decoder:
    def __init__(self, draft: Draft, result: Result, ballots: LinkBallots) -> None:
        self._draft, self._ballots, self._scheme = draft, ballots, draft.scheme
        self._keys, self._lines = _matched(draft, result.spans), draft.lines()
        self._given = draft.origins.keys() | answered_by_file(draft, self._lines)
        self.advice = Advice(kinds=ballots.kinds)
        self._decode_labels(result)
        shown = self._shown_labels()
        # Only a component with a label takes part in links.
        self._keys = {index: key for index, key in self._keys.items() if shown[key]}
        self._labels = np.full(len(result.spans), NO_LABEL)
        for index, key in self._keys.items():
            self._labels[index] = self._scheme.names.index(shown[key])
        self._decode_attributes()
        if RELATIONS in ballots.kinds:
            self._decode_relations()

    def _shown_labels(self) -> dict[str, str | None]:
        keys = self._draft.keys_by_id
        return {
            keys[component.id]: component.label for component in self._draft.shown(self.advice.suggestions)
        }

    def _decode_labels(self, result: Result) -> None:
        draft, keys = self._draft, self._keys
        decided = {
            index: draft.components[key].label or "" for index, key in keys.items() if draft.is_decided(key)
        }
        imported = {index: label for index, key in keys.items() if (label := draft.label_to_check(key))}
        unknown = {
            key: index for index, key in keys.items() if index not in decided and index not in imported
        }
        allowed = {unknown[key]: labels for key, labels in self._allowed_labels(unknown).items() if labels}
        known = KnownLabels(decided, imported, set(range(len(result.spans))) - keys.keys(), allowed)
        votes, suggestions = steered_labels(result, self._ballots, self._scheme, known)
        for index, key in keys.items():
            if draft.components[key].span == result.spans[index]:
                self.advice.votes[Question(key)] = votes[index]
            if found := suggestions[index]:
                self.advice.suggestions[Question(key)] = found

    def _allowed_labels(self, unknown: Iterable[str]) -> dict[str, set[str]]:
        """For those of the components that have given links, the labels that these allow."""
        keys = {self._draft.components[key].id: key for key in unknown}
        found: dict[str, set[str]] = {}
        for link in self._given_links():
            for id_ in keys.keys() & link.references:
                fitting = {
                    name for name in self._scheme.names if not broken_rule(link, {id_: name}, self._scheme)
                }
                found[keys[id_]] = found.get(keys[id_], fitting) & fitting
        return found

    def _given_links(self) -> list[ArgumentLink]:
        return [
            link for asked, lines in self._lines.items() if asked in self._given for link in lines.values()
        ]

    def _tally(
        self, question: Question[str], answers: Sequence[str], shares: Numbers, chosen: Sequence[int]
    ) -> None:
        """`shares` and `chosen` are those of the voters that have learned this kind of link."""
        rows = shares.round(6).tolist()
        cast = iter(
            Vote(answers[at], {answers[other]: row[other] for other in chosen})
            for at, row in zip(chosen, rows, strict=True)
        )
        votes = [
            next(cast) if question.link_kind in voter.kinds else Vote(None) for voter in self._ballots.voters
        ]
        self.advice.votes[question] = votes
        if found := tally(votes):
            self.advice.suggestions[question] = found

    def _decode_attributes(self) -> None:
        for number, rule in enumerate(self._scheme.attributes):
            if voters := [voter for voter in self._ballots.voters if rule.name in voter.values]:
                shares = value_odds(voters, self._scheme, number, self._labels)
                chosen = shares.argmax(axis=-1).T.tolist()
                for index, key in self._keys.items():
                    self._tally(
                        link_question(key, rule.name), answers_to(rule), shares[:, index], chosen[index]
                    )

    def _decode_relations(self) -> None:
        keys, names = self._keys, [rule.name for rule in self._scheme.relations]
        indices = {key: index for index, key in keys.items()}
        decided = {}
        for index, key in keys.items():
            if (question := link_question(key, RELATIONS)) in self._draft.origins:
                targets = [split_answer(answer)[1] for answer in self._lines.get(question, ())] or [key]
                decided[index] = [indices[target] for target in targets if target in indices]
        odds = relation_odds(self._ballots, self._scheme, self._labels, decided)
        # No relation has no type, so its whole share goes to the first.
        odds.types[:, :, odds.reach] = np.arange(len(names)) == 0
        shares = odds.targets[..., None] * odds.types
        slots = odds.targets.argmax(axis=-1)
        types = np.take_along_axis(odds.types.argmax(axis=-1), slots[..., None], axis=-1)[..., 0]
        chosen, mean = (slots * len(names) + types).T.tolist(), shares.mean(axis=0)
        likelier, likelihood = mean.argmax(axis=-1).tolist(), mean.max(axis=-1).round(6).tolist()
        possible = (odds.targets[0] > 0).tolist()
        for index, key in keys.items():
            targets = [keys.get(index + slot - odds.reach, "") for slot in range(2 * odds.reach + 1)]
            answers = [
                NONE if target == key else relation_answer(name, target)
                for target in targets
                for name in names
            ]
            question = link_question(key, RELATIONS)
            self._tally(question, answers, shares[:, index].reshape(len(shares), -1), chosen[index])
            options = (
                Candidate(answers[slot * len(names) + likelier[index][slot]], likelihood[index][slot])
                for slot in range(len(targets))
                if possible[index][slot]
            )
            self.advice.candidates[question] = sorted(options, key=lambda option: -option.probability)
        self._break_circles()

    def _break_circles(self) -> None:
        """Takes the surest relations first. One that would close a circle gives way to its next candidate."""
        advice, keys = self.advice, self._draft.keys_by_id
        leads_to = defaultdict(list)
        for link in self._given_links():
            if isinstance(link, Relation):
                leads_to[keys[link.source]].append(keys[link.target])
        undecided = (question for question in advice.candidates if question not in self._given)
        for question in sorted(undecided, key=lambda question: -advice.suggestions[question].confidence):
            found, source = advice.suggestions[question], question.component
            options = [
                Candidate(found.label, found.confidence),
                *advice.candidates[question],
                Candidate(NONE, 0),
            ]
            chosen = next(o for o in options if not _reaches(leads_to, split_answer(o.answer)[1], source))
            if chosen.answer != found.label:
                advice.suggestions[question] = Suggestion(chosen.answer, found.votes, chosen.probability)
            leads_to[source].append(split_answer(chosen.answer)[1])


def _reaches(leads_to: Mapping[str, Sequence[str]], start: str, goal: str) -> bool:
    seen, waiting = {start}, [start]
    while waiting:
        onward = set(leads_to.get(waiting.pop(), ())) - seen
        seen |= onward
        waiting += onward
    return goal in seen
