"""An export is whole, and holds what its name says."""

import json
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from atc_core import api
from atc_core.actions import editing, pooling
from atc_core.actions.exporting import export
from atc_core.actions.importing import import_documents
from atc_core.actions.suggest.suggester import Suggester
from atc_core.formats import FORMATS
from atc_core.formats.reading import read_paths
from atc_core.support.paths import APP_FOLDER
from tests.helpers.making import (
    BENCH_LINKS,
    BENCHES,
    ESSAYS,
    PRACTICE,
    annotated,
    brat_pair,
    decision,
    unzipped,
    write_pair,
)
from tests.helpers.working import QUICK, add, entries, finish, tallied


def texts(*names):
    return [annotated(BENCHES.replace("Waiting", name), name=name) for name in names]


def offered(scope=None):
    """The scope that the Export page has chosen, and the label of its button."""
    app = AppTest.from_file(APP_FOLDER / "app.py", default_timeout=60).switch_page("pages/export.py").run()
    if scope:
        app.radio[0].set_value(scope).run()
    return app.radio[0].value, [button.proto.label for button in app.get("download_button")]


def test_practice_texts_are_exported_only_under_their_own_name(context):
    finish(context, context.find(1))
    assert offered() == ("practice", ["Download 4 practice texts"])
    assert [offered(scope)[1] for scope in ("all", "queue", "finished", "pool")] == [[]] * 4
    import_documents(context, texts("a", "b", "c"), "pool")
    assert offered() == ("all", ["Download 3 documents"]) and offered("pool")[1] == ["Download 3 documents"]
    import_documents(context, texts("d", "e", "f"), "check")
    assert offered() == ("all", ["Download 6 documents"]) and offered("queue")[1] == ["Download 3 documents"]


@pytest.mark.parametrize("plain", [False, True])
def test_the_ann_field_holds_no_suggestion(context, plain):
    practice = read_paths([PRACTICE], ESSAYS).documents[0]
    document = type(practice)("plain", practice.text) if plain else practice
    suggester = Suggester(context, QUICK)
    opened, votes = suggester.prepare(add(context, "afresh", document), being_read=True, wait=60)
    record = json.loads(export(suggester, [opened.id], FORMATS["jsonl"]))
    assert tallied(votes) and {c["source"] for c in record["components"]} == {"suggested"}
    brat = unzipped(export(suggester, [opened.id], FORMATS["brat"]))
    assert record.get("ann", "") == brat[f"{document.name}.ann"].decode()


def test_a_record_with_only_text_and_ann_keeps_its_annotations(tmp_path):
    text, standoff = brat_pair(links=BENCH_LINKS)
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": text, "ann": standoff}))
    [read] = read_paths([tmp_path / "in.jsonl"], ESSAYS).documents
    assert (read.components, read.links) == (annotated().components, annotated(links=BENCH_LINKS).links)


@pytest.mark.parametrize("method", ["write_bytes", "replace"])
@pytest.mark.parametrize("moment", range(6))
def test_ctrl_c_leaves_only_whole_pairs(atc, tmp_path, monkeypatch, method, moment):
    calls, real = iter(range(100)), getattr(Path, method)

    def interrupted(path, argument):
        if next(calls) == moment:
            if method == "write_bytes":
                real(path, argument[:5])
            raise KeyboardInterrupt
        return real(path, argument)

    monkeypatch.setattr(Path, method, interrupted)
    assert atc("convert", PRACTICE, "--format", "brat", "--out", tmp_path / "out")[0]
    written = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    stems = {Path(name).stem for name in written}
    assert len(stems) < 4
    assert written == {path.name: path.read_bytes() for path in PRACTICE.iterdir() if path.stem in stems}


@pytest.fixture
def corpus(tmp_path):
    for name in "abcd":
        write_pair(tmp_path / "corpus", name, BENCHES.replace("Waiting", name))
    (tmp_path / "corpus" / "train-test-split.csv").write_text("ID;SET\na;TRAIN\nb;TEST\nc;TRAIN\nd;TRAIN\n")
    return tmp_path / "corpus"


def test_python_follows_a_split_as_the_command_line_does(atc, corpus):
    options = ["--model", "few-shot", "--selector", "random"]
    expected = json.loads(atc("evaluate", corpus, *options, "--json")[1])
    with pytest.warns(UserWarning, match="3 to learn from, 1 to test on"):
        documents = api.read(corpus)
        found = api.evaluate(
            documents, pool=documents, settings=api.Settings(model="few-shot", selector="random")
        )
    assert (found["documents"], found["macro_f1"]) == (1, expected["macro_f1"]) == (expected["documents"], 1)


def names(context, filter_):
    return "".join(entry.name for entry in entries(context, filter_))


@pytest.mark.parametrize("purpose", ["check", "pool"])
@pytest.mark.parametrize("with_the_essays", [False, True])
def test_a_split_that_comes_later_is_applied(context, corpus, purpose, with_the_essays):
    reading = read_paths([corpus], ESSAYS)
    import_documents(context, reading.documents, purpose)
    later = reading if with_the_essays else read_paths([corpus / "train-test-split.csv"], ESSAYS)
    report = import_documents(context, later.documents, "check", later.split)
    assert (names(context, "queue"), names(context, "pool"), report.added) == ("b", "acd", 0)
    assert pooling.pool_size(context).own == 3 and editing.find_position(context).current.name == "b"


def test_a_late_split_leaves_begun_work_in_the_queue(context, corpus):
    reading = read_paths([corpus], ESSAYS)
    import_documents(context, reading.documents, "check")
    editing.record(context, [decision(5, "label", component="T1", label="Claim")])
    finish(context, context.find(7))
    report = import_documents(context, [], "check", reading.split)
    assert (names(context, "queue"), names(context, "pool"), names(context, "finished")) == ("ab", "acd", "c")
    assert (report.moved_to_pool, report.kept_in_queue) == (2, 1)
