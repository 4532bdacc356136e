"""How the score moves with k, n and the selector, over several documents and seeds."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean, stdev
from typing import Literal

from atc_core.actions.learn.teaching import Walkthrough
from atc_core.documents import Usage
from atc_core.evaluation.experiments import scored_document
from atc_core.evaluation.scores import score
from atc_core.support import AtcError, Cancelled

Axis = Literal["k", "n", "selector"]

K_VALUES = (1, 2, 3, 5, 8)
N_VALUES = (1, 3, 5)


@dataclass(frozen=True)
class Point:
    """One macro-F1 for each seed so far. `tokens` is what an LLM would read for one document."""

    scores: tuple[float, ...] = ()
    tokens: int = 0

    @property
    def mean(self) -> float:
        return fmean(self.scores)

    @property
    def margin(self) -> float:
        """Half of the mean's 95% interval."""
        from scipy.special import stdtrit

        seeds = len(self.scores)
        return float(stdtrit(seeds - 1, 0.975) * stdev(self.scores) / seeds**0.5) if seeds > 1 else 0


@dataclass(frozen=True)
class Curves:
    done: int = 0
    total: int = 0
    points: dict[tuple[Axis, int | str], Point] = field(default_factory=dict)

    def along(self, axis: Axis) -> dict[int | str, Point]:
        return {value: point for (its_axis, value), point in self.points.items() if its_axis == axis}

    def verdict(self, axis: Axis) -> str:
        """The best value along an axis, in words. Empty until all seeds have run."""
        points = self.along(axis)
        if self.done < self.total or len(points) < 2:
            return ""
        ranked = sorted(points, key=lambda value: points[value].mean)
        worst, best = points[ranked[0]], points[ranked[-1]]
        if best.mean - best.margin <= worst.mean + worst.margin:
            return "No clear effect: the intervals overlap."
        return f"{str(ranked[-1]).capitalize()} beats {ranked[0]} by {best.mean - worst.mean:.2f}."


@dataclass(frozen=True)
class Study:
    """The runs behind the curves: one round along k and by selector, and the lesson's k along n."""

    walk: Walkthrough
    selectors: tuple[str, ...]
    documents: int
    seeds: int

    def _runs(self) -> Iterator[tuple[Axis, Sequence[int | str], Walkthrough]]:
        """The runs, seed by seed, so that every point appears early and then settles."""
        for seed in range(self.walk.settings.seed, self.walk.settings.seed + self.seeds):
            walk = self.walk.but(seed=seed, n=1)
            yield from (("k", [k], walk.but(k=k)) for k in K_VALUES)
            yield "n", N_VALUES, walk.but(n=max(N_VALUES))
            yield from (("selector", [name], walk.but(selector=name)) for name in self.selectors)

    def usage(self) -> Usage:
        documents = [example.document for example in self.walk.corpus.texts[: self.documents]]
        return sum((walk.predictor.estimate(documents) for _, _, walk in self._runs()), Usage())

    def run(self, cancel: threading.Event, report: Callable[[Curves], None]) -> Curves:
        runs = list(self._runs())
        curves = Curves(total=len(runs))
        voted = {}
        for axis, values, base in runs:
            walks = [replace(base, example=example) for example in base.corpus.texts[: self.documents]]
            if base not in voted:
                voted[base] = [walk.predictor.run(walk.task, cancel) for walk in walks]
            if cancel.is_set():
                raise Cancelled
            if base.settings.k and not any(result.by_question for result in voted[base]):
                raise AtcError(" ".join(voted[base][0].reasons[:1]))
            failed = [r for r in voted[base] if base.predictor.model.lacks_replies(r.ballots)]
            if failed:
                raise AtcError(f"The curves are incomplete, since a request failed. {failed[0].reasons[0]}")
            points = dict(curves.points)
            for value in values:
                # Fewer votes are the first rounds of the longest run.
                rounds = int(value) if axis == "n" else 1
                results = [replace(result, ballots=result.ballots[:rounds]) for result in voted[base]]
                outcomes = [
                    o
                    for w, r in zip(walks, results, strict=True)
                    for o in scored_document(w.example, r.spans, r.suggestions).outcomes
                ]
                earlier = points.get((axis, value), Point())
                tokens = earlier.tokens or round(
                    fmean(w.usage.prompt_tokens / len(w.prompts) for w in walks) * rounds
                )
                points[axis, value] = Point(
                    (*earlier.scores, score(outcomes, base.corpus.scheme).macro_f1), tokens
                )
            report(curves := Curves(curves.done + 1, curves.total, points))
        return curves
