"""What `local_llm` runs in other processes, which cannot import a script's own functions.

The plain ways get all cores and a GPU, as the product does, and decode greedily with no grammar to slow them.
"""

import time
from collections.abc import Callable
from pathlib import Path

from loky import cpu_count

from atc_core.models.llm.decoder import Decoder

# From a prompt and a token limit to the tokens read and written.
Ask = Callable[[str, int], tuple[int, int]]


def chat_completion(path: Path, context: int, flash_attention: bool) -> Ask:
    from llama_cpp import Llama

    options = {"n_threads": cpu_count(), "n_threads_batch": cpu_count(), "n_gpu_layers": -1}
    model = Llama(str(path), n_ctx=context, flash_attn=flash_attention, verbose=False, **options)

    def ask(text: str, limit: int) -> tuple[int, int]:
        messages = [{"role": "user", "content": text}]
        usage = model.create_chat_completion(messages, max_tokens=limit, temperature=0)["usage"]
        return usage["prompt_tokens"], usage["completion_tokens"]

    return ask


def generate(folder: Path) -> Ask:
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    torch.set_num_threads(cpu_count())
    tokenizer = AutoTokenizer.from_pretrained(folder)
    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    model = AutoModelForCausalLM.from_pretrained(folder).to(device)

    def ask(text: str, limit: int) -> tuple[int, int]:
        messages = [{"role": "user", "content": text}]
        inputs = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        output = model.generate(**inputs.to(device), max_new_tokens=limit, do_sample=False)
        read = inputs["input_ids"].shape[1]
        return read, output.shape[1] - read

    return ask


def timed(load: Callable[[], Ask], texts: list[str], limit: int) -> tuple[float, float, int, int]:
    """Wall seconds, CPU seconds, and tokens read and written, after loading and a first short prompt."""
    ask = load()
    ask("Hello", 2)
    wall, cpu = time.perf_counter(), time.process_time()
    read, written = map(sum, zip(*(ask(text, limit) for text in texts), strict=True))
    return time.perf_counter() - wall, time.process_time() - cpu, read, written


def usage(decoder: Decoder) -> tuple[float, int]:
    """The product's CPU seconds and evaluated tokens so far."""
    return time.process_time(), decoder.tokens_evaluated
