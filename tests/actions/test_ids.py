"""Things are chosen by id, and deleting one ends its jobs."""

import time

import pytest

from atc_core.actions import auditing, editing, evaluating, model_catalog, projects
from atc_core.actions.exporting import export, export_everybody
from atc_core.actions.importing import delete_documents, import_documents
from atc_core.actions.model_catalog import ModelEntry
from atc_core.actions.suggest import batches
from atc_core.actions.suggest.suggester import Suggester
from atc_core.actions.team import managing
from atc_core.formats import FORMATS
from atc_core.models.finetuned.manifest import MANIFEST_FILE
from atc_core.support.errors import UnknownProject
from tests.helpers.making import ESSAYS, join, unzipped
from tests.helpers.stand_in_server import StandInServer
from tests.helpers.working import NAMESAKES, QUICK, add, entries, finish, finished, remote


def test_an_unknown_project_is_an_error_and_a_deleted_one_takes_no_documents(context, home):
    other = projects.create_project(context, "Other", ESSAYS)
    projects.delete_project(other)
    for act in (
        lambda: projects.open_project(home, other.project.id),
        lambda: import_documents(other, NAMESAKES, "check"),
        lambda: projects.delete_project(other),
    ):
        with pytest.raises(UnknownProject):
            act()
    assert len(entries(context, "all")) == 4


def test_a_document_has_one_name_in_every_export(home, cheap_hashes, atc, tmp_path):
    manager, first, second = (join(home, name) for name in ("manager", "first", "second"))
    import_documents(manager, NAMESAKES, "check")
    for context, ids in ((first, [5, 6]), (second, [6])):
        for document_id in ids:
            finish(context, context.find(document_id))
    exports = unzipped(export_everybody(manager, FORMATS["brat"]))
    both, one = (unzipped(content) for content in exports.values())
    assert b"First" in both["essay.txt"] and set(one) == {"essay (2).txt", "essay (2).ann"}
    assert one["essay (2).txt"] == both["essay (2).txt"]
    for name, content in exports.items():
        (tmp_path / name).write_bytes(content)
    status, output, _ = atc("agreement", *(tmp_path / name for name in exports))
    assert status == 0 and "cover 1 document" in output


def wait_for_requests(server, count):
    while len(server.requests) < count:
        time.sleep(0.01)


def test_a_job_is_still_found_after_its_project_is_renamed(context, home):
    with StandInServer(latency=0.2) as server:
        started = [batches.start_batch(remote(context, server, n=1)), auditing.start_audit(context)]
        projects.rename_project(context, "Renamed")
        renamed = projects.open_project(home)
        assert [batches.find_batch(remote(renamed, server)), auditing.find_audit(renamed)] == started
        assert not finished(started[0]).error


@pytest.mark.parametrize("job", ["batch", "evaluation"])
@pytest.mark.parametrize("deleted", ["project", "model", "account"])
def test_no_request_follows_a_deletion(home, cheap_hashes, deleted, job):
    boss, context = join(home, "boss"), join(home, "manager", "manager")
    with StandInServer(latency=0.3) as server:
        suggester = remote(context, server, n=1)
        model_catalog.add(context, model := ModelEntry("model", "openai:stand-in", server.url))
        context.save_settings(suggester.settings)
        if job == "batch":
            running = batches.start_batch(suggester)
        else:
            experiment = evaluating.experiment_on(context, False, False, {})
            running = evaluating.start_evaluation(context, experiment, [suggester.settings])
        wait_for_requests(server, 1)
        {
            "project": lambda: projects.delete_project(boss),
            "model": lambda: model_catalog.remove(boss, model),
            "account": lambda: managing.reset_password(boss, context.person.id, close=True),
        }[deleted]()
        sent = len(server.requests)
        assert f"the {deleted} was" in finished(running).error
        time.sleep(0.4)
        assert len(server.requests) == sent
    assert deleted != "model" or context.settings().model == "builtin"


def test_a_batch_passes_over_documents_that_are_deleted_meanwhile(context):
    with StandInServer(latency=0.3) as server:
        job = batches.start_batch(remote(context, server, n=1))
        wait_for_requests(server, 1)
        delete_documents(context, [1, 2])
        progress = finished(job).value
    assert (job.error, progress.done, progress.failures, len(server.requests)) == ("", 2, (), 3)


def test_one_model_at_two_paths_of_a_host_has_two_titles():
    titles = {
        ModelEntry("model", "openai:m", f"http://127.0.0.1:9/{path}v1").title for path in ("", "a/", "b/")
    }
    assert len(titles) == 3


def test_a_trained_folder_is_taken_as_such(tmp_path):
    (tmp_path / MANIFEST_FILE).touch()
    assert model_catalog.local_choice("model", f'"{tmp_path}" ').name == str(tmp_path)
    assert model_catalog.local_choice("model", "owner/name").name == "hf:owner/name"


def test_only_a_document_of_this_project_is_exported_or_opened(context):
    opened, other = add(context), projects.create_project(context, "Other", ESSAYS)
    assert not unzipped(export(Suggester(other, QUICK), [opened.id], FORMATS["brat"]))
    assert editing.find_position(other, opened.id).current.stored.practice
