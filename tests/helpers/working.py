"""Short steps of work in a workspace."""

from atc_core.actions import editing
from atc_core.actions.exporting import export
from atc_core.actions.importing import import_documents
from atc_core.actions.suggest.suggester import Suggester
from atc_core.documents.settings import RunSettings
from atc_core.formats import FORMATS
from atc_core.workspace import listing
from tests.helpers.making import BENCH_LINKS, BENCHES, annotated, decision, unzipped

QUICK = RunSettings(model="few-shot", selector="random")
KEY = "typed-secret-key"
NAMESAKES = [annotated(BENCHES.replace("Waiting", word), name="essay") for word in ("First", "Second")]


def add(context, purpose="check", document=None):
    import_documents(context, [document or annotated(links=BENCH_LINKS)], purpose)
    return editing.find_position(context).current


def finish(context, opened):
    shown = {component.id: component.label for component in opened.stored.imported.components}
    assert not editing.record(context, [decision(opened.id, "accept", labels=shown)])


def entries(context, filter_="queue"):
    with context.workspace.reading() as db:
        return listing.entries(db, context.scope, filter_)


def outcome(job):
    assert job.done.wait(180) and not job.error
    return job.value


def remote(context, server, **settings):
    given = {"model": "openai:stand-in", "server": server.url, "selector": "length"} | settings
    return Suggester(context, RunSettings(**given), {server.url: KEY})


def finished(job):
    assert job.done.wait(30)
    return job


def standoff(context):
    return unzipped(export(Suggester(context, QUICK), [5], FORMATS["brat"])).get("benches.ann")


def edit(context, kind, **payload):
    assert not editing.record(context, [decision(5, kind, **payload)])


def tallied(votes):
    """The suggestions for labels, by questions that name spans."""
    return votes.result.by_question if votes.result else {}
