"""WordNet 3.0: the supersenses that each noun and verb can have."""

from collections.abc import Iterator
from pathlib import Path

from training.corpora.semcor import lexnames


def senses(data: Path) -> dict[str, list[str]]:
    """Each word or phrase, in lower case, with a supersense for each of its senses.

    They are sorted. WordNet's own order was counted on all of SemCor, and would give its test files away.
    """
    names, found = lexnames(data), dict[str, list[str]]()
    for part in ("noun", "verb"):
        supersense = {offset: names[number] for offset, number, *_ in _rows(data / f"wordnet/data.{part}")}
        for lemma, _, n_senses, *rest in _rows(data / f"wordnet/index.{part}"):
            offsets = rest[-int(n_senses) :]
            found.setdefault(lemma.replace("_", " "), []).extend(sorted(supersense[o] for o in offsets))
    return found


def licence(data: Path) -> str:
    """It opens each file, in numbered and indented lines."""
    lines = (data / "wordnet/index.verb").read_text(encoding="utf-8").splitlines()
    return "\n".join(" ".join(line.split()[1:]) for line in lines if line[0] == " ")


def _rows(path: Path) -> Iterator[list[str]]:
    return (line.split() for line in path.read_text(encoding="utf-8").splitlines() if line[0] != " ")
