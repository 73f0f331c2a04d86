"""LitBank's TSV: tags beside tokens for entities and events, and standoff rows for chains and quotes."""

import re
from dataclasses import replace

from booknlp_lite.annotation.files import File
from booknlp_lite.annotation.formats.columns import Layout, blocks_of
from booknlp_lite.annotation.formats.standoff import without_twins
from booknlp_lite.annotation.phrases import entity_type
from booknlp_lite.annotation.record import Annotated, Event, Mark, Mention, Quote, Word, annotated
from booknlp_lite.nn.nodes import FORMS

TAGGED = re.compile(r"^[^\t\n]+\t(?:O|EVENT|B-\S+)(?:\t|\s*$)", re.MULTILINE)
STANDOFF = re.compile(r"^(?:MENTION|QUOTE)\t", re.MULTILINE)
_N_CELLS = {"MENTION": 9, "QUOTE": 7, "COREF": 3, "ATTRIB": 3, "COP": 3, "APPOS": 3}


def read_tagged(file: File) -> Annotated:
    """A column of B- and I- tags for each depth of nesting, or one of EVENT and O."""
    layout = Layout()
    marks: list[Mark] = []
    for sentence in blocks_of(file.lines()):
        growing: dict[int, int] = {}  # For each column, the mark that an I- tag would extend.
        for number, (place, line) in enumerate(sentence):
            word, *tags = (cell.strip() for cell in line.rstrip().split("\t"))
            if not word or not tags:
                file.report(place, "this needs a word and its tags, with tabs between them.")
                continue
            start, end = layout.add(" " if number else "\n", word)
            marks.append(Word(start_char=start, end_char=end, place=place, starts_sentence=not number))
            before, growing = growing, {}
            for column, tag in enumerate(tags):
                kind, last = entity_type(tag[2:]), marks[before.get(column, -1)]
                if tag == "EVENT":
                    marks.append(Event(start_char=start, end_char=end, place=place))
                elif tag.startswith("I-") and column in before and getattr(last, "type", None) == kind:
                    growing[column] = before[column]
                    marks[before[column]] = replace(last, end_char=end)
                elif tag.startswith(("B-", "I-")) and kind:
                    if tag[0] == "I":
                        file.report(place, f"{tag} continues no span in its column. Begin with B-{tag[2:]}.")
                    growing[column] = len(marks)
                    marks.append(Mention(start_char=start, end_char=end, place=place, type=kind))
                elif tag not in ("O", ""):
                    file.report(place, f"there is no tag {tag[:30]!r}. Use O, EVENT, B-TYPE or I-TYPE.")
    types: dict[tuple[int, int], str | None] = {}
    kept = []
    for mark in marks:
        if isinstance(mark, Mention) and types.setdefault(mark.span, mark.type) != mark.type:
            file.note(
                mark.place, f"a span has one type, so this is {types[mark.span]} and not also {mark.type}."
            )
        else:
            kept.append(mark)
    return annotated(file.path.stem, layout.text, without_twins(kept))


def read_standoff(file: File, text_file: File) -> Annotated:
    """Spans give a sentence and a token for each end, both inclusive. The text has a sentence to a line."""
    layout = Layout()
    tokens: dict[tuple[str, str], Word] = {}
    for sentence, (place, line) in enumerate(text_file.lines()):
        for i, word in enumerate(line.split()):
            start, end = layout.add(" " if i else "\n", word)
            tokens[str(sentence), str(i)] = Word(
                start_char=start, end_char=end, place=place, starts_sentence=not i
            )
    text = layout.text
    spans: dict[str, Mark | None] = {}
    links = []
    for place, line in file.lines():
        cells = line.rstrip().split("\t")
        if not line.strip():
            continue
        if len(cells) < _N_CELLS.get(cells[0], len(cells) + 1):
            file.report(place, f"this is no whole row of any of these kinds: {', '.join(_N_CELLS)}.")
        elif cells[0] not in ("MENTION", "QUOTE"):
            links.append((place, cells))
        elif cells[1] in spans:
            file.report(place, f"the id {cells[1]} is used twice. Give this span another.")
        else:
            spans[cells[1]] = _span(file, place, cells, text, tokens)
    for place, (kind, key, value, *_) in links:
        wanted = Quote if kind == "ATTRIB" else Mention
        ends = [key, value] if kind in ("COP", "APPOS") else [key]
        if unknown := [end for end in ends if not isinstance(spans.get(end, ""), wanted | None)]:
            file.report(place, f"unknown link: there is no {wanted.__name__.lower()} {unknown[0]}.")
        elif len(ends) == 1 and (span := spans[key]):
            spans[key] = replace(span, **{"speaker" if kind == "ATTRIB" else "entity": value})  # type: ignore[arg-type]
    return annotated(
        file.path.stem, text, [*tokens.values(), *without_twins([*filter(None, spans.values())])]
    )


def _span(
    file: File, place: str, cells: list[str], text: str, tokens: dict[tuple[str, str], Word]
) -> Mark | None:
    first, last = tokens.get((cells[2], cells[3])), tokens.get((cells[4], cells[5]))
    start, end = (first.start_char, last.end_char) if first and last else (0, 0)
    if start >= end or text[start:end].split() != cells[6].split():
        file.report(
            place, f"wrong offset: the text there is {text[start:end][:60]!r}, not {cells[6][:60]!r}."
        )
        return None
    if cells[0] == "QUOTE":
        return Quote(start_char=start, end_char=end, place=place)
    if cells[8] not in FORMS:
        file.report(place, f"there is no form {cells[8]!r}. Choose from: {', '.join(FORMS)}.")
    kind = entity_type(cells[7])
    return Mention(start_char=start, end_char=end, place=place, type=kind, form=cells[8], entity=cells[1])
