"""A document's argument as nested HTML lists, styled by assets/handout.css."""

from collections import defaultdict
from html import escape

from atc_core.documents import AnnotatedText, LabelScheme
from atc_core.documents.annotations import Attribute, is_suggested
from atc_core.documents.argument_tree import Node, argument_tree


def argument_map(annotated: AnnotatedText, scheme: LabelScheme) -> str:
    """Empty if nothing is linked. Components have the numbers that `highlight` gives them."""
    nodes = argument_tree(annotated.components, annotated.links, scheme)
    components = {
        component.id: (number, component) for number, component in enumerate(annotated.components, 1)
    }
    # An attribute that speaks about no label is no edge of the tree.
    drawn = {node.link for node in nodes if node.link}
    values = defaultdict(list)
    for link in annotated.links:
        if isinstance(link, Attribute) and link not in drawn:
            values[link.target].append(
                f"{link.name} {link.value}".strip() + " (suggested)" * is_suggested(link)
            )
    if not (drawn or values):
        return ""

    def box(id_: str, repeated: bool) -> str:
        number, component = components[id_]
        label = component.label
        heading = " · ".join([f"{number} {scheme.display(label) if label else 'No label'}", *values[id_]])
        words = "as above" if repeated else component.span.text_in(annotated.text)
        colour = scheme.colour(label) if label else "#6b7280"
        return f'<p dir="auto" style="--label: {colour}"><b>{escape(heading)}</b> {escape(words)}</p>'

    parts, open_nodes = [], list[int]()
    for index, node in enumerate(nodes):
        while open_nodes and open_nodes[-1] != node.parent:
            open_nodes.pop()
            parts.append("</ul></li>")
        open_nodes.append(index)
        parts += [_opening(node), *(box(id_, node.repeated) for id_ in node.ids), "<ul>"]
    closing = "</ul></li>" * len(open_nodes)
    return f'<h3>The argument</h3><ul class="map">{"".join(parts)}{closing}</ul>'.replace("<ul></ul>", "")


def _opening(node: Node) -> str:
    if not node.link:
        return "<li>"
    classes = " ".join(["edge", *["opposing"] * node.opposes, *["suggested"] * is_suggested(node.link)])
    return (
        f'<li><span class="{classes}">{escape(node.words)}{" (suggested)" * is_suggested(node.link)}</span>'
    )
