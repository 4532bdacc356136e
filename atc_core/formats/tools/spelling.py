"""Links as other tools spell them."""

from atc_core.documents import LabelScheme
from atc_core.documents.annotations import Attribute, Relation
from atc_core.documents.scheme import spelling_key

UNTYPED = "related"


def _among(spelling: str, names: list[str] | tuple[str, ...]) -> str:
    return next((name for name in names if spelling_key(name) == spelling_key(spelling)), spelling)


def relation(type_: str, source: str, target: str, scheme: LabelScheme) -> Relation:
    """A relation whose type has the scheme's spelling, if the scheme has it in any."""
    return Relation(
        "", _among(type_.strip() or UNTYPED, [rule.name for rule in scheme.relations]), source, target
    )


def attribute(name: str, target: str, value: str, scheme: LabelScheme) -> Attribute:
    name = _among(name, [rule.name for rule in scheme.attributes])
    rule = scheme.attribute(name)
    return Attribute("", name, target, _among(value, rule.values) if rule else value)
