"""The table of models. Each is imported on first use, since some bring heavy libraries."""

from dataclasses import dataclass
from os.path import expanduser, isabs, isdir
from pkgutil import resolve_name
from typing import Literal

from atc_core.documents.scheme import LabelScheme
from atc_core.documents.settings import RunSettings
from atc_core.models.base import Model
from atc_core.support.errors import AtcError


@dataclass(frozen=True)
class ModelKind:
    usage: str
    title: str
    implementation: str
    reads: Literal["pool", "demonstrations", "prompt"]
    # Remote models get the user's text and may cost money, so they never run without a click.
    remote: bool = False
    # A deterministic model gives the same answer to the same demonstrations.
    deterministic: bool = True
    # The annotator carries the prompts to the model, and the replies back.
    by_hand: bool = False
    # It has done its learning: it casts one vote, whatever the pool and the settings.
    trained: bool = False

    @property
    def takes_the_machine(self) -> bool:
        return self.trained or (self.reads == "prompt" and not (self.remote or self.by_hand))

    def settings_read(self, settings: RunSettings) -> dict[str, object]:
        return settings.model_dump(include={"model"} if self.trained else _READ_BY[self.reads])


_READ_BY = {
    "pool": {"model", "n", "seed"},
    "demonstrations": {"model", "n", "seed", "selector", "embedder", "embedder_server", "k"},
    "prompt": None,
}


MODELS = {
    "builtin": ModelKind("builtin", "Built-in committee", "committee.model:Committee", "pool"),
    "few-shot": ModelKind("few-shot", "Few-shot learner", "few_shot.model:FewShot", "demonstrations"),
    "openai": ModelKind(
        "openai:ID", "Server", "llm.openai_chat:OpenAIChat", "prompt", remote=True, deterministic=False
    ),
    "gguf": ModelKind("gguf:PATH", "GGUF", "llm.gguf:Gguf", "prompt"),
    "hf": ModelKind("hf:ID", "Hugging Face", "llm.hf:HuggingFace", "prompt"),
    "paste": ModelKind(
        "paste", "Copy and paste", "llm.paste:Paste", "prompt", deterministic=False, by_hand=True
    ),
}
# It goes by its folder alone, so it has no name in the table.
TRAINED = ModelKind("DIR", "Trained model", "finetuned.model:Trained", "pool", trained=True)


def kind_of(model: str) -> ModelKind:
    prefix, _, target = model.partition(":")
    kind = MODELS.get(prefix)
    if kind and bool(target) == (":" in kind.usage):
        return kind
    # A full path counts even when its folder is gone, so that stored settings can still be shown and changed.
    if isdir(folder := expanduser(model)) or isabs(folder):  # noqa: PTH111, PTH112, PTH117
        return TRAINED
    usages = ", ".join(kind.usage for kind in MODELS.values())
    raise AtcError(f"There is no model “{model}”. Use {usages}, or the folder of a trained model.")


def create_model(scheme: LabelScheme, settings: RunSettings, api_key: str = "") -> Model:
    implementation: type[Model] = resolve_name(f"{__name__}.{kind_of(settings.model).implementation}")
    return implementation(scheme, settings, api_key)
