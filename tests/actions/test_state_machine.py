"""Random work by a team in two projects, checked after each step against the test's own record of it.

ATC_MACHINE_RUNS sets how many runs there are, for a longer search than the suite has time for.
"""

import json
import os
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pytest
import sqlalchemy as sa
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from atc_core.actions import blindness, editing, importing, projects
from atc_core.actions.exporting import export
from atc_core.actions.suggest.suggester import Suggester, VotingStatus
from atc_core.actions.team import managing, signing_in
from atc_core.documents.annotations import Attribute, Relation
from atc_core.documents.editing.decisions import in_force
from atc_core.documents.links import broken_rule
from atc_core.formats import FORMATS
from atc_core.support.errors import AtcError, UnknownProject
from atc_core.ui.editor.views import document_data
from atc_core.workspace import tables
from atc_core.workspace.projects import ADJUDICATED, Preferences
from tests.helpers.making import BENCH_LINKS, BENCHES, ESSAYS, annotated, decision, join
from tests.helpers.working import QUICK, entries

# Two texts under one name. Their components stand at the same offsets.
TEXTS = [annotated(BENCHES.replace("Waiting", word), BENCH_LINKS, "essay") for word in ("Sitting", "Walking")]
# An edit moves an edge only inwards, so each span stays in the place of one imported component.
PLACES = [component.span for component in TEXTS[0].components]
NAMES = ("manager", "first", "second")

# Mostly the first, so that several people meet on one document.
a_project, a_document = st.sampled_from([0, 0, 0, 1]), st.sampled_from([0, 0, 0, 1])
a_person, an_annotator = st.sampled_from(NAMES), st.sampled_from(NAMES[1:])
an_index = st.integers(0, 5)
an_edit = st.one_of(
    st.builds(dict, kind=st.just("label"), label=st.sampled_from(ESSAYS.names)),
    st.builds(
        dict,
        kind=st.just("attribute"),
        name=st.just("Stance"),
        value=st.sampled_from(["For", "Against", None]),
    ),
    st.builds(
        dict, kind=st.just("relation"), target=an_index, type=st.sampled_from(["supports", "attacks", None])
    ),
    st.just({"kind": "nudge", "edge": "end", "step": -1}),
    st.just({"kind": "delete"}),
)


def place_of(offset):
    return next(number for number, span in enumerate(PLACES) if span.start <= offset < span.end)


def place_of_key(key):
    return place_of(int(key[1:].partition("-")[0]))


def facts_of(version):
    """By place, its span and label; and by places and attribute, the value of each link."""
    place = {component.id: place_of(component.span.start) for component in version.components}
    facts = defaultdict(set)
    for component in version.components:
        facts[place[component.id],].add((component.span, component.label))
    for link in version.links:
        if isinstance(link, Attribute):
            facts[place[link.target], link.name].add(link.value)
        elif isinstance(link, Relation):
            facts[place[link.source], place[link.target]].add(link.type)
    return facts


def ruled_on(edit):
    place = place_of_key(edit.component)
    if edit.kind == "relation":
        return {(place, place_of_key(target)) for target in (edit.target, *edit.instead_of)}
    return {(place, edit.name)} if edit.kind == "attribute" else {(place,)}


class Teamwork(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.home = Path(self.folder.name)
        contexts = {name: join(self.home, name) for name in NAMES}
        self.people = {name: context.person for name, context in contexts.items()}
        self.workspace = contexts["manager"].workspace
        self.projects = [
            contexts["manager"].project.id,
            projects.create_project(contexts["manager"], "B", ESSAYS).project.id,
        ]
        self.closed, self.documents = set(), [[], []]
        # By document and annotator, the decisions that were saved with no refusal.
        self.acknowledged = defaultdict(list)
        # Each is a person, a text and a place whose label reached them.
        self.seen = set()
        self.untouched = None

    def teardown(self):
        self.workspace._engine.dispose()
        self.folder.cleanup()

    def context(self, name, project):
        context = projects.open_project(
            self.home, self.projects[project], self.people.get(name, self.people["manager"])
        )
        return context.of(ADJUDICATED) if name == ADJUDICATED else context

    def rows_of(self, project_id):
        ids = sa.select(tables.documents.c.id).filter_by(project_id=project_id)
        found = {}
        with self.workspace.reading() as db:
            for name, table in tables.metadata.tables.items():
                if "project_id" in table.c or name == "projects":
                    own = table.c.get("project_id", table.c.get("id")) == project_id
                elif "document_id" in table.c:
                    own = table.c.document_id.in_(ids)
                else:
                    continue
                found[name] = sorted(map(repr, db.execute(table.select().where(own))))
        return found

    def working_in(self, project, name="manager"):
        other = self.projects[1 - project]
        self.untouched = other, self.rows_of(other)
        return self.context(name, project)

    def shown(self, name, project, document):
        """Opens a document as the editor does. None if this person cannot."""
        ids = self.documents[project]
        if name in self.closed or not ids:
            return None, None
        context, wanted = self.working_in(project, name), ids[document % len(ids)]
        place = editing.find_position(context, wanted)
        if not place or place.current.id != wanted:
            return None, None
        view = document_data(blindness.admit(context, [place.current], {})[0], VotingStatus(), [], {})
        self.note_seen(context, view)
        return context, view

    def note_seen(self, context, record):
        for component in record["components"]:
            if component["label"] or component.get("offered"):
                self.seen.add((context.person.name, record["text"], place_of(component["fragments"][0][0])))

    def send(self, context, view, kind, **fields):
        sent = decision(view["id"], kind, covered=view["blind"], **fields)
        if editing.record(context, [sent]):
            return
        self.acknowledged[view["id"], context.annotator].append(sent.id)
        assert not editing.record(context, [sent])
        stored = context.find(view["id"]).decisions[-1]
        if kind == "label" and stored.edit.blind:
            [component] = [each for each in view["components"] if each["key"] == fields["component"]]
            assert (
                context.person.name,
                view["text"],
                place_of(component["fragments"][0][0]),
            ) not in self.seen

    @initialize(assigned=st.booleans(), blind=st.sampled_from([0, 1]))
    def begin(self, assigned, blind):
        for project in (0, 1):
            self.import_(project, 0)
        if assigned:
            self.assign(0, ["first", "second"], blind)

    @rule(project=a_project, text=st.integers(0, 1))
    def import_(self, project, text):
        importing.import_documents(context := self.working_in(project), [TEXTS[text]], "check")
        self.documents[project] = [entry.id for entry in entries(context, "all") if not entry.practice]

    @rule(project=a_project, name=st.sampled_from(["A", "B", "Essays"]))
    def rename(self, project, name):
        try:
            projects.rename_project(self.working_in(project), name)
        except AtcError:
            assert self.context("manager", 1 - project).project.name == name

    @rule(project=st.sampled_from([0, 1, 1, 1]), what=st.sampled_from(["project", 0, 1, 1]))
    def delete(self, project, what):
        context, ids = self.working_in(project), self.documents[project]
        if what != "project":
            importing.delete_documents(context, ids[what : what + 1])
            del ids[what : what + 1]
            return
        projects.delete_project(context)
        with pytest.raises(UnknownProject):
            self.context("manager", project)
        again = projects.create_project(self.context("manager", 1 - project), context.project.name, ESSAYS)
        self.projects[project], self.documents[project] = again.project.id, []

    @rule(name=a_person, project=a_project, blind=st.booleans())
    def choose_blind(self, name, project, blind):
        if name not in self.closed:
            self.working_in(project, name).save_preferences(Preferences(blind))

    @rule(name=a_person, project=a_project, document=a_document, index=an_index, edit=an_edit)
    def edit(self, name, project, document, index, edit):
        context, view = self.shown(name, project, document)
        if view and (keys := [component["key"] for component in view["components"]]):
            target = {"target": keys[edit["target"] % len(keys)]} if "target" in edit else {}
            self.send(context, view, component=keys[index % len(keys)], **edit | target)

    @rule(name=st.sampled_from([*NAMES, ADJUDICATED]), project=a_project, document=a_document, index=an_index)
    def undo(self, name, project, document, index):
        context, view = self.shown(name, project, document)
        if view and view["standing"]:
            self.send(context, view, "undo", target=view["standing"][-1 - index % len(view["standing"])][0])

    @rule(
        name=a_person,
        project=a_project,
        document=a_document,
        changes=st.lists(st.tuples(an_index, an_edit), max_size=2),
    )
    def finish(self, name, project, document, changes):
        for index, edit in changes:
            self.edit(name, project, document, index, edit)
        context, view = self.shown(name, project, document)
        if view:
            for component in (each for each in view["components"] if each["hidden"]):
                label = TEXTS[0].components[place_of(component["fragments"][0][0])].label
                self.send(context, view, "label", component=component["key"], label=label)
            self.send(
                context,
                view,
                "accept",
                labels={c["key"]: c["label"] for c in view["components"] if c["label"]},
            )

    @rule(project=a_project, changes=st.lists(st.tuples(an_index, an_edit), min_size=1, max_size=2))
    def disagree(self, project, changes):
        self.finish("first", project, 0, [])
        self.finish("second", project, 0, changes)

    @rule(project=a_project, names=st.lists(a_person, min_size=1, unique=True), blind=st.sampled_from([0, 1]))
    def assign(self, project, names, blind):
        if ids := [self.people[name].id for name in names if name not in self.closed]:
            managing.assign(self.working_in(project), ids, len(ids), blind)

    @rule(project=a_project)
    def take_back(self, project):
        managing.withdraw_unstarted(self.working_in(project))

    @rule(name=an_annotator)
    def close_or_reopen(self, name):
        self.untouched = None
        self.closed ^= {name}
        if password := managing.reset_password(
            self.context("manager", 0), self.people[name].id, name in self.closed
        ):
            self.people[name] = replace(
                self.people[name], token=signing_in.sign_in(self.workspace, name, password)
            )

    @rule(project=a_project, document=a_document, index=an_index, edit=an_edit)
    def rule_freely(self, project, document, index, edit):
        self.edit(ADJUDICATED, project, document, index, edit)

    @rule(project=a_project, document=a_document, choices=st.lists(an_index, min_size=1, max_size=6))
    def adjudicate(self, project, document, choices):
        """Each choice rules on the next open question, for one of the annotators."""
        for choice in choices:
            context, view = self.shown(ADJUDICATED, project, document)
            if not view:
                return
            draft = context.find(view["id"]).draft
            if undecided := sorted(draft.components.keys() - draft.decided):
                given = list(draft.jury.components.get(undecided[0], {}).values())
                if choice % 2 or not given:
                    self.send(context, view, "delete", component=undecided[0])
                else:
                    self.send(
                        context,
                        view,
                        "label",
                        component=undecided[0],
                        label=given[choice // 2 % len(given)].label,
                    )
            elif draft.disputes:
                question, answers = min(draft.disputes.items())
                value = next(iter(list(answers.values())[choice % len(answers)] or ()), None)
                if question.target:
                    self.send(
                        context,
                        view,
                        "relation",
                        component=question.component,
                        target=question.target,
                        type=value,
                    )
                else:
                    self.send(
                        context, view, "attribute", component=question.component, name="Stance", value=value
                    )
            elif not choice:
                self.send(context, view, "accept", labels={})

    @rule(name=st.sampled_from([*NAMES, ADJUDICATED]), project=a_project)
    def export_(self, name, project):
        if name not in self.closed:
            context = self.working_in(project, name)
            for line in export(
                Suggester(context, QUICK), self.documents[project], FORMATS["jsonl"]
            ).splitlines():
                self.note_seen(context, json.loads(line))

    @invariant()
    def no_other_project_has_changed(self):
        if self.untouched:
            assert self.rows_of(self.untouched[0]) == self.untouched[1]

    def each_document(self):
        for project, ids in enumerate(self.documents):
            yield from ((self.context("manager", project), document_id) for document_id in ids)

    @invariant()
    def no_acknowledged_decision_is_gone(self):
        for manager, document_id in self.each_document():
            for annotator in (*(person.id for person in self.people.values()), ADJUDICATED):
                if acknowledged := self.acknowledged[document_id, annotator]:
                    opened = manager.of(annotator).find(document_id)
                    assert [each.id for each in opened.decisions if each.id in acknowledged] == acknowledged
                    self.check_in_effect(opened)

    def check_in_effect(self, opened):
        """The last word on each label and link holds, or else the document is visibly open."""
        draft, last = opened.draft, {}
        for each in in_force(opened.decisions)[0]:
            edit = each.edit
            if each.id in draft.unapplied:
                assert not (opened.jury and draft.finished)
            elif edit.kind == "delete":
                last = {about: value for about, value in last.items() if edit.component not in about}
                assert edit.component not in draft.components
            elif edit.kind == "label":
                last[edit.component,] = edit.label
            elif edit.kind == "attribute":
                last[edit.component, edit.name] = edit.value
            elif edit.kind == "relation":
                last |= {(edit.component, target): None for target in edit.instead_of}
                last[edit.component, edit.target] = edit.type
        keys = draft.keys_by_id
        now = {(key,): component.label for key, component in draft.components.items()}
        now |= {(keys[a.target], a.name): a.value for a in draft.links if isinstance(a, Attribute)}
        now |= {(keys[r.source], keys[r.target]): r.type for r in draft.links if isinstance(r, Relation)}
        assert {about: now.get(about) for about in last} == last

    @invariant()
    def nothing_disputed_is_exported(self):
        for manager, document_id in self.each_document():
            judge = manager.of(ADJUDICATED)
            opened = judge.find(document_id)
            assert opened.draft.finished == (
                document_id in [entry.id for entry in entries(judge, "finished")]
            )
            if opened.draft.finished:
                drafts = (manager.of(person.id).find(document_id).draft for person in self.people.values())
                self.check_settled(opened, [draft.as_decided() for draft in drafts if draft.finished])

    def check_settled(self, opened, versions):
        edits = [each.edit for each in in_force(opened.decisions)[0]]
        assert len(versions) >= opened.stored.versions_wanted or any(edit.kind == "accept" for edit in edits)
        ruled = {about for edit in edits if edit.kind != "accept" for about in ruled_on(edit)}
        settled, given = facts_of(opened.draft.as_decided()), [facts_of(version) for version in versions]
        for about in {about for facts in (settled, *given) for about in facts} - ruled:
            answers = [facts.get(about) for facts in given]
            agreed = answers[0] if all(answer == answers[0] for answer in answers) else None
            if settled.get(about) or len(about) == 1:
                assert agreed and settled.get(about) == agreed
            else:
                # A link that nobody ruled on may be missing only if it has no place in the result.
                assert not any(
                    self.fits(about, value, settled) for answer in answers for value in answer or ()
                )

    def fits(self, about, value, settled):
        ends = [end for end in about if end != "Stance"]
        if any(len(settled.get((end,), ())) != 1 for end in ends):
            return False
        labels = {str(end): next(iter(settled[end,]))[1] for end in ends}
        link = Relation("", value, *labels) if len(ends) == 2 else Attribute("", "Stance", *labels, value)
        return not broken_rule(link, labels, ESSAYS)


def test_random_teamwork_keeps_every_promise(cheap_hashes):
    runs = int(os.environ.get("ATC_MACHINE_RUNS", 25))
    options = {"max_examples": runs, "stateful_step_count": 40, "suppress_health_check": list(HealthCheck)}
    run_state_machine_as_test(Teamwork, settings=settings(**options))
