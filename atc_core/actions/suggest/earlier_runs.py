"""A document's votes from before an edit of its spans or layout, kept in memory for an undo."""

import threading
from collections import OrderedDict
from collections.abc import Hashable

from atc_core.documents import Document
from atc_core.workspace.runs import Run

_KEPT = 200

_runs: OrderedDict[Hashable, Run] = OrderedDict()
_changing = threading.Lock()


def keep(key: Hashable, run: Run) -> None:
    with _changing:
        _runs[place := (key, run.result.spans, run.result.layout)] = run
        _runs.move_to_end(place)
        if len(_runs) > _KEPT:
            _runs.popitem(last=False)


def find(key: Hashable, document: Document) -> Run | None:
    return _runs.get((key, document.spans, document.layout_key))
