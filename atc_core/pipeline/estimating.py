"""What a remote run will take, reckoned before anything is sent."""

from collections.abc import Sequence

from atc_core.documents.ballots import Usage
from atc_core.documents.document import Document
from atc_core.models.llm.prompted import REPLY_TOKENS_PER_COMPONENT
from atc_core.pipeline.predictor import Predictor
from atc_core.prompting.prompts import build_prompts, estimate_tokens

# Assembling every prompt of a large batch would take seconds, and tell no more.
_SAMPLE = 12


def estimate(documents: Sequence[Document], predictor: Predictor) -> Usage:
    """Before retries, cached replies and any reasoning tokens."""
    documents = [document for document in documents if document.spans]
    if not documents or predictor.kind.reads != "prompt":
        return Usage()
    # Demonstrations of a similar length stand in for the selector's, which might need a download.
    settings = predictor.settings.model_copy(update={"selector": "length"})
    stand_in = Predictor(predictor.pool, predictor.scheme, settings)
    sizes = []
    for document in documents[:: -(-len(documents) // _SAMPLE)]:
        task, _ = stand_in.draw(document)
        for round_ in task.rounds:
            all_at_once = settings.model_copy(update={"one_by_one": False})
            [prompt] = build_prompts(
                document, round_.examples, task.pool.label_counts, predictor.scheme, all_at_once
            )
            sizes.append(estimate_tokens(prompt.text))
    answers = settings.n * sum(len(document.spans) for document in documents)
    requests = answers if settings.one_by_one else settings.n * len(documents)
    return Usage(requests, round(requests * sum(sizes) / len(sizes)), answers * REPLY_TOKENS_PER_COMPONENT)
