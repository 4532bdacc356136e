import random
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from atc_core import api
from atc_core.documents import AnnotatedText, Document, Span
from atc_core.documents.layout import body_of, body_text, display_blocks, layout_of, title_of
from atc_core.models.spans.text import read_paragraphs
from atc_core.pipeline import Predictor
from atc_core.selection import Pool
from tests.helpers import laying_out as ways
from tests.helpers.making import BENCHES, CASES, ESSAYS, annotated

SAMPLES = api.samples()
PIECES = [
    *("Buses should be free", "and fares keep many poor families at home", "References", "Conclusion", "so"),
    *("Alder, J. (2019). Fares. Town Press.", "In conclusion, ", "(Ash, 2019)", "[1]", "¹", "12", "- ", "> "),
    *(". ", ".", "?", ":", "-", " ", "    ", "\n", "\n", "\n\n", "\r\n", "\f", "\ufeff", "\xad", "😀", "。"),
]


def kinds(text, has_title=True):
    return [(b.kind, text[b.start : b.end]) for b in layout_of(Document(text), has_title).blocks]


def paragraphs(text):
    return [words for kind, words in kinds(text) if kind == "paragraph"]


def read_by_models(essay):
    body = body_of(essay.document, True)
    text = body.document.text
    ranges = (body.title, *body.paragraphs, *(span.extent for span in body.document.spans))
    return [text[start:end] for start, end in ranges]


def test_each_line_is_a_paragraph_whatever_its_line_end():
    assert paragraphs("\ufeffTitle\r\n\r\nOne.\r\n  Two!\rThree.\n") == ["One.", "Two!", "Three."]


def test_a_text_without_a_title_line_is_known_by_its_first_sentence():
    text = "Drug A vs. placebo was tried. It worked."
    assert title_of(Document(text), False) == "Drug A vs. placebo was tried."
    assert paragraphs("Only one line.") == ["Only one line."]


def test_structural_features():
    places = body_of(annotated().document, True).places
    assert [
        (p.in_introduction, p.first_in_paragraph, p.last_in_paragraph, p.in_conclusion) for p in places
    ] == [
        (True, True, True, False),
        (False, True, False, False),
        (False, False, True, False),
        (False, True, True, True),
    ]


def test_a_clean_text_is_its_own_body():
    for scheme in ("essays", "abstracts"):
        for sample in api.samples(scheme=scheme):
            assert body_of(sample.document, scheme == "essays").document == sample.document


@pytest.mark.parametrize(
    "path", [p for p in sorted(CASES.glob("layouts/*/*")) if p.stem != "clean"], ids=lambda path: path.stem
)
@pytest.mark.filterwarnings("ignore:No paragraphs")
def test_each_case_gets_the_components_and_labels_of_its_clean_text(path):
    clean, other = (
        [(c.label, re.sub(r"\s|\[\d]", "", c.span.text_in(each.text))) for c in each.components]
        for each in api.predict([*api.read(path.with_name("clean.txt")), *api.read(path)])
    )
    assert other == clean


@given(
    st.sampled_from(SAMPLES),
    st.lists(
        st.sampled_from([ways.name_and_headings, ways.citations, ways.references, ways.wrapped_and_spaced]),
        unique=True,
    ),
    st.integers(0, 99),
)
def test_rewrapping_and_what_is_not_body_change_nothing_that_models_read(essay, layouts, seed):
    assert read_by_models(ways.laid_out(essay, layouts, random.Random(seed))) == read_by_models(essay)


@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join), st.booleans(), st.data())
def test_the_blocks_cover_any_text_and_each_span_keeps_a_place(text, has_title, data):
    blocks = layout_of(Document(text), has_title).blocks
    edges = [0, *(edge for block in blocks for edge in block.range), len(text)]
    assert edges == sorted(edges)
    assert (
        not "".join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        .replace("\ufeff", "")
        .strip()
    )
    ends = sorted(data.draw(st.sets(st.integers(0, len(text)), max_size=6)))
    document = Document(text, tuple(Span.between(*pair) for pair in zip(ends[::2], ends[1::2], strict=False)))
    assert len(body_of(document, has_title).places) == len(document.spans)
    for paragraph in read_paragraphs(document, has_title):
        assert all(start < end for start, end in paragraph.ranges)


def test_each_part_has_its_kind():
    prose = "Fares keep many poor families at home, and so they harm the whole town. Its mayor has put it so:"
    parts = [
        *(("header", "Pupil A"), ("header", "12 March 2024"), ("title", "Fares harm the town")),
        *(("heading", "1. Introduction"), ("paragraph", prose), ("quotation", "“We all pay for them.”[1]")),
        *(("paragraph", "So they should go. Two things would follow:"), ("continuation", "• fewer cars")),
        *(("heading", "Lähteet"), ("reference", "Alder, J. (2019). Fares and families. Town Press.")),
    ]
    assert kinds("\n".join(words for _, words in parts)) == parts
    ending = [
        ("paragraph", f"{prose} we pay.[1]"),
        ("note", "[1] He said so in May."),
        ("footer", "(20 words)"),
    ]
    assert kinds("\n".join(words for _, words in ending), has_title=False) == ending


def test_a_page_number_is_in_no_component_though_it_cuts_a_sentence():
    essay = ways.laid_out(api.samples("practice")[0], [ways.pages], random.Random(1))
    found = Predictor(Pool(each.as_example() for each in SAMPLES), ESSAYS).with_spans(essay.document).spans
    assert any(len(span.fragments) > 1 for span in found)
    assert not any("second draft" in span.text_in(essay.text) for span in found)


def test_prompts_show_the_body_alone():
    clean = api.samples("practice")[0]
    typed = ways.laid_out(clean, [ways.name_and_headings, ways.references, ways.wrapped], random.Random(0))
    settings = api.Settings(model="few-shot", selector="length", n=1)
    assert "Pupil A" in typed.text
    assert (
        api.explain(typed, settings=settings).prompts[0].split()[-300:]
        == (api.explain(clean, settings=settings).prompts[0].split()[-300:])
    )


def test_paragraphs_are_guessed_with_a_notice_unless_the_scheme_has_no_titles():
    [essay] = api.read(CASES / "layouts/paragraphs/one-paragraph.txt")
    with pytest.warns(UserWarning, match="No paragraphs were found in one-paragraph"):
        api.predict([essay])
    assert not layout_of(essay.document, False).guessed


@pytest.mark.parametrize(
    "ending",
    [
        *(
            " (World Health Organization [WHO], 2020).",
            " (qtd. in Ash 4).",
            " (“Free buses”).",
            ". (Ash, 2019).",
        ),
        *(" (see Ash 2019: 14; Birch et al., n.d.).", " [1, 2].", ".¹²", ".*", ".(3)", ".3"),
        " (Ash,\n\n2\n\n2019).",
    ],
)
def test_citations_and_note_marks_are_passed_over(ending):
    text = "Fares keep many poor families at home{} They should go."
    assert body_text(Document(text.format(ending)), False) == text.format(".")


def test_what_only_looks_like_a_citation_or_a_missing_space_stays():
    text = (
        "In 2019 (the worst year) the U.S.A. had 3.5 m² each, e.g. at example.org, and 1,000 (Grade 3) more."
    )
    assert body_text(Document(text), False) == text


def test_a_component_in_a_citation_or_a_heading_keeps_its_words():
    document = annotated(f"{BENCHES}[Claim|Costs]\nThey cost little ([Premise|Ash, 2019]).").document
    body = body_of(document, True).document
    assert [span.text_in(body.text) for span in body.spans[-2:]] == ["Costs", "Ash, 2019"]


def test_a_name_above_and_a_word_count_below_change_no_vote():
    essay = api.samples("practice")[0]
    title, _, body = essay.text.partition("\n")
    above = "\nStudent 17\n3 March"
    moved = [
        replace(c, span=Span.between(*(edge + len(above) for edge in c.span.extent)))
        for c in essay.components
    ]
    typed = AnnotatedText("typed", f"{title}{above}\n{body}\n\n(Word count: 312)\n", tuple(moved))
    clean, framed = api.predict([essay, typed])
    assert [c.suggestion for c in framed.components] == [c.suggestion for c in clean.components]


def test_a_short_last_line_with_a_component_is_the_conclusion():
    assert body_of(annotated(f"{BENCHES}So [Claim|buy them].\n").document, True).places[-1].in_conclusion


def test_a_long_first_line_is_the_introduction_unless_only_the_rest_has_components():
    opening = "Waiting is part of every journey. " * 5
    untitled = annotated(f"{opening}So [Claim|buy benches].\nFor [Premise|people tire].").document
    asked = annotated(f"{opening}Discuss.\nSo [Claim|buy benches].\nFor [Premise|people tire].").document
    for document, first in ((untitled, "paragraph"), (asked, "title")):
        assert [place.in_introduction for place in body_of(document, True).places] == [True, False]
        assert display_blocks(document, True)[0].kind == first
    assert len(read_paragraphs(untitled, True)) == 2
