"""Both papers' training sets as chats, for `lora` and for trainers elsewhere."""

import json
from collections import Counter
from collections.abc import Iterator

from atc_core.documents import Example, LabelScheme
from atc_core.models.finetuned.feature_text import component_texts
from atc_core.models.finetuned.manifest import TrainingOptions
from atc_core.models.finetuned.model import LORA_PROMPT
from atc_core.prompting.prompts import build_prompts, component_name
from atc_core.selection import Pool
from atc_core.support import AtcError
from atc_core.training import with_defaults

# A question and its answer.
Chat = tuple[str, str]


def document_chat(example: Example, scheme: LabelScheme) -> Chat:
    """The second paper's example: all of a document's labels at once, as the decoder reads them."""
    [prompt] = build_prompts(example.document, [], Counter(), scheme, LORA_PROMPT)
    labels = {component_name(index): label for index, label in enumerate(example.labels)}
    return prompt.text, json.dumps(labels, ensure_ascii=False, separators=(",", ":"))


def _component_chats(example: Example, scheme: LabelScheme, features: bool) -> Iterator[Chat]:
    """The first paper's examples: one for each component."""
    task = f"Classify this argument component. Reply with one of: {', '.join(scheme.names)}."
    for text, label in zip(component_texts(example.document, scheme, features), example.labels, strict=True):
        yield f"{task}\n\n{text}", label


def chat_jsonl(pool: Pool, scheme: LabelScheme, options: TrainingOptions) -> bytes:
    """The training set of `featxt` or `lora`, with one list of `messages` a line."""
    if with_defaults(options).method == "lora":
        chats = [document_chat(example, scheme) for example in pool.examples]
    elif options.method == "featxt":
        chats = [chat for e in pool.examples for chat in _component_chats(e, scheme, options.features)]
    else:
        raise AtcError(f"The method {options.method} does not learn from chats. Use featxt or lora.")
    if not chats:
        raise AtcError("The pool has no labelled document. Add some to it.")
    lines = (
        {"messages": [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]}
        for question, answer in chats
    )
    # In ASCII, since some readers also end a line at U+2028.
    return "".join(f"{json.dumps(line)}\n" for line in lines).encode()
