"""A clean essay, laid out as people do. The benchmark of layouts uses this too."""

import re
from dataclasses import dataclass, field, replace

from atc_core.documents import AnnotatedText, Span

# They stand around each component, and take no room.
OPEN, CLOSE = "\ue000", "\ue001"
_STOP = re.compile(rf"(?<=[a-z]{{2}})({CLOSE}?)\.(?= |$)")
_NAMES = ["Alder", "Birch", "Cedar", "Öztürk", "Van Elm", "Fir-Tree"]
_HEADERS = [
    ["Pupil A", "Professor B", "English 101", "12 March 2024"],
    ["Name: Pupil A", "Class: 10b", "Date: 12.03.2024"],
    ["Pupil A", "Dr. B"],
]
_ENTRIES = [
    "{0}, J. K., & {1}, M. ({2}). Schooling in the modern age. Journal of Studies, 41(2), 113-129.",
    "{0}, Pat. Work, Leisure and the Family. Northfield University Press, {2}.",
    "[{3}] J. {0} and M. {1}, “A survey of twelve countries,” Social Review, vol. 3, pp. 1-9, {2}.",
    "Office for Statistics ({2}). Households and their spending. https://example.org/report/{2}",
]


@dataclass
class Essay:
    title: str
    paragraphs: list[str]
    above: list[str] = field(default_factory=list)
    below: list[str] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    sentence_a_line: bool = False
    width: int = 0
    indent: str = ""
    between: str = "\n"
    line_end: str = "\n"
    page: int = 0

    def change(self, how):
        self.paragraphs = list(map(how, self.paragraphs))

    def wrapped(self, block):
        lines, room = [], -1
        for word in block.split(" "):
            size = len(word.replace(OPEN, "").replace(CLOSE, ""))
            if lines and (not self.width or size < room or not lines[-1].strip()):
                lines[-1], room = f"{lines[-1]} {word}", room - size - 1
            else:
                lines, room = [*lines, word], self.width - size
        return "\n".join(lines)

    def text(self):
        blocks = [self.wrapped(line) for line in (*self.above, self.title)]
        for number, paragraph in enumerate(self.paragraphs):
            parts = (
                re.split(r"(?<=[a-z\ue001\])][.?!]) +", paragraph) if self.sentence_a_line else [paragraph]
            )
            lines = [self.wrapped(self.indent * (not at) + part) for at, part in enumerate(parts)]
            blocks += [*self.headings[number : number + 1], "\n".join(lines)]
        lines = self.between.join([*blocks, *map(self.wrapped, self.below)]).split("\n")
        for number, at in reversed(list(enumerate(range(self.page, len(lines), self.page or len(lines)), 1))):
            lines[at:at] = ["", str(number), "", "Pupil A, second draft", ""] if self.page else []
        return self.line_end.join(lines)


def name_and_headings(essay, chance):
    essay.above = chance.choice(_HEADERS)
    topics = [
        " ".join(re.findall(r"[a-z]{6,}", each)[:2]).capitalize() or "More" for each in essay.paragraphs
    ]
    essay.headings = ["Introduction", *topics[1:-1], "Conclusion"]
    if chance.random() < 0.5:
        essay.headings = [f"{number}. {heading}" for number, heading in enumerate(essay.headings, 1)]


def wrapped(essay, chance):
    essay.width = chance.randint(60, 100)


def wrapped_and_spaced(essay, chance):
    essay.width, essay.line_end = chance.randint(60, 100), chance.choice(["\n", "\r\n"])
    essay.indent, essay.between = chance.choice([("    ", "\n"), ("", "\n\n"), ("  ", "\n\n")])


def pages(essay, chance):
    essay.width, essay.page = essay.width or chance.randint(60, 100), chance.randint(9, 12)


def sentence_a_line(essay, chance):
    essay.sentence_a_line, essay.between = True, "\n\n"


def sentences_alone(essay, chance):
    essay.sentence_a_line = True


def references(essay, chance):
    form = chance.choice(_ENTRIES)
    entries = [
        form.format(*chance.sample(_NAMES, 2), chance.randint(1990, 2024), number + 1)
        for number in range(chance.randint(2, 6))
    ]
    essay.below = [*chance.choice([["References"], ["Works Cited"], ["Lähteet"], []]), *entries]


def citations(essay, chance):
    form = chance.choice(
        ["({0}, {2})", "({0} & {1}, {2}, p. 14)", "({0} et al., {2}; {1}, 2001)", "({0} 14)"]
    )

    def cited(stop):
        source = form.format(*chance.sample(_NAMES, 2), chance.randint(1990, 2024))
        return f"{stop[1]} {source}." if chance.random() < 0.4 else stop[0]

    essay.change(lambda paragraph: _STOP.sub(cited, paragraph))


def note_marks(essay, chance):
    marks = chance.choice([["[1]", "[2]", "[3, 4]"], ["¹", "²", "¹²"], ["1", "2", "12"]])
    essay.change(lambda each: _STOP.sub(lambda s: s[0] + chance.choice([*marks, "", "", ""]), each))


def no_spaces(essay, chance):
    essay.change(lambda paragraph: re.sub(r"(?<=[^\d][.,?!]) +", "", paragraph))


def one_paragraph(essay, chance):
    essay.paragraphs = [" ".join(essay.paragraphs)]


def laid_out(clean, layouts, chance):
    """The essay with the same components, after each of the functions above in `layouts`."""
    text = clean.text
    for component in reversed(clean.components):
        start, end = component.span.extent
        text = f"{text[:start]}{OPEN}{text[start:end]}{CLOSE}{text[end:]}"
    title, *paragraphs = filter(None, map(str.strip, text.splitlines()))
    essay = Essay(title, paragraphs)
    for layout in layouts:
        layout(essay, chance)
    marked = essay.text()
    edges = [found.start() - at for at, found in enumerate(re.finditer(f"[{OPEN}{CLOSE}]", marked))]
    spans = map(Span.between, edges[::2], edges[1::2], strict=True)
    components = tuple(replace(c, span=span) for c, span in zip(clean.components, spans, strict=True))
    return AnnotatedText(clean.name, re.sub(f"[{OPEN}{CLOSE}]", "", marked), components, clean.links)
