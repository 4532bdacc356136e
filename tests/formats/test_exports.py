"""What each export holds, and files going through a project."""

import csv
import io
import json
from dataclasses import replace
from html.parser import HTMLParser

import pandas as pd
import pytest
from hypothesis import given

from atc_core.actions import pooling
from atc_core.actions.exporting import export, left_out
from atc_core.actions.importing import import_documents, scheme_for
from atc_core.actions.suggest.suggester import Suggester
from atc_core.cli.console import Console
from atc_core.documents.settings import RunSettings
from atc_core.formats import EXPORTS, FORMATS
from atc_core.formats.reading import read_paths
from atc_core.formats.writing import as_one_file, losses, write_to
from atc_core.support.errors import AtcError
from atc_core.workspace import listing
from tests.formats.test_brat import CASES
from tests.formats.test_formats import documents, round_trip
from tests.formats.test_reading import read
from tests.helpers.making import BENCH_LINKS, ESSAYS, annotated, unzipped, write_pair
from tests.helpers.mutating import rich_document


def written(name, *given):
    return as_one_file(given, FORMATS[name], ESSAYS)


def exported(context, name):
    with context.workspace.reading() as db:
        ids = [entry.id for entry in listing.entries(db, context.scope, "queue")]
    return export(Suggester(context, RunSettings(model="few-shot", selector="random")), ids, FORMATS[name])


def test_brat_comes_back_byte_for_byte_through_jsonl():
    found = [document for case in CASES for document in read_paths([case], ESSAYS).documents]
    assert len(found) > 15
    for document in [*found, rich_document()]:
        back = round_trip(document, FORMATS["jsonl"])
        assert (back.components, written("brat", back)) == (document.components, written("brat", document))


def test_jsonl_goes_through_pandas():
    table = pd.read_json(io.BytesIO(written("jsonl", rich_document(), annotated(name="b"))), lines=True)
    assert list(table["name"]) == ["benches", "b"]
    back = read({"a.jsonl": table.to_json(orient="records", lines=True)}).documents
    assert written("jsonl", *back) == written("jsonl", rich_document(), annotated(name="b"))


def test_jsonl_goes_through_a_project_and_is_known_again(context):
    original = written("jsonl", rich_document())
    assert import_documents(context, read({"a.jsonl": original}).documents, "check").added == 1
    assert exported(context, "jsonl") == original
    assert import_documents(context, read({"a.jsonl": original}).documents, "check").already_there == 1


@pytest.mark.parametrize("purpose", ["check", "afresh"])
@pytest.mark.parametrize("through", ["jsonl", "label-studio"])
def test_an_imported_suggestion_never_passes_for_a_persons_label(context, through, purpose):
    document = annotated("[Claim|Tea is good], as [Premise|it is warm].")
    mine, models = document.components
    document = replace(document, components=(mine, replace(models, source="suggested", blind=True)))
    document = round_trip(document, FORMATS[through])
    assert [component.independent for component in document.components] == [True, False]
    assert "a person’s label" in import_documents(context, [document], "pool").refusals[0]
    import_documents(context, [document], purpose)
    for name, format_ in EXPORTS.items():
        content = exported(context, name)
        content = b"".join(unzipped(content).values()) if format_.suffix == ".zip" else content
        assert (b"Premise" in content.rpartition(b"</dl>")[2]) == format_.marks_sources, name
    [record] = map(json.loads, exported(context, "jsonl").splitlines())
    assert record["components"][1]["source"] == "suggested"


def test_a_split_fills_the_pool_and_the_queue(context, tmp_path):
    for name in "abc":
        write_pair(tmp_path / "corpus", name, links=BENCH_LINKS)
    (tmp_path / "corpus" / "train-test-split.csv").write_text("ID;SET\na;TRAIN\nb;TEST\nc;TRAIN\n")
    to_score, pool = Console("essays").read_split([tmp_path / "corpus"])
    assert Console("essays").read_pool([tmp_path / "corpus"]) == pool
    report = import_documents(
        context, to_score + pool, "check", read_paths([tmp_path / "corpus"], ESSAYS).split
    )
    assert (report.added, report.added_to_pool, pooling.pool_size(context).own) == (3, 2, 2)
    assert set(unzipped(exported(context, "brat"))) == {"b.txt", "b.ann"}
    with context.workspace.reading() as db:
        ids = [entry.id for entry in listing.entries(db, context.scope, "queue")]
    assert "1 attribute, 1 relation" in left_out(context, ids, FORMATS["conll"])[0]


def test_an_upload_that_no_label_fits_gives_a_scheme():
    files = {"a.txt": "Rome", "a.ann": "T1\tPlace 0 4\tRome"}
    assert read(files).needs_another_scheme and scheme_for(read(files)).names == ("Place",)
    assert scheme_for(read(files | {"annotation.conf": "[entities]\nWho\nPlace"})).names == ("Who", "Place")
    assert scheme_for(read(files | {"annotation.conf": "[entities]\nWho"})).names == ("Place",)


def test_a_cell_is_never_a_formula():
    document = annotated("[Claim|=1+1] [Claim|-2] [Claim|+é] [Claim|@x]", name="=name")
    content = written("csv", document)
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert content.startswith(b"\xef\xbb\xbf") and rows[0]["document"] == "'=name"
    assert [row["text"] for row in rows] == ["'=1+1", "'-2", "'+é", "'@x"]


def test_bio_tags_tokens_and_names_what_it_cannot_hold():
    links = "T8\tClaim 11 14\ttea\nT9\tClaim 0 3;25 29\tTea cups\n"
    document = annotated("Tea\nI like [Claim|tea. Yes][Premise|!] Two cups", links)
    sentences = written("conll", document).decode().replace("\t", "/").replace("\n", " ").strip().split("  ")
    assert sentences == [
        "-DOCSTART-/O",
        "Tea/B-Claim",
        "I/O like/O tea/B-Claim ./I-Claim Yes/I-Claim !/B-Premise",
        "Two/O cups/B-Claim",
    ]
    overlaps, gaps = losses([document], FORMATS["conll"], ESSAYS)
    assert "leaves out T8" in overlaps and "each part of T9" in gaps


@given(documents())
def test_bio_is_well_formed_and_has_every_character(document):
    rows = [line.split("\t") for line in written("conll", document).decode().split("\n")[2:]]
    assert "".join(row[0] for row in rows) == "".join(document.text.replace("\ufeff", "").split())
    for above, row in zip([[""], *rows], rows, strict=False):
        assert not row[-1].startswith("I-") or above[-1][2:] == row[-1][2:]


@given(documents())
def test_text_stays_text_in_a_web_page(document):
    hostile = "<script>alert(1)</script><img src=//x onerror=1>"
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.update([tag, *dict(attributes)])
    parser.handle_data = texts.append
    parser.feed(written("html", replace(document, name=hostile, text=f"{document.text} {hostile}")).decode())
    assert tags.isdisjoint({"script", "img", "link", "src", "href", "ac1"})
    assert "".join(texts).count(hostile) == 3


def test_nothing_is_written_where_a_name_cannot_be(tmp_path):
    out = tmp_path / "out"
    with pytest.raises(AtcError, match="folder is needed"):
        write_to(out, [annotated(name="a"), annotated(name="a.txt/b")], FORMATS["brat"], ESSAYS)
    assert not out.exists()
    out.mkdir()
    (out / "link").symlink_to(tmp_path)
    with pytest.raises(AtcError, match="leads out"):
        write_to(out, [annotated(name="link/a")], FORMATS["brat"], ESSAYS)
