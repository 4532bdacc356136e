"""A labelled text as HTML, styled by assets/highlights.css."""

from collections import defaultdict
from collections.abc import Sequence
from html import escape
from itertools import pairwise

from atc_core.documents import Document, LabelScheme
from atc_core.documents.layout import display_blocks


def highlight(
    document: Document, labels: Sequence[str | None], scheme: LabelScheme, numbered: bool = False
) -> str:
    """The text as HTML with coloured spans. Where spans overlap, the later one gives the colour."""
    stretches = [
        (*fragment, index) for index, span in enumerate(document.spans) for fragment in span.fragments
    ]
    styles = [f'style="--label: {scheme.colour(label) if label else "#6b7280"}"' for label in labels]
    named: set[int] = set()
    blocks = []
    waiting, begun = sorted(stretches, key=lambda stretch: (-stretch[0], -stretch[2])), []
    for block in display_blocks(document, scheme.first_line_is_title):
        start, end = block.range
        while waiting and waiting[-1][0] < end:
            begun.append(waiting.pop())
        begun = [stretch for stretch in begun if stretch[1] > start]
        inside = [(max(a, start), min(b, end), index) for a, b, index in begun]
        opening = defaultdict(list)
        for stretch in inside:
            opening[stretch[0]].append(stretch)
        covering: list[tuple[int, int, int]] = []
        pieces = []
        for left, right in pairwise(sorted({start, end, *(edge for a, b, _ in inside for edge in (a, b))})):
            covering = [stretch for stretch in covering if stretch[1] > left] + opening[left]
            for *_, index in opening[left]:
                if index not in named:
                    named.add(index)
                    name = scheme.display(label) if (label := labels[index]) else "No label"
                    pieces.append(f"<b {styles[index]}>{f'{index + 1} ' * numbered}{escape(name)}</b>")
            text = escape(document.text[left:right])
            pieces.append(f"<mark {styles[covering[-1][2]]}>{text}</mark>" if covering else text)
        blocks.append(f'<p dir="auto" class="{block.kind}">{"".join(pieces)}</p>')
    return f'<div class="atc-text">{"".join(blocks)}</div>'
