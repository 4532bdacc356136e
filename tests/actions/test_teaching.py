import runpy
import threading
from dataclasses import replace

import pytest

from atc_core import api as atc
from atc_core.actions.learn.curves import Curves, Point, Study
from atc_core.actions.learn.teaching import Walkthrough, corrupted, leaving_each_out, sample_corpus
from atc_core.prompting.prompts import estimate_tokens
from atc_core.support.paths import APP_FOLDER
from tests.helpers.making import ESSAYS, write_pair
from tests.helpers.working import QUICK

CORPUS = sample_corpus("essays")
WALK = Walkthrough(CORPUS, CORPUS.texts[0], QUICK)


def labels(walk):
    return [[vote.label for vote in ballot.votes] for ballot in walk.predictor.run(walk.task).ballots]


def test_examples_chosen_by_hand_vote_as_when_drawn_and_never_include_the_text_itself():
    drawn = tuple(WALK.task.rounds[0].examples)
    by_hand = replace(WALK, by_hand=((WALK.example, *drawn),))
    assert by_hand.task.rounds[0].examples == list(drawn)
    assert labels(by_hand) == labels(WALK)[:1]
    assert [len(rest) for rest in leaving_each_out(drawn)] == [4] * 5


def test_the_learner_follows_corrupted_examples():
    drawn = WALK.task.rounds[0].examples
    wrong = corrupted(drawn, 1, ESSAYS, seed=0)
    assert all(
        a != b
        for old, new in zip(drawn, wrong, strict=True)
        for a, b in zip(old.labels, new.labels, strict=True)
    )
    [misled] = labels(replace(WALK, by_hand=(wrong,)))
    assert sum(a == b for a, b in zip(misled, WALK.example.labels, strict=True)) < len(misled) / 3


def test_edited_instructions_replace_the_templates_and_stay_text():
    assert (
        WALK.but(instructions="Say {{ 1 + 1 }}.").prompts[0].text.startswith("Say {{ 1 + 1 }}.\n\n<example>")
    )


def test_a_curves_point_is_what_evaluate_gives():
    points = Study(WALK, ("length",), documents=3, seeds=2).run(threading.Event(), lambda _: None).points
    settings = QUICK.model_copy(update={"n": 3, "seed": 1})
    assert (
        points["n", 3].scores[1]
        == atc.evaluate(atc.samples("practice")[:3], settings=settings, no_links=True)["macro_f1"]
    )
    assert points["k", 1].tokens < points["k", 5].tokens < points["n", 3].tokens


def test_the_example_script_runs(capsys):
    runpy.run_path(str(APP_FOLDER / "examples" / "walk.py"))
    assert [line[0] for line in capsys.readouterr().out.splitlines() if line[1:3] == ". "] == list("1234567")


def test_the_python_api_does_the_main_job(tmp_path):
    write_pair(tmp_path / "in")
    labelled = atc.predict(atc.read(tmp_path / "in"))
    assert list(atc.to_table(labelled)["source"]) == ["suggested"] * 4
    [written] = atc.read(atc.write(labelled, tmp_path / "out", "brat"))
    assert [c.label for c in written.components] == [c.label for c in labelled[0].components]
    (tmp_path / "in" / "orphan.ann").touch()
    with pytest.raises(atc.AtcError, match="orphan"):
        atc.read(tmp_path / "in")
    with pytest.warns(UserWarning, match="orphan"):
        assert len(atc.read(tmp_path / "in", skip_broken=True)) == 1


def test_the_lessons_answers_are_what_the_product_gives():
    lesson = (APP_FOLDER / "docs" / "teaching.md").read_text("utf-8")
    walk = WALK.but(selector="length")

    def right(answers):
        return sum(a == b for a, b in zip(answers, walk.example.labels, strict=True))

    def right_with(examples):
        return right(labels(replace(walk, by_hand=(tuple(examples),)))[0])

    suggestions, rounds = walk.predictor.run(walk.task).suggestions, list(map(right, labels(walk)))
    tokens = [
        estimate_tokens(each.prompts[0].text) for each in (walk, walk.but(fts=True), walk.but(essay=False))
    ]
    *split, last = (number for number, found in enumerate(suggestions, 1) if len(found.votes) > 1)
    misled = [right_with(corrupted(walk.task.rounds[0].examples, share, ESSAYS, 0)) for share in (0.5, 1)]
    points = Study(walk.but(n=1), (), 12, 5).run(threading.Event(), lambda _: None).points
    answers = [
        "from {:,} to {:,}. Without *Full text* it has {:,}".format(*tokens),
        f"Components {', '.join(map(str, split))} and {last}.",
        f"{right([found.label for found in suggestions])} of 15 against {rounds[0]}.",
        f"range from {min(rounds)} to {max(rounds)}",
        "{}, then {} of 15".format(*misled),
        f"| {right_with(found.example for found in walk.ranking()[-5:])} of 15.",
        f"{points['k', 1].mean:.2f} at k = 1 and {points['k', 5].mean:.2f} at k = 5",
    ]
    assert [answer for answer in answers if answer not in lesson] == []


def test_curves_that_were_stopped_give_no_verdict():
    points = {("k", 1): Point((0.5, 0.5)), ("k", 5): Point((0.9, 0.9))}
    assert Curves(2, 2, points).verdict("k") == "5 beats 1 by 0.40."
    assert Curves(1, 2, points).verdict("k") == ""
