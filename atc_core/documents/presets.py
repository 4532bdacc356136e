"""The papers' settings by name."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any

from atc_core.documents.settings import RunSettings
from atc_core.support import ASSETS

_BOTH_PAPERS = {"prompt": "paper", "info": True, "essay": True, "fts": False, "one_by_one": False}


@dataclass(frozen=True)
class Preset:
    title: str
    settings: dict[str, Any]

    def applied_to(self, settings: RunSettings) -> RunSettings:
        return settings.model_copy(update=_BOTH_PAPERS | self.settings)


@cache
def presets() -> dict[str, Preset]:
    return {
        name: Preset(**row)
        for name, row in tomllib.loads((ASSETS / "presets.toml").read_text("utf-8")).items()
    }
