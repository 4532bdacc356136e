"""The built-in committee and the few-shot learner."""

import os
import random
import subprocess
import sys
import threading
import time
from collections import OrderedDict
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from dataclasses import replace
from statistics import fmean

import numpy as np
import pycrfsuite
import pytest

from atc_core.documents.ballots import Vote
from atc_core.documents.document import Document, Example, Span
from atc_core.documents.scheme import Label, LabelScheme, load_scheme
from atc_core.documents.settings import RunSettings
from atc_core.models import MODELS, fitting, model_class
from atc_core.models.base import by_kin
from atc_core.models.committee.network import Pass, SpanNetwork, Weights, fit_network
from atc_core.models.committee.voter import voter_arrays
from atc_core.models.features.profiles import profile
from atc_core.models.llm.prompted import PromptedModel
from atc_core.pipeline.predictor import Predictor
from atc_core.pipeline.samples import sample_examples
from atc_core.selection.pool import Pool
from atc_core.support.errors import AtcError, Cancelled
from atc_core.support.paths import APP_FOLDER

offline_models = pytest.mark.parametrize(
    "model", [name for name, each in MODELS.items() if not issubclass(model_class(each.usage), PromptedModel)]
)


@pytest.fixture
def essays(scheme):
    return sample_examples(scheme)


@pytest.fixture
def fits(monkeypatch):
    """Starts with nothing in memory, and lists the numbers of the members that get fitted."""
    numbers, fit_in_worker = [], fitting._fit_in_worker

    def record(member):
        numbers.append(member.number)
        return fit_in_worker(member)

    monkeypatch.setattr(fitting, "_known", OrderedDict())
    monkeypatch.setattr(fitting, "_fit_in_worker", record)
    return numbers


def predictor(examples, scheme, model="builtin", **settings):
    return Predictor(Pool(examples), scheme, RunSettings(model=model, selector="random", **settings))


def scheme_of(*names):
    return LabelScheme(name="test", labels=tuple(Label(name=name) for name in names))


def one_paragraph(sentences, labels=()):
    """Each sentence, without its last character, is a span."""
    spans, start = [], 0
    for sentence in sentences:
        spans.append(Span.between(start, start + len(sentence) - 1))
        start += len(sentence) + 1
    return Example("invented", Document(" ".join(sentences), tuple(spans)), tuple(labels))


def labels_of(result):
    return tuple(suggestion.label for suggestion in result.suggestions)


def accuracy(voters, examples):
    pairs = [p for e in examples for p in zip(labels_of(voters.vote(e.document)), e.labels, strict=True)]
    return sum(found == true for found, true in pairs) / len(pairs)


def assert_complete(result, scheme):
    assert len(result.ballots) == len(result.rounds) > 0
    for ballot in result.ballots:
        assert len(ballot.votes) == len(result.spans)
        for vote in ballot.votes:
            assert tuple(vote.probabilities) == scheme.names
            assert sum(vote.probabilities.values()) == pytest.approx(1, abs=1e-4)
            assert vote.probabilities[vote.label] == max(vote.probabilities.values())


@offline_models
def test_learns_from_the_samples(model, essays, scheme):
    assert accuracy(predictor(essays[15:], scheme, model), essays[:15]) > 0.75


@offline_models
def test_label_names_mean_nothing_to_it(model, essays, scheme):
    swap = {"MajorClaim": "Claim", "Claim": "Premise", "Premise": "MajorClaim"}
    swapped = [replace(e, labels=tuple(swap[label] for label in e.labels)) for e in essays]
    assert accuracy(predictor(swapped[15:], scheme, model), swapped[:15]) > 0.75


@offline_models
@pytest.mark.parametrize("size", [1, 2])
def test_a_tiny_pool_is_enough(model, size, essays, scheme):
    assert_complete(predictor(essays[:size], scheme, model).vote(essays[-1].document), scheme)


@offline_models
@pytest.mark.parametrize("count", [1, 12])
def test_any_number_of_labels(model, count):
    names = [f"Étiquette{letter}" for letter in "abcdefghijkl"[:count]]
    scheme = scheme_of(*names)
    texts = [one_paragraph([f"Texte {n} sur {name}." for name in names], names) for n in range(5)]
    result = predictor(texts[1:], scheme, model).vote(texts[0].document)
    assert_complete(result, scheme)
    assert labels_of(result) == tuple(names)


@offline_models
def test_a_label_that_the_pool_lacks_gets_no_probability(model):
    scheme = scheme_of("Unseen", "Seen", "Other")
    texts = [one_paragraph([f"Sentence {n}.", "Another."], ["Seen", "Other"]) for n in range(3)]
    probabilities = (
        predictor(texts[1:], scheme, model).vote(texts[0].document).ballots[0].votes[0].probabilities
    )
    assert probabilities["Unseen"] == 0 and probabilities["Seen"] > probabilities["Other"] > 0


@offline_models
def test_learns_words_in_a_script_without_spaces(model):
    def text(topic, claim_at):
        sentences, labels = [f"因为{topic}很多。"] * 3, ["理由"] * 3
        sentences[claim_at], labels[claim_at] = f"所以{topic}重要。", "主张"
        return one_paragraph(sentences, labels)

    pool = [text(topic, n % 3) for n, topic in enumerate("山水火木金土日月风")]
    asked = text("雨", 1)
    assert labels_of(predictor(pool, scheme_of("主张", "理由"), model).vote(asked.document)) == asked.labels


@offline_models
@pytest.mark.parametrize(
    "document",
    [
        Document("No title, and spans overlap.", tuple(Span.between(*r) for r in [(0, 8), (0, 8), (3, 27)])),
        Document("In the title\n\nSplit over\nlines.", (Span.between(0, 6), Span(((14, 19), (25, 30))))),
        Document("A NUL \x00 and an emoji 🙂: ?!", (Span.between(0, 22), Span.between(24, 26))),
        Document("   ", (Span.between(0, 2),)),
    ],
    ids=["overlapping", "in title and discontinuous", "odd characters", "blank"],
)
def test_odd_documents_can_be_labelled_and_learned_from(model, document, essays, scheme):
    assert_complete(predictor(essays[:3], scheme, model).vote(document), scheme)
    odd = Example("odd", document, ("Claim",) * len(document.spans))
    assert_complete(
        predictor([odd, one_paragraph(["So."], ["Premise"])], scheme, model).vote(essays[0].document), scheme
    )


@offline_models
@pytest.mark.parametrize("stop", [".", ","], ids=["many sentences", "one sentence"])
def test_a_huge_paragraph_is_quick(model, stop, essays, scheme):
    huge = one_paragraph([" ".join(["several words"] * 10) + stop] * 500).document
    voters = predictor(essays[:8], scheme, model)
    voters.model.prepare(voters.pool)
    started = time.process_time()
    assert_complete(voters.vote(huge), scheme)
    assert time.process_time() - started < 2


def test_results_are_the_same_in_any_process_and_need_no_heavy_library(tmp_path):
    program = """
import sys
from atc_core.pipeline.samples import sample_examples
from atc_core.documents.scheme import load_scheme
from atc_core.pipeline.predictor import Predictor, Pool, RunSettings

scheme = load_scheme("essays")
asked, *pool = sample_examples(scheme)[:12]
for model in "builtin", "few-shot":
    print(Predictor(Pool(pool), scheme, RunSettings(model=model, selector="random")).vote(asked.document))
assert not {"sklearn", "scipy", "torch"} & sys.modules.keys()
"""

    def output(hash_seed):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed, "ATC_HOME": str(tmp_path / hash_seed)}
        return subprocess.check_output([sys.executable, "-c", program], env=environment, cwd=APP_FOLDER)

    assert output("1") == output("2")


def test_a_member_depends_on_its_number_and_seed_but_not_on_n(essays, scheme):
    def votes(**settings):
        return [b.votes for b in predictor(essays[1:12], scheme, **settings).vote(essays[0].document).ballots]

    first, second, _ = votes(n=3)
    assert first != second
    assert votes(n=2) == [first, second] != votes(n=2, seed=1)


def test_members_are_fitted_once_and_then_found_in_memory_or_on_disk(fits, essays, scheme):
    voters = predictor(essays[1:8], scheme, n=3)
    with ThreadPoolExecutor() as threads:
        results = list(threads.map(voters.vote, [essays[0].document] * 4))
    fitting._known.clear()
    results.append(voters.vote(essays[0].document))
    assert sorted(fits) == [1, 2, 3]
    assert all(result == results[0] for result in results)


def test_prepare_fits_ahead(fits, essays, scheme):
    voters = predictor(essays[1:8], scheme, n=2)
    voters.model.prepare(Pool())
    voters.model.prepare(voters.pool)
    assert fits == [1, 2]
    voters.vote(essays[0].document)
    assert fits == [1, 2]


def test_both_caches_are_bounded(fits, essays, scheme, home, monkeypatch):
    monkeypatch.setattr(fitting, "KEPT_IN_MEMORY", 6)
    monkeypatch.setattr(fitting, "KEPT_ON_DISK", 7)
    for seed in range(5):
        predictor(essays[1:4], scheme, n=2, seed=seed).vote(essays[0].document)
    assert len(fitting._known) == 6
    assert len(list((home / "cache" / "committee").iterdir())) == 7


def test_a_failed_fit_is_explained_and_tried_again(fits, essays, scheme, monkeypatch):
    voters, failed = predictor(essays[1:4], scheme), Future()
    failed.set_exception(BrokenExecutor())
    with monkeypatch.context() as patch, pytest.raises(AtcError, match="try again"):
        patch.setattr(fitting, "_fit_in_worker", lambda _: failed)
        voters.vote(essays[0].document)
    assert_complete(voters.vote(essays[0].document), scheme)


@offline_models
def test_cancelling_stops_the_remaining_rounds(model, fits, essays, scheme):
    cancel, counts = threading.Event(), []

    def cancel_after_one(result):
        counts.append(len(result.ballots))
        if result.ballots:
            cancel.set()

    with pytest.raises(Cancelled):
        predictor(essays[1:12], scheme, model, n=20).vote(essays[0].document, cancel, cancel_after_one)
    assert counts == [0, 1]
    assert len(fits) <= fitting.WORKERS


def test_a_few_shot_round_depends_on_its_demonstrations_alone(essays, scheme):
    voters = predictor(essays[1:], scheme, "few-shot")
    task = voters.plan(essays[0].document)
    last = task.rounds[-1]
    alone = replace(task, pool=Pool(), rounds=(replace(last, demonstrations=last.demonstrations[::-1]),))
    ballots = list(voters.model.vote(task, threading.Event()))
    assert [ballot.demonstrations for ballot in ballots] == [round_.ranks for round_ in task.rounds]
    assert next(voters.model.vote(alone, threading.Event())).votes == ballots[-1].votes


@pytest.mark.parametrize(("size", "k", "cause"), [(3, 0, "k is 0"), (0, 5, "the pool has no other document")])
def test_few_shot_abstains_without_demonstrations(size, k, cause, essays, scheme):
    result = predictor(essays[:size], scheme, "few-shot", k=k).vote(essays[-1].document)
    assert not any(result.suggestions)
    assert result.reasons == [f"The few-shot learner has nothing to learn from: {cause}."]


def test_the_networks_slopes_are_those_of_its_loss(essays, scheme):
    network = fit_network(essays[:3], scheme, seed=0)
    weights = Weights(*(layer.astype(float) for layer in network.weights))
    batch = network.reader.batch(profile(essays[3].document, True))
    truth = np.eye(3)[[scheme.names.index(label) for label in essays[3].labels]]

    def run():
        return Pass(weights, batch, np.random.default_rng(0))

    def loss():
        return -(truth * np.log(run().probabilities)).sum()

    for name, slope in run().slopes(truth)._asdict().items():
        layer, nudge = getattr(weights, name), np.random.default_rng(1).normal(0, 1e-7, slope.shape)
        before = loss()
        layer[batch.terms if name == "terms" else ...] += nudge
        assert loss() - before == pytest.approx((slope * nudge).sum(), rel=1e-3), name


def test_the_network_learns_a_label_that_only_the_neighbour_gives_away():
    def text(number):
        chance = random.Random(number)
        words = [chance.choice(["Red", "Blue"]) for _ in range(12)]
        return one_paragraph([f"{word} it is." for word in words], ["Blue", *words[:-1]])

    scheme = scheme_of("Red", "Blue")
    network = fit_network([text(number) for number in range(1, 100)], scheme, seed=0)
    stored = SpanNetwork.from_arrays(network.as_arrays())
    found = stored.probabilities(text(0).document, False).argmax(axis=1)
    assert tuple(scheme.names[index] for index in found) == text(0).labels


def test_paragraphs_in_one_batch_do_not_see_each_other(essays, scheme):
    network, document = fit_network(essays[:3], scheme, seed=0), essays[3].document
    together = Pass(network.weights, network.reader.batch(profile(document, True)))
    assert together.probabilities == pytest.approx(network.probabilities(document, True), abs=1e-5)


def test_the_wording_of_a_span_is_measured_apart_from_its_place():
    (paragraph,) = profile(one_paragraph(["Cats purr loudly."] * 5).document, False)
    assert paragraph.wording[1] == pytest.approx(paragraph.wording[3])
    assert paragraph.measurements[1] != pytest.approx(paragraph.measurements[3])


@offline_models
def test_five_documents_give_a_modest_confidence_that_is_lower_on_errors(model, essays, scheme):
    voters, asked = predictor(essays[:5], scheme, model), essays[5:35]
    pairs = [p for e in asked for p in zip(voters.vote(e.document).suggestions, e.labels, strict=True)]
    right = [found.confidence for found, label in pairs if found.label == label]
    wrong = [found.confidence for found, label in pairs if found.label != label]
    assert fmean(right + wrong) < len(right) / len(pairs) + 0.03
    assert fmean(wrong) < fmean(right) - 0.1


def test_few_shot_gains_from_more_demonstrations(essays, scheme):
    one, five = (accuracy(predictor(essays, scheme, "few-shot", k=k, n=1), essays[:30]) for k in (1, 5))
    assert one < five


def test_two_kinds_of_claim_together_outvote_a_premise(scheme):
    vote = Vote("Premise", {"MajorClaim": 0.25, "Claim": 0.35, "Premise": 0.4})
    assert [by_kin(vote, each).label for each in (load_scheme("abstracts"), scheme)] == ["Claim", "Premise"]


def test_crfsuite_gets_no_path_with_a_user_s_name_in_it(essays, scheme, tmp_path, monkeypatch):
    """On Windows it cannot open a path with letters beyond ASCII."""
    paths = []

    class Trainer(pycrfsuite.Trainer):
        def train(self, path):
            paths.append(path)
            super().train(path)

    (tmp_path / "Zoë").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "Zoë"))
    monkeypatch.setattr(pycrfsuite, "Trainer", Trainer)
    assert voter_arrays(essays[:2], scheme, 0) and [path.isascii() for path in paths] == [True]
