"""`gguf:PATH`: a quantized model, run by llama.cpp."""

import os
from pathlib import Path

import numpy as np

from atc_core.clients.hub import NO_LLAMA_CPP, llama_cpp_installed
from atc_core.models.llm.decoder import BATCH, THINKING_OFF, Logits, Tokens
from atc_core.models.llm.local import LocalModel
from atc_core.support import AtcError

# The context grows in steps, so that a slightly longer document seldom costs the cache.
CONTEXT_STEP = 2048
_ALL_LAYERS = -1


class Gguf(LocalModel):
    def engine(self) -> type[LlamaCpp]:
        if not llama_cpp_installed():
            raise AtcError(NO_LLAMA_CPP)
        return LlamaCpp


class LlamaCpp:
    """An engine on llama.cpp's C interface. The `Llama` class would fix the context's size."""

    def __init__(self, path: Path) -> None:
        import llama_cpp

        self._api = llama_cpp
        self._path = path
        self._context = None
        self._on_gpu = bool(llama_cpp.llama_supports_gpu_offload())
        llama_cpp.llama_backend_init()
        self._load()
        self.longest_context: int = llama_cpp.llama_model_n_ctx_train(self._model)

    def chat(self, message: str) -> str | None:
        from llama_cpp.llama_chat_format import Jinja2ChatFormatter

        api, vocabulary = self._api, self._vocabulary
        if not (template := api.llama_model_chat_template(self._model, None)):
            return None
        start, end = (
            api.llama_vocab_get_text(vocabulary, token).decode() if token >= 0 else ""
            for token in (api.llama_vocab_bos(vocabulary), api.llama_vocab_eos(vocabulary))
        )
        render = Jinja2ChatFormatter(template.decode(), eos_token=end, bos_token=start)
        text: str = render(messages=[{"role": "user", "content": message}], **THINKING_OFF).prompt
        # Some templates write the first token themselves; others leave it to the tokenizer.
        return start + text.removeprefix(start) if api.llama_vocab_get_add_bos(vocabulary) else text

    def tokenize(self, text: str, special: bool) -> Tokens:
        encoded = text.encode(errors="replace")
        # At worst a token a byte, and SentencePiece writes a space as three bytes.
        tokens = (self._api.llama_token * (3 * len(encoded) + 3))()
        count = self._api.llama_tokenize(
            self._vocabulary, encoded, len(encoded), tokens, len(tokens), False, special
        )
        return list(tokens[:count])

    def reserve(self, length: int) -> None:
        from loky import cpu_count

        api = self._api
        if length <= (api.llama_n_ctx(self._context) if self._context else 0):
            return
        if self._context:
            api.llama_free(self._context)
        options = api.llama_context_default_params()
        options.n_ctx = min(self.longest_context, (length // CONTEXT_STEP + 1) * CONTEXT_STEP)
        options.n_batch = options.n_ubatch = BATCH
        options.n_threads = options.n_threads_batch = cpu_count()
        options.flash_attn_type = api.LLAMA_FLASH_ATTN_TYPE_AUTO
        # Otherwise sliding-window layers drop the old tokens that a rewind returns to.
        options.swa_full = True
        self._context = api.llama_init_from_model(self._model, options)
        if not self._context and self._on_gpu:
            api.llama_model_free(self._model)
            self._on_gpu = False
            self._load()
            self.reserve(length)
        if not self._context:
            raise AtcError(
                f"There is too little memory for {length:,} tokens. Lower k, or use a smaller model."
            )

    def rewind(self, length: int) -> int:
        memory = self._api.llama_get_memory(self._context)
        # A recurrent layer's state cannot go back.
        if not self._api.llama_memory_seq_rm(memory, 0, length, -1):
            self._api.llama_memory_clear(memory, True)
        return int(self._api.llama_memory_seq_pos_max(memory, 0)) + 1

    def feed(self, tokens: Tokens) -> Logits:
        api = self._api
        array = (api.llama_token * len(tokens))(*tokens)
        if status := api.llama_decode(self._context, api.llama_batch_get_one(array, len(tokens))):
            raise RuntimeError(f"llama_decode returned {status}")
        logits = api.llama_get_logits_ith(self._context, -1)
        return np.ctypeslib.as_array(logits, (api.llama_vocab_n_tokens(self._vocabulary),))

    def _load(self) -> None:
        """Loads the weights on the GPU or, if it cannot hold them, on the CPU."""
        options = self._api.llama_model_default_params()
        options.n_gpu_layers = _ALL_LAYERS if self._on_gpu else 0
        self._model = self._api.llama_model_load_from_file(os.fsencode(self._path), options)
        if self._model:
            self._vocabulary = self._api.llama_model_get_vocab(self._model)
        elif self._on_gpu:
            self._on_gpu = False
            self._load()
        else:
            raise AtcError(
                f"Cannot open {self._path}. It is damaged, not a GGUF model, or too large for the memory. "
                "Download it again or choose another. A very new model may need a newer llama-cpp-python."
            )
