"""What several annotators say about one document, span by span and link by link."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from atc_core.documents import AnnotatedText, Component, Question, Span
from atc_core.documents.annotations import ArgumentLink, Attribute, Link, Note, Origin, Relation

# By annotator, the values that they gave: usually one, or none. None if they have no such span.
Answers = dict[str, tuple[str, ...] | None]
# By a span's key, then by annotator: the key of their own version of it.
Counterparts = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class Jury:
    """The annotators of one document. `versions` are the finished ones, by annotator's name.

    `wanted` is how many there should be, and `awaited` names the people who are still to finish theirs.
    """

    versions: Mapping[str, AnnotatedText]
    wanted: int = 1
    awaited: tuple[str, ...] = ()

    @property
    def expected(self) -> int:
        return max(self.wanted, len(self.versions) + len(self.awaited))

    @property
    def complete(self) -> bool:
        return len(self.versions) >= self.expected

    @cached_property
    def _keys(self) -> dict[str, dict[str, str]]:
        return {name: _keys_by_id(version) for name, version in self.versions.items()}

    @cached_property
    def components(self) -> dict[str, dict[str, Component]]:
        """Each annotator's component for each span, by the span's key and then by name."""
        found: dict[str, dict[str, Component]] = defaultdict(dict)
        for name, version in self.versions.items():
            for component in version.components:
                found[self._keys[name][component.id]][name] = component
        return dict(found)

    @cached_property
    def links(self) -> dict[str, list[Link]]:
        """Each annotator's links, which refer to components by key."""
        return {
            name: [renamed(link, self._keys[name]) for link in version.links]
            for name, version in self.versions.items()
        }

    @cached_property
    def _counterparts(self) -> dict[str, dict[str, str]]:
        """For each span, by annotator, their own version of it. That may have other edges."""
        found = {key: dict.fromkeys(owners, key) for key, owners in self.components.items()}
        spans = {
            key: next(iter(owners.values())).span
            for key, owners in self.components.items()
            if len(owners) < len(self.versions)
        }
        for key, span in spans.items():
            rivals = [
                other
                for other in spans
                if _mostly_overlap(span, spans[other])
                and self.components[other].keys().isdisjoint(found[key])
            ]
            for name in self.versions:
                if len(theirs := [other for other in rivals if name in self.components[other]]) == 1:
                    found[key][name] = theirs[0]
        return found

    @cached_property
    def _values(self) -> dict[tuple[str, Question[str]], dict[str, Origin]]:
        found: dict[tuple[str, Question[str]], dict[str, Origin]] = defaultdict(dict)
        for name, links in self.links.items():
            for link in links:
                if isinstance(link, ArgumentLink):
                    value = link.value if isinstance(link, Attribute) else link.type
                    found[name, question_of(link)][value] = link.origin
        return found

    def counterparts_of(self, span: Span) -> dict[str, str]:
        """For a span that no annotator has: by annotator, the key of their one component on those words."""
        found = defaultdict(list)
        for key, owners in self.components.items():
            for name, component in owners.items():
                if _mostly_overlap(span, component.span):
                    found[name].append(key)
        return {name: keys[0] for name, keys in found.items() if len(keys) == 1}

    def variants(self, question: Question[str], further: Counterparts) -> list[Question[str]]:
        """The question itself, and then the same about each other version of its spans."""

        def versions(key: str) -> Iterable[str]:
            others = (other for other, theirs in further.items() if key in theirs.values())
            return dict.fromkeys([key, *self._counterparts[key].values(), *others])

        ends = product(*map(versions, question.ends))
        return [question.about(*keys) for keys in ends if len(set(keys)) == len(set(question.ends))]

    def _given(self, question: Question[str], further: Counterparts) -> dict[str, dict[str, Origin] | None]:
        ends = [further[key] if key in further else self._counterparts[key] for key in question.ends]

        def given(name: str) -> dict[str, Origin] | None:
            keys = tuple(theirs.get(name, "") for theirs in ends)
            return self._values.get((name, question.about(*keys)), {}) if all(keys) else None

        return {name: given(name) for name in self.versions}

    def answers(self, question: Question[str], further: Counterparts) -> Answers:
        given = self._given(question, further)
        return {name: None if values is None else tuple(sorted(values)) for name, values in given.items()}

    def origins(self, question: Question[str], further: Counterparts) -> list[Origin]:
        return [
            origin for values in self._given(question, further).values() for origin in (values or {}).values()
        ]


def question_of(link: ArgumentLink) -> Question[str]:
    """The question that annotators may differ on. For a relation, it is about its own target."""
    return link.question._replace(target=link.target) if isinstance(link, Relation) else link.question


def link_for(question: Question[str], value: str) -> ArgumentLink:
    """The answer as a link between keys, with no id."""
    if question.target:
        return Relation("", value, question.component, question.target)
    return Attribute("", question.attribute, question.component, value)


def renamed(link: Link, names: Mapping[str, str]) -> Link:
    """A copy of the link with other names for the components that it refers to."""
    if isinstance(link, Relation):
        return replace(link, source=names[link.source], target=names[link.target])
    if isinstance(link, Attribute | Note):
        return replace(link, target=names[link.target])
    return link


def span_of(key: str) -> Span | None:
    """The span that a key spells out, so that a ruling can outlast the annotators' versions."""
    if not (found := re.fullmatch(r"A((?:;?[0-9]{1,9}-[0-9]{1,9})+)/[0-9]+", key)):
        return None
    return Span(tuple((int(start), int(end)) for start, end in re.findall("([0-9]+)-([0-9]+)", found[1])))


def _keys_by_id(version: AnnotatedText) -> dict[str, str]:
    """Keys that are the same for the same span in every version."""
    seen: Counter[str] = Counter()
    keys = {}
    for component in version.components:
        span = ";".join(f"{start}-{end}" for start, end in component.span.fragments)
        seen[span] += 1
        keys[component.id] = f"A{span}/{seen[span]}"
    return keys


def _mostly_overlap(first: Span, second: Span) -> bool:
    shared = min(first.end, second.end) - max(first.start, second.start)
    return 2 * shared >= min(first.end - first.start, second.end - second.start)
