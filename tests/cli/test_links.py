"""Links on the command line, and in the files that it writes."""

import json

import pytest

from atc_core import api
from tests.helpers.linking import FERRIES, FERRY_LINKS, ferries
from tests.helpers.making import write_pair

SEVERAL = (
    "R7\tattacks Arg1:T4 Arg2:T2\t\nR8\tsupports Arg1:T4 Arg2:T5\t\nA5\tStance T8 Against\n"
    "#1\tAnnotatorNotes T3\tOK?\n"
)


@pytest.fixture
def predict(atc, tmp_path):
    def run(links, *options, marked=FERRIES):
        write_pair(tmp_path / "in", "ferries", marked, links)
        out = tmp_path / "out.jsonl"
        status, _, errors = atc(
            "predict", tmp_path / "in", "--format", "jsonl", "--out", out, "--overwrite", *options
        )
        assert status == 0, errors
        return json.loads(out.read_text())

    return run


def origins(record):
    return {link["id"]: link["origin"] for link in (*record["attributes"], *record["relations"])}


def test_a_prediction_replaces_the_links_and_marks_each_as_the_models(predict):
    record = predict(SEVERAL)
    assert set(origins(record).values()) == {"suggested"} and len(record["notes"]) == 1
    assert sorted(link["source"] for link in record["relations"]) == ["T3", "T4", "T5", "T6", "T7"]
    for link in record["relations"]:
        assert sum(link["votes"].values()) == 5 and f"{link['type']} {link['target']}" in link["votes"]
        assert 0 < link["confidence"] <= 1
    assert record["ann"].endswith(SEVERAL)


def test_no_links_leaves_the_inputs_as_they_are(predict):
    assert origins(predict(SEVERAL, "--no-links")) == dict.fromkeys(["A5", "R7", "R8"], "imported")


def test_keep_labels_suggests_only_what_is_lacking(predict):
    record = predict(SEVERAL, "--keep-labels", marked=FERRIES.replace("[Premise|night", "[Unlabelled|night"))
    assert [c["id"] for c in record["components"] if c["source"] != "imported"] == ["T5"]
    assert len(record["components"]) == 9
    assert {id_ for id_, origin in origins(record).items() if origin == "imported"} == {"A5", "R7", "R8"}
    assert {a["target"]: a["value"] for a in record["attributes"]} == {"T2": "For", "T8": "Against"}
    assert sorted(link["source"] for link in record["relations"]) == ["T3", "T4", "T4", "T5", "T6", "T7"]
    assert ("T5", "T4") not in [(link["source"], link["target"]) for link in record["relations"]]


def test_with_every_label_given_keep_labels_asks_no_llm(predict):
    record = predict("", "--keep-labels", "--model", "paste", "--selector", "random")
    assert len(record["relations"]) == 5


@pytest.mark.parametrize("format_name", ["jsonl", "label-studio"])
def test_a_format_with_origins_reads_its_suggested_links_back_as_such(format_name, tmp_path):
    [predicted] = api.predict([ferries("R1\tsupports Arg1:T3 Arg2:T2\t\n")], keep_labels=True)
    [read] = api.read(api.write([predicted], tmp_path, format_name))

    def described(document):
        return {(link.question, link.answer): link.origin for link in document.links}

    assert described(read) == described(predicted) and len(read.without_suggestions().links) == 1
    assert read.as_example().relations is None


def test_formats_without_origins_say_that_the_links_are_a_models(atc, tmp_path):
    write_pair(tmp_path / "in", "ferries", FERRIES.replace("night work", "<i>night</i> work"))
    _, _, errors = atc("predict", tmp_path / "in", "--format", "brat", "--out", tmp_path / "brat")
    assert "cannot mark a link as a model’s, and this has 7" in errors
    atc("predict", tmp_path / "in", "--format", "html", "--out", tmp_path / "page.html")
    drawn = (tmp_path / "page.html").read_text("utf-8").partition("The argument")[2]
    assert drawn.count("(suggested)") == 7 and drawn.count("<p ") == 9 and "<i>" not in drawn
    assert drawn.count("<ul") == drawn.count("</ul>") and drawn.count("<li>") == drawn.count("</li>")


def test_evaluate_scores_links_only_where_a_document_has_them(atc, tmp_path):
    write_pair(tmp_path, "linked", FERRIES, FERRY_LINKS)
    write_pair(tmp_path, "stances", FERRIES.replace("boat", "ship"), "A1\tStance T2 For\nA2\tStance T8 For\n")
    write_pair(tmp_path, "bare", FERRIES.replace("boat", "vessel"))
    inputs = sorted(tmp_path.glob("*.txt")) + sorted(tmp_path.glob("*.ann"))
    figures = json.loads(atc("evaluate", *inputs, "--json")[1])
    assert {kind: found["documents"] for kind, found in figures["links"].items()} == {
        "Stance": 2,
        "relations": 1,
    }
    assert figures["edits"]["relations"] == pytest.approx(5 * (1 - figures["links"]["relations"]["f1"]))
    assert figures["edits_per_document"] == pytest.approx(sum(figures["edits"].values()))
    without = json.loads(atc("evaluate", *inputs, "--json", "--no-links")[1])
    assert "links" not in without and list(without["edits"]) == ["spans", "labels"]
