"""Fitting the weights of log-linear models and small networks."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]


def likeliest_weights(
    table: Any,
    chosen: Numbers,
    weigh: Callable[[Numbers], tuple[float, Numbers]],
    spreads: Numbers,
    iterations: int,
) -> Numbers:
    """Maximises the likelihood under a normal prior, whose standard deviations are `spreads`.

    `table` is a sparse array of options by features, and `chosen` is 1 for the right options. `weigh` takes
    the options' scores to the log of their summed weight, and each one's probability.
    """
    from scipy.optimize import minimize

    # Searching in units of each weight's rough uncertainty needs far fewer iterations.
    units = (spreads**-2 + 0.05 * (table.power(2).T @ (chosen + 0.02))) ** -0.5

    def loss_and_slope(point: Numbers) -> tuple[float, Numbers]:
        weights = point * units
        scores, pull = table @ weights, weights / spreads**2
        log_total, probabilities = weigh(scores)
        loss = log_total - scores @ chosen + weights @ pull / 2
        return loss, (table.T @ (probabilities - chosen) + pull) * units

    with one_thread():
        found = minimize(
            loss_and_slope, np.zeros(len(units)), jac=True, method="L-BFGS-B", options={"maxiter": iterations}
        )
    weights: Numbers = found.x * units
    return weights


def one_thread() -> Any:
    """A context for fitting. With more threads, sums would be rounded differently on each machine."""
    return _thread_pools("scipy.optimize" in sys.modules).limit(limits=1)


@cache
def _thread_pools(with_scipy: bool) -> Any:
    """Finding them takes longer than a small fit. SciPy brings its own."""
    from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

    return ThreadpoolController()


class Adam:
    """Changes a network's layers in place, by the Adam rule."""

    def __init__(self, layers: Sequence[Any]) -> None:
        self._layers, self._steps = layers, 0
        self._moments = [(np.zeros_like(layer), np.zeros_like(layer)) for layer in layers]

    def step(self, slopes: Sequence[Any], rate: float) -> None:
        self._steps += 1
        for layer, slope, (mean, square) in zip(self._layers, slopes, self._moments, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            layer -= rate / (1 - 0.9**self._steps) * mean / (np.sqrt(square / (1 - 0.99**self._steps)) + 1e-6)


def dense_layer(inputs: int, outputs: int, chance: np.random.Generator) -> tuple[Any, Any]:
    """The first weights and bias of a fully connected layer."""
    weights = chance.standard_normal((inputs, outputs), dtype=np.float32) / inputs**0.5
    return weights, np.zeros(outputs, dtype=np.float32)


def dropout(like: Any, share: float, chance: np.random.Generator | None) -> Any:
    """A mask to multiply by. Without `chance`, as after training, nothing drops out."""
    if chance is None:
        return np.float32(1)
    return (chance.random(like.shape, dtype=np.float32) >= share) / np.float32(1 - share)
