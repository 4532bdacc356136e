"""Corrections in a project that suggests links."""

import json

import pytest

from atc_core import api
from atc_core.actions import blindness, editing, projects
from atc_core.actions.exporting import export
from atc_core.actions.jobs import Job
from atc_core.actions.suggest import steering
from atc_core.actions.suggest.suggester import Suggester, VotingStatus
from atc_core.documents import AnnotatedText
from atc_core.documents.annotations import ArgumentLink
from atc_core.formats import FORMATS
from atc_core.ui.editor.views import document_data
from atc_core.workspace import ADJUDICATED
from atc_core.workspace.projects import Preferences
from tests.helpers.linking import FERRY_LINKS, Screen, ferries
from tests.helpers.making import decision, join, unzipped
from tests.helpers.stand_in_server import StandInServer
from tests.helpers.working import outcome, remote

PLAIN = AnnotatedText(
    "plain",
    "Night ferries\n\nI believe that the ferry should run at night.\n"
    "First of all, late boats open jobs to islanders. Most hotel shifts end after ten. "
    "Nowadays many cooks and waiters have to sleep on the mainland, they pay for a second room. "
    "For example, my cousin had to refuse such a job.\nIn conclusion, the county should pay for it.\n",
)


def exported(screen, name="jsonl"):
    content = export(screen.suggester, [screen.id], FORMATS[name])
    return (
        json.loads(content)
        if name == "jsonl"
        else next(v for k, v in unzipped(content).items() if k.endswith(".ann")).decode()
    )


def origins(screen):
    record = exported(screen)
    return {link["id"]: link["origin"] for link in (*record["attributes"], *record["relations"])}


def test_another_claim_rehangs_the_paragraph_in_one_step_and_undo_restores_it(context):
    screen = Screen(context, ferries())
    before = screen.labels, screen.links
    assert (screen.labels["T8"], screen.links["T6 "]) == ("Claim", ["supports T8"])
    screen.do("label", component="T8", label="Premise").do("undo").do("label", component="T6", label="Claim")
    assert (
        screen.links["T7 "] == ["supports T6"] and "T6 " not in screen.links and "T6 Stance" in screen.links
    )
    assert [screen.links[f"T{number} "] for number in (3, 4, 5)] == [
        before[1][f"T{number} "] for number in (3, 4, 5)
    ]
    assert (screen.do("undo").labels, screen.links) == before


def test_a_decided_link_stays_and_a_deleted_target_leaves_it_to_the_model(context):
    screen = Screen(context, ferries()).do(
        "relation", component="T5", target="T3", type="attacks", alone=True
    )
    assert screen.do("label", component="T4", label="Claim").links["T5 "] == ["attacks T3"]
    assert screen.do("delete", component="T3").links["T5 "] in (["supports T2"], ["supports T4"])


def test_suggested_links_are_in_no_brat_export_until_they_are_accepted(context):
    screen = Screen(context, ferries())
    assert set(origins(screen).values()) == {"suggested"} and "Arg1" not in exported(screen, "brat")
    assert not screen.do("attribute", component="T2", name="Stance", value="Against").send(screen.accept())
    assert screen.draft.finished and sorted(origins(screen).values()) == ["accepted"] * 6 + ["corrected"]
    assert exported(screen, "brat").count("Arg1") == 5
    assert screen.draft.as_decided().settled_kinds() == {"Stance", ""}
    assert not screen.draft.as_decided().settled_kinds(independent=True)


def test_a_finished_document_is_open_again_until_a_new_components_link_is_decided(context):
    screen = Screen(context, ferries())
    screen.send(screen.accept())
    screen.do(
        "add", component="new", fragments=screen.at("Islanders often miss the last boat"), label="Premise"
    )
    assert not screen.draft.finished and screen.links["new "] == ["supports T1"]
    assert not screen.send(screen.accept()) and screen.draft.finished


def test_a_file_to_check_keeps_every_line_and_shows_the_models_doubt(context):
    links = FERRY_LINKS.replace("R4\tsupports", "R4\tattacks").replace("R5\tsupports Arg1:T7 Arg2:T8\t\n", "")
    document = ferries(links + "R6\tattacks Arg1:T4 Arg2:T5\nR7\trestates Arg1:T9 Arg2:T1\n")
    screen = Screen(context, document, "check")
    [cover] = blindness.admit(context, [screen.opened], screen.advice.suggestions)
    states = {
        c["key"]: c["links"].get("") for c in document_data(cover, screen.votes, [], {}, True)["components"]
    }
    assert [(states[key]["source"], states[key]["doubtful"]) for key in ("T6", "T7")] == [
        ("imported", True)
    ] * 2
    assert (states["T7"]["answers"], len(states["T4"]["answers"])) == ([], 2)
    assert not screen.send(screen.accept()) and exported(screen, "brat") == document.standoff
    screen.do("relation", component="T6", target="T8", type="supports", alone=True)
    assert exported(screen, "brat") == document.standoff.replace("R4\tattacks", "R4\tsupports")


def test_an_accept_made_before_the_redo_finishes_only_if_nothing_moved(context):
    screen = Screen(context, ferries())
    early = screen.decision("label", component="T6", label="Claim"), screen.accept(early=True)
    assert screen.send(*early) == [steering.STAYS_OPEN] and not screen.draft.finished
    assert screen.links["T7 "] == ["supports T6"] and screen.draft.is_decided("T3")
    early = (
        screen.decision("attribute", component="T2", name="Stance", value="Against"),
        screen.accept(early=True),
    )
    assert not screen.send(*early) and screen.draft.finished


def test_a_shortened_span_gets_a_proposal_beside_it_and_undo_takes_both_back(context):
    screen = Screen(context, PLAIN)
    before = screen.words(), screen.labels, screen.links
    assert screen.key_of("cooks") == screen.key_of("second room")
    screen.do(
        "resize",
        component=screen.key_of("cooks"),
        fragments=screen.at("many cooks and waiters have to sleep on the mainland"),
    )
    added = screen.key_of("second room")
    assert added in screen.draft.proposed and screen.links[f"{added} "]
    assert "second room" not in " ".join(screen.do("delete", component=added).words())
    assert (screen.do("undo").do("undo").words(), screen.labels, screen.links) == before


def test_an_edit_of_a_proposal_that_was_withdrawn_meanwhile_is_kept(context):
    screen = Screen(context, PLAIN)
    key = screen.key_of("my cousin")
    screen.do("delete", component=screen.key_of("county"), withdrawn=[key])
    screen.send(screen.decision("label", component=key, label="Claim"))
    assert screen.labels[key] == "Claim"


def test_an_edge_can_stand_inside_a_word(context):
    screen = Screen(context, ferries())
    assert (
        "ate boats ope"
        in screen.do("resize", component="T2", fragments=screen.at("ate boats ope"), exact=True).words()
    )


def test_with_an_llm_a_correction_sends_nothing(context):
    with StandInServer() as server:
        suggester = remote(context, server, n=2)
        screen = Screen(context, ferries(), suggester=suggester)
        outcome(suggester.start(screen.opened))
        sent = len(server.requests)
        for key, label in {"T2": "Premise", "T3": "Claim", "T4": "Premise", "T5": "Premise"}.items():
            screen.do("label", component=key, label=label)
        screen.do("resize", component="T4", fragments=screen.at("my cousin had to refuse"))
        assert screen.links["T4 "] == ["supports T3"] and len(server.requests) == sent == 2


def test_switching_links_on_adds_them_to_an_llms_votes_without_asking_again(context, links_off):
    with StandInServer() as server:
        screen = Screen(context, ferries(), "check", remote(context, server, n=2))
        outcome(screen.suggester.start(screen.opened))
        assert not screen.look().links
        projects.choose_links(context, True)
        screen.suggester = remote(context, server, n=2)
        assert len(screen.look().links) == 7 and len(server.requests) == 2


def test_with_links_off_nothing_is_steered_and_an_accept_confirms_no_link(context, links_off):
    screen = Screen(context, ferries())
    labels = screen.labels
    assert screen.do("label", component="T6", label="Claim").labels == labels | {"T6": "Claim"}
    screen.do("relation", component="T3", target="T2", type="supports").do(
        "relation", component="T3", target="T2", type=None
    )
    assert not screen.send(screen.accept()) and screen.draft.finished
    assert not screen.links and not screen.draft.as_decided().settled_kinds()


def test_a_confirmed_lack_of_links_teaches_and_outlasts_an_export(context, tmp_path):
    screen = Screen(context, ferries())
    for key in ("T3", "T4", "T5", "T6", "T7"):
        screen.do("label", component=key, label="Premise")
        screen.do("relation", component=key, target="T1", type=None, alone=True)
    screen.send(screen.accept())
    (tmp_path / "out.jsonl").write_text(json.dumps(exported(screen)))
    [read] = api.read(tmp_path / "out.jsonl")
    other = Screen(projects.create_project(context, "Other", context.scheme), read, "check")
    assert (
        screen.draft.as_decided().as_example().relations
        == ()
        == other.draft.as_decided().as_example().relations
    )
    assert not any(name.endswith(" ") for name in other.links)


@pytest.mark.parametrize("exported_first", [False, True])
def test_a_blind_annotator_sees_no_link_but_their_own_which_is_then_gold(context, exported_first):
    context.save_preferences(Preferences(blind=True))
    screen = Screen(context, ferries(FERRY_LINKS), "check")
    labels = {component.id: component.label for component in screen.draft.imported.components}
    editing.record(
        context, [decision(screen.id, "label", covered=True, component=k, label=v) for k, v in labels.items()]
    )
    [cover] = blindness.admit(context, [screen.look().opened], screen.advice.suggestions)
    sent = json.dumps(document_data(cover, screen.votes, [], {}, True))
    assert "supports" not in sent and "For" not in sent.replace("For example", "")
    if exported_first:
        assert set(origins(screen).values()) == {"imported"}
    editing.record(
        context,
        [
            decision(
                screen.id, "relation", covered=True, component="T4", target="T2", type="supports", alone=True
            )
        ],
    )
    [own] = [link for link in screen.look().draft.links if link.references[0] == "T4"]
    assert (own.target, own.origin.blind) == ("T2", not exported_first)


def test_links_that_two_people_accepted_are_settled_and_no_gold(home, cheap_hashes):
    manager, other = join(home, "manager", "manager"), join(home, "other")
    screen = Screen(manager, ferries())
    screen.send(screen.accept())
    screen.context, screen.suggester = other, Suggester(other, other.settings())
    screen.look().do("relation", component="T5", target="T3", type="supports", alone=True).send(
        screen.accept()
    )
    draft = manager.of(ADJUDICATED).find(screen.id).draft
    agreed = [link for link in draft.as_decided().links if isinstance(link, ArgumentLink)]
    assert (
        len(draft.disputes) == 2
        and len(agreed) == 6
        and {link.origin.source for link in agreed} == {"accepted"}
    )


def test_the_links_of_a_file_to_label_afresh_do_not_show_while_their_replacements_are_awaited(context):
    screen = Screen(context, ferries(FERRY_LINKS))
    [cover] = blindness.admit(screen.context, [screen.opened], {})

    def shown_relations(votes, steered):
        return sum(len(c["relations"]) for c in document_data(cover, votes, [], {}, steered)["components"])

    awaited = VotingStatus(running=Job("votes"))
    assert shown_relations(awaited, steered=True) == 0
    assert shown_relations(awaited, steered=False) == shown_relations(VotingStatus(), steered=True) == 5
