"""From documents to suggestions: spans, rounds, votes and the tally."""

from atc_core.pipeline.advice import Advice, advise
from atc_core.pipeline.predictor import Predictor
from atc_core.pipeline.results import Result
