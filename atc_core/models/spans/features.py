"""Describing each step through a paragraph. Every word that a feature knows comes from the pool."""

from bisect import bisect, bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from atc_core.models.spans.boundary_stats import BoundaryStats
from atc_core.models.spans.lattice import Phase, Step
from atc_core.models.spans.text import Paragraph, is_sign

# A feature's first word names its group. These groups' weights may grow more, or less, than the others'.
EMPHASIS = {"phrase": 2.0, "form": 0.5, "holds": 0.5}

_SIZES = (1, 2, 3, 4, 6, 9, 13, 19, 28, 42)
_NEAR, _FAR = 8, 60
# It follows a sentence's words, where negative indices find it too.
_PADDING = ["$"] * 3 + ["^"] * 3


def describe_steps(
    paragraph: Paragraph, steps: Iterable[Step], boundaries: BoundaryStats
) -> Iterator[list[str]]:
    sentences = [_Sentence(paragraph, index, boundaries) for index in range(len(paragraph.breaks) - 1)]
    for (source, leaving), (target, reaching) in steps:
        find = bisect_left if leaving < Phase.BREAK else bisect
        sentence = sentences[find(paragraph.breaks, source) - 1]
        start, end = source - sentence.offset, target - sentence.offset
        match leaving, reaching:
            case Phase.OPENING, _:
                yield sentence.start(start)
            case Phase.OPENED, _:
                yield sentence.span(start, end)
            case Phase.CLOSING, _:
                yield sentence.end(end)
            case Phase.CLOSED, Phase.OPENING:
                yield sentence.link(start, end)
            case Phase.CLOSED, _:
                yield sentence.sequel(start)
            case _, Phase.OPENING:
                yield sentence.lead_in(end)
            case _:
                yield sentence.unmarked()


def _size(words: int) -> int:
    return bisect(_SIZES, words)


def _bag(name: str, items: Iterable[str]) -> list[str]:
    return [f"{name} {item}" for item in dict.fromkeys(items)]


def _pairs(words: Sequence[str]) -> Iterator[str]:
    return map(" ".join, pairwise(words))


def _form(word: str, boundaries: BoundaryStats) -> str:
    """A stand-in for a part of speech: a common word itself, and of any other its ending."""
    if word in boundaries.common:
        return word
    return "#" if is_sign(word) else f"~{word[-2:]}" if len(word) > 3 else "~"


class _Sentence:
    """A sentence's features. Gaps between words count from its start."""

    def __init__(self, paragraph: Paragraph, index: int, boundaries: BoundaryStats) -> None:
        breaks = paragraph.breaks
        self.offset = breaks[index]
        words = paragraph.words[self.offset : breaks[index + 1]]
        self.length = len(words)
        self.boundaries, self.title = boundaries, paragraph.title - boundaries.common
        self.earlier, self.later = index, len(breaks) - 2 - index
        self.part = f"{paragraph.is_first:d}{paragraph.is_last:d}"
        self.place = f"{self.part} {min(self.earlier, 2)} {min(self.later, 2)}"
        self.before = paragraph.words[max(0, self.offset - 2 * _FAR) : self.offset]
        self.after = paragraph.words[breaks[index + 1] : breaks[index + 1] + 2 * _FAR]
        self.previous_opening = paragraph.words[breaks[index - 1]] if index else "^"
        self.words = words + _PADDING
        self.forms = [_form(word, boundaries) for word in words] + _PADDING
        self.grades = [
            w if is_sign(w) else str(boundaries.lead_in_grades.get(w, "?")) for w in words
        ] + _PADDING
        self.signs = [-1, *(at for at, w in enumerate(words) if is_sign(w) and w not in "-/"), self.length]

    def _signs_before(self, gap: int) -> int:
        return bisect_left(self.signs, gap) - 1

    def _clause(self, word: int) -> tuple[int, int]:
        """The gaps at the punctuation on either side."""
        index = self._signs_before(min(word, self.length))
        return self.signs[index] + 1, self.signs[index + 1]

    def start(self, at: int) -> list[str]:
        words, forms, grades = self.words, self.forms, self.grades
        last, first = words[at - 1], words[at]
        behind, ahead = self._clause(max(at - 1, 0))[0], self._clause(at)[1]
        clause = f"{_size(ahead - at)} {words[ahead]}"
        return [
            "start",
            *(f"start word {shift} {words[at + shift]}" for shift in (-2, -1, 0, 1)),
            *(f"start pair {shift} {words[at + shift]} {words[at + shift + 1]}" for shift in (-2, -1, 0)),
            f"start triple {words[at - 3]} {words[at - 2]} {last}",
            *(f"form start {shift} {forms[at + shift]}" for shift in (0, 1, 2)),
            *(f"form start pair {shift} {forms[at + shift]} {forms[at + shift + 1]}" for shift in (-2, 0)),
            *(f"start grade {shift} {grades[at + shift]}" for shift in (-1, 0)),
            f"start grades behind {grades[at - 2]} {grades[at - 1]} {grades[at]}",
            f"start grades ahead {grades[at]} {grades[at + 1]} {grades[at + 2]}",
            f"start behind {words[behind]} {last}",
            f"start size behind {_size(at - behind)} {last}",
            f"start ahead {first} {words[ahead]}",
            f"start clause {clause}",
            f"start graded clause {clause} {grades[at]}",
            f"start part {self.part} {last}",
            f"start cue {last in self.boundaries.before_start} {at == 0}",
            *_bag(f"start near {words[ahead]}", words[at : min(ahead, at + _NEAR)]),
        ]

    def end(self, at: int) -> list[str]:
        words, forms, grades = self.words, self.forms, self.grades
        last, following, rest = words[at - 1], words[at], self.length - at
        if rest <= 1:
            # Whether a span takes in the full stop is a habit of the pool, whatever the stop looks like.
            return [
                f"phrase final {rest} {is_sign(last)} {is_sign(following)}",
                f"end final {last if is_sign(last) else ''} {following}",
            ]
        return [
            "end",
            *(f"end word {shift} {words[at + shift]}" for shift in (-1, 0, 1)),
            *(f"end pair {shift} {words[at + shift]} {words[at + shift + 1]}" for shift in (-1, 0)),
            f"end triple {following} {words[at + 1]} {words[at + 2]}",
            *(f"form end {shift} {forms[at + shift]}" for shift in (-1, 2)),
            f"form end pair {following} {forms[at + 1]}",
            f"end grade {grades[at - 1]}",
            f"end grades {grades[at]} {grades[at + 1]} {grades[at + 2]}",
            f"end rest {following} {_size(rest)}",
            f"end clause {following} {_size(self._clause(at + 1)[1] - at)}",
            f"end opening {following} {words[0]}",
            f"end part {following} {self.part}",
        ]

    def span(self, start: int, end: int) -> list[str]:
        if end > self.length:
            return ["span across", f"span across {_size(end - self.length)}"]
        inside = slice(start, min(end, start + _FAR))
        words, size = self.words[inside], _size(end - start)
        before, after = self.words[start - 1], self.words[end] if end < self.length - 1 else "$"
        signs = self._signs_before(end) - self._signs_before(start)
        return [
            f"span size {size}",
            f"span size before {size} {before}",
            f"span size after {size} {after}",
            f"span size whole {size} {start == 0} {after == '$'}",
            f"span signs {min(signs, 4)} {after == '$'}",
            f"span signs first {min(signs, 2)} {words[0]}",
            f"span signs before {min(signs, 2)} {before}",
            f"span around {before} {after}",
            f"span first {words[0]} {after}",
            f"span title {self.part} {min(3, len(self.title.intersection(words)))}",
            *_bag("holds", self.forms[inside]),
            *_bag("span grade", self.grades[inside]),
            *_bag("span cue", (word for word in words if word in self.boundaries.before_start)),
        ]

    def lead_in(self, end: int) -> list[str]:
        near = slice(max(0, end - 2 * _NEAR), end)
        words, first, last = self.words[near], self.words[0], self.words[end - 1]
        signs = min(3, self._signs_before(end))
        features = [
            f"lead-in size {_size(end)}",
            f"lead-in size last {_size(end)} {last}",
            f"lead-in signs {signs} {last}",
            f"place lead-in {self.place} {end == 0}",
            f"phrase lead-in ends {first} {last}",
            f"phrase lead-in signs {first} {signs} {end == 0}",
            *_bag("phrase word", words),
            *_bag("phrase pair", _pairs(words)),
            *_bag(f"lead-in part {self.part}", words),
            *_bag(f"lead-in grade {last if is_sign(last) else ''}", self.grades[near]),
        ]
        if end <= _NEAR:
            features += [f"phrase lead-in {' '.join(words)}", f"lead-in grades {' '.join(self.grades[near])}"]
        return features

    def link(self, start: int, end: int) -> list[str]:
        words, size = self.words, _size(end - start)
        features = [
            f"link size {size}",
            f"link size first {size} {words[start]}",
            f"link part {self.part}",
            f"phrase link ends {words[start]} {words[end - 1]}",
            f"phrase link opening {words[0]} {words[end - 1]}",
            *_bag("phrase word", words[max(start, end - _NEAR) : end]),
        ]
        if end - start <= 4:
            whole = " ".join(words[start:end])
            features += [
                f"phrase link {whole}",
                f"phrase link next {whole} {self.forms[end]}",
                f"link grades {' '.join(self.grades[start:end])}",
            ]
        return features

    def sequel(self, start: int) -> list[str]:
        if self.length - start <= 1:
            return []
        return [
            f"sequel size {_size(self.length - start)}",
            f"sequel first {self.words[start]}",
            f"sequel place {self.place}",
            *_bag("sequel word", self.words[start : min(self.length, start + 2 * _NEAR)]),
        ]

    def unmarked(self) -> list[str]:
        words, part, graded = self.words[: self.length], self.part, self.boundaries.lead_in_grades
        content = set(words) - self.boundaries.common
        grades = [graded.get(word, 1) for word in words]
        later_grade = max((graded.get(word, 0) for word in self.after), default=0)
        return [
            "place unmarked",
            f"place unmarked part {part}",
            f"place unmarked near {self.place}",
            f"place unmarked far {part} {min(self.earlier, 4)} {min(self.later, 4)}",
            f"unmarked size {part} {_size(self.length)}",
            f"unmarked content {_size(len(content))}",
            f"unmarked title {part} {min(3, len(content & self.title))}",
            f"unmarked title share {part} {round(5 * len(content & self.title) / (len(content) + 1))}",
            f"unmarked echoes {part} {min(4, len(content.intersection(self.before)))}",
            f"unmarked echoed {part} {min(4, len(content.intersection(self.after)))}",
            f"unmarked top grade {part} {max(grades)}",
            f"unmarked later grade {part} {max(grades)} {later_grade}",
            f"unmarked mean grade {round(4 * sum(grades) / len(grades))}",
            f"unmarked first {words[0]}",
            f"unmarked first part {part} {words[0]}",
            f"unmarked opening {words[0]} {self.words[1]}",
            f"unmarked last {words[-1]}",
            f"unmarked previous {self.previous_opening}",
            f"unmarked next {self.after[0] if self.after else '$'}",
            *_bag("unmarked word", words),
            *_bag("unmarked form", self.forms[: self.length]),
            *_bag(f"unmarked word in {part}", words),
            *_bag("unmarked pair", _pairs(words)),
        ]
