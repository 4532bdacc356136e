"""Lines that refer to components, such as stances and relations: their rules, and what they depend on."""

from collections.abc import Collection, Mapping, Sequence

from atc_core.documents.annotations import ArgumentLink, Attribute, ForeignLine, Link, Note, Origin, Relation
from atc_core.documents.questions import ON, Question, split_answer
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


def is_in_scheme(link: ArgumentLink, scheme: LabelScheme) -> bool:
    return bool(scheme.attribute(link.name) if isinstance(link, Attribute) else scheme.relation(link.type))


def link_from(id_: str, question: Question[str], answer: str, origin: Origin) -> ArgumentLink:
    """The link that gives this answer. Both it and the question name components by their ids."""
    if question.kind == "attribute":
        return Attribute(id_, question.attribute, question.component, "" if answer == ON else answer, origin)
    type_, target = split_answer(answer)
    return Relation(id_, type_, question.component, target, origin)


def id_prefix(question: Question[str]) -> str:
    return "A" if question.kind == "attribute" else "R"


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


def describe_kinds(kinds: Collection[str], scheme: LabelScheme) -> str:
    """These kinds of link in words, such as “Stance” or relations."""
    return " or ".join(f"“{kind}”" if kind else "relations" for kind in scheme.link_kinds if kind in kinds)
