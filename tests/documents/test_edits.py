from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as some

from atc_core.actions.context import OpenDocument
from atc_core.documents.annotations import ForeignLine
from atc_core.documents.argument_tree import argument_tree
from atc_core.documents.document import Span
from atc_core.documents.editing.decisions import carry_out, histories
from atc_core.documents.editing.edits import Undo
from atc_core.documents.scheme import parse_scheme, scheme_of_typed_labels
from atc_core.formats.brat.reading import read_brat
from atc_core.formats.brat.writing import write_standoff
from atc_core.support.errors import AtcError
from atc_core.workspace.documents import StoredDocument
from atc_core.workspace.proposals import Proposal
from tests.helpers.making import BENCH_LINKS, ESSAYS, annotated, decision


class Editor:
    def __init__(self, document=None, proposed=()):
        stored = StoredDocument(1, "check", False, False, document or annotated(links=BENCH_LINKS))
        self.opened = OpenDocument.replayed(stored, Proposal(proposed), [], ESSAYS)

    def do(self, kind, **payload):
        sent = decision(1, kind, **payload)
        settled = sent.model_copy(update={"edit": sent.edit.resolved(self.draft)})
        if not isinstance(settled.edit, Undo):
            carry_out(settled, self.opened.after(self.opened.decisions).draft)
        self.opened = self.opened.after([*self.opened.decisions, settled])
        return self

    @property
    def draft(self):
        return self.opened.draft

    @property
    def standoff(self):
        return write_standoff(self.draft.as_decided(), ESSAYS)

    @property
    def texts(self):
        return [span.text_in(self.draft.text) for span in self.draft.document.spans]

    def at(self, words):
        start = self.draft.text.index(words)
        return [(start, start + len(words))]


def test_a_selection_snaps_to_whole_words_whatever_their_characters():
    editor = Editor(annotated("Titre\r\nLe cafe\u0301 👩‍👩‍👧 est très\r\nbon, n’est-ce pas"))
    editor.do("add", component="new", fragments=editor.at("afe"), label="Claim")
    editor.do("add", component="two", fragments=editor.at("👧 est très\r\nb"), label="Premise")
    assert editor.standoff == "T1\tClaim 10 15\tcafe\u0301\nT2\tPremise 16 30;32 35\t👩‍👩‍👧 est très bon\n"


def test_edges_move_by_a_word_and_keep_a_gap():
    text = "one two three four five six"
    editor = Editor(read_brat("gap", text, "T1\tClaim 4 7;14 18\ttwo four\n", ESSAYS))
    for edge, step, expected in [
        ("end", 1, "two four five"),
        ("start", -1, "one two four five"),
        ("end", -1, "one two four"),
        ("end", -1, "one two"),
    ]:
        assert editor.do("nudge", component="T1", edge=edge, step=step).texts == [expected]
    with pytest.raises(AtcError, match="no further word"):
        editor.do("nudge", component="T1", edge="start", step=-1)
    assert {stored.edit.kind for stored in editor.opened.decisions} == {"resize"}


def test_merge_takes_over_lines_and_split_leaves_the_comma_out():
    editor = Editor().do("note", component="T3", text="weak\n\0point").do("merge", component="T2", other="T3")
    assert editor.texts[1] == "seats bring older riders back, because few people can stand for long"
    assert "#1\tAnnotatorNotes T2\tweak point" in editor.standoff
    assert [link.id for link in editor.draft.dropped] == ["R1"]
    editor.do("split", component="T2", second="new", at=editor.at("ecause")[0][0])
    assert editor.texts[1:3] == ["seats bring older riders back", "because few people can stand for long"]
    assert "T5\tUnlabelled" in editor.standoff


def test_a_relabel_keeps_the_lines_that_it_breaks_until_one_undoable_mend():
    editor = (
        Editor().do("label", component="T2", label="Premise").do("label", component="T3", label="MajorClaim")
    )
    assert [link.id for link in editor.draft.conflicts()] == ["A1", "R1"]
    assert editor.standoff.endswith(BENCH_LINKS)
    assert "Stance" not in editor.do("mend").standoff and "supports" not in editor.standoff
    assert editor.do("undo").standoff.endswith(BENCH_LINKS)
    assert not editor.do("redo").draft.conflicts()


@pytest.mark.parametrize(
    ("kind", "payload"),
    [("attribute", {"name": "Stance", "value": "For"}), ("relation", {"target": "T2", "type": "supports"})],
)
def test_a_line_against_the_rules_is_refused(kind, payload):
    with pytest.raises(AtcError, match="only"):
        Editor().do(kind, component="T1", **payload)


def test_a_deletion_lists_every_line_that_goes_with_it():
    editor = Editor(
        annotated(links=BENCH_LINKS + "E1\tSay:T3\nE2\tDeny:T1 Theme:E1\n#1\tAnnotatorNotes E2\twhy\n")
    )
    assert [link.id for link in editor.do("delete", component="T3").draft.dropped] == ["R1", "E1", "E2", "#1"]


def test_proposed_spans_stay_out_of_an_export_until_they_are_accepted():
    editor = Editor(annotated("Bees work. Flowers need them."), (Span.between(0, 9), Span.between(11, 28)))
    assert editor.standoff == ""
    editor.do("add", component="new", fragments=editor.at("need them"), label="Premise")
    assert editor.texts == ["Bees work", "need them"] and "Bees" not in editor.standoff
    assert "T1\tClaim 0 9" in editor.do("accept", labels={"S0-9": "Claim"}).standoff
    assert editor.draft.finished
    assert not editor.do("add", component="last", fragments=editor.at("Flowers")).draft.finished


def test_a_history_shows_undone_steps():
    editor = (
        Editor().do("label", component="T3", label="Claim").do("undo").do("flag", component="T3", on=True)
    )
    steps = histories(editor.opened.decisions)["T3"]
    assert [(step.text, step.undone) for step in steps] == [("Labelled Claim", True), ("Flagged", False)]


def test_the_tree_hangs_claims_under_the_position_and_survives_a_circle():
    document = annotated(links=BENCH_LINKS + "R2\tattacks Arg1:T2 Arg2:T3\n")
    tree = [
        (n.ids, n.parent, n.words, n.repeated)
        for n in argument_tree(document.components, document.links, ESSAYS)
    ]
    assert tree == [
        (("T1", "T4"), None, "", False),
        (("T2",), 0, "For", False),
        (("T3",), 1, "supports", False),
        (("T2",), 2, "attacks", True),
    ]


def test_schemes_from_brats_configuration_and_from_a_typed_list():
    conf = """[entities]\n!Part\n\tThèse\n\tPreuve\n[relations]\n<ALL>=Thèse|Preuve
        appuie Arg1:Preuve,Arg2:<ALL>\n<OVERLAP> Arg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>
        [events]\nDire Arg:Thèse\n[attributes]
        Douteux Arg:<ENTITY>\nNié Arg:<EVENT>\nTon Arg:Thèse, Value:a|b"""
    scheme = parse_scheme(conf.encode("utf-8-sig"), "annotation.conf")
    assert scheme.names == ("Thèse", "Preuve")
    assert [(r.name, r.sources, r.targets) for r in scheme.relations] == [
        ("appuie", ("Preuve",), scheme.names)
    ]
    assert [(a.name, a.values, a.on) for a in scheme.attributes] == [
        ("Douteux", (), scheme.names),
        ("Ton", ("a", "b"), ("Thèse",)),
    ]
    typed = scheme_of_typed_labels("Counter claim, 论点\r\n\r\ncounter-claim; Data,")
    assert [(name, typed.key(name)) for name in typed.names] == [
        ("Counter_claim", "1"),
        ("论点", "2"),
        ("Data", "3"),
    ]


AWKWARD = (
    "Tí🐝tle\r\n\r\n[MajorClaim|Be\u0301es 🐝 matter], so [Claim|we\tplant 花园] and\r\n"
    "[Premise|they come]. [Premise|Do it]!\n"
)
_index, _offset = some.integers(0, 7), some.integers(0, 75)
_fragments = some.lists(some.tuples(_offset, _offset).map(sorted), min_size=1, max_size=2)
_label = some.sampled_from(ESSAYS.names)
PAYLOADS = {
    "label": {"label": _label},
    "add": {"fragments": _fragments, "label": some.none() | _label},
    "resize": {"fragments": _fragments},
    "nudge": {"edge": some.sampled_from(["start", "end"]), "step": some.sampled_from([-1, 1])},
    "split": {"at": _offset},
    "merge": {"other": _index},
    "attribute": {"name": some.just("Stance"), "value": some.sampled_from(["For", "Against", None])},
    "relation": {"target": _index, "type": some.sampled_from(["supports", "attacks", None])},
    "note": {"text": some.text(max_size=8)},
    **{kind: {} for kind in ("delete", "mend", "undo", "redo")},
}
EDITS = some.one_of(
    some.tuples(some.just(kind), some.fixed_dictionaries({"component": _index} | fields))
    for kind, fields in PAYLOADS.items()
)


@given(some.lists(EDITS, min_size=5, max_size=25))
def test_any_edits_export_and_read_back_the_same_and_undo_to_the_same_bytes(edits):
    original = annotated(AWKWARD, BENCH_LINKS + "E1\tSay:T4\n*\tEquiv T3 T4\n")
    editor = Editor(original)
    for number, (kind, payload) in enumerate(edits):
        keys = list(editor.draft.components) or ["gone"]
        payload = payload | {
            name: keys[payload[name] % len(keys)]
            for name in ("component", "other", "target")
            if name in payload
        }
        with suppress(AtcError):
            editor.do(kind, **payload | {"component" if kind == "add" else "second": f"new{number}"})
    expected, read = editor.draft.as_decided(), read_brat("benches", original.text, editor.standoff, ESSAYS)
    assert {(c.id, c.span, c.label) for c in read.components} == {
        (c.id, c.span, c.label) for c in expected.components
    }
    assert set(read.links) == set(expected.links)
    assert {link for link in original.links if isinstance(link, ForeignLine)} <= {
        *read.links,
        *editor.draft.dropped,
    }
    for _ in edits:
        editor.do("undo")
    assert editor.standoff == original.standoff
