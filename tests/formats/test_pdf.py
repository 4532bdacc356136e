import pytest

from atc_core import api
from atc_core.documents.layout import layout_of
from atc_core.formats import EXPORTS, limits
from tests.helpers.making import ESSAYS, read_one, refusal_of
from tests.helpers.pdf import pdf_file, typeset

ESSAY = api.samples("practice")[0].text
LINES = [
    "Buses should be free, since fares keep many poor families",
    "at home, and since towns with free buses have seen fewer",
    "cars on their streets than the towns that lie around them",
]
PICTURE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q"


def page_of(lines, top=100, size=10):
    return [(56, top + 1.2 * size * at, size, line) for at, line in enumerate(lines)]


def blocks_of(pages):
    document = read_one("essay.pdf", pdf_file(pages)).document
    return [
        (block.kind, document.text[block.start : block.end]) for block in layout_of(document, True).blocks
    ]


@pytest.mark.parametrize(
    "setting",
    [{"lines": 11}, {"lines": 9, "spacing": 2.4}, {"columns": 2, "lines": 13}, {"indent": 0, "lines": 16}],
)
def test_paragraphs_come_whole_and_in_order_without_heads_or_numbers(setting):
    title, *paragraphs = filter(None, ESSAY.split("\n"))
    assert blocks_of(typeset(ESSAY, **setting)) == [("title", title), *(("paragraph", p) for p in paragraphs)]


def test_ligatures_and_hyphens_at_line_ends():
    lines = [
        "Ofﬁcials know that a well-known way to help is free trans-",
        "port for all of the people in the town, and that a well-",
        "known objection to it is its cost.",
    ]
    assert blocks_of([page_of(lines)])[0][1] == (
        "Officials know that a well-known way to help is free transport for all of the people in the town, "
        "and that a well-known objection to it is its cost."
    )


def test_a_footnote_and_a_caption_do_not_cut_into_a_sentence():
    first = [*page_of(LINES), (56 + 6 * len(LINES[2]), 120, 6, "1"), (56, 700, 8, "1 Counted in one year.")]
    second = [(56, 60, 10, "Figure 1: Cars in six towns."), *page_of(["have had since then."])]
    assert blocks_of([first, second]) == [
        ("paragraph", f"{' '.join(LINES)}¹ have had since then."),
        ("note", "Figure 1: Cars in six towns."),
        ("note", "1 Counted in one year."),
    ]


def test_its_layout_outlasts_an_export():
    document = read_one("essay.pdf", pdf_file(typeset(ESSAY)))
    assert document.blocks
    assert read_one("out.jsonl", EXPORTS["jsonl"].write([document], ESSAYS)).blocks == document.blocks


def test_a_scan_a_password_damage_and_too_many_pages_are_refused_with_the_cause():
    keys = f"/O <{'11' * 32}> /U <{'22' * 32}> /P -4"
    locked = pdf_file([page_of(LINES)], f"/Encrypt << /Filter /Standard /V 1 /R 2 {keys} >> /ID [<01> <01>]")
    assert "it is a scan" in refusal_of("a.pdf", pdf_file([[PICTURE], [PICTURE]]))
    assert "has a password" in refusal_of("a.pdf", locked)
    assert "is not a PDF" in refusal_of("a.pdf", b"Buses should be free.")
    assert "500 pages" in refusal_of("a.pdf", pdf_file([[]] * (limits.MAX_PAGES + 1)))


def test_a_scanned_page_among_others_is_named(tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf_file([page_of(LINES), [PICTURE]]))
    with pytest.warns(UserWarning, match="only pictures, and were not read: 2"):
        api.read(tmp_path / "a.pdf")
