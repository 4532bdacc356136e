"""The page's address is its whole state, so a copied link gives the same view."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from atc_core.ui.widgets import by_id, mirroring


class Link:
    """The lesson's state in the page's address, which can only choose among what is offered."""

    def __init__(self) -> None:
        self._given = st.query_params.to_dict()
        self._values: dict[str, Any] = {}

    def choose(self, name: str, options: Sequence[Any], default: Any = None) -> Any:
        by_text = {_as_text(option): option for option in options}
        self._values[name] = by_text.get(
            self._given.get(name, ""), options[0] if default is None else default
        )
        return self._values[name]

    def number(self, name: str, lowest: int, highest: int, default: int) -> int:
        given = self._given.get(name, "")
        number = int(given) if given.isascii() and given.isdigit() and len(given) < 12 else default
        self._values[name] = number = min(max(number, lowest), highest)
        return number

    def several(self, name: str, options: Sequence[int], default: Sequence[int]) -> list[int]:
        by_text = {str(option): option for option in options}
        chosen = [
            by_text[part] for part in dict.fromkeys(self._given.get(name, "").split(".")) if part in by_text
        ]
        self._values[name] = chosen = chosen if name in self._given else list(default)
        return chosen

    def text(self, name: str, default: str, limit: int) -> str:
        self._values[name] = text = self._given.get(name, "").strip()[:limit] or default
        return text

    def unknown(self, name: str) -> bool:
        """Whether the address asked for something that this app does not offer."""
        return self._given.get(name) not in (None, _as_text(self._values[name]))

    def bind(self, name: str, resets: Sequence[str] = (), place: str = "") -> dict[str, Any]:
        """Widget arguments that show a value, and put each change into the address."""
        return mirroring(place + name, self._values[name], lambda new: self.go(name, new, resets))

    def among(self, name: str, titles: Mapping[Any, str], resets: Sequence[str] = ()) -> dict[str, Any]:
        """Widget arguments like those of `bind`, for a choice among ids."""
        return by_id(name, titles, self._values[name], lambda new: self.go(name, new, resets))

    def go(self, name: str, value: object, resets: Sequence[str] = ()) -> None:
        kept = {other: text for other, text in st.query_params.to_dict().items() if other not in resets}
        st.query_params.from_dict(kept | {name: _as_text(value)})

    def write(
        self, names: Sequence[str] = ("step", "corpus", "essay", "model", "selector", "k", "n", "seed")
    ) -> None:
        """Puts these values into the address, since their defaults may differ elsewhere or later."""
        explicit = {name: _as_text(self._values[name]) for name in names}
        if not explicit.items() <= self._given.items():
            st.query_params.from_dict(self._given | explicit)


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return ".".join(map(str, value))
    return str(int(value) if isinstance(value, bool) else value)
