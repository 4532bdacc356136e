"""WebAnno TSV 3, which INCEpTION exports: a token a row, and a column for each feature of each layer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from atc_core.documents import LabelScheme
from atc_core.documents.annotations import Link
from atc_core.formats import limits
from atc_core.formats.base import Reading
from atc_core.formats.files import InputFile
from atc_core.formats.marks import Mark, add_marked
from atc_core.formats.records import tell_unread
from atc_core.formats.tools.spelling import attribute, relation
from atc_core.support import AtcError, counted

_LAYER = re.compile(r"#T_(SP|RL|CH)=(.*)")
_TOKEN = re.compile(r"(\d+-\d+(?:\.\d+)?)\t(\d{1,9})-(\d{1,9})\t[^\t]*\t?(.*)")
# The rest of a stacked cell, up to a bar that is not escaped.
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
_NUMBERED = re.compile(r"((?:\\.|[^\\])*?)(?:\[(\d+)\])?")
_SOURCE = re.compile(r"([\d.-]+)(?:\[(\d+)_(\d+)\])?")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
# Layers that mark every word.
_GRAMMAR = re.compile(r"\.api\.(lexmorph|segmentation|syntax|transform)\.")


@dataclass(frozen=True)
class _Layer:
    kind: str
    name: str
    features: list[str]
    first_column: int

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    def stacks(self, cells: Sequence[str]) -> list[list[str]]:
        """For each feature, the values of the annotations on a token."""
        own = cells[self.first_column : self.first_column + max(1, len(self.features))]
        return [[] if cell == "_" else _STACKED.findall(cell) for cell in own]


@dataclass(frozen=True)
class _Token:
    id: str
    start: int
    end: int
    cells: list[str]


@dataclass
class _Span:
    start: int
    end: int
    values: dict[str, str] = field(default_factory=dict)


def is_its_file(source: str) -> bool:
    return source[:99].lstrip("\ufeff \r\n").startswith("#FORMAT=WebAnno TSV 3")


def _unescaped(value: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), value)


def _parse(source: str, where: str) -> tuple[str, list[_Layer], list[_Token]]:
    """The text, its layers and its tokens, whose offsets count UTF-16 units."""
    layers: list[_Layer] = []
    tokens, pieces, sentence = [], [], []
    length = columns = 0
    for number, line in enumerate(re.split(r"\r?\n", source.removeprefix("\ufeff")), 1):
        if layer := _LAYER.match(line):
            name, *features = layer[2].strip().rstrip("|").split("|")
            layers.append(_Layer(layer[1], name, features, columns))
            columns += max(1, len(features))
        elif line.startswith("#Text="):
            sentence.append(_unescaped(line.removeprefix("#Text=")))
        elif token := _TOKEN.fullmatch(line):
            tokens.append(_Token(token[1], int(token[2]), int(token[3]), token[4].split("\t")))
            if tokens[-1].start > 2 * limits.MAX_CHARACTERS:
                raise limits.past_the_limit(where, f"{limits.MAX_CHARACTERS:,} characters")
            if sentence:
                if tokens[-1].start < length:
                    raise AtcError(f"{where}, line {number}: this sentence starts before the last one ends.")
                # The file has only the length of what stands between sentences.
                pieces.append("\n" * (tokens[-1].start - length) + "\n".join(sentence))
                length, sentence = length + len(pieces[-1].encode("utf-16-le")) // 2, []
        elif line.strip() and not line.startswith("#"):
            raise AtcError(f"{where}, line {number}: expected a token’s number, offsets and text, with tabs.")
    return "".join(pieces), layers, tokens


def _spans(layer: _Layer, tokens: Sequence[_Token]) -> tuple[dict[str, _Span], dict[str, list[str]]]:
    """The layer's spans by key, and the keys of those on each token."""
    spans: dict[str, _Span] = {}
    on_token: dict[str, list[str]] = {}
    plain = [at for at, name in enumerate(layer.features) if not name.startswith("ROLE_") and "." not in name]
    for token in tokens:
        stacks = layer.stacks(token.cells)
        for at in (at for at in plain or [0] if at < len(stacks)):
            for item in filter(None, map(_NUMBERED.fullmatch, stacks[at])):
                key = f"{layer.name} {item[2] or token.id}"
                span = spans.setdefault(key, _Span(token.start, token.end))
                span.start, span.end = min(span.start, token.start), max(span.end, token.end)
                on_token.setdefault(token.id, []).append(key)
                if plain and item[1] != "*":
                    span.values[layer.features[at]] = _unescaped(item[1])
    return spans, on_token


def _label_feature(layer: _Layer, spans: Sequence[_Span], scheme: LabelScheme) -> str | None:
    """The feature that holds the labels. None if the layer itself is one, or has no values."""
    used = [name for name in layer.features if any(name in span.values for span in spans)]
    fitting = (name for name in used if any(scheme.find(span.values.get(name, "")) for span in spans))
    return next(fitting, None if scheme.find(layer.short_name) else next(iter(used), None))


def _relations(
    layer: _Layer, tokens: Sequence[_Token], on_token: dict[str, list[str]], where: str
) -> Iterator[tuple[str, str, str]]:
    """Each relation's type, source and target. It stands in its target's row, and names its source last."""
    base = layer.features[-1].removeprefix("BT_")

    def end(token: str, number: str | None) -> str:
        if not (keys := on_token.get(token)):
            raise AtcError(f"{where}: a relation ends at token {token}, which has no annotation.")
        return f"{base} {number}" if number and number != "0" else keys[0]

    for token in tokens:
        *values, sources = layer.stacks(token.cells) or [[]]
        for at, source in enumerate(map(_SOURCE.fullmatch, sources)):
            if not source:
                raise AtcError(f"{where}: the relation at token {token.id} does not name its source.")
            types = (re.sub(r"\[\d+\]$", "", stack[at]) for stack in values if at < len(stack))
            type_ = next((_unescaped(each) for each in types if each != "*"), layer.short_name)
            yield type_, end(source[1], source[2]), end(token.id, source[3])


def add_file(reading: Reading, file: InputFile, source: str) -> None:
    scheme, where = reading.scheme, file.path
    text, layers, tokens = _parse(source, where)
    if not text.strip():
        raise AtcError(f"{where} has no text.")
    units = text.encode("utf-16-le")
    is_narrow = len(units) == 2 * len(text)

    def code_points(offset: int) -> int:
        return offset if is_narrow else len(units[: 2 * offset].decode("utf-16-le", "ignore"))

    marks: list[Mark] = []
    links: list[Link] = []
    on_tokens: dict[str, dict[str, list[str]]] = {}
    unread = []
    for layer in layers:
        base = layer.features[-1].removeprefix("BT_") if layer.features else ""
        if layer.kind == "RL" and base in on_tokens:
            links += [relation(*found, scheme) for found in _relations(layer, tokens, on_tokens[base], where)]
        elif layer.kind == "SP" and not _GRAMMAR.search(layer.name):
            spans, on_tokens[layer.name] = _spans(layer, tokens)
            limits.check_spans(where, (() for _ in spans))
            feature = _label_feature(layer, list(spans.values()), scheme)
            for key, span in spans.items():
                label = span.values.pop(feature, None) if feature else layer.short_name
                marks.append(Mark(key, ((code_points(span.start), code_points(span.end)),), label))
                values = ((name, value) for name, value in span.values.items() if value != "false")
                links += [attribute(name, key, "" if v == "true" else v, scheme) for name, v in values]
            unread += [
                f"the slots of {layer.short_name}" for name in layer.features if name.startswith("ROLE_")
            ]
        else:
            unread.append(layer.short_name)
    # A click can leave a span of no width.
    if empty := {mark.id for mark in marks if mark.offsets[0][0] == mark.offsets[0][1]}:
        reading.notices.append(f"{where}: left out {counted(len(empty), 'span')} with no text.")
    marks, links = (
        [m for m in marks if m.id not in empty],
        [k for k in links if empty.isdisjoint(k.references)],
    )
    add_marked(reading, where, file.stem, text, marks, links)
    tell_unread(reading, where, "layers", unread)
