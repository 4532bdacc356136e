from dataclasses import replace

import pytest

from atc_core.documents.document import Document
from atc_core.documents.settings import RunSettings
from atc_core.pipeline.samples import sample_documents, sample_examples
from atc_core.selection import embeddings
from atc_core.selection.pool import Pool
from atc_core.selection.rounds import _share_prefixes, draw_rounds, find_neighbours
from atc_core.selection.selectors import SELECTORS, Query
from atc_core.support.errors import AtcError
from tests.helpers.making import ESSAYS, annotated

EXAMPLES = sample_examples(ESSAYS)
POOL = Pool(EXAMPLES)


def plan(document, pool=POOL, **settings):
    settings = RunSettings(**{"selector": "length"} | settings)
    neighbours = find_neighbours(Query(document, ESSAYS, settings), pool)
    return neighbours, draw_rounds(document, neighbours, settings)


@pytest.mark.parametrize("selector", SELECTORS)
def test_each_round_draws_k_of_the_2k_nearest_and_never_the_document_itself(selector):
    own = EXAMPLES[0]
    copy = replace(
        own, name="copy", document=Document("\ufeff" + own.document.text.replace("\n", " \r\n").upper())
    )
    neighbours, rounds = plan(own.document, Pool([*EXAMPLES, copy]), selector=selector, k=3, n=4)
    assert len(neighbours) == 6
    assert not {own.name, "copy"} & {neighbour.example.name for neighbour in neighbours}
    assert [n.similarity for n in neighbours] == sorted((n.similarity for n in neighbours), reverse=True)
    assert [len(set(round_.ranks)) for round_ in rounds] == [3] * 4
    assert len({frozenset(round_.ranks) for round_ in rounds}) > 1


@pytest.mark.parametrize("selector", ["title", "text"])
def test_embeddings_find_the_same_topic_and_are_cached(selector, monkeypatch):
    embeddings.embed_collection.cache_clear()
    neighbours, _ = plan(annotated().document, selector=selector)
    assert "bench" in neighbours[0].example.name
    embeddings.embed_collection.cache_clear()
    monkeypatch.setattr(embeddings, "_load", None)
    assert plan(annotated().document, selector=selector)[0] == neighbours


def test_an_embedder_that_cannot_be_opened_says_what_to_do(tmp_path):
    with pytest.raises(AtcError, match="by length or at random"):
        plan(annotated().document, selector="title", embedder=str(tmp_path / "missing"))


@pytest.mark.parametrize(("size", "k", "drawn"), [(0, 5, 0), (3, 5, 3), (7, 5, 5), (20, 0, 0)])
def test_small_pools_and_zero_shot(size, k, drawn):
    _, rounds = plan(annotated().document, Pool(EXAMPLES[:size]), k=k)
    assert [len(round_.ranks) for round_ in rounds] == [drawn] * 5


def test_only_the_seed_changes_the_draw():
    document = annotated().document
    assert plan(document) == plan(document, Pool(reversed(EXAMPLES))) != plan(document, seed=1)


def test_ordering_for_shared_prefixes_does_not_change_what_a_round_drew():
    document = annotated().document
    few, many = plan(document, n=2)[1], plan(document, n=9)[1]
    assert [set(round_.ranks) for round_ in few] == [set(round_.ranks) for round_ in many[:2]]
    assert len({round_.ranks[0] for round_ in many}) <= 3


def test_rounds_with_most_in_common_begin_alike_even_if_another_demonstration_is_more_frequent():
    draws = {1: {1, 2, 3}, 2: {2, 3, 4}, 3: {1, 5, 6}, 4: {5, 6, 7}, 5: {1, 8, 9}, 6: {8, 9, 10}}
    ordered = _share_prefixes(draws, dict.fromkeys(range(1, 11), 100))
    assert all(ordered[number][:2] == ordered[number + 1][:2] for number in (1, 3, 5))


def test_a_document_in_the_pool_is_left_out_of_its_training_set():
    training_sets = {example.name: POOL.training_set_for(example.document) for example in EXAMPLES}
    assert all(name not in {e.name for e in pool.examples} for name, pool in training_sets.items())
    assert len({pool.key for pool in training_sets.values()}) == 5
    assert POOL.training_set_for(annotated().document) is POOL


def test_the_samples_are_whole_essays_and_practice_stays_outside_the_pool():
    practice = sample_documents(ESSAYS, "practice")
    assert len(EXAMPLES) >= 60 and practice
    assert all(
        250 <= len(d.text.split()) <= 400 and d.links for d in [*sample_documents(ESSAYS, "pool"), *practice]
    )
    assert all(POOL.without(document.document) is POOL for document in practice)
