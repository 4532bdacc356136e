"""The table of models. Each is imported on first use, since some bring heavy libraries."""

from os.path import expanduser, isabs, isdir
from pkgutil import resolve_name
from typing import NamedTuple

from atc_core.documents import Keys, LabelScheme, RunSettings
from atc_core.models.base import Model
from atc_core.support import AtcError


class ModelType(NamedTuple):
    # How it is named in `--model`.
    usage: str
    title: str
    implementation: str


MODELS = {
    "builtin": ModelType("builtin", "Built-in committee", "committee.model:Committee"),
    "few-shot": ModelType("few-shot", "Few-shot learner", "few_shot.model:FewShot"),
    "openai": ModelType("openai:ID", "Server", "llm.openai_chat:OpenAIChat"),
    "gguf": ModelType("gguf:PATH", "GGUF", "llm.gguf:Gguf"),
    "hf": ModelType("hf:ID", "Hugging Face", "llm.hf:HuggingFace"),
    "paste": ModelType("paste", "Copy and paste", "llm.paste:Paste"),
}
# A trained model is named by its folder alone.
_TRAINED = "finetuned.model:Trained"


def model_class(name: str) -> type[Model]:
    prefix, _, target = name.partition(":")
    if prefix in MODELS and bool(target) == (":" in MODELS[prefix].usage):
        implementation = MODELS[prefix].implementation
    # A full path counts even when its folder is gone, so that stored settings can still be shown and changed.
    elif isdir(folder := expanduser(name)) or isabs(folder):  # noqa: PTH111, PTH112, PTH117
        implementation = _TRAINED
    else:
        usages = ", ".join(each.usage for each in MODELS.values())
        raise AtcError(f"There is no model “{name}”. Use {usages}, or the folder of a trained model.")
    found: type[Model] = resolve_name(f"{__name__}.{implementation}")
    return found


def create_model(scheme: LabelScheme, settings: RunSettings, keys: Keys | None = None) -> Model:
    return model_class(settings.model)(scheme, settings, keys)
