"""A document as the `best` encoder reads it: in passages of whole paragraphs, with hints of its structure."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from atc_core.documents import Range
from atc_core.documents.layout import Body, SpanPosition

# Title, introduction, body, conclusion.
_PARTS = 4
# Outside any span; then in a middle, first, last or only span of its paragraph.
_ROLES = 5
HINTS = _PARTS * _ROLES


@dataclass(frozen=True)
class Component:
    """A span as token positions in its passage. `lead_in` is its sentence's words before it."""

    index: int
    paragraph: int
    hint: int
    words: list[int]
    lead_in: list[int]


@dataclass(frozen=True)
class Passage:
    tokens: list[int]
    hints: list[int]
    components: list[Component]
    # Each token's characters in the body.
    offsets: Sequence[Range]

    @property
    def plain_hints(self) -> list[int]:
        """The hints without what they say about spans."""
        return [hint - hint % _ROLES for hint in self.hints]

    @property
    def tags(self) -> list[int]:
        """For each token: 0 outside any span, 1 at the start of one, and 2 further in."""
        starts = {component.words[0] for component in self.components if component.words}
        return [1 if at in starts else 2 * bool(hint % _ROLES) for at, hint in enumerate(self.hints)]


def cut_passages(body: Body, tokens: list[int], offsets: Sequence[Range], limit: int) -> list[Passage]:
    """Cuts a document's body into passages of at most `limit` tokens. A span goes with its first token."""
    document = body.document
    starts, ends = [start for start, _ in offsets], [end for _, end in offsets]

    def within(start: int, end: int) -> range:
        return range(bisect_right(ends, start), bisect_left(starts, end))

    hints = [0] * len(tokens)
    for number, paragraph in enumerate(body.paragraphs):
        for position in within(*paragraph):
            hints[position] = _part(number, body) * _ROLES
    components, previous_end = [], 0
    for index, (span, place) in enumerate(zip(document.spans, body.places, strict=True)):
        hint = _part(place.paragraph, body) * _ROLES + _role(place)
        words = [position for fragment in span.fragments for position in within(*fragment)]
        for position in words:
            hints[position] = hint
        lead_in = range(
            bisect_left(starts, max(previous_end, place.sentence[0])), bisect_right(ends, span.start)
        )
        components.append(Component(index, place.paragraph, hint, words, list(lead_in)))
        previous_end = span.end

    breaks = [
        [bisect_right(ends, start) for start, _ in blocks] for blocks in (body.paragraphs, body.sentences)
    ]
    windows = list(_halved(range(len(tokens)), breaks, limit))

    def window_of(component: Component) -> range:
        first = bisect_right(ends, document.spans[component.index].start)
        return windows[bisect_right(windows, first, key=lambda window: window.start) - 1]

    grouped = {window: list(group) for window, group in groupby(components, window_of)}
    return [
        Passage(
            tokens[window.start : window.stop],
            hints[window.start : window.stop],
            [_moved_into(window, component) for component in grouped.get(window, ())],
            offsets[window.start : window.stop],
        )
        for window in windows
    ]


def _part(paragraph: int, body: Body) -> int:
    if paragraph <= 0:
        return paragraph + 1
    return 3 if paragraph == len(body.paragraphs) - 1 else 2


def _role(place: SpanPosition) -> int:
    return 1 + place.first_in_paragraph + 2 * place.last_in_paragraph


def _halved(window: range, breaks: Sequence[Sequence[int]], limit: int) -> Iterator[range]:
    """Cuts near the middle, at the first kind of break that the window has."""
    if len(window) <= limit:
        yield window
        return
    middle = window[len(window) // 2]
    inside = ([at for at in kind if at in window[1:]] for kind in breaks)
    cut = min(next(filter(None, inside), [middle]), key=lambda at: abs(at - middle))
    yield from _halved(range(window.start, cut), breaks, limit)
    yield from _halved(range(cut, window.stop), breaks, limit)


def _moved_into(window: range, component: Component) -> Component:
    words, lead_in = (
        [position - window.start for position in positions if position in window]
        for positions in (component.words, component.lead_in)
    )
    return Component(component.index, component.paragraph, component.hint, words, lead_in)
