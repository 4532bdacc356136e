import json
from dataclasses import replace

import pytest

from atc_core.actions.importing import scheme_for
from atc_core.documents.annotations import Attribute, Relation
from atc_core.formats.brat.reading import read_brat
from atc_core.formats.brat.writing import write_standoff
from atc_core.formats.files import InputFile
from atc_core.formats.reading import read_files
from tests.helpers.making import CASES, ESSAYS, read_one, reading_of, refusal_of
from tests.helpers.other_tools import CLAIM, EXPORTS, PERSUADE, PREMISE, TEXT


def argument(document):
    words = {c.id: c.span.text_in(document.text) for c in document.components}
    relations = [
        (words[r.source], r.type, words[r.target]) for r in document.links if isinstance(r, Relation)
    ]
    return [(c.label, words[c.id]) for c in document.components], relations


ARGUMENT = [("Claim", CLAIM), ("Premise", PREMISE)], [(PREMISE, "supports", CLAIM)]


@pytest.mark.parametrize("name", EXPORTS)
def test_spans_and_relations(name):
    document = read_one(name, EXPORTS[name])
    assert (document.text, argument(document)) == (TEXT, ARGUMENT)


@pytest.mark.parametrize(
    ("name", "spans"), [("doccano.jsonl", 2), ("prodigy.jsonl", 1), ("label-studio-min.json", 2)]
)
@pytest.mark.parametrize("suffix", [".json", ".jsonl"])
def test_the_fields_tell_the_tool_whatever_the_suffix(name, spans, suffix):
    document = read_one(f"a{suffix}", (CASES / "other-tools" / name).read_bytes())
    assert argument(document)[0] == ARGUMENT[0][:spans]


def test_webanno_has_attributes_as_further_features():
    [stance] = (
        link for link in read_one("a.tsv", EXPORTS["webanno.tsv"]).links if isinstance(link, Attribute)
    )
    assert (stance.name, stance.value) == ("Stance", "For")


def test_json_min_finds_its_text_beside_a_longer_field():
    region = {
        "start": TEXT.index(CLAIM),
        "end": TEXT.index(CLAIM) + len(CLAIM),
        "text": CLAIM,
        "labels": ["Claim"],
    }
    record = {"Task": "Discuss. " * 50, "Aufsatz": TEXT, "parts": [region]}
    assert read_one("a.json", json.dumps([record])).text == TEXT


def test_a_rejected_task_gives_its_text_alone():
    reading = reading_of("a.jsonl", json.dumps(json.loads(EXPORTS["prodigy.jsonl"]) | {"answer": "reject"}))
    assert not reading.documents[0].components
    assert "“reject”" in reading.notices[0]


def test_the_feedback_prize_has_its_essays_beside_the_table():
    rows = "id,discourse_start,discourse_end,discourse_text,discourse_type\n"
    rows += f"E1,19.0,40.0,{CLAIM} ,Position\nE1,50.0,80.0,{PREMISE},Evidence\n"
    assert "Add the .txt files" in refusal_of("train.csv", rows)
    reading = read_files(
        [InputFile.of("train.csv", rows.encode()), InputFile.of("train/E1.txt", TEXT.encode())], ESSAYS
    )
    assert [(each.name, argument(each)[0]) for each in reading.documents] == [("E1", [("Premise", PREMISE)])]
    assert set(scheme_for(reading).names) == {"Position", "Evidence"}
    assert not reading_of("a.csv", PERSUADE).foreign_types


def test_a_persuade_table_may_have_lines_above_its_header():
    assert argument(read_one("a.csv", f"sep=,\nThe corpus\n{PERSUADE}")) == ARGUMENT


def test_a_persuade_table_may_have_decimal_commas():
    assert argument(read_one("a.csv", PERSUADE.replace("11.0", '"11,0"'))) == ARGUMENT


def test_a_table_of_other_spans_is_not_read_as_essays():
    table = f'text,begin_offset,end_offset,label\n"{TEXT}",0,4,Claim\n'
    assert "one component a row" in refusal_of("a.csv", table)


def test_brat_relations_may_have_any_roles_and_new_ones_keep_them():
    spans = "T1\tClaim 0 4\tFree\nT2\tPremise 5 10\tbuses\n"
    document = read_brat(
        "a", TEXT, f"{spans}R1\tsupports From:T2 To:T1\nR2\tattacks Arg2:T1 Arg1:T2\n", ESSAYS
    )
    assert argument(document)[1] == [("buses", "supports", "Free"), ("buses", "attacks", "Free")]
    edited = replace(document, links=(*document.links, Relation("R3", "supports", "T1", "T2")))
    assert write_standoff(edited, ESSAYS) == f"{document.standoff}R3\tsupports From:T1 To:T2\t\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", json.dumps({"text": TEXT, "ents": [{"start": 0, "end": 4, "type": "Claim"}]})),
        ("a.json", json.dumps([{"text": TEXT, "result": {"marks": [["Claim", 0, 4]]}}])),
        ("a.jsonl", json.dumps({"text": TEXT, "tags": ["B-Claim", "I-Claim", "O"]})),
        ("a.txt", "Free\tB-Claim\nbuses\tI-Claim\nhelp\tO\n"),
        ("a.tsv", "Free\tB-Claim\nbuses\tI-Claim\nhelp\tO\n"),
        ("a.txt", EXPORTS["doccano.jsonl"]),
        ("a.csv", f'text,label\n"{TEXT}","[{{""start"": 0, ""end"": 4}}]"\n'),
    ],
)
def test_annotations_that_cannot_be_read_never_pass_for_a_plain_text(name, content):
    assert "annotations" in refusal_of(name, content)
