import pytest

from atc_core.documents.layout import layout_of
from tests.helpers.making import CASES, read_one
from tests.helpers.office import run, word_file

LONG = "Buses should be free, since fares keep many poor families at home. " * 3


def styled(style, text):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{run(text)}</w:p>'


def style(id_, name, more=""):
    return f'<w:style w:styleId="{id_}"><w:name w:val="{name}"/>{more}</w:style>'


def text_of(body, styles=""):
    return read_one("a.docx", word_file(f"<w:p>{body}</w:p>", styles=styles)).text


@pytest.mark.parametrize("name", ["hidden", "equation", "drop-cap", "only-a-text-box"])
def test_the_text_is_what_the_reader_sees(name):
    seen = "Only 1/3 of pupils walk." if name == "equation" else "Buses should be free."
    assert read_one("a.docx", (CASES / f"word/{name}.docx").read_bytes()).text == seen


def test_a_style_hides_text_and_a_run_can_show_it_again():
    hidden = '<w:r><w:rPr><w:rStyle w:val="Key"/>{}</w:rPr><w:t>{}</w:t></w:r>'
    body = hidden.format("", "secret") + hidden.format('<w:vanish w:val="0"/>', "shown")
    assert text_of(body, style("Key", "Key", "<w:rPr><w:vanish/></w:rPr>")) == "shown"


def test_a_raised_number_does_not_fuse_with_the_figure_before_it():
    raised = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>12</w:t></w:r>'
    assert text_of(run("It rose by 40") + raised) == "It rose by 40¹²"


def test_symbols_and_emoji():
    signs = '<w:sym w:font="Symbol" w:char="F0B3"/><w:sym w:font="Wingdings" w:char="F0E0"/>'
    emoji = '<w:AlternateContent><w:Choice><w:symEx w:char="1F60A"/></w:Choice><w:Fallback><w:t>😊</w:t>'
    assert text_of(f"<w:r>{signs}{emoji}</w:Fallback></w:AlternateContent></w:r>") == "≥→😊"


def test_an_equation_keeps_its_meaning_on_one_line():
    power = f"<w:sSup><w:e>{run('x')}</w:e><w:sup>{run('2')}</w:sup></w:sSup>"
    root = f"<w:rad><w:deg/><w:e>{run('n')}</w:e></w:rad>"
    assert text_of(
        f"<w:oMath><w:f><w:num>{power}{run('+1')}</w:num><w:den>{root}</w:den></w:f></w:oMath>"
    ) == ("(x²+1)/(√n)")


def test_styles_give_the_layout_whatever_the_lines_look_like():
    names = {"Titel": "Title", "Eins": "heading 1", "Zitat": "Quote", "Lit": "Bibliography"}
    box = f"<w:p>{run(LONG)}<w:r><w:txbxContent><w:p>{run('Fares hurt.')}</w:p></w:txbxContent></w:r></w:p>"
    parts = ("Titel", "Buses"), ("", LONG), ("Zitat", "So it is."), ("Eins", "Fares hurt the poor.")
    body = "".join(styled(*part) for part in parts) + box + styled("Lit", "An interview with a driver.")
    styles = "".join(style(*pair) for pair in names.items())
    document = read_one("a.docx", word_file(body, styles=styles)).document
    assert [block.kind for block in layout_of(document, True).blocks] == [
        *("title", "paragraph", "quotation", "heading", "paragraph", "note", "reference")
    ]
