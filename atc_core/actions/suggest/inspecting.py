"""The demonstrations and prompts behind a document's votes, or those that an LLM would get."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from atc_core.actions import Job, OpenDocument, ProjectContext, jobs
from atc_core.actions.blindness import admit_passages, admit_texts, note_seen, passage
from atc_core.actions.pooling import current_pool
from atc_core.actions.suggest.chores import Chore
from atc_core.actions.suggest.suggester import Suggester
from atc_core.documents import Example, Span
from atc_core.documents.ballots import Exchange
from atc_core.pipeline import Result
from atc_core.prompting.prompts import build_prompts, template_version
from atc_core.selection.similar import Similar, similar_components
from atc_core.workspace import projects


@dataclass(frozen=True)
class Inspection:
    """Votes with their prompts. `examples` has each neighbour, or None if it has left the pool."""

    result: Result
    examples: list[Example | None]
    # For each round. Where nothing was sent, the prompt is a preview and the reply is empty.
    exchanges: list[tuple[Exchange, ...]]


def is_preview(suggester: Suggester, voted: Result | None) -> bool:
    """True when no votes came from demonstrations, so the selector has to run."""
    return not suggester.model.uses_demonstrations() or not voted or not voted.rounds


def inspect(suggester: Suggester, opened: OpenDocument, voted: Result | None) -> Job:
    """Starts a job whose value is an Inspection. The selector may have to download its embedder."""
    voted = None if is_preview(suggester, voted) else voted
    # The components may have changed since the model was asked.
    context, document = (
        suggester.context,
        replace(opened.draft.document, spans=voted.spans) if voted else opened.draft.document,
    )

    def assemble(_: Job) -> Inspection:
        snapshot = current_pool(context)
        result = voted or Result.awaiting(suggester.predictor(snapshot).draw(document))
        pool = snapshot.pool.without(document)
        by_key = {example.key: example for example in pool.examples}
        examples = [by_key.get(neighbour.key) for neighbour in result.neighbours]
        sent = {ballot.round: ballot.exchanges for ballot in result.ballots}
        exchanges = []
        for number, ranks in enumerate(result.rounds, 1):
            shown = [example for rank in ranks if (example := examples[rank - 1])]
            previews = build_prompts(document, shown, pool.label_counts, context.scheme, suggester.settings)
            exchanges.append(sent.get(number) or tuple(Exchange(prompt.text, "") for prompt in previews))
        return Inspection(result, examples, exchanges)

    version = context.read(projects.pool_version)
    replies = voted and (voted.neighbours, tuple(ballot.exchanges for ballot in voted.ballots))
    key = "inspect", context, document, suggester.settings, version, template_version(), replies
    return jobs.start(key, assemble, about=[*suggester.subjects, context.subject("document", opened.id)])


def find_similar(context: ProjectContext, opened: OpenDocument) -> Job:
    """Starts a job whose value has each span's most similar components in the pool."""
    document = opened.draft.document
    edition = context.read(projects.pool_version).edition

    def search(_: Job) -> dict[Span, list[Similar]]:
        found = similar_components(document, current_pool(context).pool)
        return dict(zip(document.spans, found, strict=True))

    return Chore(context, "Finding similar components", (document, edition)).start(search)


def admit_similar(context: ProjectContext, found: Mapping[Span, list[Similar]]) -> dict[Span, list[Similar]]:
    """The similar components, without those of texts that are still to be labelled blind."""
    passages = {span: [passage(s.example.document, s.span) for s in those] for span, those in found.items()}
    withheld = admit_passages(context, {each for those in passages.values() for each in those})
    return {
        span: [similar for similar, its in zip(those, passages[span], strict=True) if its not in withheld]
        for span, those in found.items()
    }


def admit_inspection(context: ProjectContext, opened: OpenDocument, inspection: Inspection) -> None:
    """Records as seen the labels in these prompts, replies and demonstrations."""
    result, document = inspection.result, opened.draft.document
    shown = [example.document.fingerprint for example in inspection.examples if example]
    admit_texts(context, [*shown, *(neighbour.fingerprint for neighbour in result.neighbours)])
    note_seen(context, [passage(document, span) for span in result.spans])
