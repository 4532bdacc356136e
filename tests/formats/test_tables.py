import csv
import io

import pytest

from atc_core import api
from atc_core.formats.base import ReadOptions
from atc_core.support import AtcError
from tests.helpers.making import CASES, read_one, reading_of, refusal_of

TEXTS = [
    "I think that school should start later. Tired pupils learn little, and they are late more often.",
    "Our town needs a covered market. Rain drives the stalls away for half of the year, and we lose them.",
    "Homework should be short. Long tasks are done by parents, which teaches their children nothing.",
]


def table(*rows, delimiter=","):
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter).writerows(rows)
    return saved.getvalue()


def found(reading):
    assert not reading.refusals
    return [(document.name, document.text) for document in reading.documents]


def case(name):
    return reading_of(name, (CASES / "tables" / name).read_bytes())


@pytest.mark.parametrize("name", ["rubric", "question-column", "student-name", "remark"])
def test_the_cells_decide_which_column_has_the_essays(name):
    documents = found(case(f"{name}.xlsx"))
    assert [name for name, _ in documents] == ["Pupil A", "Pupil B", "Pupil C"]
    assert documents[2][1].startswith("Homework should be short.")


def test_a_form_has_its_question_as_a_heading():
    assert [name for name, _ in found(case("forms.xlsx"))] == ["Pupil A", "Pupil B"]


def test_a_survey_has_further_header_rows():
    heads = ["StartDate", "ResponseId", "Q1"], ["Start Date", "Response ID", f"Discuss this: {TEXTS[0]}"]
    ids = [f'{{"ImportId":"{name}"}}' for name in ("startDate", "_recordId", "QID1_TEXT")]
    rows = [["2024-03-01 10:00:00", f"R_{n}x", text] for n, text in enumerate(TEXTS)]
    expected = [(row[1], row[2]) for row in rows]
    assert found(reading_of("a.csv", table(*heads, ids, *rows).encode("utf-16"))) == expected
    assert found(reading_of("a.csv", table(heads[0], ["", "", "Open-Ended Response"], *rows))) == expected


def test_headings_in_another_language_below_a_title():
    rows = [[f"Kind {letter}", text, "2"] for letter, text in zip("ABC", TEXTS, strict=True)]
    saved = table(["Klasse 10b", "", ""], ["Schüler", "Abgabe", "Note"], *rows, delimiter=";")
    assert found(reading_of("a.csv", saved)) == [(row[0], row[1]) for row in rows]


def test_an_error_is_no_essay():
    reading = case("error.xlsx")
    assert len(reading.documents) == 1
    assert "row 3 has no text, but the error #NAME?" in reading.refusals[0]


def test_two_columns_of_prose_are_named_and_either_can_be_chosen(tmp_path):
    saved = table(
        ["Pupil", "Draft", "Final"], *([f"P{n}", text, text.upper()] for n, text in enumerate(TEXTS))
    )
    assert "column 2 (“Draft”) or column 3 (“Final”)" in refusal_of("a.csv", saved)
    for wanted in ("final", "3", "C"):
        assert found(reading_of("a.csv", saved, ReadOptions(text_column=wanted)))[0] == (
            "P0",
            TEXTS[0].upper(),
        )
    (tmp_path / "a.csv").write_text(saved)
    with pytest.raises(AtcError, match=r"no column “Grade”. It has column 1 \(“Pupil”\)"):
        api.read(tmp_path / "a.csv", text_column="Draft", name_column="Grade")


def test_a_file_that_is_not_unicode_loads_with_a_notice_and_its_encoding_can_be_set():
    reading = case("excel-plain.csv")
    assert (reading.documents[0].name, len(reading.documents)) == ("Schüler A", 3)
    assert any("since not Unicode: excel-plain.csv" in notice for notice in reading.notices)
    czech, options = "Příliš drahé.", ReadOptions(encoding="windows-1250")
    assert found(reading_of("a.txt", czech.encode("cp1250"), options)) == [("a", czech)]
    assert found(reading_of("a.txt", czech, options)) == [("a", czech)]
    with pytest.raises(AtcError, match="not an encoding"):
        ReadOptions(encoding="zip")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_notepad_saves_the_same_text_in_each_encoding(encoding):
    text = f"{TEXTS[0]} A café’s tea costs £2 – too much."
    assert read_one("a.txt", text.encode(encoding)).text.removeprefix("\ufeff") == text


def test_a_nul_in_valid_utf_8_is_named_with_its_line():
    refusal = refusal_of("a.txt", (CASES / "other-tools/from-a-pdf-with-nul.txt").read_bytes())
    assert "line 3: there is a NUL character" in refusal
