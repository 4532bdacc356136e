"""What is shown is current, or says that it is not."""

import json
import os
import signal
import time
from dataclasses import replace

import pytest

from atc_core.actions import batches, chores, editing, evaluating, pooling
from atc_core.actions.exporting import count_outdated, export
from atc_core.actions.importing import delete_documents, import_documents
from atc_core.actions.inspecting import inspect
from atc_core.actions.samples import sample_documents
from atc_core.actions.suggesting import Suggester
from atc_core.documents.settings import RunSettings
from atc_core.errors import AtcError
from atc_core.evaluation import tables
from atc_core.evaluation.intervals import compare
from atc_core.formats import FORMATS
from tests.making import BENCHES, ESSAYS, annotated, decision
from tests.stand_in_server import Reply, StandInServer
from tests.test_remote_use import finished, remote
from tests.test_workbench import entries, outcome
from tests.test_workspace import QUICK, add, finish

ESSAYS_OF_THE_POOL = sample_documents(ESSAYS, "pool")
PASTE = RunSettings(model="paste", selector="length", k=2, n=2)
REPLY = '{"AC1": "MajorClaim", "AC2": "Claim", "AC3": "Premise", "AC4": "MajorClaim"}'


def has_votes_in_export(suggester, document_id):
    return any(
        "votes" in c for c in json.loads(export(suggester, [document_id], FORMATS["jsonl"]))["components"]
    )


def doubts(suggester):
    suggester.update_doubts()
    return [entry.doubt is not None for entry in entries(suggester.desk)]


def test_a_change_of_the_pool_outdates_votes_in_batches_the_order_and_exports(desk):
    suggester = Suggester(desk, QUICK)
    outcome(batches.start_batch(suggester))
    assert (
        all(doubts(suggester)) and has_votes_in_export(suggester, 1) and not batches.plan_batch(suggester)[0]
    )
    assert not any(doubts(Suggester(desk, RunSettings()))) and all(doubts(suggester))
    import_documents(desk, [annotated()], "pool")
    assert not any(doubts(suggester)) and not has_votes_in_export(suggester, 1)
    assert batches.plan_batch(suggester)[0] == count_outdated(suggester, entries(desk)) == 4
    outcome(batches.start_batch(suggester))
    assert all(doubts(suggester)) and has_votes_in_export(suggester, 1)


def test_an_empty_pool_leaves_no_votes(desk):
    suggester, work = Suggester(desk, QUICK), desk.find(1)
    assert suggester.votes(work, being_read=True, wait=30).suggestions
    pooling.use_samples(desk, False)
    assert not suggester.votes(work, being_read=True, wait=30).suggestions


def test_an_llm_s_outdated_votes_say_so_and_can_be_asked_for_again(desk):
    with StandInServer() as server:
        suggester, work = remote(desk, server, n=1), desk.find(1)
        finished(suggester.start(work))
        finish(desk, desk.find(2))
        assert not suggester.votes(work, being_read=False).outdated
        pooling.use_samples(desk, False)
        votes = suggester.votes(work, being_read=True, wait=1)
        assert votes.outdated and votes.suggestions and len(server.requests) == 1
        finished(suggester.start(work))
        assert not suggester.votes(work, being_read=True).outdated and len(server.requests) == 2


@pytest.fixture
def pasting(desk):
    """The suggester, the document and its first prompt, with the first of two replies pasted."""
    pooling.use_samples(desk, False)
    import_documents(desk, ESSAYS_OF_THE_POOL[:4], "pool")
    suggester, work = Suggester(desk, PASTE), add(desk)
    prompt = suggester.votes(work, being_read=True, wait=30).result.ballots[0].exchanges[0].prompt
    suggester.paste_reply(work, 1, prompt, 0, REPLY)
    return suggester, work, prompt


def test_prompts_still_to_be_pasted_hold_no_deleted_essay(desk, pasting):
    suggester, work, prompt = pasting
    import_documents(desk, ESSAYS_OF_THE_POOL[4:5], "pool")
    kept = suggester.votes(work, being_read=True, wait=30)
    assert kept.suggestions and kept.outdated
    delete_documents(desk, [entry.id for entry in entries(desk, "pool")])
    result = suggester.votes(work, being_read=True, wait=30).result
    assert "<example" in prompt and not any("<example" in b.exchanges[0].prompt for b in result.ballots)
    with pytest.raises(AtcError, match="changed"):
        suggester.paste_reply(work, 1, prompt, 0, REPLY)


def test_the_prompt_tab_shows_what_was_sent_after_a_component_is_deleted(desk, pasting):
    suggester, work, prompt = pasting
    editing.record(desk, [decision(work.id, "delete", component="T2")])
    work = desk.find(work.id)
    votes = suggester.votes(work, being_read=True, wait=30)
    inspection = outcome(inspect(suggester, work, votes.result))
    assert (inspection.exchanges[0][0].prompt, inspection.exchanges[0][0].reply) == (prompt, REPLY)
    assert [c.label for c in work.draft.shown(votes.suggestions)] == ["MajorClaim", "Premise", "MajorClaim"]


def test_an_incomplete_evaluation_is_marked_and_compared_with_nothing(desk):
    def evaluated(settings):
        experiment = evaluating.experiment_on(desk, False, False, {})
        [key] = outcome(evaluating.start_evaluation(desk, experiment, [settings]))
        return evaluating.stored_evaluations(desk).find(key)

    with StandInServer() as server:
        server.respond = lambda _: Reply.error(400) if len(server.requests) > 2 else None
        broken = evaluated(settings := remote(desk, server, n=1).settings)
        rows = list(evaluating.stored_evaluations(desk).rows().values())
        assert b"INCOMPLETE" in tables.as_csv(rows) and "INCOMPLETE" in tables.as_markdown(rows)
        with pytest.raises(AtcError, match="INCOMPLETE"):
            compare(evaluated(QUICK), broken)
        server.respond = lambda _: None
        assert not evaluated(settings).incomplete


def wait_for_chores(desk):
    for job in chores.running(desk):
        assert job.done.wait(60)


def test_a_refit_whose_worker_is_killed_is_reported_and_can_be_retried(desk):
    from multiprocessing import active_children

    suggester, work = Suggester(desk, RunSettings(seed=13)), add(desk)
    assert suggester.votes(desk.find(1), being_read=False, wait=120).suggestions
    finish(desk, work)
    suggester.votes(desk.find(1), being_read=True)
    while chores.running(desk):
        for worker in active_children():
            os.kill(worker.pid, signal.SIGKILL)
        time.sleep(0.05)
    suggester.votes(desk.find(1), being_read=True)
    [failure] = chores.failures(desk)
    assert failure.startswith("Learning from the documents that you finished failed.")
    chores.retry(desk)
    suggester.votes(desk.find(1), being_read=True)
    wait_for_chores(desk)
    version = pooling.current_pool(desk).version
    assert not chores.failures(desk) and suggester._learner.ready_pool(version).version == version


@pytest.mark.parametrize("settings", [RunSettings(), QUICK], ids=["builtin", "few-shot"])
def test_a_pool_with_one_label_suggests_nothing_until_it_has_another(desk, settings):
    pooling.use_samples(desk, False)
    premises = [
        replace(
            essay,
            standoff=None,
            links=(),
            components=tuple(replace(c, label="Premise") for c in essay.components),
        )
        for essay in ESSAYS_OF_THE_POOL[:3]
    ]
    import_documents(desk, premises, "pool")
    suggester, work = Suggester(desk, settings), add(desk)
    votes = suggester.votes(work, being_read=False, wait=60)
    assert not votes.suggestions and "every component is Premise" in votes.error + str(
        votes.result and votes.result.reasons
    )
    finish(desk, add(desk, document=annotated(BENCHES.replace("Waiting", "Standing"), name="twin")))
    assert suggester.votes(work, being_read=False, wait=60).suggestions
