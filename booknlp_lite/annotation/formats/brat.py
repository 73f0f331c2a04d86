"""brat's standoff format: a text in `.txt`, and its spans, links and attributes in `.ann`."""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from booknlp_lite.annotation.files import File
from booknlp_lite.annotation.formats import standoff
from booknlp_lite.annotation.formats.standoff import (
    ADDRESSEE,
    COREF,
    EVENT,
    QUOTE,
    SPEAKER,
    UNTYPED,
    Labelled,
    Link,
)
from booknlp_lite.annotation.record import Annotated, annotated
from booknlp_lite.nn.nodes import FORMS

_SPAN = re.compile(r"(T\S*)\s+(\S+) (\d+ \d+(?:;\d+ \d+)*)(?:\s(.*))?")
_CHAIN_NAME = re.compile(r".*-\d+")  # LitBank marks each mention twice: as PROP_PER, and as Emma-0.
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_COLOURS = {"PER": "#ffd27f", EVENT: "#b5e7a0", QUOTE: "#d9d9ff"}


class _TextBound(NamedTuple):
    place: str
    key: str
    label: str
    fragments: list[tuple[int, ...]]
    wording: str

    def fits(self, text: str) -> bool:
        return self.found_in(text).split() == self.wording.split()

    def found_in(self, text: str) -> str:
        return " ".join(text[start:end] for start, end in self.fragments)


def read_brat(file: File, text_file: File) -> Annotated:
    bounds: list[_TextBound] = []
    links: list[Link] = []
    others: list[tuple[str, list[str]]] = []
    for place, line in file.lines():
        fields = line.split()
        if found := _SPAN.fullmatch(line):
            fragments = sorted(tuple(map(int, pair.split())) for pair in found[3].split(";"))
            bounds.append(_TextBound(place, found[1], found[2], fragments, found[4] or ""))
        elif line[:1] in ("R", "*") and len(fields) > 3:
            links.append(Link(fields[1], [end.rpartition(":")[2] for end in fields[2:]], place))
        elif line[:1] in ("A", "M", "E") and len(fields) > 1 + (line[0] != "E"):
            others.append((place, fields))
        elif fields and line[0] not in "#N":  # Notes and normalizations teach nothing.
            file.report(place, f"{line[:40]!r} is no brat annotation. Mend or delete the line.")
    text = _as_counted(text_file, bounds)
    spans = _spans(file, text, bounds)
    frames = {fields[0] for _, fields in others if fields[0][0] == "E"}
    for place, (key, *fields) in others:
        target = fields[0].rpartition(":")[2] if key in frames else fields[1]
        if target not in spans and target not in frames:
            file.report(place, f"this refers to {target}, which does not exist. Delete the line.")
        elif (span := spans.get(target)) and key in frames:
            spans[target] = replace(span, label=EVENT)
        elif span and fields[0].lower() == "form":
            spans[target] = replace(span, form=fields[-1])
    return annotated(file.path.stem, text, standoff.marks_of(file, text, spans, links))


def _as_counted(text_file: File, bounds: list[_TextBound]) -> str:
    """brat counts line ends and a byte-order mark, and editors change both. The wordings tell."""
    text = text_file.text()
    unix = re.sub(r"\r\n?", "\n", text)
    texts = [text, unix, unix.replace("\n", "\r\n")]
    if text_file.data().startswith(BOM_UTF8):
        texts.append(f" {text}")
    return max(dict.fromkeys(texts), key=lambda text: sum(bound.fits(text) for bound in bounds))


def _spans(file: File, text: str, bounds: list[_TextBound]) -> dict[str, Labelled | None]:
    is_litbank = any(standoff.FORM_AND_TYPE.fullmatch(bound.label) for bound in bounds)
    spans: dict[str, Labelled | None] = {}
    for bound in bounds:
        place, key, label, fragments, wording = bound
        if key in spans:
            file.report(place, f"the id {key} is used twice. Give this span another.")
            continue
        spans[key] = None
        if not bound.fits(text):
            file.report(
                place,
                f"wrong offset: the text there is {bound.found_in(text)[:60]!r}, not {wording[:60]!r}. "
                "Mend the offsets, or restore the .txt file if it was edited.",
            )
        elif any(text[one[1] : other[0]].strip() for one, other in pairwise(fragments)):
            file.report(place, f"{wording[:60]!r} skips some words. Mark it whole, or each part on its own.")
        else:
            chain = label if is_litbank and _CHAIN_NAME.fullmatch(label) else None
            start, end = fragments[0][0], fragments[-1][1]
            label = UNTYPED if chain else label
            spans[key] = Labelled(start_char=start, end_char=end, place=place, label=label, chain=chain)
    return spans


def write_brat(document: Annotated) -> dict[str, str]:
    spans, links = standoff.spans_and_links(document)
    lines = []
    for key, span in spans.items():
        parts = list(_LINE.finditer(document.text, *span.span))  # A fragment may not hold a line break.
        offsets = ";".join(f"{part.start()} {part.end()}" for part in parts)
        lines.append(f"{key}\t{span.label} {offsets}\t{' '.join(part[0] for part in parts)}")
        if span.form:
            lines.append(f"A{key[1:]}\tForm {key} {span.form}")
    for number, (label, ends, _) in enumerate(links, 1):
        # As an equivalence, a chain stays whole when the annotator deletes one of its mentions.
        is_chain = label == COREF
        lines.append(
            f"*\t{label} {' '.join(ends)}"
            if is_chain
            else f"R{number}\t{label} Arg1:{ends[0]} Arg2:{ends[1]}"
        )
    return {f"{document.name}.txt": document.text, f"{document.name}.ann": "".join(f"{x}\n" for x in lines)}


def brat_configuration(types: Sequence[str]) -> dict[str, str]:
    annotation = [
        "[entities]",
        *types,
        UNTYPED,
        EVENT,
        QUOTE,
        "",
        "[relations]",
        f"{COREF}\tArg1:<ENTITY>, Arg2:<ENTITY>, <REL-TYPE>:symmetric-transitive",
        *(f"{role}\tArg1:{QUOTE}, Arg2:<ENTITY>" for role in (SPEAKER, ADDRESSEE)),
        "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>",
        "",
        "[events]",
        "",
        "[attributes]",
        f"Form\tArg:<ENTITY>, Value:{'|'.join(FORMS)}",
    ]
    visual = [
        "[labels]",
        "",
        "[drawing]",
        "SPAN_DEFAULT\tfgColor:black, bgColor:#bfe3f2, borderColor:darken",
        "ARC_DEFAULT\tcolor:black, arrowHead:triangle-5",
        *(f"{label}\tbgColor:{colour}" for label, colour in _COLOURS.items()),
        f"{COREF}\tcolor:#888888, dashArray:3-3, arrowHead:none",
        f"{ADDRESSEE}\tcolor:#2a6fb0",
        "Form\tglyph:P|N|p",
    ]
    tools = [
        "[options]",
        "Tokens\ttokenizer:whitespace",
        "Sentences\tsplitter:newline",
        "Validation\tvalidate:all",
    ]
    files = {"annotation.conf": annotation, "visual.conf": visual, "tools.conf": tools}
    return {name: "\n".join(lines) + "\n" for name, lines in files.items()}
