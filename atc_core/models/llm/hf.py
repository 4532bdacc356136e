"""`hf:ID`: an unquantized model, run by transformers."""

import os
import sys
from pathlib import Path
from typing import Any

from atc_core.models.llm.decoder import THINKING_OFF, Logits, Tokens
from atc_core.models.llm.local import LocalModel
from atc_core.support import require_torch


class HuggingFace(LocalModel):
    def engine(self) -> type[Transformers]:
        require_torch("This model")
        return Transformers


class Transformers:
    _length: int

    def __init__(self, folder: Path) -> None:
        import torch
        from loky import cpu_count
        from transformers import AutoModelForCausalLM, AutoTokenizer, logging

        from atc_core.models.hardware import device, fast_dtype
        from atc_core.models.pretrained import SAFELY

        # A progress bar makes a semaphore, which Python would report as leaked when the worker ends.
        logging.disable_progress_bar()
        torch.set_num_threads(cpu_count())
        torch.set_grad_enabled(False)
        self._tokenizer = AutoTokenizer.from_pretrained(folder, **SAFELY)
        # As stored, unless the CPU would have to emulate 16-bit arithmetic, which is several times slower.
        dtype = "auto" if device().type != "cpu" or fast_dtype() == torch.bfloat16 else torch.float32
        self._model = AutoModelForCausalLM.from_pretrained(
            folder, dtype=dtype, use_safetensors=True, **SAFELY
        )
        try:
            self._model.to(device())
        except RuntimeError:  # The GPU cannot hold it.
            self._model.to("cpu")
        if self._model.device.type == "cpu":
            # Otherwise each pass copies the whole cache for every query head, as only GPU kernels need.
            os.environ.setdefault("TRANSFORMERS_SDPA_FORCE_GQA", "1")
        config = self._model.config.get_text_config()
        self.longest_context: int = getattr(config, "max_position_embeddings", None) or sys.maxsize
        self._empty_cache()

    def chat(self, message: str) -> str | None:
        if not self._tokenizer.chat_template:
            return None
        messages = [{"role": "user", "content": message}]
        return str(
            self._tokenizer.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=True, **THINKING_OFF
            )
        )

    def tokenize(self, text: str, special: bool) -> Tokens:
        return list(self._tokenizer.encode(text, add_special_tokens=False, split_special_tokens=not special))

    def reserve(self, length: int) -> None:
        """Does nothing: the cache grows by itself."""

    def rewind(self, length: int) -> int:
        if length < self._length and self._can_rewind:
            self._cache.crop(length - self._length)
            self._length = length
        elif length < self._length:
            self._empty_cache()
        return self._length

    def feed(self, tokens: Tokens) -> Logits:
        import torch

        ids = torch.tensor([tokens], device=self._model.device)
        output = self._model(input_ids=ids, cache=self._cache, use_cache=True, logits_to_keep=1)
        self._length += len(tokens)
        logits: Logits = output.logits[0, -1].float().cpu().numpy()
        return logits

    def _empty_cache(self) -> None:
        from transformers.cache_utils import DynamicCache, DynamicLayer, DynamicSlidingWindowLayer

        usual = DynamicCache(config=self._model.config)
        # A recurrent layer's state cannot go back.
        self._can_rewind = {*map(type, usual.layers)} <= {DynamicLayer, DynamicSlidingWindowLayer}
        # Without the config, sliding-window layers keep the old tokens that a rewind returns to.
        self._cache: Any = DynamicCache() if self._can_rewind else usual
        self._length = 0
