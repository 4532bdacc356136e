"""A small recurrent network that tags each word as outside a span, beginning one, or continuing one.

It reads the whole paragraph, where the CRF sees one sentence. Its gates depend on the words alone (a
quasi-recurrent network), so in NumPy all but a cheap running mean is done for all words at once.
"""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike, NDArray

from atc_core.documents import Document
from atc_core.models.features.profiles import Floats
from atc_core.models.optimizing import Adam, dense_layer, dropout, one_thread
from atc_core.models.spans.crf import Opinion, marked_paragraphs
from atc_core.models.spans.text import Paragraph

WIDTH, WINDOW = 32, 5
LEAST_USES, MOST_WORDS = 3, 5000
EPOCHS, LEAST_STEPS, BATCH_WORDS = 6, 300, 600
RATE, DROPOUT = 0.008, 0.25
# It scores each word, so over a span its evidence adds up to far more than the CRF's.
POWER, CRF_POWER = 0.1, 0.8
# Beginnings are few, and count double.
_TAG_WEIGHTS = np.array([1, 2, 1], dtype=np.float32)
# How many values each of a word's cues has, apart from the word itself: its ending, its place in the
# sentence, the sentence's place in the text, and whether the title has it.
_CUES = (500, 16, 36, 2)


class Weights(NamedTuple):
    cues: Floats
    gates: Floats
    gates_bias: Floats
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats


def _both_ways(array: Any) -> Any:
    """Turns round the time, which is the first axis, of the second half of the units."""
    return np.concatenate([array[..., :WIDTH], array[::-1, ..., WIDTH:]], axis=-1)


class Pass:
    """One run over `cues`, which are by word, paragraph and cue. `present` is 0 past a paragraph's end."""

    def __init__(
        self,
        weights: Weights,
        cues: NDArray[np.intp],
        present: Floats,
        chance: np.random.Generator | None = None,
    ) -> None:
        self._weights, self._cues, self._present = weights, cues, present[..., None]
        words = weights.cues[cues].sum(axis=2)
        self._words_open = self._present * dropout(words, DROPOUT, chance)
        padded = np.pad(words * self._words_open, [(WINDOW // 2,) * 2, (0, 0), (0, 0)])
        self._windows = np.concatenate([padded[at : at + len(cues)] for at in range(WINDOW)], axis=-1)
        news, keeping, local = np.split(
            _times(self._windows, weights.gates) + weights.gates_bias, [2 * WIDTH, 4 * WIDTH], -1
        )
        self._news = _both_ways(np.tanh(news) * self._present)
        self._keeping = _both_ways(np.tanh(keeping / 2 + 1) / 2 + 0.5)
        self._memory = (1 - self._keeping) * self._news
        for at in range(1, len(cues)):
            self._memory[at] += self._keeping[at] * self._memory[at - 1]
        self._local_open = local > 0
        self._seen = np.concatenate([_both_ways(self._memory), local * self._local_open], axis=-1)
        hidden = _times(self._seen, weights.hidden) + weights.hidden_bias
        self._hidden_open = (hidden > 0) * dropout(hidden, DROPOUT, chance)
        self._hidden = hidden * self._hidden_open
        scores = _times(self._hidden, weights.output) + weights.output_bias
        scores -= scores.max(axis=-1, keepdims=True)
        self.log_probabilities: Floats = scores - np.log(np.exp(scores).sum(axis=-1, keepdims=True))

    def slopes(self, truth: Floats) -> Weights:
        """The gradient of the summed cross-entropy. `truth` has each word's weight at its tag."""
        weights = self._weights
        scores = np.exp(self.log_probabilities) * truth.sum(axis=-1, keepdims=True) - truth
        hidden = _times(scores, weights.output.T) * self._hidden_open
        memory, local = np.split(_times(hidden, weights.hidden.T), [2 * WIDTH], -1)
        memory = _both_ways(memory)
        for at in range(len(memory) - 1, 0, -1):
            memory[at - 1] += self._keeping[at] * memory[at]
        before = np.concatenate([np.zeros_like(memory[:1]), self._memory[:-1]])
        passing = memory * (1 - self._keeping)
        news = _both_ways(passing * (1 - self._news**2)) * self._present
        keeping = _both_ways(passing * self._keeping * (before - self._news))
        gates = np.concatenate([news, keeping, local * self._local_open], axis=-1)
        words = np.zeros((len(memory) + WINDOW - 1, memory.shape[1], WIDTH), dtype=memory.dtype)
        for at, part in enumerate(np.split(_times(gates, weights.gates.T), WINDOW, -1)):
            words[at : at + len(memory)] += part
        words = words[WINDOW // 2 : -(WINDOW // 2)] * self._words_open
        places = self._cues[..., None] * WIDTH + np.arange(WIDTH)
        cues = np.bincount(
            places.ravel(), np.broadcast_to(words[:, :, None], places.shape).ravel(), weights.cues.size
        )
        return Weights(
            cues.reshape(-1, WIDTH).astype(words.dtype),
            *_of_layer(self._windows, gates),
            *_of_layer(self._seen, hidden),
            *_of_layer(self._hidden, scores),
        )


def _times(inputs: Any, weights: Any) -> Any:
    return (inputs.reshape(-1, inputs.shape[-1]) @ weights).reshape(*inputs.shape[:-1], -1)


def _of_layer(inputs: Any, outputs: Any) -> tuple[Any, Any]:
    return np.tensordot(inputs, outputs, axes=([0, 1], [0, 1])), outputs.sum(axis=(0, 1))


def _cues_of(paragraph: Paragraph, numbers: dict[str, int]) -> NDArray[np.intp]:
    words, breaks = paragraph.words, np.array(paragraph.breaks)
    sentences = np.repeat(np.arange(len(breaks) - 1), np.diff(breaks))
    part = paragraph.is_first + 2 * paragraph.is_last
    columns: list[ArrayLike] = [
        [crc32(word[-2:].encode()) % _CUES[0] for word in words],
        (np.arange(len(words)) - breaks[sentences]).clip(max=_CUES[1] - 1),
        9 * part + 3 * sentences.clip(max=2) + (sentences[-1] - sentences).clip(max=2),
        [len(word) > 3 and word in paragraph.title for word in words],
        [numbers.get(word, 0) for word in words],
    ]
    cues: NDArray[np.intp] = np.column_stack(columns) + np.cumsum([0, *_CUES])
    return cues


@dataclass(frozen=True)
class Tagger:
    numbers: dict[str, int]
    weights: Weights

    @classmethod
    def load(cls, model: bytes) -> Tagger:
        with np.load(BytesIO(model), allow_pickle=False) as arrays:
            weights = Weights(*(arrays[name].astype(np.float32) for name in Weights._fields))
            return cls(json.loads(arrays["numbers"].tobytes()), weights)

    def opinion(self, paragraph: Paragraph) -> Opinion:
        cues = _cues_of(paragraph, self.numbers)[:, None]
        run = Pass(self.weights, cues, np.ones(cues.shape[:2], np.float32))
        return Opinion(run.log_probabilities[:, 0].astype(float), POWER, CRF_POWER)


def initial_weights(words: int, chance: np.random.Generator) -> Weights:
    return Weights(
        chance.standard_normal((sum(_CUES) + words + 1, WIDTH), dtype=np.float32) * np.float32(0.15),
        *dense_layer(WINDOW * WIDTH, 5 * WIDTH, chance),
        *dense_layer(3 * WIDTH, 2 * WIDTH, chance),
        *dense_layer(2 * WIDTH, len(_TAG_WEIGHTS), chance),
    )


def fit_tagger(documents: Sequence[Document], first_line_is_title: bool) -> bytes:
    """Fits a tagger, and returns it as an archive of plain arrays. Some document must have a word."""
    marked = sorted(marked_paragraphs(documents, first_line_is_title), key=lambda pair: len(pair[0].words))
    uses = Counter(word for paragraph, _ in marked for word in paragraph.words).most_common(MOST_WORDS)
    numbers = {word: number for number, (word, count) in enumerate(uses, 1) if count >= LEAST_USES}
    sizes = np.cumsum([len(paragraph.words) for paragraph, _ in marked])
    batches = []
    for rows in np.split(np.arange(len(marked)), np.flatnonzero(np.diff(sizes // BATCH_WORDS)) + 1):
        shape = len(marked[rows[-1]][0].words), len(rows)
        cues, truth = (
            np.zeros((*shape, len(_CUES) + 1), np.intp),
            np.zeros((*shape, len(_TAG_WEIGHTS)), np.float32),
        )
        for column, (paragraph, runs) in enumerate(marked[row] for row in rows):
            tags = np.zeros(len(paragraph.words), np.intp)
            for start, end in runs:
                tags[start], tags[start + 1 : end] = 1, 2
            cues[: len(tags), column], truth[: len(tags), column] = (
                _cues_of(paragraph, numbers),
                np.diag(_TAG_WEIGHTS)[tags],
            )
        batches.append((cues, truth))
    chance = np.random.default_rng(0)
    weights = initial_weights(len(numbers), chance)
    adam, epochs = Adam(weights), max(EPOCHS, min(5 * EPOCHS, LEAST_STEPS // len(batches)))
    order = [index for _ in range(epochs) for index in chance.permutation(len(batches))]
    with one_thread():
        for step, index in enumerate(order):
            cues, truth = batches[index]
            slopes = Pass(weights, cues, truth.any(axis=-1).astype(np.float32), chance).slopes(truth)
            adam.step(slopes, RATE * (1 - step / len(order)))
    archive, arrays = BytesIO(), {name: layer.astype(np.float16) for name, layer in weights._asdict().items()}
    np.savez(
        archive, allow_pickle=False, numbers=np.frombuffer(json.dumps(numbers).encode(), np.uint8), **arrays
    )
    return archive.getvalue()
