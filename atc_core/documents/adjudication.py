"""Several annotators' versions of a document as one draft, in which only their disagreements are open."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from atc_core.documents.annotations import (
    AnnotatedText,
    Attribute,
    Component,
    ForeignLine,
    Link,
    Note,
    Relation,
)
from atc_core.documents.draft import Draft
from atc_core.documents.scheme import LabelScheme


@dataclass(frozen=True)
class Opinion:
    """What one annotator says of a span. Its links name keys, and have no ids."""

    component: Component
    links: frozenset[Link]


@dataclass(frozen=True)
class Jury:
    """`versions` are the finished ones, by annotator's name. `complete` if nobody is still to come."""

    versions: Mapping[str, AnnotatedText]
    complete: bool

    def opinions(self) -> dict[str, dict[str, Opinion]]:
        """By the span's key, then by annotator. Whoever does not have the span is absent."""
        found: dict[str, dict[str, Opinion]] = defaultdict(dict)
        for name, version in self.versions.items():
            keys, own = _keys(version), defaultdict(set)
            for link in version.links:
                if isinstance(link, Attribute | Relation):
                    own[link.references[0]].add(_renamed(link, keys, ""))
            for component in version.components:
                found[keys[component.id]][name] = Opinion(component, frozenset(own[component.id]))
        return found

    def draft(self, imported: AnnotatedText, scheme: LabelScheme) -> Draft:
        draft = Draft(imported, scheme, afresh=True)
        draft.components, draft.links, draft.accepted = {}, [], self.complete
        free = {item.id for item in (*imported.components, *imported.links)}

        def id_for(wanted: str) -> str:
            """An imported id is kept by the first to have it, so that unchanged lines stay as they were."""
            if wanted in free:
                free.remove(wanted)
                return wanted
            return draft.new_id(wanted[0])

        opinions = self.opinions()
        for key, by_name in opinions.items():
            components = [opinion.component for opinion in by_name.values()]
            first = replace(
                components[0], id=id_for(components[0].id), blind=all(c.blind for c in components)
            )
            views = {(opinion.component.label, opinion.links) for opinion in by_name.values()}
            if len(by_name) == len(self.versions) and len(views) == 1:
                draft.components[key] = first
                draft.decided.add(key)
            else:
                draft.components[key] = Component(first.id, first.span, None, "suggested")
        ids = {key: component.id for key, component in draft.components.items()}
        taken: set[Link] = set()
        for version in self.versions.values():
            keys = _keys(version)
            for link in version.links:
                meaning = _renamed(link, keys, "")
                if meaning not in taken and _uncontested(meaning, opinions):
                    taken.add(meaning)
                    draft.links.append(
                        link if isinstance(link, ForeignLine) else _renamed(meaning, ids, id_for(link.id))
                    )
        return draft


def _keys(version: AnnotatedText) -> dict[str, str]:
    """From ids to keys that are the same for the same span in every version."""
    seen: Counter[str] = Counter()
    keys = {}
    for component in version.components:
        span = ";".join(f"{start}-{end}" for start, end in component.span.fragments)
        seen[span] += 1
        keys[component.id] = f"A{span}/{seen[span]}"
    return keys


def _renamed(link: Link, names: Mapping[str, str], own_id: str) -> Link:
    if isinstance(link, Relation):
        return replace(link, id=own_id, source=names[link.source], target=names[link.target])
    if isinstance(link, Attribute | Note):
        return replace(link, id=own_id, target=names[link.target])
    return link


def _uncontested(link: Link, opinions: Mapping[str, Mapping[str, Opinion]]) -> bool:
    """Everybody who has its components has it too. Notes and foreign lines are always kept."""
    if not isinstance(link, Attribute | Relation):
        return True
    able = set.intersection(*(set(opinions[key]) for key in link.references))
    return all(link in opinions[link.references[0]][name].links for name in able)
