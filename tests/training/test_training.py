import json
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from atc_core.documents.document import Document, Span
from atc_core.documents.layout import body_of
from atc_core.documents.scheme import load_scheme
from atc_core.documents.settings import RunSettings
from atc_core.models import create_model, model_class
from atc_core.models.finetuned import model
from atc_core.models.finetuned.feature_text import component_texts
from atc_core.models.finetuned.manifest import MANIFEST_FILE, TrainingOptions, read_manifest
from atc_core.models.finetuned.passages import HINTS, cut_passages
from atc_core.pipeline.predicting import pool_of
from atc_core.pipeline.predictor import Predictor
from atc_core.selection.pool import Pool
from atc_core.support.errors import AtcError, Cancelled
from atc_core.training import run
from atc_core.training.chats import chat_jsonl
from tests.helpers import stand_in_training as stand_in
from tests.helpers.making import BENCHES, ESSAYS, PRACTICE, annotated, write_pair

BENCH_POOL = pool_of([annotated()])
DOCUMENT = annotated().document


@pytest.fixture
def base(tmp_path, monkeypatch):
    """A folder that passes for a pretrained model, which only the stand-in gets to see."""
    monkeypatch.setattr(run, "_learn", stand_in.learn)
    (folder := tmp_path / "base").mkdir()
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (folder / name).write_text("{}")
    return folder


@pytest.fixture
def out(tmp_path):
    (tmp_path / "models").mkdir()
    return tmp_path / "models" / "mine"


@pytest.fixture
def train(base, out):
    def train(ending=stand_in.FINISHES, pool=BENCH_POOL, to=out, **arguments):
        return run.train(pool, ESSAYS, TrainingOptions(base=str(base), epochs=ending), to, **arguments)

    return train


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def vote(folder, scheme=ESSAYS):
    pool = pool_of([annotated("Cats\n[Claim|They purr]."), annotated("Dogs\n[Claim|They bark].")])
    return Predictor(pool, scheme, RunSettings(model=str(folder))).vote(DOCUMENT)


def test_a_training_reports_its_steps_and_records_what_it_saw(train, out):
    steps = []
    assert train(on_progress=lambda *step: steps.append(step)) == out
    assert steps == [(1, 2, 0.9), (2, 2, 0.4)]
    assert names_in(out.parent) == ["mine"]
    record = read_manifest(out)
    assert (record.scheme, record.documents, record.components) == (ESSAYS, 1, 4)
    assert record.options.learning_rate and list(record.checksums) == ["model.safetensors"]
    assert record.saw(Document(DOCUMENT.text.upper().replace("\n", "\r\n")))
    assert not record.saw(Document("Another text."))
    assert "bench" not in (out / MANIFEST_FILE).read_text(encoding="utf-8").replace(
        str(out.parent.parent), ""
    )


def test_a_model_has_seen_what_its_trained_base_saw(train, base, out):
    (train() / MANIFEST_FILE).rename(base / MANIFEST_FILE)
    second = train(pool=pool_of([annotated("Cats\n[Claim|Yes], as [Premise|they purr].")]), to=out / "second")
    assert read_manifest(second).saw(DOCUMENT)


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize(
    ("ending", "message"),
    [
        (stand_in.CRASHES, "stopped unexpectedly"),
        (stand_in.RAISES, "out of memory"),
        (stand_in.REFUSES, "^Too long"),
    ],
)
def test_a_failure_is_explained_and_leaves_nothing(train, out, ending, message, exists):
    if exists:
        out.mkdir()
    with pytest.raises(AtcError, match=message):
        train(ending)
    assert list(out.parent.rglob("*")) == [out] * exists


def test_a_cancel_ends_a_training_that_heeds_nothing(train, out):
    cancel = threading.Event()
    with pytest.raises(Cancelled):
        train(stand_in.NEVER_ENDS, cancel=cancel, on_progress=lambda *_: cancel.set())
    assert names_in(out.parent) == []


def test_a_killed_app_leaves_no_draft_and_never_loaded_torch(base, out):
    script = f"""
import os, sys
from pathlib import Path
from tests.training.test_training import *
run._learn = stand_in.learn
options = TrainingOptions(base={str(base)!r}, epochs=stand_in.NEVER_ENDS)
die = lambda *_: os._exit(7 + ("torch" in sys.modules))
run.train(BENCH_POOL, ESSAYS, options, Path({str(out)!r}), on_progress=die)
"""
    assert subprocess.call([sys.executable, "-c", script], cwd=Path(__file__).parents[2]) == 7
    deadline = time.monotonic() + 60
    while names_in(out.parent) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert names_in(out.parent) == []


def test_an_empty_folder_is_filled_and_nothing_else_is_replaced(train, out):
    out.mkdir()
    (out / ".DS_Store").touch()
    train()
    assert names_in(out) == [".DS_Store", MANIFEST_FILE, "model.safetensors"]
    before = read_manifest(out)
    for taken in (out, out / MANIFEST_FILE):
        with pytest.raises(AtcError, match="new or empty folder"):
            train(to=taken)
    with pytest.raises(AtcError, match="Cannot write the model"):
        train(to=out / MANIFEST_FILE / "inside")
    assert read_manifest(out) == before


def test_a_folder_taken_meanwhile_costs_neither_it_nor_the_model(train, out):
    folder = train(on_progress=lambda *_: write_pair(out))
    assert names_in(out) == ["benches.ann", "benches.txt"]
    assert folder.name == "mine-2" and read_manifest(folder).saw(DOCUMENT)


@pytest.mark.parametrize("pool", [Pool(), pool_of([annotated("A\n[Claim|b] [Claim|c].")])])
def test_a_pool_needs_two_labels(train, pool):
    with pytest.raises(AtcError, match="too little to learn from"):
        train(pool=pool)


def test_the_command_trains_and_shows_its_progress(atc, base, out):
    status, output, errors = atc("train", "--pool", PRACTICE, "--base", base, "--epochs", 1, "--out", out)
    assert (status, output) == (0, "")
    assert "Step 2 of 2, loss 0.650" in errors
    assert read_manifest(out).documents == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "magic"], "Use best, featxt, lora"),
        (["--epochs", 0], "epochs"),
        (["--learning-rate", "nan"], "learning_rate"),
        (["--no-features"], "no features to leave out"),
        (["--base", "/no/such/folder"], "There is no folder"),
    ],
)
def test_the_command_refuses_bad_options(atc, out, arguments, message):
    status, _, errors = atc("train", "--pool", PRACTICE, "--out", out, *arguments)
    assert status == 1 and message in errors
    assert names_in(out.parent) == []


class Fixed:
    def __init__(self, folder, record):
        pass

    def probabilities(self, document):
        return [[0.1, 0.7, 0.2]] * len(document.spans)


def test_a_trained_model_casts_one_vote_whatever_the_order_of_labels(train, monkeypatch):
    monkeypatch.setattr(model, "resolve_name", lambda _: Fixed)
    restyled = ESSAYS.model_validate(ESSAYS.model_dump() | {"name": "mine", "labels": ESSAYS.labels[::-1]})
    result = vote(train(), restyled)
    assert [(s.label, s.votes, s.confidence) for s in result.suggestions] == [
        ("Claim", {"Claim": 1}, 0.7)
    ] * 4
    assert result.ballots[0].votes[0].probabilities == {"MajorClaim": 0.1, "Claim": 0.7, "Premise": 0.2}


def test_another_scheme_is_refused_even_with_the_same_labels(train):
    with pytest.raises(AtcError, match=r"trained for the scheme “essays”.*not for “abstracts”"):
        create_model(load_scheme("abstracts"), RunSettings(model=str(train()))).check()


def _rewrite(old, new):
    return lambda file: file.write_bytes(file.read_bytes().replace(old, new))


@pytest.mark.parametrize(
    ("name", "harm", "message"),
    [
        ("model.safetensors", _rewrite(b"w", b"W"), "damaged: model.safetensors has changed"),
        ("model.safetensors", Path.unlink, "damaged: model.safetensors is missing"),
        (MANIFEST_FILE, _rewrite(b"}", b""), "damaged: atc-model.json cannot be read"),
        (MANIFEST_FILE, _rewrite(b'"fingerprints"', b'"prints"'), "damaged: atc-model.json cannot be read"),
        (MANIFEST_FILE, _rewrite(b'"format": ', b'"new": 1, "format": 9'), "another version"),
        (MANIFEST_FILE, _rewrite(b'"best"', b'"better"'), "another version"),
        (MANIFEST_FILE, Path.unlink, "not a trained model"),
    ],
)
def test_a_damaged_folder_is_explained(train, name, harm, message):
    folder = train()
    harm(folder / name)
    with pytest.raises(AtcError, match=message):
        vote(folder)


def test_a_folder_is_a_model_unless_a_model_has_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("builtin", "best", "hf"):
        Path(name).mkdir()
    assert [model_class(name).__name__ == "Trained" for name in ("builtin", "./builtin", "best", "hf")] == [
        False,
        True,
        True,
        True,
    ]
    for unknown in ("worst", "", "~no-such-user"):
        with pytest.raises(AtcError, match="There is no model"):
            model_class(unknown)
    assert model_class(str(tmp_path / "moved")).__name__ == "Trained"
    with pytest.raises(AtcError, match="There is no folder"):
        vote(tmp_path / "moved")


def test_features_as_text():
    assert component_texts(DOCUMENT, ESSAYS, features=False)[1] == "seats bring older riders back"
    assert component_texts(DOCUMENT, ESSAYS, features=True)[1].splitlines() == [
        "Paragraph: 2",
        "In introduction: no",
        "In conclusion: no",
        "First in paragraph: yes",
        "Last in paragraph: no",
        "Component: seats bring older riders back",
        "Sentence: First, seats bring older riders back, because few people can stand for long.",
        "Title: Benches at bus stops",
    ]


def chats(pool, method):
    lines = chat_jsonl(pool, ESSAYS, TrainingOptions(method=method)).decode().splitlines()
    messages = [json.loads(line)["messages"] for line in lines]
    assert all([message["role"] for message in chat] == ["user", "assistant"] for chat in messages)
    return [(question["content"], answer["content"]) for question, answer in messages]


@given(
    st.text('ab é😀"\\<>{}\u2028\n.', max_size=20),
    st.lists(st.sampled_from(ESSAYS.names), min_size=4, max_size=4),
)
def test_chats_hold_the_labels_in_their_answers_alone(noise, labels):
    remaining = iter(labels)
    plain = pool_of([annotated(BENCHES + noise)])
    relabelled = pool_of([annotated(re.sub(r"\[\w+\|", lambda _: f"[{next(remaining)}|", BENCHES) + noise)])
    for method in ("featxt", "lora"):
        assert [q for q, _ in chats(relabelled, method)] == [q for q, _ in chats(plain, method)]
    assert [answer for _, answer in chats(relabelled, "featxt")] == labels
    [(_, answer)] = chats(relabelled, "lora")
    assert json.loads(answer) == {f"AC{number}": label for number, label in enumerate(labels, 1)}


def test_the_command_writes_a_training_set_and_replaces_none_unasked(atc, tmp_path):
    write_pair(tmp_path / "pool")
    command = ["training-set", "--pool", tmp_path / "pool", "--out", tmp_path / "set.jsonl", "--method"]
    assert "Wrote 4 chats" in atc(*command, "featxt")[2]
    assert "would replace" in atc(*command, "featxt", "--no-features")[2]
    assert "does not learn from chats" in atc(*command, "best")[2]
    assert "Title: Benches" in (tmp_path / "set.jsonl").read_text()
    assert "Wrote 1 chat " in atc(*command, "lora", "--overwrite")[2]


def passages_of(document, limit):
    body = body_of(document, True)
    offsets = [word.span() for word in re.finditer(r"\w+|[^\w\s]", body.document.text)]
    words = [body.document.text[start:end] for start, end in offsets]
    return cut_passages(body, words, offsets, limit)


def test_a_long_text_is_cut_between_paragraphs():
    assert len(passages_of(DOCUMENT, 100)) == 1
    passages = passages_of(DOCUMENT, 20)
    assert [passage.tokens[0] for passage in passages] == ["Benches", "First", "In"]
    body = passages[1]
    assert [[body.tokens[at] for at in component.lead_in] for component in body.components] == [
        ["First", ","],
        [",", "because"],
    ]
    assert [body.tokens[at] for at in body.components[0].words] == [
        "seats",
        "bring",
        "older",
        "riders",
        "back",
    ]
    assert len({component.hint for passage in passages for component in passage.components}) == 4


@st.composite
def documents(draw):
    text = draw(st.text("ab .\n", min_size=1, max_size=60))
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=4, unique=True).map(sorted)
    spans = [Span(tuple(zip(at[::2], at[1::2], strict=False))) for at in draw(st.lists(edges, max_size=6))]
    return Document(text, tuple(sorted(spans, key=lambda span: span.extent)))


@given(documents(), st.integers(1, 12))
def test_every_span_is_in_one_passage_that_fits(document, limit):
    passages, read = passages_of(document, limit), body_of(document, True).document
    assert [c.index for passage in passages for c in passage.components] == list(range(len(document.spans)))
    for passage in passages:
        assert len(passage.hints) == len(passage.tokens) <= limit
        assert set(passage.hints) <= set(range(HINTS))
        for component in passage.components:
            assert {*component.words, *component.lead_in} <= set(range(len(passage.tokens)))
            first_fragment = read.text[slice(*read.spans[component.index].fragments[0])]
            assert component.words or not first_fragment.strip()
