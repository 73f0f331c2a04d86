"""Sheets for labelling more passages of the training novels, and their answers as annotations/passages.jsonl.

python -m training.labelling write DATA READINGS SHEETS
python -m training.labelling collect SHEETS

A sheet numbers each mark. Its answers go beside it, in NAME.answers, a line to a passage:
`P2 1-3:Ann 4:Tom>Ann 5:- 6:~a`. annotations/sources.md says what the answers mean.
"""

import argparse
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from booknlp_lite.book.text import Ints
from booknlp_lite.nn.nodes import NOM, QUOTE
from booknlp_lite.pipeline.plan import book_stages
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.ranker import shipped_rankers
from training.corpora import labelled
from training.corpora.labelled import Label, letters_of
from training.readings import load_reading

_N_PASSAGES, _TOKENS, _CONTEXT_TOKENS, _OPENING_TOKENS = 6, 1300, 400, 6000
_ANSWER = re.compile(r"(\d+)(?:-(\d+))?:([^>]+)(?:>(.+))?")
_NOT_IN_THE_CAST = re.compile(r"[-?!*]|~\w+")


def write_sheet(path: Path, text: str, book: Analysis, novel: labelled.Novel) -> None:
    """With a key beside it. `book` has been through the book stages."""
    cast, tokens = novel.cast, book.discourse.tokens
    codes = _codes([character["name"] for character in cast["characters"]])
    lines = [f"# {cast['book_id']}", "CAST"]
    for code, character in zip(codes, cast["characters"], strict=True):
        about = [character["name"], character["gender"], character.get("occupation"), *character["aliases"]]
        lines.append(f"{code} = {'; '.join(filter(None, about))}")
    lines.append("KIN " + "; ".join(f"{a} is {tie} of {b}" for a, tie, b in cast["relations"]))
    key = []
    for number, (start, end) in enumerate(_doubtful_passages(book, novel), 1):
        marks = list(_marks(book, novel, start, end))
        words = [
            text[a:b] for a, b in zip(tokens.start_char[start:end], tokens.end_char[start:end], strict=True)
        ]
        letters = letters_of("".join(tokens.words(start, end)))
        before = np.cumsum([0, *(len(letters_of(word)) for word in tokens.words(start, end))]).tolist()
        for i, (kind, first, _) in enumerate(marks, 1):
            words[first] = f"[Q{i}]{words[first]}" if kind == "quote" else f"{words[first]}[{i}]"
        gaps = np.where(tokens.end_char[start - 1 : end - 1] < tokens.start_char[start:end], " ", "")
        shown = "".join(map(str.__add__, np.where(tokens.starts_paragraph[start:end], "\n", gaps), words))
        context = text[tokens.start_char[start - _CONTEXT_TOKENS] : tokens.start_char[start]]
        narrator = codes[own] if 0 <= (own := novel.narrator[start]) < len(codes) else "none listed"
        lines += [
            f"\n## P{number}: {len(marks)} marks, {start / len(tokens):.0%} through; narrator {narrator}"
        ]
        lines += ["BEFORE: " + " ".join(re.sub(r"\n\s*\n", " ¶ ", context).split()), "PASSAGE:" + shown]
        key.append(
            {
                "book_id": cast["book_id"],
                "from": letters[:50],
                "n_letters": len(letters),
                "crc32": zlib.crc32(letters.encode()),
                "marks": [[kind, before[first], before[stop]] for kind, first, stop in marks],
            }
        )
    names = dict(zip(codes, (character["name"] for character in cast["characters"]), strict=True))
    path.write_text("\n".join(lines) + "\n", "utf-8")
    path.with_suffix(".json").write_text(json.dumps({"names": names, "passages": key}), "utf-8")


def _codes(names: list[str]) -> list[str]:
    """A word of each name, which is harder to mistake than a number."""
    codes: list[str] = []
    for name in names:
        words = [w for w in re.findall(r"[A-Za-z]+", name) if w.lower() not in ("the", "mr", "sir", "miss")]
        forms = ("".join(word[:5] for word in words[:n]) for n in range(1, len(words) + 1))
        unique = (f for f in forms if f not in codes and f not in ("Mrs", "Lady", "Lord", "Dr", "Capta"))
        codes.append(next(unique, f"{''.join(words)[:5]}{len(codes)}"))
    return codes


def _doubtful_passages(book: Analysis, novel: labelled.Novel) -> list[tuple[int, int]]:
    """The most doubtful of a random half teach more than any, and are not all oddities."""
    discourse, is_taken = book.discourse, novel.is_in_passage
    for start, end in discourse.segments.told.tolist():
        is_taken[start:end] = True
    cuts = [
        (a, b)
        for a, b in discourse.segments.cuts(_TOKENS)
        if a >= _OPENING_TOKENS and not is_taken[a:b].any()
    ]
    cuts = [
        cuts[i] for i in np.random.default_rng(0).permutation(len(cuts))[: max(_N_PASSAGES, len(cuts) // 2)]
    ]
    is_asked = discourse.is_pronoun("he", "she") | (discourse.graph.kind == QUOTE)
    confidence = book.who.confidence.clip(0, 1)
    doubt = np.append(0, np.cumsum(is_asked * confidence * (1 - confidence)))
    in_each = [np.diff(doubt[np.searchsorted(discourse.graph.start_token, cut)])[0] for cut in cuts]
    return sorted(cuts[i] for i in np.argsort(in_each)[::-1][:_N_PASSAGES])


def _marks(book: Analysis, novel: labelled.Novel, start: int, end: int) -> Iterator[tuple[str, int, int]]:
    """Each one's kind and tokens, counted from `start`."""
    discourse, graph = book.discourse, book.discourse.graph
    is_shared = np.array([len(bearers) > 1 for bearers in novel.bearers], bool)[novel.names[:, 2]]
    describes = discourse.is_person & ~discourse.is_plural & ~discourse.is_pronoun() & (graph.form == NOM)
    words: dict[str, Ints] = {
        "description": discourse.head_token[describes & (novel.meant[discourse.head_token] < 0)],
        "pronoun": discourse.head_token[discourse.is_pronoun("he", "she")],
        "shared_name": novel.names[is_shared, 1] - 1,
    }
    kinds = {token: kind for kind, own in words.items() for token in own.tolist()}
    marks = [(token, 1, kind, token + 1) for token, kind in kinds.items()]
    marks += [(first, 0, "quote", stop) for first, stop in discourse.segments.quotes.tolist()]
    for first, _, kind, stop in sorted(marks):
        if start <= first and stop <= end:
            yield kind, first - start, stop - start


def answered(answers: Path) -> Iterator[Label]:
    key = json.loads(answers.with_suffix(".json").read_text("utf-8"))

    def name_of(code: str) -> str:
        if not (code in key["names"] or _NOT_IN_THE_CAST.fullmatch(code)):
            raise ValueError(f"{answers}: {code!r} is not in the cast.")
        return str(key["names"].get(code, code))

    for number, *given in map(str.split, filter(None, answers.read_text("utf-8").splitlines())):
        passage, who = key["passages"][int(number[1:]) - 1], {}
        for answer in given:
            if not (parts := _ANSWER.fullmatch(answer)):
                raise ValueError(f"{answers}, {number}: cannot read {answer!r}.")
            for i in range(int(parts[1]), int(parts[2] or parts[1]) + 1):
                who[i] = [name_of(code) for code in parts.groups()[2:] if code]
        marks = dict(enumerate(passage["marks"], 1))
        # An addressee on a pronoun, or none on a speech, shows that the count has slipped.
        slips = (
            i
            for i in marks.keys() & who.keys()
            if who[i] != ["!"] and (len(who[i]) > 1) != (marks[i][0] == "quote")
        )
        if wrong := sorted({*slips, *(marks.keys() ^ who.keys())}):
            raise ValueError(f"{answers}, {number}: marks {wrong} lack an answer, or have the wrong kind.")
        yield passage | {"marks": [mark + who[i] for i, mark in marks.items()]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=["write", "collect"])
    parser.add_argument("folders", type=Path, nargs="+")
    options = parser.parse_args()
    *sources, sheets = options.folders
    if options.step == "collect":
        known = labelled.OWN_PASSAGES.read_text("utf-8").splitlines()
        new = (
            json.dumps(p, separators=(",", ":")) for path in sheets.glob("*.answers") for p in answered(path)
        )
        labelled.OWN_PASSAGES.write_text("".join(f"{line}\n" for line in sorted({*known, *new})), "utf-8")
        return
    data, readings = sources
    sheets.mkdir(parents=True, exist_ok=True)
    for cast in labelled.casts(data, "train"):
        book_id = cast["book_id"]
        if (path := readings / f"{book_id}.npz").exists():
            document, book = load_reading(path)
            for stage in book_stages(shipped_rankers()):
                book = stage.run(book)
            marked = labelled.passages(data, "train", book_id) + labelled.own_passages(book_id)
            novel = labelled.novel(cast, marked, book.discourse.segments)
            write_sheet(sheets / f"{book_id}.txt", document.text, book, novel)


if __name__ == "__main__":
    main()
