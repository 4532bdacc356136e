from atc_core.documents.layout import find_blocks, lay_out, title_of
from tests.making import annotated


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
