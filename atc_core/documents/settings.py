"""Everything that decides a result."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

MAX_DEMONSTRATIONS = 50
MAX_ROUNDS = 25

# API keys that the user typed, by the server setting that each is for. They are never part of the settings.
Keys = Mapping[str, str]


class RunSettings(BaseModel):
    """A model and its settings. The defaults are the first paper's best: info + essay + 5NN + 5Ens."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    model: str = "builtin"
    # Where an `openai:` model is served; empty for the address in the environment.
    server: str = ""
    selector: str = "title"
    embedder: str = "sentence-transformers/all-MiniLM-L6-v2"
    embedder_server: str = ""
    k: int = Field(default=5, ge=0, le=MAX_DEMONSTRATIONS)
    n: int = Field(default=5, ge=1, le=MAX_ROUNDS)
    seed: int = 0
    prompt: Literal["compact", "paper"] = "compact"
    info: bool = True
    essay: bool = True
    fts: bool = False
    one_by_one: bool = False
    # In place of the instructions that the template would give.
    instructions: str = Field(default="", max_length=4000)
