"""A document as one annotator's decisions have left it."""

from collections.abc import Mapping
from dataclasses import replace

from atc_core.documents.annotations import AnnotatedText, Component, Source
from atc_core.documents.ballots import Suggestion
from atc_core.documents.document import Span
from atc_core.documents.scheme import LabelScheme
from atc_core.errors import AtcError


class Draft:
    """Components are held by key: an imported one's key is its brat id."""

    def __init__(self, imported: AnnotatedText, scheme: LabelScheme, afresh: bool) -> None:
        self.imported = imported
        self.scheme = scheme
        self.afresh = afresh
        self.components = {component.id: component for component in imported.components}
        self.imported_labels = {component.id: component.label for component in imported.components}
        self.decided: set[str] = set()
        self.finished = False

    def component(self, key: str) -> Component:
        if key not in self.components:
            raise AtcError("That component is no longer there.")
        return self.components[key]

    def decide(self, key: str, label: str, on_screen: Suggestion | None) -> None:
        component = self.component(key)
        if label not in self.scheme.names:
            raise AtcError(f"“{label}” is not a label of this project.")
        source: Source = "accepted" if label == self.offered(key, on_screen) else "corrected"
        self.components[key] = replace(component, label=label, source=source, suggestion=on_screen)
        self.decided.add(key)

    def offered(self, key: str, suggestion: Suggestion | None) -> str | None:
        """The label that a component shows until it is decided."""
        return self._label_to_check(key) or (suggestion.label if suggestion else None)

    def _label_to_check(self, key: str) -> str | None:
        return None if self.afresh else self.imported_labels.get(key)

    def shown(self, suggestions: Mapping[Span, Suggestion]) -> list[Component]:
        """In text order, each with the label that Enter would confirm and the model's latest suggestion."""
        shown = []
        for component in self.as_decided().components:
            suggestion = suggestions.get(component.span)
            if component.id not in self.decided and not self._label_to_check(component.id):
                component = replace(
                    component, label=suggestion.label if suggestion else None, source="suggested"
                )
            shown.append(replace(component, suggestion=suggestion))
        return shown

    def as_decided(self) -> AnnotatedText:
        """With no suggestion in it: an undecided component keeps its imported label."""
        return replace(self.imported, components=tuple(self.components.values()))

    def with_suggestions(self, suggestions: Mapping[Span, Suggestion]) -> AnnotatedText:
        """As on screen. A decided component carries the suggestion that the annotator saw."""
        components = []
        for shown in self.shown(suggestions):
            own = self.components[shown.id]
            if shown.id in self.decided or not shown.label:
                shown = own
            components.append(replace(shown, suggestion=shown.suggestion or own.suggestion))
        return replace(self.imported, components=tuple(components))
