"""A document's argument as trees: each component hangs under what it supports or attacks."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from atc_core.documents.annotations import ArgumentLink, Attribute, Component, Link, Relation
from atc_core.documents.scheme import LabelScheme

OPPOSING = re.compile("attack|against|rebut|contra|oppos", re.IGNORECASE)


@dataclass(frozen=True)
class Node:
    """A node, with the index of its parent. Restatements of one position share a node."""

    ids: tuple[str, ...]
    parent: int | None = None
    link: ArgumentLink | None = None
    # Its component is drawn in full elsewhere: it has two parents, or is part of a circle.
    repeated: bool = False

    @property
    def words(self) -> str:
        """What stands on the edge to its parent."""
        if isinstance(self.link, Attribute):
            return self.link.value or self.link.name
        return self.link.type if self.link else ""

    @property
    def opposes(self) -> bool:
        return bool(OPPOSING.search(self.words))


def argument_tree(components: Sequence[Component], links: Sequence[Link], scheme: LabelScheme) -> list[Node]:
    """The nodes, with parents before their children, and siblings in text order."""
    order = {component.id: index for index, component in enumerate(components)}
    group_of: dict[str, tuple[str, ...]] = {component.id: (component.id,) for component in components}
    positions: dict[str, tuple[str, ...]] = {}
    for rule in scheme.attributes:
        if ids := tuple(component.id for component in components if component.label == rule.towards):
            positions[rule.name] = ids
            group_of |= dict.fromkeys(ids, ids)
    children: dict[tuple[str, ...], list[tuple[str, ArgumentLink]]] = defaultdict(list)
    for link in links:
        if isinstance(link, Relation):
            children[group_of[link.target]].append((link.source, link))
        elif isinstance(link, Attribute) and link.name in positions:
            children[positions[link.name]].append((link.target, link))
    hanging = {group_of[child] for siblings in children.values() for child, _ in siblings}
    nodes: list[Node] = []
    drawn: set[tuple[str, ...]] = set()
    for root in sorted(
        dict.fromkeys(group_of.values()), key=lambda ids: (ids in hanging, ids not in children)
    ):
        waiting = [] if root in drawn else [Node(root)]
        while waiting:
            node = waiting.pop()
            nodes.append(Node(node.ids, node.parent, node.link, node.ids in drawn))
            if node.ids not in drawn:
                drawn.add(node.ids)
                below = sorted(children.get(node.ids, []), key=lambda child: -order[child[0]])
                waiting += [Node(group_of[child], len(nodes) - 1, link) for child, link in below]
    return nodes
