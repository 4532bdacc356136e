"""The table of fine-tuning methods. Each is imported on first use, in the process that trains."""

from dataclasses import dataclass

from atc_core.models.finetuned.manifest import TrainingOptions
from atc_core.support import AtcError, look_up


@dataclass(frozen=True)
class MethodEntry:
    title: str
    about: str
    implementation: str
    base: str
    epochs: int
    learning_rate: float
    optional_features: bool = False


METHODS = {
    "best": MethodEntry(
        "Best",
        "An encoder that reads whole paragraphs, combined with the built-in model.",
        "best:Best",
        "FacebookAI/roberta-base",
        epochs=4,
        learning_rate=1e-4,
    ),
    "featxt": MethodEntry(
        "Features as text",
        "An encoder that reads one component, with its title, sentence and place as text.",
        "featxt:FeaTxt",
        "sentence-transformers/all-MiniLM-L6-v2",
        epochs=2,
        learning_rate=1e-4,
        optional_features=True,
    ),
    "lora": MethodEntry(
        "LoRA",
        "A chat model that learns to give all of a document's labels at once.",
        "lora:Lora",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        epochs=1,
        learning_rate=1e-3,
    ),
}


def with_defaults(options: TrainingOptions) -> TrainingOptions:
    method = look_up(METHODS, options.method, "method")
    if not (options.features or method.optional_features):
        raise AtcError(f"The method {options.method} has no features to leave out.")
    defaults = {"base": method.base, "epochs": method.epochs, "learning_rate": method.learning_rate}
    return TrainingOptions.model_validate(defaults | options.model_dump(exclude_none=True))
