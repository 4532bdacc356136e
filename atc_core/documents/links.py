"""Lines that refer to components, such as stances and relations: their rules, and what they depend on."""

from collections.abc import Collection, Mapping, Sequence

from atc_core.documents.annotations import Attribute, ForeignLine, Link, Note, Relation
from atc_core.documents.scheme import LabelScheme


def broken_rule(link: Link, labels: Mapping[str, str | None], scheme: LabelScheme) -> str:
    """The rule that `link` breaks, if any. `labels` are by id. A type that the scheme lacks has no rules."""

    def only(what: str, allowed: Sequence[str], end: str) -> str:
        fits = labels.get(end) in (None, *allowed)
        return "" if fits else f"{what} {' or '.join(map(scheme.display, allowed))}"

    if isinstance(link, Attribute) and (attribute := scheme.attribute(link.name)):
        return only(f"{link.name} goes only on", attribute.on, link.target)
    if isinstance(link, Relation) and (relation := scheme.relation(link.type)):
        return only(f"“{link.type}” starts only from", relation.sources, link.source) or only(
            f"“{link.type}” leads only to", relation.targets, link.target
        )
    return ""


def breaking_rules(
    links: Sequence[Link], labels: Mapping[str, str | None], scheme: LabelScheme
) -> list[Link]:
    return [link for link in links if broken_rule(link, labels, scheme)]


def with_dependents(chosen: Collection[Link], links: Sequence[Link]) -> set[Link]:
    """The chosen links, and all that refer to them, directly or not."""
    found, latest = set(chosen), set(chosen)
    while latest:
        ids = {link.id for link in latest}
        latest = {link for link in links if ids.intersection(link.references)} - found
        found |= latest
    return found


def describe_link(link: Link, names: Mapping[str, str]) -> str:
    """The link in words. `names` says what to call each component."""
    ends = [names.get(reference, f"a removed component ({reference})") for reference in link.references]
    match link:
        case Attribute():
            return f"{link.id}: {link.name} {link.value} on {ends[0]}"
        case Relation():
            return f"{link.id}: {ends[0]} {link.type} {ends[1]}"
        case Note():
            return f"{link.id}: the note “{link.text}” on {ends[0]}"
        case ForeignLine():
            return " ".join(link.line.split())
