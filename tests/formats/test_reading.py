"""Collections, and each input format as it is found."""

import json

import pytest

from atc_core.formats import FORMATS, limits
from atc_core.formats.files import InputFile
from atc_core.formats.reading import read_files
from atc_core.formats.split import divide
from tests.helpers.making import ESSAYS, brat_pair, zipped
from tests.helpers.office import run, word_file, workbook

ESSAY = 'Tea, again\n\nIt is warm; it is "cheap", and nobody minds a second cup of it.'
QUOTED = '"' + ESSAY.replace('"', '""') + '"'


def read(files):
    encoded = {name: c.encode() if isinstance(c, str) else c for name, c in files.items()}
    return read_files([InputFile.of(name, content) for name, content in encoded.items()], ESSAYS)


def pair(name):
    return dict(zip((f"{name}.txt", f"{name}.ann"), brat_pair(), strict=True))


def names(documents):
    return [document.name for document in documents]


def spans(document):
    return [(c.label, c.span.text_in(document.text)) for c in document.components]


@pytest.mark.parametrize(
    "split", ['"ID";"SET"\r"a";"TRAIN"\r"b";"TEST"', "set,id\ntrain,a.txt\ntest,b.txt\n", "a\tTrain\nb\tTest"]
)
def test_a_corpus_loads_as_it_is_distributed(split):
    inner = {f"project/{name}": content for name, content in (pair("a") | pair("b")).items()}
    side = {"README.txt": "Cite us.", "LICENSE.txt": "No.", "prompts.csv": b"ESSAY;PROMPT\ra.txt;Why\xca"}
    side |= {"sizes.csv": f"doc,remark\na,{'long ' * 20}", "settings.json": '{"port": 1}'}
    files = side | {"train-test-split.csv": split, "brat.zip": zipped(inner | {"__MACOSX/._a.txt": b"\0"})}
    reading = read({"corpus.zip": zipped({f"corpus-2.0/{name}": c for name, c in files.items()})})
    assert [names(part) for part in divide(reading.documents)] == [["b"], ["a"]]
    assert (set(reading.skipped), reading.refusals, reading.notices) == (set(side), [], [])


def test_a_split_that_does_not_fit_says_so():
    assert "both TRAIN and TEST" in read(pair("a") | {"train-test-split.csv": "a;TRAIN\na;TEST"}).refusals[0]
    notices = read(pair("a") | pair("b") | {"train-test-split.csv": "a;TRAIN\nc;TEST"}).notices
    assert "no TRAIN or TEST for 1 document" in notices[0] and "lists 1 document not found" in notices[1]


def test_json_without_texts_is_a_side_file_in_a_collection_and_refused_by_itself():
    side = {"key.json": '{"answers": [{"text": "Tea"}]}'}
    reading = read({"a.zip": zipped(side | {"a.txt": ESSAY})})
    assert (names(reading.documents), reading.skipped, reading.refusals) == (["a"], ["key.json"], [])
    assert "no record with a “text”" in read(side).refusals[0]


def test_by_itself_a_file_with_a_side_files_name_is_a_document():
    assert names(read({"license.txt": "Cats should need one."}).documents) == ["license"]


def test_the_same_name_in_two_places_is_two_documents():
    reading = read(pair("x/a") | pair("y/a") | {"p.zip": zipped(pair("b")), "q.zip": zipped(pair("b"))})
    assert names(reading.documents) == ["x/a", "y/a", "p/b", "q/b"]
    assert names(read({"evil.zip": zipped(pair("../../a") | pair("/b"))}).documents) == ["a", "b"]


def nested(depth):
    return zipped({"in.zip": nested(depth - 1)} if depth else pair("a"))


@pytest.mark.parametrize(
    ("limit", "files", "named"),
    [
        ({}, {"a.txt": "x" * 1_000_001}, "1,000,000 characters"),
        ({}, {"a.txt": "<AC1>x</AC1>" * 10_001}, "10,000 components"),
        ({}, {"a.txt": "x", "a.ann": "\n" * 100_001}, "100,000 lines"),
        ({}, {"a.txt": "x", "a.ann": "".join(f"T{n}\tX 0 999999\tx\n" for n in range(11))}, "all its spans"),
        ({}, {"a.zip": nested(3)}, "nested in 3"),
        ({}, {"a.json": "[" * 5000}, "not valid JSON"),
        ({}, {"a.docx": word_file("<w:p>" * 5000 + "</w:p>" * 5000)}, "damaged"),
        ({}, {"a.docx": word_file("<w:p/>", '<!DOCTYPE w [<!ENTITY a "aa">]>')}, "damaged"),
        ({"MAX_FILES": 3}, {"a.zip": zipped(pair("a") | pair("b"))}, "3 files"),
        ({"MAX_UNPACKED_BYTES": 2**20}, {"a.zip": zipped({"a.txt": "x" * 2**21})}, "1 MB when unpacked"),
        ({"MAX_DOCUMENTS": 2}, {"a.csv": "text\nOne.\nTwo.\nThree."}, "2 documents"),
        (
            {"MAX_DOCUMENTS": 2},
            {"a.jsonl": '{"text": "a"}\n' * 9},
            "a.jsonl is past the limit of 2 documents",
        ),
        ({"MAX_ELEMENTS": 9}, {"a.xlsx": workbook(a=[["text"], ["One."]])}, "9 XML elements"),
        ({"MAX_LINES": 2}, {"a.json": '{"text": "a", "components": [{}, {}]}'}, "2 annotations"),
        ({"MAX_VALUES": 9}, {"a.csv": "text" + "," * 10}, "9 values"),
    ],
)
def test_past_a_limit_input_is_refused(monkeypatch, limit, files, named):
    for name, value in limit.items():
        monkeypatch.setattr(limits, name, value)
    reading = read(files)
    assert not reading.documents and named in reading.refusals[0]


def test_tagged_text_as_the_paper_writes_it():
    source = (
        "<AC1: Major Claim>It works</AC1> (.001 < P <.05; > 10), as <ac2>pain fell</ac2>. <AC3: Aim>R&D</AC3>"
    )
    reading = read({"a.txt": source})
    [document] = reading.documents
    assert document.text == "It works (.001 < P <.05; > 10), as pain fell. R&D"
    assert spans(document) == [("MajorClaim", "It works"), (None, "pain fell")]
    assert [link.line for link in document.links] == ["T3\tAim 46 49\tR&D"]
    assert reading.foreign_types == {"Aim": 1}


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ("<AC1: Claim>open", "never closed"),
        ("closed</AC1>", "not open"),
        ("<AC1>a <AC1>b</AC1>", "opens again"),
        ("<AC1: Claim>a</AC1> <AC1: Premise>b</AC1>", "already marks"),
        ("<AC1 Claim>a</AC1>", "expected a tag"),
    ],
)
def test_a_broken_tag_is_refused_by_line(source, named):
    [refusal] = read({"a.txt": f"Title\n{source}"}).refusals
    assert refusal.startswith("a.txt, line 2 (AC1)") and named in refusal


def test_tags_in_a_brat_text_are_text():
    assert read({"a.txt": "<AC1>x</AC1>", "a.ann": ""}).documents[0].text == "<AC1>x</AC1>"


def test_word_is_read_with_its_tracked_changes_accepted():
    body = (
        f"<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr>{run('Tea ')}<w:ins>{run('is')}</w:ins>"
        f"<w:del><w:r><w:delText>was</w:delText></w:r></w:del><w:hyperlink>{run(' good')}</w:hyperlink>"
        "<w:r><w:footnoteReference/><w:tab/><w:instrText>PAGE</w:instrText><w:br/></w:r></w:p>"
        f"<w:sdt><w:sdtContent><w:p>{run('<AC1: Claim>Very')}{run('</AC1>.')}</w:p></w:sdtContent></w:sdt>"
        f"<w:tbl><w:tr><w:tc><w:p>{run('A cell')}</w:p></w:tc></w:tr></w:tbl>"
    )
    reading = read({"a.docx": word_file(body)})
    assert reading.documents[0].text == "Tea is good\t\n\nVery.\nA cell"
    assert spans(reading.documents[0]) == [("Claim", "Very")]
    assert "footnotes were not read" in reading.notices[0]


@pytest.mark.parametrize(
    "table",
    [
        f"id,text\n007,{QUOTED}\n",
        f"\ufeffsep=;\r\nEssay ID;Full Text;Grade\r\n007;{QUOTED};4,5\r\n;;\r\n",
        f"Essay\n\nessay\tname\n{QUOTED}\t007",
        f"Essay,Answer\n007.txt,{QUOTED}",
        f"ID;Aufsatz\n007;{QUOTED}",
    ],
)
def test_a_table_as_spreadsheets_save_it(table):
    reading = read({"a.csv": table})
    assert ([(d.name, d.text) for d in reading.documents], reading.refusals) == ([("007", ESSAY)], [])
    assert any("read from column 2" in notice for notice in reading.notices) == ("Aufsatz" in table)


def test_a_table_of_one_column_or_with_no_header_loses_no_row():
    assert [d.text for d in read({"a.csv": "text\nYes, and no.\n"}).documents] == ["Yes, and no."]
    assert names(read({"a.csv": f"{QUOTED}\n{QUOTED}"}).documents) == ["a-1", "a-2"]


@pytest.mark.parametrize(
    ("table", "named"),
    [
        ("id,text\na,Yes, and no.", "row 2 has 3 cells"),
        ('id,text\na,"Never closed.\nb,More.', "row 2: a quotation mark"),
        ("id,text\na,", "row 2 has no text"),
        ("id,grade\na,4", "no column of texts"),
        ("text,Text\nOne.,Two.", "may be in column 1"),
        ("document,text,start,end\na,Some words,0,10", "one component a row"),
    ],
)
def test_a_doubtful_table_is_refused(table, named):
    reading = read({"a.csv": table})
    assert not reading.documents and named in reading.refusals[0]


def test_every_visible_sheet_with_texts_is_read():
    rows = [["Class 9"], [], ["id", "essay"], [7, "One._x000D_\nTwo."]]
    reading = read(
        {"a.xlsx": workbook(key=[["grade", 1]], first=rows, hidden=rows, second=[["text"], [ESSAY]])}
    )
    assert [(d.name, d.text) for d in reading.documents] == [("7", "One.\r\nTwo."), ("a-second-1", ESSAY)]
    assert reading.skipped == ["a.xlsx, sheet hidden", "a.xlsx, sheet key"]


RECORD = {"text": "😀 Tea is good.", "components": [{"label": "claim", "fragments": [[2, 5]]}], "grade": 4}


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
@pytest.mark.parametrize("source", [json.dumps(RECORD), json.dumps([RECORD]), json.dumps(RECORD, indent=1)])
def test_records_are_read_in_lines_or_in_a_list(name, source):
    reading = read({name: source})
    assert (names(reading.documents), spans(reading.documents[0])) == (["a-1"], [("Claim", "Tea")])
    assert reading.notices == [f"{name}: these fields were not read: grade."]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"text": "Coffee"}, "(T1): expected “Coffee” at 2–5"),
        ({"fragments": [[2, 99]]}, "not within the text"),
        ({"fragments": [[-1, 2]]}, "a start from 0"),
        ({"votes": {"Claim": 5}}, "no confidence"),
        ({"source": "oracle"}, "components.0.source"),
    ],
)
def test_a_broken_record_is_refused_and_the_others_load(change, named):
    broken = RECORD | {"components": [RECORD["components"][0] | {"id": "T1"} | change]}
    reading = read({"a.jsonl": f'{json.dumps(RECORD)}\n{json.dumps(broken)}\n{{"text": "cut'})
    assert names(reading.documents) == ["a-1"]
    assert reading.refusals[0].startswith("a.jsonl, line 2") and named in reading.refusals[0]
    assert reading.refusals[1].startswith("a.jsonl, line 3 is not valid JSON")


def test_a_records_fields_count_over_the_ann_that_it_carries():
    [record] = map(json.loads, FORMATS["jsonl"].write(read(pair("a")).documents, ESSAYS).splitlines())
    record["components"][0]["label"] = "Premise"
    for ann in (record["ann"], "T1\tClaim 0 3\tstale"):
        [document] = read({"a.jsonl": json.dumps(record | {"ann": ann})}).documents
        assert document.standoff == record["ann"].replace("T1\tMajorClaim", "T1\tPremise")


def region(id_, start, end, quote, label="Claim", **more):
    value = {"start": start, "end": end, "text": quote, "labels": [label]}
    return {"id": id_, "type": "labels", "value": value, **more}


def tasks(*given):
    return read({"a.json": json.dumps(given)})


def test_label_studio_as_it_exports():
    result = [
        region("x9", 3, 11, "Tea\\n\\nyes", origin="prediction"),
        region("Zq", 12, 14, "no", "Premise", origin="manual"),
        {"type": "relation", "from_id": "x9", "to_id": "Zq", "direction": "left", "labels": ["attacks"]},
        {"type": "rating", "value": {"rating": 3}},
    ]
    annotations = [{"result": [], "was_cancelled": True}, {"result": result}]
    reading = tasks({"data": {"essay": "😀 Tea\r\nyes no"}, "annotations": annotations, "predictions": [7]})
    [document] = reading.documents
    assert spans(document) == [("Claim", "Tea\r\nyes"), ("Premise", "no")]
    assert [component.source for component in document.components] == ["accepted", "imported"]
    assert [link.references for link in document.links] == [("T2", "T1")]
    assert "UTF-16" in reading.notices[0] and "rating" in reading.notices[1]


def test_label_studios_short_export_and_its_several_annotators():
    short = {"text": "Tea", "label": [region("", 0, 3, "Tea")["value"]]}
    both = [{"result": [region("a", 0, 3, "Tea", label)]} for label in ("Claim", "Premise")]
    documents = tasks(short, {"data": {"text": "Tea", "name": "b"}, "annotations": both}).documents
    assert [(d.name, d.components[0].label) for d in documents] == [
        ("a-1", "Claim"),
        ("b", "Claim"),
        ("annotation 2/b", "Premise"),
    ]


def test_a_span_deleted_in_label_studio_does_not_come_back_from_its_prediction():
    kept, deleted = region("T1", 0, 3, "Tea"), region("T2", 4, 6, "is")
    task = {"data": {"text": "Tea is"}, "annotations": [{"result": [kept], "lead_time": 4.2}]}
    task["predictions"] = [{"model_version": "atc-assist", "result": [kept, deleted]}]
    assert spans(tasks(task).documents[0]) == [("Claim", "Tea")]


def test_a_models_label_of_another_scheme_is_not_kept_as_a_line_with_no_source():
    reading = tasks(
        {"data": {"text": "Tea"}, "predictions": [{"result": [region("a", 0, 3, "Tea", "Drink")]}]}
    )
    assert (reading.documents[0].links, reading.needs_another_scheme) == ((), True)
    assert "left out a model’s suggestions of Drink" in reading.notices[0]
