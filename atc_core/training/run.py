"""Training a model, from the pool to its folder. Only the training's own process loads torch."""

import threading
from datetime import UTC, datetime
from pathlib import Path

from atc_core.clients.hub import local_path
from atc_core.documents import LabelScheme
from atc_core.models.finetuned.manifest import (
    MANIFEST_FILE,
    ModelManifest,
    TrainingOptions,
    checksum,
    read_manifest,
)
from atc_core.selection import Pool
from atc_core.support import AtcError, require_torch
from atc_core.training import with_defaults
from atc_core.training.base import TrainingInput
from atc_core.training.drafts import draft_for, publish
from atc_core.training.process import OnProgress, run_apart


def train(
    pool: Pool,
    scheme: LabelScheme,
    options: TrainingOptions,
    out: Path,
    cancel: threading.Event | None = None,
    on_progress: OnProgress = lambda step, steps, loss: None,
) -> Path:
    """Trains a model and returns its folder. After `AtcError` or `Cancelled` there is none.

    `out` must be new or empty. The pretrained model is downloaded first, if need be.
    """
    require_torch("Training")
    cancel, options, out = cancel or threading.Event(), with_defaults(options), out.expanduser().resolve()
    if len(pool.label_counts) < 2:
        raise AtcError(
            "There is too little to learn from. Add documents with at least two labels to the pool."
        )
    if foreign := sorted(pool.label_counts.keys() - scheme.names):
        raise AtcError(f"The pool has labels that the scheme {scheme.name} lacks: {', '.join(foreign)}.")
    with draft_for(out) as draft:
        inputs = TrainingInput(pool, scheme, options, local_path(f"hf:{options.base}", cancel))
        inherited = read_manifest(inputs.base).fingerprints if (inputs.base / MANIFEST_FILE).exists() else ()
        run_apart(_learn, inputs, draft, cancel, on_progress)
        manifest = ModelManifest(
            scheme=scheme,
            options=options,
            finished=datetime.now(UTC),
            documents=len(pool),
            components=pool.label_counts.total(),
            # A model that starts from a trained one has seen that one's documents too.
            fingerprints=tuple(sorted({*inherited, *(e.document.fingerprint for e in pool.examples)})),
            checksums={file.name: checksum(file) for file in sorted(draft.iterdir()) if file.is_file()},
        )
        (draft / MANIFEST_FILE).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
        return publish(draft, out)


def _learn(inputs: TrainingInput, folder: Path, on_progress: OnProgress) -> None:
    from atc_core.training.loop import learn

    learn(inputs, folder, on_progress)
