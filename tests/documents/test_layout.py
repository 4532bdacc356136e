from dataclasses import replace

from atc_core import api
from atc_core.documents.annotations import AnnotatedText
from atc_core.documents.document import Span
from atc_core.documents.text.layout import display_blocks, find_blocks, lay_out, title_of
from atc_core.models.spans.text import read_paragraphs
from tests.helpers.making import BENCHES, annotated


def paragraphs(text, has_title=True):
    return [text[start:end] for start, end in find_blocks(text, has_title)[1]]


def test_each_line_is_a_paragraph_whatever_its_line_end():
    assert paragraphs("\ufeffTitle\r\n\r\nOne.\r\n  Two!\rThree.\n") == ["One.", "Two!", "Three."]


def test_blank_lines_divide_a_hard_wrapped_text():
    text = "Title\n\nThis line runs\non and\non.\n\nSo does\nthis\none."
    assert paragraphs(text) == ["This line runs\non and\non.", "So does\nthis\none."]


def test_a_text_without_a_title_line_is_known_by_its_first_sentence():
    assert title_of("Drug A vs. placebo was tried. It worked.", False) == "Drug A vs. placebo was tried."
    assert paragraphs("Only one line.") == ["Only one line."]


def test_structural_features():
    places = lay_out(annotated().document, True).places
    assert [
        (p.in_introduction, p.first_in_paragraph, p.last_in_paragraph, p.in_conclusion) for p in places
    ] == [
        (True, True, True, False),
        (False, True, False, False),
        (False, False, True, False),
        (False, True, True, True),
    ]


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
    ends = [(p.is_first, p.is_last) for p in read_paragraphs(typed.text, True)]
    assert ends[2:-1] == [(p.is_first, p.is_last) for p in read_paragraphs(essay.text, True)]


def test_a_short_last_line_with_a_component_is_the_conclusion():
    assert lay_out(annotated(f"{BENCHES}So [Claim|buy them].\n").document, True).places[-1].in_conclusion


def test_a_long_first_line_is_the_introduction_unless_only_the_rest_has_components():
    opening = "Waiting is part of every journey. " * 5
    untitled = annotated(f"{opening}So [Claim|buy benches].\nFor [Premise|people tire].").document
    asked = annotated(f"{opening}Discuss.\nSo [Claim|buy benches].\nFor [Premise|people tire].").document
    for document, titled in ((untitled, False), (asked, True)):
        assert [place.in_introduction for place in lay_out(document, True).places] == [True, False]
        assert display_blocks(document, True)[0][1] == titled
    assert len(read_paragraphs(untitled.text, True)) == 2
