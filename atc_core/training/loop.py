"""The one training loop."""

import math
import random
import threading
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import torch
from loky import cpu_count
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup

from atc_core.support import AtcError, look_up
from atc_core.training import METHODS
from atc_core.training.base import TrainingInput, TrainingMethod

_WARM_UP = 0.1


def learn(inputs: TrainingInput, folder: Path, on_progress: Callable[[int, int, float], None]) -> None:
    options = inputs.options
    # Even a hidden progress bar makes a semaphore, which Python would report as leaked.
    tqdm.set_lock(threading.RLock())
    torch.set_num_threads(cpu_count(only_physical_cores=True))
    torch.manual_seed(options.seed)
    chance = random.Random(options.seed)
    method: TrainingMethod[Any] = resolve_name(
        f"{__package__}.{look_up(METHODS, options.method, 'method').implementation}"
    )(inputs)
    epochs = [method.epoch(chance) for _ in range(options.epochs or 1)]
    batches = [batch for epoch in epochs for batch in chance.sample(epoch, len(epoch))]

    optimizer = torch.optim.AdamW(method.start_training(), lr=options.learning_rate, fused=True)
    weights = [weight for group in optimizer.param_groups for weight in group["params"]]
    schedule = get_linear_schedule_with_warmup(optimizer, int(_WARM_UP * len(batches)), len(batches))
    for step, batch in enumerate(batches, 1):
        loss = method.loss(batch)
        loss.backward()
        if not math.isfinite(torch.nn.utils.clip_grad_norm_(weights, 1.0)):
            raise AtcError(f"The training went astray at step {step}. Try a lower learning rate.")
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        on_progress(step, len(batches), loss.item())
    method.save(folder)
