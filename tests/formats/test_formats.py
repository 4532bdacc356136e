"""The contract that every format in the table keeps."""

from dataclasses import replace
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atc_core.documents.annotations import AnnotatedText, Attribute, Component, Note, Relation
from atc_core.documents.ballots import Suggestion
from atc_core.documents.document import Span
from atc_core.formats import EXPORTS, FORMATS
from atc_core.formats.files import InputFile
from atc_core.formats.reading import read_files
from atc_core.formats.writing import as_one_file, losses
from tests.helpers.making import ESSAYS, unzipped
from tests.helpers.mutating import mutate, read_and_check, rich_document, samples

READ = [name for name, format_ in FORMATS.items() if format_.read]
TWO_WAY = [name for name in READ if name in EXPORTS]
SAMPLES = samples()

AWKWARD = ["\n", "\r\n", "\r", "\t", " ", "\ufeff", "\u2028", "😀", "e\u0301", "\\n", '"', "=", "a. "]
AWKWARD += ["<", "&", "lt;", "amp;", "AC1", "<AC1>", "</AC1>", "&lt;AC1", "<AC2: Claim>", "&amp;lt;/AC3"]
TEXTS = st.lists(
    st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=4),
    max_size=15,
).map(lambda pieces: "".join(pieces) + "x")
LABELS = st.sampled_from(ESSAYS.names)


@st.composite
def documents(draw, line_breaks=True):
    text, components = draw(TEXTS), []
    for edges in draw(st.lists(st.sets(st.integers(0, len(text)), min_size=2, max_size=4), max_size=4)):
        edges = sorted(edges)
        span = Span(tuple(zip(edges[::2], edges[1::2], strict=False)))
        breaks = {"\r", "\n"} & set(span.text_in(text))
        if span.text_in(text).strip() and (line_breaks or not breaks):
            source = draw(st.sampled_from(["imported", "suggested", "accepted", "corrected"]))
            label = draw(LABELS | st.none())
            vote = (
                Suggestion(label, {label: 3}, draw(st.floats(0, 1)), draw(st.booleans())) if label else None
            )
            components.append(Component(f"T{len(components) + 1}", span, label, source, vote))
    links = []
    if components:
        first, last = components[0].id, components[-1].id
        note = Note("#1", last, " ".join(draw(TEXTS).split()))
        links = [Attribute("A1", "Stance", first, "For"), Relation("R1", "supports", last, first), note]
    return AnnotatedText("doc", text, tuple(components), tuple(links))


def round_trip(document, format_):
    file = InputFile.of(f"doc{format_.suffix}", as_one_file([document], format_, ESSAYS))
    reading = read_files([file], ESSAYS)
    assert not reading.refusals
    [back] = reading.documents
    return back


@pytest.mark.parametrize("name", TWO_WAY)
@given(data=st.data())
def test_what_a_format_holds_comes_back(name, data):
    format_ = FORMATS[name]
    # brat parts a span at each line break.
    document = data.draw(documents(line_breaks=name != "brat"))
    back = round_trip(document, format_)

    def held(found):
        fields = ("span", "label", "source", "suggestion") if format_.marks_sources else ("span", "label")
        return sorted(str([getattr(c, field) for field in fields]) for c in found.components)

    assert (back.name, back.text, held(back)) == (document.name, document.text, held(document))
    assert set(back.links) == {link for link in document.links if isinstance(link, format_.holds)}


@pytest.mark.parametrize("name", EXPORTS)
@given(document=documents())
@settings(max_examples=30)
def test_an_export_is_the_same_every_time_and_tells_what_it_leaves_out(name, document):
    format_ = FORMATS[name]
    assert as_one_file([document], format_, ESSAYS) == as_one_file([document], format_, ESSAYS)
    told = " ".join(losses([document], format_, ESSAYS))
    assert ("1 relation" in told) == (bool(document.links) and Relation not in format_.holds)
    suggested = any(c.source == "suggested" and c.label for c in document.components)
    assert ("a model’s" in told) == (suggested and not format_.marks_sources)


@pytest.mark.parametrize("name", [name for name in EXPORTS if FORMATS[name].suffix == ".zip"])
def test_no_name_leads_out_of_an_export_or_replaces_another(name):
    names = ["../../up", "/etc/x", "C:\\x", "same", "SAME", "con", ".hidden", "é" * 300, ""]
    packed = as_one_file([replace(rich_document(), name=n) for n in names], FORMATS[name], ESSAYS)
    stems = {path.rpartition(".")[0] for path in unzipped(packed)}
    assert stems == {"up", "etc/x", "C_/x", "same", "SAME (2)", "_con", "_.hidden", "é" * 100, "untitled"}


@pytest.mark.parametrize("name", READ)
def test_a_sample_reads_whatever_the_case_of_its_suffix(name):
    upper = {
        path.rpartition(".")[0] + "." + path.rpartition(".")[2].upper(): c
        for path, c in SAMPLES[name].items()
    }
    [document] = read_and_check(upper, FORMATS["jsonl"]).documents
    # The PDF's font has no emoji.
    words = rich_document().text.replace("😀", "?" if name == "pdf" else "😀").split()
    assert (document.name, document.text.split()) == ("benches", words)


@pytest.mark.parametrize("name", READ)
@pytest.mark.parametrize("content", [b"", bytes(range(256))])
def test_an_empty_or_undecodable_file_is_refused_by_name(name, content):
    path = f"odd{FORMATS[name].read_suffixes[0]}"
    reading = read_files([InputFile.of(path, content), InputFile.of("good.txt", b"Fine.")], ESSAYS)
    assert [document.name for document in reading.documents] == ["good"]
    assert [refusal[: len(path)] for refusal in reading.refusals] == [path]


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_input_gives_documents_or_refusals(name):
    random = Random(0)
    readings = [
        read_and_check(mutate(SAMPLES[name], random), random.choice(list(EXPORTS.values())))
        for _ in range(100)
    ]
    assert any(reading.documents for reading in readings) and any(reading.refusals for reading in readings)
