"""Where, and in what precision, torch computes."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any, cast

import torch


@cache
def device() -> Any:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@cache
def fast_dtype() -> Any:
    """bfloat16 where the hardware has it, and otherwise float32, since emulating it is slower."""
    if device().type == "cpu":
        native = any(has for name, has in torch.cpu.get_capabilities().items() if "bf16" in name)
    else:
        native = device().type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float32


def mixed_precision() -> AbstractContextManager[None]:
    fast = torch.autocast(device().type, torch.bfloat16, enabled=fast_dtype() == torch.bfloat16)
    return cast(AbstractContextManager[None], fast)
