"""CoNLL-U, with mentions and chains in `Entity=` as GUM and CorefUD write them."""

from collections.abc import Iterator
from dataclasses import replace

from booknlp_lite.annotation.checks import sentences_of
from booknlp_lite.annotation.files import File
from booknlp_lite.annotation.formats.columns import Chains, Layout, Line, blocks_of
from booknlp_lite.annotation.formats.standoff import without_twins
from booknlp_lite.annotation.phrases import entity_type
from booknlp_lite.annotation.record import Annotated, Word, annotated


def read_conllu(file: File) -> Iterator[Annotated]:
    documents: list[_Document] = []
    fields = ["eid", "etype"]
    for block in blocks_of(file.lines()):
        pairs = (line[1:].partition("=") for _, line in block if line.startswith("#"))
        comments = {key.strip(): value.strip() for key, _, value in pairs}
        if "global.Entity" in comments:
            fields = comments["global.Entity"].split("-")
        if not documents or any(key.startswith("newdoc") for key in comments):
            unnamed = f"{file.path.stem}-{len(documents) + 1}" if documents else file.path.stem
            documents.append(_Document(file, comments.get("newdoc id") or unnamed))
        rows = [(place, line) for place, line in block if not line.startswith("#")]
        documents[-1].add_sentence(rows, "newpar" in comments or "newpar id" in comments)
    return (document.finished(fields) for document in documents)


class _Document:
    def __init__(self, file: File, name: str) -> None:
        self._file, self._name = file, name
        self._layout, self._chains, self._gap = Layout(), Chains(file), ""
        self._words: list[Word] = []

    def add_sentence(self, lines: list[Line], starts_paragraph: bool) -> None:
        self._gap = "\n\n" if starts_paragraph else self._gap
        rows: dict[str, tuple[str, list[str], tuple[int, int]]] = {}
        glued: set[int] = set()
        is_whole = True
        for place, line in lines:
            cells = line.rstrip().split("\t")
            first, _, last = cells[0].replace(".", "-", 1).partition("-")
            if (
                len(cells) != 10
                or not cells[1].strip()
                or not (first.isdecimal() and (last or "0").isdecimal())
            ):
                self._file.report(place, "this needs ten columns between tabs, from a number and a word on.")
                is_whole = False
                continue
            misc = dict(item.partition("=")[::2] for item in cells[9].split("|"))
            span = (self._layout.end_char + len(self._gap), self._layout.end_char)  # An empty node's.
            if "." not in cells[0]:
                glued.update(range(int(first), int(last or first) + (misc.get("SpaceAfter") == "No")))
            if not last:
                if is_whole and int(first) != len(rows) + 1:
                    self._file.report(place, f"this word should be number {len(rows) + 1}. Renumber it.")
                    is_whole = False
                span = self._layout.add(self._gap, cells[1].strip())
                rows[first] = (place, cells, span)
                self._gap = "" if int(first) in glued else " "
            self._chains.read(misc.get("Entity", ""), *span, place)
        for number, (place, cells, (start, end)) in enumerate(rows.values()):
            lemma, upos, xpos, _, head, relation = (None if cell == "_" else cell for cell in cells[2:8])
            if is_whole and head and head != "0" and (head not in rows or head == cells[0]):
                self._file.report(place, f"unknown link: the head {head} is no other word of this sentence.")
            head_char = (
                start if head == "0" else rows[head][2][0] if head in rows and head != cells[0] else None
            )
            word = Word(start_char=start, end_char=end, place=place, starts_sentence=not number)
            labels = {"lemma": lemma, "upos": upos, "xpos": xpos, "relation": relation}
            self._words.append(replace(word, head_char=head_char if is_whole else None, **labels))  # type: ignore[arg-type]

    def finished(self, names: list[str]) -> Annotated:
        self._chains.end_document()
        mentions = []
        for mention, fields in self._chains.mentions:
            kind = dict(zip(names, fields, strict=False)).get("etype")
            mentions.append(replace(mention, type=entity_type(kind) if kind else None))
        return annotated(self._name, self._layout.text, [*self._words, *without_twins(mentions)])


def write_conllu(document: Annotated) -> dict[str, str]:
    """Our model finds no morphological features, so FEATS is empty."""
    text, lines, end = document.text, [f"# newdoc id = {document.name}"], 0
    for number, words in enumerate(sentences_of(document.words), 1):
        if not end or "\n" in text[end : words[0].start_char]:
            lines.append("# newpar")
        end = words[-1].end_char
        lines.append(f"# sent_id = {'_'.join(document.name.split())}-{number}")
        lines.append(f"# text = {' '.join(text[words[0].start_char : end].split())}")
        ids = {word.start_char: i for i, word in enumerate(words, 1)}
        for i, word in enumerate(words, 1):
            head = 0 if word.head_char == word.start_char else ids.get(word.head_char)  # type: ignore[arg-type]
            misc = "SpaceAfter=No" if text[word.end_char : word.end_char + 1].strip() else None
            cells = (i, document.wording(word), word.lemma, word.upos, word.xpos, None, head, word.relation)
            lines.append("\t".join("_" if cell in (None, "") else str(cell) for cell in (*cells, None, misc)))
        lines.append("")
    return {f"{document.name}.conllu": "\n".join(lines) + "\n"}
