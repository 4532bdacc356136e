"""Label schemes: which labels exist, what they mean and how they may be linked."""

import re
import tomllib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from atc_core.documents.annotation_conf import parse_annotation_conf
from atc_core.documents.document import digest
from atc_core.documents.questions import RELATIONS
from atc_core.support import ASSETS, AtcError, one_line
from atc_core.support.validation import validated

_PALETTE = ("#a3347f", "#0b62a8", "#0a7350", "#a85400", "#5b45b8", "#b3261e", "#00707d", "#6b6400", "#555f6e")

# brat separates its fields by white space, so a name can have none.
Name = Annotated[str, Field(pattern=r"^\S+$")]


def spelling_key(label: str) -> str:
    """A key that is equal for `MajorClaim`, `major_claim` and `Major Claim`."""
    return re.sub(r"[\s_-]+", "", label).casefold()


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Label(_Frozen):
    name: Name
    display: str = ""
    aliases: tuple[str, ...] = ()
    definition: str = ""
    colour: str = Field(default="", pattern=r"^(#[0-9a-fA-F]{6})?$")
    key: str = Field(default="", pattern=r"^[0-9]?$")
    scored_as: str = ""


class AttributeRule(_Frozen):
    name: Name
    # With no values, it is only on or off.
    values: tuple[Name, ...] = ()
    on: tuple[str, ...]
    # The label that it speaks about. The argument map hangs its components there.
    towards: str = ""


class RelationRule(_Frozen):
    name: Name
    sources: tuple[str, ...]
    targets: tuple[str, ...]


class LabelScheme(_Frozen):
    name: str
    noun: str = "text"
    first_line_is_title: bool = False
    samples: str = Field(default="", pattern=r"^\w*$")
    labels: tuple[Label, ...] = Field(min_length=1)
    attributes: tuple[AttributeRule, ...] = ()
    relations: tuple[RelationRule, ...] = ()

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for label in self.labels:
            for spelling in (label.name, *label.aliases):
                if self.find(spelling) != label.name or self.names.count(label.name) > 1:
                    raise ValueError(f"“{spelling}” names two labels")
        keys = [label.key for label in self.labels if label.key]
        if len(set(keys)) < len(keys):
            raise ValueError("two labels have the same key")
        mentioned = [label.scored_as for label in self.labels if label.scored_as]
        mentioned += [name for rule in self.attributes for name in (*rule.on, rule.towards) if name]
        mentioned += [name for rule in self.relations for name in rule.sources + rule.targets]
        if unknown := [name for name in mentioned if name not in self.names]:
            raise ValueError(f"“{unknown[0]}” is not one of the labels")
        return self

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(label.name for label in self.labels)

    @cached_property
    def rules_key(self) -> str:
        """A hash of what a fitted model depends on. A new colour or definition does not change it."""
        rules = [rule.model_dump(exclude={"towards"}) for rule in (*self.attributes, *self.relations)]
        return digest(self.names, self.first_line_is_title, rules)

    @cached_property
    def link_kinds(self) -> tuple[str, ...]:
        return (*(rule.name for rule in self.attributes), *[RELATIONS] * bool(self.relations))

    def may_have(self, label: str | None, kind: str) -> bool:
        """Whether a component with that label may have that kind of link."""
        if kind == RELATIONS:
            return any(label in rule.sources for rule in self.relations)
        return any(label in rule.on for rule in self.attributes if rule.name == kind)

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        return {
            spelling_key(text): label.name for label in self.labels for text in (label.name, *label.aliases)
        }

    def find(self, spelling: str) -> str | None:
        """The label that a file or a model means by `spelling`, if any."""
        return spelling if spelling in self.names else self._by_spelling.get(spelling_key(spelling))

    def label(self, name: str) -> Label:
        return self.labels[self.names.index(name)]

    def attribute(self, name: str) -> AttributeRule | None:
        return next((rule for rule in self.attributes if rule.name == name), None)

    def relation(self, name: str) -> RelationRule | None:
        return next((rule for rule in self.relations if rule.name == name), None)

    def key(self, name: str) -> str:
        """The label's shortcut. If the scheme gives none, the first ten labels get the digits."""
        if any(label.key for label in self.labels):
            return self.label(name).key
        return "1234567890"[self.names.index(name) :][:1]

    def display(self, name: str) -> str:
        return self.label(name).display or name

    def colour(self, name: str) -> str:
        return self.label(name).colour or _PALETTE[self.names.index(name) % len(_PALETTE)]

    def fold(self, name: str) -> str:
        """The label that `name` counts as in scores."""
        return self.label(name).scored_as or name


def shipped_schemes() -> list[str]:
    return sorted(
        (path.stem for path in (ASSETS / "schemes").glob("*.toml")), key=lambda name: name != "essays"
    )


def _validated(fields: dict[str, Any], what: str) -> LabelScheme:
    if not fields.get("labels"):
        raise AtcError(f"{what} names no label.")
    return validated(LabelScheme, fields, f"{what} is not a valid scheme: ")


def parse_scheme(source: bytes, file_name: str) -> LabelScheme:
    """Reads a scheme from a TOML file, or from brat's annotation.conf."""
    is_brat = file_name.lower().endswith(".conf")
    try:
        fields = (parse_annotation_conf if is_brat else tomllib.loads)(source.decode("utf-8-sig"))
    except ValueError as error:
        raise AtcError(
            f"{file_name} is not a {'brat' if is_brat else 'TOML'} file in UTF-8: {error}."
        ) from error
    return _validated({"name": Path(file_name).stem} | fields, file_name)


def scheme_of_labels(labels: Iterable[str]) -> LabelScheme:
    """A scheme with just these labels. brat allows no spaces, so they become underscores."""
    distinct: dict[str, str] = {}
    for label in filter(None, map(one_line, labels)):
        distinct.setdefault(spelling_key(label), label)
    fields = [{"name": label.replace(" ", "_"), "display": label} for label in distinct.values()]
    return _validated({"name": "own labels", "labels": fields}, "The list")


def scheme_of_typed_labels(typed: str) -> LabelScheme:
    return scheme_of_labels(re.split(r"[\r\n,;，、]", typed))


def load_scheme(name_or_file: str) -> LabelScheme:
    shipped = shipped_schemes()
    path = ASSETS / "schemes" / f"{name_or_file}.toml" if name_or_file in shipped else Path(name_or_file)
    if not path.is_file():
        raise AtcError(
            f"There is no scheme “{name_or_file}”. Use {', '.join(shipped)}, a TOML file or an "
            "annotation.conf."
        )
    return parse_scheme(path.read_bytes(), path.name)
