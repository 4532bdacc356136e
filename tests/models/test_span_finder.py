import itertools
import math
import textwrap
import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atc_core.documents.document import Document, Example, Span
from atc_core.documents.layout import layout_of
from atc_core.documents.scheme import load_scheme
from atc_core.documents.text.words import find_words
from atc_core.models.spans import crf, finder, tagger
from atc_core.models.spans.boundary_stats import count_boundaries
from atc_core.models.spans.lattice import Lattice, path_of, possible_steps
from atc_core.models.spans.text import read_paragraphs
from atc_core.pipeline import Predictor
from atc_core.pipeline.samples import sample_documents, sample_examples
from atc_core.selection.pool import Pool
from atc_core.support.errors import Cancelled
from atc_core.support.wording import one_line
from tests.helpers.making import ESSAYS, annotated

UNTITLED = ESSAYS.model_copy(update={"first_line_is_title": False})
SAMPLES = Pool(sample_examples(ESSAYS))
ESSAY = sample_documents(ESSAYS, "practice")[0].text


def find_spans(text, pool, scheme, cancel):
    return Predictor(pool, scheme).with_spans(Document(text), cancel).spans


def found(text, pool=SAMPLES, scheme=ESSAYS):
    return find_spans(text, pool, scheme, threading.Event())


def phrases(text, pool=SAMPLES, scheme=ESSAYS):
    return [one_line(span.text_in(text)) for span in found(text, pool, scheme)]


def pool_of(*marked):
    return Pool(annotated(text).as_example() for text in marked)


def exact_f1(examples, pool, scheme):
    pairs = [(set(e.document.spans), set(found(e.document.text, pool, scheme))) for e in examples]
    return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


@pytest.mark.parametrize(
    ("name", "size", "least"),
    [("essays", 40, 0.7), ("abstracts", 20, 0.7), ("essays", 1, 0.3), ("essays", 5, 0.5)],
)
def test_finds_the_spans_of_unseen_samples(name, size, least):
    scheme = load_scheme(name)
    examples = Pool(sample_examples(scheme)).examples
    assert exact_f1(examples[-10:], Pool(examples[:size]), scheme) >= least


def test_leaves_out_the_title_lead_ins_and_links():
    text = annotated().text
    assert phrases(text) == [span.text_in(text) for span in annotated().document.spans]


def test_learns_a_language_without_spaces():
    pool = pool_of(
        "大家都在讨论。我认为[Claim|学校应该晚点上课]，因为[Premise|学生需要更多睡眠]。",
        "这件事争论很多。我认为[Claim|城市应该多种树]，因为[Premise|树荫让街道凉快]。",
        "人们常常讨论这个。我认为[Claim|公交车应该免费]，因为[Premise|路上的汽车太多]。",
    )
    text = "大家争论很多。我认为图书馆应该全天开放，因为工人白天没有时间。"
    assert phrases(text, pool, UNTITLED) == ["图书馆应该全天开放", "工人白天没有时间"]


def test_learns_spans_of_several_sentences_with_their_full_stops():
    pool = pool_of(
        *(f"Vorwort. [Claim|Der {noun} ist alt. Er muss weg.] Ende." for noun in ("Zaun", "Turm", "Weg"))
    )
    assert phrases("Vorwort. Der Ofen ist alt. Er muss weg. Ende.", pool, UNTITLED) == [
        "Der Ofen ist alt. Er muss weg."
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_wrapping_and_line_endings_change_nothing(newline):
    title, *paragraphs = filter(None, ESSAY.splitlines())
    wrapped = [textwrap.fill(paragraph, 60, break_on_hyphens=False) for paragraph in paragraphs]
    expected = phrases(ESSAY)
    assert len(expected) > 5
    assert phrases("\ufeff" + "\n\n".join([title, *wrapped]).replace("\n", newline)) == expected


def test_offsets_count_code_points():
    claim = "every cafe\u0301 needs a table for the 👨‍👩‍👧 family"
    assert phrases(f"Tables 🇫🇷\r\n\r\nIn conclusion, I believe that {claim}.\r\n") == [claim]


PIECES = [
    "I believe that ",
    "trees help",
    " because ",
    ", ",
    ". ",
    "。",
    "树",
    "\n",
    "\r\n",
    " ",
    "👍🏽",
    "e\u0301",
    "\ufeff",
    "\0",
    "^",
    "$",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_spans_are_whole_words_in_order_and_within_a_paragraph(text):
    edges = [edge for span in found(text) for edge in span.extent]
    assert edges == sorted(edges)
    words = [
        (block, word)
        for block in layout_of(Document(text), True).paragraphs
        for word in find_words(text, block)
    ]
    starts, ends = ({word[side]: block for block, word in words} for side in (0, 1))
    assert all(
        start < end and starts[start] == ends[end] for start, end in zip(edges[::2], edges[1::2], strict=True)
    )


def test_never_learns_from_the_text_or_a_copy():
    others = SAMPLES.examples[:1]
    odd = Example("odd", Document(ESSAY.upper(), (Span.between(100, 300),)), ("Claim",))
    assert found(ESSAY, Pool([odd])) == ()
    assert found(ESSAY, Pool([odd, *others])) == found(ESSAY, Pool(others)) != ()


def test_finds_nothing_with_nothing_to_learn_from():
    blank = Pool([Example("blank", Document(" \n", (Span.between(0, 1),)), ("Claim",))])
    for pool in (Pool(), blank):
        Predictor(pool, ESSAYS).prepare(spans=True)
        assert found(ESSAY, pool) == ()


def test_learns_from_overlapping_broken_and_ragged_spans():
    text = "Title\nOne two three four. Five six \ud83d seven \ud83d.\nEight nine."
    spans = (Span.between(0, 5), Span(((7, 9), (14, 17))), Span.between(10, 24), Span.between(25, 51))
    first, second = read_paragraphs(Document(text), True)
    assert (first.runs(spans), second.runs(spans)) == ([(0, 3), (5, 11)], [(0, 1)])
    assert crf.SpanCrf.load(crf.fit([Document(text, spans)], True)).runs(first) == first.runs(spans)


def test_a_fit_is_repeatable_and_reads_only_so_much(monkeypatch):
    documents = [example.document for example in SAMPLES.examples[:4]]
    monkeypatch.setattr(crf, "MOST_WORDS", 300)
    assert crf.SpanCrf.load(crf.fit(documents, True)) == crf.SpanCrf.load(crf.fit(documents[:3], True))


def test_a_prepared_model_is_not_fitted_again(monkeypatch):
    pool = Pool(SAMPLES.examples[7:9])
    Predictor(pool, ESSAYS).prepare(spans=True)
    monkeypatch.setattr("atc_core.models.spans.finder.fit", None)
    assert found(ESSAY, Pool(replace(example, name="renamed") for example in reversed(pool.examples)))


def test_can_be_cancelled():
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(Cancelled):
        find_spans(ESSAY, SAMPLES, ESSAYS, cancel)


def test_an_endless_sentence_has_steps_in_proportion():
    boundaries = count_boundaries(
        [
            (p, p.runs([Span.between(3, 4), Span.between(6, 7)]))
            for p in read_paragraphs(Document("a, b, c, d"), False)
        ]
    )
    [endless] = read_paragraphs(Document("x, " * 1000), False)
    assert 10_000 < len(set(possible_steps(endless, boundaries))) < 50_000


def test_step_probabilities_agree_with_listing_every_path():
    [paragraph] = read_paragraphs(Document("a b. c d"), False)
    runs = list(itertools.combinations(range(6), 2))
    markings = [
        marking
        for size in range(6)
        for marking in itertools.combinations(runs, size)
        if all(left[1] <= right[0] for left, right in itertools.pairwise(marking))
    ]
    paths = [path_of(paragraph, marking) for marking in markings]
    steps = sorted(set().union(*paths))
    scores = np.random.default_rng(0).normal(size=len(steps))
    taken = np.array([[step in path for step in steps] for path in paths])
    weights = np.exp(taken @ scores)
    log_total, probabilities = Lattice([steps, steps]).weigh(np.tile(scores, 2))
    assert log_total == pytest.approx(2 * math.log(weights.sum()))
    assert probabilities == pytest.approx(np.tile(weights @ taken / weights.sum(), 2))


def test_a_few_short_texts_teach_which_sentence_is_never_marked():
    reviews = [
        "I wear these boots to work. [Claim|They fit from the first day]. [Claim|The laces soon frayed].",
        "We ordered four chairs. [Claim|They are easy to clean]. [Claim|One leg was scratched].",
        "I bought this kettle in March. [Claim|It boils in three minutes]. [Claim|The lid is hard to open].",
        "The lamp arrived on Tuesday. [Claim|Its light is warm and even]. [Claim|The cable is too short].",
    ]
    *learned, new = (annotated(review).as_example() for review in reviews)
    assert find_spans(new.document.text, Pool(learned), ESSAYS, threading.Event()) == new.document.spans


def test_the_taggers_slopes_are_those_of_its_loss():
    chance = np.random.default_rng(0)
    weights = tagger.Weights(*(layer.astype(float) for layer in tagger.initial_weights(20, chance)))
    cues, present = chance.integers(0, 500, (9, 3, 5)), 1.0 * (np.arange(9)[:, None] < [9, 6, 1])
    truth = np.eye(3)[chance.integers(0, 3, (9, 3))] * present[..., None]

    def run():
        return tagger.Pass(weights, cues, present, np.random.default_rng(0))

    for layer, slope in zip(weights, run().slopes(truth), strict=True):
        before, nudge = -(truth * run().log_probabilities).sum(), chance.normal(0, 1e-7, slope.shape)
        layer += nudge
        change = -(truth * run().log_probabilities).sum() - before
        assert change == pytest.approx((slope * nudge).sum(), rel=1e-3)


def test_only_a_large_pool_gets_the_tagger_which_knows_most_words_of_an_unseen_text(monkeypatch):
    assert finder.fitted_finder(SAMPLES, ESSAYS, threading.Event()).second_opinion is None
    monkeypatch.setattr(finder, "TAGGER_CHARACTERS", 0)
    pool, unseen = Pool(SAMPLES.examples[:30]), SAMPLES.examples[30:40]
    opinion, right = (
        finder.fitted_finder(pool, ESSAYS, threading.Event()).second_opinion,
        {True: [], False: []},
    )
    for paragraph, runs in crf.marked_paragraphs([example.document for example in unseen], True):
        for at, row in enumerate(opinion(paragraph).log_probabilities):
            inside = any(start <= at < end for start, end in runs)
            right[inside].append((row.argmax() > 0) == inside)
    assert min(map(np.mean, right.values())) > 0.7
    assert exact_f1(unseen, pool, ESSAYS) > 0.65
