"""Each method, trained briefly on the samples and tried on documents that it did not see."""

import shutil
from collections import Counter
from statistics import fmean

import pytest
from sklearn.metrics import f1_score

from atc_core.documents import AnnotatedText
from atc_core.documents.document import Document, Example, Span
from atc_core.documents.scheme import load_scheme
from atc_core.documents.settings import RunSettings
from atc_core.evaluation.arguments import edits_needed
from atc_core.models.finetuned.manifest import TrainingOptions
from atc_core.models.finetuned.model import LORA_PROMPT
from atc_core.models.llm.worker import unload
from atc_core.pipeline.predicting import Prediction, with_spans
from atc_core.pipeline.predictor import Predictor
from atc_core.pipeline.samples import sample_documents, sample_examples
from atc_core.selection.pool import Pool
from atc_core.support.errors import AtcError
from atc_core.training.chats import document_chat
from atc_core.training.run import train
from tests.helpers.making import ESSAYS
from tests.real_models import smollm

pytestmark = pytest.mark.real_models

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
UNSEEN, SEEN = sample_examples(ESSAYS)[:8], sample_examples(ESSAYS)[8:]


def trained(folder, examples, scheme=ESSAYS, **options):
    """Checks what all methods have in common."""
    steps = []
    train(Pool(examples), scheme, TrainingOptions(**options), folder, on_progress=lambda *s: steps.append(s))
    assert [step[:2] for step in steps] == [(done + 1, len(steps)) for done in range(len(steps))]
    losses, quarter = [loss for *_, loss in steps], len(steps) // 4
    assert fmean(losses[-quarter:]) < 0.8 * fmean(losses[:quarter])
    assert {file.suffix for file in folder.iterdir()} <= {".safetensors", ".json", ".jinja", ".npz", ".zlib"}
    return folder


def results(settings, examples, scheme=ESSAYS):
    predictor = Predictor(Pool(SEEN), scheme, settings)
    return [predictor.vote(example.document) for example in examples]


def macro_f1(examples, predicted, scheme=ESSAYS):
    gold = [scheme.fold(label) for example in examples for label in example.labels]
    return f1_score(gold, [*map(scheme.fold, predicted)], average="macro")


def labels_in(found):
    votes = [vote for result in found for ballot in result.ballots for vote in ballot.votes]
    assert all(len(result.ballots) == 1 for result in found)
    assert all(sum(vote.probabilities.values()) == pytest.approx(1, abs=1e-4) for vote in votes)
    return [vote.label for vote in votes]


@pytest.fixture(scope="module")
def best(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("best"), SEEN[:30], base=ENCODER, epochs=3)


@pytest.fixture(scope="module")
def featxt(tmp_path_factory):
    return trained(
        tmp_path_factory.mktemp("featxt"), SEEN[:40], method="featxt", epochs=3, learning_rate=2e-4
    )


@pytest.fixture(params=["best", "featxt"])
def classifier(request):
    return request.getfixturevalue(request.param)


def test_an_encoder_learns(classifier):
    # Always answering Premise scores about 0.25.
    assert macro_f1(UNSEEN, labels_in(results(RunSettings(model=str(classifier)), UNSEEN))) > 0.5


def test_the_network_of_best_learns_without_the_committee(best):
    from atc_core.models.finetuned.argument_network import ArgumentNetwork

    network = ArgumentNetwork.load(best, ESSAYS)
    rows = [row for example in UNSEEN for row in network.probabilities(example.document)]
    assert macro_f1(UNSEEN, [ESSAYS.names[row.index(max(row))] for row in rows]) > 0.6


def test_the_network_of_best_learns_spans_without_the_crf(best):
    from atc_core.models.finetuned.argument_network import ArgumentNetwork

    network = ArgumentNetwork.load(best, ESSAYS)
    gold = [tag for example in UNSEEN for p in network.passages(example.document) for tag in p.tags]
    found = [tag for example in UNSEEN for tag in network.tagged(example.document)[1].argmax(axis=1)]
    assert f1_score(gold, found, average="macro") > 0.6


def test_best_reads_plain_text_with_no_pool(best):
    predictor, edits = Predictor(Pool(), ESSAYS, RunSettings(model=str(best)), links=True), Counter()
    practice = sample_documents(ESSAYS, "practice")
    for gold in practice:
        plain = AnnotatedText(gold.name, gold.text)
        found = Prediction.of(with_spans(plain, predictor), predictor).labelled
        edits.update(edits_needed(found, gold, ESSAYS, ESSAYS.link_kinds))
    assert edits.total() < sum(len(gold.components) for gold in practice)
    assert predictor.with_spans(AnnotatedText("blank", " \n ").document).spans == ()


def test_best_answers_alike_on_a_processor_without_bfloat16(best, monkeypatch, request):
    from atc_core.models.finetuned.argument_network import ArgumentNetwork
    from atc_core.models.hardware import fast_dtype

    here = ArgumentNetwork.load(best, ESSAYS).probabilities(UNSEEN[0].document)
    monkeypatch.setattr("torch.cpu.get_capabilities", dict)
    fast_dtype.cache_clear()
    request.addfinalizer(fast_dtype.cache_clear)
    there = ArgumentNetwork.load(best, ESSAYS).probabilities(UNSEEN[0].document)
    assert there == [pytest.approx(row, abs=0.05) for row in here]


def test_a_copy_votes_the_same(classifier, tmp_path):
    folders = classifier, shutil.copytree(classifier, tmp_path / "copy")
    one, other = (results(RunSettings(model=str(folder)), UNSEEN[:1]) for folder in folders)
    assert one == other


@pytest.mark.parametrize(
    "document",
    [
        Document(
            "word " * 1500, (Span.between(0, 7000), Span(((10, 14), (6000, 6004))), Span.between(7495, 7499))
        ),
        Document(" \n ", (Span.between(0, 1),)),
        Document(
            "[SEP] </s> 😀\r\n[CLS] 漢字", (Span.between(0, 5), Span.between(11, 12), Span.between(20, 22))
        ),
    ],
    ids=["long", "blank", "special"],
)
def test_any_span_gets_a_vote(classifier, document):
    found = results(RunSettings(model=str(classifier)), [Example("odd", document, ())])
    assert len(labels_in(found)) == len(document.spans)


def test_best_refuses_the_committee_of_an_unknown_version(best, tmp_path, monkeypatch):
    monkeypatch.setattr("atc_core.models.finetuned.combined.VOTERS", {4: None})
    with pytest.raises(AtcError, match="another version"):
        results(RunSettings(model=str(shutil.copytree(best, tmp_path / "old"))), UNSEEN[:1])


def ending_of(example):
    """Its last three components. For the same time, short chats give more steps."""
    spans = example.document.spans[-3:]
    start = spans[0].start
    moved = tuple(Span.between(span.start - start, span.end - start) for span in spans)
    return Example(example.name, Document(example.document.text[start:], moved), example.labels[-3:])


def test_lora_learns_and_is_asked_as_it_was_taught(tmp_path):
    scheme = load_scheme("abstracts")
    endings = [ending_of(example) for example in sample_examples(scheme)]
    unseen, seen = endings[:6], endings[6:]
    folder = trained(tmp_path / "lora", seen, scheme, method="lora", base=smollm.HF.removeprefix("hf:"))
    before = results(LORA_PROMPT.model_copy(update={"model": smollm.HF}), unseen, scheme)
    after = results(RunSettings(model=str(folder), prompt="paper"), unseen, scheme)
    unload()
    scores = [macro_f1(unseen, labels_in(found), scheme) for found in (before, after)]
    assert scores[1] > max(scores[0] + 0.15, 0.6)
    [exchange] = after[0].ballots[0].exchanges
    as_answered = Example("", unseen[0].document, tuple(labels_in(after[:1])))
    assert (exchange.prompt, exchange.reply) == document_chat(as_answered, scheme)
