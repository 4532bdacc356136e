"""How many edits turn a plain text into its reference, when the model redoes the rest after each.

python -m benchmarks.simulated_annotator TEST [--pool TRAIN] [--model M]

The annotator takes the paragraphs in order. In each it fixes the first wrong span, else label, else link,
and accepts the paragraph once nothing is wrong. It finishes no document, so the pool never grows.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from atc_core.actions import editing, importing, pooling
from atc_core.actions.projects import open_project
from atc_core.actions.suggest import steering
from atc_core.actions.suggest.suggester import Suggester
from atc_core.documents import AnnotatedText, RunSettings, Span
from atc_core.documents.editing.decisions import Decision
from atc_core.documents.editing.draft import Draft
from atc_core.documents.editing.showing import shown_links, undecided, with_suggestions
from atc_core.documents.layout import layout_of
from atc_core.documents.questions import RELATIONS, link_question, retargeted, split_answer
from atc_core.evaluation.arguments import edits_needed, kind_name
from atc_core.formats.reading import read_paths
from atc_core.pipeline.predicting import Prediction, with_spans
from benchmarks.workspaces import ESSAYS

_sequence = count()


class Annotator:
    """Corrects one document. With `labels_added`, it labels a span as it adds it, which is a second edit."""

    def __init__(self, suggester: Suggester, document_id: int, gold: AnnotatedText, labels_added: bool):
        self.suggester, self.document_id, self.labels_added = suggester, document_id, labels_added
        self.gold, self.edits = Draft(gold, ESSAYS, afresh=False), Counter()

    def look(self):
        opened, votes = self.suggester.prepare(
            self.suggester.context.find(self.document_id), being_read=True, wait=600
        )
        assert not votes.error, votes.error
        self.draft, self.advice = opened.draft, votes.advice(opened.draft, links=True)

    def send(self, kind, **fields):
        edit = {"kind": kind, **fields}
        decision = Decision(
            document_id=self.document_id, client="simulated", sequence=next(_sequence), edit=edit
        )
        refusals = steering.record(self.suggester.context, [decision])
        assert not refusals, refusals
        self.look()

    def correct(self) -> Counter:
        self.look()
        blocks = layout_of(self.draft.document, ESSAYS.first_line_is_title).blocks
        for paragraph in (Span.between(*block.range) for block in blocks):
            while self.fix_span(paragraph) or self.fix_label(paragraph) or self.fix_link(paragraph):
                pass
            keys = self.within(self.draft, paragraph).values()
            labels, links = undecided(self.draft, self.advice.suggestions, self.advice.kinds)
            labels = {key: label for key, label in labels.items() if key in keys}
            links = {name: answers for name, answers in links.items() if name.split(" ")[0] in keys}
            self.send("accept", labels=labels, links=links, finishing=False)
        result = with_suggestions(self.draft, {}).without_suggestions()
        assert not any(edits_needed(result, self.gold.imported, ESSAYS, ESSAYS.link_kinds).values())
        return self.edits

    @staticmethod
    def within(draft, paragraph):
        found = {c.span: key for key, c in draft.components.items() if c.span.overlaps(paragraph)}
        return dict(sorted(found.items(), key=lambda item: item[0].extent))

    def fix_span(self, paragraph):
        shown, wanted = self.within(self.draft, paragraph), self.within(self.gold, paragraph)
        spurious, missing = [s for s in shown if s not in wanted], [s for s in wanted if s not in shown]
        if not (spurious or missing):
            return False
        self.edits["spans"] += 1
        first = min([*spurious, *missing], key=lambda span: span.extent)
        own, right = (next(filter(first.overlaps, spans), None) for spans in (spurious, missing))
        if not right:
            self.send("delete", component=shown[own])
        elif own:
            self.send("resize", component=shown[own], fragments=right.fragments, exact=True)
        else:
            label = self.gold.components[wanted[right]].label if self.labels_added else None
            self.edits["labels"] += self.labels_added
            self.send(
                "add", component=f"N{next(_sequence)}", fragments=right.fragments, label=label, exact=True
            )
        return True

    def fix_label(self, paragraph):
        labels = {c.span: c.label for c in self.draft.shown(self.advice.suggestions)}
        for span, key in self.within(self.gold, paragraph).items():
            if labels[span] != (label := self.gold.components[key].label):
                self.edits["labels"] += 1
                self.send("label", component=self.within(self.draft, paragraph)[span], label=label)
                return True
        return False

    def fix_link(self, paragraph):
        shown = self.within(self.draft, paragraph)
        keys = {key: shown[span] for span, key in self.within(self.gold, paragraph).items()}
        lines, wanted = self.draft.lines(shown_links(self.draft, self.advice.suggestions)), self.gold.lines()
        labels = {c.span: c.label for c in self.draft.shown(self.advice.suggestions)}
        for theirs, key in keys.items():
            for kind in ESSAYS.link_kinds:
                now = list(lines.get(link_question(key, kind), ()))
                right = [retargeted(answer, keys) for answer in wanted.get(link_question(theirs, kind), ())]
                if now == right:
                    continue
                self.edits[kind_name(kind)] += 1
                # Making a link confirms the labels at its ends. They are right by now.
                ends = {key, *(split_answer(answer)[1] for answer in right)} - {""}
                confirmed = {end: labels[self.draft.components[end].span] for end in ends}
                self.send("accept", labels=confirmed, finishing=False)
                if kind == RELATIONS:
                    type_, target = split_answer((right or now)[0])
                    self.send(
                        "relation", component=key, target=target, type=type_ if right else None, alone=True
                    )
                else:
                    self.send("attribute", component=key, name=kind, value=next(iter(right), None))
                return True
        return False


def steered(tests: Sequence[AnnotatedText], pool: Sequence[AnnotatedText], model: str, labels_added: bool):
    """The edits in all, by part, and the predictor that made the suggestions."""
    with tempfile.TemporaryDirectory() as home:
        context = open_project(Path(home))
        if pool:
            importing.import_documents(context, pool, "pool")
            pooling.use_samples(context, False)
        context.save_settings(RunSettings(model=model))
        suggester, edits = Suggester(context, context.settings()), Counter()
        for gold in tests:
            importing.import_documents(context, [AnnotatedText(gold.name, gold.text)], "afresh")
            edits += Annotator(
                suggester, editing.find_position(context).current.id, gold, labels_added
            ).correct()
        return edits, suggester.predictor()


def in_passes(tests, predictor):
    """The edits from one prediction, and those in three passes with a prediction before each."""
    once, thrice, kinds = Counter(), Counter(), ESSAYS.link_kinds
    for gold in tests:
        plain = with_spans(AnnotatedText(gold.name, gold.text), predictor)
        unlinked = AnnotatedText(gold.name, gold.text, gold.components)
        first, second, third = (
            edits_needed(Prediction.of(given, predictor, keep).labelled, gold, ESSAYS, kinds)
            for given, keep in ((plain, False), (unlinked, False), (unlinked, True))
        )
        once.update(first)
        thrice.update(third | {"spans": first["spans"], "labels": second["labels"]})
    return once, thrice


def report(name, edits, documents):
    parts = ", ".join(f"{part} {number / documents:.2f}" for part, number in sorted(edits.items()))
    print(f"{name:52}{edits.total() / documents:6.2f}  ({parts})", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", type=Path)
    parser.add_argument("--pool", type=Path)
    parser.add_argument("--model", default="builtin")
    given = parser.parse_args()
    tests = read_paths([given.tests], ESSAYS).documents
    pool = read_paths([given.pool], ESSAYS).documents if given.pool else []
    for labels_added, how in (
        (True, "an added span costs its label too"),
        (False, "the model labels an added span"),
    ):
        edits, predictor = steered(tests, pool, given.model, labels_added)
        report(f"Steered; {how}", edits, len(tests))
    once, thrice = in_passes(tests, predictor)
    report("In three passes", thrice, len(tests))
    report("From one prediction", once, len(tests))


if __name__ == "__main__":
    main()
