"""A UIMA CAS, in XMI or JSON, as a flat set of records.

A CAS library would need the project's type system, stop at the first fault, and know no line numbers.
"""

import json
import re
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from lxml import etree

from booknlp_lite.annotation.files import File
from booknlp_lite.errors import BadInput

XMI = "http://www.omg.org/XMI"
_JSON_ID = re.compile(r'"%ID"\s*:\s*(\d+)')


@dataclass(frozen=True, kw_only=True)
class Record:
    type: str  # Without its package.
    features: dict[str, str]  # A reference is the other record's id.
    place: str
    is_indexed: bool  # What an annotator deletes stays in the file while something refers to it.


@dataclass(frozen=True)
class Cas:
    text: str
    records: dict[str, Record]


def utf16_offsets(text: str) -> list[int]:
    """Java's offset for each of ours, the end included. It counts an emoji as two."""
    return list(accumulate((1 + (char > "\uffff") for char in text), initial=0))


def read_xmi(file: File) -> Cas:
    # XML 1.1 may hold control characters, which lxml refuses. A space keeps the offsets.
    data = re.sub(rb"&#(?:[1-8]|1[124-9]|2\d|3[01]|x0?[1-8bcef]|x1[\da-f]);", b" ", file.data(), flags=re.I)
    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise BadInput(
            f"{file.path}:{error.lineno}: this XML is damaged ({error.msg}). Export it again."
        ) from None
    elements = [(etree.QName(e).localname, e) for e in root.iterchildren(etree.Element)]
    members = {key for name, e in elements if name == "View" for key in e.get("members", "").split()}
    records = {}
    for name, element in elements:
        if key := element.get(f"{{{XMI}}}id"):
            place = f"{file.path}:{element.sourceline} (xmi:id {key})"
            records[key] = Record(
                type=name, features=dict(element.attrib), place=place, is_indexed=key in members
            )
    return _with_text(file, records)


def read_json(file: File) -> Cas:
    source = file.text()
    lines = {found: n for n, line in enumerate(source.split("\n"), 1) for found in _JSON_ID.findall(line)}
    try:
        content: dict[str, Any] = json.loads(source)
        members = {str(key) for view in content["%VIEWS"].values() for key in view["%MEMBERS"]}
        records = {
            (key := str(item["%ID"])): Record(
                type=item["%TYPE"].rpartition(".")[2],
                features={name.lstrip("@"): str(value) for name, value in item.items() if value is not None},
                place=f"{file.path}:{lines.get(key, 1)} (%ID {key})",
                is_indexed=key in members,
            )
            for item in content["%FEATURE_STRUCTURES"]
        }
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise BadInput(f"{file.path}: this CAS is damaged ({error!r}). Export it again.") from None
    return _with_text(file, records)


def _with_text(file: File, records: dict[str, Record]) -> Cas:
    for record in records.values():
        if record.type == "Sofa" and record.features.get("sofaID") == "_InitialView":
            return Cas(record.features.get("sofaString", ""), records)
    raise BadInput(f"{file.path}: this holds no text. Export it again as UIMA CAS XMI or JSON.")
