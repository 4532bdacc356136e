"""Scoring a whole argument: how many edits it needs, and how many of its links are right."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from atc_core.documents import AnnotatedText, LabelScheme, Range
from atc_core.documents.annotations import ArgumentLink, Attribute
from atc_core.documents.links import is_in_scheme
from atc_core.documents.questions import RELATIONS
from atc_core.evaluation.records import LinkCounts, ScoredDocument

# A link's kind, its type or value, and the spans at its ends.
Line = tuple[str, str, tuple[Range, ...]]


def pair_up(found: Iterable[Range], wanted: Collection[Range]) -> dict[Range, Range]:
    """Pairs spans one to one, the largest overlap first."""
    overlaps = ((max(a[0], b[0]) - min(a[1], b[1]), a, b) for a in found for b in wanted)
    pairs: dict[Range, Range] = {}
    for _, mine, theirs in sorted(overlap for overlap in overlaps if overlap[0] < 0):
        if mine not in pairs and theirs not in pairs.values():
            pairs[mine] = theirs
    return pairs


def lines_of(annotated: AnnotatedText, scheme: LabelScheme) -> set[Line]:
    spans = {component.id: component.span.extent for component in annotated.components}
    return {
        (
            link.question.link_kind,
            link.answer if isinstance(link, Attribute) else link.type,
            tuple(spans[id_] for id_ in link.references),
        )
        for link in annotated.links
        if isinstance(link, ArgumentLink) and is_in_scheme(link, scheme)
    }


def edits_needed(
    predicted: AnnotatedText, gold: AnnotatedText, scheme: LabelScheme, kinds: Collection[str]
) -> dict[str, int]:
    """The edits that turn the prediction into the gold, for spans, labels and each of these kinds of link.

    Each of these is one: adding, deleting or moving a span; setting a label, also of an added span; setting,
    changing or removing an attribute or a relation.
    """
    labels, true_labels = ({c.span.extent: c.label for c in each.components} for each in (predicted, gold))
    pairs = pair_up(labels, true_labels)
    labels_now = {theirs: labels[mine] for mine, theirs in pairs.items()}
    edits = {
        "spans": len(labels) + len(true_labels) - len(pairs) - sum(a == b for a, b in pairs.items()),
        "labels": sum(labels_now.get(span) != label for span, label in true_labels.items()),
    }
    now = {
        (kind, answer, tuple(pairs[end] for end in ends))
        for kind, answer, ends in lines_of(predicted, scheme)
        if pairs.keys() >= set(ends)
    }
    wanted = lines_of(gold, scheme)
    wrong, missing = (
        Counter((kind, ends[0]) for kind, _, ends in rest) for rest in (now - wanted, wanted - now)
    )
    differing = (wrong | missing).items()
    return edits | {kind_name(kind): sum(n for (its, _), n in differing if its == kind) for kind in kinds}


def kind_name(kind: str) -> str:
    """What a kind of link is called among the figures."""
    return "relations" if kind == RELATIONS else kind


def link_counts(
    predicted: AnnotatedText, gold: AnnotatedText, scheme: LabelScheme, kinds: Collection[str]
) -> LinkCounts:
    found, wanted = lines_of(predicted, scheme), lines_of(gold, scheme)
    counts: LinkCounts = {kind_name(kind): {} for kind in kinds}
    for line in sorted(found | wanted):
        if line[0] in kinds:
            hits, size = counts[kind_name(line[0])].get(line[1], (0, 0))
            sides = (line in found) + (line in wanted)
            counts[kind_name(line[0])][line[1]] = hits + (sides == 2), size + sides
    return counts


@dataclass(frozen=True)
class LinkScore:
    """A link is right only if its spans and its type or value all are."""

    f1: float
    # The mean over its types or values, and the F1 of each.
    macro_f1: float
    answers: dict[str, float]
    documents: int


def score_links(counts: Sequence[LinkCounts]) -> dict[str, LinkScore]:
    """By kind, over the documents that score it."""
    scores = {}
    for kind in dict.fromkeys(kind for each in counts for kind in each):
        scoring: list[Mapping[str, tuple[int, int]]] = [each[kind] for each in counts if kind in each]
        hits, sizes = Counter[str](), Counter[str]()
        for answer, (hit, size) in (item for each in scoring for item in each.items()):
            hits[answer] += hit
            sizes[answer] += size
        if answers := {answer: 2 * hits[answer] / sizes[answer] for answer in sorted(sizes)}:
            scores[kind] = LinkScore(
                2 * hits.total() / sizes.total(), fmean(answers.values()), answers, len(scoring)
            )
    return scores


def mean_edits(documents: Sequence[ScoredDocument]) -> dict[str, float]:
    """Edits a document, for each part over the documents that score it. Empty if the run counted none."""
    parts = dict.fromkeys(part for document in documents for part in document.edits)
    return {part: fmean(d.edits[part] for d in documents if part in d.edits) for part in parts}
