"""CoNLL-2012: the word in the fourth column, names in the eleventh, and chains in the last."""

import re
from collections.abc import Iterator

from booknlp_lite.annotation.files import File
from booknlp_lite.annotation.formats.columns import Chains, Layout, Line
from booknlp_lite.annotation.formats.standoff import without_twins
from booknlp_lite.annotation.phrases import entity_type
from booknlp_lite.annotation.record import Annotated, Mark, Mention, Word, annotated

BEGIN = re.compile(r"#\s*begin document\s*\(?(.*?)\)?(?:;\s*part\s+(\d+))?;?\s*$", re.MULTILINE)
_ESCAPED = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPED |= {"/.": ".", "/?": "?", "/-": "-"}
# OntoNotes marks these with its names, but they are no entities.
_VALUES = frozenset({"DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL", "NORP"})
_NAMES_COLUMN = 10


def read_conll2012(file: File) -> Iterator[Annotated]:
    parts: list[tuple[str, list[Line]]] = []
    for place, line in file.lines():
        if begin := BEGIN.match(line):
            name, part = begin[1] or file.path.stem, int(begin[2] or 0)
            parts.append((f"{name}__{part}" if part else name, []))
        elif parts and not line.startswith("#"):
            parts[-1][1].append((place, line))
        elif line.strip() and not line.startswith("#"):
            file.report(place, "this stands before the first `#begin document`. Move or delete it.")
    return (_document(file, name, lines) for name, lines in parts)


def _document(file: File, name: str, lines: list[Line]) -> Annotated:
    layout, chains, is_first = Layout(), Chains(file), True
    marks: list[Mark] = []
    named: tuple[str, int, str] | None = None
    for place, line in lines:
        cells = line.split()  # LitBank leaves the last column empty where OntoNotes writes "-".
        if len(cells) < 4:
            if cells:
                file.report(place, "this line has no word in its fourth column. Mend or delete it.")
            is_first = True
            continue
        start, end = layout.add("\n" if is_first else " ", _ESCAPED.get(cells[3], cells[3]))
        marks.append(Word(start_char=start, end_char=end, place=place, starts_sentence=is_first))
        is_first = False
        if len(cells) > 4:
            chains.read(cells[-1], start, end, place)
        cell = cells[_NAMES_COLUMN] if len(cells) > _NAMES_COLUMN + 1 else ""
        if cell.startswith("("):
            _report_unclosed(file, named)
            named = (entity_type(cell.strip("(*)")), start, place)
        if cell.endswith(")"):
            if not named:
                file.report(place, "a name ends here but never began. Open it.")
            elif named[0] not in _VALUES:
                marks.append(Mention(start_char=named[1], end_char=end, place=named[2], type=named[0]))
            named = None
    _report_unclosed(file, named)
    chains.end_document()
    return annotated(name, layout.text, without_twins([*marks, *(m for m, _ in chains.mentions)]))


def _report_unclosed(file: File, named: tuple[str, int, str] | None) -> None:
    if named:
        file.report(named[2], "a name begins here but never ends. Close it.")
