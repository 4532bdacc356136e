"""Prompts, assembled from the templates in assets/prompts or the user's own in the workspace."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import FileSystemLoader, StrictUndefined, TemplateError
from jinja2.sandbox import SandboxedEnvironment

from atc_core.documents import Document, Example, LabelScheme, RunSettings, digest
from atc_core.documents.layout import body_of
from atc_core.documents.text.tagging import insert_tags
from atc_core.support import ASSETS, AtcError, one_line
from atc_core.support.paths import home


@dataclass(frozen=True, slots=True)
class Prompt:
    """One user message. `asks` holds the indices of the spans that it wants labels for."""

    instructions: str
    demonstrations: tuple[str, ...]
    question: str
    asks: tuple[int, ...]

    @property
    def text(self) -> str:
        return "\n\n".join((self.instructions, *self.demonstrations, self.question))


def component_name(index: int) -> str:
    """AC1, AC2 and so on, in text order. brat's own ids would give the labels away."""
    return f"AC{index + 1}"


def estimate_tokens(text: str) -> int:
    """A rough count of four characters a token, which needs no tokenizer."""
    return -(-len(text) // 4)


def defuse(text: str) -> str:
    """Keeps a user's text from opening or closing a tag. Comparisons such as `p < .05` stay."""
    return re.sub(r"<(?!\s*[\d.=])", "&lt;", text.replace("\ufeff", ""))


def template_folder() -> Path:
    """The folder for the user's templates. Each replaces the shipped one of the same name."""
    return home() / "prompts"


def template_version() -> str:
    """A value that changes when the user changes a template."""
    return digest([(path.name, path.read_bytes().hex()) for path in sorted(template_folder().glob("*.j2"))])


def build_prompts(
    document: Document,
    demonstrations: Sequence[Example],
    label_counts: Counter[str],
    scheme: LabelScheme,
    settings: RunSettings,
) -> list[Prompt]:
    """A round's prompt or, one by one, a prompt for each span."""

    templates = _environment(template_folder(), template_version())

    def render(template: str, **values: Any) -> str:
        try:
            found = templates.get_template(f"{template}.j2")
            return found.render(scheme=scheme, settings=settings, **values).strip()
        except (TemplateError, UnicodeDecodeError) as error:
            raise AtcError(
                f"The template {template}.j2 in {template_folder()} is faulty: {error}."
            ) from error

    def show(shown: Document, labels: Sequence[str] | None) -> str:
        return render(settings.prompt if settings.essay else "components", **_describe(shown, labels, scheme))

    total = label_counts.total()
    shares = {name: round(100 * label_counts[name] / total) for name in scheme.names} if total else {}
    instructions = settings.instructions or render(
        "instructions", shares=shares, has_examples=bool(demonstrations)
    )
    examples = tuple(render("example", body=show(e.document, e.labels)) for e in demonstrations)
    body = show(document, None)
    indices = tuple(range(len(document.spans)))
    return [
        Prompt(
            instructions, examples, render("question", body=body, names=[*map(component_name, asks)]), asks
        )
        for asks in ([(index,) for index in indices] if settings.one_by_one else [indices])
    ]


def _describe(original: Document, labels: Sequence[str] | None, scheme: LabelScheme) -> dict[str, Any]:
    body = body_of(original, scheme.first_line_is_title)
    document, places = body.document, body.places
    components = [
        {
            "name": component_name(index),
            # In a component's line, a bar comes before its features and its class.
            "text": defuse(one_line(span.text_in(document.text))).replace("|", "&#124;"),
            "label": labels[index] if labels else None,
            "place": places[index],
        }
        for index, span in enumerate(document.spans)
    ]
    tags = [
        (f"<{c['name']}: {c['label']}>" if labels else f"<{c['name']}>", f"</{c['name']}>")
        for c in components
    ]
    return {
        "text": _tidy(defuse(document.text)),
        "tagged_text": _tidy(insert_tags(document, tags, defuse)),
        "components": components,
    }


def _tidy(text: str) -> str:
    return "\n".join(text.strip().splitlines())


@lru_cache(maxsize=4)
def _environment(own_templates: Path, version: str) -> SandboxedEnvironment:
    """A Jinja environment for each version, since Jinja would not notice a new overriding file."""
    return SandboxedEnvironment(
        loader=FileSystemLoader([own_templates, ASSETS / "prompts"], encoding="utf-8-sig"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
