"""A document's votes from before its spans were edited, kept in memory so that an undo restores them."""

import threading
from collections import OrderedDict
from collections.abc import Hashable

from atc_core.documents import Span
from atc_core.workspace.runs import Run

_KEPT = 200

_runs: OrderedDict[Hashable, Run] = OrderedDict()
_changing = threading.Lock()


def keep(key: Hashable, run: Run) -> None:
    with _changing:
        _runs[key, run.result.spans] = run
        _runs.move_to_end((key, run.result.spans))
        if len(_runs) > _KEPT:
            _runs.popitem(last=False)


def find(key: Hashable, spans: tuple[Span, ...]) -> Run | None:
    return _runs.get((key, spans))
