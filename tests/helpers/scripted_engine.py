"""A local model without weights. Its file holds the script: a word from `Scripted.feed`, or nothing."""

import os
import re
import signal
import time
import zlib

import numpy as np

from atc_core.models.llm.local import LocalModel

SPECIAL = 256


def logits_after(tokens):
    """Any wrong token in the cache changes them all."""
    return (
        np.random.default_rng(zlib.crc32(repr(tokens).encode())).normal(size=SPECIAL + 1).astype(np.float32)
    )


class Scripted:
    """A token a byte, and one special token."""

    longest_context = 100_000

    def __init__(self, path=None, template="[END]user\n{}[END]model\n", can_rewind=True):
        self.script = path.read_text() if path else ""
        self.template = template
        self.can_rewind = can_rewind
        self.cache = []
        self.room = 0

    def chat(self, message):
        return self.template and self.template.format(message)

    def tokenize(self, text, special):
        pieces = re.split(r"(\[END\])", text)
        return [
            t for piece in pieces for t in ([SPECIAL] if special and piece == "[END]" else piece.encode())
        ]

    def reserve(self, length):
        if length > self.room:
            self.room, self.cache = length, []

    def rewind(self, length):
        self.cache = self.cache[:length] if self.can_rewind or length >= len(self.cache) else []
        return len(self.cache)

    def feed(self, tokens):
        os.write(1, b"A library's noise")
        match self.script:
            case "crash":
                os.kill(os.getpid(), signal.SIGKILL)
            case "raise":
                raise ValueError("bad tensor")
            case "nonsense":
                return np.full(SPECIAL + 1, np.nan)
            case "slow":
                time.sleep(0.2)
            case "stuck":
                time.sleep(60)
        self.cache += tokens
        assert len(self.cache) <= self.room
        return logits_after(self.cache)


class ScriptedModel(LocalModel):
    def engine(self):
        return Scripted


def tokens_evaluated(decoder):
    return decoder.tokens_evaluated
