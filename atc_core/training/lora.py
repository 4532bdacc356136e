"""`lora`, the second paper's method: a chat model learns to answer with all of a document's labels."""

import random
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model

from atc_core.models.hardware import mixed_precision
from atc_core.models.llm.decoder import Decoder, Tokens
from atc_core.models.llm.hf import Transformers
from atc_core.support import AtcError
from atc_core.training.base import TrainingInput, TrainingMethod
from atc_core.training.chats import document_chat

_RANK = 16
# Above this many tokens, activations are computed again rather than kept.
_LONG_CHAT = 2048

# The tokens of a question and of its answer.
_Batch = tuple[Tokens, Tokens]


class Lora(TrainingMethod[_Batch], Transformers):
    """LoRA on the decoder's own engine, so that it learns from the very tokens that it will be fed."""

    def __init__(self, inputs: TrainingInput) -> None:
        TrainingMethod.__init__(self, inputs)
        with torch.enable_grad():  # The engine switches gradients off; leaving this block undoes that.
            Transformers.__init__(self, inputs.base)
        decoder = Decoder(self)
        self._batches = []
        for example in inputs.pool.examples:
            question, answer = document_chat(example, inputs.scheme)
            self._batches.append(batch := (decoder.chat_tokens(question), decoder.reply_tokens(answer)))
            if sum(map(len, batch)) > self.longest_context:
                raise AtcError(
                    f"{example.name} is longer than the model's context of {self.longest_context:,} tokens. "
                    "Leave it out of the pool, or choose another model or method."
                )
        if any(len(question) > _LONG_CHAT for question, _ in self._batches):
            self._model.gradient_checkpointing_enable({"use_reentrant": False})
        adapters = LoraConfig(r=_RANK, lora_alpha=_RANK, target_modules="all-linear", task_type="CAUSAL_LM")
        self._adapted = get_peft_model(self._model, adapters)

    def start_training(self) -> list[dict[str, Any]]:
        return [{"params": [weight for weight in self._adapted.train().parameters() if weight.requires_grad]}]

    def epoch(self, chance: random.Random) -> list[_Batch]:
        return self._batches

    def loss(self, batch: _Batch) -> Any:
        question, answer = batch
        tokens = torch.tensor([question + answer], device=self._model.device)
        with mixed_precision():
            output = self._adapted(input_ids=tokens[:, :-1], logits_to_keep=len(answer), use_cache=False)
        return torch.nn.functional.cross_entropy(output.logits[0].float(), tokens[0, len(question) :])

    def save(self, folder: Path) -> None:
        """Saves the merged weights, so that the folder needs no other and runs at the base's speed."""
        self._adapted.merge_and_unload().save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)
