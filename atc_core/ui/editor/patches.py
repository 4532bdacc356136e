"""Sending the editor only what has changed. assets/editor/patches.js puts it together again."""

from typing import Any

from atc_core.ui.editor.views import Json


def patch(before: Json, after: Json) -> Json:
    """The fields that differ. Within the same document, only its fields and components that do."""
    changed = _changed(before, after)
    old, new = before["document"], after["document"]
    if "document" in changed and old["id"] == new["id"]:
        changed["document"] = _changed(old, new)
        if len(old["components"]) == len(new["components"]):
            changed["document"].pop("components", None)
            changed["components"] = _changed(*(dict(enumerate(each["components"])) for each in (old, new)))
    return changed


def _changed(before: dict[Any, Any], after: dict[Any, Any]) -> dict[Any, Any]:
    return {name: value for name, value in after.items() if name not in before or before[name] != value}
