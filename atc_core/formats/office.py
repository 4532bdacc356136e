"""The zip of XML parts that a Word or Excel file is."""

from atc_core.formats import limits
from atc_core.formats.files import InputFile, open_zip, zip_entries
from atc_core.support import AtcError


def office_parts(file: InputFile, kind: str) -> dict[str, bytes]:
    """The file's XML parts by path, after checking that they are safe to parse."""
    entries = zip_entries(open_zip(file, f"{kind} without a password"))
    parts = [entry for entry in entries if entry.suffix in (".xml", ".rels")]
    if sum(part.size for part in parts) > limits.MAX_TABLE_BYTES:
        raise limits.past_the_limit(file.path, f"{limits.MAX_TABLE_BYTES // limits.MB} MB when unpacked")
    try:
        contents = {part.path: part.read() for part in parts}
    except AtcError as error:
        raise damaged(file, kind) from error
    if sum(xml.count(b"<") - xml.count(b"</") for xml in contents.values()) > limits.MAX_ELEMENTS:
        raise limits.past_the_limit(file.path, f"{limits.MAX_ELEMENTS:,} XML elements")
    # Office writes no entities, and they can expand without bound.
    if any(b"<!DOCTYPE" in xml for xml in contents.values()):
        raise damaged(file, kind)
    return contents


def damaged(file: InputFile, kind: str) -> AtcError:
    return AtcError(f"{file.path} is damaged or is not {kind}. Open it and save it again.")
