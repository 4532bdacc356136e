"""Choosing the documents that a model learns from."""

from atc_core.selection.pool import Pool
from atc_core.selection.rounds import Round
