"""brat's annotation.conf as the fields of a scheme. Events are left out: their lines are kept, not edited."""

import re
from collections import defaultdict
from typing import Any


def parse_annotation_conf(source: str) -> dict[str, Any]:
    sections: dict[str, list[tuple[str, str]]] = defaultdict(list)
    macros: dict[str, str] = {}
    section = ""
    for line in map(str.strip, source.splitlines()):
        if heading := re.fullmatch(r"\[(\w+)\]", line):
            section = heading[1].lower().replace("spans", "entities")
        elif macro := re.fullmatch(r"(<[\w-]+>)\s*=\s*(.*)", line):
            macros[macro[1]] = macro[2]
        # A name after ! only groups others, and one in angle brackets is a setting of brat's.
        elif entry := re.fullmatch(r"([^\s#!<-]\S*)\s*(.*)", line):
            arguments = re.sub(r"<[\w-]+>", lambda used: macros.get(used[0], used[0]), entry[2])
            sections[section].append((entry[1], arguments))
    labels = list(dict.fromkeys(name for name, _ in sections["entities"]))

    def values(arguments: str, role: str) -> list[str]:
        found = re.search(rf"(?:^|[\s,]){role}[?*+]?:\s*([^,\s]+)", arguments)
        return found[1].split("|") if found else []

    def allowed(name: str, section: str, role: str) -> list[str]:
        """The labels allowed for a type, gathered from all the lines that declare it."""
        types = {
            t for other, arguments in sections[section] if other == name for t in values(arguments, role)
        }
        return [label for label in labels if types & {label, "<ENTITY>", "<ANY>"}]

    attributes = [
        {"name": name, "values": values(arguments, "Value"), "on": allowed(name, "attributes", "Arg")}
        for name, arguments in dict(sections["attributes"]).items()
    ]
    relations = [
        {
            "name": name,
            "sources": allowed(name, "relations", "Arg1"),
            "targets": allowed(name, "relations", "Arg2"),
        }
        for name in dict(sections["relations"])
        if name != "ENTITY-NESTING"
    ]
    return {
        "labels": [{"name": label} for label in labels],
        "attributes": [rule for rule in attributes if rule["on"]],
        "relations": [rule for rule in relations if rule["sources"] and rule["targets"]],
    }
