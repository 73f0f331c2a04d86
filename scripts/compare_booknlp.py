"""Compare our BookNLP files with BookNLP's own for one novel, and our parse with en_core_web_sm's.

    python scripts/compare_booknlp.py DATA/published/booknlp_emma/158_emma \\
        DATA/ud/lines/en_lines-ud-test.conllu --page docs/migrating.md

Needs the `dev` extra and spaCy's en_core_web_sm.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import conllu
import numpy as np
import pyarrow as pa
import spacy
from spacy.language import Language
from spacy.tokens import Doc

from booknlp_lite.api import Book, annotate, load_book
from booknlp_lite.book.parse import Parse, to_spacy
from booknlp_lite.book.parse.to_spacy import RENAMED
from booknlp_lite.interop.booknlp_format import GENDER_CATEGORIES, ROLES
from booknlp_lite.interop.importer.files import beside, read_output
from booknlp_lite.interop.importer.locating import locate_tokens
from booknlp_lite.interop.writer import Options
from booknlp_lite.interop.writer.characters import book_entries
from booknlp_lite.interop.writer.lists import ListRules
from booknlp_lite.interop.writer.view import make_view

LIST_LABELS = ("nsubj", "nsubjpass", "dobj", "poss", "agent", "attr", "acomp", "conj")
N_CHARACTERS = 6
Listed = set[tuple[str, int]]  # A role, and its word's token in our tables.


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in (header, ["---"] * len(header), *rows))


def f1(ours: set[Any], theirs: set[Any]) -> str:
    return f"{200 * len(ours & theirs) / max(len(ours) + len(theirs), 1):.1f}"


def treebank_tokens(path: Path) -> pa.Table:
    rows: list[dict[str, Any]] = []
    for sentence_id, sentence in enumerate(conllu.parse(path.read_text(encoding="utf-8"))):
        first = len(rows)
        for token in sentence.filter(id=lambda i: isinstance(i, int)):
            head = first + token["head"] - 1 if token["head"] else len(rows)
            xpos = token["xpos"] if token["xpos"] in spacy.glossary.GLOSSARY else _penn_tag(token)
            rows.append(
                {"word": token["form"], "lemma": token["lemma"], "upos": token["upos"], "xpos": xpos}
                | {"head": head, "relation": token["deprel"], "sentence_id": sentence_id}
            )
    return pa.Table.from_pylist(rows)


def _penn_tag(token: conllu.Token) -> str:
    """The Penn tags that the conversion reads, for a treebank with a tag set of its own."""
    if token["upos"] == "PART":
        return {"to": "TO", "'s": "POS", "'": "POS"}.get(token["form"].lower(), "RB")
    if token["upos"] in ("VERB", "AUX"):
        is_bare = (token["feats"] or {}).get("VerbForm") == "Inf"
        return "VB" if is_bare else "VBG" if token["form"].endswith("ing") else "VBD"
    return "XX"


def reference_parse(nlp: Language, tokens: pa.Table) -> Parse:
    """en_core_web_sm's parse of the same tokens and sentences, so that nothing needs aligning."""
    sentences = defaultdict(list)
    for word, sentence in zip(tokens["word"].to_pylist(), tokens["sentence_id"].to_pylist(), strict=True):
        sentences[sentence].append(
            word.translate(str.maketrans("‘’“”", "''\"\""))
        )  # It was trained on these.
    docs = (Doc(nlp.vocab, w, sent_starts=[i == 0 for i in range(len(w))]) for w in sentences.values())
    parse = Parse([], [])
    for doc in nlp.pipe(docs):
        first = len(parse.heads)
        parse.heads.extend(first + token.head.i for token in doc)
        parse.labels.extend(token.dep_ for token in doc)
    return parse


def parse_table(nlp: Language, sources: dict[str, pa.Table]) -> str:
    rows = []
    for name, tokens in sources.items():
        words = [token for token, upos in enumerate(tokens["upos"].to_pylist()) if upos != "PUNCT"]
        labels = [(RENAMED | {"root": "ROOT"}).get(label, label) for label in tokens["relation"].to_pylist()]
        parses = (reference_parse(nlp, tokens), Parse(tokens["head"].to_pylist(), labels), to_spacy(tokens))
        theirs, *ours = ({(t, parse.heads[t], parse.labels[t]) for t in words} for parse in parses)
        for how, arcs in zip(("labels only renamed", "converted"), ours, strict=True):
            heads = f1({arc[:2] for arc in arcs}, {arc[:2] for arc in theirs})
            by_label = [
                f1(*({a for a in s if a[2] == label} for s in (arcs, theirs))) for label in LIST_LABELS
            ]
            rows.append([f"{name}, {how}", heads, f1(arcs, theirs), *by_label])
    return markdown(["Agreement, %", "Head", "Head and label", *(f"`{x}`" for x in LIST_LABELS)], rows)


def list_tables(stem: Path, book: Book) -> Iterator[str]:
    output = read_output(stem)
    located = locate_tokens(output, book.text)
    tokens = book.tables["tokens"]
    starts, ends = tokens["start_char"].to_numpy(), tokens["end_char"].to_numpy()

    def our_token(their_token: int) -> int:
        """By the first letter, as BookNLP splits hyphenated words and we do not."""
        return int(np.searchsorted(ends, np.int32(located[their_token].start_char), side="right"))

    def our_span(row: dict[str, Any]) -> tuple[int, int]:
        last = np.searchsorted(starts, np.int32(located[row["end_token"]].end_char)) - 1
        return our_token(row["start_token"]), int(last)

    view = make_view(book.tables, book.text, Options(), has_bom=False)
    entries = {entry["id"]: entry for entry in book_entries(view, GENDER_CATEGORIES)}
    ours = {i: {(role, word["i"]) for role in ROLES for word in entry[role]} for i, entry in entries.items()}
    theirs: dict[int, Listed] = defaultdict(set)
    for word in output.listed:
        theirs[word.coref].add((word.role, our_token(word.token)))
    people = [row for row in output.entities if row["cat"] == "PER"]
    counts = Counter(row["COREF"] for row in people)
    rules = ListRules(view.parse, tokens["lemma"].to_pylist(), tokens["upos"].to_pylist())
    on_their_mentions = {
        w for row in people if counts[row["COREF"]] > 1 for w in rules.words_of(*our_span(row))
    }

    # Each of BookNLP's named characters is paired with whichever of ours has most of its names.
    coref_at = {(entity.first_token, entity.last_token): entity.coref for entity in view.entities}
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    names: dict[int, Counter[str]] = defaultdict(Counter)
    for row in people:
        if row["prop"] == "PROP" and coref_at.get(our_span(row)) in entries:
            votes[row["COREF"]][coref_at[our_span(row)]] += 1
            names[row["COREF"]][row["text"]] += 1
    paired = {coref: votes[coref].most_common(1)[0][0] for coref, _ in counts.most_common() if coref in votes}
    theirs_named = {(*word, paired[coref]) for coref in paired for word in theirs[coref]}
    ours_named = {(*word, coref) for coref in paired.values() for word in ours[coref]}

    def by_role(words: set[Any]) -> list[set[Any]]:
        return [{word for word in words if word[0] == role} for role in ROLES]

    all_ours, all_theirs = (by_role(set().union(*lists.values())) for lists in (ours, theirs))
    yield markdown(
        ["", *(f"`{role}`" for role in ROLES)],
        [
            ["Words in BookNLP's lists", *(f"{len(words):,}" for words in all_theirs)],
            ["Words in ours", *(f"{len(words):,}" for words in all_ours)],
            ["F1: our parse, BookNLP's mentions", *map(f1, by_role(on_their_mentions), all_theirs)],
            ["F1: our parse and mentions", *map(f1, all_ours, all_theirs)],
            ["F1: and the same named character", *map(f1, by_role(ours_named), by_role(theirs_named))],
        ],
    )
    yield markdown(
        ["BookNLP / ours", "`count`", *(f"`{role}`" for role in ROLES)],
        (
            [
                names[coref].most_common(1)[0][0],
                f"{counts[coref]:,} / {entries[paired[coref]]['count']:,}",
                *(
                    f"{len(a):,} / {len(b):,}"
                    for a, b in zip(by_role(theirs[coref]), by_role(ours[paired[coref]]), strict=True)
                ),
            ]
            for coref in list(paired)[:N_CHARACTERS]
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("stem", type=Path, help="BookNLP's files and the .txt, without an extension")
    parser.add_argument("treebank", type=Path, help="a CoNLL-U file, to try the conversion on gold trees")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--tables", type=Path, help="a folder of tables that already holds the novel")
    parser.add_argument("--page", type=Path, help="a Markdown page whose marked tables are to be replaced")
    given = parser.parse_args()
    nlp = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
    if given.tables:
        book = load_book(given.tables, given.stem.name)
    else:
        book = annotate(beside(given.stem, "txt"), model=given.model)
    sources = {"Gold trees": treebank_tokens(given.treebank), "Our parse": book.tables["tokens"]}
    made = (parse_table(nlp, sources), *list_tables(given.stem, book))
    tables = dict(zip(("parse", "lists", "characters"), made, strict=True))
    print("\n".join(tables.values()))
    if given.page:
        page = re.sub(
            r"(<!-- compare_booknlp: (\w+) -->\n).*?(<!-- end -->)",
            lambda found: f"{found[1]}\n{tables[found[2]]}\n{found[3]}",
            given.page.read_text(encoding="utf-8"),
            flags=re.DOTALL,
        )
        given.page.write_text(page, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
