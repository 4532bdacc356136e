"""What is shown is current, or says that it is not."""

import json
import os
import signal
import time
from dataclasses import replace

import pytest

from atc_core.actions import editing, evaluating, pooling
from atc_core.actions.exporting import count_outdated, export
from atc_core.actions.importing import delete_documents, import_documents
from atc_core.actions.suggest import batches, chores
from atc_core.actions.suggest.inspecting import inspect
from atc_core.actions.suggest.suggester import Suggester
from atc_core.documents.settings import RunSettings
from atc_core.evaluation import tables
from atc_core.evaluation.intervals import compare
from atc_core.formats import FORMATS
from atc_core.pipeline.samples import sample_documents
from atc_core.support.errors import AtcError
from tests.helpers.making import BENCHES, ESSAYS, annotated, decision
from tests.helpers.stand_in_server import Reply, StandInServer
from tests.helpers.working import QUICK, add, entries, finish, finished, outcome, remote, tallied

ESSAYS_OF_THE_POOL = sample_documents(ESSAYS, "pool")
PASTE = RunSettings(model="paste", selector="length", k=2, n=2)
REPLY = '{"AC1": "MajorClaim", "AC2": "Claim", "AC3": "Premise", "AC4": "MajorClaim"}'


def has_votes_in_export(suggester, document_id):
    return any(
        "votes" in c for c in json.loads(export(suggester, [document_id], FORMATS["jsonl"]))["components"]
    )


def doubts(suggester):
    suggester.update_doubts()
    return [entry.doubt is not None for entry in entries(suggester.context)]


def test_a_change_of_the_pool_outdates_votes_in_batches_the_order_and_exports(context):
    suggester = Suggester(context, QUICK)
    outcome(batches.start_batch(suggester))
    assert (
        all(doubts(suggester)) and has_votes_in_export(suggester, 1) and not batches.plan_batch(suggester)[0]
    )
    assert not any(doubts(Suggester(context, RunSettings()))) and all(doubts(suggester))
    import_documents(context, [annotated()], "pool")
    assert not any(doubts(suggester)) and not has_votes_in_export(suggester, 1)
    assert batches.plan_batch(suggester)[0] == count_outdated(suggester, entries(context)) == 4
    outcome(batches.start_batch(suggester))
    assert all(doubts(suggester)) and has_votes_in_export(suggester, 1)


def test_an_empty_pool_leaves_no_votes(context):
    suggester, opened = Suggester(context, QUICK), context.find(1)
    assert tallied(suggester.votes(opened, being_read=True, wait=30))
    pooling.use_samples(context, False)
    assert not tallied(suggester.votes(opened, being_read=True, wait=30))


def test_an_llm_s_outdated_votes_say_so_and_can_be_asked_for_again(context):
    with StandInServer() as server:
        suggester, opened = remote(context, server, n=1), context.find(1)
        finished(suggester.start(opened))
        finish(context, context.find(2))
        assert not suggester.votes(opened, being_read=False).outdated
        pooling.use_samples(context, False)
        votes = suggester.votes(opened, being_read=True, wait=1)
        assert votes.outdated and tallied(votes) and len(server.requests) == 1
        finished(suggester.start(opened))
        assert not suggester.votes(opened, being_read=True).outdated and len(server.requests) == 2


@pytest.fixture
def pasting(context):
    """The suggester, the document and its first prompt, with the first of two replies pasted."""
    pooling.use_samples(context, False)
    import_documents(context, ESSAYS_OF_THE_POOL[:4], "pool")
    suggester, opened = Suggester(context, PASTE), add(context)
    prompt = suggester.votes(opened, being_read=True, wait=30).result.ballots[0].exchanges[0].prompt
    suggester.paste_reply(opened, 1, prompt, 0, REPLY)
    return suggester, opened, prompt


def test_prompts_still_to_be_pasted_hold_no_deleted_essay(context, pasting):
    suggester, opened, prompt = pasting
    import_documents(context, ESSAYS_OF_THE_POOL[4:5], "pool")
    kept = suggester.votes(opened, being_read=True, wait=30)
    assert tallied(kept) and kept.outdated
    delete_documents(context, [entry.id for entry in entries(context, "pool")])
    result = suggester.votes(opened, being_read=True, wait=30).result
    assert "<example" in prompt and not any("<example" in b.exchanges[0].prompt for b in result.ballots)
    with pytest.raises(AtcError, match="changed"):
        suggester.paste_reply(opened, 1, prompt, 0, REPLY)


def test_the_prompt_tab_shows_what_was_sent_after_a_component_is_deleted(context, pasting):
    suggester, opened, prompt = pasting
    editing.record(context, [decision(opened.id, "delete", component="T2")])
    opened = context.find(opened.id)
    votes = suggester.votes(opened, being_read=True, wait=30)
    inspection = outcome(inspect(suggester, opened, votes.result))
    assert (inspection.exchanges[0][0].prompt, inspection.exchanges[0][0].reply) == (prompt, REPLY)
    assert [c.label for c in opened.draft.shown(votes.advice(opened.draft).suggestions)] == [
        "MajorClaim",
        "Premise",
        "MajorClaim",
    ]


def test_an_incomplete_evaluation_is_marked_and_compared_with_nothing(context):
    def evaluated(settings):
        experiment = evaluating.experiment_on(context, False, False, {})
        [key] = outcome(evaluating.start_evaluation(context, experiment, [settings]))
        return evaluating.stored_evaluations(context).find(key)

    with StandInServer() as server:
        server.respond = lambda _: Reply.error(400) if len(server.requests) > 2 else None
        broken = evaluated(settings := remote(context, server, n=1).settings)
        rows = list(evaluating.stored_evaluations(context).rows().values())
        assert b"INCOMPLETE" in tables.as_csv(rows) and "INCOMPLETE" in tables.as_markdown(rows)
        with pytest.raises(AtcError, match="INCOMPLETE"):
            compare(evaluated(QUICK), broken)
        server.respond = lambda _: None
        assert not evaluated(settings).incomplete


def wait_for_chores(context):
    for job in chores.running(context):
        assert job.done.wait(60)


def test_a_refit_whose_worker_is_killed_is_reported_and_can_be_retried(context):
    from multiprocessing import active_children

    suggester, opened = Suggester(context, RunSettings(seed=13)), add(context)
    assert tallied(suggester.votes(context.find(1), being_read=False, wait=120))
    finish(context, opened)
    suggester.votes(context.find(1), being_read=True)
    while chores.running(context):
        for worker in active_children():
            os.kill(worker.pid, signal.SIGKILL)
        time.sleep(0.05)
    suggester.votes(context.find(1), being_read=True)
    [failure] = chores.failures(context)
    assert failure.startswith("Learning from the documents that you finished failed.")
    chores.retry(context)
    suggester.votes(context.find(1), being_read=True)
    wait_for_chores(context)
    version = pooling.current_pool(context).version
    assert not chores.failures(context) and suggester._refitter.ready_pool(version).version == version


@pytest.mark.parametrize("settings", [RunSettings(), QUICK], ids=["builtin", "few-shot"])
def test_a_pool_with_one_label_suggests_nothing_until_it_has_another(context, settings):
    pooling.use_samples(context, False)
    premises = [
        replace(
            essay,
            standoff=None,
            links=(),
            components=tuple(replace(c, label="Premise") for c in essay.components),
        )
        for essay in ESSAYS_OF_THE_POOL[:3]
    ]
    import_documents(context, premises, "pool")
    suggester, opened = Suggester(context, settings), add(context)
    votes = suggester.votes(opened, being_read=False, wait=60)
    assert not tallied(votes) and "every component is Premise" in votes.error + str(
        votes.result and votes.result.reasons
    )
    finish(context, add(context, document=annotated(BENCHES.replace("Waiting", "Standing"), name="twin")))
    assert tallied(suggester.votes(opened, being_read=False, wait=60))
