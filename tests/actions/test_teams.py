import threading
import time
from collections import Counter
from dataclasses import replace

import pytest

from atc_core.actions import (
    auditing,
    blindness,
    editing,
    evaluating,
    importing,
    model_catalog,
    pooling,
    projects,
    training,
)
from atc_core.actions.context import GUEST
from atc_core.actions.exporting import export, export_everybody
from atc_core.actions.learn.teaching import project_corpus
from atc_core.actions.model_catalog import ModelEntry
from atc_core.actions.suggest import batches
from atc_core.actions.suggest.suggester import Suggester
from atc_core.actions.team import managing, signing_in
from atc_core.documents.settings import RunSettings
from atc_core.formats import FORMATS
from atc_core.models.finetuned.manifest import TrainingOptions
from atc_core.models.turns import FairQueue
from atc_core.support.errors import AtcError, NotAllowed, SignedOut
from atc_core.workspace.database import Workspace
from atc_core.workspace.projects import ADJUDICATED
from tests.helpers.making import BENCH_LINKS, ESSAYS, PASSWORD, annotated, decision, join, unzipped
from tests.helpers.stand_in_server import StandInServer
from tests.helpers.working import QUICK, add, edit, entries, finish, outcome, standoff

pytestmark = pytest.mark.usefixtures("cheap_hashes")
both = pytest.mark.usefixtures("either_database")


@pytest.fixture
def people(home):
    """A manager, two annotators, and one document with the id 5."""
    contexts = [join(home, name) for name in ("manager", "first", "second")]
    assert add(contexts[0]).id == 5
    return contexts


def in_pool(context):
    return [
        example.labels for example in pooling.current_pool(context).pool.examples if example.name == "benches"
    ]


@pytest.mark.parametrize(
    ("address", "headers", "exposed"),
    [
        ("127.0.0.1", {"Host": "localhost:8501"}, False),
        ("localhost", {"Host": "[::1]:8501"}, False),
        (None, {"Host": "localhost"}, True),
        ("0.0.0.0", {"Host": "127.0.0.1"}, True),
        ("127.0.0.1", {"Host": "localhost.example.org"}, True),
        ("127.0.0.1", {"Host": "[broken"}, True),
        ("127.0.0.1", {"Host": ""}, True),
        *(
            ("127.0.0.1", {"Host": "localhost", name: "127.0.0.1"}, True)
            for name in ("X-Forwarded-For", "forwarded", "X-Real-Ip")
        ),
    ],
)
def test_when_a_request_needs_sign_in(address, headers, exposed):
    assert signing_in.is_exposed(address, headers) == exposed


@both
def test_the_first_account_takes_over_the_work_and_ends_working_alone(context, home):
    opened = add(context)
    finish(context, opened)
    assert signing_in.identify(context.workspace, "", exposed=True) is None
    manager = join(home, "manager")
    assert (
        manager.is_manager
        and manager.find(opened.id).draft.finished
        and managing.settlement(manager).settled == 1
    )
    assert signing_in.identify(context.workspace, "", exposed=False) is None
    with pytest.raises(SignedOut):
        editing.record(context, [decision(opened.id, "undo")])


@both
def test_wrong_passwords_slow_down_and_a_closed_account_is_signed_out(people, home, monkeypatch):
    manager, first, _ = people
    for name in ("FIRST ", "nobody"):
        for expected in ["do not match"] * 3 + ["Too many"]:
            with pytest.raises(AtcError, match=expected):
                signing_in.sign_in(first.workspace, name, "wrong")
    with pytest.raises(AtcError, match="Too many"):
        signing_in.sign_in(first.workspace, "first", PASSWORD)
    later = time.time() + 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert signing_in.sign_in(first.workspace, "first", PASSWORD)
    managing.reset_password(manager, first.person.id, close=True)
    with pytest.raises(SignedOut):
        editing.find_position(first)
    with pytest.raises(AtcError, match="do not match"):
        signing_in.sign_in(first.workspace, "first", PASSWORD)
    stored = b"".join(file.read_bytes() for file in home.glob("workspace*"))
    assert PASSWORD.encode() not in stored and manager.person.token.encode() not in stored


REMOTE = ModelEntry("model", "openai:x", "http://127.0.0.1:9/v1")
FOR_MANAGERS = [
    lambda context: importing.import_documents(context, [annotated()], "pool"),
    lambda context: importing.delete_documents(context, [5]),
    lambda context: pooling.use_samples(context, False),
    lambda context: projects.create_project(context, "new", ESSAYS),
    lambda context: projects.rename_project(context, "new"),
    projects.delete_project,
    auditing.start_audit,
    evaluating.stored_evaluations,
    lambda context: evaluating.start_evaluation(context, None, []),
    lambda context: training.start_training(context, "new", TrainingOptions()),
    lambda context: training.training_set(context, TrainingOptions(method="lora")),
    lambda context: model_catalog.add(context, REMOTE),
    lambda context: model_catalog.remove(context, REMOTE),
    lambda context: model_catalog.try_out(context, REMOTE, {}, None),
    lambda context: batches.start_batch(Suggester(context, REMOTE.applied_to(QUICK))),
    lambda context: model_catalog.check_allowed(context, RunSettings(model="gguf:/own/path.gguf")),
    lambda context: model_catalog.check_allowed(context, RunSettings(embedder="openai:x")),
    lambda context: context.of("me"),
    lambda context: context.of(ADJUDICATED),
    lambda context: editing.record(replace(context, annotator=ADJUDICATED), []),
    lambda context: export(Suggester(replace(context, annotator="me"), QUICK), [5], FORMATS["brat"]),
    lambda context: export_everybody(context, FORMATS["brat"]),
    managing.progress,
    managing.settlement,
    managing.finished_versions,
    managing.withdraw_unstarted,
    managing.count_unstarted,
    auditing.stored_report,
    lambda context: managing.assign(context, ["me"], 1, 0),
    lambda context: managing.invite(context, ["new"], "manager"),
    lambda context: managing.reset_password(context, "me"),
    lambda context: managing.welcome_guests(context, True),
]
FOR_ANNOTATORS = [
    editing.find_position,
    lambda context: editing.record(context, [decision(5, "undo")]),
    lambda context: editing.open_document(context, 5),
    lambda context: context.save_settings(QUICK),
    lambda context: context.save_preferences(context.preferences()),
    standoff,
    projects.all_projects,
]


@both
def test_each_action_asks_for_its_role(people):
    manager, annotator, leaver = people
    managing.welcome_guests(manager, True)
    signing_in.sign_out(leaver)
    guest = replace(annotator, person=GUEST, annotator=GUEST.id)
    pretender = replace(annotator, person=replace(annotator.person, role="manager"))
    refused = [(context, action) for context in (annotator, guest, leaver) for action in FOR_MANAGERS]
    refused += [
        (context, action) for context in (guest, leaver) for action in (*FOR_ANNOTATORS, project_corpus)
    ]
    refused += [(pretender, FOR_MANAGERS[1]), (manager.of(annotator.person.id), FOR_ANNOTATORS[1])]
    for context, action in refused:
        with pytest.raises(NotAllowed):
            action(context)
    for action in FOR_ANNOTATORS:
        action(annotator)


def test_annotators_reach_a_remote_model_only_while_it_is_shared(people):
    manager, annotator, _ = people
    with StandInServer() as server:
        model = replace(REMOTE, server=server.url)
        suggester = Suggester(annotator, model.applied_to(QUICK))
        for shared, requests in ((False, 0), (True, 5)):
            model_catalog.add(manager, replace(model, shared=shared))
            job = suggester.start(annotator.find(5))
            assert job.done.wait(30) and (len(server.requests), "not open to you" in job.error) == (
                requests,
                not shared,
            )
    assert model.name not in [
        choice.name for choice in model_catalog.choices(replace(annotator, person=GUEST), "model")
    ]


@both
def test_assignments_are_even_and_hide_the_other_documents(people, home):
    manager, *annotators = *people, join(home, "third")
    importing.import_documents(manager, [annotated(name=str(number)) for number in range(8)], "check")
    assert managing.assign(manager, [context.person.id for context in annotators], 2, 1 / 3) == 9
    own = [[entry.id for entry in entries(context)] for context in annotators]
    assert [len(ids) for ids in own] == [6, 6, 6] and set(
        Counter(i for ids in own for i in ids).values()
    ) == {2}
    blind = Counter(
        i
        for context, ids in zip(annotators, own, strict=True)
        for i in ids
        if blindness.admit(context, [context.find(i)], {})[0].hidden
    )
    assert list(blind.values()) == [2, 2, 2]
    foreign = next(i for i in own[1] if i not in own[0])
    assert not editing.open_document(annotators[0], foreign)
    assert editing.record(annotators[0], [decision(foreign, "skip")])
    assert not unzipped(export(Suggester(annotators[0], QUICK), [foreign], FORMATS["brat"]))


@both
def test_a_disagreement_is_neither_exported_nor_pooled_until_it_is_settled(people):
    manager, first, second = people
    adjudicated, original = manager.of(ADJUDICATED), standoff(first)
    managing.assign(manager, [first.person.id, second.person.id], 2, 0)
    finish(first, first.find(5))
    assert managing.settlement(manager) == managing.Settlement(0, 0, 1, 0) and not standoff(adjudicated)
    assert in_pool(first) and not in_pool(second) and not in_pool(manager)
    edit(second, "label", component="T1", label="Claim")
    edit(second, "nudge", component="T3", edge="end", step=-1)
    edit(second, "attribute", component="T2", name="Stance", value="Against")
    finish(second, second.find(5))
    assert standoff(first) == original
    assert managing.settlement(manager) == managing.Settlement(0, 1, 0, 0)
    assert not standoff(adjudicated) and not any(map(in_pool, people))

    draft = adjudicated.find(5).draft
    major, claim, shorter, longer, agreed = (draft.keys_by_id[c.id] for c in draft.shown({}))
    assert draft.decided == {claim, agreed}
    edit(adjudicated, "delete", component=shorter)
    for key, label in ((major, "MajorClaim"), (longer, "Premise")):
        assert not standoff(adjudicated)
        edit(adjudicated, "label", component=key, label=label)
    assert not standoff(adjudicated)
    edit(adjudicated, "attribute", component=claim, name="Stance", value="For")
    settled = adjudicated.find(5).draft.as_decided()
    assert [(c.span, c.label) for c in settled.components] == [
        (c.span, c.label) for c in annotated().components
    ]
    assert len(settled.links) == 2 and standoff(adjudicated)
    assert [in_pool(context) for context in people] == [[annotated().as_example().labels]] * 3
    assert len(unzipped(export_everybody(manager, FORMATS["jsonl"]))) == 2

    edit(first, "label", component="T4", label="Claim")
    assert not standoff(adjudicated) and not any(map(in_pool, people))


@both
def test_a_document_that_all_agree_on_comes_out_as_it_went_in(people):
    manager, *annotators = people
    for context in annotators:
        finish(context, context.find(5))
    assert standoff(manager.of(ADJUDICATED)).decode() == annotated(links=BENCH_LINKS).standoff


@both
def test_two_tabs_and_many_people_at_once_lose_nothing(people):
    def work(context, tab):
        for number in range(10):
            sent = decision(5, "label", component="T3", label="Claim").model_copy(
                update={"client": tab, "sequence": number}
            )
            for _ in range(2):
                editing.record(context, [sent])

    tabs = [(context, f"{context.person.name} {tab}") for context in people for tab in "ab"]
    threads = [threading.Thread(target=work, args=tab) for tab in tabs]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    for context, tab in tabs:
        saved = context.find(5).decisions
        assert len(saved) == 20 and [each.sequence for each in saved if each.client == tab] == list(range(10))


def test_two_processes_ask_a_paid_model_once(postgres, monkeypatch, home):
    monkeypatch.setenv("ATC_DATABASE_URL", url := postgres.new_database())
    context = projects.open_project(home)
    opened = add(context)
    with StandInServer(latency=0.5) as server:
        settings = replace(REMOTE, server=server.url).applied_to(QUICK)
        jobs = [
            Suggester(each, settings).start(opened)
            for each in (context, replace(context, workspace=Workspace(home, url)))
        ]
        assert outcome(jobs[0]) == outcome(jobs[1]) and len(server.requests) == 5


def test_a_wrong_database_address_shows_no_password(home):
    for url in ("postgresql://atc:secret@127.0.0.1:9/atc", "secret"):
        with pytest.raises(AtcError) as refused:
            Workspace(home, url)
        assert "secret" not in str(refused.value)


def test_one_persons_backlog_does_not_stall_another():
    queue, served, cancel = FairQueue(), [], threading.Event()

    def take(owner):
        with queue.turn(owner, cancel):
            served.append(owner)

    with queue.turn("batch", cancel):
        threads = [
            threading.Thread(target=take, args=[owner]) for owner in ("batch", "batch", "batch", "reader")
        ]
        for number, thread in enumerate(threads, 1):
            thread.start()
            while len(queue._waiting) < number:
                time.sleep(0.001)
    for thread in threads:
        thread.join()
    assert served == ["reader", "batch", "batch", "batch"]


def test_a_backup_made_while_people_write_exports_the_same(people, atc, tmp_path):
    manager, first, second = people
    edit(first, "label", component="T3", label="Claim")
    done = threading.Event()

    def write():
        while not done.is_set():
            edit(second, "skip")

    (writer := threading.Thread(target=write)).start()
    status = atc("backup", "--out", tmp_path / "copy")[0]
    done.set()
    writer.join()
    restored = projects.open_project(tmp_path / "copy", person=first.person)
    assert status == 0 and standoff(restored) == standoff(first) != standoff(manager)
    assert "in use" in atc("backup", "--out", tmp_path / "copy")[2]


def test_a_restored_backup_finds_the_models_that_were_trained_in_it(context, home, atc, tmp_path):
    (trained := home / "models" / "mine").mkdir(parents=True)
    for folder in (trained, tmp_path / "elsewhere" / "mine"):
        model_catalog.add(context, ModelEntry("model", str(folder)))
    context.save_settings(RunSettings(model=str(trained)))
    atc("backup", "--out", tmp_path / "copy")
    trained.rmdir()
    restored, copied = projects.open_project(tmp_path / "copy"), str(tmp_path / "copy" / "models" / "mine")
    assert restored.settings().model == copied
    model_catalog.remove(restored, ModelEntry("model", copied))
    assert model_catalog.added(restored) == [ModelEntry("model", str(tmp_path / "elsewhere" / "mine"))]


def test_accounts_on_the_command_line(atc, context):
    password = atc("account", "add", "Zoë")[1].strip()
    assert signing_in.sign_in(context.workspace, "zoe\u0308", password)
    assert "already" in atc("account", "add", "ZOË")[2]
    atc("account", "add", "other")
    atc("account", "close", "other")
    assert atc("account", "list")[1] == "other\tclosed\nZoë\tmanager\n"
