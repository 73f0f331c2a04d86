"""An annotator with no model, for testing and timing what lies around the pipeline.

Capitalized words are people, and words in -ed are events that the last person named does. A book can ask
for trouble by holding one of the words in `_misbehave`, and for a `cast_doubt` by saying "doubt of 0.7".
"""

import os
import random
import re
import time
from dataclasses import dataclass
from pathlib import Path

from booknlp_lite.book.findings import with_findings
from booknlp_lite.book.schema import TABLES
from booknlp_lite.readers import SAMPLE, read_book

_BLANKS = {"int32": 0, "string": "", "bool": False, "float": 0.5}


def rows(name, book_id, n_rows, /, **values):
    for column in TABLES[name].columns[1:]:
        blank = None if column.nullable else _BLANKS.get(str(column.type), [])
        values.setdefault(column.name, [blank] * n_rows)
    return name, TABLES[name].rows(book_id, {key: list(cells) for key, cells in values.items()})


@dataclass(frozen=True)
class StandIn:
    version: str = "1"
    log: Path | None = None  # Gets a line for each model load and each book begun.
    pause_s: float = 0.0

    def identity(self):
        return "stand-in", self.version

    def load(self, threads):
        self._note("load")
        read_book(SAMPLE)  # Loads the readers now, outside the time limit of the first book.
        return self

    def _note(self, what):
        if self.log:
            with self.log.open("a") as file:
                file.write(f"{os.getpid()} {what}\n")

    def stream(self, document, cast=None, on_progress=None):
        book_id, text = document.book_id, document.text
        self._note(book_id)
        found = list(re.finditer(r"\w+|\S", text))
        words = [match[0] for match in found]
        for start in range(0, len(found), 5_000):
            batch = found[start : start + 5_000]
            yield rows(
                "tokens",
                book_id,
                len(batch),
                token_id=range(start, start + len(batch)),
                start_char=(match.start() for match in batch),
                end_char=(match.end() for match in batch),
                word=words[start : start + 5_000],
            )
            if on_progress:
                on_progress(batch[-1].end() - batch[0].start())
        time.sleep(self.pause_s)
        _misbehave(text)

        named = [index for index, word in enumerate(words) if word.istitle()]
        names = list(dict.fromkeys(words[index] for index in named))
        ids = {name: index for index, name in enumerate(names)}
        acts = [i + 1 for i in named if words[i + 1 : i + 2] and words[i + 1].endswith("ed")]
        agents, verbs = [ids[words[i - 1]] for i in acts], [words[i] for i in acts]
        quotes = [match[0] for match in re.finditer('"[^"]*"', text)]
        _, characters = rows(
            "characters",
            book_id,
            len(names),
            character_id=range(len(names)),
            name=names,
            aliases=[[row.name for row in cast.rows] if cast else []]
            * len(names),  # Shows which cast it got.
            gender=("she" if name.endswith("a") else "he" for name in names),
            is_named=[True] * len(names),
            is_alluded=[False] * len(names),
            n_agent=map(agents.count, range(len(names))),
        )
        doubt = re.search(r"doubt of (0\.\d+)", text)
        about = {"point_of_view": None, "cast_doubt": doubt and float(doubt[1])}
        yield "characters", with_findings(characters, about)
        acting = {"token_id": acts, "word": verbs, "lemma": verbs}
        yield rows(
            "attributes", book_id, len(acts), character_id=agents, role=["agent"] * len(acts), **acting
        )
        yield rows(
            "mentions", book_id, len(named), text=(words[i] for i in named), form=["PROP"] * len(named)
        )
        yield rows("quotes", book_id, len(quotes), text=quotes)
        yield rows("events", book_id, len(acts), agent_id=agents, **acting)


def _misbehave(text):
    if "HANG" in text:
        time.sleep(600)
    if "CRASH" in text:
        os._exit(9)
    if "BUG" in text:
        raise ZeroDivisionError("division by zero")


def story(seed, n_sentences=12):
    """English enough for the readers, and unlike every other seed's."""
    draw = random.Random(seed)
    names = ("Anna", "Tom", "Clara", "Ned", "Laura", "Hugh", "Nora", "Giles")
    verbs = ("walked", "hurried", "looked", "pointed", "turned", "rowed", "climbed", "wandered", "marched")
    ways = ("to", "from", "past", "behind", "over", "under", "around", "into", "along", "toward")
    things = ("mill", "bridge", "church", "gate", "river", "barn", "inn", "wall", "orchard", "lane", "well")
    slots = (names, verbs, ways, ("the",), things, ("and",), ("then",), ways, ("the",), things)
    return " ".join(" ".join(map(draw.choice, slots)) + "." for _ in range(n_sentences)) + "\n"


def write_stories(folder, n_stories, n_sentences=12):
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(n_stories):
        (folder / f"story{number}.txt").write_text(story(number, n_sentences))
    return folder


if __name__ == "__main__":  # The command line, with the stand-in for its model.
    from booknlp_lite import cli
    from booknlp_lite.collection import running
    from tests.collection import stand_in

    log = Path(os.environ["LOG"]) if "LOG" in os.environ else None
    running.ModelLoader = lambda *_: stand_in.StandIn(log=log, pause_s=float(os.environ.get("PAUSE_S", 0)))
    cli.main()
